//! Rules out most rows whose key is alone, by their hashes and in two passes.

use std::ops::ControlFlow;

use roaring::RoaringTreemap;

use super::duplicates::key_of;
use super::pass::{KeyCursor, Pass};
use super::row_set::RowSet;
use crate::engine::Result;

/// The part of the room for the hashes that came again.
const AGAIN_SHARE: u64 = 16;
/// More bytes for a row would rule out hardly more.
const MOST_ROW_BYTES: u64 = 4;

/// A row, and the hash of its key.
type HashedRow = (u64, u64);

/// A Bloom filter with all the bits of a hash in one word, so that a look costs one miss of the cache.
struct Marks(Vec<u64>);

impl Marks {
    fn of_bytes(bytes: u64) -> Self {
        Self(vec![0; (bytes as usize / size_of::<u64>()).max(1)])
    }

    #[inline(always)]
    fn place(&mut self, hash: u64) -> (&mut u64, u64) {
        let word = ((hash >> 32) * self.0.len() as u64) >> 32;
        let bit = |shift: u32| 1u64.rotate_left(hash as u32 >> shift);
        (&mut self.0[word as usize], bit(0) | bit(6) | bit(12) | bit(18))
    }

    #[inline(always)]
    fn has(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        *word & bits == bits
    }

    /// Gives whether it had it already.
    #[inline(always)]
    fn add(&mut self, hash: u64) -> bool {
        let (word, bits) = self.place(hash);
        std::mem::replace(word, *word | bits) & bits == bits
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

/// The rows whose hash seems to be another's too.
pub async fn sieve(pass: &Pass<'_>, leaves: &[usize], seed: u64) -> Result<RoaringTreemap> {
    let budget = pass.relation().budget();
    let charge = budget.account().charge((budget.size() / 4 * 3).min(pass.len().saturating_mul(MOST_ROW_BYTES)))?;
    let mut again = Marks::of_bytes(charge.bytes() / AGAIN_SHARE);
    let mut seen = Marks::of_bytes(charge.bytes() - charge.bytes() / AGAIN_SHARE);
    pass.expect(2);
    let mut mark = |hashes: &[HashedRow]| {
        for (_, hash) in hashes {
            if seen.add(*hash) {
                again.add(*hash);
            }
        }
    };
    each_hash(pass, leaves, seed, &mut mark).await?;
    let mut suspects = RoaringTreemap::new();
    let mut collect = |hashes: &[HashedRow]| {
        for (row, hash) in hashes {
            if again.has(*hash) {
                _ = suspects.try_push(*row);
            }
        }
    };
    each_hash(pass, leaves, seed, &mut collect).await?;
    Ok(suspects)
}
