//! The handles, which hold what panels share: the file, the selection, the window and the work under way.

mod comparison;
mod dataset;
mod inspector;
mod job;
mod keys;
mod listing;
mod opening;
mod options;
mod parts;
mod preview;
mod profiles;
mod remote;
mod requests;
mod rescue;
mod source;
#[cfg(all(test, target_arch = "wasm32"))]
mod tests;

pub use comparison::Comparison;
pub use dataset::Dataset;
pub use inspector::Inspector;
pub(crate) use job::{Job, Phase, Run};
pub use keys::KeyProvider;
pub(crate) use opening::FIRST_COLUMNS;
pub use opening::Status;
pub use options::{Options, Theme};
pub use preview::PreviewState;
pub use profiles::ProfileScope;
pub(crate) use remote::Remote;
pub use source::FileSource;
