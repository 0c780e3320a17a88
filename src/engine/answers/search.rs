//! Finds the next matching row, reading only the pages that statistics cannot rule out.

use std::ops::Range;

use super::predicate::Predicate;
use super::skipping::GROUPS_AT_ONCE;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::source::length;
use crate::engine::{Result, Task};
use crate::model::Condition;

const MOST_ROWS_AT_ONCE: u64 = 256 << 10;

impl ParquetFile {
    /// The first row from `from` on that meets all conditions.
    pub async fn find_row(&self, conditions: &[Condition], from: u64, task: &dyn Task) -> Result<Option<u64>> {
        let (predicates, mut batch) = (self.predicates(conditions)?, 4096);
        let mut prefetched = 0;
        for (searched, (group, wanted)) in self.groups_of(from.min(self.rows())..self.rows()).enumerate() {
            let first = self.group_rows(group).start;
            // The match is often near, so the read-ahead grows with the search.
            if group >= prefetched {
                task.progress(first.saturating_sub(from), self.rows() - from).await;
                prefetched = self.groups().min(group + searched.clamp(1, GROUPS_AT_ONCE));
                self.prefetch_plans(&predicates, group..prefetched).await?;
            }
            for rows in self.plan_group(&predicates, group).await?.rows {
                let mut next = rows.start.max(wanted.start);
                while next < rows.end {
                    task.progress(first + next - from, self.rows() - from).await;
                    let end = rows.end.min(next + batch);
                    match self.first_match(&predicates, group, next..end).await {
                        Ok(Some(offset)) => return Ok(Some(first + next + offset as u64)),
                        Ok(None) => (next, batch) = (end, MOST_ROWS_AT_ONCE.min(batch * 2)),
                        Err(error) if error.needed_budget().is_some() && batch > 1 => batch = batch.div_ceil(8),
                        Err(error) => return Err(error),
                    }
                }
            }
        }
        Ok(None)
    }

    async fn first_match(&self, predicates: &[Predicate<'_>], group: usize, rows: Range<u64>) -> Result<Option<usize>> {
        let mut matching = vec![true; length(&rows) as usize];
        for predicate in predicates {
            if !matching.contains(&true) {
                break;
            }
            let decoded = self.decode_rows(ChunkId { group, leaf: predicate.leaf }, rows.clone()).await?;
            let (mut values, present) = (decoded.values.iter(), self.schema.leaves[predicate.leaf].max_definition);
            for (row, is_match) in matching.iter_mut().enumerate() {
                let value = if decoded.definitions.get(row).is_none_or(|level| *level == present) {
                    values.next()
                } else {
                    None
                };
                *is_match = *is_match && predicate.matches(value);
            }
        }
        Ok(matching.iter().position(|is_match| *is_match))
    }
}
