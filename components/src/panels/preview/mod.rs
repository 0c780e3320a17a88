//! The grid of the file's rows, with all that is around it.

mod column_picker;
mod home;
mod pieces;
mod remarks;
mod row_panel;
mod sheet;
mod status;
mod tools;

use std::sync::Arc;

use column_picker::{column_picker, selection_words};
use gloo_timers::callback::Timeout;
use leptos::ev::SubmitEvent;
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{FieldId, Origin, Place, RowWindow, Summary, units};
use sheet::FileSheet;

use super::filter_bar::{Edit, filter_bar};
use super::rows_panel;
use crate::state::{FIRST_COLUMNS, Phase};
use crate::ui::{Scope, alert, button, checkbox, disclosure, fresh, job_status, note, window_fields};
use crate::{Inspector, PreviewState, browser};

/// After a change, the preview is asked for once all has been still this long.
const STILL_MS: u32 = 150;

rows_panel! {
    /// The rows, with the column picker, the filter, the row window and its exports, and the row panel.
    /// After any change it asks for the next preview by itself.
    PreviewPanel, panel
}

/// What the parts of the panel share.
#[derive(Clone, Copy)]
struct Workbench {
    scope: Scope,
    sheet: FileSheet,
    edit: RwSignal<Option<Edit>>,
    shows_row: RwSignal<bool>,
    /// Where the user last scrolled the window to.
    scrolled_to: RwSignal<Option<u64>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Sort,
    Window,
    View,
}

fn panel(scope: Scope, inspector: Inspector, summary: &Arc<Summary>) -> AnyView {
    let sheet = FileSheet::new(inspector, summary.clone());
    let bench = Workbench {
        scope,
        sheet,
        edit: RwSignal::default(),
        shows_row: RwSignal::default(),
        scrolled_to: RwSignal::default(),
    };
    let grid = bench.grid();
    let (advanced, is_valid) = advanced(inspector);
    bench.preview_by_itself(is_valid);
    let element = NodeRef::<Div>::new();
    let arrive = move |place: &Option<Place>, _: Option<&_>, _| {
        if matches!(place, Some(Place::Rows(_) | Place::Preview)) {
            browser::reveal(element)
        }
    };
    Effect::watch(move || inspector.place().get(), arrive, false);

    let obstacle = Memo::new(move |_| bench.obstacle(is_valid.get()));
    let shortage = Memo::new(move |_| bench.shortage());
    let is_ready = Memo::new(move |_| obstacle.read().is_none() && shortage.read().is_none() && !bench.is_waiting());
    let selected = move || selection_words(&sheet.summary.read_value(), &inspector.selection().read());
    let picker = Callback::new(move |()| column_picker(inspector, sheet.summary.get_value()));
    let can_filter = Memo::new(move |_| grid.picked.get().filter(|cell| bench.can_filter_to(*cell)));
    let filters =
        fresh(move || can_filter.get().and_then(|cell| untrack(|| bench.value_filters(grid, cell, "pqi-quiet"))));
    let toggle_row = move |_| bench.shows_row.update(|shows| *shows = !*shows);
    view! {
        <div class="pqi-card pqi-stack pqi-target pqi-preview" tabindex="-1" node_ref=element>
            <div class="pqi-controls">
                {disclosure("pqi-fold", view! { <span>"Preview columns"</span> <span class="pqi-hint">{selected}</span> }.into_any(), false, picker)}
                {advanced}
                {filter_bar(scope, inspector, summary, bench.edit)}
                <div class="pqi-cell-filters">{filters}</div>
                <div class="pqi-row pqi-end">
                    {checkbox("Stored values", inspector.shows_stored_values(), Callback::new(move |is_on| inspector.show_stored_values(is_on)))}
                    <button type="button" class="pqi-button" aria-pressed=move || bench.shows_row.get().to_string() on:click=toggle_row>"Row panel"</button>
                </div>
            </div>
            <section class="pqi-stack pqi-result" aria-label="Selected preview">
                {bench.trouble()}
                {remarks::remarks(scope, sheet)}
                {move || obstacle.get().map(|why| note("pqi-placeholder", why))}
                <div class="pqi-workbench" hidden=move || obstacle.read().is_some()>
                    {grid.view(if shows_differences(summary) { "Differences" } else { "Preview" }.to_owned())}
                    {move || more_columns(sheet)}
                    {fresh(move || bench.shows_row.get().then(|| untrack(|| bench.row_panel(grid))))}
                    <div class="pqi-late pqi-progress">{bench.progress()}</div>
                    {move || shortage.get().map(|why| note("pqi-shortage pqi-busy", why))}
                </div>
                {bench.status_line(is_ready)}
                {fresh(move || grid.opened.get().and_then(|cell| untrack(|| bench.cell_detail(grid, cell))))}
            </section>
        </div>
    }
    .into_any()
}

/// They have no profiles, and lie in no one file.
fn shows_differences(summary: &Summary) -> bool {
    matches!(summary.origin, Origin::Differences(..))
}

/// The fields of the window, and whether they make sense.
fn advanced(inspector: Inspector) -> (AnyView, Signal<bool>) {
    // On its way to 5000, which is refused, a count has been 500. That must not stay.
    let before_typing = StoredValue::new(None);
    let typed = Callback::new(move |window: Option<RowWindow>| {
        let before = *before_typing.write_value().get_or_insert(inspector.window().get_untracked());
        inspector.type_window(window.unwrap_or(before));
        inspector.previews.discard();
    });
    let (fields, window) = window_fields(inspector.window(), typed);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        before_typing.set_value(None);
        if window.get_untracked().is_some() {
            inspector.preview();
        }
    };
    let form = view! {
        <details class="pqi-fold">
            <summary>"Advanced"</summary>
            <div class="pqi-inside">
                <form class="pqi-row pqi-fields" on:submit=submit on:focusin=move |_| before_typing.set_value(None)>
                    {fields} <button class="pqi-button pqi-primary">"Preview selected rows"</button>
                </form>
            </div>
        </details>
    };
    (form.into_any(), Signal::derive(move || window.get().is_some()))
}

/// The offer at the grid's right edge, while the selection is only the file's first columns.
fn more_columns(sheet: FileSheet) -> Option<AnyView> {
    let inspector = sheet.inspector;
    let last = *inspector.selection().read().last()?;
    let rest: Vec<FieldId> = sheet.summary.read_value().columns().map(|(id, _)| id).filter(|id| *id > last).collect();
    if rest.is_empty() || (inspector.has_picked.get() && inspector.selection().read().len() < FIRST_COLUMNS - 1) {
        return None;
    }
    let label = format!("Show {}", units::counted(rest.len() as u64, "more column"));
    Some(button(label, "pqi-more-columns", move || {
        inspector.select(inspector.selection().get_untracked().into_iter().chain(rest.clone()))
    }))
}

impl Workbench {
    fn preview_by_itself(self, is_valid: Signal<bool>) {
        let inspector = self.sheet.inspector;
        Effect::new(move |_| {
            inspector.window().track();
            inspector.selection().track();
            // The rows in view come first.
            let is_due = inspector.preview_state().get() == PreviewState::Idle
                && is_valid.get()
                && !self.sheet.pieces.job.is_running();
            // The next run drops the timer, which stops it.
            is_due.then(|| {
                Timeout::new(STILL_MS, move || _ = self.edit.try_with_untracked(|_| ()).map(|()| inspector.refresh()))
            })
        });
        // Rows in the file's order must not stay under a chip that says otherwise.
        Effect::new(move |_| {
            if inspector.listing.sorting.phase() == Phase::Cancelled {
                inspector.set_order(None);
                if untrack(|| inspector.listing.counting.phase()) == Phase::Cancelled {
                    inspector.previews.main.call_off();
                }
            }
        });
        // Nor must the preview take up a read that was cancelled. The next change does.
        Effect::new(move |_| {
            if self.sheet.pieces.job.phase() == Phase::Cancelled
                && untrack(|| inspector.previews.main.phase()) == Phase::Idle
            {
                inspector.previews.main.call_off();
            }
        });
    }

    /// Why there is no grid.
    fn obstacle(self, is_valid: bool) -> Option<String> {
        let inspector = self.sheet.inspector;
        let lacks_rows = || self.sheet.pieces.previews_with(inspector.window().get().first()).is_empty();
        match inspector.preview_state().get() {
            _ if !is_valid => Some("Correct the row window under “Advanced”.".to_owned()),
            PreviewState::Unavailable(why) => Some(why),
            PreviewState::Cancelled if lacks_rows() && !self.is_scrolled() => {
                Some("The preview was cancelled. The file is still open.".to_owned())
            }
            _ => None,
        }
    }

    /// Why the window has no matches. The grid stays, with its headers and the focus.
    fn shortage(self) -> Option<&'static str> {
        let inspector = self.sheet.inspector;
        let listed = inspector.listed_rows();
        (inspector.window().get().first() >= listed).then(|| match inspector.listing.counting.phase() {
            Phase::Idle | Phase::Running => "Looking for matches…",
            Phase::Done if listed == 0 => "No row matches.",
            Phase::Done => "There are not that many matches. “First” goes back.",
            Phase::Cancelled | Phase::Failed(_) => "No match was found so far.",
        })
    }

    fn is_scrolled(self) -> bool {
        self.scrolled_to.get() == Some(self.sheet.inspector.window().get().first())
    }

    /// Whether it is still open which columns the window can give. One that follows the scroll is not waited for.
    fn is_waiting(self) -> bool {
        let inspector = self.sheet.inspector;
        let is_sorting = inspector.listing.sorting.is_running();
        matches!(inspector.preview_state().get(), PreviewState::Decoding | PreviewState::Failed(_))
            && !self.is_scrolled()
            && !is_sorting
    }

    /// What has stopped the rows, with the way on.
    fn trouble(self) -> AnyView {
        let FileSheet { inspector, pieces, .. } = self.sheet;
        let main = inspector.previews.main;
        let error = Memo::new(move |_| {
            let error = main.error().or(inspector.listing.sorting.error()).or(pieces.job.error());
            // The filter bar tells that one.
            error.filter(|error| inspector.listing.counting.error().as_ref() != Some(error))
        });
        let is_stopped = Memo::new(move |_| {
            error.read().is_some() || [main.phase(), pieces.job.phase()].contains(&Phase::Cancelled)
        });
        let again = move || {
            pieces.job.reset();
            inspector.preview();
        };
        let told = fresh(move || error.get().map(|error| alert(self.scope, &error, None)));
        (told, move || {
            is_stopped.get().then(|| view! { <div>{button("Read the rows again", "pqi-button", again)}</div> })
        })
            .into_any()
    }

    fn progress(self) -> AnyView {
        let FileSheet { inspector, pieces, .. } = self.sheet;
        let sorting = inspector.listing.sorting;
        let lacks_rows = move || pieces.previews_with(pieces.view.read().0.start).is_empty();
        let waited_for = Memo::new(move |_| match () {
            () if sorting.is_running() => Some(Wait::Sort),
            () if self.shortage().is_some() || !lacks_rows() => None,
            () if inspector.previews.main.is_running() => Some(Wait::Window),
            () => pieces.job.is_running().then_some(Wait::View),
        });
        fresh(move || {
            let (job, activity) = match waited_for.get()? {
                Wait::Sort => (*sorting, "Sorting"),
                Wait::Window => (*inspector.previews.main, "Reading pages"),
                Wait::View => (*pieces.job, "Reading pages"),
            };
            let read = move || format!("{} read so far", units::bytes(inspector.remote.bytes_read.get()));
            Some(
                view! { {job_status(self.scope, job, activity)} <span class="pqi-hint pqi-busy">{read}</span> }
                    .into_any(),
            )
        })
    }
}
