//! A window of rows as a table. A failure belongs to its column.
//!
//! Values are whole as long as the window fits the budget. A column that would pass it holds only their starts.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::field::FieldReader;
use super::relation::Relation;
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::io::Budget;
use crate::model::{Cells, Column, FieldId, InspectError, Location, RowWindow, Table, units};

/// A window or a row of very many columns may pass the budget, with every value small, but not this.
const MOST_HELD: u64 = 256 << 20;

/// Fails if what all columns hold together is past the limit.
pub fn check_held(budget: &Budget, bytes: u64, what: &str) -> Result<()> {
    let limit = MOST_HELD.max(budget.limit());
    if bytes <= limit {
        return Ok(());
    }
    Err(InspectError::OverLimit {
        found: format!("{what} takes more than {}", units::bytes(bytes)),
        limit: units::bytes(limit),
    })
}

#[derive(Serialize, Deserialize)]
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

pub fn empty_table(rows: &RowSet) -> Table {
    let first_row = Some(rows.first().unwrap_or(0));
    Table { title: "Preview".to_owned(), rows: rows.len() as usize, first_row, ..Table::default() }
}

/// The fields in `crashed` fail with that error, and are not read.
pub async fn read_window(
    relation: &dyn Relation,
    fields: &[FieldId],
    rows: &RowSet,
    crashed: &[(FieldId, InspectError)],
) -> Result<Window> {
    let mut readers: Vec<_> = fields.iter().map(|id| FieldReader::new(relation, *id)).collect::<Result<_>>()?;
    let mut columns: Vec<_> = readers.iter().map(|reader| Filling::new(reader, crashed)).collect();
    let budget = relation.budget();
    let mut held = 0;
    let mut charge = budget.account().open();
    let mut unread = rows.clone();
    while !unread.is_empty() {
        unread.take(FieldReader::plan(&mut readers, &unread).await?);
        for run in FieldReader::runs(&readers) {
            FieldReader::prefetch(&readers[run.clone()]).await?;
            for (reader, filling) in readers[run.clone()].iter_mut().zip(&mut columns[run]) {
                held -= filling.size();
                filling.read(reader, budget, budget.size().saturating_sub(held).min(budget.size() / 2)).await?;
                held += filling.size();
                check_held(budget, held, "this window")?;
                charge.set(held.min(budget.size()))?;
            }
        }
    }
    let mut table = empty_table(rows);
    for (Filling { mut column, .. }, field) in columns.into_iter().zip(fields) {
        if column.failure.is_none() {
            column.marked = relation.marks(*field, rows).await?;
        }
        table.columns.push(column);
    }
    Ok(Window { table, demoted: readers.iter().map(FieldReader::demoted).collect() })
}

/// A column of a window, which is read one file at a time.
struct Filling {
    column: Column,
    /// Whether it has run out of room, and so holds only the start of each large value.
    is_cutting: bool,
}

impl Filling {
    fn new(reader: &FieldReader, crashed: &[(FieldId, InspectError)]) -> Self {
        let mut column = reader.empty_column();
        let crash = crashed.iter().find(|(field, _)| *field == reader.id());
        column.failure = crash.map(|(_, crash)| crash.clone().at(|| Location::Column(column.name.clone())));
        Self { column, is_cutting: false }
    }

    fn size(&self) -> u64 {
        self.column.cells.size() as u64
    }

    /// Adds all planned rows. It fails only if the file cannot be read at all.
    async fn read(&mut self, reader: &mut FieldReader<'_>, budget: &Budget, room: u64) -> Result<()> {
        if self.column.failure.is_none()
            && let Err(error) = self.spell_all(reader, budget, room).await
        {
            if error.is_read_failure() {
                return Err(error);
            }
            self.column.cells = Cells::default();
            self.column.failure = Some(error);
        }
        reader.release();
        Ok(())
    }

    async fn spell_all(&mut self, reader: &mut FieldReader<'_>, budget: &Budget, room: u64) -> Result<()> {
        let batch = budget.batch() / reader.columns().len().max(1) as u64;
        let cells = &mut self.column.cells;
        let mut step = Cells::default();
        while let rows @ 1.. = reader.refill(|_| batch).await? {
            step.clear();
            reader.spell(rows, &mut step)?;
            if !self.is_cutting && (cells.size() + step.size()) as u64 > room {
                self.is_cutting = true;
                let whole = std::mem::take(cells);
                whole.iter().for_each(|cell| cells.push_start(cell));
            }
            if self.is_cutting {
                step.iter().for_each(|cell| cells.push_start(cell));
            } else if cells.is_empty() {
                std::mem::swap(cells, &mut step);
            } else {
                step.iter().for_each(|cell| cells.push_cell(cell));
            }
        }
        Ok(())
    }
}
