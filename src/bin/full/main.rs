//! The worker with all that few files need: the encoders of the size trial, the ciphers, and recovery.

mod remote_control;

use parquet_inspector::model::ask;
use parquet_inspector::worker::{self, file_routes, profile_routes, route};
use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    let own = [route::<ask::TrySizes>(), route::<ask::OpenWithKeys>(), route::<ask::Recover>()];
    worker::serve([file_routes(), profile_routes(), own.into()].concat());
}

fn main() {}
