//! The rows whose key recurs, exactly, however many keys there are.
//!
//! If the keys do not all fit the budget, a sieve of hashes first rules out most rows that are alone. The rest are
//! compared by their real keys, for one range of hashes at a time.

use std::ops::{ControlFlow, RangeInclusive};

use roaring::RoaringTreemap;

use super::key_table::{Identity, KeyTable};
use super::pass::{KeyCursor, Pass};
use super::row_set::RowSet;
use super::sieve::Sieve;
use crate::engine::Result;
use crate::engine::io::Budget;

/// In place of a key's first row, once that has been marked.
const RECURS: u64 = u64::MAX;
/// The sieve is used again as long as it rules out more than this part of the rows.
const WORTHWHILE_CUT: u64 = 4;
/// If none of so many keys recurs, the others will hardly do so either.
const TELLING_KEYS: usize = 28_000;
/// Not the table's own, which must stay spread out within one range.
const RANGE_SEED: u64 = 1;

#[derive(Default)]
pub struct Duplicates {
    pub rows: RoaringTreemap,
    /// How many different keys those have.
    pub values: u64,
}

/// Whether rows whose key is nothing but nulls repeat each other.
#[derive(Clone, Copy, PartialEq)]
pub enum NullKeys {
    Differ,
    Repeat,
}

type Visit<'a> = &'a mut dyn FnMut(u64, Identity) -> ControlFlow<()>;

pub async fn find_duplicates(pass: Pass<'_>, leaves: &[usize], null_keys: NullKeys) -> Result<Duplicates> {
    let mut nulls = RoaringTreemap::new();
    if null_keys == NullKeys::Repeat {
        nulls = rows_without_key(&pass, leaves).await?;
    }
    let mut found = find_recurring_keys(pass, leaves).await?;
    if nulls.len() > 1 {
        found.rows |= nulls;
        found.values += 1;
    }
    Ok(found)
}

async fn rows_without_key(pass: &Pass<'_>, leaves: &[usize]) -> Result<RoaringTreemap> {
    let mut found = RoaringTreemap::new();
    let mut visit_run = |rows: &RowSet, cursors: &mut [KeyCursor]| {
        for row in rows.iter() {
            if cursors.iter_mut().filter_map(KeyCursor::next_key).count() == 0 {
                _ = found.try_push(row);
            }
        }
        ControlFlow::Continue(())
    };
    pass.each_run(leaves, &mut visit_run).await?;
    Ok(found)
}

async fn find_recurring_keys(mut pass: Pass<'_>, leaves: &[usize]) -> Result<Duplicates> {
    if only_ascends(&pass, leaves).await? {
        return Ok(Duplicates::default());
    }
    let mut found = Duplicates::default();
    if fits_one_round(&pass, leaves, None, &mut found).await? {
        return Ok(found);
    }
    for seed in RANGE_SEED + 1.. {
        pass.expect(2);
        let sieve = Sieve::of(&pass, leaves, seed).await?;
        if fits_one_round(&pass, leaves, Some(&sieve), &mut found).await? {
            return Ok(found);
        }
        let before = pass.len();
        pass.narrow(sieve.suspected_rows(&pass, leaves).await?);
        if pass.len() > before - before / WORTHWHILE_CUT || pass.len() == before {
            break;
        }
    }
    let mut hashes = Some(0..=u64::MAX);
    while let Some(range) = hashes {
        let mut round = Round::new(pass.relation().budget(), range);
        each_key(&pass, leaves, None, &mut |row, key| round.see(row, key, &mut found)).await?;
        found.values += round.recurring();
        hashes = round.hashes.end().checked_add(1).map(|next| next..=u64::MAX);
    }
    Ok(found)
}

/// Compares all keys, or those that a sieve suspects. If they do not fit, only some of the rows are found.
async fn fits_one_round(
    pass: &Pass<'_>,
    leaves: &[usize],
    sieve: Option<&Sieve>,
    found: &mut Duplicates,
) -> Result<bool> {
    let mut round = Round::new(pass.relation().budget(), 0..=u64::MAX);
    let rows = pass.len();
    let mut see = |row, key: Identity| {
        let is_telling = sieve.is_none() && round.table.len() == TELLING_KEYS;
        if is_telling && found.rows.is_empty() && rows > round.table.most_keys() as u64 {
            return ControlFlow::Break(());
        }
        round.see_or_stop(row, key, found)
    };
    let has_seen_all = each_key(pass, leaves, sieve, &mut see).await?;
    found.values = if has_seen_all { round.recurring() } else { 0 };
    Ok(has_seen_all)
}

/// Ids often do, and then need no table at all.
async fn only_ascends(pass: &Pass<'_>, leaves: &[usize]) -> Result<bool> {
    let mut last_word = None;
    let mut last_bytes = Vec::new();
    let mut ascends = |_, key: Identity| {
        let is_above = match key {
            Identity::Word(word) => last_word.replace(word) < Some(word),
            Identity::Bytes(bytes) => {
                let is_above = *bytes > *last_bytes;
                bytes.clone_into(&mut last_bytes);
                is_above
            }
        };
        if is_above { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    each_key(pass, leaves, None, &mut ascends).await
}

/// One pass with real keys, of those whose hashes lie in a range.
struct Round {
    /// The first row of each key, or [`RECURS`].
    table: KeyTable,
    hashes: RangeInclusive<u64>,
}

impl Round {
    fn new(budget: &Budget, hashes: RangeInclusive<u64>) -> Self {
        Self { table: KeyTable::new(budget), hashes }
    }

    /// Stops if the key is new and there is no room for it.
    fn see_or_stop(&mut self, row: u64, key: Identity, found: &mut Duplicates) -> ControlFlow<()> {
        match self.table.get_mut(key).map(|first| std::mem::replace(first, RECURS)) {
            Some(first) => found.rows.extend([first, row].into_iter().filter(|row| *row != RECURS)),
            None if self.table.insert(key, row) => {}
            None => return ControlFlow::Break(()),
        }
        ControlFlow::Continue(())
    }

    /// Makes room by leaving the upper half of its range to a later round.
    fn see(&mut self, row: u64, key: Identity, found: &mut Duplicates) -> ControlFlow<()> {
        let hash = key.hash(RANGE_SEED);
        while self.hashes.contains(&hash) && self.see_or_stop(row, key, found).is_break() {
            let (start, end) = self.hashes.clone().into_inner();
            if start == end {
                self.table.lift_limit();
            }
            self.hashes = start..=start.midpoint(end);
            self.table.retain(&mut |key, _| self.hashes.contains(&key.hash(RANGE_SEED)));
        }
        ControlFlow::Continue(())
    }

    fn recurring(&self) -> u64 {
        self.table.iter().filter(|(_, first)| *first == RECURS).count() as u64
    }
}

/// Shows `visit` each row that has a value in any of the columns, with all of them as one key.
/// With a sieve, only those that it suspects.
async fn each_key(pass: &Pass<'_>, leaves: &[usize], sieve: Option<&Sieve>, visit: Visit<'_>) -> Result<bool> {
    let mut joined = Vec::new();
    let mut visit_run = |rows: &RowSet, cursors: &mut [KeyCursor]| {
        for run in rows.runs() {
            for row in run {
                if let Some(key) = key_of(cursors, &mut joined)
                    && sieve.is_none_or(|sieve| sieve.suspects(key))
                {
                    visit(row, key)?;
                }
            }
        }
        ControlFlow::Continue(())
    };
    pass.each_run(leaves, &mut visit_run).await
}

/// That of the next row, unless it is all null.
#[inline(always)]
pub fn key_of<'a>(cursors: &'a mut [KeyCursor], joined: &'a mut Vec<u8>) -> Option<Identity<'a>> {
    let [only] = cursors else { return join_keys(cursors, joined).then_some(Identity::Bytes(joined)) };
    let is_exact = only.is_exact();
    only.next_key().map(|key| if is_exact { Identity::Word(key.word) } else { Identity::Bytes(key.bytes) })
}

/// Writes the next row's keys so that no two rows that differ get the same bytes. Gives whether any is not null.
pub fn join_keys(cursors: &mut [KeyCursor], joined: &mut Vec<u8>) -> bool {
    joined.clear();
    for cursor in &mut *cursors {
        let is_exact = cursor.is_exact();
        let key = cursor.next_key();
        joined.push(key.is_some().into());
        match key {
            Some(key) if is_exact => joined.extend(key.word.to_be_bytes()),
            Some(key) => {
                joined.extend((key.bytes.len() as u32).to_be_bytes());
                joined.extend_from_slice(key.bytes);
            }
            None => {}
        }
    }
    joined.len() > cursors.len()
}
