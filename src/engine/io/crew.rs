//! Other workers that have opened the same file, and can take a share of a scan.

use std::any::Any;

use futures::future::LocalBoxFuture;

use crate::model::Spelling;

/// What a helper brings back.
pub struct Brought {
    /// The answer, as postcard bytes.
    pub answer: Vec<u8>,
    /// What it wrote, for [`Task::append`](super::Task::append).
    pub output: Option<Box<dyn Any>>,
}

/// The helpers of one file. Each has a [`Session`](crate::engine::Session) and a budget of its own.
pub trait Crew {
    /// Starts any that do not run, and gives how many can be used. Those still starting count only for a long job.
    fn muster(&self, is_long: bool) -> usize;

    /// Sends a request at once. Any failure gives `None`, and the caller then does that share itself.
    fn send(
        &self,
        helper: usize,
        name: &'static str,
        request: Vec<u8>,
        spelling: Spelling,
    ) -> LocalBoxFuture<'static, Option<Brought>>;
}
