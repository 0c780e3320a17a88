//! Why the file is large or slow, who will refuse it, and whether it is intact.

mod compressibility;
mod feature_words;
mod features;
mod findings;
mod habits;
mod hint;
mod meaning;
mod predicate;
mod readers;
mod search;
mod skipping;
mod storage;
mod tags;
mod trial;
mod verify;

pub use hint::{HINT_KEY, decode_hint};
