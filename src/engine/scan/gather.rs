//! Whole rows in any order. They are read in the file's order, as many at a time as fit the budget, and then rearranged.

use super::row_set::RowSet;
use super::rows::RowReader;
use crate::engine::Result;
use crate::engine::io::{Budget, Charge};
use crate::model::Table;

/// What the rows may take is first tried on this many.
const FIRST_ROWS: usize = 1000;
/// They are handed on in this many steps, so that their text is never all there at once.
const STEPS: usize = 16;

/// The set of some different positions, and where in it each one is.
pub fn in_file_order(positions: &[u64]) -> (RowSet, Vec<usize>) {
    let mut sorted = positions.to_vec();
    sorted.sort_unstable();
    let places = positions.iter().map(|row| sorted.partition_point(|other| other < row)).collect();
    (sorted.into_iter().collect(), places)
}

pub struct Gatherer<'a> {
    reader: RowReader<'a>,
    budget: &'a Budget,
    rows_at_once: usize,
}

impl<'a> Gatherer<'a> {
    pub fn new(reader: RowReader<'a>, budget: &'a Budget) -> Self {
        Self { reader, budget, rows_at_once: FIRST_ROWS }
    }

    pub fn reader(&mut self) -> &mut RowReader<'a> {
        &mut self.reader
    }

    /// Hands the rows at these positions to `take`, in their order, a small table at a time.
    pub async fn read(
        &mut self,
        mut positions: &[u64],
        take: &mut impl AsyncFnMut(&Table) -> Result<()>,
    ) -> Result<()> {
        if positions.is_sorted() {
            return self.stream(positions.iter().copied().collect(), take).await;
        }
        while !positions.is_empty() {
            let (rows, places) = in_file_order(&positions[..self.rows_at_once.min(positions.len())]);
            let Some((table, _held)) = self.hold(rows).await? else { continue };
            for step in places.chunks(places.len().div_ceil(STEPS)) {
                take(&table.pick(step)).await?;
            }
            positions = &positions[places.len()..];
        }
        Ok(())
    }

    /// As [`Self::read`], for rows in the file's order.
    pub async fn stream(&mut self, rows: RowSet, take: &mut impl AsyncFnMut(&Table) -> Result<()>) -> Result<()> {
        self.reader.set_rows(rows);
        while let Some(table) = self.reader.next().await? {
            take(table).await?;
        }
        Ok(())
    }

    /// `None` if the rows take too much room. Either way, it learns how many fit.
    async fn hold(&mut self, rows: RowSet) -> Result<Option<(Table, Charge)>> {
        let room = self.budget.size() / 2;
        let mut held = self.reader.table().pick(&[]);
        held.positions = rows.iter().collect();
        let mut charge = self.budget.account().open();
        self.reader.set_rows(rows);
        while let Some(table) = self.reader.next().await? {
            for (all, column) in held.columns.iter_mut().zip(&table.columns) {
                column.cells.iter().for_each(|cell| all.cells.push_cell(cell));
            }
            held.rows += table.rows;
            let bytes: u64 = held.columns.iter().map(|column| column.cells.size() as u64).sum();
            charge.set(bytes.min(room))?;
            // With a quarter to spare, since the next rows may be larger.
            self.rows_at_once = (held.rows as u64 * (room - room / 4) / bytes.max(1)).max(1) as usize;
            if bytes > room && held.positions.len() > 1 {
                return Ok(None);
            }
        }
        Ok(Some((held, charge)))
    }
}
