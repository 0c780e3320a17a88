//! Which rows may meet some conditions, by bounds, bloom filters and the page index.

use std::ops::Range;

use super::predicate::Predicate;
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::format::Bounds;
use crate::engine::io::length;
use crate::engine::pages::{PageEntry, PageStore};
use crate::engine::value::may_hold;
use crate::model::SkipReason;

/// The filters and indexes of up to this many groups are read in one batch.
const GROUPS_AT_ONCE: usize = 128;

/// What the statistics permit in one row group.
pub struct GroupPlan {
    /// One for each predicate.
    pub reasons: Vec<SkipReason>,
    /// The pages of each predicate's column; none without a page index, or if a reason skips the group.
    pub pages: Vec<PagePlan>,
    /// The rows still to read.
    pub rows: RowSet,
}

pub struct PagePlan {
    pub predicate: usize,
    pub page: usize,
    pub rows: Range<u64>,
    pub bounds: Bounds,
    pub reason: SkipReason,
}

/// A filter, index or page that cannot be used is as good as none.
pub fn usable<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    result.or_else(|error| if error.is_read_failure() { Err(error) } else { Ok(None) })
}

/// Plans row groups in file order.
pub struct SkipPlanner<'a> {
    store: &'a PageStore,
    predicates: &'a [Predicate],
    /// The first group whose filters and indexes have not been read ahead.
    read_ahead_to: usize,
}

impl<'a> SkipPlanner<'a> {
    pub fn new(store: &'a PageStore, predicates: &'a [Predicate]) -> Self {
        Self { store, predicates, read_ahead_to: 0 }
    }

    pub async fn plan(&mut self, group: usize) -> Result<GroupPlan> {
        self.read_ahead(group).await?;
        let reasons = self.judge_group(group).await?;
        let mut plan = GroupPlan { reasons, pages: Vec::new(), rows: RowSet::default() };
        if plan.reasons.iter().any(|reason| reason.skips()) {
            return Ok(plan);
        }
        plan.rows.push(self.store.metadata().group_rows(group));
        for predicate in 0..self.predicates.len() {
            let Some(pages) = self.judge_pages(predicate, group).await? else { continue };
            let kept = pages.iter().filter(|page| !page.reason.skips());
            plan.rows = kept.flat_map(|page| plan.rows.within(page.rows.clone())).collect();
            plan.pages.extend(pages);
        }
        Ok(plan)
    }

    async fn judge_group(&self, group: usize) -> Result<Vec<SkipReason>> {
        let mut reasons: Vec<_> =
            self.predicates.iter().map(|predicate| predicate.judge_group(self.store.metadata(), group)).collect();
        for (index, predicate) in self.predicates.iter().enumerate().filter(|(_, predicate)| predicate.can_use_bloom())
        {
            if !reasons.iter().any(|reason| reason.skips())
                && let Some(bloom) = usable(self.store.bloom(predicate.chunk(group)).await)?
                && !predicate.literals().iter().any(|literal| may_hold(&bloom, predicate.kind(), &literal.value))
            {
                reasons[index] = SkipReason::NotInBloom;
            }
        }
        Ok(reasons)
    }

    /// `None` without a page index that can be used.
    async fn judge_pages(&self, index: usize, group: usize) -> Result<Option<Vec<PagePlan>>> {
        let predicate = &self.predicates[index];
        let id = predicate.chunk(group);
        // Some writers let a row run on into the next page, whose bounds then have some of its values.
        if self.store.metadata().leaf(id.leaf).max_repetition > 0 {
            return Ok(None);
        }
        let Some(bounds) = usable(self.store.column_index(id).await)? else { return Ok(None) };
        let entries = usable(self.store.offset_index(id).await)?;
        let Some(entries) = entries.filter(|entries| entries.len() == bounds.pages.len()) else { return Ok(None) };
        let nulls = self.store.metadata().null_count(id).unwrap_or(0);
        let first = self.store.metadata().group_rows(group).start;
        let judge = |(entry, mut bounds): (PageEntry, Bounds)| {
            // Some writers mark a page as all null when they kept no statistics for it.
            bounds.is_all_null &= nulls >= length(&entry.rows);
            let reason = predicate.judge(self.store.metadata(), &bounds, length(&entry.rows));
            let rows = first + entry.rows.start..first + entry.rows.end;
            PagePlan { predicate: index, page: entry.index, rows, bounds, reason }
        };
        Ok(Some(entries.into_iter().zip(bounds.pages).map(judge).collect()))
    }

    /// The first match is often near, so the batches grow with the groups that come before.
    async fn read_ahead(&mut self, group: usize) -> Result<()> {
        if group < self.read_ahead_to {
            return Ok(());
        }
        let store = self.store;
        self.read_ahead_to = store.metadata().groups().min(group + (group + 1).min(GROUPS_AT_ONCE));
        let is_in_question = |group: &usize| {
            !self.predicates.iter().any(|predicate| predicate.judge_group(store.metadata(), *group).skips())
        };
        let mut ranges = Vec::new();
        for group in (group..self.read_ahead_to).filter(is_in_question) {
            for predicate in self.predicates {
                let id = predicate.chunk(group);
                let bloom = store.bloom_range(id).filter(|_| predicate.can_use_bloom());
                ranges.extend([bloom, store.column_index_range(id), store.offset_index_range(id)]);
            }
        }
        let missing = ranges.into_iter().flatten().filter(|range| store.input().held_range(range).is_none());
        store.input().prefetch_some(missing.map(|range| store.with_next_indexes(&range))).await
    }
}
