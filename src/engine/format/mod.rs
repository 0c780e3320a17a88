//! What the format's definition says.

pub mod idl;
mod misfits;
mod verbatim;

pub use misfits::without_misfits;
pub use verbatim::Verbatim;
