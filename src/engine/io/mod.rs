//! Sources of bytes, the budget and its cache, progress and cancelling.

mod budget;
mod cache;
mod input;
mod source;
mod task;

pub use budget::{Account, Budget, Charge};
pub use cache::Key;
pub use input::{Input, Step, batches, length};
pub use source::Source;
pub use task::{Collector, Task};
