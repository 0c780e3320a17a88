//! The views, the report, the answers, datasets and compare, on files made here.
#![cfg(all(feature = "engine", not(target_arch = "wasm32")))]

mod compare;
mod damage;
mod datasets;
mod findings;
mod fixtures;
#[path = "../support/panics.rs"]
mod panics;
mod ranked;
mod readers;
mod report;
mod skipping;
mod trial;
mod verify;
mod views;
