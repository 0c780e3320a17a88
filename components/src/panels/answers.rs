//! The answers that need no input.

use leptos::prelude::*;
use parquet_inspector::model::Query;

use super::file_panel;
use crate::state::{Job, Run};
use crate::ui::{job_view, note, query_view};

fn introduction(text: &'static str, label: &'static str, job: Run, start: impl Fn() + 'static) -> AnyView {
    view! {
        {note("pqi-text", text)}
        <div><button type="button" class="pqi-button pqi-primary" aria-disabled=move || job.is_running().then_some("true")
            on:click=move |_| if !untrack(|| job.is_running()) { start() }>{label}</button></div>
    }
    .into_any()
}

file_panel! {
    /// What Spark, DuckDB, polars, pyarrow and fastparquet were measured to do with the features that the file uses.
    ReaderVerdicts, |scope, _, _| query_view(scope, Query::Readers)
}

file_panel! {
    /// Reads every page on request, and lists each fault with its place.
    VerifyFile, |scope, inspector, _| {
        let job = Job::new(scope.remote);
        let text = "Is it intact? This reads every page, and checks checksums, decoding, counts, statistics and indexes against the real values.";
        let verify = move || async move {
            let view = job.ask(Query::Verify).await;
            inspector.renew_findings();
            view
        };
        (introduction(text, "Verify file", *job, move || job.start_repeatable(verify)), job_view(scope, job, "Verifying")).into_any()
    }
}

file_panel! {
    /// Re-encodes samples on request, and gives the estimated size with settings to copy. The encoders are loaded then.
    SizeTrial, |scope, inspector, _| {
        let job = Job::new(scope.remote.another());
        let start = move || job.start_repeatable(move || inspector.try_sizes(*job));
        let text = "How small could it be? This re-encodes samples from across the file under each encoding that fits, with Snappy and Zstandard, and measures them.";
        (introduction(text, "Run size trial", *job, start), job_view(scope, job, "Trying encodings")).into_any()
    }
}
