//! The worker for tables, datasets and comparisons, which the first preview of a file need not download.

use parquet_inspector::model::ask;
use parquet_inspector::worker::{self, route, row_routes};
use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    let own = vec![
        route::<ask::OpenTable>(),
        route::<ask::OpenDifferences>(),
        route::<ask::ProfileOf>(),
        route::<ask::TableSchema>(),
        route::<ask::HomeOf>(),
        route::<ask::Versions>(),
        route::<ask::OpenDataset>(),
        route::<ask::AddParts>(),
        route::<ask::AddFailedPart>(),
        route::<ask::DatasetView>(),
        route::<ask::Compare>(),
        route::<ask::SuggestKey>(),
        route::<ask::WhyLarger>(),
    ];
    worker::serve([row_routes(), own].concat());
}

fn main() {}
