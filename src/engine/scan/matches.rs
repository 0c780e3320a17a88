//! The rows that meet a filter, found a step at a time by whichever job needs more of them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use futures::lock::Mutex;
use roaring::RoaringTreemap;

use super::duplicates::{Duplicates, NullKeys, find_duplicates};
use super::errand::{Errand, Sent, helpers_for, shares};
use super::pass::{Pass, check_key_columns};
use super::relation::Relation;
use super::sifter::{FindMatches, Sifter};
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{Filter, MatchCount};

/// In one round, each worker decodes about this much, so that the count keeps growing.
const SHARE_BYTES: u64 = 64 << 20;
/// The first round decodes only this part of the budget, and starts no helper, so that early matches show at once.
const FIRST_ROUND_SHARE: u64 = 64;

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
    /// At this worker's own share of the round.
    sifter: Sifter,
    /// The shares that follow it, each with its end.
    sent: VecDeque<(u64, Sent<FindMatches>)>,
    /// For a check for duplicates: the rows that meet the rest of the filter.
    candidates: Rc<RoaringTreemap>,
}

impl Matches {
    pub fn new(relation: Rc<dyn Relation>, filter: &Filter) -> Result<Self> {
        check_key_columns(relation.schema(), &filter.duplicates)?;
        let scan = Scan { sifter: Sifter::new(&*relation, filter)?, sent: VecDeque::new(), candidates: Rc::default() };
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
            self.advance_towards(matches, task).await?;
        }
        Ok(())
    }

    /// Takes one step, unless all is known.
    pub async fn advance(&self, task: &dyn Task) -> Result<()> {
        self.advance_towards(u64::MAX, task).await
    }

    async fn advance_towards(&self, matches: u64, task: &dyn Task) -> Result<()> {
        let relation = &*self.relation;
        let mut scan = self.scan.lock().await;
        let mut count = self.count();
        // Another job's step may have found enough while this one waited.
        if count.is_final() || count.matches >= matches {
            return Ok(());
        }
        let (read, matching) = scan.step(relation, &self.filter).await?;
        count.read += read;
        let searched = scan.sifter.searched();
        if self.filter.duplicates.is_empty() {
            self.count.set(MatchCount { matches: count.matches + matching.len(), searched, ..count });
            *Rc::make_mut(&mut self.found.borrow_mut()) |= &matching;
            return Ok(());
        }
        *Rc::make_mut(&mut scan.candidates) |= &matching;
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
    /// How many more rows were tested, and those that match.
    async fn step(&mut self, relation: &dyn Relation, filter: &Filter) -> Result<(u64, RoaringTreemap)> {
        if self.sifter.is_done() {
            let start = self.sifter.searched();
            let Some((end, sent)) = self.sent.front_mut() else {
                self.start_round(relation, filter);
                return self.sifter.step(relation).await;
            };
            let (end, brought) = (*end, sent.await);
            self.sent.pop_front();
            self.sifter.set_span(if brought.is_some() { end..end } else { start..end });
            if let Some((found, _)) = brought {
                return Ok(found);
            }
        }
        self.sifter.step(relation).await
    }

    fn start_round(&mut self, relation: &dyn Relation, filter: &Filter) {
        let start = self.sifter.searched();
        let rest = relation.rows() - start;
        let row_bytes = self.sifter.row_bytes(relation);
        if start == 0 && relation.crew().is_some() {
            let first_rows = relation.budget().size() / FIRST_ROUND_SHARE / row_bytes.max(1) + 1;
            return self.sifter.set_span(0..rest.min(first_rows));
        }
        let helpers = helpers_for(relation, rest.saturating_mul(row_bytes));
        let most = if relation.crew().is_some() { SHARE_BYTES / row_bytes.max(1) + 1 } else { rest };
        let shares = shares(start..start + rest.min(most.saturating_mul(helpers as u64 + 1)), helpers);
        self.sifter.set_span(shares[0].clone());
        for (helper, span) in shares.into_iter().skip(1).enumerate() {
            let errand = Errand { chore: FindMatches(filter.clone()), span, rows: None };
            self.sent.push_back((errand.span.end, errand.send(relation, helper)));
        }
    }
}
