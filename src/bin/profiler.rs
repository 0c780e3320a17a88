//! The worker for profiles, which the grid must never wait for.

use parquet_inspector::model::ask;
use parquet_inspector::worker::{self, profile_routes, route};
use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    worker::serve([profile_routes(), vec![route::<ask::Open>(), route::<ask::Allow>()]].concat());
}

fn main() {}
