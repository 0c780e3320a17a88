//! The handles that hold all state. Panels only show it.

mod comparison;
mod dataset;
mod inspector;
mod job;
mod options;
mod remote;
mod requests;
mod source;
#[cfg(all(test, target_arch = "wasm32"))]
mod tests;

pub use comparison::Comparison;
pub use dataset::Dataset;
pub use inspector::{Inspector, PreviewState, Status};
pub(crate) use job::{Job, JobState};
pub use options::{Options, Theme};
pub(crate) use remote::Remote;
pub use source::FileSource;
