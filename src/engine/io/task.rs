use std::cell::RefCell;

use futures::future::LocalBoxFuture;

use crate::engine::Result;

/// The outside of a long job. To cancel a job, drop its future.
pub trait Task {
    /// Reports progress, and gives other work (a request to cancel, say) its turn.
    fn progress(&self, done: u64, total: u64) -> LocalBoxFuture<'_, ()>;

    /// Takes the next piece of an export or a report.
    fn write(&self, bytes: &[u8]) -> Result<()>;
}

/// A task that ignores progress and keeps its output in memory.
#[derive(Default)]
pub struct Collector(RefCell<Vec<u8>>);

impl Collector {
    /// All that was written.
    pub fn into_bytes(self) -> Vec<u8> {
        self.0.into_inner()
    }
}

impl Task for Collector {
    fn progress(&self, _: u64, _: u64) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.0.borrow_mut().extend_from_slice(bytes);
        Ok(())
    }
}
