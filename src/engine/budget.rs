//! The payload budget. Work in hand is charged first; the cache gets what is left.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};

use super::Result;
use super::file::ChunkId;
use super::read::{Dictionary, Page};
use crate::model::InspectError;

/// A page's chunk and offset. In a damaged file, chunks of different types may claim the same offset.
type Key = (ChunkId, u64);

/// What is kept of a page between reads.
pub enum Cached {
    Page(Page),
    Dictionary(Dictionary),
}

pub struct Budget {
    limit: Cell<u64>,
    charged: Cell<u64>,
    cache: RefCell<Cache>,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit: limit.into(), charged: 0.into(), cache: RefCell::default() }
    }

    pub fn limit(&self) -> u64 {
        self.limit.get()
    }

    pub fn set_limit(&self, limit: u64) {
        self.limit.set(limit);
        self.evict();
    }

    pub fn charged(&self) -> u64 {
        self.charged.get()
    }

    /// A charge of nothing, to grow.
    pub fn open(&self) -> Charge<'_> {
        Charge { budget: self, bytes: 0 }
    }

    /// Call before allocating.
    pub fn charge(&self, bytes: u64) -> Result<Charge<'_>> {
        let mut charge = self.open();
        charge.add(bytes).map(|()| charge)
    }

    /// Fails as [`Self::charge`] would, but holds and evicts nothing.
    pub fn check(&self, bytes: u64) -> Result<()> {
        match self.charged().saturating_add(bytes) {
            needed if needed > self.limit() => Err(InspectError::OverBudget { needed, budget: self.limit() }),
            _ => Ok(()),
        }
    }

    /// Caches what was made of a page, if there is room.
    pub fn keep(&self, key: Key, item: Cached, bytes: u64) {
        // Bookkeeping counts too, or tiny pages would pile up without bound.
        let bytes = bytes + 256;
        self.take(key);
        if self.check(bytes).is_ok() {
            self.cache.borrow_mut().insert(key, item, bytes);
            self.evict();
        }
    }

    pub fn take(&self, key: Key) -> Option<Cached> {
        self.cache.borrow_mut().remove(key)
    }

    pub fn peek<T>(&self, key: Key, look: impl FnOnce(&Cached) -> Option<T>) -> Option<T> {
        self.cache.borrow().items.get(&key).and_then(|entry| look(&entry.item))
    }

    fn evict(&self) {
        let mut cache = self.cache.borrow_mut();
        while cache.bytes + self.charged() > self.limit()
            && let Some((_, &oldest)) = cache.keys_by_age.first_key_value()
        {
            cache.remove(oldest);
        }
    }
}

/// Bytes in use, given back on drop.
pub struct Charge<'a> {
    budget: &'a Budget,
    bytes: u64,
}

impl Charge<'_> {
    pub fn add(&mut self, bytes: u64) -> Result<()> {
        self.budget.check(bytes)?;
        self.bytes += bytes;
        self.budget.charged.update(|charged| charged + bytes);
        self.budget.evict();
        Ok(())
    }

    pub fn set(&mut self, bytes: u64) -> Result<()> {
        if bytes > self.bytes {
            return self.add(bytes - self.bytes);
        }
        self.budget.charged.update(|charged| charged - (self.bytes - bytes));
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Charge<'_> {
    fn drop(&mut self) {
        self.budget.charged.update(|charged| charged - self.bytes);
    }
}

struct Entry {
    item: Cached,
    bytes: u64,
    age: u64,
}

#[derive(Default)]
struct Cache {
    items: HashMap<Key, Entry>,
    keys_by_age: BTreeMap<u64, Key>,
    bytes: u64,
    clock: u64,
}

impl Cache {
    fn insert(&mut self, key: Key, item: Cached, bytes: u64) {
        self.clock += 1;
        self.bytes += bytes;
        self.keys_by_age.insert(self.clock, key);
        self.items.insert(key, Entry { item, bytes, age: self.clock });
    }

    fn remove(&mut self, key: Key) -> Option<Cached> {
        let entry = self.items.remove(&key)?;
        self.keys_by_age.remove(&entry.age);
        self.bytes -= entry.bytes;
        Some(entry.item)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_limit_is_inclusive_and_charges_are_given_back() {
        let budget = Budget::new(100);
        let first = budget.charge(60).unwrap();

        assert_eq!(budget.charge(41).err(), Some(InspectError::OverBudget { needed: 101, budget: 100 }));
        assert!(budget.charge(40).is_ok());
        drop(first);
        assert!(budget.charge(100).is_ok());
    }
}
