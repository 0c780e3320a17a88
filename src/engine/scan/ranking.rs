//! The order of rows by one column, and one pass over those that lie between two others in it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::errand::Chore;
use super::levels::Slots;
use super::pass::Pass;
use super::per_entry::PerEntry;
use super::relation::{Pending, Relation};
use super::row_set::RowSet;
use super::shortlist::{HeldRow, Shortlist, SortRow};
use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::io::length;
use crate::engine::value::{Keying, ValueKey};
use crate::model::SortOrder;

pub struct Ranking {
    pub order: SortOrder,
    keying: Keying,
}

impl Ranking {
    pub fn new(relation: &dyn Relation, order: SortOrder) -> Result<Self> {
        Ok(Self { order, keying: Keying::of(&relation.schema().leaf(order.leaf)?.kind) })
    }

    #[inline(always)]
    pub fn compare(&self, a: SortRow, b: SortRow) -> Ordering {
        let by_value = match (a.key, b.key) {
            (Some(a), Some(b)) if self.order.is_descending => self.keying.compare(b, a),
            (Some(a), Some(b)) => self.keying.compare(a, b),
            (a, b) => a.is_none().cmp(&b.is_none()),
        };
        by_value.then(a.row.cmp(&b.row))
    }

    /// Shows `visit` the rows between two, in no order. If it gives a word, rows whose words come after that may be
    /// left out from then on, and so may nulls.
    pub async fn each_row(
        &self,
        pass: &Pass<'_>,
        [after, before]: [Option<SortRow<'_>>; 2],
        visit: &mut dyn FnMut(SortRow) -> Option<u64>,
    ) -> Result<()> {
        // With it, words ascend in the order.
        let flip = if self.order.is_descending { u64::MAX } else { 0 };
        let word_of = |end: Option<SortRow>| Some(end?.key?.word ^ flip);
        let first = word_of(after).unwrap_or(0);
        let mut last = word_of(before);
        let slots = Slots::of(pass.relation().schema(), self.order.leaf);
        let mut per_entry = PerEntry::default();
        let mut offer = |row: SortRow| {
            let is_inside = after.is_none_or(|after| self.compare(row, after).is_gt())
                && before.is_none_or(|before| self.compare(row, before).is_lt());
            is_inside.then(|| visit(row)).flatten().map(|word| word ^ flip)
        };
        let mut visit_batch = |batch: &Batch, rows: &RowSet| {
            let words = per_entry.words(batch, &self.keying);
            let mut places = places_within(&words, flip, first, last.unwrap_or(u64::MAX));
            if places.is_empty() && last.is_some() {
                return;
            }
            // The best rows of a column that is sorted the other way come last, and rule out the others.
            if words.last().map(|word| word ^ flip) < words.first().map(|word| word ^ flip) {
                places.reverse();
            }
            let (positions, nulls) = slots.split_rows(batch, rows);
            for place in places.into_iter().map(|place| place as usize) {
                let word = words[place];
                if last.is_none_or(|last| word ^ flip <= last) {
                    let bytes = self.keying.identity(batch.value(place).unwrap_or_default());
                    last = offer(SortRow { key: Some(ValueKey { word, bytes }), row: positions[place] }).or(last);
                }
            }
            if last.is_none() {
                nulls.into_iter().for_each(|row| _ = offer(SortRow { key: None, row }));
            }
        };
        pass.each_batch(self.order.leaf, &mut visit_batch).await
    }
}

#[inline(never)]
fn places_within(words: &[u64], flip: u64, first: u64, last: u64) -> Vec<u32> {
    let width = last.saturating_sub(first);
    let mut places = Vec::new();
    for (place, word) in words.iter().enumerate() {
        if (word ^ flip).wrapping_sub(first) <= width {
            places.push(place as u32);
        }
    }
    places
}

/// Gives the first rows after one, in order and with none missing, and whether no others follow them.
#[derive(Clone, Serialize, Deserialize)]
pub struct FirstRows {
    pub order: SortOrder,
    pub after: Option<HeldRow>,
    pub wanted: u64,
    /// The bytes that those of all shares may take.
    pub room: u64,
}

impl Chore for FirstRows {
    const NAME: &'static str = "FirstRows";

    type Outcome = (Vec<HeldRow>, bool);

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Self::Outcome> {
        Box::pin(async move {
            let ranking = Ranking::new(pass.relation(), self.order)?;
            let room = (self.room as f64 * length(&pass.span()) as f64 / pass.relation().rows() as f64) as u64;
            let held = room.min(self.wanted.saturating_mul(2 * size_of::<HeldRow>() as u64));
            let _held = pass.relation().budget().account().charge(held)?;
            let mut shortlist = Shortlist::new(self.wanted as usize, room, |a, b| ranking.compare(a, b));
            let mut offer = |row: SortRow| {
                shortlist.offer(row);
                Some(shortlist.cutoff()?.key?.word)
            };
            ranking.each_row(pass, [self.after.as_ref().map(HeldRow::get), None], &mut offer).await?;
            let are_all = shortlist.cutoff().is_none();
            Ok((shortlist.into_sorted(), are_all))
        })
    }
}
