//! Going through all rows, or all matches, as often as a sort, a profile or a check needs.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use roaring::RoaringTreemap;

use super::levels::{Slot, Slots};
use super::per_entry::PerEntry;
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

pub struct Pass<'a> {
    relation: &'a dyn Relation,
    /// `None` for all rows.
    rows: Option<Rc<RoaringTreemap>>,
    task: &'a dyn Task,
    finished: Cell<u64>,
    expected: Cell<u64>,
}

impl<'a> Pass<'a> {
    pub fn new(relation: &'a dyn Relation, rows: Option<Rc<RoaringTreemap>>, task: &'a dyn Task) -> Self {
        Self { relation, rows, task, finished: 0.into(), expected: 0.into() }
    }

    pub fn relation(&self) -> &'a dyn Relation {
        self.relation
    }

    pub fn len(&self) -> u64 {
        self.rows.as_ref().map_or(self.relation.rows(), |rows| rows.len())
    }

    /// Has later passes go through these rows only.
    pub fn narrow(&mut self, rows: RoaringTreemap) {
        self.rows = Some(Rc::new(rows));
    }

    /// Lets the progress count on this many more passes.
    pub fn expect(&self, passes: u64) {
        self.expected.set(self.finished.get() + passes);
    }

    async fn report(&self, row: u64) {
        let total = self.relation.rows();
        let finished = self.finished.get();
        let passes = self.expected.get().max(finished + 1);
        self.task.progress(finished.saturating_mul(total).saturating_add(row), passes.saturating_mul(total)).await;
    }

    /// Its rows, some at a time.
    pub fn steps(&self) -> impl Iterator<Item = RowSet> {
        let total = self.relation.rows();
        let mut matches = self.rows.as_ref().map(|rows| (rows, rows.iter()));
        let step = move |start: u64| {
            let span = start..total.min(start + STEP_ROWS);
            let Some((rows, iterator)) = &mut matches else { return span.into() };
            match rows.range_cardinality(span.clone()) {
                all if all == length(&span) => span.into(),
                some => {
                    iterator.advance_to(start);
                    iterator.take(some as usize).collect()
                }
            }
        };
        (0..total.div_ceil(STEP_ROWS)).map(|index| index * STEP_ROWS).map(step).filter(|rows: &RowSet| !rows.is_empty())
    }

    pub async fn each_batch(&self, leaf: usize, visit: &mut dyn FnMut(&Batch)) -> Result<()> {
        for mut rows in self.steps() {
            let mut stream = BatchStream::coded(self.relation, leaf, rows.clone());
            while let Some((batch, count)) = stream.next().await? {
                visit(&batch);
                self.report(rows.take(count).first().unwrap_or(0)).await;
            }
        }
        self.finished.update(|passes| passes + 1);
        Ok(())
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
        self.words = self.per_entry.map(&self.batch, |value| self.keying.word(value));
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
        if self.slots.at(&self.batch, self.row - 1) != Slot::Value {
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
