//! Counts each distinct value for as long as they all fit, and from then on only those that may be the commonest.
//!
//! When the table is full, every count is cut by the median, and the values with none left are dropped (Misra and
//! Gries). A value that is not in the table then occurs at most as often as all cuts together.

use super::sketch::DistinctSketch;
use crate::engine::io::Budget;
use crate::engine::scan::{Identity, KeyTable};
use crate::engine::value::{Keying, ValueKey};

const COMMONEST: usize = 10;
/// This many are counted again, exactly.
const CANDIDATES: usize = 256;
const MEDIAN_SAMPLE: usize = 1024;
/// Once it cannot hold all, a table of this part finds the common values too, and stays in the processor's cache.
const SHRINKING: usize = 16;

pub struct Counter<'a> {
    keying: &'a Keying,
    table: KeyTable,
    /// How often a value may occur that the table lacks.
    most_missed: u64,
    /// Of the dropped values. `None` while there are none.
    sketch: Option<DistinctSketch>,
}

impl<'a> Counter<'a> {
    pub fn new(budget: &Budget, keying: &'a Keying) -> Self {
        Self { keying, table: KeyTable::new(budget), most_missed: 0, sketch: None }
    }

    pub fn has_all(&self) -> bool {
        self.sketch.is_none()
    }

    #[inline(always)]
    fn identity<'k>(&self, key: ValueKey<'k>) -> Identity<'k> {
        if self.keying.is_exact() { Identity::Word(key.word) } else { Identity::Bytes(key.bytes) }
    }

    #[inline(always)]
    pub fn add(&mut self, key: ValueKey, times: u64) {
        let identity = self.identity(key);
        if let Some(count) = self.table.get_mut(identity) {
            return *count += times;
        }
        while !self.table.insert(identity, times) {
            self.cut_counts();
        }
    }

    #[inline(never)]
    fn cut_counts(&mut self) {
        if self.has_all() {
            self.table.shrink_room(SHRINKING);
        }
        let mut counts: Vec<_> = self.table.iter().take(MEDIAN_SAMPLE).map(|(_, count)| count).collect();
        counts.sort_unstable();
        let cut = counts[counts.len() / 2];
        self.most_missed += cut;
        let sketch = self.sketch.get_or_insert_default();
        self.table.retain(&mut |identity, count| {
            sketch.add(identity);
            *count = count.saturating_sub(cut);
            *count > 0
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = (ValueKey<'_>, u64)> + Clone {
        self.table.iter().map(|(identity, count)| match identity {
            Identity::Word(word) => (ValueKey { word, bytes: &[] }, count),
            Identity::Bytes(bytes) => (self.keying.key(bytes), count),
        })
    }

    pub fn distinct(&mut self) -> u64 {
        let Some(sketch) = &mut self.sketch else { return self.table.len() as u64 };
        self.table.iter().for_each(|(identity, _)| sketch.add(identity));
        sketch.estimate()
    }

    /// Keeps the likeliest of the commonest values, with counts of 0.
    pub fn prepare_recount(&mut self) {
        let mut counts: Vec<_> = self.table.iter().map(|(_, count)| count).collect();
        counts.sort_unstable_by(|a, b| b.cmp(a));
        let dropped = counts.get(CANDIDATES).copied().unwrap_or(0);
        self.most_missed += dropped;
        self.table.retain(&mut |_, count| std::mem::take(count) > dropped);
    }

    #[inline(always)]
    pub fn recount(&mut self, key: ValueKey, times: u64) {
        if self.table.len() > 0
            && let Some(count) = self.table.get_mut(self.identity(key))
        {
            *count += times;
        }
    }

    /// Those that are sure to be commoner than any value that the table lacks.
    pub fn commonest(&self) -> Vec<(ValueKey<'_>, u64)> {
        let mut commonest: Vec<(ValueKey, u64)> = Vec::new();
        for (key, count) in self.iter().filter(|(_, count)| *count > self.most_missed) {
            let is_ahead = |(other, times): &(ValueKey, u64)| {
                count.cmp(times).then_with(|| self.keying.compare(*other, key)).is_lt()
            };
            if !commonest.get(COMMONEST - 1).is_some_and(is_ahead) {
                commonest.insert(commonest.partition_point(is_ahead), (key, count));
                commonest.truncate(COMMONEST);
            }
        }
        commonest
    }
}
