//! What is kept of values that are too many to count one by one. It is small, and digests can be merged.

use serde::{Deserialize, Serialize};

use super::counts::identity;
use super::figures::Figures;
use super::histogram::Binner;
use super::sketch::DistinctSketch;
use crate::engine::value::{Keying, ValueKey};
use crate::model::OwnedCell;

const BUCKETS: usize = 1 << 14;
/// The values of at most this many buckets are counted again, and of fewer if those would be too many values.
const MOST_SUSPECTS: usize = 256;
const MOST_RECOUNTED: u64 = 200_000;
/// A bucket stands out if it passes the usual by this many of the deviations that chance gives.
const DEVIATIONS: u64 = 6;

#[derive(Serialize, Deserialize)]
pub struct Digest {
    pub figures: Figures,
    pub sketch: DistinctSketch,
    /// By the ends that the statistics gave, which may turn out to be others.
    pub binner: Binner,
    /// Among the first values.
    pub lookalikes: Vec<[OwnedCell; 2]>,
    /// How many values had a hash of each. No value occurs more often than its bucket says.
    buckets: Vec<u64>,
}

#[inline(always)]
pub fn hash(keying: &Keying, key: ValueKey) -> u64 {
    /// Not that of the tables.
    const SEED: u64 = 1;
    identity(keying, key).hash(SEED)
}

#[inline(always)]
pub fn bucket(hash: u64) -> usize {
    hash as usize % BUCKETS
}

impl Digest {
    pub fn new(keying: &Keying, likely_ends: Option<[u64; 2]>, lookalikes: Vec<[OwnedCell; 2]>) -> Self {
        Self {
            figures: Figures::default(),
            sketch: DistinctSketch::default(),
            binner: likely_ends.map(|ends| Binner::between(keying, ends)).unwrap_or_default(),
            lookalikes,
            buckets: vec![0; BUCKETS],
        }
    }

    /// A short loop for each part keeps that part's state in registers.
    #[inline(never)]
    pub fn add_all(&mut self, keying: &Keying, keys: &[(ValueKey, u64)]) {
        let buckets = &mut self.buckets[..BUCKETS];
        for (key, times) in keys {
            let hash = hash(keying, *key);
            self.sketch.add(hash);
            buckets[bucket(hash)] += times;
        }
        for (key, times) in keys {
            self.figures.add(keying, *key, *times);
        }
        if self.binner.has_steps() {
            for (key, times) in keys {
                self.binner.add(keying, *key, *times);
            }
        }
    }

    pub fn merge(&mut self, keying: &Keying, other: &Self) {
        self.figures.merge(keying, &other.figures);
        self.sketch.merge(&other.sketch);
        self.binner.merge(keying, &other.binner);
        self.buckets.iter_mut().zip(&other.buckets).for_each(|(own, other)| *own += other);
        if self.lookalikes.is_empty() {
            self.lookalikes.clone_from(&other.lookalikes);
        }
    }

    /// No value in it occurs more often.
    pub fn most_times(&self) -> u64 {
        self.buckets.iter().copied().max().unwrap_or(0)
    }

    /// Whether each bucket may hold a common value, and how often a value in any other can occur.
    /// `None` if none stands out.
    pub fn suspects(&self) -> Option<(Vec<bool>, u64)> {
        let mut counts = self.buckets.clone();
        counts.sort_unstable();
        let usual = counts[BUCKETS / 2].max(1);
        let most = MOST_SUSPECTS.min((MOST_RECOUNTED / usual) as usize);
        let most_missed = counts[BUCKETS - 1 - most].max(usual + DEVIATIONS * (usual.isqrt() + 1));
        // A value lies on top of the others in its bucket, so only one that lifts it this far can be named.
        let is_promising = counts[BUCKETS - 1] - counts[0] > most_missed;
        is_promising.then(|| (self.buckets.iter().map(|count| *count > most_missed).collect(), most_missed))
    }
}
