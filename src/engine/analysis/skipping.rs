//! Which row groups and pages a filter could skip, and why not the others.

use super::arrangement::Arrangement;
use crate::engine::Result;
use crate::engine::format::Metadata;
use crate::engine::io::{Task, length};
use crate::engine::pages::PageStore;
use crate::engine::scan::{PagePlan, Predicate, RowSet, SkipPlanner, usable};
use crate::engine::value::{Trust, ValueRange};
use crate::model::{Condition, Distrust, GroupSkipping, InspectError, PageSkipping, SkipReason};

/// In a smaller group, a page index would have little to skip.
const ROWS_WORTH_AN_INDEX: u64 = 20_000;

/// What keeps one condition from skipping more.
#[derive(Clone, Copy)]
pub enum Hindrance {
    /// Every value in the remaining groups matches.
    AllMatch,
    NoStatistics {
        groups: u64,
    },
    BoundsTooLong {
        groups: u64,
    },
    Untrusted {
        groups: u64,
        why: Distrust,
    },
    /// Statistics tell nothing about this kind of test.
    NotTold,
    SameRanges,
    PossibleNan {
        groups: u64,
    },
    SpreadNulls {
        groups: u64,
    },
    Scattered,
    /// A lookup in scattered data, without a bloom filter.
    NoBloom,
    OneGroup,
    /// Everything is skipped already.
    NothingLeft,
    NoPageIndex,
}

/// What some conditions let a reader skip of a whole file.
pub struct SkipAnalysis<'a> {
    metadata: &'a Metadata,
    predicates: Vec<Predicate>,
    groups: Vec<GroupSkipping>,
    /// For each condition, the trusted bounds of its [pages](Self::pages).
    page_ranges: Vec<Vec<Option<ValueRange>>>,
}

impl<'a> SkipAnalysis<'a> {
    pub async fn new(store: &'a PageStore, conditions: &[Condition], task: &dyn Task) -> Result<Self> {
        let metadata = store.metadata();
        if conditions.is_empty() {
            return Err(InspectError::Invalid("add a condition".to_owned()));
        }
        let predicates = Predicate::all(metadata.schema(), conditions)?;
        let mut planner = SkipPlanner::new(store, &predicates);
        let mut groups = Vec::new();
        let mut page_ranges = vec![Vec::new(); predicates.len()];
        for group in 0..metadata.groups() {
            task.progress(group as u64, metadata.groups() as u64).await;
            let plan = planner.plan(group).await?;
            for page in &plan.pages {
                let trust = Trust::new(metadata, predicates[page.predicate].leaf());
                page_ranges[page.predicate].push(trust.range(&page.bounds));
            }
            let page = |page: PagePlan| PageSkipping {
                condition: page.predicate,
                page: page.page,
                is_skipped: page.reason.skips() || !plan.rows.touches(page.rows.clone()),
                rows: page.rows,
                reason: page.reason,
            };
            groups.push(GroupSkipping {
                rows: metadata.group_rows(group),
                reasons: plan.reasons,
                rows_to_read: plan.rows.runs().collect(),
                bytes_to_read: bytes_to_read(store, group, &plan.rows).await?,
                pages: plan.pages.into_iter().map(page).collect(),
            });
        }
        Ok(Self { metadata, predicates, groups, page_ranges })
    }

    pub fn predicates(&self) -> &[Predicate] {
        &self.predicates
    }

    pub fn groups(&self) -> &[GroupSkipping] {
        &self.groups
    }

    pub fn into_groups(self) -> Vec<GroupSkipping> {
        self.groups
    }

    /// The pages of one condition's column, each with its row group and its trusted bounds.
    pub fn pages(&self, condition: usize) -> impl Iterator<Item = (usize, &PageSkipping, &Option<ValueRange>)> {
        let pages =
            self.groups.iter().enumerate().flat_map(|(group, plan)| plan.pages.iter().map(move |page| (group, page)));
        let own = pages.filter(move |(_, page)| page.condition == condition);
        own.zip(&self.page_ranges[condition]).map(|((group, page), range)| (group, page, range))
    }

    pub fn hindrances(&self, condition: usize) -> Vec<Hindrance> {
        use SkipReason::{BoundsTooLong, HasNulls, MayHoldNan, NoStatistics, Untrusted, WithinBounds};
        let metadata = self.metadata;
        let predicate = &self.predicates[condition];
        let trust = Trust::new(metadata, predicate.leaf());
        let ranges: Vec<_> = (0..metadata.groups()).map(|group| trust.group_range(group)).collect();
        let arrangement = Arrangement::of(&metadata.leaf(predicate.leaf()).kind, &ranges)
            .or_else(|| Arrangement::of(&metadata.leaf(predicate.leaf()).kind, &self.page_ranges[condition]));

        let kept: Vec<_> =
            (0..self.groups.len()).filter(|group| !self.groups[*group].rows_to_read.is_empty()).collect();
        let reasons = kept.iter().map(|group| self.groups[*group].reasons[condition]);
        let because =
            |wanted| Some(reasons.clone().filter(|reason| *reason == wanted).count() as u64).filter(|n| *n > 0);
        let distrusts: Vec<_> =
            reasons.clone().filter_map(|reason| if let Untrusted(why) = reason { Some(why) } else { None }).collect();
        let holds_only_matches =
            |group: &usize| ranges[*group].as_ref().is_some_and(|[min, max]| predicate.covers(min, max));
        let selects_all = !kept.is_empty() && kept.iter().all(holds_only_matches);
        let overlaps = matches!(arrangement, Some(Arrangement::Scattered | Arrangement::Same));
        let is_scattered = !selects_all && overlaps && because(WithinBounds).is_some();
        let chunk = |group: &usize| metadata.chunk(predicate.chunk(*group));
        let lacks_bloom =
            predicate.can_use_bloom() && kept.iter().any(|group| chunk(group).bloom_filter_offset().is_none());
        let lacks_index =
            |group| chunk(group).column_index_offset().is_none() && metadata.rows_in(*group) > ROWS_WORTH_AN_INDEX;
        let hindrances = [
            selects_all.then_some(Hindrance::AllMatch),
            because(NoStatistics).map(|groups| Hindrance::NoStatistics { groups }),
            because(BoundsTooLong).map(|groups| Hindrance::BoundsTooLong { groups }),
            distrusts.first().map(|why| Hindrance::Untrusted { groups: distrusts.len() as u64, why: *why }),
            (arrangement == Some(Arrangement::Same) && !kept.is_empty()).then_some(Hindrance::SameRanges),
            because(SkipReason::NotTold).map(|_| Hindrance::NotTold),
            because(MayHoldNan).map(|groups| Hindrance::PossibleNan { groups }),
            because(HasNulls).map(|groups| Hindrance::SpreadNulls { groups }),
            is_scattered.then_some(Hindrance::Scattered),
            (is_scattered && lacks_bloom).then_some(Hindrance::NoBloom),
            (metadata.groups() == 1 && !kept.is_empty()).then_some(Hindrance::OneGroup),
            kept.is_empty().then_some(Hindrance::NothingLeft),
            kept.iter().any(lacks_index).then_some(Hindrance::NoPageIndex),
        ];
        hindrances.into_iter().flatten().collect()
    }
}

/// The bytes of all columns that hold `rows`: their pages where an offset index finds them, else their chunks.
async fn bytes_to_read(store: &PageStore, group: usize, rows: &RowSet) -> Result<u64> {
    let metadata = store.metadata();
    if rows.is_empty() {
        return Ok(0);
    }
    let mut total = metadata.sizes(metadata.chunks_in(group)).stored;
    if rows.len() == metadata.rows_in(group) {
        return Ok(total);
    }
    let first = metadata.group_rows(group).start;
    store.input().prefetch_some(metadata.chunks_in(group).filter_map(|id| store.offset_index_range(id))).await?;
    for id in metadata.chunks_in(group) {
        let pages = usable(store.offset_index(id).await)?.unwrap_or_default();
        let skipped = pages.iter().filter(|page| !rows.touches(first + page.rows.start..first + page.rows.end));
        total = total.saturating_sub(skipped.map(|page| length(&page.bytes)).sum());
    }
    Ok(total)
}
