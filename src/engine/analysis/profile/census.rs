//! The first pass: exact counts, until it is clear that they will not fit.

use serde::{Deserialize, Serialize};

use super::counts::{CountList, Counts, identity};
use super::digest::Digest;
use super::lookalikes::find_lookalikes;
use crate::engine::Result;
use crate::engine::io::Budget;
use crate::engine::scan::{Chore, Pass, Pending};
use crate::engine::value::{Keying, ValueKey};

/// With this many values counted, the table still fits the processor's cache, and their recurrence tells how many more
/// there are. Of skewed values it tells too few, so it is asked again whenever they have doubled.
const TELLING_VALUES: u64 = 28_000;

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
    /// Empty once there is a digest.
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
            if let Some(digest) = share.digest {
                census.give_up_counts();
                census.digest.iter_mut().for_each(|own| own.merge(&census.keying, &digest));
            }
            share.counts.iter().for_each(|(key, times)| census.add(key, times));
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
        if let Some(digest) = &mut self.digest {
            digest.add_all(&self.keying, &[(key, times)]);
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
        if self.digest.is_none() {
            let counts = std::mem::replace(&mut self.counts, Counts::new(&self.budget));
            let lookalikes = find_lookalikes(&self.keying, &counts);
            let digest = self.digest.insert(Digest::new(&self.keying, self.look.likely_ends, lookalikes));
            counts.iter(&self.keying).for_each(|(key, times)| digest.add_all(&self.keying, &[(key, times)]));
        }
    }
}

impl Chore for FirstLook {
    const NAME: &'static str = "FirstLook";

    type Outcome = Share;

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Share> {
        Box::pin(async move {
            let mut census = Census::new(pass, self.clone())?;
            let keying = census.keying.clone();
            let mut add = |keys: &[(ValueKey, u64)]| match &mut census.digest {
                Some(digest) => digest.add_all(&census.keying, keys),
                None => keys.iter().for_each(|(key, times)| census.add(*key, *times)),
            };
            let nulls = pass.each_key(self.leaf, &keying, &mut add).await?;
            let Census { counts, digest, unused_capacity, .. } = census;
            Ok(Share { nulls, counts: counts.list(&keying), digest, unused_capacity })
        })
    }
}
