//! The second pass: exact counts of the values that may be the commonest, and a histogram.

use serde::{Deserialize, Serialize};

use super::counts::{CountList, Counts, identity};
use super::digest::{bucket, hash};
use super::histogram::Binner;
use crate::engine::Result;
use crate::engine::scan::{Chore, Pass, Pending};
use crate::engine::value::{Keying, ValueKey};

#[derive(Clone, Serialize, Deserialize)]
pub struct SecondLook {
    pub leaf: usize,
    /// Whether the values of each bucket are counted. Empty if none are.
    pub suspects: Vec<bool>,
    /// Empty, and perhaps without steps.
    pub binner: Binner,
}

impl SecondLook {
    /// The counts are `None` if there are no suspects, or if even these do not fit.
    pub async fn take(&self, pass: &Pass<'_>, keying: &Keying) -> Result<(Option<Counts>, Binner)> {
        let mut binner = self.binner.clone();
        if !self.suspects.contains(&true) && !binner.has_steps() {
            return Ok((None, binner));
        }
        let shares = pass.share_out(self.leaf, self).await?;
        let mut counts = Counts::new(pass.relation().budget());
        let mut has_all = !self.suspects.is_empty();
        for (list, bins) in shares {
            binner.merge(keying, &bins);
            has_all &=
                list.is_some_and(|list| list.iter().all(|(key, times)| counts.add(identity(keying, key), times)));
        }
        Ok((has_all.then_some(counts), binner))
    }
}

impl Chore for SecondLook {
    const NAME: &'static str = "SecondLook";

    type Outcome = (Option<CountList>, Binner);

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Self::Outcome> {
        Box::pin(async move {
            let keying = Keying::of(&pass.relation().schema().leaf(self.leaf)?.kind);
            let mut counts = Counts::new(pass.relation().budget());
            let mut binner = self.binner.clone();
            let mut has_all = true;
            let mut add = |keys: &[(ValueKey, u64)]| {
                for &(key, times) in keys {
                    binner.add(&keying, key, times);
                    if !self.suspects.is_empty() && self.suspects[bucket(hash(&keying, key))] {
                        has_all &= counts.add(identity(&keying, key), times);
                    }
                }
            };
            pass.each_key(self.leaf, &keying, &mut add).await?;
            Ok((has_all.then(|| counts.list(&keying)), binner))
        })
    }
}
