//! How often each value occurs, for as many values as fit the budget.

use serde::{Deserialize, Serialize};

use crate::engine::io::Budget;
use crate::engine::scan::{Identity, KeyTable};
use crate::engine::value::{Keying, ValueKey};

pub struct Counts(KeyTable);

#[inline(always)]
pub fn identity<'a>(keying: &Keying, key: ValueKey<'a>) -> Identity<'a> {
    if keying.is_exact() { Identity::Word(key.word) } else { Identity::Bytes(key.bytes) }
}

impl Counts {
    pub fn new(budget: &Budget) -> Self {
        Self(KeyTable::new(budget))
    }

    pub fn len(&self) -> u64 {
        self.0.len() as u64
    }

    /// About how many values like those so far it can hold.
    pub fn capacity(&self) -> u64 {
        self.0.most_keys() as u64
    }

    /// Gives `false` for a new value that there is no room for.
    #[inline(always)]
    pub fn add(&mut self, value: Identity, times: u64) -> bool {
        self.add_known(value, times) || self.0.insert(value, times)
    }

    /// Gives `false` for any new value.
    #[inline(always)]
    pub fn add_known(&mut self, value: Identity, times: u64) -> bool {
        self.0.get_mut(value).map(|count| *count += times).is_some()
    }

    pub fn iter<'a>(&'a self, keying: &'a Keying) -> impl Iterator<Item = (ValueKey<'a>, u64)> + Clone {
        self.0.iter().map(|(identity, count)| match identity {
            Identity::Word(word) => (ValueKey { word, bytes: &[] }, count),
            Identity::Bytes(bytes) => (keying.key(bytes), count),
        })
    }

    /// How many values occur just this often.
    pub fn occurring(&self, times: u64) -> u64 {
        self.0.iter().filter(|(_, count)| *count == times).count() as u64
    }

    /// How often the value occurs that has this many before it, with the commonest first.
    pub fn count_at_rank(&self, rank: usize) -> u64 {
        let mut counts: Vec<_> = self.0.iter().map(|(_, count)| count).filter(|count| *count > 1).collect();
        counts.sort_unstable();
        counts.into_iter().nth_back(rank).unwrap_or(1)
    }

    pub fn list(&self, keying: &Keying) -> CountList {
        let mut list = CountList::default();
        for (key, count) in self.iter(keying) {
            list.entries.push((key.word, key.bytes.len() as u32, count));
            list.bytes.extend_from_slice(key.bytes);
        }
        list
    }
}

/// Counts on their way to another worker.
#[derive(Default, Serialize, Deserialize)]
pub struct CountList {
    /// The word of each key, the length of its bytes, and its count.
    entries: Vec<(u64, u32, u64)>,
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl CountList {
    pub fn iter(&self) -> impl Iterator<Item = (ValueKey<'_>, u64)> {
        let mut rest = &self.bytes[..];
        self.entries.iter().map_while(move |&(word, len, count)| {
            Some((ValueKey { word, bytes: rest.split_off(..len as usize)? }, count))
        })
    }
}
