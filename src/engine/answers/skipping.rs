//! Which row groups and pages a filter could skip, and why not the others.

use std::ops::Range;

use super::meaning::REWRITE_BOUNDS;
use super::predicate::{Predicate, Reason};
use super::storage::SHORTEN_BOUNDS;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::length;
use crate::engine::pages::PageEntry;
use crate::engine::statistics::Bounds;
use crate::engine::views::{Arrangement, Ranged, strips};
use crate::engine::{Result, Task};
use crate::model::Format::{Count, Plain, Size};
use crate::model::units::{bytes, count, counted, percent};
use crate::model::{Block, Condition, Place, Table, View};

pub const GROUPS_AT_ONCE: usize = 128;

/// What the statistics permit in one row group.
pub struct GroupPlan {
    /// One for each predicate.
    reasons: Vec<Reason>,
    /// For each predicate, its column's pages; none without a page index, or if the group is skipped.
    pages: Vec<Vec<(PageEntry, Bounds, Reason)>>,
    /// The rows still to read, counted from the group's first.
    pub rows: Vec<Range<u64>>,
}

/// A filter or index that cannot be used is as good as none.
fn usable<T>(result: Result<Option<T>>) -> Result<Option<T>> {
    result.or_else(|error| if error.is_read_failure() { Err(error) } else { Ok(None) })
}

fn intersect(a: &[Range<u64>], b: impl Iterator<Item = Range<u64>>) -> Vec<Range<u64>> {
    let mut both: Vec<Range<u64>> =
        b.flat_map(|b| overlapping(a, &b).iter().map(move |a| a.start.max(b.start)..a.end.min(b.end))).collect();
    both.dedup_by(|next, last| (last.end == next.start).then(|| last.end = next.end).is_some());
    both
}

fn overlapping<'a>(sorted: &'a [Range<u64>], rows: &Range<u64>) -> &'a [Range<u64>] {
    let rest = &sorted[sorted.partition_point(|range| range.end <= rows.start)..];
    &rest[..rest.partition_point(|range| range.start < rows.end)]
}

fn verdict(skips: bool) -> &'static str {
    if skips { "skip" } else { "read" }
}

impl ParquetFile {
    pub(super) async fn plan_group(&self, predicates: &[Predicate<'_>], group: usize) -> Result<GroupPlan> {
        let (total, chunk) = (self.rows_in(group), |predicate: &Predicate| ChunkId { group, leaf: predicate.leaf });
        let mut reasons: Vec<_> =
            predicates.iter().map(|predicate| predicate.judge(self.bounds(chunk(predicate)).as_ref(), total)).collect();
        for (index, predicate) in predicates.iter().enumerate().filter(|(_, predicate)| predicate.can_use_bloom()) {
            if !reasons.iter().any(|reason| reason.skips())
                && let Some(bloom) = usable(self.bloom(chunk(predicate)).await)?
                && !predicate.values.iter().any(|value| bloom.may_hold(predicate.kind, value))
            {
                reasons[index] = Reason::NotInBloom;
            }
        }
        let mut plan = GroupPlan { pages: vec![Vec::new(); predicates.len()], rows: Vec::new(), reasons };
        if plan.reasons.iter().any(|reason| reason.skips()) {
            return Ok(plan);
        }
        plan.rows.push(0..total);
        for (predicate, pages) in predicates.iter().zip(&mut plan.pages) {
            let index = usable(self.column_index(chunk(predicate)).await)?
                .zip(usable(self.offset_index(chunk(predicate)).await)?);
            let Some((bounds, entries)) = index.filter(|(bounds, entries)| bounds.len() == entries.len()) else {
                continue;
            };
            let nulls = self.null_count(chunk(predicate)).unwrap_or(0);
            pages.extend(entries.into_iter().zip(bounds).map(|(entry, mut bounds)| {
                // Some writers mark a page as all null when they kept no statistics for it.
                bounds.is_all_null &= nulls >= length(&entry.rows);
                let reason = predicate.judge(Some(&bounds), length(&entry.rows));
                (entry, bounds, reason)
            }));
            plan.rows = intersect(
                &plan.rows,
                pages.iter().filter(|(.., reason)| !reason.skips()).map(|(entry, ..)| entry.rows.clone()),
            );
        }
        Ok(plan)
    }

    /// Reads the filters and indexes of some groups in one batch, where their bounds leave them in question.
    pub(super) async fn prefetch_plans(&self, predicates: &[Predicate<'_>], groups: Range<usize>) -> Result<()> {
        let mut ranges = Vec::new();
        for group in groups {
            let chunks = predicates.iter().map(|predicate| (predicate, ChunkId { group, leaf: predicate.leaf }));
            let rows = self.rows_in(group);
            if !chunks.clone().any(|(predicate, id)| predicate.judge(self.bounds(id).as_ref(), rows).skips()) {
                for (predicate, id) in chunks {
                    let bloom = self.bloom_range(id).filter(|_| predicate.can_use_bloom());
                    ranges.extend([bloom, self.column_index_range(id), self.offset_index_range(id)]);
                }
            }
        }
        self.input().prefetch_some(ranges.into_iter().flatten()).await
    }

    /// The bytes of all columns that hold `rows`: their pages where an offset index finds them, else their chunks.
    async fn bytes_to_read(&self, group: usize, rows: &[Range<u64>]) -> Result<u64> {
        let [mut total, _] = self.sizes(self.chunks_in(group).filter(|_| !rows.is_empty()));
        if !rows.is_empty() && rows.iter().map(length).sum::<u64>() < self.rows_in(group) {
            self.input().prefetch_some(self.chunks_in(group).filter_map(|id| self.offset_index_range(id))).await?;
            for id in self.chunks_in(group) {
                let pages = usable(self.offset_index(id).await)?.unwrap_or_default();
                total = total.saturating_sub(
                    pages
                        .iter()
                        .filter(|page| overlapping(rows, &page.rows).is_empty())
                        .map(|page| length(&page.bytes))
                        .sum(),
                );
            }
        }
        Ok(total)
    }

    pub(crate) async fn skipping_view(&self, conditions: &[Condition], task: &dyn Task) -> Result<View> {
        let predicates = self.predicates(conditions)?;
        let columns = [
            ("Row group", Count),
            ("Verdict", Plain),
            ("Why", Plain),
            ("First row", Count),
            ("Rows", Count),
            ("Rows to read", Count),
            ("Bytes to read", Size),
        ];
        let mut groups = Table::new("Skipping by row group", &columns);
        let columns = [
            ("Row group", Count),
            ("Column", Plain),
            ("Page", Count),
            ("Verdict", Plain),
            ("Why", Plain),
            ("First row", Count),
            ("Rows", Count),
        ];
        let mut pages = Table::new("Skipping by page", &columns);
        let (mut plans, mut rows_left, mut bytes_left) = (Vec::new(), 0, 0u64);
        for group in 0..self.groups() {
            task.progress(group as u64, self.groups() as u64).await;
            if group % GROUPS_AT_ONCE == 0 {
                self.prefetch_plans(&predicates, group..self.groups().min(group + GROUPS_AT_ONCE)).await?;
            }
            let (plan, first) = (self.plan_group(&predicates, group).await?, self.group_rows(group).start);
            let (rows, bytes) =
                (plan.rows.iter().map(length).sum::<u64>(), self.bytes_to_read(group, &plan.rows).await?);
            (rows_left, bytes_left) = (rows_left + rows, bytes_left.saturating_add(bytes));
            let is_skipped = plan.reasons.iter().any(|reason| reason.skips());
            let deciding = predicates.iter().zip(&plan.reasons).filter(|(_, reason)| reason.skips() == is_skipped);
            let why: Vec<_> =
                deciding.map(|(predicate, reason)| format!("{}: {}", predicate.path(), reason.describe())).collect();
            let why =
                if rows == 0 && !is_skipped { "the page index excludes every row".to_owned() } else { why.join("; ") };
            let outcome = if rows > 0 && rows < self.rows_in(group) { "read some pages" } else { verdict(rows == 0) };
            let mut row = groups.row();
            row.cell(group).cell(outcome).cell(why).cell(first).cell(self.rows_in(group)).cell(rows).cell(bytes);
            row.link(Place::Chunk { group, leaf: predicates[0].leaf })
                .jump(plan.rows.first().map(|rows| Place::Rows(first + rows.start)));
            for (predicate, (entry, _, reason)) in predicates
                .iter()
                .zip(&plan.pages)
                .flat_map(|(predicate, pages)| pages.iter().map(move |page| (predicate, page)))
            {
                let is_skipped = overlapping(&plan.rows, &entry.rows).is_empty() || reason.skips();
                let why = if is_skipped && !reason.skips() {
                    "another condition excludes its rows".to_owned()
                } else {
                    reason.describe()
                };
                let mut row = pages.row();
                row.cell(group).cell(predicate.path()).cell(entry.index).cell(verdict(is_skipped)).cell(why);
                let first = first + entry.rows.start;
                row.cell(first).cell(length(&entry.rows)).jump(Some(Place::RowsOf { leaf: predicate.leaf, first }));
            }
            plans.push(plan);
        }

        let (skipped, [all_bytes, _]) =
            (plans.iter().filter(|plan| plan.rows.is_empty()).count() as u64, self.sizes(self.chunks()));
        let mut view = self.statistics_view();
        view.verdict(format!(
            "{} of {} can be skipped. Still to read: {} ({}) and {} ({}) across all columns.",
            count(skipped),
            counted(self.groups() as u64, "row group"),
            counted(rows_left, "row"),
            percent(rows_left, self.rows()),
            bytes(bytes_left),
            percent(bytes_left, all_bytes),
        ));
        view.text(format!(
            "Understood as: {}.",
            predicates.iter().map(Predicate::describe).collect::<Vec<_>>().join(" AND ")
        ));
        view.hint("This is what the file permits. Engines differ: not all use page indexes or bloom filters. NaN counts as above every number.");
        for (index, predicate) in predicates.iter().enumerate() {
            self.explain(predicate, index, &plans, &mut view);
        }
        view.heading("Row groups").table(groups);
        if pages.rows > 0 {
            view.heading("Pages of the groups that remain").table(pages);
        }
        Ok(view)
    }

    fn explain(&self, predicate: &Predicate, index: usize, plans: &[GroupPlan], view: &mut View) {
        let (leaf, path) = (predicate.leaf, predicate.path());
        let groups: Vec<_> = self
            .chunks_of(leaf)
            .zip(plans)
            .map(|(id, plan)| Ranged { is_skipped: plan.rows.is_empty(), ..self.ranged_group(id) })
            .collect();
        let mut pages = Vec::new();
        for (group, plan) in plans.iter().enumerate() {
            pages.extend(plan.pages[index].iter().map(|(entry, bounds, _)| Ranged {
                label: format!("Group {group}, page {}", entry.index),
                range: self.trusted_range(leaf, bounds),
                is_skipped: overlapping(&plan.rows, &entry.rows).is_empty(),
                place: Place::RowsOf { leaf, first: self.group_rows(group).start + entry.rows.start },
            }));
        }
        let kept: Vec<_> = plans
            .iter()
            .enumerate()
            .filter(|(_, plan)| !plan.rows.is_empty())
            .map(|(group, plan)| (ChunkId { group, leaf }, plan.reasons[index]))
            .collect();
        let because = |wanted: fn(Reason) -> bool| {
            Some(kept.iter().filter(|(_, reason)| wanted(*reason)).count() as u64)
                .filter(|groups| *groups > 0)
                .map(|groups| counted(groups, "row group"))
        };
        let arrangement = Arrangement::of(predicate.kind, &groups).or_else(|| Arrangement::of(predicate.kind, &pages));
        let holds_only_matches = |(id, _): &(ChunkId, Reason)| {
            groups[id.group].range.as_ref().is_some_and(|[min, max]| predicate.covers(min, max))
        };
        let selects_all = !kept.is_empty() && kept.iter().all(holds_only_matches);
        let is_scattered = !selects_all
            && matches!(arrangement, Some(Arrangement::Scattered | Arrangement::Same))
            && because(|reason| reason == Reason::WithinBounds).is_some();
        let lacks_bloom =
            predicate.can_use_bloom() && kept.iter().any(|(id, _)| self.chunk(*id).bloom_filter_offset().is_none());
        let lacks_index =
            kept.iter().any(|(id, _)| self.column_index_range(*id).is_none() && self.rows_in(id.group) > 20_000);
        let distrust =
            kept.iter().find_map(|(_, reason)| if let Reason::Untrusted(why) = reason { Some(why) } else { None });
        let advice = [
            selects_all.then(|| "By their bounds, every value in the remaining groups matches, so no order would skip more.".to_owned()),
            because(|reason| reason == Reason::NoStatistics).map(|groups| format!("The writer left statistics out of {groups}. Write the file with statistics for “{path}”.")),
            because(|reason| reason == Reason::BoundsTooLong).map(|groups| format!("The writer left the bounds out of {groups}, since it keeps none over 4 KiB. {SHORTEN_BOUNDS}")),
            because(|reason| matches!(reason, Reason::Untrusted(_))).zip(distrust).map(|(groups, why)| format!("The statistics of {groups} cannot be trusted: {why}. {REWRITE_BOUNDS}")),
            (arrangement == Some(Arrangement::Same) && !kept.is_empty()).then(|| "All groups have the same range, so a filter skips all of them or none.".to_owned()),
            because(|reason| reason == Reason::MayHoldNan).map(|groups| format!("Only a possible NaN keeps {groups}. A writer that counts NaNs would settle it, as would a query that excludes NaN.")),
            because(|reason| reason == Reason::HasNulls).map(|groups| format!("There are nulls in {groups}. Sorting by “{path}” would bring them together.")),
            is_scattered.then(|| format!("The data is not clustered by “{path}”: the statistics are there, but the ranges overlap. Sort by it before writing.")),
            (is_scattered && lacks_bloom).then(|| "A bloom filter would let a lookup of rare values skip without sorting.".to_owned()),
            (self.groups() == 1 && !kept.is_empty()).then(|| "The file is one row group, so only pages can be skipped.".to_owned()),
            kept.is_empty().then(|| "No row meets the conditions, and the file shows that without its data being read.".to_owned()),
            lacks_index.then(|| "There is no page index, so a group is read whole or not at all.".to_owned()),
        ];
        let advice = advice.into_iter().flatten().reduce(|all, next| all + " " + &next);
        view.heading(predicate.describe())
            .text(advice.unwrap_or("The statistics do their work: what remains may hold matching rows.".to_owned()));
        for (title, items) in [("Row group ranges", &groups), ("Page ranges", &pages)] {
            let drawn = strips(format!("{title} of {path}"), predicate.kind, items, &predicate.values);
            view.blocks.extend(drawn.filter(|_| title.starts_with("Row") || items.len() > 1).map(Block::Strips));
        }
    }
}
