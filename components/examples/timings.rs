//! Times what a host can ask of an [`Inspector`], with no panel on the page. `bench/api.js` runs it.

use gloo_timers::future::TimeoutFuture;
use js_sys::{Date, Map};
use leptos::prelude::*;
use leptos_parquet_inspector::model::{
    Condition, ExportFormat, Formulas, InspectError, Operator, Query, RowWindow, SortOrder, ask,
};
use leptos_parquet_inspector::{Inspector, Options, PreviewState, ProfileScope, Status};
use wasm_bindgen::prelude::*;

/// The milliseconds of each feature.
struct Timings(Map);

impl Timings {
    async fn of<T>(&self, feature: &str, work: impl Future<Output = Result<T, InspectError>>) -> Result<(), JsError> {
        let start = Date::now();
        work.await?;
        self.0.set(&feature.into(), &(Date::now() - start).into());
        Ok(())
    }
}

async fn until<T>(outcome: impl Fn() -> Option<T>) -> T {
    loop {
        match untrack(&outcome) {
            Some(outcome) => return outcome,
            None => TimeoutFuture::new(1).await,
        }
    }
}

/// Makes a change, and waits for its rows and for any count.
async fn previewed(inspector: Inspector, change: impl FnOnce()) -> Result<(), InspectError> {
    change();
    inspector.preview();
    let is_counted = || inspector.match_count().get().is_none_or(|count| count.is_final());
    until(|| match (inspector.status().get(), inspector.preview_state().get()) {
        (Status::Failed(error), _) | (_, PreviewState::Failed(error)) => Some(Err(error)),
        (_, PreviewState::Ready(_)) if is_counted() => Some(Ok(())),
        _ => None,
    })
    .await
}

/// The file's first column must hold numbers.
#[wasm_bindgen]
pub async fn time_features(file: web_sys::File) -> Result<Map, JsError> {
    _ = any_spawner::Executor::init_wasm_bindgen();
    let owner = Owner::new();
    let inspector = owner.with(|| Inspector::new(Options::default()));
    owner.set();
    let time = Timings(Map::new());

    time.of("First rows", previewed(inspector, || inspector.open(file))).await?;
    time.of("Findings", async { Ok(until(|| inspector.findings().get()).await) }).await?;
    let rows = inspector.summary().get_untracked().map_or(0, |summary| summary.rows);
    let last = RowWindow::default().at(rows.saturating_sub(100));
    time.of("Last rows", previewed(inspector, || inspector.set_window(last))).await?;
    time.of("Export", inspector.export(0..rows, ExportFormat::Csv(Formulas::Guard))).await?;
    time.of("Report", inspector.report(false)).await?;
    time.of("Metadata", inspector.query(Query::Metadata)).await?;
    time.of("Columns", inspector.ask(ask::Columns)).await?;
    time.of("All chunks", inspector.ask(ask::Chunks(None))).await?;
    time.of("Layout", inspector.query(Query::LayoutTotals)).await?;
    time.of("Readers", inspector.ask(ask::Readers)).await?;
    time.of("Verify", inspector.ask(ask::Verify)).await?;
    time.of("Size trial", inspector.query(Query::SizeTrial)).await?;

    inspector.profile_columns(ProfileScope::File, [0]);
    time.of("Profile", until(|| inspector.profile(ProfileScope::File, 0).get())).await?;
    let order = SortOrder { leaf: 0, is_descending: true };
    time.of("Sort", previewed(inspector, || inspector.set_order(Some(order)))).await?;
    inspector.set_order(None);
    let condition = Condition { leaf: 0, operator: Operator::NotEqual, values: vec!["5".to_owned()] };
    time.of("Skipping", inspector.ask(ask::Skipping(vec![condition.clone()]))).await?;
    time.of("Filter", previewed(inspector, || inspector.add_condition(condition))).await?;
    Ok(time.0)
}

fn main() {}
