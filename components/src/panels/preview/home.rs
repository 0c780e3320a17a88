//! The file that holds a row of a table.

use leptos::prelude::*;
use parquet_inspector::model::{RowHome, ask, units};

use crate::Inspector;
use crate::state::Job;
use crate::ui::{Scope, button, fresh, job_status};

pub fn row_home(scope: Scope, inspector: Inspector, row: u64) -> AnyView {
    let job = Job::new(scope.remote);
    job.request(ask::HomeOf(row));
    let link = move |RowHome { file, path, row }: RowHome| {
        let open = move || {
            if let Some(part) = inspector.source().get_untracked().and_then(|table| table.part(file)) {
                inspector.open_part(part, row);
            }
        };
        view! { <p class="pqi-text pqi-home">{format!("Row {} of ", units::count(row))} {button(path, "pqi-link", open)}</p> }
    };
    let home = fresh(move || job.answer().map(|home| link(RowHome::clone(&home)).into_any()));
    (view! { <div class="pqi-late">{job_status(scope, *job, "Finding its file")}</div> }, home).into_any()
}
