//! The worker, which `public/loader.js` starts, and two ways into it for benchmarks.

mod direct_file;
mod remote_control;

use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    parquet_inspector::worker::serve();
}

fn main() {}
