//! Batches of rows that are wanted in another order than their table has them.

use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::scan::{BatchStream, Batches, Pending, Relation, in_file_order};

pub struct Reordered<'a> {
    relation: &'a dyn Relation,
    leaf: usize,
    /// Those that are left, which all differ.
    positions: Vec<u64>,
    /// About how many fit a batch.
    rows_at_once: usize,
}

impl<'a> Reordered<'a> {
    pub fn new(relation: &'a dyn Relation, leaf: usize, positions: Vec<u64>) -> Self {
        Self { relation, leaf, rows_at_once: positions.len(), positions }
    }

    /// `None` if they take too much room. It has then learnt how many fit.
    async fn read(&mut self, count: usize, room: u64) -> Result<Option<Batch>> {
        let leaf = &self.relation.schema().leaves[self.leaf];
        let (rows, places) = in_file_order(&self.positions[..count]);
        let mut stream = BatchStream::new(self.relation, self.leaf, rows);
        let mut batches = Vec::new();
        let mut spans = Vec::new();
        let mut held = 0;
        while let Some((batch, _)) = stream.next_of(u64::MAX).await? {
            held += batch.size();
            spans.extend(batch.row_spans(leaf.max_definition).map(|span| (batches.len(), span)));
            if held > room && count > 1 {
                self.rows_at_once = (spans.len() as u64 * room / held).clamp(1, count as u64 / 2) as usize;
                return Ok(None);
            }
            batches.push(batch);
        }
        let mut ordered = Batch::new(&leaf.kind, &self.relation.budget().account());
        ordered.charge.set(held)?;
        for (batch, span) in places.into_iter().map(|place| &spans[place]) {
            ordered.push_row(&batches[*batch], span);
        }
        Ok(Some(ordered))
    }
}

impl Batches for Reordered<'_> {
    fn next(&mut self, most_rows: u64, room: u64) -> Pending<'_, Option<(Batch, u64)>> {
        Box::pin(async move {
            while let count @ 1.. = most_rows.min(self.positions.len().min(self.rows_at_once) as u64) {
                if let Some(batch) = self.read(count as usize, room).await? {
                    self.positions.drain(..count as usize);
                    return Ok(Some((batch, count)));
                }
            }
            Ok(None)
        })
    }
}
