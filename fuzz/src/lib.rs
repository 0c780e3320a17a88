//! What the fuzz targets share. Run one with `cargo fuzz run --dev -s none TARGET`.

#[path = "../../tests/reading/craft.rs"]
pub mod craft;

use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};
use std::sync::{Mutex, Once};

use bytes::Bytes;
use futures::executor::block_on;
use parquet_inspector::engine::{Collector, Respond, Session, Source};
use parquet_inspector::model::{PreviewRequest, RowWindow, Summary, ask};

/// Small, so that declared sizes meet it often and runs stay short.
const BUDGET: u64 = 1 << 20;

/// Runs one input. The engine reports a library's panic as damage, so only our own and uncaught ones count.
pub fn check(input: impl FnOnce()) {
    static HOOK: Once = Once::new();
    static LAST: Mutex<String> = Mutex::new(String::new());
    fn fail() {
        eprintln!("{}", LAST.lock().unwrap());
        std::process::abort();
    }
    HOOK.call_once(|| {
        set_hook(Box::new(|panic| {
            *LAST.lock().unwrap() = panic.to_string();
            let file = panic.location().map_or("", |location| location.file());
            if file.contains("src/engine/") || file.contains("src/model/") {
                fail();
            }
        }))
    });
    catch_unwind(AssertUnwindSafe(input)).unwrap_or_else(|_| fail());
}

/// A session that has tried to open a file.
pub struct Opened {
    session: Session,
    pub summary: Option<Summary>,
}

impl Opened {
    pub fn new(bytes: &[u8]) -> Self {
        let (session, source) = (Session::default(), Box::new(Bytes::copy_from_slice(bytes)) as Box<dyn Source>);
        let summary = block_on(session.ask(
            ask::Open { name: String::new(), budget: BUDGET },
            vec![source],
            &Collector::default(),
        ))
        .ok();
        Self { session, summary }
    }

    pub fn ask<R: Respond>(&self, request: R) -> Option<R::Answer> {
        block_on(self.session.ask(request, Vec::new(), &Collector::default())).ok()
    }

    /// Spells a few rows of every column, and checks that each column has them all or has failed.
    pub fn preview(&self, first: u64) {
        let fields = self.summary.iter().flat_map(Summary::columns).map(|(id, _)| id);
        let request = PreviewRequest::new(fields, RowWindow::new(first, 8).unwrap());
        if let Some(preview) = self.ask(request) {
            assert!(preview.table.readable().all(|column| column.cells.len() == preview.table.rows));
            assert!(preview.table.to_json().starts_with('['));
        }
    }
}
