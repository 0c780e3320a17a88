//! One preview on the page: its grid, and what there is to say about its columns.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Preview, Query, units};

use super::filter_bar::Edit;
use super::preview_tools::{data_tools, shown_sort};
use crate::Inspector;
use crate::state::Phase;
use crate::ui::{GridMemory, PreviewExtras, Scope, alert, button, note, preview_table, query_view};

const LISTED_FAILURES: usize = 4;
const NAMED_COLUMNS: usize = 40;

/// What outlasts each single preview.
#[derive(Clone, Copy)]
pub struct PreviewGrid {
    pub scope: Scope,
    pub inspector: Inspector,
    pub memory: GridMemory,
    pub edit: RwSignal<Option<Edit>>,
}

impl PreviewGrid {
    /// Without `is_in_order`, the rows only stand in for those of a sort that still runs.
    pub fn rows(self, preview: Arc<Preview>, is_in_order: bool) -> AnyView {
        let Self { scope, inspector, memory, edit } = self;
        let Some(summary) = inspector.summary().get() else { return ().into_any() };
        if preview.table.rows == 0 {
            let is_start = inspector.window().get().first() == 0;
            let why =
                if is_start { "No row matches." } else { "There are not that many matches. “First” goes back." };
            return note("pqi-placeholder", why);
        }
        let linked = inspector.linked_column.try_update_value(Option::take).flatten();
        memory.wanted_column.set_value(preview.fields.iter().position(|field| Some(*field) == linked));
        let order = inspector.order().get().filter(|_| is_in_order);
        memory.sort.set(order.and_then(|order| shown_sort(&summary, &preview, order)));
        let fields = preview.fields.clone();
        let extras = PreviewExtras {
            tools: data_tools(inspector, summary, preview.clone(), edit),
            stored: Callback::new(move |(scope, column, row): (_, usize, _)| {
                query_view(scope, Query::Cell(fields[column], row))
            }),
        };
        view! {
            {about_columns(scope, &preview)}
            {preview_table(scope, &preview.table, self.lead(&preview, is_in_order), memory, extras)}
            <div class="pqi-row">
                {note("pqi-hint", "Spreadsheets may round long integers from CSV, and exports carry no schema. Enter or a double click shows a cell in full.")}
                {move || profile_offer(inspector)}
            </div>
        }
        .into_any()
    }

    fn lead(self, preview: &Preview, is_in_order: bool) -> String {
        let listing = self.inspector.listing().get();
        let first = self.inspector.window().get().first();
        let span =
            |first: u64| format!("{}–{}", units::count(first), units::count(first + preview.table.rows as u64 - 1));
        // Positions in the file count from 0, and these are not such.
        let rows = match (listing.filter.is_empty(), listing.order.is_some() && is_in_order) {
            (true, false) => format!("Rows {}", span(first)),
            (true, true) => format!("Sorted rows {}", span(first + 1)),
            (false, _) => format!("Matches {}", span(first + 1)),
        };
        let caveat = if is_in_order { "" } else { " · not sorted yet" };
        format!("{rows} · {}{caveat}", units::counted(preview.table.columns.len() as u64, "column"))
    }
}

fn profile_offer(inspector: Inspector) -> Option<AnyView> {
    let label = match inspector.profiles.job.phase() {
        Phase::Running => {
            return Some(button("Stop profiling", "pqi-quiet pqi-end pqi-busy", move || {
                inspector.profiles.job.cancel()
            }));
        }
        Phase::Failed(_) => "Profiling failed. Try again",
        _ if inspector.profiles_by_itself() => return None,
        _ => "Show distributions",
    };
    Some(button(label, "pqi-quiet pqi-end", move || inspector.allow_profiles()))
}

fn about_columns(scope: Scope, preview: &Preview) -> AnyView {
    let failures: Vec<&InspectError> = preview.failures().filter(|error| !error.is_locked()).collect();
    let about = |is_locked: bool, class, sentence: fn(String) -> String| {
        let failed = preview
            .table
            .columns
            .iter()
            .filter(|column| column.failure.as_ref().is_some_and(|error| error.is_locked() == is_locked));
        let names: Vec<_> = failed.map(|column| column.name.as_str()).collect();
        let start = sentence(units::counted(names.len() as u64, "column"));
        (!names.is_empty())
            .then(|| note(class, format!("{start}: {}.", names[..names.len().min(NAMED_COLUMNS)].join(", "))))
    };
    let left_out = about(false, "pqi-text", |columns| format!("Exports and copy leave out {columns} that failed"));
    let locked = about(true, "pqi-alert pqi-note", |columns| {
        format!("Encrypted values cannot be read here. Exports and copy leave out {columns}")
    });
    let alerts = |errors: &[&InspectError]| errors.iter().map(|error| alert(scope, error, None)).collect_view();
    let (first, rest) = failures.split_at(failures.len().min(LISTED_FAILURES));
    let rest = (!rest.is_empty()).then(|| view! { <details class="pqi-fold"><summary>{format!("{} more failed", rest.len())}</summary><div class="pqi-inside">{alerts(rest)}</div></details> });
    view! {
        {alerts(first)}
        {rest}
        {left_out}
        {locked}
        {preview.warnings.iter().take(20).map(|warning| note("pqi-alert pqi-note", warning)).collect_view()}
    }
    .into_any()
}
