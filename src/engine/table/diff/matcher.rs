//! Pairs the rows of two sides by a key, in any order and without holding them all.
//!
//! First a sieve rules out most equal rows: it sums their prints in buckets, for one side and against the other, and a
//! bucket that comes to nothing has the same rows on both. Of the rest, the first side is held a block at a time, and
//! the second is looked up in it.

use hashbrown::HashTable;
use roaring::RoaringTreemap;

use super::Sides;
use super::pairing::LeafPair;
use super::prints::{Print, add_column, prints};
use crate::engine::Result;
use crate::engine::io::{Budget, Charge, Stage, Task};
use crate::engine::scan::{Relation, RowSet};

/// The part of the budget that the sieve or a block takes, and the part for the prints of one step.
const TABLE_SHARE: u64 = 2;
const STEP_SHARE: u64 = 8;
/// A row of a block, apart from its columns: its key, its position, its link and its slot.
const HELD_ROW_BYTES: u64 = 16 + 8 + 4 + 10;
/// One round of the sieve reads about as much as this many blocks do.
const BLOCKS_IN_ROUND: u64 = 3;
/// Ends a chain of rows with the same key.
const NO_ROW: u32 = u32::MAX;

/// Some rows of each side.
pub type Rows = [RoaringTreemap; 2];

pub struct Matcher<'a> {
    pub sides: &'a Sides,
    pub key: &'a [LeafPair],
    /// The columns in which two rows with the same key may differ.
    pub values: Vec<&'a [LeafPair]>,
}

#[derive(Default)]
pub struct Found {
    pub same: u64,
    pub changed: Rows,
    /// For each of [`Matcher::values`].
    pub changes: Vec<u64>,
    pub alone: Rows,
}

/// Some rows, `most` at a time.
fn steps(rows: &RoaringTreemap, most: u64) -> impl Iterator<Item = RowSet> {
    let mut rows = rows.iter();
    std::iter::repeat_with(move || rows.by_ref().take(most as usize).collect::<RowSet>())
        .take_while(|rows| !rows.is_empty())
}

/// Some rows of one side, to be found by their keys.
struct Block {
    rows: Vec<u64>,
    keys: Vec<Print>,
    /// For each column that may differ, the short print of each row.
    values: Vec<Vec<u64>>,
    /// For each key, its first row that is still free.
    firsts: HashTable<u32>,
    /// For each row, the next with its key.
    links: Vec<u32>,
    _held: Charge,
}

impl Block {
    fn index(&mut self) {
        let Self { keys, firsts, links, .. } = self;
        *firsts = HashTable::with_capacity(keys.len());
        *links = vec![NO_ROW; keys.len()];
        for (place, key) in keys.iter().enumerate().rev() {
            match firsts.find_mut(key.short(), |first| keys[*first as usize] == *key) {
                Some(first) => links[place] = std::mem::replace(first, place as u32),
                None => _ = firsts.insert_unique(key.short(), place as u32, |first| keys[*first as usize].short()),
            }
        }
    }

    /// The place of a row with this key, which no later call gives again.
    #[inline(always)]
    fn take(&mut self, key: Print) -> Option<usize> {
        let mut entry = self.firsts.find_entry(key.short(), |first| self.keys[*first as usize] == key).ok()?;
        let place = *entry.get() as usize;
        match self.links[place] {
            NO_ROW => _ = entry.remove(),
            next => *entry.get_mut() = next,
        }
        Some(place)
    }
}

/// The rows of a step that found a partner, and the place of each partner in the block.
struct Hits {
    rows: RowSet,
    places: Vec<usize>,
}

impl Matcher<'_> {
    fn budget(&self) -> &Budget {
        self.sides[0].budget()
    }

    fn step_rows(&self) -> u64 {
        (self.budget().size() / STEP_SHARE / (2 * size_of::<Print>() as u64)).max(1)
    }

    fn held_row_bytes(&self) -> u64 {
        HELD_ROW_BYTES + 8 * self.values.iter().filter(|leaves| !leaves.is_empty()).count() as u64
    }

    fn block_rows(&self) -> u64 {
        (self.budget().size() / TABLE_SHARE / self.held_row_bytes()).max(1)
    }

    /// Rows with the same key are paired in their order.
    pub async fn compare(&self, mut rows: Rows, task: &dyn Task) -> Result<Found> {
        let total = rows[0].len();
        // Each round takes half of what is left of the progress bar.
        let mut percent = 0u64;
        for round in 0.. {
            let before = rows[0].len();
            if before.min(rows[1].len()) <= self.block_rows() * if round == 0 { 1 } else { BLOCKS_IN_ROUND } {
                break;
            }
            let percents = percent..percent.midpoint(100);
            percent = percents.end;
            self.sieve(&mut rows, round, &Stage { task, percents }).await?;
            if rows[0].len() > before - before / 4 {
                break;
            }
        }
        let mut found = Found { changes: vec![0; self.values.len()], ..Found::default() };
        let note = async |block: &Block, hits: &Hits| self.note_changes(block, hits, &mut found).await;
        let alone = self.join(0, rows, &Stage { task, percents: percent..100 }, note).await?;
        Ok(Found { same: total - alone[0].len() - found.changed[0].len(), alone, ..found })
    }

    /// Leaves the rows that may differ.
    async fn sieve(&self, rows: &mut Rows, round: u64, task: &dyn Task) -> Result<()> {
        let buckets = (self.budget().size() / TABLE_SHARE / size_of::<u128>() as u64).clamp(1, u32::MAX.into());
        let _held = self.budget().account().charge(buckets * size_of::<u128>() as u64)?;
        let mut sums = vec![0u128; buckets as usize];
        let bucket = |key: &Print| (((key.hash(round) >> 32) * buckets) >> 32) as usize;
        let total = 2 * (rows[0].len() + rows[1].len());
        let mut done = 0;
        for (side, sign) in [(0, 1), (1, u128::MAX)] {
            for step in steps(&rows[side], self.step_rows()) {
                task.progress(done, total).await;
                let mut row_prints = prints(self.sides, side, self.key, &step).await?;
                let places: Vec<_> = row_prints.iter().map(bucket).collect();
                for pair in self.values.iter().copied().flatten() {
                    add_column(self.sides, side, pair, &step, &mut row_prints).await?;
                }
                for (place, print) in places.into_iter().zip(row_prints) {
                    sums[place] = sums[place].wrapping_add(print.number().wrapping_mul(sign));
                }
                done += step.len();
            }
        }
        let is_open: Vec<_> = sums.into_iter().map(|sum| sum != 0).collect();
        if !is_open.contains(&true) {
            *rows = Rows::default();
        }
        for (side, rows) in rows.iter_mut().enumerate().filter(|_| is_open.contains(&false)) {
            let mut left = RoaringTreemap::new();
            for step in steps(rows, self.step_rows()) {
                task.progress(done, total).await;
                let keys = prints(self.sides, side, self.key, &step).await?;
                step.keeping(&keys.iter().map(|key| is_open[bucket(key)]).collect::<Vec<_>>()).append_to(&mut left);
                done += step.len();
            }
            *rows = left;
        }
        Ok(())
    }

    async fn hold(&self, side: usize, mut rows: RowSet) -> Result<Block> {
        let mut block = Block {
            _held: self.budget().account().charge((rows.len() * self.held_row_bytes()).min(self.budget().size()))?,
            rows: rows.iter().collect(),
            keys: Vec::with_capacity(rows.len() as usize),
            values: vec![Vec::new(); self.values.len()],
            firsts: HashTable::new(),
            links: Vec::new(),
        };
        while !rows.is_empty() {
            let step = rows.take(self.step_rows());
            block.keys.extend(prints(self.sides, side, self.key, &step).await?);
            for (leaves, held) in self.values.iter().zip(&mut block.values).filter(|(leaves, _)| !leaves.is_empty()) {
                held.reserve_exact(block.rows.len() - held.len());
                held.extend(prints(self.sides, side, leaves, &step).await?.into_iter().map(Print::short));
            }
        }
        block.index();
        Ok(block)
    }

    /// Holds the rows of one side, shows `visit` each pair, and gives the rows that found no partner.
    async fn join(
        &self,
        held_side: usize,
        rows: Rows,
        task: &dyn Task,
        mut visit: impl AsyncFnMut(&Block, &Hits) -> Result<()>,
    ) -> Result<Rows> {
        let other_side = 1 - held_side;
        let mut alone = rows.clone();
        let blocks = rows[held_side].len().div_ceil(self.block_rows());
        for (index, held_rows) in (0..).zip(steps(&rows[held_side], self.block_rows())) {
            let total = alone[other_side].len();
            if total == 0 {
                break;
            }
            let mut block = self.hold(held_side, held_rows).await?;
            let mut paired = Rows::default();
            for (done, step) in
                (0..).step_by(self.step_rows() as usize).zip(steps(&alone[other_side], self.step_rows()))
            {
                task.progress(index * total + done, blocks * total).await;
                let keys = prints(self.sides, other_side, self.key, &step).await?;
                let places: Vec<_> = keys.into_iter().map(|key| block.take(key)).collect();
                let rows = step.keeping(&places.iter().map(Option::is_some).collect::<Vec<_>>());
                let hits = Hits { rows, places: places.into_iter().flatten().collect() };
                visit(&block, &hits).await?;
                paired[held_side].extend(hits.places.iter().map(|place| block.rows[*place]));
                hits.rows.append_to(&mut paired[other_side]);
                if block.firsts.is_empty() {
                    break;
                }
            }
            alone.iter_mut().zip(paired).for_each(|(alone, paired)| *alone -= paired);
        }
        Ok(alone)
    }

    async fn note_changes(&self, block: &Block, hits: &Hits, found: &mut Found) -> Result<()> {
        let mut is_changed = vec![false; hits.places.len()];
        for (column, leaves) in self.values.iter().enumerate().filter(|(_, leaves)| !leaves.is_empty()) {
            let theirs = prints(self.sides, 1, leaves, &hits.rows).await?;
            for ((place, print), is_changed) in hits.places.iter().zip(theirs).zip(&mut is_changed) {
                let differs = block.values[column][*place] != print.short();
                found.changes[column] += u64::from(differs);
                *is_changed |= differs;
            }
        }
        for ((row, place), _) in
            hits.rows.iter().zip(&hits.places).zip(is_changed).filter(|(_, is_changed)| *is_changed)
        {
            found.changed[0].insert(block.rows[*place]);
            found.changed[1].insert(row);
        }
        Ok(())
    }

    fn by_key_alone(&self) -> Self {
        Self { sides: self.sides, key: self.key, values: Vec::new() }
    }

    /// Those of one side's `rows`, whose keys all differ, that have the key of any of the other side's `others`.
    pub async fn sharing_keys(
        &self,
        side: usize,
        rows: RoaringTreemap,
        others: &RoaringTreemap,
        task: &dyn Task,
    ) -> Result<RoaringTreemap> {
        let mut both = Rows::default();
        both[side] = rows.clone();
        both[1 - side] = others.clone();
        let alone = self.by_key_alone().join(1 - side, both, task, async |_, _| Ok(())).await?;
        Ok(rows - &alone[side])
    }

    /// For each of the first side's rows, in order, the one of the second side's that has its key.
    pub async fn partners(&self, rows: Rows, task: &dyn Task) -> Result<Vec<u64>> {
        let mut pairs = Vec::new();
        let note = async |block: &Block, hits: &Hits| {
            pairs.extend(hits.places.iter().map(|place| block.rows[*place]).zip(hits.rows.iter()));
            Ok(())
        };
        self.by_key_alone().join(0, rows, task, note).await?;
        pairs.sort_unstable();
        Ok(pairs.into_iter().map(|(_, second)| second).collect())
    }
}
