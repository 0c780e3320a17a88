//! The page's end of one worker: started when needed, watched, and replaced when it dies.

mod connection;
mod recovery;
mod spawn;

pub use connection::{Attached, Ending};
pub use recovery::Client;
