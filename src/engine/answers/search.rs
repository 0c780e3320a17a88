//! Finds the next matching row, reading only the pages that statistics cannot rule out.

use std::ops::Range;

use super::predicate::Predicate;
use super::skipping::GROUPS_AT_ONCE;
use crate::engine::file::ParquetFile;
use crate::engine::io::length;
use crate::engine::scan::ColumnReader;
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
                    if let Some(offset) = self.first_match(&predicates, first + next..first + end).await? {
                        return Ok(Some(first + next + offset as u64));
                    }
                    next = end;
                    batch = MOST_ROWS_AT_ONCE.min(batch * 2);
                }
            }
        }
        Ok(None)
    }

    async fn first_match(&self, predicates: &[Predicate<'_>], rows: Range<u64>) -> Result<Option<usize>> {
        let mut matching = vec![true; length(&rows) as usize];
        for predicate in predicates {
            if !matching.contains(&true) {
                break;
            }
            let present = self.schema.leaves[predicate.leaf].max_definition;
            let mut reader = ColumnReader::open(self, predicate.leaf, rows.clone()).await?;
            let mut verdicts = matching.iter_mut();
            while let Some((batch, _)) = reader.next(self.budget.batch()).await? {
                for ((_, value), is_match) in batch.entries(present).zip(&mut verdicts) {
                    *is_match = *is_match && predicate.matches(value);
                }
            }
        }
        Ok(matching.iter().position(|is_match| *is_match))
    }
}
