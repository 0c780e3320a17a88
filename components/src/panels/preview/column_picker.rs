//! The list of columns and nested fields to preview.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{FieldId, Summary, units};

use crate::Inspector;
use crate::ui::{button, checkbox, named, note};

const LISTED_AT_ONCE: usize = 200;

/// Such as `17 of 17, and 2 fields`.
pub fn selection_words(summary: &Summary, selection: &[FieldId]) -> String {
    let nested = selection.iter().filter(|id| summary.fields.get(id.0).is_some_and(|field| field.depth > 0)).count();
    let columns = format!(
        "{} of {}",
        units::count((selection.len() - nested) as u64),
        units::count(summary.columns().count() as u64)
    );
    if nested == 0 { columns } else { format!("{columns}, and {}", units::counted(nested as u64, "field")) }
}

pub fn column_picker(inspector: Inspector, summary: Arc<Summary>) -> AnyView {
    let search = RwSignal::new(String::new());
    let listed = RwSignal::new(LISTED_AT_ONCE);
    let shows_nested = RwSignal::new(false);
    let has_nested = summary.fields.iter().any(|field| field.depth > 0);
    let summary = StoredValue::new(summary);
    let selection = inspector.selection();
    let is_selected = move |id: FieldId| selection.with(|selection| selection.binary_search(&id).is_ok());
    let matching = Memo::new(move |_| {
        let needle = search.get().trim().to_lowercase();
        let summary = summary.get_value();
        let fields = summary
            .fields
            .iter()
            .enumerate()
            .filter(|(_, field)| field.depth == 0 || shows_nested.get() || !needle.is_empty());
        fields
            .filter(|(_, field)| needle.is_empty() || field.name.to_lowercase().contains(&needle))
            .map(|(id, _)| FieldId(id))
            .collect::<Vec<_>>()
    });
    let select_all = move || {
        let summary = summary.get_value();
        // A nested field is left out where its column is listed, which holds it already.
        let outermost = matching.get_untracked().into_iter().filter(|id| {
            let depth = summary.fields[id.0].depth;
            let column = summary.fields[..=id.0].iter().rposition(|field| field.depth == 0);
            depth == 0
                || matching.with_untracked(|matching| {
                    column.is_none_or(|column| matching.binary_search(&FieldId(column)).is_err())
                })
        });
        inspector.select(outermost.chain(selection.get_untracked()));
    };
    let item = move |id: FieldId| {
        let field = summary.with_value(|summary| summary.fields[id.0].clone());
        let toggle = move |event| {
            inspector.select(
                selection
                    .get_untracked()
                    .into_iter()
                    .filter(|other| *other != id)
                    .chain(event_target_checked(&event).then_some(id)),
            )
        };
        let class = if field.depth > 0 { "pqi-option pqi-nested" } else { "pqi-option" };
        let name = named(&field.name).to_owned();
        view! {
            <label class=class title=field.unsupported.clone()>
                <input type="checkbox" aria-label=name.clone() prop:checked=move || is_selected(id) on:change=toggle />
                <span>{name.clone()}</span>
                <span class="pqi-type">{field.unsupported.clone().map_or(field.type_label, |why| format!("unsupported: {why}"))}</span>
            </label>
        }
    };
    let rest = move || match matching.with(Vec::len) {
        0 => note("pqi-hint", "No column has that in its name."),
        all if all > listed.get() => button(
            format!("Show more ({} not listed)", units::count((all - listed.get()) as u64)),
            "pqi-quiet",
            move || listed.update(|listed| *listed += LISTED_AT_ONCE),
        ),
        _ => ().into_any(),
    };
    let nested = has_nested.then(|| {
        checkbox("List nested fields", shows_nested.into(), Callback::new(move |is_on| shows_nested.set(is_on)))
    });
    view! {
        <div class="pqi-stack" role="group" aria-label="Preview columns">
            <div class="pqi-row">
                <input type="search" class="pqi-search" placeholder="Search" aria-label="Search columns" on:input=move |event| search.set(event_target_value(&event)) />
                {button("Select all", "pqi-button", select_all)}
                {button("Select none", "pqi-button", move || inspector.select([]))}
                {nested}
            </div>
            <div class="pqi-options"><For each=move || matching.get().into_iter().take(listed.get()) key=|id| *id children=item /></div>
            <div>{rest}</div>
        </div>
    }
    .into_any()
}
