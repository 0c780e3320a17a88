//! Rules out most rows whose key is alone, by their hashes.

use std::hint::black_box;
use std::ops::ControlFlow;

use roaring::RoaringTreemap;

use super::duplicates::key_of;
use super::key_table::Identity;
use super::pass::{KeyCursor, Pass};
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::io::Charge;

/// The hashes that came again get a quarter of a byte for each row, or else this part of the room.
const AGAIN_SHARE: u64 = 16;
const ROWS_TO_AGAIN_BYTE: u64 = 4;
const FETCHED_AT_ONCE: usize = 256;

/// A row, and the hash of its key.
type HashedRow = (u64, u64);

/// A Bloom filter with all the bits of a hash in one word, so that a look costs one miss of the cache.
struct Marks(Vec<u64>);

impl Marks {
    fn of_bytes(bytes: u64) -> Self {
        Self(vec![0; (bytes as usize / size_of::<u64>()).max(1)])
    }

    #[inline(always)]
    fn place(&self, hash: u64) -> (usize, u64) {
        let word = ((hash >> 32) * self.0.len() as u64) >> 32;
        let bit = |shift: u32| 1u64.rotate_left(hash as u32 >> shift);
        (word as usize, bit(0) | bit(6) | bit(12) | bit(18))
    }

    #[inline(always)]
    fn has(&self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        self.0[word] & bits == bits
    }

    /// Brings their words into the processor's cache. In so short a loop, many misses overlap.
    #[inline(never)]
    fn fetch(&self, hashes: &[HashedRow]) {
        black_box(hashes.iter().fold(0, |all, (_, hash)| all ^ self.0[self.place(*hash).0]));
    }

    /// Gives whether it had it already.
    #[inline(always)]
    fn add(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        let before = self.0[word];
        self.0[word] |= bits;
        before & bits == bits
    }
}

/// Shows `visit` some rows at a time. Looks at a large table then overlap.
async fn each_hash(pass: &Pass<'_>, leaves: &[usize], seed: u64, visit: &mut dyn FnMut(&[HashedRow])) -> Result<()> {
    let (mut joined, mut hashes) = (Vec::new(), Vec::new());
    let mut visit_run = |rows: &RowSet, cursors: &mut [KeyCursor]| {
        hashes.clear();
        for run in rows.runs() {
            for row in run {
                if let Some(key) = key_of(cursors, &mut joined) {
                    hashes.push((row, key.hash(seed)));
                }
            }
        }
        visit(&hashes);
        ControlFlow::Continue(())
    };
    pass.each_run(leaves, &mut visit_run).await.map(drop)
}

/// The hashes that seem to have come more than once.
pub struct Sieve {
    again: Marks,
    seed: u64,
    _held: Charge,
}

impl Sieve {
    pub async fn of(pass: &Pass<'_>, leaves: &[usize], seed: u64) -> Result<Self> {
        let budget = pass.relation().budget();
        let room = budget.size() / 4 * 3;
        let again_bytes = (room / AGAIN_SHARE).min(pass.len() / ROWS_TO_AGAIN_BYTE);
        // A byte for each row leaves one in a hundred suspected. More would only miss the processor's caches.
        let seen_bytes = (room - again_bytes).min(pass.len());
        let mut held = budget.account().charge(again_bytes + seen_bytes)?;
        let mut again = Marks::of_bytes(again_bytes);
        let mut seen = Marks::of_bytes(seen_bytes);
        let mut mark = |hashes: &[HashedRow]| {
            for hashes in hashes.chunks(FETCHED_AT_ONCE) {
                seen.fetch(hashes);
                for (_, hash) in hashes {
                    if seen.add(*hash) {
                        again.add(*hash);
                    }
                }
            }
        };
        each_hash(pass, leaves, seed, &mut mark).await?;
        held.set(again_bytes)?;
        Ok(Self { again, seed, _held: held })
    }

    #[inline(always)]
    pub fn suspects(&self, key: Identity) -> bool {
        self.again.has(key.hash(self.seed))
    }

    pub async fn suspected_rows(&self, pass: &Pass<'_>, leaves: &[usize]) -> Result<RoaringTreemap> {
        let mut rows = RoaringTreemap::new();
        let mut collect = |hashes: &[HashedRow]| {
            hashes.iter().filter(|(_, hash)| self.again.has(*hash)).for_each(|(row, _)| _ = rows.try_push(*row))
        };
        each_hash(pass, leaves, self.seed, &mut collect).await?;
        Ok(rows)
    }
}
