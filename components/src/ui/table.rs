//! A table with search, sorting, copy and downloads. The grid does the showing.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{FieldId, Query, Table, units};
use wasm_bindgen_futures::spawn_local;

use super::detail::{CellValue, cell_dialog};
use super::grid::{Grid, GridMemory, Sort};
use super::{Scope, note, table_exports};
use crate::browser;

/// Long work on a table pauses after about this many cells.
const CELLS_AT_ONCE: usize = 40_000;

/// The positions of the rows on show, in order.
pub type Order = Arc<Vec<u32>>;

pub fn slices<'a>(
    table: &Table,
    rows: &'a [u32],
) -> impl Iterator<Item = impl Iterator<Item = usize> + use<'a>> + use<'a> {
    rows.chunks((CELLS_AT_ONCE / table.columns.len().max(1)).max(1)).map(|rows| rows.iter().map(|row| *row as usize))
}

/// The rows that hold `needle`, sorted. Gives `None` as soon as they are no longer wanted.
async fn arrange(table: &Table, needle: &str, sort: Option<Sort>, is_wanted: impl Fn() -> bool) -> Option<Order> {
    let mut rows: Vec<u32> = (0..table.rows as u32).collect();
    if !needle.is_empty() {
        let mut found = Vec::new();
        for (index, slice) in slices(table, &rows).enumerate() {
            if index % 4 == 3 {
                browser::breathe().await;
                is_wanted().then_some(())?;
            }
            found.extend(slice.filter(|row| table.row_matches(*row, needle)).map(|row| row as u32));
        }
        rows = found;
    }
    sort.inspect(|sort| table.sort(&mut rows, sort.column, sort.is_descending));
    is_wanted().then(|| Arc::new(rows))
}

/// `preview` has the field of each column, and what to keep from one window to the next.
pub fn data_table(scope: Scope, table: Arc<Table>, preview: Option<(Vec<FieldId>, GridMemory)>) -> AnyView {
    let (search, sort, opened) =
        (RwSignal::new(String::new()), RwSignal::new(None), RwSignal::new(None::<(usize, usize)>));
    let (order, revision) =
        (RwSignal::new(Arc::new((0..table.rows as u32).collect::<Vec<_>>())), StoredValue::new(0u32));
    let (stored, total, title) = (StoredValue::new(table.clone()), table.rows as u64, table.title.clone());
    let rearrange = move |(needle, sort): &(String, Option<Sort>), _: Option<&_>, _| {
        revision.update_value(|revision| *revision += 1);
        let (table, needle, sort, own) = (stored.get_value(), needle.clone(), *sort, revision.get_value());
        spawn_local(async move {
            _ = arrange(&table, &needle, sort, || revision.try_get_value() == Some(own))
                .await
                .map(|rows| order.set(rows))
        });
    };
    Effect::watch(move || (search.get().trim().to_lowercase(), sort.get()), rearrange, false);

    let (fields, memory) = preview.unzip();
    let is_preview = fields.is_some();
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
        let (last, columns) =
            (units::count(first + total.max(1) - 1), units::counted(table.columns.len() as u64, "column"));
        view! { <p class="pqi-lead" aria-live="polite">{format!("Rows {}–{last} · {columns}", units::count(first))}</p> }.into_any()
    } else {
        view! {
            <input type="search" class="pqi-search" hidden=total == 1 || !is_whole placeholder="Search" aria-label=format!("Search {title}") on:input=move |event| search.set(event_target_value(&event)) />
            <span class="pqi-hint" aria-live="polite">{counts}</span>
        }
        .into_any()
    };
    let detail = move || {
        let ((row, column), table) = (opened.get()?, stored.get_value());
        let (position, name) = (table.first_row.map(|first| first + row as u64), &table.columns[column].name);
        let title = position.map_or(name.clone(), |position| format!("{name}, row {}", units::count(position)));
        let query = fields.as_ref().zip(position).map(|(fields, position)| Query::Cell(fields[column], position));
        Some(untrack(|| {
            cell_dialog(
                scope,
                title,
                CellValue::of(&table, row, column),
                query,
                Callback::new(move |()| opened.set(None)),
            )
        }))
    };
    let grid = Grid {
        scope,
        table: stored,
        order: order.into(),
        sort: (!is_preview && is_whole).then_some(sort),
        memory: memory.unwrap_or_default(),
        opened,
    };
    view! { <div class="pqi-table"><div class="pqi-row">{lead} {buttons}</div> {notice} {grid.view()} {starts} {detail}</div> }
        .into_any()
}
