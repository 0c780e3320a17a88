//! The check for duplicates, which is a filter like any other.

use std::sync::Arc;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use parquet_inspector::model::{Place, SortOrder, Summary};

use super::condition_editor::column_label;
use crate::Inspector;
use crate::ui::{button, fresh, menu, note, tip};

/// Previews the rows whose values recur in these stored columns, sorted so that they stand together.
pub fn show_duplicates(inspector: Inspector, leaves: Vec<usize>) {
    let Some(summary) = inspector.summary().get_untracked() else { return };
    let sorted_by = leaves.first().copied().filter(|leaf| summary.leaves[*leaf].is_ordered);
    leaves.iter().rev().for_each(|leaf| inspector.include(*leaf));
    inspector.set_duplicates(leaves);
    inspector.set_order(sorted_by.map(|leaf| SortOrder { leaf, is_descending: false }));
    inspector.refresh();
    inspector.show(Place::Preview);
}

pub fn duplicates_form(inspector: Inspector, summary: Arc<Summary>) -> AnyView {
    let leaves: Vec<_> = (0..summary.leaves.len()).filter(|leaf| !summary.leaves[*leaf].is_repeated).collect();
    if leaves.is_empty() {
        return note("pqi-text", "Every column is repeated, so rows cannot be compared.");
    }
    let labels: Vec<_> = leaves.iter().map(|leaf| column_label(&summary, *leaf)).collect();
    let most = leaves.len();
    let owner = StoredValue::new(Owner::new());
    // Positions in `leaves`.
    let chosen = RwSignal::new(vec![RwSignal::new(0)]);
    let add =
        move || chosen.update(|chosen| chosen.push(owner.read_value().with(|| RwSignal::new(chosen.len() % most))));
    let menus = fresh(move || {
        let menu = |(index, position)| menu(&format!("Key column {}", index + 1), labels.clone(), position);
        Some(chosen.get().into_iter().enumerate().map(menu).collect_view().into_any())
    });
    let fewer = move || {
        (chosen.with(Vec::len) > 1).then(|| button("One column fewer", "pqi-button", move || _ = chosen.write().pop()))
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        show_duplicates(
            inspector,
            chosen.get_untracked().iter().map(|position| leaves[position.get_untracked()]).collect(),
        );
    };
    view! {
        <form class="pqi-row pqi-fields" on:submit=submit>
            {menus}
            {button("One more column", "pqi-button", add)}
            {fewer}
            <button class="pqi-button pqi-primary">"Find duplicates"</button>
            {tip("Exact, among the rows that meet the filter. A row whose key is all null repeats no other.")}
        </form>
    }
    .into_any()
}
