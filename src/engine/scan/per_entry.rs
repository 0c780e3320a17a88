//! Work on values that is done once for each entry of a dictionary, however often that is used.

use std::rc::{Rc, Weak};

use parquet::basic::Type as Physical;

use crate::engine::decode::{Batch, Values};
use crate::engine::value::{Keying, ValueKey};

/// Keys are handed on this many at a time, which the processor's nearest cache holds.
const KEYS_AT_ONCE: usize = 512;

/// What one function gives for the entries of the last dictionary.
#[derive(Default)]
pub struct PerEntry<T> {
    /// Weak, so that the budget can still end its life.
    entries: Weak<Values>,
    results: Vec<T>,
}

impl<T: Copy> PerEntry<T> {
    /// What `function` gives for each present value of the batch. It must always be the same function.
    #[inline(always)]
    pub fn map(&mut self, batch: &Batch, function: impl Fn(&[u8]) -> T) -> Vec<T> {
        self.map_all(batch, &|values, results| values.map_into(results, &function))
    }

    /// As [`Self::map`], with a function that appends the results for many values.
    pub fn map_all(&mut self, batch: &Batch, function: &dyn Fn(&Values, &mut Vec<T>)) -> Vec<T> {
        let mut results = Vec::with_capacity(batch.present());
        if let Some((entries, indices)) = batch.coded() {
            if self.entries.as_ptr() != Rc::as_ptr(entries) {
                self.entries = Rc::downgrade(entries);
                self.results.clear();
                function(entries, &mut self.results);
            }
            let known = &self.results[..];
            results.extend(indices.iter().map(|index| known[*index as usize]));
        }
        function(&batch.values, &mut results);
        results
    }
}

impl PerEntry<u64> {
    pub fn words(&mut self, batch: &Batch, keying: &Keying) -> Vec<u64> {
        self.map_all(batch, &|values, words| append_words(keying, values, words))
    }
}

pub fn append_words(keying: &Keying, values: &Values, words: &mut Vec<u64>) {
    match values {
        Values::Fixed { data, .. } if keying.append_plain_words(data, words) => {}
        Values::Variable { data, edges } if keying.is_of_bytes() => {
            words.extend(edges.windows(2).map(|ends| Keying::word_of_bytes(&data[ends[0] as usize..ends[1] as usize])))
        }
        _ => values.map_into(words, &|value| keying.word(value)),
    }
}

/// Takes some keys, each with how many values it stands for. A key may come again.
pub type TakeKeys<'a> = &'a mut dyn FnMut(&[(ValueKey, u64)]);

/// Turns batches into keys. The uses of a dictionary's entries are added up until another dictionary comes.
pub struct KeyCounter<'a> {
    keying: &'a Keying,
    take: TakeKeys<'a>,
    entries: Option<Rc<Values>>,
    uses: Vec<u64>,
}

impl<'a> KeyCounter<'a> {
    pub fn new(keying: &'a Keying, take: TakeKeys<'a>) -> Self {
        Self { keying, take, entries: None, uses: Vec::new() }
    }

    #[inline(never)]
    pub fn add(&mut self, batch: &Batch) {
        if let Some((entries, indices)) = batch.coded() {
            if self.entries.as_ref().is_none_or(|last| !Rc::ptr_eq(last, entries)) {
                self.flush();
                self.uses = vec![0; entries.len()];
                self.entries = Some(entries.clone());
            }
            let uses = &mut self.uses[..];
            indices.iter().for_each(|index| uses[*index as usize] += 1);
        }
        match &batch.values {
            Values::Fixed { data, .. } if self.keying.kind().physical == Physical::BOOLEAN => self.add_booleans(data),
            values => self.hand_on(values, None),
        }
    }

    fn add_booleans(&mut self, values: &[u8]) {
        let trues = values.iter().filter(|value| **value != 0).count();
        for (value, times) in [(0, values.len() - trues), (1, trues)] {
            if times > 0 {
                (self.take)(&[(self.keying.key(&[value]), times as u64)]);
            }
        }
    }

    pub fn flush(&mut self) {
        if let Some(entries) = self.entries.take() {
            let uses = std::mem::take(&mut self.uses);
            self.hand_on(&entries, Some(&uses));
        }
    }

    #[inline(never)]
    fn hand_on(&mut self, values: &Values, uses: Option<&[u64]>) {
        let mut words = Vec::new();
        append_words(self.keying, values, &mut words);
        let mut keys = Vec::with_capacity(KEYS_AT_ONCE);
        for (first, words) in (0..).step_by(KEYS_AT_ONCE).zip(words.chunks(KEYS_AT_ONCE)) {
            keys.clear();
            keys.extend(words.iter().map(|word| (ValueKey { word: *word, bytes: &[] }, 1)));
            if !self.keying.is_exact() {
                for (index, (key, _)) in keys.iter_mut().enumerate() {
                    key.bytes = self.keying.identity(values.get(first + index).unwrap_or_default());
                }
            }
            if let Some(uses) = uses {
                keys.iter_mut().zip(&uses[first..]).for_each(|((_, times), uses)| *times = *uses);
                keys.retain(|(_, times)| *times > 0);
            }
            (self.take)(&keys);
        }
    }
}
