//! Batches of one stored column, over rows whose pages are found beforehand.
//!
//! All reading of rows comes down to this. Several readers can share the reads that find their pages.

use std::collections::VecDeque;

use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::decode::{Batch, Slice, level_cost, locate};
use crate::engine::format::unsigned;
use crate::engine::pages::PageStore;
use crate::model::{ChunkId, InspectError};

pub struct ColumnReader<'a> {
    store: &'a PageStore,
    leaf: usize,
    /// The rows that are left.
    rows: RowSet,
    /// Their pages, or why those cannot be found.
    slices: Result<VecDeque<Slice>>,
    /// What a row of the last batch took.
    measured_row_bytes: u64,
}

impl<'a> ColumnReader<'a> {
    /// With no rows to read, until [`Self::plan`] or [`Self::prepare`] gives it some.
    pub fn new(store: &'a PageStore, leaf: usize) -> Self {
        Self { store, leaf, rows: RowSet::default(), slices: Ok(VecDeque::new()), measured_row_bytes: 0 }
    }

    /// Sets the rows of this reader alone, and reads ahead for them.
    pub async fn prepare(&mut self, rows: RowSet) -> Result<()> {
        Self::plan(self.store, &mut [self], &rows).await?;
        Slice::prefetch(self.store, &self.slices().collect::<Vec<_>>()).await
    }

    /// Sets the rows of several readers of one file, and finds their pages together.
    pub async fn plan(store: &PageStore, readers: &mut [&mut Self], rows: &RowSet) -> Result<()> {
        let pieces: Vec<_> = rows.runs().flat_map(|run| store.metadata().groups_of(run)).collect();
        let chunks = |leaf| pieces.iter().map(move |(group, rows)| (ChunkId { group: *group, leaf }, rows.clone()));
        let wanted: Vec<_> = readers.iter().flat_map(|reader| chunks(reader.leaf)).collect();
        let located = locate(store, &wanted).await?;
        let mut slices = wanted.into_iter().zip(located).map(|((id, rows), pages)| Ok(Slice::new(id, rows, pages?)));
        for reader in readers {
            let own: Vec<_> = slices.by_ref().take(pieces.len()).collect();
            reader.slices = own.into_iter().collect();
            reader.rows = rows.clone();
        }
        Ok(())
    }

    pub fn is_done(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().flatten()
    }

    /// About how much room a row of this group takes in a batch.
    pub fn row_bytes(&self, group: usize) -> u64 {
        let metadata = self.store.metadata();
        let chunk = metadata.chunk(ChunkId { group, leaf: self.leaf });
        let levels = unsigned(chunk.num_values()).saturating_mul(level_cost(metadata.schema(), self.leaf));
        let has_strings = metadata.leaf(self.leaf).kind.width().is_none();
        let strings = if has_strings { unsigned(chunk.uncompressed_size()) } else { 0 };
        let declared = levels.saturating_add(strings) / metadata.rows_in(group).max(1);
        // The footer cannot tell what a dictionary expands to, and may be wrong.
        declared.max(self.measured_row_bytes).clamp(1, self.store.budget().size().max(1))
    }

    /// The next rows, and how many they are: at least one, and no more once they fill `room`.
    pub async fn next(&mut self, room: u64) -> Result<Option<(Batch, u64)>> {
        self.next_of(u64::MAX, room).await
    }

    /// As [`Self::next`], with at most `most_rows`.
    pub async fn next_of(&mut self, most_rows: u64, room: u64) -> Result<Option<(Batch, u64)>> {
        loop {
            match self.decode(most_rows, room).await {
                Err(error) if self.disputes_index(&error) => {
                    let rows = self.rows.clone();
                    Self::plan(self.store, &mut [self], &rows).await?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Whether the error may be the fault of an offset index that has not been questioned yet.
    fn disputes_index(&self, error: &InspectError) -> bool {
        let is_mismatch = matches!(error.cause(), InspectError::Inconsistent(_));
        is_mismatch && self.slices().next().is_some_and(|slice| self.store.maps().dispute_index(self.store, slice.id()))
    }

    async fn decode(&mut self, most_rows: u64, room: u64) -> Result<Option<(Batch, u64)>> {
        let slices = self.slices.as_mut().map_err(|error| error.clone())?;
        let account = self.store.budget().account();
        let mut batch = Batch::new(&self.store.metadata().leaf(self.leaf).kind, &account);
        let mut rows = 0;
        while let Some(slice) = slices.front_mut().filter(|_| rows < most_rows) {
            rows += slice.decode(self.store, &account, most_rows - rows, room, &mut batch).await?;
            if !slice.is_done() {
                break;
            }
            slices.pop_front();
        }
        self.rows.take(rows);
        self.measured_row_bytes = batch.charge.bytes() / rows.max(1);
        Ok((rows > 0).then_some((batch, rows)))
    }
}
