use std::sync::Arc;

use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{Place, RowWindow, Summary, units};

use super::column_picker::column_picker;
use super::filter_bar::filter_bar;
use super::preview_rows::PreviewGrid;
use super::{file_panel, fresh};
use crate::ui::{GridMemory, Scope, alert, disclosure, job_status, note, status_with_cancel, window_fields};
use crate::{Inspector, PreviewState, browser};

file_panel! {
    /// The column picker, the row window, the filter, and the rows with their exports.
    PreviewPanel, panel
}

fn panel(scope: Scope, inspector: Inspector, summary: &Arc<Summary>) -> AnyView {
    // A field that makes no sense is a change of the window too.
    let typed = Callback::new(move |window: Option<RowWindow>| {
        window.map_or_else(|| inspector.previews.discard(), |window| inspector.set_window(window))
    });
    let (fields, window) = window_fields(inspector.window(), typed);
    let element = NodeRef::<Div>::new();
    let grid = PreviewGrid { scope, inspector, memory: GridMemory::default(), edit: RwSignal::default() };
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
            if matches!(place, Some(Place::Rows(_) | Place::Preview)) {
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
            PreviewState::Ready(preview) => untrack(|| grid.rows(preview, true)),
            // The filter bar tells that one.
            PreviewState::Failed(error) if inspector.listing.counting.error().as_ref() == Some(&error) => return None,
            PreviewState::Failed(error) => alert(scope, &error, None),
            PreviewState::Decoding => untrack(|| waiting(grid)),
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
                {pager(inspector)}
            </form>
            {filter_bar(scope, inspector, summary, grid.edit)}
            <section class="pqi-stack pqi-result" aria-label="Selected preview">{content}</section>
        </div>
    }
    .into_any()
}

fn pager(inspector: Inspector) -> AnyView {
    let step = move |label: &'static str, target: fn(u64, u64, u64) -> u64| {
        let first = move || {
            let window = inspector.window().get();
            let total = inspector.listed_rows();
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

/// What shows until the rows are there.
fn waiting(grid: PreviewGrid) -> AnyView {
    let PreviewGrid { scope, inspector, .. } = grid;
    let placeholder = |content: AnyView| view! { <div class="pqi-placeholder pqi-busy">{content}</div> }.into_any();
    let listing = inspector.listing().get();
    if inspector.listing.sorting.is_running() {
        let unsorted = fresh(move || {
            let rows = inspector.previews.unsorted.answer().map(|preview| untrack(|| grid.rows(preview, false)));
            Some(rows.unwrap_or_else(|| placeholder(().into_any())))
        });
        let cancel = Callback::new(move |()| {
            inspector.set_order(None);
            inspector.preview();
        });
        (status_with_cancel(scope, *inspector.listing.sorting, "Sorting", cancel), unsorted).into_any()
    } else if listing.order.is_some() {
        placeholder(job_status(scope, *inspector.previews.main, "Sorting"))
    } else if !listing.filter.is_empty() {
        placeholder(note("", "Looking for matches…"))
    } else {
        let read = move || format!("Reading pages… {} read so far", units::bytes(inspector.remote.bytes_read.get()));
        placeholder(view! { <progress aria-label="Reading pages" /> <p>{read}</p> }.into_any())
    }
}
