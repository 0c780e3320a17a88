//! A table with search, sorting, copy and downloads. The grid does the showing.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Table, units};
use wasm_bindgen_futures::spawn_local;

use super::cell_value::CellValue;
use super::detail::cell_dialog;
use super::grid::{Grid, GridMemory, Sort};
use super::order::{Order, slices};
use super::{Scope, note, table_exports};
use crate::browser;

/// The rows that hold `needle`, sorted. Gives `None` as soon as they are no longer wanted.
async fn arrange(table: &Table, needle: &str, sort: Option<Sort>, is_wanted: impl Fn() -> bool) -> Option<Order> {
    let mut rows: Vec<u32> = (0..table.rows as u32).collect();
    if !needle.is_empty() {
        let mut found = Vec::new();
        for (index, slice) in slices(table, &rows).enumerate() {
            if index % 4 == 3 {
                browser::breathe().await;
                if !is_wanted() {
                    return None;
                }
            }
            found.extend(slice.filter(|row| table.row_matches(*row, needle)).map(|row| row as u32));
        }
        rows = found;
    }
    sort.inspect(|sort| table.sort(&mut rows, sort.column, sort.is_descending));
    is_wanted().then(|| Arc::new(rows))
}

/// What the preview has, and other tables do not.
#[derive(Clone, Copy)]
pub struct PreviewExtras {
    /// What is kept from one window to the next.
    pub memory: GridMemory,
    /// Shows how the cell in a column, at a row of the file, is stored.
    pub stored: Callback<(Scope, usize, u64), AnyView>,
}

pub fn data_table(scope: Scope, table: Arc<Table>, preview: Option<PreviewExtras>) -> AnyView {
    let search = RwSignal::new(String::new());
    let sort = RwSignal::new(None);
    let opened = RwSignal::new(None::<(usize, usize)>);
    let order = RwSignal::new(Arc::new((0..table.rows as u32).collect::<Vec<_>>()));
    let revision = StoredValue::new(0u32);
    let stored = StoredValue::new(table.clone());
    let total = table.rows as u64;
    let title = table.title.clone();
    let rearrange = move |(needle, sort): &(String, Option<Sort>), _: Option<&_>, _| {
        revision.update_value(|revision| *revision += 1);
        let table = stored.get_value();
        let needle = needle.clone();
        let sort = *sort;
        let own = revision.get_value();
        spawn_local(async move {
            _ = arrange(&table, &needle, sort, || revision.try_get_value() == Some(own))
                .await
                .map(|rows| order.set(rows))
        });
    };
    Effect::watch(move || (search.get().trim().to_lowercase(), sort.get()), rearrange, false);

    let is_preview = preview.is_some();
    // Starts of values would give a search and a sort that only look right.
    let is_whole = table.is_whole();
    let starts = (!is_whole).then(|| {
        note(
            "pqi-hint",
            "Large values show their size and their start. The cell detail, Copy and the downloads give them whole.",
        )
    });
    let [buttons, notice] = table_exports(scope, table.clone(), order.into(), is_preview);
    let counts = move || match order.with(|rows| rows.len() as u64) {
        shown if shown == total => units::counted(total, "row"),
        shown => format!("{} of {}", units::count(shown), units::counted(total, "row")),
    };
    let lead = if is_preview {
        let first = table.first_row.unwrap_or(0);
        let last = units::count(first + total.max(1) - 1);
        let columns = units::counted(table.columns.len() as u64, "column");
        view! { <p class="pqi-lead" aria-live="polite">{format!("Rows {}–{last} · {columns}", units::count(first))}</p> }.into_any()
    } else {
        view! {
            <input type="search" class="pqi-search" hidden=total == 1 || !is_whole placeholder="Search" aria-label=format!("Search {title}") on:input=move |event| search.set(event_target_value(&event)) />
            <span class="pqi-hint" aria-live="polite">{counts}</span>
        }
        .into_any()
    };
    let detail = move || {
        let (row, column) = opened.get()?;
        let table = stored.get_value();
        let position = table.first_row.map(|first| first + row as u64);
        let name = &table.columns[column].name;
        let title = position.map_or(name.clone(), |position| format!("{name}, row {}", units::count(position)));
        let as_stored = preview
            .zip(position)
            .map(|(preview, position)| Callback::new(move |scope| preview.stored.run((scope, column, position))));
        Some(untrack(|| {
            cell_dialog(
                scope,
                title,
                CellValue::of(&table, row, column),
                as_stored,
                Callback::new(move |()| opened.set(None)),
            )
        }))
    };
    let grid = Grid {
        scope,
        table: stored,
        order: order.into(),
        sort: (!is_preview && is_whole).then_some(sort),
        memory: preview.map(|preview| preview.memory).unwrap_or_default(),
        opened,
    };
    view! { <div class="pqi-table"><div class="pqi-row">{lead} {buttons}</div> {notice} {grid.view()} {starts} {detail}</div> }
        .into_any()
}
