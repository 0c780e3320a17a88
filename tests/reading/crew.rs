//! A file with two helpers, which now and then fail.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet_inspector::engine::{Brought, Collector, Crew, ParquetFile, Result, Session, Source};
use parquet_inspector::model::{Spelling, ask};

const FAILING: u64 = 5;

struct Helped {
    bytes: Bytes,
    helpers: [Rc<Session>; 2],
    errands: Rc<Cell<u64>>,
}

/// The file, and how many errands it has sent.
pub fn open_with_crew(bytes: &Bytes, budget: u64) -> (ParquetFile, Rc<Cell<u64>>) {
    crate::panics::forbid();
    let helpers = [(); 2].map(|()| Rc::new(Session::default()));
    for helper in &helpers {
        let open = ask::Open { name: String::new(), budget };
        block_on(helper.ask(open, vec![Box::new(bytes.clone())], &Collector::default())).unwrap();
    }
    let errands = Rc::default();
    let source = Helped { bytes: bytes.clone(), helpers, errands: Rc::clone(&errands) };
    (block_on(ParquetFile::open("", source, budget)).unwrap(), errands)
}

impl Source for Helped {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.bytes.read(ranges)
    }

    fn crew(&self) -> Option<&dyn Crew> {
        Some(self)
    }
}

impl Crew for Helped {
    fn muster(&self, _: bool) -> usize {
        self.helpers.len()
    }

    fn send(
        &self,
        helper: usize,
        name: &'static str,
        request: Vec<u8>,
        spelling: Spelling,
    ) -> LocalBoxFuture<'static, Option<Brought>> {
        self.errands.update(|errands| errands + 1);
        let helper = Some(self.helpers[helper].clone()).filter(|_| !self.errands.get().is_multiple_of(FAILING));
        Box::pin(async move {
            let output = Collector::default();
            let answer = helper?.help(name, &request, spelling, &output).await?;
            Some(Brought { answer, output: Some(Box::new(output.into_bytes())) })
        })
    }
}
