//! The read path, through the public API, on files that the tests write themselves.
#![cfg(all(feature = "engine", not(target_arch = "wasm32")))]

mod allocation;
mod budget;
mod common;
#[allow(dead_code, reason = "the fuzz targets use the rest")]
mod craft;
mod damage;
mod export;
mod footers;
mod pages;
mod random;
mod shortcuts;
mod types;
mod windows;
