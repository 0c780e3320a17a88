//! The rows that meet a filter, found a step at a time by whichever job needs more of them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::lock::Mutex;
use roaring::RoaringTreemap;

use super::column::ColumnReader;
use super::condition_test::ConditionTest;
use super::duplicates::{Duplicates, find_duplicates};
use super::pass::{Pass, check_key_columns};
use super::plan::SkipPlanner;
use super::predicate::Predicate;
use super::row_set::RowSet;
use super::search::SearchTest;
use crate::engine::Result;
use crate::engine::format::Metadata;
use crate::engine::io::{Task, length};
use crate::engine::pages::PageStore;
use crate::model::{Filter, MatchCount};

/// A step decodes about this much, so that matches show soon and other jobs get their turn.
const STEP_BYTES: u64 = 4 << 20;
/// Each row of a step has a verdict to hold.
const MOST_STEP_ROWS: u64 = 1 << 19;
/// With very many columns, shorter steps would only open the same pages again and again.
const LEAST_STEP_ROWS: u64 = 256;

pub struct Matches {
    store: Rc<PageStore>,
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
    next_group: usize,
    /// The rows of earlier groups that may match, and have not been tested.
    untested: RowSet,
    /// For a check for duplicates: the rows that meet the rest of the filter.
    candidates: Rc<RoaringTreemap>,
}

impl Matches {
    pub fn new(store: Rc<PageStore>, filter: &Filter) -> Result<Self> {
        let metadata = store.metadata();
        check_key_columns(metadata, &filter.duplicates)?;
        let tests = Predicate::all(metadata, &filter.conditions)?.into_iter();
        let mut conditions: Vec<_> = tests.map(|predicate| ConditionTest::new(metadata, predicate)).collect();
        conditions.sort_by_cached_key(|test| metadata.sizes(metadata.chunks_of(test.leaf())).raw);
        let search = filter.search.as_ref().map(|search| SearchTest::new(metadata, search)).transpose()?.flatten();
        let searched_leaves = search.iter().flat_map(|search| search.leaves(metadata));
        let scan = Scan {
            predicates: Predicate::all(metadata, &filter.conditions)?,
            tested_leaves: conditions.iter().map(ConditionTest::leaf).chain(searched_leaves).collect(),
            conditions,
            search,
            next_group: 0,
            untested: RowSet::default(),
            candidates: Rc::default(),
        };
        let count = MatchCount { total: metadata.rows(), ..MatchCount::default() };
        Ok(Self {
            store,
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
        let store = &*self.store;
        let mut scan = self.scan.lock().await;
        let mut count = self.count();
        if count.is_final() {
            return Ok(());
        }
        let (read, matching) = scan.step(store).await?;
        count.read += read;
        let searched = scan.searched(store.metadata());
        if self.filter.duplicates.is_empty() {
            add_rows(Rc::make_mut(&mut self.found.borrow_mut()), &matching);
            self.count.set(MatchCount { matches: count.matches + matching.len(), searched, ..count });
            return Ok(());
        }
        add_rows(Rc::make_mut(&mut scan.candidates), &matching);
        self.count.set(MatchCount { searched: searched.min(count.total - 1), ..count });
        if searched == count.total {
            let pass = Pass::new(store, Some(scan.candidates.clone()), task);
            let Duplicates { rows, values } = find_duplicates(pass, &self.filter.duplicates).await?;
            scan.candidates = Rc::default();
            self.count.set(MatchCount { matches: rows.len(), searched, repeated_values: Some(values), ..count });
            self.found.replace(Rc::new(rows));
        }
        Ok(())
    }
}

fn add_rows(bitmap: &mut RoaringTreemap, rows: &RowSet) {
    /// Shorter runs are quicker to add row by row, and take less room that way.
    const LONG_RUN: u64 = 64;
    for run in rows.runs() {
        if length(&run) >= LONG_RUN {
            bitmap.insert_range(run);
        } else {
            run.for_each(|row| _ = bitmap.try_push(row));
        }
    }
}

impl Scan {
    /// The first row that is not yet known to match or not.
    fn searched(&self, metadata: &Metadata) -> u64 {
        match self.untested.first() {
            Some(row) => row,
            None if self.next_group == metadata.groups() => metadata.rows(),
            None => metadata.group_rows(self.next_group).start,
        }
    }

    fn step_rows(&self, store: &PageStore) -> u64 {
        let Some((group, _)) = store.metadata().groups_of(self.searched(store.metadata())..u64::MAX).next() else {
            return 0;
        };
        let row_bytes: u64 =
            self.tested_leaves.iter().map(|leaf| ColumnReader::new(store, *leaf).row_bytes(group)).sum();
        STEP_BYTES.checked_div(row_bytes).map_or(u64::MAX, |rows| rows.max(LEAST_STEP_ROWS))
    }

    /// How many more rows were tested, and those that match.
    async fn step(&mut self, store: &PageStore) -> Result<(u64, RowSet)> {
        let step_rows = self.step_rows(store).min(MOST_STEP_ROWS);
        let mut planner = SkipPlanner::new(store, &self.predicates);
        while self.untested.len() < step_rows && self.next_group < store.metadata().groups() {
            store.input().pulse().await;
            planner.plan(self.next_group).await?.rows.runs().for_each(|run| self.untested.push(run));
            self.next_group += 1;
        }
        let mut rows = self.untested.start_of(step_rows);
        for condition in &mut self.conditions {
            rows = rows.keeping(&condition.verdicts(store, &rows).await?);
        }
        if let Some(search) = &mut self.search {
            rows = rows.keeping(&search.verdicts(store, &rows).await?);
        }
        Ok((self.untested.take(step_rows).len(), rows))
    }
}
