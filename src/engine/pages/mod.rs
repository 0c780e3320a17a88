//! Finds, checks and decompresses pages: small ones whole, and large ones a piece at a time.

mod audit;
mod body;
mod chunk;
mod codec;
mod guess;
mod index;
mod inflate;
mod map;
mod sealed;
mod snappy;
mod store;
mod stream;
mod walker;

pub use body::Body;
pub use chunk::Chunk;
pub use guess::{first_reads, start_of_pages};
pub use map::{Missing, PageEntry, RowCount};
pub use store::PageStore;
pub use walker::{HEADER_GUESS, MAX_READ_THROUGH, Walker};
