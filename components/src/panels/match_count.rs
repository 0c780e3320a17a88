//! How many rows meet the filter, and how far that is known.

use leptos::prelude::*;
use parquet_inspector::model::{MatchCount, Place, units};

use crate::Inspector;
use crate::state::Phase;
use crate::ui::{Scope, alert, button, fresh, note, status_with_cancel};

fn final_words(count: MatchCount) -> String {
    let rows = format!("{} of {}", units::count(count.matches), units::counted(count.total, "row"));
    let words = match count.repeated_values {
        Some(0) => format!("No duplicates: {rows}"),
        Some(1) => format!("{rows} share 1 value"),
        Some(values) => format!("{rows} share {} values", units::count(values)),
        None => rows,
    };
    if count.unreadable_files > 0 { words + " (incomplete)" } else { words }
}

fn words_so_far(inspector: Inspector) -> String {
    match inspector.match_count().get() {
        // A check for duplicates has no matches until it has all.
        Some(count) if inspector.duplicates().with(Vec::is_empty) => {
            let searched = units::percent(count.searched, count.total);
            format!(
                "{} so far, in the first {searched} of {}",
                units::count(count.matches),
                units::counted(count.total, "row")
            )
        }
        _ => String::new(),
    }
}

pub fn match_count(scope: Scope, inspector: Inspector) -> AnyView {
    let counting = inspector.listing.counting;
    let line = fresh(move || {
        if inspector.is_filter_paused().get() {
            let resume = move || {
                inspector.pause_filter(false);
                inspector.refresh();
            };
            let words = note("pqi-hint", "The filter is paused, to show a row in its place.");
            return Some((words, button("Filter again", "pqi-link", resume)).into_any());
        }
        let so_far = || view! { <span class="pqi-soft">{move || words_so_far(inspector)}</span> };
        let go_on = |label| button(label, "pqi-button", move || counting.repeat());
        Some(match counting.phase() {
            Phase::Idle => return None,
            Phase::Running => {
                let cancel = Callback::new(move |()| inspector.cancel_count());
                (status_with_cancel(scope, *counting, "Counting", cancel), so_far()).into_any()
            }
            Phase::Cancelled => (note("pqi-lead", "The count was cancelled."), so_far(), go_on("Count on")).into_any(),
            Phase::Failed(error) => (alert(scope, &error, Some(*counting)), go_on("Count again")).into_any(),
            Phase::Done => {
                let count = inspector.match_count().get_untracked()?;
                (note("pqi-lead", final_words(count)), about_reading(inspector, count)).into_any()
            }
        })
    });
    let is_silent = move || counting.phase() == Phase::Idle && !inspector.is_filter_paused().get();
    // Only the outcome is announced, and not each step of the count.
    let is_counting = move || counting.is_running().to_string();
    view! { <div class="pqi-row pqi-count" class:pqi-contents=is_silent role="group" aria-label="Matches" aria-live="polite" aria-busy=is_counting>{line}</div> }
        .into_any()
}

fn about_reading(inspector: Inspector, count: MatchCount) -> Option<AnyView> {
    if inspector.conditions().with_untracked(Vec::is_empty) || !untrack(|| inspector.is_file()) {
        return None;
    }
    let read = format!("{} of the rows had to be read.", units::percent(count.read, count.total));
    let label = if count.read > count.matches { "Why so much was read" } else { "What was skipped" };
    Some(view! { <button type="button" class="pqi-link" title=read on:click=move |_| inspector.show(Place::Skipping)>{label}</button> }.into_any())
}
