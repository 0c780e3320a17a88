//! The worker for size trials. It has the encoders, and is loaded only when a trial starts.

use parquet_inspector::engine::{Result, Session, Source, Task};
use parquet_inspector::model::{Reply, Request};
use parquet_inspector::worker::{self, Job};
use wasm_bindgen::prelude::*;

struct Trying;

impl Job for Trying {
    async fn answer(
        session: &Session,
        request: Request,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> Result<Reply> {
        session.answer_trial(request, sources, task).await
    }
}

/// Starts answering the page.
#[wasm_bindgen]
pub fn serve() {
    worker::serve::<Trying>();
}

fn main() {}
