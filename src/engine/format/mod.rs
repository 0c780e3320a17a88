//! What the format's definition says.

pub mod idl;
mod misfits;

pub use misfits::without_misfits;
