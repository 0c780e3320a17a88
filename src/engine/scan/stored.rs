//! Batches of one column of one file, over rows whose pages are found beforehand.

use std::collections::VecDeque;

use super::bulk::read_in_bulk;
use super::relation::{Batches, Coding, Pending};
use super::row_set::RowSet;
use super::stages::{Stages, need_stages, slices_of};
use crate::engine::Result;
use crate::engine::decode::{Batch, Codes, Slice, level_cost};
use crate::engine::format::{Metadata, unsigned};
use crate::engine::io::READ_AHEAD;
use crate::engine::pages::PageStore;
use crate::model::{ChunkId, InspectError};

/// Rows that take less than this are decoded and dropped, which is quicker than starting anew after them.
const BRIDGED_BYTES: u64 = 2 << 10;

/// About how much room a row of a chunk takes in a batch, by the footer. It is at least 1.
pub fn declared_row_bytes(metadata: &Metadata, id: ChunkId) -> u64 {
    let chunk = metadata.chunk(id);
    let levels = unsigned(chunk.num_values()).saturating_mul(level_cost(metadata.schema(), id.leaf));
    let has_strings = metadata.leaf(id.leaf).kind.width().is_none();
    let strings = if has_strings { unsigned(chunk.uncompressed_size()) } else { 0 };
    (levels.saturating_add(strings) / metadata.rows_in(id.group).max(1)).max(1)
}

pub struct StoredColumn {
    store: PageStore,
    leaf: usize,
    coding: Coding,
    /// The rows that are left.
    rows: RowSet,
    /// The same, with the short gaps between them.
    decoded_rows: RowSet,
    /// Their pages, or why those cannot be found.
    slices: Result<VecDeque<Slice>>,
    /// What follows those.
    stages: Stages,
}

impl StoredColumn {
    /// Finds the pages of several columns together, so that they share their reads.
    pub async fn plan(store: &PageStore, leaves: &[usize], rows: &RowSet, coding: Coding) -> Result<Vec<Self>> {
        let metadata = store.metadata();
        let first_group = rows.runs().flat_map(|run| metadata.groups_of(run)).next().map(|(group, _)| group);
        let staged = need_stages(store, leaves, rows);
        let unstaged = leaves.iter().zip(&staged).filter(|(_, is_staged)| !**is_staged).map(|(leaf, _)| *leaf);
        read_in_bulk(store, &unstaged.collect::<Vec<_>>(), rows).await?;
        let mut wanted = Vec::new();
        let mut columns = Vec::new();
        for (&leaf, is_staged) in leaves.iter().zip(staged) {
            let gap = first_group.map(|group| BRIDGED_BYTES / declared_row_bytes(metadata, ChunkId { group, leaf }));
            let decoded_rows = rows.bridging(gap.unwrap_or(0));
            let pieces = decoded_rows.runs().flat_map(|run| metadata.groups_of(run));
            let mut pieces: Vec<_> = pieces.map(|(group, rows)| (ChunkId { group, leaf }, rows)).collect();
            let stages = if is_staged { Stages::new(std::mem::take(&mut pieces)) } else { Stages::default() };
            columns.push((leaf, decoded_rows, stages, pieces.len()));
            wanted.extend(pieces);
        }
        let mut slices = slices_of(store, wanted).await?.into_iter();
        let column = |(leaf, decoded_rows, stages, count)| {
            // All are taken, also those after a failure.
            let own: Vec<_> = slices.by_ref().take(count).collect();
            let slices = own.into_iter().collect();
            Self { store: store.clone(), leaf, coding, rows: rows.clone(), decoded_rows, slices, stages }
        };
        Ok(columns.into_iter().map(column).collect())
    }

    /// Reads ahead for columns of one file.
    pub async fn prefetch(columns: &[&Self]) -> Result<()> {
        let Some(first) = columns.first() else { return Ok(()) };
        Slice::prefetch(&first.store, &columns.iter().flat_map(|column| column.slices()).collect::<Vec<_>>()).await
    }

    pub fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().flatten()
    }

    /// About how much there is to read ahead.
    pub fn stored_bytes(&self) -> u64 {
        // Stages push out all that was read ahead for other columns.
        let staged = if self.stages.are_done() { 0 } else { READ_AHEAD };
        staged + self.slices().map(|slice| slice.stored_bytes(&self.store)).sum::<u64>()
    }

    /// Whether the error may be the fault of an offset index that has not been questioned yet.
    fn disputes_index(&self, error: &InspectError) -> bool {
        let is_mismatch = matches!(error.cause(), InspectError::Inconsistent(_));
        let dispute = |slice: &Slice| self.store.maps().dispute_index(&self.store, slice.id());
        is_mismatch && self.slices().next().is_some_and(dispute)
    }

    async fn decode(&mut self, most_rows: u64, room: u64) -> Result<Option<(Batch, u64)>> {
        if self.slices.as_ref().is_ok_and(VecDeque::is_empty) && !self.stages.are_done() {
            self.slices = self.stages.next(&self.store).await;
        }
        let slices = self.slices.as_mut().map_err(|error| error.clone())?;
        let account = self.store.budget().account();
        let leaf = self.store.metadata().leaf(self.leaf);
        let mut batch = Batch::new(&leaf.kind, &account);
        batch.codes = (self.coding == Coding::Kept).then(Codes::default);
        let first_chunk = slices.front().map(Slice::id);
        // Each chunk has a dictionary of its own.
        let fits = |slice: &Slice| self.coding == Coding::Expanded || Some(slice.id()) == first_chunk;
        let mut rows = 0;
        while let Some(slice) = slices.front_mut().filter(|slice| rows < most_rows && fits(slice)) {
            self.store.input().pulse().await;
            rows += slice.decode(&self.store, &account, most_rows - rows, room, &mut batch).await?;
            if !slice.is_done() {
                break;
            }
            slices.pop_front();
        }
        let wanted = self.rows.take_within(&self.decoded_rows.take(rows));
        let kept = wanted.iter().map(|run| run.len() as u64).sum();
        if kept < rows {
            batch.keep_rows(wanted.into_iter(), leaf.max_definition);
            batch.charge.set(batch.size().min(batch.charge.bytes()))?;
        }
        Ok((rows > 0).then_some((batch, kept)))
    }
}

impl Batches for StoredColumn {
    fn next(&mut self, most_rows: u64, room: u64) -> Pending<'_, Option<(Batch, u64)>> {
        Box::pin(async move {
            loop {
                match self.decode(most_rows, room).await {
                    Err(error) if self.disputes_index(&error) => {
                        *self = Self::plan(&self.store, &[self.leaf], &self.rows, self.coding).await?.remove(0);
                    }
                    // All its rows lay in a gap.
                    Ok(Some((_, 0))) => {}
                    outcome => return outcome,
                }
            }
        })
    }

    fn stored(&self) -> Option<&StoredColumn> {
        Some(self)
    }
}
