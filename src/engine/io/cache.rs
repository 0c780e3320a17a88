//! What is kept of pages between reads.

use std::any::Any;
use std::collections::HashMap;

use hashlink::LinkedHashMap;

/// An open page or dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    /// Tells apart the files that share a budget.
    pub file: u64,
    /// In a damaged file, columns of different types may claim the same offset.
    pub leaf: usize,
    pub offset: u64,
    pub is_dictionary: bool,
}

struct Entry {
    item: Box<dyn Any>,
    bytes: u64,
}

/// Gives up the least recently used first, but large pages last: getting back to the middle of one is slow.
#[derive(Default)]
pub struct Cache {
    small: LinkedHashMap<Key, Entry>,
    large: LinkedHashMap<Key, Entry>,
    /// Each column keeps one large page and one large dictionary.
    latest_large: HashMap<(usize, bool), Key>,
    bytes: u64,
}

impl Cache {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The bytes of the large pages that each hold more than `least`.
    pub fn bytes_above(&self, least: u64) -> u64 {
        self.large.values().map(|entry| entry.bytes).filter(|bytes| *bytes > least).sum()
    }

    pub fn insert(&mut self, key: Key, item: Box<dyn Any>, bytes: u64, is_large: bool) {
        self.remove(key);
        if is_large && let Some(earlier) = self.latest_large.insert((key.leaf, key.is_dictionary), key) {
            self.remove(earlier);
        }
        let entries = if is_large { &mut self.large } else { &mut self.small };
        entries.insert(key, Entry { item, bytes });
        self.bytes += bytes;
    }

    pub fn get(&self, key: Key) -> Option<&dyn Any> {
        self.small.get(&key).or_else(|| self.large.get(&key)).map(|entry| &*entry.item)
    }

    pub fn remove(&mut self, key: Key) -> Option<Box<dyn Any>> {
        let entry = self.small.remove(&key).or_else(|| self.large.remove(&key))?;
        self.bytes -= entry.bytes;
        Some(entry.item)
    }

    pub fn shrink_to(&mut self, bytes: u64) {
        while self.bytes > bytes
            && let Some((_, entry)) = self.small.pop_front().or_else(|| self.large.pop_front())
        {
            self.bytes -= entry.bytes;
        }
    }
}
