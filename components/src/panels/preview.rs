use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Place, Preview, Query, RowWindow, Summary, units};

use super::column_picker::column_picker;
use super::{file_panel, fresh};
use crate::ui::{GridMemory, PreviewExtras, Scope, alert, data_table, disclosure, note, query_view, window_fields};
use crate::{Inspector, PreviewState, browser};

const LISTED_FAILURES: usize = 4;
const NAMED_COLUMNS: usize = 40;

file_panel! {
    /// The column picker, the row window, and the rows with their exports.
    PreviewPanel, panel
}

fn panel(scope: Scope, inspector: Inspector, summary: &Summary) -> AnyView {
    // A field that makes no sense is a change of the window too.
    let typed = Callback::new(move |window: Option<RowWindow>| {
        window.map_or_else(|| inspector.previewing.reset(), |window| inspector.set_window(window))
    });
    let (fields, window) = window_fields(inspector.window(), typed);
    let element = NodeRef::<Div>::new();
    let memory = GridMemory::default();
    let run = move || {
        if window.get_untracked().is_some() {
            inspector.preview();
        }
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        run();
    };
    // Browsers differ on whether Enter in a checkbox submits.
    let enter = move |event: KeyboardEvent| {
        if event.key() == "Enter" && event_target::<web_sys::Element>(&event).tag_name() == "INPUT" {
            event.prevent_default();
            run();
        }
    };
    Effect::watch(
        move || inspector.place().get(),
        move |place, _, _| {
            if matches!(place, Some(Place::Rows(_))) {
                browser::reveal(element)
            }
        },
        false,
    );

    let columns = summary.columns().count() as u64;
    let selected =
        move || format!("{} of {}", units::count(inspector.selection().with(Vec::len) as u64), units::count(columns));
    let picker = Callback::new(move |()| {
        inspector.summary().get_untracked().map(|summary| column_picker(inspector, summary)).into_any()
    });
    let content = fresh(move || {
        Some(match inspector.preview_state().get() {
            PreviewState::Ready(preview) => {
                let linked = inspector.linked_column.try_update_value(Option::take).flatten();
                memory.wanted_column.set_value(preview.fields.iter().position(|field| Some(*field) == linked));
                untrack(|| rows(scope, &preview, memory))
            }
            PreviewState::Failed(error) => alert(scope, &error, None),
            PreviewState::Decoding => {
                let read = move || format!("Reading pages… {} read so far", units::bytes(inspector.bytes_read().get()));
                view! { <div class="pqi-placeholder pqi-busy"><progress aria-label="Reading pages" /> <p>{read}</p></div> }.into_any()
            }
            PreviewState::Unavailable(why) => note("pqi-placeholder", why),
            PreviewState::Cancelled => note("pqi-placeholder", "The preview was cancelled. The file is still open."),
            PreviewState::Idle if window.get().is_none() => {
                note("pqi-placeholder", "Correct the row window under “Advanced”.")
            }
            PreviewState::Idle => {
                note("pqi-placeholder", "The selection has changed. Preview it with the button above, or Enter.")
            }
        })
    });
    view! {
        <div class="pqi-card pqi-stack pqi-target" tabindex="-1" node_ref=element>
            <form class="pqi-controls" on:submit=submit on:keydown=enter>
                {disclosure("pqi-fold", view! { <span>"Preview columns"</span> <span class="pqi-hint">{selected}</span> }.into_any(), false, picker)}
                <details class="pqi-fold"><summary>"Advanced"</summary><div class="pqi-inside"><div class="pqi-row pqi-fields">{fields}</div></div></details>
                <button class="pqi-button pqi-primary">"Preview selected rows"</button>
                {pager(inspector, summary.rows)}
            </form>
            <section class="pqi-stack pqi-result" aria-label="Selected preview">{content}</section>
        </div>
    }
    .into_any()
}

fn pager(inspector: Inspector, total: u64) -> AnyView {
    let step = move |label: &'static str, target: fn(u64, u64, u64) -> u64| {
        let first = move || {
            let window = inspector.window().get();
            Some(target(window.first(), window.rows(), total))
                .filter(|first| *first != window.first() && *first < total)
        };
        // Not `disabled`, which would take the focus away at either end.
        view! {
            <button type="button" class="pqi-button" aria-disabled=move || first().is_none().then_some("true")
                on:click=move |_| { if let Some(first) = untrack(first) { inspector.preview_from(first); } }>{label}</button>
        }
    };
    let steps =
        [
            step("First", |_, _, _| 0),
            step("Previous", |first, rows, total| first.min(total).saturating_sub(rows)),
            step("Next", |first, rows, _| first.saturating_add(rows)),
            step("Last", |first, rows, total| {
                if first < total { first.max(total.saturating_sub(rows)) } else { total.saturating_sub(rows) }
            }),
        ];
    view! { <div class="pqi-pager" role="group" aria-label="Move the window">{steps}</div> }.into_any()
}

fn rows(scope: Scope, preview: &Preview, memory: GridMemory) -> AnyView {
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
    let fields = preview.fields.clone();
    let stored =
        Callback::new(move |(scope, column, row): (_, usize, _)| query_view(scope, Query::Cell(fields[column], row)));
    view! {
        {alerts(first)}
        {rest}
        {left_out}
        {locked}
        {preview.warnings.iter().take(20).map(|warning| note("pqi-alert pqi-note", warning)).collect_view()}
        {data_table(scope, preview.table.clone(), Some(PreviewExtras { memory, stored }))}
        {note("pqi-hint", "Spreadsheets may round long integers from CSV, and exports carry no schema. Enter or a double click shows a cell in full.")}
    }
    .into_any()
}
