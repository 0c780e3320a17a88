//! A number for each distinct value, in a table that stays within its part of the budget.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use hashbrown::HashTable;

use crate::engine::io::{Budget, Charge};
use crate::engine::value::compare_bytes;

const LENGTH: usize = size_of::<u32>();
/// A slot and its control byte, in a table that is at most seven eighths full.
const SLOT_BYTES: usize = (size_of::<Held>() + 1) * 8 / 7;
/// The arena is charged again whenever it has grown this much.
const CHARGE_STEP: usize = 256 << 10;
/// More bytes go to the library's hash, which takes several words at once.
const LONGEST_MIXED: usize = 96;

/// What tells a value from all others. The keys of one table are all of one form.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Identity<'a> {
    Word(u64),
    Bytes(&'a [u8]),
}

/// The finalizer of SplitMix64. Hash libraries multiply to 128 bits, which wasm cannot do in one step.
#[inline(always)]
fn mix(word: u64) -> u64 {
    let word = (word ^ word >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    word ^ word >> 31
}

/// A word at a time. The last overlaps the one before.
#[inline(always)]
fn mix_bytes(bytes: &[u8], seed: u64) -> u64 {
    let start = mix(seed ^ bytes.len() as u64);
    let Some(last) = bytes.last_chunk() else {
        return mix(start ^ bytes.iter().fold(0, |word, byte| word << 8 | u64::from(*byte)));
    };
    let words = bytes[..bytes.len() - 1].as_chunks().0.iter().chain([last]);
    words.fold(start, |hash, word| mix(hash ^ u64::from_le_bytes(*word)))
}

impl Identity<'_> {
    #[inline(always)]
    pub fn hash(self, seed: u64) -> u64 {
        match self {
            Self::Word(word) => mix(word ^ mix(seed)),
            Self::Bytes(bytes) if bytes.len() <= LONGEST_MIXED => mix_bytes(bytes, mix(seed)),
            Self::Bytes(bytes) => FixedState::with_seed(seed).hash_one(bytes),
        }
    }
}

#[derive(Clone, Copy)]
struct Held {
    /// A word, or else half of a hash above the offset of the bytes in the arena.
    key: u64,
    number: u64,
}

pub struct KeyTable {
    slots: HashTable<Held>,
    /// Keys of bytes, each after its length. Empty for words.
    arena: Vec<u8>,
    room: usize,
    charge: Charge,
}

fn bytes_at(arena: &[u8], key: u64) -> &[u8] {
    let (len, rest) = arena[key as u32 as usize..].split_first_chunk().expect("each key follows its length");
    &rest[..u32::from_le_bytes(*len) as usize]
}

fn identity(arena: &[u8], held: Held) -> Identity<'_> {
    if arena.is_empty() { Identity::Word(held.key) } else { Identity::Bytes(bytes_at(arena, held.key)) }
}

/// Where a key goes in the table. It needs no look at the arena.
#[inline(always)]
fn place(key: u64, is_word: bool) -> u64 {
    if is_word { Identity::Word(key).hash(0) } else { key >> 32 | key >> 32 << 32 }
}

impl KeyTable {
    /// It takes up to three quarters of the budget.
    pub fn new(budget: &Budget) -> Self {
        let room = (budget.size() / 4 * 3) as usize;
        Self { slots: HashTable::new(), arena: Vec::new(), room, charge: budget.account().open() }
    }

    /// For keys that cannot be told apart in any way but by holding them all.
    pub fn lift_limit(&mut self) {
        self.room = usize::MAX;
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// About how many keys like those so far it can hold.
    pub fn most_keys(&self) -> usize {
        let key_bytes = self.arena.len().div_ceil(self.len().max(1));
        let capacities =
            (3..usize::BITS - 4).map(|power| (7 << power) / 8).take_while(|slots| *slots <= self.room / SLOT_BYTES);
        let most = |slots: usize| slots.min((self.room - slots * SLOT_BYTES).checked_div(key_bytes).unwrap_or(slots));
        capacities.map(most).max().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Identity<'_>, u64)> + Clone {
        self.slots.iter().map(|held| (identity(&self.arena, *held), held.number))
    }

    /// The number of a key that is there.
    #[inline(always)]
    pub fn get_mut(&mut self, key: Identity) -> Option<&mut u64> {
        let held = match key {
            Identity::Word(word) => self.slots.find_mut(place(word, true), |held| held.key == word),
            Identity::Bytes(bytes) => {
                let tag = key.hash(0);
                self.slots.find_mut(place(tag, false), |held| {
                    held.key >> 32 == tag >> 32 && compare_bytes(bytes_at(&self.arena, held.key), bytes).is_eq()
                })
            }
        };
        held.map(|held| &mut held.number)
    }

    /// Adds a key that is not there, and gives whether there was room. An empty table has room for any.
    #[inline(always)]
    pub fn insert(&mut self, key: Identity, number: u64) -> bool {
        let added = if let Identity::Bytes(bytes) = key { LENGTH + bytes.len() } else { 0 };
        let must_grow = self.slots.len() == self.slots.capacity();
        let slots = self.slots.capacity() * if must_grow { 2 } else { 1 };
        let needed = slots * SLOT_BYTES + self.arena.len() + added;
        if needed > self.room && !self.slots.is_empty() {
            return false;
        }
        if needed as u64 > self.charge.bytes() {
            // Only one large value can pass the room, and reading it has been charged already.
            _ = self.charge.set((needed + CHARGE_STEP).min(self.room) as u64);
        }
        let key = match key {
            Identity::Word(word) => word,
            Identity::Bytes(bytes) => {
                let offset = self.arena.len() as u64;
                self.arena.extend((bytes.len() as u32).to_le_bytes());
                self.arena.extend_from_slice(bytes);
                key.hash(0) >> 32 << 32 | offset
            }
        };
        self.add(Held { key, number });
        true
    }

    #[inline(always)]
    fn add(&mut self, held: Held) {
        let is_word = self.arena.is_empty();
        self.slots.insert_unique(place(held.key, is_word), held, |held| place(held.key, is_word));
    }

    /// Keeps the keys for which `keep` says so. It may change their numbers.
    pub fn retain(&mut self, keep: &mut dyn FnMut(Identity, &mut u64) -> bool) {
        let arena = &self.arena;
        let survivors =
            self.slots.drain().filter_map(|mut held| keep(identity(arena, held), &mut held.number).then_some(held));
        let mut survivors: Vec<_> = survivors.collect();
        if !self.arena.is_empty() {
            self.close_gaps(&mut survivors);
        }
        survivors.into_iter().for_each(|held| self.add(held));
    }

    fn close_gaps(&mut self, survivors: &mut [Held]) {
        survivors.sort_unstable_by_key(|held| held.key as u32);
        let mut end = 0;
        for held in survivors {
            let start = held.key as u32 as usize;
            let len = LENGTH + bytes_at(&self.arena, held.key).len();
            self.arena.copy_within(start..start + len, end);
            held.key = held.key >> 32 << 32 | end as u64;
            end += len;
        }
        self.arena.truncate(end);
    }
}
