//! The first pass: exact counts, until it is clear that they will not fit. Then only the favourites are counted on:
//! the values that were the commonest so far.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::counts::{CountList, Counts, identity};
use super::digest::Digest;
use super::lookalikes::find_lookalikes;
use crate::engine::Result;
use crate::engine::io::Budget;
use crate::engine::scan::{Chore, Identity, Pass, Pending};
use crate::engine::value::{Keying, ValueKey};

/// With this many values counted, the table still fits the processor's cache, and their recurrence tells how many more
/// there are. Of skewed values it tells too few, so it is asked again whenever they have doubled.
const TELLING_VALUES: u64 = 28_000;
const FAVOURITES: usize = 64;
/// Chance alone hardly brings one of so many values this often.
const LEAST_FAVOURED: u64 = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct FirstLook {
    pub leaf: usize,
    /// The words of the least and the greatest value, by the statistics.
    pub likely_ends: Option<[u64; 2]>,
    /// Those of all shares.
    pub rows: u64,
    /// Whether to give up the counts before they have filled their table.
    pub may_foresee: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Share {
    nulls: u64,
    counts: CountList,
    digest: Option<Digest>,
    /// If the counts were given up early: how many values they could have held.
    unused_capacity: Option<u64>,
}

pub struct Census {
    look: FirstLook,
    keying: Keying,
    budget: Budget,
    pub nulls: u64,
    /// Each is exact. The digest has all other values, if there are any.
    pub counts: Counts,
    pub digest: Option<Digest>,
    unused_capacity: Option<u64>,
    /// With how many values to foresee the rest next.
    telling_values: u64,
}

impl Census {
    fn new(pass: &Pass, look: FirstLook) -> Result<Self> {
        let budget = pass.relation().budget().clone();
        let keying = Keying::of(&pass.relation().schema().leaf(look.leaf)?.kind);
        let (counts, telling_values) = (Counts::new(&budget), TELLING_VALUES);
        Ok(Self { look, keying, counts, budget, nulls: 0, digest: None, unused_capacity: None, telling_values })
    }

    pub async fn take(pass: &Pass<'_>, look: &FirstLook) -> Result<Self> {
        let mut shares = pass.share_out(look.leaf, look).await?;
        // Counts go first, since lookalikes are sought among them when they give way to a digest.
        shares.sort_by_key(|share| share.digest.is_some());
        let mut census = Self::new(pass, FirstLook { may_foresee: false, ..look.clone() })?;
        for share in shares {
            census.nulls += share.nulls;
            census.unused_capacity = census.unused_capacity.or(share.unused_capacity);
            share.counts.iter().for_each(|(key, times)| census.add(key, times));
            if let Some(digest) = share.digest {
                // Any other value may hide in its digest.
                let keying = census.keying.clone();
                let favourites: BTreeSet<_> = share.counts.iter().map(|(key, _)| identity(&keying, key)).collect();
                census.keep_counting(&|value, _| favourites.contains(&value)).merge(&keying, &digest);
            }
        }
        Ok(census)
    }

    /// Whether the counts were given up for nothing.
    pub fn would_have_fitted(&self) -> bool {
        let distinct = self.digest.as_ref().map(|digest| digest.sketch.estimate());
        distinct.zip(self.unused_capacity).is_some_and(|(distinct, capacity)| distinct <= capacity)
    }

    #[inline(always)]
    fn add(&mut self, key: ValueKey, times: u64) {
        if self.digest.is_none() {
            let is_telling = self.look.may_foresee && self.counts.len() == self.telling_values;
            if !(is_telling && self.foresees_too_many()) && self.counts.add(identity(&self.keying, key), times) {
                return;
            }
            self.give_up_counts();
        }
        if let Some(digest) = &mut self.digest
            && !self.counts.add_known(identity(&self.keying, key), times)
        {
            digest.add_all(&self.keying, &[(key, times)]);
        }
    }

    #[inline(never)]
    fn add_all(&mut self, keys: &[(ValueKey, u64)]) {
        match &mut self.digest {
            None => keys.iter().for_each(|(key, times)| self.add(*key, *times)),
            Some(digest) if self.counts.len() == 0 => digest.add_all(&self.keying, keys),
            Some(digest) => {
                let mut others = keys.to_vec();
                others.retain(|(key, times)| !self.counts.add_known(identity(&self.keying, *key), *times));
                digest.add_all(&self.keying, &others);
            }
        }
    }

    /// By Chao's estimate from the values that were seen once and twice.
    #[inline(never)]
    fn foresees_too_many(&mut self) -> bool {
        self.telling_values *= 2;
        let unseen = self.counts.occurring(1).pow(2) / (2 * self.counts.occurring(2) + 1);
        let capacity = self.counts.capacity();
        self.unused_capacity = ((self.counts.len() + unseen).min(self.look.rows) > capacity).then_some(capacity);
        self.unused_capacity.is_some()
    }

    #[inline(never)]
    fn give_up_counts(&mut self) {
        let rarest = self.counts.count_at_rank(FAVOURITES).max(LEAST_FAVOURED);
        self.keep_counting(&|_, times| times > rarest);
    }

    /// Moves all other values to the digest.
    #[inline(never)]
    fn keep_counting(&mut self, is_kept: &dyn Fn(Identity, u64) -> bool) -> &mut Digest {
        let keying = &self.keying;
        let counts = std::mem::replace(&mut self.counts, Counts::new(&self.budget));
        let start = || Digest::new(keying, self.look.likely_ends, find_lookalikes(keying, &counts));
        let digest = self.digest.get_or_insert_with(start);
        for (key, times) in counts.iter(keying) {
            let value = identity(keying, key);
            if !(is_kept(value, times) && self.counts.add(value, times)) {
                digest.add_all(keying, &[(key, times)]);
            }
        }
        digest
    }
}

impl Chore for FirstLook {
    const NAME: &'static str = "FirstLook";

    type Outcome = Share;

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Share> {
        Box::pin(async move {
            let mut census = Census::new(pass, self.clone())?;
            let keying = census.keying.clone();
            let nulls = pass.each_key(self.leaf, &keying, &mut |keys| census.add_all(keys)).await?;
            let Census { counts, digest, unused_capacity, .. } = census;
            Ok(Share { nulls, counts: counts.list(&keying), digest, unused_capacity })
        })
    }
}
