//! The worker for size trials. It has the encoders, and is loaded only when a trial starts.

use parquet_inspector::model::ask;
use parquet_inspector::worker::{self, route};
use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    worker::serve(vec![route::<ask::Open>(), route::<ask::Allow>(), route::<ask::TrySizes>()]);
}

fn main() {}
