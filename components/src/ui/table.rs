//! A table with search, sorting, copy and downloads. The grid does the showing.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Needle, Table, units};
use wasm_bindgen_futures::spawn_local;

use super::cell_value::CellValue;
use super::detail::cell_dialog;
use super::grid::{ColumnAction, DataTools, Grid, GridMemory, Sort};
use super::order::{Order, slices};
use super::{Scope, button, note, table_exports};
use crate::browser;

/// The rows that hold `needle`, sorted. Gives `None` as soon as they are no longer wanted.
async fn arrange(table: &Table, needle: &str, sort: Option<Sort>, is_wanted: impl Fn() -> bool) -> Option<Order> {
    let mut rows: Vec<u32> = (0..table.rows as u32).collect();
    if let Some(needle) = &Needle::new(needle) {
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
    pub tools: DataTools,
    /// Shows how the cell in a column, at a row of the file, is stored.
    pub stored: Callback<(Scope, usize, u64), AnyView>,
}

fn grid_of(scope: Scope, table: &Arc<Table>, order: Signal<Order>, memory: GridMemory) -> Grid {
    Grid {
        scope,
        table: StoredValue::new(table.clone()),
        order,
        is_sortable: false,
        tools: None,
        memory,
        opened: RwSignal::default(),
        picked: RwSignal::default(),
    }
}

fn all_rows(table: &Table) -> Order {
    Arc::new((0..table.rows as u32).collect())
}

pub fn data_table(scope: Scope, table: Arc<Table>) -> AnyView {
    remembered_table(scope, table, GridMemory::default())
}

/// A table that takes over the search and the sort of the one before.
pub fn remembered_table(scope: Scope, table: Arc<Table>, memory: GridMemory) -> AnyView {
    let order = RwSignal::new(all_rows(&table));
    // Starts of values would give a search and a sort that only look right.
    let is_whole = table.is_whole();
    let grid = Grid { is_sortable: is_whole, ..grid_of(scope, &table, order.into(), memory) };
    let revision = StoredValue::new(0u32);
    let rearrange = move |(needle, sort): &(String, Option<Sort>), _: Option<&_>, _| {
        revision.update_value(|revision| *revision += 1);
        let table = grid.table.get_value();
        let needle = needle.clone();
        let sort = *sort;
        let own = revision.get_value();
        spawn_local(async move {
            let is_wanted = || revision.try_get_value() == Some(own);
            _ = arrange(&table, &needle, sort, is_wanted).await.map(|rows| order.set(rows))
        });
    };
    let arrangement = move || (memory.search.get().trim().to_owned(), memory.sort.get());
    Effect::watch(arrangement, rearrange, untrack(arrangement) != Default::default());

    let total = table.rows as u64;
    let counts = move || match order.with(|rows| rows.len() as u64) {
        shown if shown == total => units::counted(total, "row"),
        shown => format!("{} of {}", units::count(shown), units::counted(total, "row")),
    };
    let lead = view! {
        <input type="search" class="pqi-search" hidden=total == 1 || !is_whole placeholder="Search" aria-label=format!("Search {}", table.title)
            prop:value=memory.search on:input=move |event| memory.search.set(event_target_value(&event)) />
        <span class="pqi-hint" aria-live="polite">{counts}</span>
    };
    table_view(grid, lead.into_any(), None)
}

/// `lead` says which rows these are.
pub fn preview_table(
    scope: Scope,
    table: &Arc<Table>,
    lead: String,
    memory: GridMemory,
    extras: PreviewExtras,
) -> AnyView {
    let grid = Grid { tools: Some(extras.tools), ..grid_of(scope, table, Signal::stored(all_rows(table)), memory) };
    let offers = move || grid.picked.get().and_then(|cell| value_filters(extras.tools, cell, "pqi-quiet"));
    table_view(grid, view! { <p class="pqi-lead" aria-live="polite">{lead}</p> {offers} }.into_any(), Some(extras))
}

fn value_filters(tools: DataTools, (row, column): (usize, usize), class: &'static str) -> Option<AnyView> {
    let offer = |label, action| button(label, class, move || tools.act.run((column, action)));
    let offers =
        || (offer("Only this value", ColumnAction::Only(row)), offer("Not this value", ColumnAction::Except(row)));
    tools.can_match.run((row, column)).then(|| offers().into_any())
}

fn table_view(grid: Grid, lead: AnyView, preview: Option<PreviewExtras>) -> AnyView {
    let starts = (!grid.table.read_value().is_whole()).then(|| {
        note(
            "pqi-hint",
            "Large values show their size and their start. The cell detail, Copy and the downloads give them whole.",
        )
    });
    let [buttons, notice] = table_exports(grid.scope, grid.table.get_value(), grid.order, preview.is_some());
    let detail = move || grid.opened.get().map(|cell| untrack(|| detail(grid, cell, preview)));
    view! { <div class="pqi-table"><div class="pqi-row">{lead} {buttons}</div> {notice} {grid.view()} {starts} {detail}</div> }
        .into_any()
}

fn detail(grid: Grid, (row, column): (usize, usize), preview: Option<PreviewExtras>) -> AnyView {
    let table = grid.table.get_value();
    let position = table.position(row);
    let name = &table.columns[column].name;
    let title = position.map_or(name.clone(), |position| format!("{name}, row {}", units::count(position)));
    let below = preview.zip(position).map(|(preview, position)| {
        Callback::new(move |scope| {
            let filters = value_filters(preview.tools, (row, column), "pqi-button");
            let filters = filters.map(|filters| view! { <div class="pqi-row">{filters}</div> });
            view! { {filters} <h3>"As stored"</h3> {preview.stored.run((scope, column, position))} }.into_any()
        })
    });
    let close = Callback::new(move |()| _ = grid.opened.try_set(None));
    cell_dialog(grid.scope, title, CellValue::of(&table, row, column), below, close)
}
