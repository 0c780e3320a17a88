//! The batches of one stored column over any number of rows.

use super::column::ColumnReader;
use super::relation::{Batches, Coding, Pending, Relation};
use super::row_set::RowSet;
use super::stored::StoredColumn;
use crate::engine::Result;
use crate::engine::decode::Batch;

/// Pages are found and read ahead for this many rows at a time.
const PLANNED_ROWS: u64 = 200_000;

pub struct BatchStream<'a> {
    reader: ColumnReader<'a>,
    coding: Coding,
    /// The rows that are planned next, and all after those.
    next_rows: RowSet,
    later_rows: RowSet,
}

impl<'a> BatchStream<'a> {
    pub fn new(relation: &'a dyn Relation, leaf: usize, rows: RowSet) -> Self {
        Self {
            reader: ColumnReader::new(relation, leaf),
            coding: Coding::Expanded,
            next_rows: RowSet::default(),
            later_rows: rows,
        }
    }

    /// As [`Self::new`], with dictionaries left unexpanded.
    pub fn coded(relation: &'a dyn Relation, leaf: usize, rows: RowSet) -> Self {
        Self { coding: Coding::Kept, ..Self::new(relation, leaf, rows) }
    }

    /// Gives it more to read, once it has read all.
    pub fn set_rows(&mut self, rows: RowSet) {
        self.later_rows = rows;
    }

    /// About how much room a row near this one takes in a batch.
    pub fn row_bytes(&self, row: u64) -> u64 {
        self.reader.row_bytes(row)
    }

    /// The next rows, and how many they are: at least one, and no more once they fill a batch of the budget.
    pub async fn next(&mut self) -> Result<Option<(Batch, u64)>> {
        self.next_of(u64::MAX).await
    }

    /// As [`Self::next`], with at most `most_rows`.
    pub async fn next_of(&mut self, most_rows: u64) -> Result<Option<(Batch, u64)>> {
        self.next_within(most_rows, self.reader.relation().budget().batch()).await
    }

    async fn next_within(&mut self, most_rows: u64, room: u64) -> Result<Option<(Batch, u64)>> {
        if self.reader.is_done() && self.next_rows.is_empty() {
            self.next_rows = self.later_rows.take(PLANNED_ROWS);
        }
        if self.reader.is_done() && !self.next_rows.is_empty() {
            let relation = self.reader.relation();
            let planned = ColumnReader::plan(relation, &mut [&mut self.reader], &self.next_rows, self.coding).await?;
            self.next_rows.take(planned);
            StoredColumn::prefetch(self.reader.stored().as_slice()).await?;
        }
        self.reader.next(most_rows, room).await
    }
}

impl Batches for BatchStream<'_> {
    fn next(&mut self, most_rows: u64, room: u64) -> Pending<'_, Option<(Batch, u64)>> {
        Box::pin(self.next_within(most_rows, room))
    }
}
