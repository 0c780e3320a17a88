//! Batches of one stored column. All reading of rows comes down to this.

use super::relation::{Batches, Coding, Relation};
use super::row_set::RowSet;
use super::stored::StoredColumn;
use crate::engine::Result;
use crate::engine::decode::Batch;

pub struct ColumnReader<'a> {
    relation: &'a dyn Relation,
    leaf: usize,
    batches: Option<Box<dyn Batches + 'a>>,
    /// The planned rows that are left.
    rows_left: u64,
    /// What a row of the last batch took.
    measured_row_bytes: u64,
}

impl<'a> ColumnReader<'a> {
    /// With no rows to read, until [`Self::plan`] gives it some.
    pub fn new(relation: &'a dyn Relation, leaf: usize) -> Self {
        Self { relation, leaf, batches: None, rows_left: 0, measured_row_bytes: 0 }
    }

    /// Has several readers read the first of these rows, and gives how many that will be.
    pub async fn plan(
        relation: &'a dyn Relation,
        readers: &mut [&mut Self],
        rows: &RowSet,
        coding: Coding,
    ) -> Result<u64> {
        let leaves: Vec<_> = readers.iter().map(|reader| reader.leaf).collect();
        let plan = relation.plan(&leaves, rows, coding).await?;
        for (reader, batches) in readers.iter_mut().zip(plan.columns) {
            reader.batches = Some(batches);
            reader.rows_left = plan.rows;
        }
        Ok(plan.rows)
    }

    pub fn relation(&self) -> &'a dyn Relation {
        self.relation
    }

    pub fn is_done(&self) -> bool {
        self.rows_left == 0
    }

    pub fn stored(&self) -> Option<&StoredColumn> {
        self.batches.as_ref()?.stored()
    }

    /// About how much room a row near this one takes in a batch.
    pub fn row_bytes(&self, row: u64) -> u64 {
        // The footer cannot tell what a dictionary expands to, and may be wrong.
        let bytes = self.relation.row_bytes(self.leaf, row).max(self.measured_row_bytes);
        bytes.clamp(1, self.relation.budget().size().max(1))
    }

    /// See [`Batches::next`].
    pub async fn next(&mut self, most_rows: u64, room: u64) -> Result<Option<(Batch, u64)>> {
        let Some(batches) = &mut self.batches else { return Ok(None) };
        let next = batches.next(most_rows, room).await?;
        if let Some((batch, rows)) = &next {
            self.measured_row_bytes = batch.charge.bytes() / rows;
            self.rows_left -= rows;
        }
        Ok(next)
    }
}
