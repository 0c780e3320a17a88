//! The worker for tables, datasets and comparisons, which the first preview of a file need not download.

use parquet_inspector::model::{ColumnsExport, ExportRequest, PreviewRequest, ask};
use parquet_inspector::worker::{self, route};
use wasm_bindgen::prelude::*;

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    worker::serve(vec![
        route::<ask::OpenTable>(),
        route::<ask::OpenDifferences>(),
        route::<ask::Allow>(),
        route::<PreviewRequest>(),
        route::<ExportRequest>(),
        route::<ColumnsExport>(),
        route::<ask::WholeValue>(),
        route::<ask::CheckConditions>(),
        route::<ask::CountMatches>(),
        route::<ask::CountFurther>(),
        route::<ask::Positions>(),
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
    ]);
}

fn main() {}
