//! Batches of one stored column, over a range of the file's rows.

use std::collections::VecDeque;
use std::ops::Range;

use crate::engine::Result;
use crate::engine::decode::{Batch, Slice, level_cost};
use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::model::InspectError;

pub struct ColumnReader<'a> {
    file: &'a ParquetFile,
    leaf: usize,
    /// The rows that are left.
    rows: Range<u64>,
    /// Their pages, or why those cannot be found.
    slices: Result<VecDeque<Slice>>,
    /// What a row of the last batch took.
    measured_row_bytes: u64,
}

impl<'a> ColumnReader<'a> {
    /// With no rows to read, until [`Self::plan`] gives it some.
    pub fn new(file: &'a ParquetFile, leaf: usize) -> Self {
        Self { file, leaf, rows: 0..0, slices: Ok(VecDeque::new()), measured_row_bytes: 0 }
    }

    /// Ready to read these rows.
    pub async fn open(file: &'a ParquetFile, leaf: usize, rows: Range<u64>) -> Result<Self> {
        let mut reader = Self::new(file, leaf);
        Self::plan(file, &mut [&mut reader], rows).await?;
        Slice::prefetch(file, &reader.slices().collect::<Vec<_>>()).await?;
        Ok(reader)
    }

    /// Sets the rows of several readers of one file, and finds their pages together.
    pub async fn plan(file: &ParquetFile, readers: &mut [&mut Self], rows: Range<u64>) -> Result<()> {
        let groups: Vec<_> = file.groups_of(rows.clone()).collect();
        let chunks = |leaf| groups.iter().map(move |(group, rows)| (ChunkId { group: *group, leaf }, rows.clone()));
        let wanted: Vec<_> = readers.iter().flat_map(|reader| chunks(reader.leaf)).collect();
        let located = file.locate(&wanted).await?;
        let mut slices =
            wanted.into_iter().zip(located).map(|((id, rows), pages)| Ok(Slice { id, rows, pages: pages? }));
        for reader in readers {
            let own: Vec<_> = slices.by_ref().take(groups.len()).collect();
            reader.slices = own.into_iter().collect();
            reader.rows = rows.clone();
        }
        Ok(())
    }

    pub fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.slices.iter().flatten()
    }

    /// About how much room a row of this group takes in a batch.
    pub fn row_bytes(&self, group: usize) -> u64 {
        let chunk = self.file.chunk(ChunkId { group, leaf: self.leaf });
        let levels = unsigned(chunk.num_values()).saturating_mul(level_cost(&self.file.schema, self.leaf));
        let has_strings = self.file.schema.leaves[self.leaf].kind.width().is_none();
        let strings = if has_strings { unsigned(chunk.uncompressed_size()) } else { 0 };
        let declared = levels.saturating_add(strings) / self.file.rows_in(group).max(1);
        // The footer cannot tell what a dictionary expands to, and may be wrong.
        declared.max(self.measured_row_bytes).clamp(1, self.file.budget.size().max(1))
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
                    Self::plan(self.file, &mut [self], rows).await?;
                }
                outcome => return outcome,
            }
        }
    }

    /// Whether the error may be the fault of an offset index that has not been questioned yet.
    fn disputes_index(&self, error: &InspectError) -> bool {
        let is_mismatch = matches!(error.cause(), InspectError::Inconsistent(_));
        is_mismatch && self.slices().next().is_some_and(|slice| self.file.maps.dispute_index(self.file, slice.id))
    }

    async fn decode(&mut self, most_rows: u64, room: u64) -> Result<Option<(Batch, u64)>> {
        let slices = self.slices.as_mut().map_err(|error| error.clone())?;
        let account = self.file.budget.account();
        let mut batch = Batch::new(&self.file.schema.leaves[self.leaf].kind, &account);
        let mut rows = 0;
        while let Some(slice) = slices.front_mut().filter(|_| rows < most_rows) {
            rows += slice.decode(self.file, &account, most_rows - rows, room, &mut batch).await?;
            if !slice.rows.is_empty() {
                break;
            }
            slices.pop_front();
        }
        self.rows.start += rows;
        self.measured_row_bytes = batch.charge.bytes() / rows.max(1);
        Ok((rows > 0).then_some((batch, rows)))
    }
}
