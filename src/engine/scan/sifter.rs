//! Tests a span of rows against a filter, a step at a time.

use std::ops::Range;

use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

use super::condition_test::ConditionTest;
use super::errand::Chore;
use super::pass::Pass;
use super::predicate::Predicate;
use super::relation::{Pending, Relation};
use super::row_set::RowSet;
use super::search::SearchTest;
use crate::engine::Result;
use crate::model::Filter;

/// A step decodes about this much, so that matches show soon and other jobs get their turn.
const STEP_BYTES: u64 = 4 << 20;
/// Each row of a step has a verdict to hold.
const MOST_STEP_ROWS: u64 = 1 << 19;
/// With very many columns, shorter steps would only open the same pages again and again.
const LEAST_STEP_ROWS: u64 = 256;
/// Where matches lie closer than this, to test all rows again is quicker than to pick them out.
const SPARSE_ROWS: usize = 128;

pub struct Sifter {
    predicates: Vec<Predicate>,
    /// The cheapest first, so that the others are read only where rows are left.
    conditions: Vec<ConditionTest>,
    search: Option<SearchTest>,
    tested_leaves: Vec<usize>,
    /// The rows that the statistics have not been asked about.
    unplanned: Range<u64>,
    /// The rows before those that may match, and have not been tested.
    untested: RowSet,
}

impl Sifter {
    /// With no rows to test, until [`Self::set_span`] gives it some.
    pub fn new(relation: &dyn Relation, filter: &Filter) -> Result<Self> {
        let schema = relation.schema();
        let tests = Predicate::all(schema, &filter.conditions)?.into_iter();
        let mut conditions: Vec<_> = tests.map(|predicate| ConditionTest::new(schema, predicate)).collect();
        conditions.sort_by_cached_key(|test| relation.row_bytes(test.leaf(), 0));
        let search = filter.search.as_ref().map(|search| SearchTest::new(schema, search)).transpose()?.flatten();
        let searched_leaves = search.iter().flat_map(|search| search.leaves(schema));
        Ok(Self {
            predicates: Predicate::all(schema, &filter.conditions)?,
            tested_leaves: conditions.iter().map(ConditionTest::leaf).chain(searched_leaves).collect(),
            conditions,
            search,
            unplanned: 0..0,
            untested: RowSet::default(),
        })
    }

    pub fn set_span(&mut self, span: Range<u64>) {
        self.unplanned = span;
    }

    pub fn is_done(&self) -> bool {
        self.unplanned.is_empty() && self.untested.is_empty()
    }

    /// The first row that is not yet known to match or not.
    pub fn searched(&self) -> u64 {
        self.untested.first().unwrap_or(self.unplanned.start)
    }

    /// About how much is decoded to test a row.
    pub fn row_bytes(&self, relation: &dyn Relation) -> u64 {
        let row_bytes = |leaf: &usize| relation.row_bytes(*leaf, self.searched());
        self.tested_leaves.iter().map(row_bytes).fold(0, u64::saturating_add)
    }

    /// How many more rows were tested, and those that match.
    pub async fn step(&mut self, relation: &dyn Relation) -> Result<(u64, RoaringTreemap)> {
        let step_rows = STEP_BYTES.checked_div(self.row_bytes(relation)).unwrap_or(u64::MAX);
        let step_rows = step_rows.clamp(LEAST_STEP_ROWS, MOST_STEP_ROWS);
        if self.untested.len() < step_rows && !self.unplanned.is_empty() {
            let enough = step_rows - self.untested.len();
            let more = relation.candidates(&self.predicates, self.unplanned.start, enough).await?;
            more.rows.within(self.unplanned.clone()).for_each(|run| self.untested.push(run));
            self.unplanned.start = more.end.min(self.unplanned.end);
        }
        let mut left = Survivors::of(self.untested.start_of(step_rows));
        for condition in &mut self.conditions {
            left.narrow();
            left.keep(condition.verdicts(relation, &left.rows).await?);
        }
        if let Some(search) = &mut self.search {
            left.narrow();
            left.keep(search.verdicts(relation, &left.rows).await?);
        }
        let mut matching = RoaringTreemap::new();
        left.into_rows().append_to(&mut matching);
        Ok((self.untested.take(step_rows).len(), matching))
    }
}

/// The rows that have passed all tests so far.
struct Survivors {
    rows: RowSet,
    /// Of each of those, unless all have passed.
    verdicts: Option<Vec<bool>>,
}

impl Survivors {
    fn of(rows: RowSet) -> Self {
        Self { rows, verdicts: None }
    }

    fn keep(&mut self, mut verdicts: Vec<bool>) {
        let earlier = self.verdicts.iter().flatten();
        verdicts.iter_mut().zip(earlier).for_each(|(verdict, earlier)| *verdict &= earlier);
        self.verdicts = Some(verdicts);
    }

    /// Drops the rows that have failed, if that leaves few runs.
    fn narrow(&mut self) {
        let most_runs = self.rows.len() as usize / SPARSE_ROWS + self.rows.runs().count();
        let kept = self.verdicts.as_ref().and_then(|verdicts| self.rows.keeping_up_to(verdicts, most_runs));
        if let Some(rows) = kept {
            *self = Self::of(rows);
        }
    }

    fn into_rows(self) -> RowSet {
        self.verdicts.map(|verdicts| self.rows.keeping(&verdicts)).unwrap_or(self.rows)
    }
}

/// Gives how many rows were tested, and those that match.
#[derive(Clone, Serialize, Deserialize)]
pub struct FindMatches(pub Filter);

impl Chore for FindMatches {
    const NAME: &'static str = "FindMatches";

    type Outcome = (u64, RoaringTreemap);

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Self::Outcome> {
        Box::pin(async move {
            let mut sifter = Sifter::new(pass.relation(), &self.0)?;
            sifter.set_span(pass.span());
            let (mut read, mut found) = (0, RoaringTreemap::new());
            while !sifter.is_done() {
                let (more, matching) = sifter.step(pass.relation()).await?;
                pass.report(sifter.searched()).await;
                read += more;
                found |= &matching;
            }
            Ok((read, found))
        })
    }
}
