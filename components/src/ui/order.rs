//! Which rows of a table are on show.

use std::sync::Arc;

use parquet_inspector::model::Table;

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

pub fn all_rows(count: usize) -> Order {
    Arc::new((0..count as u32).collect())
}
