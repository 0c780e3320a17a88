//! A file with two helpers, which now and then fail.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::Int64Array;
use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet_inspector::engine::{Brought, Collector, Crew, ParquetFile, Result, Session, Source};
use parquet_inspector::model::{
    Condition, DEFAULT_BUDGET, FieldId, Filter, Operator, PreviewRequest, RowWindow, Spelling, ask,
};

use crate::common::{counting, plain, write};

const FAILING: u64 = 5;

struct Helped {
    bytes: Bytes,
    helpers: [Rc<Session>; 2],
    errands: Rc<Cell<u64>>,
}

/// The file, and how many errands it has sent.
pub fn open_with_crew(bytes: &Bytes, budget: u64) -> (ParquetFile, Rc<Cell<u64>>) {
    let (source, errands) = helped(bytes, budget);
    (block_on(ParquetFile::open("", source, budget)).unwrap(), errands)
}

fn helped(bytes: &Bytes, budget: u64) -> (Helped, Rc<Cell<u64>>) {
    crate::panics::forbid();
    let helpers = [(); 2].map(|()| Rc::new(Session::default()));
    for helper in &helpers {
        let open = ask::Open { name: String::new(), budget };
        block_on(helper.ask(open, vec![Box::new(bytes.clone())], &Collector::default())).unwrap();
    }
    let errands = Rc::default();
    (Helped { bytes: bytes.clone(), helpers, errands: Rc::clone(&errands) }, errands)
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

#[test]
fn no_helper_is_sent_for_a_profile_that_nobody_awaits_or_for_first_matches_that_lie_close() {
    let bytes = write(
        [counting(1_000_000), Arc::new(Int64Array::from_iter_values((0..1_000_000).map(|row| row % 5)))],
        plain(),
    );
    let (source, errands) = helped(&bytes, DEFAULT_BUDGET);
    let (session, task) = (Session::default(), Collector::default());
    let open = ask::Open { name: String::new(), budget: DEFAULT_BUDGET };
    block_on(session.ask(open, vec![Box::new(source)], &task)).unwrap();
    let condition = Condition { leaf: 1, operator: Operator::Equal, values: vec!["3".to_owned()] };
    let mut first_matches = PreviewRequest::new([FieldId(0), FieldId(1)], RowWindow::default());
    first_matches.listing.filter.conditions.push(condition);
    let profile = |is_awaited| {
        let request = ask::ProfileOf { leaf: 1, filter: Filter::default(), is_awaited };
        block_on(session.ask(request, Vec::new(), &task)).unwrap()
    };

    assert_eq!(block_on(session.ask(first_matches, Vec::new(), &task)).unwrap().table.rows, 100);
    let alone = profile(false);
    assert_eq!(errands.get(), 0);

    assert_eq!(profile(true), alone);
    assert!(errands.get() > 0);
}
