//! The payload budget. Work in hand is charged first, and the cache gets what is left.
//!
//! Each read has an [`Account`] of its own, and is refused only for what it holds itself.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::cache::{Cache, Key};
use crate::engine::Result;
use crate::model::InspectError;

/// A batch takes this part of the budget, which leaves room for its pages, its spelling and the cache.
const BATCHES_IN_BUDGET: u64 = 8;
/// What the cache spends on an entry. Without it, tiny pages would pile up without bound.
const BOOKKEEPING: u64 = 1 << 10;

#[derive(Clone)]
pub struct Budget(Rc<Ledger>);

struct Ledger {
    /// What batches and the cache are sized by.
    size: u64,
    /// The most that one read may hold. It is the size, until the user allows more.
    limit: Cell<u64>,
    /// What all reads hold together.
    charged: Cell<u64>,
    cache: RefCell<Cache>,
}

impl Budget {
    pub fn new(size: u64) -> Self {
        Self(Rc::new(Ledger { size, limit: size.into(), charged: 0.into(), cache: RefCell::default() }))
    }

    pub fn size(&self) -> u64 {
        self.0.size.min(self.limit())
    }

    pub fn limit(&self) -> u64 {
        self.0.limit.get()
    }

    /// Lets one value or page take this much. Batches and the cache stay as small as they were.
    pub fn set_limit(&self, limit: u64) {
        self.0.limit.set(limit);
        self.evict();
    }

    /// How many bytes to decode at a time. A page that takes more counts as large.
    pub fn batch(&self) -> u64 {
        self.size() / BATCHES_IN_BUDGET
    }

    pub fn account(&self) -> Account {
        Account(Rc::new(Holdings { budget: self.clone(), bytes: 0.into() }))
    }

    /// Caches an item whose charge has been [suspended](Charge::suspend), if there is room.
    pub fn keep(&self, key: Key, item: impl Any, bytes: u64, is_large: bool) {
        self.0.cache.borrow_mut().insert(key, Box::new(item), bytes + BOOKKEEPING, is_large);
        self.evict();
    }

    pub fn take<T: Any>(&self, key: Key) -> Option<T> {
        let item = self.0.cache.borrow_mut().remove(key)?;
        item.downcast().ok().map(|item| *item)
    }

    pub fn peek<T: Any, R>(&self, key: Key, look: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.cache.borrow().get(key)?.downcast_ref().map(look)
    }

    fn evict(&self) {
        let mut cache = self.0.cache.borrow_mut();
        let charged = self.0.charged.get();
        if cache.bytes() + charged <= self.size() {
            return;
        }
        // A page that had to be allowed would otherwise be decompressed again for each batch.
        let allowed = if self.limit() > self.size() { cache.bytes_above(self.size() / 2) } else { 0 };
        let capacity = self.limit().min(self.size() + allowed);
        cache.shrink_to(capacity.saturating_sub(charged));
    }
}

/// What one read holds.
#[derive(Clone)]
pub struct Account(Rc<Holdings>);

struct Holdings {
    budget: Budget,
    bytes: Cell<u64>,
}

impl Account {
    /// A charge of nothing, to grow.
    pub fn open(&self) -> Charge {
        Charge { account: Some(self.clone()), bytes: 0 }
    }

    /// Call before allocating.
    pub fn charge(&self, bytes: u64) -> Result<Charge> {
        let mut charge = self.open();
        charge.add(bytes).map(|()| charge)
    }

    /// How much more it could hold.
    pub fn free(&self) -> u64 {
        self.0.budget.limit().saturating_sub(self.0.bytes.get())
    }

    fn add(&self, bytes: u64) -> Result<()> {
        let budget = &self.0.budget;
        let needed = self.0.bytes.get().saturating_add(bytes);
        if needed > budget.limit() {
            return Err(InspectError::OverBudget { needed, budget: budget.limit() });
        }
        self.0.bytes.set(needed);
        budget.0.charged.update(|charged| charged + bytes);
        budget.evict();
        Ok(())
    }

    fn remove(&self, bytes: u64) {
        self.0.bytes.update(|held| held - bytes);
        self.0.budget.0.charged.update(|charged| charged - bytes);
    }
}

/// Bytes in use, given back on drop.
pub struct Charge {
    /// `None` while the cache answers for the bytes.
    account: Option<Account>,
    bytes: u64,
}

impl Charge {
    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn add(&mut self, bytes: u64) -> Result<()> {
        self.account.iter().try_for_each(|account| account.add(bytes))?;
        self.bytes += bytes;
        Ok(())
    }

    pub fn remove(&mut self, bytes: u64) {
        self.account.iter().for_each(|account| account.remove(bytes));
        self.bytes -= bytes;
    }

    pub fn set(&mut self, bytes: u64) -> Result<()> {
        self.remove(self.bytes.saturating_sub(bytes));
        self.add(bytes - self.bytes)
    }

    /// Takes the bytes off their account, for the cache to count. Gives how many they are.
    pub fn suspend(&mut self) -> u64 {
        if let Some(account) = self.account.take() {
            account.remove(self.bytes);
        }
        self.bytes
    }

    /// Puts suspended bytes on an account.
    pub fn resume(&mut self, account: &Account) -> Result<()> {
        account.add(self.bytes)?;
        self.account = Some(account.clone());
        Ok(())
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.suspend();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    fn key(offset: u64) -> Key {
        Key { file: 0, leaf: 0, offset, is_dictionary: false }
    }

    #[test]
    fn the_limit_is_inclusive_and_charges_are_given_back() {
        let account = Budget::new(100).account();
        let first = account.charge(60).unwrap();

        assert_eq!(account.charge(41).err(), Some(InspectError::OverBudget { needed: 101, budget: 100 }));
        assert!(account.charge(40).is_ok());
        drop(first);
        assert!(account.charge(100).is_ok());
    }

    #[test]
    fn one_read_is_not_refused_for_what_another_holds() {
        let budget = Budget::new(100);
        let _other = budget.account().charge(100).unwrap();

        assert!(budget.account().charge(100).is_ok());
    }

    #[test]
    fn the_cache_gives_way_to_work_and_gives_up_large_pages_last() {
        let budget = Budget::new(10 * MIB);
        budget.keep(key(1), "large", 3 * MIB, true);
        budget.keep(key(2), "old", 3 * MIB, false);
        budget.keep(key(3), "new", 3 * MIB, false);

        let _work = budget.account().charge(2 * MIB).unwrap();

        assert_eq!([1, 2, 3].map(|offset| budget.take(key(offset))), [Some("large"), None, Some("new")]);
    }

    #[test]
    fn an_allowance_keeps_the_page_that_needed_it_and_no_more() {
        let budget = Budget::new(10 * MIB);
        budget.set_limit(1000 * MIB);
        budget.keep(key(0), "allowed", 100 * MIB, true);
        (1..20).for_each(|offset| budget.keep(key(offset), "small", 4 * MIB, false));

        let kept: Vec<_> = (0..20).filter(|offset| budget.take::<&str>(key(*offset)).is_some()).collect();
        assert_eq!(kept, [0, 18, 19]);
    }
}
