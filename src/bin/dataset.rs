//! The worker for datasets and comparisons, which the first preview need not download.

use parquet_inspector::model::{ColumnsExport, ask};
use parquet_inspector::worker::{self, route};
use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    worker::serve(vec![
        route::<ask::AddParts>(),
        route::<ask::AddFailedPart>(),
        route::<ask::DatasetView>(),
        route::<ask::Compare>(),
        route::<ask::CompareRows>(),
        route::<ask::Allow>(),
        route::<ask::WholeValue>(),
        route::<ColumnsExport>(),
    ]);
}

fn main() {}
