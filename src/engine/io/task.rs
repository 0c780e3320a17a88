use std::any::Any;
use std::cell::RefCell;
use std::ops::Range;

use futures::future::LocalBoxFuture;

use crate::engine::Result;
use crate::model::InspectError;
use crate::model::units::thousandths;

/// The outside of a long job. To cancel a job, drop its future.
pub trait Task {
    /// Reports progress, and gives other work (a request to cancel, say) its turn.
    fn progress(&self, done: u64, total: u64) -> LocalBoxFuture<'_, ()>;

    /// Takes the next piece of an export or a report.
    fn write(&self, bytes: &[u8]) -> Result<()>;

    /// Takes what a helper wrote. Unless its [`Crew`](super::Crew) brings something else, that is a `Vec<u8>`.
    fn append(&self, output: Box<dyn Any>) -> Result<()> {
        let unknown = |_| InspectError::Unavailable("a part of the export was lost".to_owned());
        self.write(&output.downcast::<Vec<u8>>().map_err(unknown)?)
    }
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

/// One stage of a job, whose progress fills these percentages of the whole.
pub struct Stage<'a> {
    pub task: &'a dyn Task,
    pub percents: Range<u64>,
}

impl Task for Stage<'_> {
    fn progress(&self, done: u64, total: u64) -> LocalBoxFuture<'_, ()> {
        let Range { start, end } = self.percents;
        self.task.progress(start * 1000 + (end - start) * thousandths(done.min(total), total.max(1)), 100 * 1000)
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.task.write(bytes)
    }
}
