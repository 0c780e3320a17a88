//! The panels that are one view from the engine.

use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{Place, Query, ask};

use super::{file_panel, follow_places, fresh, rows_panel};
use crate::browser;
use crate::state::Job;
use crate::ui::{job_view, query_view};

rows_panel! {
    /// The schema as a tree, with each column's types and whether it can be previewed, and as message text.
    SchemaCatalog, |scope, _, summary| {
        if summary.is_file() {
            return query_view(scope, Query::Schema);
        }
        let job = Job::new(scope.remote);
        job.request(ask::TableSchema);
        job_view(scope, job, "Reading")
    }
}

file_panel! {
    /// The row groups with their rows and sizes. Each leads to its chunks and to its rows.
    RowGroups, |scope, _, _| query_view(scope, Query::RowGroups)
}

file_panel! {
    /// A chart of cumulative byte share against cumulative row share. The chart code is loaded when it is first shown.
    StorageDistribution, |scope, _, _| query_view(scope, Query::Distribution)
}

file_panel! {
    /// The writer, the format version, the sizes and the key/value entries, each of which opens decoded.
    FileMetadata, |scope, inspector, _| {
        let entry = RwSignal::new(None);
        let element = NodeRef::<Div>::new();
        follow_places(inspector, move |place| {
            if let Place::Entry(index) = place {
                entry.set(Some(index));
            }
        });
        let detail = fresh(move || {
            let content = query_view(scope, Query::Entry(entry.get()?));
            browser::reveal(element);
            Some(view! { <div class="pqi-stack pqi-target pqi-tall" tabindex="-1" node_ref=element>{content}</div> }.into_any())
        });
        (query_view(scope, Query::Metadata), detail).into_any()
    }
}
