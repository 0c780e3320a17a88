//! The batches of one stored column over any number of rows.

use super::column::ColumnReader;
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::pages::PageStore;

/// Pages are found and read ahead for this many rows at a time.
const PLANNED_ROWS: u64 = 200_000;

pub struct BatchStream<'a> {
    store: &'a PageStore,
    reader: ColumnReader<'a>,
    unplanned: RowSet,
}

impl<'a> BatchStream<'a> {
    pub fn new(store: &'a PageStore, leaf: usize, rows: RowSet) -> Self {
        Self { store, reader: ColumnReader::new(store, leaf), unplanned: rows }
    }

    /// As [`Self::new`], with dictionaries left unexpanded.
    pub fn coded(store: &'a PageStore, leaf: usize, rows: RowSet) -> Self {
        Self { store, reader: ColumnReader::new(store, leaf).keeping_codes(), unplanned: rows }
    }

    /// Gives it more to read, once it has read all.
    pub fn set_rows(&mut self, rows: RowSet) {
        self.unplanned = rows;
    }

    /// About how much room a row of this group takes in a batch.
    pub fn row_bytes(&self, group: usize) -> u64 {
        self.reader.row_bytes(group)
    }

    /// The next rows, and how many they are: at least one, and no more once they fill a batch of the budget.
    pub async fn next(&mut self) -> Result<Option<(Batch, u64)>> {
        self.next_of(u64::MAX).await
    }

    /// As [`Self::next`], with at most `most_rows`.
    pub async fn next_of(&mut self, most_rows: u64) -> Result<Option<(Batch, u64)>> {
        if self.reader.is_done() {
            self.reader.prepare(self.unplanned.take(PLANNED_ROWS)).await?;
        }
        self.reader.next_of(most_rows, self.store.budget().batch()).await
    }
}
