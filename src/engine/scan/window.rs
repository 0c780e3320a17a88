//! A window of rows as a table. A failure belongs to its column.
//!
//! Values are whole as long as the window fits the budget. A column that would pass it holds only their starts.

use std::ops::Range;

use super::field::FieldReader;
use super::gather::in_file_order;
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::pages::PageStore;
use crate::model::{Cells, FieldId, InspectError, Location, RowWindow, Table, units};

/// A window or a row of very many columns may pass the budget, with every value small, but not this.
const MOST_HELD: u64 = 256 << 20;

/// Fails if what all columns hold together is past the limit.
pub fn check_held(store: &PageStore, bytes: u64, what: &str) -> Result<()> {
    let limit = MOST_HELD.max(store.budget().limit());
    if bytes <= limit {
        return Ok(());
    }
    Err(InspectError::OverLimit {
        found: format!("{what} takes more than {}", units::bytes(bytes)),
        limit: units::bytes(limit),
    })
}

pub struct Window {
    pub table: Table,
    /// For each column, how many values were spelled as bytes against their type.
    pub demoted: Vec<u64>,
}

/// The rows of a window that exist. Fails if it starts past the end.
pub fn window_rows(window: RowWindow, total: u64) -> Result<Range<u64>> {
    let first = window.first();
    if first >= total && first > 0 {
        let rows = units::counted(total, "row");
        return Err(InspectError::Invalid(format!("row {} is beyond the file, which has {rows}", units::count(first))));
    }
    Ok(first..total.min(first + window.rows()))
}

/// As [`read_window`], for rows in any order.
pub async fn read_positions(
    store: &PageStore,
    fields: &[FieldId],
    positions: &[u64],
    crashed: &[(FieldId, InspectError)],
) -> Result<Window> {
    let (rows, places) = in_file_order(positions);
    let window = read_window(store, fields, &rows, crashed).await?;
    let table = Table { positions: rows.iter().collect(), ..window.table };
    Ok(Window { table: table.pick(&places), ..window })
}

/// The fields in `crashed` fail with that error, and are not read.
pub async fn read_window(
    store: &PageStore,
    fields: &[FieldId],
    rows: &RowSet,
    crashed: &[(FieldId, InspectError)],
) -> Result<Window> {
    let mut readers: Vec<_> = fields.iter().map(|id| FieldReader::new(store, *id)).collect::<Result<_>>()?;
    FieldReader::plan(&mut readers, rows).await?;
    let runs = FieldReader::runs(&readers);
    let mut readers = readers.into_iter();

    let first_row = Some(rows.first().unwrap_or(0));
    let mut table = Table { title: "Preview".to_owned(), rows: rows.len() as usize, first_row, ..Table::default() };
    let mut demoted = Vec::new();
    let budget = store.budget().size();
    let mut held = 0;
    let mut charge = store.budget().account().open();
    for len in runs {
        FieldReader::prefetch(&readers.as_slice()[..len]).await?;
        for mut reader in readers.by_ref().take(len) {
            let mut column = reader.empty_column();
            let room = budget.saturating_sub(held).min(budget / 2);
            let cells = match crashed.iter().find(|(field, _)| *field == reader.id()) {
                Some((_, crash)) => Err(crash.clone().at(|| Location::Column(column.name.clone()))),
                None => read_column(&mut reader, room).await,
            };
            match cells {
                Ok(cells) => column.cells = cells,
                Err(error) if error.is_read_failure() => return Err(error),
                Err(error) => column.failure = Some(error),
            }
            held += column.cells.size() as u64;
            check_held(store, held, "this window")?;
            charge.set(held.min(budget))?;
            table.columns.push(column);
            demoted.push(reader.demoted());
        }
    }
    Ok(Window { table, demoted })
}

/// All planned rows: whole if they fit `room`, and otherwise with only the start of each large value.
async fn read_column(reader: &mut FieldReader<'_>, room: u64) -> Result<Cells> {
    let batch = reader.store().budget().batch() / reader.columns().len().max(1) as u64;
    let mut cells = Cells::default();
    let mut step = Cells::default();
    let mut is_cutting = false;
    while let rows @ 1.. = reader.refill(|_| batch).await? {
        step.clear();
        reader.spell(rows, &mut step)?;
        if !is_cutting && (cells.size() + step.size()) as u64 > room {
            is_cutting = true;
            let whole = std::mem::take(&mut cells);
            whole.iter().for_each(|cell| cells.push_start(cell));
        }
        if is_cutting {
            step.iter().for_each(|cell| cells.push_start(cell));
        } else if cells.is_empty() {
            std::mem::swap(&mut cells, &mut step);
        } else {
            step.iter().for_each(|cell| cells.push_cell(cell));
        }
    }
    Ok(cells)
}
