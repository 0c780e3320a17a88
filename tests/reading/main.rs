//! The read path, through the public API, on files that the tests write themselves.
#![cfg(all(feature = "engine", not(target_arch = "wasm32")))]

mod allocation;
mod budget;
mod common;
#[allow(dead_code, reason = "the fuzz targets use the rest")]
mod craft;
mod crew;
mod damage;
mod export;
mod footers;
mod large;
mod locating;
mod pages;
#[path = "../support/panics.rs"]
mod panics;
mod profiles;
mod questions;
mod random;
mod recovery;
mod scattered;
mod types;
mod value;
mod windows;
