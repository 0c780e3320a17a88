//! Any stretch of an order, without holding the whole of it.
//!
//! One pass keeps the first rows after a landmark: a row whose rank is known. A stretch that lies far from any
//! landmark first gets nearer ones, by one pass that samples rows and one that counts the rows between those.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;

use super::key_table::Identity;
use super::pass::{Pass, check_key_columns};
use super::ranking::{FirstRows, Ranking};
use super::relation::Relation;
use super::shortlist::{HeldRow, Shortlist, SortRow};
use crate::engine::Result;
use crate::engine::io::{Budget, length};
use crate::engine::value::Ordered;
use crate::model::{InspectError, SortOrder};

/// A pass sorts at least this many rows, so that paging on needs no other.
const LEAST_BLOCK: u64 = 10_000;
/// The gaps between random landmarks differ, so there are this many for each stretch that one pass can sort.
const LANDMARKS_IN_REACH: u64 = 8;
const MOST_NEW_LANDMARKS: u64 = 4096;
/// The parts of the budget for the rows of one pass, and for landmarks.
const BLOCK_SHARE: u64 = 2;
const LANDMARK_SHARE: u64 = 16;

pub struct Sorter {
    ranking: Ranking,
    /// Each row under the rank of the one that follows it.
    landmarks: RefCell<BTreeMap<u64, HeldRow>>,
    /// What the last pass gave: a rank, and the rows from there on.
    block: RefCell<(u64, Vec<u64>)>,
    /// About how many rows one pass can keep.
    reach: Cell<u64>,
}

/// The ranks between two landmarks, or an end of the order.
struct Stretch {
    ranks: Range<u64>,
    after: Option<HeldRow>,
    before: Option<HeldRow>,
}

impl Sorter {
    pub fn new(relation: &dyn Relation, order: SortOrder) -> Result<Self> {
        check_key_columns(relation.schema(), &[order.leaf])?;
        let column = &relation.schema().leaves[order.leaf];
        if column.kind.order().is_none() {
            return Err(InspectError::Invalid(format!("the type of “{}” has no order to sort by", column.path)));
        }
        let reach = relation.budget().size() / BLOCK_SHARE / 2 / size_of::<HeldRow>() as u64;
        Ok(Self {
            ranking: Ranking::new(relation, order)?,
            landmarks: RefCell::default(),
            block: RefCell::default(),
            reach: reach.max(1).into(),
        })
    }

    /// The file positions of the rows with these ranks. `pass` must always go through the same rows.
    pub async fn positions(&self, pass: &Pass<'_>, ranks: Range<u64>) -> Result<Vec<u64>> {
        let end = ranks.end.min(pass.len());
        let mut positions = Vec::new();
        loop {
            self.take_from_block(ranks.start + positions.len() as u64..end, &mut positions);
            let next = ranks.start + positions.len() as u64;
            if next >= end {
                return Ok(positions);
            }
            let stretch = self.stretch_around(next, pass.len());
            if next - stretch.ranks.start < self.reach.get().max(2) {
                self.sort_block(pass, stretch, end).await?;
            } else {
                self.add_landmarks(pass, stretch).await?;
            }
        }
    }

    fn take_from_block(&self, ranks: Range<u64>, positions: &mut Vec<u64>) {
        let (first, rows) = &*self.block.borrow();
        if (*first..*first + rows.len() as u64).contains(&ranks.start) {
            positions.extend(rows[(ranks.start - first) as usize..].iter().take(length(&ranks) as usize));
        }
    }

    fn stretch_around(&self, rank: u64, total: u64) -> Stretch {
        let landmarks = self.landmarks.borrow();
        let after = landmarks.range(..=rank).next_back();
        let before = landmarks.range(rank + 1..).next();
        Stretch {
            ranks: after.map_or(0, |(rank, _)| *rank)..before.map_or(total, |(rank, _)| *rank),
            after: after.map(|(_, row)| row.clone()),
            before: before.map(|(_, row)| row.clone()),
        }
    }

    /// One pass over the rows of a stretch.
    async fn each_row(&self, pass: &Pass<'_>, stretch: &Stretch, visit: &mut dyn FnMut(SortRow)) -> Result<()> {
        let ends = [&stretch.after, &stretch.before].map(|end| end.as_ref().map(HeldRow::get));
        let mut visit_all = |row: SortRow| {
            visit(row);
            None
        };
        self.ranking.each_row(pass, ends, &mut visit_all).await
    }

    /// The shares as one list, as far as none of them lacks a row.
    fn merge(&self, shares: Vec<(Vec<HeldRow>, bool)>) -> Vec<HeldRow> {
        let compare = |a: &HeldRow, b: &HeldRow| self.ranking.compare(a.get(), b.get());
        let ends = shares.iter().filter(|(_, are_all)| !are_all).filter_map(|(rows, _)| rows.last());
        let end = ends.min_by(|a, b| compare(a, b)).cloned();
        let mut rows: Vec<_> = shares.into_iter().flat_map(|(rows, _)| rows).collect();
        rows.retain(|row| end.as_ref().is_none_or(|end| compare(row, end).is_le()));
        rows.sort_by(compare);
        rows
    }

    /// Sorts the start of a stretch, as far as the rank `end` if that fits.
    async fn sort_block(&self, pass: &Pass<'_>, stretch: Stretch, end: u64) -> Result<()> {
        let budget = pass.relation().budget();
        let room = budget.size() / BLOCK_SHARE;
        let first = stretch.ranks.start;
        let wanted = (end - first).max(LEAST_BLOCK).min(pass.len() - first).min(room);
        let chore = FirstRows { order: self.ranking.order, after: stretch.after.clone(), wanted, room };
        let rows = self.merge(pass.share_out(chore.order.leaf, &chore).await?);
        let last = rows.last().ok_or(InspectError::FileChanged)?;
        if (rows.len() as u64) < wanted {
            self.reach.set(rows.len() as u64);
        }
        self.remember(budget, &stretch, [(first + rows.len() as u64, last.clone())]);
        self.block.replace((first, rows.iter().map(|held| held.row).collect()));
        Ok(())
    }

    async fn add_landmarks(&self, pass: &Pass<'_>, stretch: Stretch) -> Result<()> {
        let budget = pass.relation().budget();
        let wanted =
            (length(&stretch.ranks) / self.reach.get()).saturating_mul(LANDMARKS_IN_REACH).min(MOST_NEW_LANDMARKS);
        // The rows whose positions have the least hashes are a sample that no pattern in the file can spoil.
        let lot = |row: SortRow| (Identity::Word(row.row).hash(0), row.row);
        let mut sample = Shortlist::new(wanted as usize, budget.size() / LANDMARK_SHARE, |a, b| lot(a).cmp(&lot(b)));
        pass.expect(3);
        self.each_row(pass, &stretch, &mut |row| sample.offer(row)).await?;
        let mut sample = sample.into_sorted();
        if sample.is_empty() {
            return Err(InspectError::FileChanged);
        }
        sample.sort_unstable_by(|a, b| self.ranking.compare(a.get(), b.get()));

        let mut counts = vec![0u64; sample.len() + 1];
        let mut count = |row: SortRow| {
            counts[sample.partition_point(|landmark| self.ranking.compare(landmark.get(), row).is_lt())] += 1
        };
        self.each_row(pass, &stretch, &mut count).await?;
        let ranks = counts.into_iter().scan(stretch.ranks.start, |rank, count| {
            *rank += count;
            Some(*rank)
        });
        self.remember(budget, &stretch, ranks.zip(sample));
        Ok(())
    }

    /// If the old landmarks take too much room, only those at the ends of the stretch in hand stay.
    fn remember(&self, budget: &Budget, stretch: &Stretch, new: impl IntoIterator<Item = (u64, HeldRow)>) {
        let mut landmarks = self.landmarks.borrow_mut();
        if landmarks.values().map(HeldRow::size).sum::<u64>() > budget.size() / LANDMARK_SHARE {
            landmarks.retain(|rank, _| [stretch.ranks.start, stretch.ranks.end].contains(rank));
        }
        landmarks.extend(new);
    }
}
