//! The views, the report, the answers, datasets and compare, on files made here.
#![cfg(all(feature = "engine", not(target_arch = "wasm32")))]

mod claims;
mod compare;
#[path = "../reading/craft.rs"]
#[expect(dead_code, reason = "the reading tests use the rest")]
mod craft;
mod damage;
mod datasets;
mod delta;
mod differences;
mod findings;
mod fixtures;
mod interleaved;
mod literals;
mod meaning;
#[path = "../support/panics.rs"]
mod panics;
mod ranked;
mod readers;
mod report;
mod skipping;
mod tables;
mod trial;
mod typed;
mod verify;
mod views;
