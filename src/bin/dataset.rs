//! The worker for datasets and comparisons, which the first preview need not download.

use parquet_inspector::engine::{Result, Session, Source, Task};
use parquet_inspector::model::{Reply, Request};
use parquet_inspector::worker::{self, Job};
use wasm_bindgen::prelude::*;

struct Summarizing;

impl Job for Summarizing {
    async fn answer(
        session: &Session,
        request: Request,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> Result<Reply> {
        session.answer_dataset(request, sources, task).await
    }
}

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    worker::serve::<Summarizing>();
}

fn main() {}
