//! The line under the grid: which rows the window has, how to move it, and how to take it away.

use futures::FutureExt;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use parquet_inspector::model::{Place, PreviewRequest, units};

use super::sheet::FileSheet;
use super::{Workbench, shows_differences};
use crate::Inspector;
use crate::state::{Phase, Run};
use crate::ui::{all_rows, button, file_exports, tip};

impl Workbench {
    /// `is_ready` says whether the window is known to have rows.
    pub(super) fn status_line(self, is_ready: Memo<bool>) -> AnyView {
        let FileSheet { inspector, pieces, .. } = self.sheet;
        let source = Callback::new(move |job: Run| {
            untrack(|| {
                let is_as_named = inspector.previews_as_shown() && !inspector.lacks_matches();
                let held = inspector.previews.main.answer().filter(|_| is_as_named);
                let request = PreviewRequest::new(inspector.selection().get(), inspector.window().get());
                let request = PreviewRequest { listing: pieces.listing.get(), takes_first_matches: true, ..request };
                let rows = async move {
                    let table = match held {
                        Some(preview) => Ok(preview.table.clone()),
                        None => job.ask(request).await?.map(|preview| preview.table),
                    };
                    Some(table.map(|table| (table.clone(), all_rows(table.rows))))
                };
                rows.boxed_local()
            })
        });
        let rows = Signal::derive(move || {
            _ = (inspector.window().get(), inspector.selection().track(), pieces.listing.track())
        });
        let has_profiles = !shows_differences(&self.sheet.summary.read_value());
        let [buttons, notice] = file_exports(self.scope, source, rows);
        view! {
            {notice}
            <div class="pqi-row pqi-status">
                <p class="pqi-lead" aria-live="polite">{move || is_ready.get().then(|| self.window_words())}</p>
                {pager(inspector)}
                {go_to_row(inspector)}
                {has_profiles.then_some(move || profile_offer(inspector))}
                <div class="pqi-row pqi-tight pqi-end" hidden=move || !is_ready.get()>
                    {buttons}
                    {tip("Copy and the downloads hold the rows that are named on the left, whose numbers are marked. Spreadsheets may round long integers from CSV, and exports carry no schema.")}
                </div>
            </div>
        }
        .into_any()
    }

    fn window_words(self) -> String {
        let FileSheet { inspector, pieces, .. } = self.sheet;
        let listing = pieces.listing.get();
        let window = inspector.window().get().range();
        let last = window.end.min(inspector.listed_rows()).saturating_sub(1);
        let span = |shift: u64| format!("{}–{}", units::count(window.start + shift), units::count(last + shift));
        // Positions in the file count from 0, and the others are not such.
        let rows = match (listing.filter.is_empty(), listing.order.is_some()) {
            (true, false) => format!("Rows {}", span(0)),
            (true, true) => format!("Sorted rows {}", span(1)),
            (false, _) => format!("Matches {}", span(1)),
        };
        let caveat = if listing.order == inspector.order().get() { "" } else { " · not sorted yet" };
        let lack = if self.sheet.summary.read_value().incompleteness().is_some() { " · incomplete" } else { "" };
        format!("{rows} · {}{caveat}{lack}", units::counted(inspector.selection().with(Vec::len) as u64, "column"))
    }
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
                on:click=move |_| { if let Some(first) = untrack(first) { inspector.move_to(first); inspector.refresh(); } }>{label}</button>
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

fn go_to_row(inspector: Inspector) -> AnyView {
    let typed = RwSignal::new(String::new());
    let fault = RwSignal::new(None);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let last = inspector.summary().get_untracked().map_or(0, |summary| summary.rows.saturating_sub(1));
        match units::parse_count(&typed.get_untracked()) {
            Ok(row) if row <= last => inspector.show(Place::Rows(row)),
            Ok(_) => fault.set(Some(format!("The last row is {}.", units::count(last)))),
            Err(why) => fault.set(Some(why)),
        }
    };
    let changed = move |event| {
        typed.set(event_target_value(&event));
        fault.set(None);
    };
    view! {
        <form class="pqi-row pqi-tight" on:submit=submit>
            <input type="text" class="pqi-search pqi-go" inputmode="numeric" autocomplete="off" placeholder="Go to row" aria-label="Go to row" on:input=changed />
            <span class="pqi-fault" aria-live="polite">{fault}</span>
        </form>
    }
    .into_any()
}

fn profile_offer(inspector: Inspector) -> Option<AnyView> {
    let label = match inspector.profiles.job.phase() {
        Phase::Running => {
            return Some(button("Stop profiling", "pqi-quiet pqi-busy", move || inspector.profiles.job.cancel()));
        }
        Phase::Failed(_) => "Profiling failed. Try again",
        _ if inspector.profiles_by_itself() => return None,
        _ => "Show distributions",
    };
    Some(button(label, "pqi-quiet", move || inspector.allow_profiles()))
}
