//! The rows that meet a filter, found a step at a time by whichever job needs more of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use roaring::RoaringTreemap;

use super::condition_test::ConditionTest;
use super::duplicates::{Duplicates, NullKeys, find_duplicates};
use super::pass::{Pass, check_key_columns};
use super::predicate::Predicate;
use super::relation::Relation;
use super::row_set::RowSet;
use super::search::SearchTest;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{Filter, MatchCount};

/// A step decodes about this much, so that matches show soon and other jobs get their turn.
const STEP_BYTES: u64 = 4 << 20;
/// Each row of a step has a verdict to hold.
const MOST_STEP_ROWS: u64 = 1 << 19;
/// With very many columns, shorter steps would only open the same pages again and again.
const LEAST_STEP_ROWS: u64 = 256;

pub struct Matches {
    relation: Rc<dyn Relation>,
    filter: Filter,
    /// Held for the length of a step. A step that is dropped midway has changed nothing.
    scan: Mutex<Scan>,
    /// The matches so far. A check for duplicates has none until it has all.
    found: RefCell<Rc<RoaringTreemap>>,
    count: Cell<MatchCount>,
}

struct Scan {
    predicates: Vec<Predicate>,
    /// The cheapest first, so that the others are read only where rows are left.
    conditions: Vec<ConditionTest>,
    search: Option<SearchTest>,
    tested_leaves: Vec<usize>,
    /// The first row that the statistics have not been asked about.
    unplanned: u64,
    /// The rows before it that may match, and have not been tested.
    untested: RowSet,
    /// For a check for duplicates: the rows that meet the rest of the filter.
    candidates: Rc<RoaringTreemap>,
}

impl Matches {
    pub fn new(relation: Rc<dyn Relation>, filter: &Filter) -> Result<Self> {
        let schema = relation.schema();
        check_key_columns(schema, &filter.duplicates)?;
        let tests = Predicate::all(schema, &filter.conditions)?.into_iter();
        let mut conditions: Vec<_> = tests.map(|predicate| ConditionTest::new(schema, predicate)).collect();
        conditions.sort_by_cached_key(|test| relation.row_bytes(test.leaf(), 0));
        let search = filter.search.as_ref().map(|search| SearchTest::new(schema, search)).transpose()?.flatten();
        let searched_leaves = search.iter().flat_map(|search| search.leaves(schema));
        let scan = Scan {
            predicates: Predicate::all(schema, &filter.conditions)?,
            tested_leaves: conditions.iter().map(ConditionTest::leaf).chain(searched_leaves).collect(),
            conditions,
            search,
            unplanned: 0,
            untested: RowSet::default(),
            candidates: Rc::default(),
        };
        let count = MatchCount { total: relation.rows(), ..MatchCount::default() };
        Ok(Self {
            relation,
            filter: filter.clone(),
            scan: Mutex::new(scan),
            found: RefCell::default(),
            count: count.into(),
        })
    }

    pub fn filter(&self) -> &Filter {
        &self.filter
    }

    pub fn count(&self) -> MatchCount {
        self.count.get()
    }

    pub fn found(&self) -> Rc<RoaringTreemap> {
        self.found.borrow().clone()
    }

    /// Goes on until there are this many matches, or no more rows.
    pub async fn find(&self, matches: u64, task: &dyn Task) -> Result<()> {
        while self.count().matches < matches && !self.count().is_final() {
            task.progress(self.count().searched, self.count().total).await;
            self.advance(task).await?;
        }
        Ok(())
    }

    /// Takes one step, unless all is known.
    pub async fn advance(&self, task: &dyn Task) -> Result<()> {
        let relation = &*self.relation;
        let mut scan = self.scan.lock().await;
        let mut count = self.count();
        if count.is_final() {
            return Ok(());
        }
        let (read, matching) = scan.step(relation).await?;
        count.read += read;
        let searched = scan.searched();
        if self.filter.duplicates.is_empty() {
            matching.append_to(Rc::make_mut(&mut self.found.borrow_mut()));
            self.count.set(MatchCount { matches: count.matches + matching.len(), searched, ..count });
            return Ok(());
        }
        matching.append_to(Rc::make_mut(&mut scan.candidates));
        self.count.set(MatchCount { searched: searched.min(count.total - 1), ..count });
        if searched == count.total {
            let pass = Pass::new(relation, Some(scan.candidates.clone()), task);
            let Duplicates { rows, values } = find_duplicates(pass, &self.filter.duplicates, NullKeys::Differ).await?;
            scan.candidates = Rc::default();
            self.count.set(MatchCount { matches: rows.len(), searched, repeated_values: Some(values), ..count });
            self.found.replace(Rc::new(rows));
        }
        Ok(())
    }
}

impl Scan {
    /// The first row that is not yet known to match or not.
    fn searched(&self) -> u64 {
        self.untested.first().unwrap_or(self.unplanned)
    }

    fn step_rows(&self, relation: &dyn Relation) -> u64 {
        let row_bytes = |leaf: &usize| relation.row_bytes(*leaf, self.searched());
        let row_bytes = self.tested_leaves.iter().map(row_bytes).fold(0, u64::saturating_add);
        STEP_BYTES.checked_div(row_bytes).unwrap_or(u64::MAX).clamp(LEAST_STEP_ROWS, MOST_STEP_ROWS)
    }

    /// How many more rows were tested, and those that match.
    async fn step(&mut self, relation: &dyn Relation) -> Result<(u64, RowSet)> {
        let step_rows = self.step_rows(relation);
        if self.untested.len() < step_rows && self.unplanned < relation.rows() {
            let more = relation.candidates(&self.predicates, self.unplanned, step_rows - self.untested.len()).await?;
            more.rows.runs().for_each(|run| self.untested.push(run));
            self.unplanned = more.end;
        }
        let mut rows = self.untested.start_of(step_rows);
        for condition in &mut self.conditions {
            rows = rows.keeping(&condition.verdicts(relation, &rows).await?);
        }
        if let Some(search) = &mut self.search {
            rows = rows.keeping(&search.verdicts(relation, &rows).await?);
        }
        Ok((self.untested.take(step_rows).len(), rows))
    }
}
