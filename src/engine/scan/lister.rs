//! Which rows of the file a listing has. What was found out for the last filter and order is kept.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::matches::Matches;
use super::pass::Pass;
use super::relation::Relation;
use super::sort::Sorter;
use crate::engine::Result;
use crate::engine::io::{Task, length};
use crate::model::{Filter, Listing, Spelling};

/// How long to search for the rows of a window.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    /// Until it has all, or there are no more.
    AllRows,
    /// Until it has one. An order needs all matches in any case.
    FirstRow,
}

pub struct Lister {
    /// As it is stored. Each filter says how it reads values.
    relation: Rc<dyn Relation>,
    matches: RefCell<Option<Rc<Matches>>>,
    sorter: RefCell<Option<(Listing, Rc<Sorter>)>>,
}

impl Lister {
    pub fn new(relation: Rc<dyn Relation>) -> Self {
        Self { relation, matches: RefCell::default(), sorter: RefCell::default() }
    }

    pub fn relation(&self, spelling: Spelling) -> Result<Rc<dyn Relation>> {
        self.relation.spelled(spelling)
    }

    pub fn matches(&self, filter: &Filter) -> Result<Rc<Matches>> {
        let mut last = self.matches.borrow_mut();
        match &*last {
            Some(matches) if matches.filter() == filter => Ok(matches.clone()),
            _ => Ok(last.insert(Rc::new(Matches::new(self.relation(filter.spelling)?, filter)?)).clone()),
        }
    }

    /// Ready to go through all matches.
    pub async fn pass<'a>(&self, relation: &'a dyn Relation, filter: &Filter, task: &'a dyn Task) -> Result<Pass<'a>> {
        if filter.is_empty() {
            return Ok(Pass::new(relation, None, task));
        }
        let matches = self.matches(filter)?;
        matches.find(u64::MAX, task).await?;
        Ok(Pass::new(relation, Some(matches.found()), task))
    }

    pub fn list(&self, listing: &Listing) -> Result<ListedRows> {
        let relation = self.relation(listing.filter.spelling)?;
        let matches = (!listing.filter.is_empty()).then(|| self.matches(&listing.filter)).transpose()?;
        let mut last = self.sorter.borrow_mut();
        let sorter = match (listing.order, &*last) {
            (None, _) => None,
            (_, Some((known, sorter))) if known == listing => Some(sorter.clone()),
            (Some(order), _) => {
                Some(last.insert((listing.clone(), Rc::new(Sorter::new(&*relation, order)?))).1.clone())
            }
        };
        Ok(ListedRows { relation, matches, sorter })
    }
}

/// One listing. It stays usable when another is asked for.
pub struct ListedRows {
    relation: Rc<dyn Relation>,
    matches: Option<Rc<Matches>>,
    sorter: Option<Rc<Sorter>>,
}

impl ListedRows {
    /// How many rows it has, up to `most`.
    pub async fn count_up_to(&self, most: u64, task: &dyn Task) -> Result<u64> {
        let Some(matches) = &self.matches else { return Ok(self.relation.rows().min(most)) };
        matches.find(if self.sorter.is_some() { u64::MAX } else { most }, task).await?;
        Ok(matches.count().matches.min(most))
    }

    /// The file positions of the rows with these ranks, as far as there are any.
    pub async fn positions(&self, ranks: Range<u64>, patience: Patience, task: &dyn Task) -> Result<Vec<u64>> {
        let needed = if patience == Patience::FirstRow { ranks.start.saturating_add(1) } else { ranks.end };
        self.count_up_to(needed, task).await?;
        match (&self.sorter, self.matches.as_ref().map(|matches| matches.found())) {
            (Some(sorter), found) => sorter.positions(&Pass::new(&*self.relation, found, task), ranks).await,
            (None, None) => Ok((ranks.start..ranks.end.min(self.relation.rows())).collect()),
            (None, Some(found)) => {
                let Some(first) = found.select(ranks.start) else { return Ok(Vec::new()) };
                let mut rows = found.iter();
                rows.advance_to(first);
                Ok(rows.take(length(&ranks) as usize).collect())
            }
        }
    }
}
