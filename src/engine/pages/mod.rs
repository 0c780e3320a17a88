//! Finds, checks and decompresses pages: small ones whole, and large ones a piece at a time.

mod audit;
mod body;
mod chunk;
mod codec;
mod guess;
mod header;
mod index;
mod inflate;
mod map;
mod snappy;
mod stream;
mod walker;

pub use body::Body;
pub use chunk::Chunk;
pub use header::{Header, PageKind, is_dictionary};
pub use map::{Missing, PageEntry, PageMaps, RowCount};
pub use walker::{HEADER_GUESS, MAX_READ_THROUGH, Walker};
