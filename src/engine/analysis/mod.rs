//! How the file is stored, why it is large or slow, who will refuse it, and whether it is intact.
//!
//! The results are data. `present` finds the words for them.

mod arrangement;
mod collisions;
mod findings;
mod hint;
mod layout;
mod page_list;
mod profile;
mod readers;
mod skipping;
mod storage;
mod survey;
mod tags;
mod trial;
mod verify;

pub use arrangement::Arrangement;
pub use findings::{FooterRemedy, Observation, Topic, observe};
pub use hint::{ArrowHints, decode_hint};
pub use layout::{ByteLayout, Content, Extent};
pub use page_list::{count_levels, has_countable_levels, list_pages, set_aside};
pub use profile::{FirstLook, SecondLook, profile};
pub use readers::judge_readers;
pub use skipping::{Hindrance, SkipAnalysis};
pub use storage::{chunk_statistics, chunk_storage, column_storage, columns_by_size, list_chunks};
pub use survey::Surveyor;
pub use tags::tag;
pub use trial::{BLOOM_BITS_PER_VALUE, Choice, Kept, Loss, Lost, Plan, SizeTrial, ZSTD_LEVEL, try_sizes};
pub use verify::verify;
