//! What each definition level of a stored column means to a scan.

use parquet::basic::Repetition;

use super::row_set::RowSet;
use crate::engine::decode::Batch;
use crate::engine::format::{Annotation, Schema};

#[derive(Clone, Copy, PartialEq)]
pub enum Slot {
    Value,
    /// The value is null, or a struct or list around it is.
    Null,
    EmptyList,
}

pub struct Slots(Vec<Slot>);

impl Slots {
    pub fn of(schema: &Schema, leaf: usize) -> Self {
        let leaf = &schema.leaves[leaf];
        let mut slots = vec![Slot::Null; leaf.max_definition as usize + 1];
        let nodes = schema.lineage(leaf.node).into_iter().map(|node| &schema.nodes[node]);
        for list in nodes.filter(|node| node.repetition == Repetition::REPEATED) {
            slots[list.definition as usize - 1] = Slot::EmptyList;
        }
        // Some writers mark values of the null type as present, and store none.
        if leaf.kind.annotation != Annotation::Null {
            slots[leaf.max_definition as usize] = Slot::Value;
        }
        Self(slots)
    }

    #[inline(always)]
    pub fn at(&self, batch: &Batch, level: usize) -> Slot {
        self.0[batch.definition(level) as usize]
    }

    /// Of a column that is not repeated: the rows that have a value, and the others.
    pub fn split_rows(&self, batch: &Batch, rows: &RowSet) -> (Vec<u64>, Vec<u64>) {
        let mut all = Vec::with_capacity(batch.levels);
        rows.runs().for_each(|run| all.extend(run));
        if batch.present() == batch.levels {
            return (all, Vec::new());
        }
        // Both lists take every row, but only one moves on. A branch would often be mispredicted.
        let mut nulls = vec![0; all.len()];
        let mut present = 0;
        for level in 0..all.len() {
            (all[present], nulls[level - present]) = (all[level], all[level]);
            present += usize::from(self.at(batch, level) == Slot::Value);
        }
        nulls.truncate(all.len() - present);
        all.truncate(present);
        (all, nulls)
    }

    pub fn count_nulls(&self, batch: &Batch) -> u64 {
        if batch.repetitions.is_empty() {
            return (batch.levels - batch.present()) as u64;
        }
        (0..batch.levels).filter(|level| self.at(batch, *level) == Slot::Null).count() as u64
    }

    #[inline(never)]
    fn spread(&self, batch: &Batch, hits: &[bool], does_null_match: bool, rows: &mut Vec<bool>) {
        let start = rows.len();
        rows.resize(start + batch.levels, does_null_match);
        if !hits.contains(&!does_null_match) {
            return;
        }
        let present = self.0.len() as i16 - 1;
        let mut next = 0;
        for (row, definition) in rows[start..].iter_mut().zip(&batch.definitions) {
            let is_present = *definition == present;
            *row = (is_present & hits.get(next).is_some_and(|hit| *hit)) | (!is_present & does_null_match);
            next += usize::from(is_present);
        }
    }

    /// Appends, for each row of the batch, whether any of its slots matches. `hits` has the present values' verdicts.
    pub fn any_in_row(&self, batch: &Batch, hits: &[bool], does_null_match: bool, rows: &mut Vec<bool>) {
        if batch.repetitions.is_empty() && hits.len() == batch.levels {
            return rows.extend_from_slice(hits);
        }
        if batch.repetitions.is_empty() {
            return self.spread(batch, hits, does_null_match, rows);
        }
        let mut hits = hits.iter();
        for level in 0..batch.levels {
            let is_hit = match self.at(batch, level) {
                Slot::Value => hits.next() == Some(&true),
                Slot::Null => does_null_match,
                Slot::EmptyList => false,
            };
            match (batch.repetitions.get(level), rows.last_mut()) {
                (Some(1..), Some(row)) => *row |= is_hit,
                _ => rows.push(is_hit),
            }
        }
    }
}
