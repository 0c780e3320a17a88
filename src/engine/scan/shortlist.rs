//! The first few of many rows in some order, held within a limit of bytes.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::engine::value::ValueKey;

/// A row with its value of the sort column.
#[derive(Clone, Copy)]
pub struct SortRow<'a> {
    /// `None` for null.
    pub key: Option<ValueKey<'a>>,
    pub row: u64,
}

/// A [`SortRow`] that outlives its batch.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeldRow {
    word: Option<u64>,
    bytes: Box<[u8]>,
    pub row: u64,
}

impl HeldRow {
    fn of(SortRow { key, row }: SortRow) -> Self {
        Self { word: key.map(|key| key.word), bytes: key.map(|key| key.bytes.into()).unwrap_or_default(), row }
    }

    #[inline(always)]
    pub fn get(&self) -> SortRow<'_> {
        SortRow { key: self.word.map(|word| ValueKey { word, bytes: &self.bytes }), row: self.row }
    }

    pub fn size(&self) -> u64 {
        (size_of::<Self>() + self.bytes.len()) as u64
    }
}

/// Takes up to twice what it may keep, and then drops the worse half in one go.
pub struct Shortlist<Compare> {
    compare: Compare,
    most_rows: usize,
    room: u64,
    rows: Vec<HeldRow>,
    bytes: u64,
    /// The last that was kept when others were dropped. No row after it can be among the first.
    cutoff: Option<HeldRow>,
}

impl<Compare: Fn(SortRow, SortRow) -> Ordering> Shortlist<Compare> {
    /// Keeps `most_rows`, or as many as fit half of `room`, but at least one.
    pub fn new(most_rows: usize, room: u64, compare: Compare) -> Self {
        Self { compare, most_rows: most_rows.max(1), room, rows: Vec::new(), bytes: 0, cutoff: None }
    }

    #[inline(always)]
    pub fn offer(&mut self, row: SortRow) {
        if self.cutoff.as_ref().is_none_or(|cutoff| (self.compare)(row, cutoff.get()).is_lt()) {
            self.add(row);
        }
    }

    /// `None` while no row was dropped.
    #[inline(always)]
    pub fn cutoff(&self) -> Option<SortRow<'_>> {
        self.cutoff.as_ref().map(HeldRow::get)
    }

    fn add(&mut self, row: SortRow) {
        let row = HeldRow::of(row);
        self.bytes += row.size();
        self.rows.push(row);
        if self.rows.len() / 2 >= self.most_rows || self.bytes > self.room {
            self.halve();
        }
    }

    fn halve(&mut self) {
        let last = (self.rows.len().div_ceil(2) - 1).min(self.most_rows - 1);
        self.rows.select_nth_unstable_by(last, |a, b| (self.compare)(a.get(), b.get()));
        self.rows.truncate(last + 1);
        self.cutoff = self.rows.last().cloned();
        self.bytes = self.rows.iter().map(HeldRow::size).sum();
    }

    /// The very first rows, in order and with none missing between them.
    pub fn into_sorted(mut self) -> Vec<HeldRow> {
        self.rows.sort_unstable_by(|a, b| (self.compare)(a.get(), b.get()));
        self.rows
    }
}
