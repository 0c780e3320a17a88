//! Batches of one stored column, over rows whose pages are found beforehand.
//!
//! All reading of rows comes down to this. Several readers can share the reads that find their pages.

use std::collections::VecDeque;

use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::decode::{Batch, Codes, Slice, level_cost, locate};
use crate::engine::format::unsigned;
use crate::engine::pages::PageStore;
use crate::model::{ChunkId, InspectError};

/// Rows that take less than this are decoded and dropped, which is quicker than starting anew after them.
const BRIDGED_BYTES: u64 = 2 << 10;

pub struct ColumnReader<'a> {
    store: &'a PageStore,
    leaf: usize,
    /// The rows that are left.
    rows: RowSet,
    /// The same, with the short gaps between them.
    decoded_rows: RowSet,
    keeps_codes: bool,
    /// Their pages, or why those cannot be found.
    slices: Result<VecDeque<Slice>>,
    /// What a row of the last batch took.
    measured_row_bytes: u64,
}

impl<'a> ColumnReader<'a> {
    /// With no rows to read, until [`Self::plan`] or [`Self::prepare`] gives it some.
    pub fn new(store: &'a PageStore, leaf: usize) -> Self {
        Self {
            store,
            leaf,
            rows: RowSet::default(),
            decoded_rows: RowSet::default(),
            keeps_codes: false,
            slices: Ok(VecDeque::new()),
            measured_row_bytes: 0,
        }
    }

    /// Its batches will have [`Batch::codes`].
    pub fn keeping_codes(self) -> Self {
        Self { keeps_codes: true, ..self }
    }

    /// Sets the rows of this reader alone, and reads ahead for them.
    pub async fn prepare(&mut self, rows: RowSet) -> Result<()> {
        Self::plan(self.store, &mut [self], &rows).await?;
        Slice::prefetch(self.store, &self.slices().collect::<Vec<_>>()).await
    }

    /// Sets the rows of several readers of one file, and finds their pages together.
    pub async fn plan(store: &PageStore, readers: &mut [&mut Self], rows: &RowSet) -> Result<()> {
        let metadata = store.metadata();
        let first_group = rows.runs().flat_map(|run| metadata.groups_of(run)).next().map(|(group, _)| group);
        let mut wanted = Vec::new();
        let mut ends = Vec::new();
        for reader in &mut *readers {
            reader.rows = rows.clone();
            reader.decoded_rows = rows.bridging(first_group.map_or(0, |group| BRIDGED_BYTES / reader.row_bytes(group)));
            let pieces = reader.decoded_rows.runs().flat_map(|run| metadata.groups_of(run));
            wanted.extend(pieces.map(|(group, rows)| (ChunkId { group, leaf: reader.leaf }, rows)));
            ends.push(wanted.len());
        }
        let located = locate(store, &wanted).await?;
        let mut slices = wanted.into_iter().zip(located).map(|((id, rows), pages)| Ok(Slice::new(id, rows, pages?)));
        let mut start = 0;
        for (reader, end) in readers.iter_mut().zip(ends) {
            let own: Vec<_> = slices.by_ref().take(end - start).collect();
            reader.slices = own.into_iter().collect();
            start = end;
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
                // All its rows lay in a gap.
                Ok(Some((_, 0))) => {}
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
        let leaf = self.store.metadata().leaf(self.leaf);
        let mut batch = Batch::new(&leaf.kind, &account);
        batch.codes = self.keeps_codes.then(Codes::default);
        let first_chunk = slices.front().map(Slice::id);
        // Each chunk has a dictionary of its own.
        let fits = |slice: &Slice| !self.keeps_codes || Some(slice.id()) == first_chunk;
        let mut rows = 0;
        while let Some(slice) = slices.front_mut().filter(|slice| rows < most_rows && fits(slice)) {
            self.store.input().pulse().await;
            rows += slice.decode(self.store, &account, most_rows - rows, room, &mut batch).await?;
            if !slice.is_done() {
                break;
            }
            slices.pop_front();
        }
        self.measured_row_bytes = batch.charge.bytes() / rows.max(1);
        let wanted = self.rows.take_within(&self.decoded_rows.take(rows));
        let kept = wanted.iter().map(|run| run.len() as u64).sum();
        if kept < rows {
            batch.keep_rows(wanted.into_iter(), leaf.max_definition);
        }
        Ok((rows > 0).then_some((batch, kept)))
    }
}
