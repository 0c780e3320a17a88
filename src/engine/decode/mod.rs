//! Pages to batches of levels and values, and batches to nested rows.
//!
//! Some functions are `#[inline(never)]`. A browser optimizes a whole function once any loop in it is hot,
//! and a large one takes a core for tens of milliseconds just as the first rows are read.

mod assemble;
mod batch;
mod delta;
mod delta_strings;
mod dictionary;
mod indices;
mod levels;
mod library;
mod locate;
mod page;
mod plain;
mod runs;
mod slice;
mod values;

pub use assemble::{Assembler, Unread};
pub use batch::{Batch, Codes, level_cost};
pub use delta::{first_minimum_delta, measure_deltas};
pub use dictionary::Dictionary;
pub use levels::Levels;
pub use locate::{locate, pages_of};
pub use page::DataPage;
pub use slice::Slice;
pub use values::{Sink, Values};

use crate::model::InspectError;

fn too_few_values() -> InspectError {
    InspectError::undecodable("the page", "it holds fewer values than declared")
}

/// Turns "the page ends first" into its error.
fn ensure_present(is_present: bool) -> crate::engine::Result<()> {
    if is_present { Ok(()) } else { Err(too_few_values()) }
}
