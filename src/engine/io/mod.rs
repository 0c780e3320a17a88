//! Sources of bytes, the budget and its cache, progress, cancelling and crashes.

mod budget;
mod cache;
mod course;
pub mod crash;
mod crew;
mod disk;
mod input;
mod source;
mod task;

pub use budget::{Account, Budget, Charge};
pub use cache::Key;
pub use course::Course;
pub use crash::{field_being_read, guard};
pub use crew::{Brought, Crew};
pub use disk::list_folder;
pub use input::{Input, Memory, READ_AHEAD, Step, batches, fits_in, length};
pub use source::Source;
pub use task::{Collector, Stage, Task};
