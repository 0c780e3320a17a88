//! Going through all rows, or all matches, as often as a sort, a profile or a check needs.

use std::cell::Cell;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use roaring::RoaringTreemap;

use super::errand::{Chore, Errand, helpers_for, run_together, shares};
use super::levels::{Slot, Slots};
use super::per_entry::{KeyCounter, PerEntry, TakeKeys};
use super::relation::Relation;
use super::row_set::RowSet;
use super::stream::BatchStream;
use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::format::Schema;
use crate::engine::io::{Task, length};
use crate::engine::value::{Keying, ValueKey};
use crate::model::InspectError;

/// A step covers at most this many rows of the file.
const STEP_ROWS: u64 = 200_000;
/// For one row, about this many are decoded.
pub const PAGE_ROWS: u64 = 10_000;

pub struct Pass<'a> {
    relation: &'a dyn Relation,
    /// `None` for all rows.
    rows: Option<Rc<RoaringTreemap>>,
    /// It keeps to these.
    span: Range<u64>,
    task: &'a dyn Task,
    may_share: bool,
    finished: Cell<u64>,
    expected: Cell<u64>,
}

impl<'a> Pass<'a> {
    pub fn new(relation: &'a dyn Relation, rows: Option<Rc<RoaringTreemap>>, task: &'a dyn Task) -> Self {
        Self { relation, rows, span: 0..relation.rows(), task, may_share: true, finished: 0.into(), expected: 0.into() }
    }

    pub fn within(self, span: Range<u64>) -> Self {
        Self { span, ..self }
    }

    /// Without helpers.
    pub fn alone(self) -> Self {
        Self { may_share: false, ..self }
    }

    pub fn span(&self) -> Range<u64> {
        self.span.clone()
    }

    pub fn task(&self) -> &'a dyn Task {
        self.task
    }

    pub fn likely_ends(&self, leaf: usize) -> Option<[Vec<u8>; 2]> {
        self.rows.is_none().then(|| self.relation.likely_ends(leaf))?
    }

    /// Has a chore on one stored column done for all its rows, by as many workers as are worth it.
    pub async fn share_out<C: Chore>(&self, leaf: usize, chore: &C) -> Result<Vec<C::Outcome>> {
        let decoded_rows = self.len().saturating_mul(PAGE_ROWS).min(length(&self.span));
        let bytes = decoded_rows.saturating_mul(self.relation.row_bytes(leaf, 0));
        let helpers = if self.may_share { helpers_for(self.relation, bytes) } else { 0 };
        let errand = |span| Errand { chore: chore.clone(), span, rows: self.rows.clone() };
        let outcomes =
            run_together(self.relation, shares(self.span(), helpers).into_iter().map(errand).collect(), self).await;
        self.finished.update(|passes| passes + 1);
        outcomes
    }

    pub fn relation(&self) -> &'a dyn Relation {
        self.relation
    }

    pub fn len(&self) -> u64 {
        self.rows.as_ref().map_or(length(&self.span), |rows| rows.range_cardinality(self.span()))
    }

    /// Has later passes go through these rows only.
    pub fn narrow(&mut self, rows: RoaringTreemap) {
        self.rows = Some(Rc::new(rows));
    }

    /// Lets the progress count on this many more passes.
    pub fn expect(&self, passes: u64) {
        self.expected.set(self.finished.get() + passes);
    }

    pub async fn report(&self, row: u64) {
        self.progress(row.saturating_sub(self.span.start), length(&self.span)).await;
    }

    /// Its rows, some at a time.
    pub fn steps(&self) -> impl Iterator<Item = RowSet> {
        let mut matches = self.rows.as_ref().map(|rows| (rows, rows.iter()));
        let step = move |start: u64| {
            let span = start..self.span.end.min(start + STEP_ROWS);
            let Some((rows, iterator)) = &mut matches else { return span.into() };
            match rows.range_cardinality(span.clone()) {
                all if all == length(&span) => span.into(),
                some => {
                    iterator.advance_to(start);
                    iterator.take(some as usize).collect()
                }
            }
        };
        self.span().step_by(STEP_ROWS as usize).map(step).filter(|rows: &RowSet| !rows.is_empty())
    }

    pub async fn each_batch(&self, leaf: usize, visit: &mut dyn FnMut(&Batch, &RowSet)) -> Result<()> {
        for mut rows in self.steps() {
            let mut stream = BatchStream::coded(self.relation, leaf, rows.clone());
            while let Some((batch, count)) = stream.next().await? {
                let rows = rows.take(count);
                visit(&batch, &rows);
                self.report(rows.first().unwrap_or(0)).await;
            }
        }
        self.finished.update(|passes| passes + 1);
        Ok(())
    }

    /// Hands the present values of a stored column to `take`, and gives how many are null.
    pub async fn each_key<'k>(&self, leaf: usize, keying: &'k Keying, take: TakeKeys<'k>) -> Result<u64> {
        let slots = Slots::of(self.relation.schema(), leaf);
        let mut counter = KeyCounter::new(keying, take);
        let mut nulls = 0;
        let mut visit = |batch: &Batch, _: &RowSet| {
            nulls += slots.count_nulls(batch);
            counter.add(batch);
        };
        self.each_batch(leaf, &mut visit).await?;
        counter.flush();
        Ok(nulls)
    }

    /// Shows `visit` some rows at a time, with a cursor on each of these columns, which are not repeated.
    /// It must take one key from each for every row. Gives whether it has seen all.
    pub async fn each_run(
        &self,
        leaves: &[usize],
        visit: &mut dyn FnMut(&RowSet, &mut [KeyCursor]) -> ControlFlow<()>,
    ) -> Result<bool> {
        let mut cursors: Vec<_> = leaves.iter().map(|leaf| KeyCursor::new(self.relation, *leaf)).collect();
        for mut rows in self.steps() {
            cursors.iter_mut().for_each(|cursor| cursor.stream.set_rows(rows.clone()));
            while let Some(next) = rows.first() {
                self.report(next).await;
                let mut ready = rows.len();
                for cursor in &mut cursors {
                    ready = ready.min(cursor.refill().await?);
                }
                if visit(&rows.take(ready), &mut cursors).is_break() {
                    return Ok(false);
                }
            }
        }
        self.finished.update(|passes| passes + 1);
        Ok(true)
    }
}

/// The progress of one pass, as a part of that of all.
impl Task for Pass<'_> {
    fn progress(&self, done: u64, total: u64) -> LocalBoxFuture<'_, ()> {
        let finished = self.finished.get();
        let passes = self.expected.get().max(finished + 1);
        self.task.progress(finished.saturating_mul(total).saturating_add(done), passes.saturating_mul(total))
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.task.write(bytes)
    }
}

/// Gives the keys of one column, row by row.
pub struct KeyCursor<'a> {
    stream: BatchStream<'a>,
    keying: Keying,
    slots: Slots,
    per_entry: PerEntry<u64>,
    batch: Batch,
    /// Of the batch's present values.
    words: Vec<u64>,
    row: usize,
    value: usize,
}

impl<'a> KeyCursor<'a> {
    fn new(relation: &'a dyn Relation, leaf: usize) -> Self {
        let kind = &relation.schema().leaves[leaf].kind;
        Self {
            stream: BatchStream::coded(relation, leaf, RowSet::default()),
            keying: Keying::of(kind),
            slots: Slots::of(relation.schema(), leaf),
            per_entry: PerEntry::default(),
            batch: Batch::new(kind, &relation.budget().account()),
            words: Vec::new(),
            row: 0,
            value: 0,
        }
    }

    /// Gives how many rows are at hand, which is at least one.
    async fn refill(&mut self) -> Result<u64> {
        if self.row == self.batch.levels {
            let ended = || InspectError::Inconsistent("a column ends before its rows do".to_owned());
            (self.batch, _) = self.stream.next().await?.ok_or_else(ended)?;
            self.make_words();
        }
        Ok((self.batch.levels - self.row) as u64)
    }

    #[inline(never)]
    fn make_words(&mut self) {
        self.words = self.per_entry.words(&self.batch, &self.keying);
        self.row = 0;
        self.value = 0;
    }

    pub fn is_exact(&self) -> bool {
        self.keying.is_exact()
    }

    /// The next row's key. `None` for null.
    #[inline(always)]
    pub fn next_key(&mut self) -> Option<ValueKey<'_>> {
        self.row += 1;
        if self.words.len() < self.batch.levels && self.slots.at(&self.batch, self.row - 1) != Slot::Value {
            return None;
        }
        let index = self.value;
        self.value += 1;
        let bytes = if self.keying.is_exact() { &[] } else { self.keying.identity(self.batch.value(index)?) };
        Some(ValueKey { word: *self.words.get(index)?, bytes })
    }
}

/// Fails unless each row has just one value of each of these columns.
pub fn check_key_columns(schema: &Schema, leaves: &[usize]) -> Result<()> {
    for &leaf in leaves {
        let column = schema.leaf(leaf)?;
        if column.max_repetition > 0 {
            return Err(InspectError::Invalid(format!(
                "a row holds many values of “{}”, so rows cannot be compared by it",
                column.path
            )));
        }
    }
    Ok(())
}
