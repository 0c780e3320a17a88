//! A table with search, sorting, copy and downloads. The grid does the showing.

use std::ops::Range;
use std::sync::Arc;

use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use parquet_inspector::model::{ExportFormat, Formulas, InspectError, Needle, Table, units};
use wasm_bindgen_futures::spawn_local;

use super::grid::{Grid, GridMemory, Gutter, Head, Piece, Sheet, Sort, Spot, wanted_width};
use super::order::{Order, all_rows, slices};
use super::table_export::write_on_page;
use super::{Scope, table_exports};
use crate::browser;
use crate::client::Ending;
use crate::state::Run;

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

/// A table that is all there.
struct TableSheet {
    piece: Arc<Piece>,
    heads: Arc<[Head]>,
    order: RwSignal<Order>,
    memory: GridMemory,
}

impl Sheet for TableSheet {
    fn heads(&self) -> Arc<[Head]> {
        self.heads.clone()
    }

    fn wanted_widths(&self) -> Vec<i32> {
        (0..self.heads.len()).map(|column| wanted_width(&self.piece.table, column)).collect()
    }

    fn rows(&self) -> u64 {
        self.order.with(|order| order.len() as u64)
    }

    fn gutter(&self) -> Gutter {
        let table = &self.piece.table;
        match table.position(table.rows) {
            Some(end) => Gutter::Positions(end),
            None if table.jumps.is_empty() => Gutter::None,
            None => Gutter::Jumps,
        }
    }

    fn spot(&self, row: u64, column: usize) -> Option<Spot> {
        let row = self.order.with(|order| order.get(usize::try_from(row).ok()?).copied())?;
        Some(Spot { piece: self.piece.clone(), row: row as usize, column })
    }

    /// Indentation shows a tree only while its rows are all there and in order.
    fn is_tree(&self) -> bool {
        self.rows() == self.piece.table.rows as u64 && self.memory.sort.get().is_none()
    }

    fn tabbed_text(&self, rows: Range<u64>, columns: Range<usize>, _: Run) -> LocalBoxFuture<'static, Ending<String>> {
        let part = Table { columns: self.piece.table.columns[columns].to_vec(), ..Table::default() };
        let order = self.order.get_untracked();
        Box::pin(async move {
            if !part.is_whole() {
                return Some(Err(InspectError::Invalid(
                    "large values are copied one at a time, or with “Copy”".to_owned(),
                )));
            }
            let rows = order.get(rows.start as usize..rows.end as usize)?;
            let (text, _) = write_on_page(&part, rows, ExportFormat::Tsv(Formulas::Guard)).await;
            String::from_utf8(text).ok().map(Ok)
        })
    }
}

pub fn data_table(scope: Scope, table: Arc<Table>) -> AnyView {
    remembered_table(scope, table, GridMemory::default())
}

/// A table that takes over the search, the sort and the scroll position of the one before.
pub fn remembered_table(scope: Scope, table: Arc<Table>, memory: GridMemory) -> AnyView {
    /// One with no more rows than this is taken in at a glance, and needs no search.
    const SMALL: usize = 12;
    let order = RwSignal::new(all_rows(table.rows));
    follow_arrangement(table.clone(), memory, order);
    let heads = table.columns.iter().map(Head::of).collect();
    let sheet = TableSheet { piece: Arc::new(Piece::new(table.clone())), heads, order, memory };
    // Starts of values would give a search and a sort that only look right.
    let is_whole = table.is_whole();
    let grid = Grid { is_sortable: is_whole, ..Grid::new(scope, Arc::new(sheet), memory) };

    let total = table.rows as u64;
    let counts = move || match order.with(|rows| rows.len() as u64) {
        shown if shown == total => format!("{} listed", units::count(total)),
        shown => format!("{} of {}", units::count(shown), units::count(total)),
    };
    let is_small = table.rows <= SMALL;
    let search = (!is_small).then(|| view! {
        <input type="search" class="pqi-search" hidden=!is_whole placeholder="Search" aria-label=format!("Search {}", table.title)
            prop:value=memory.search on:input=move |event| memory.search.set(event_target_value(&event)) />
        <span class="pqi-hint" aria-live="polite">{counts}</span>
    });
    let detail = move || {
        let (row, column) = grid.opened.get()?;
        untrack(|| Some(grid.detail(&grid.sheet.read_value().spot(row, column)?, None)))
    };
    let [buttons, notice] = table_exports(scope, table.clone(), order.into());
    view! {
        <div class="pqi-table" class:pqi-small=is_small>
            <div class="pqi-row pqi-toolbar">{search} {buttons}</div>
            {notice} {grid.view(table.title.clone())} {detail}
        </div>
    }
    .into_any()
}

fn follow_arrangement(table: Arc<Table>, memory: GridMemory, order: RwSignal<Order>) {
    let revision = StoredValue::new(0u32);
    let rearrange = move |(needle, sort): &(String, Option<Sort>), _: Option<&_>, _| {
        revision.update_value(|revision| *revision += 1);
        let table = table.clone();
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
}
