//! Work on values that is done once for each entry of a dictionary, however often that is used.

use std::rc::{Rc, Weak};

use crate::engine::decode::{Batch, Values};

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
        let mut results = Vec::new();
        if let Some((entries, indices)) = batch.coded() {
            if self.entries.as_ptr() != Rc::as_ptr(entries) {
                self.entries = Rc::downgrade(entries);
                self.results.clear();
                entries.map_into(&mut self.results, &function);
            }
            results.extend(indices.iter().map(|index| self.results[*index as usize]));
        }
        batch.values.map_into(&mut results, &function);
        results
    }
}

/// Shows `visit` the present values of a batch, each with how many times it stands for. A value may come again.
#[inline(always)]
pub fn each_value(batch: &Batch, mut visit: impl FnMut(&[u8], u64)) {
    if let Some((entries, indices)) = batch.coded() {
        let mut uses = vec![0u32; entries.len()];
        indices.iter().for_each(|index| uses[*index as usize] += 1);
        for (index, times) in uses.into_iter().enumerate().filter(|(_, times)| *times > 0) {
            visit(entries.get(index).unwrap_or_default(), times.into());
        }
    }
    batch.values.for_each(|value| visit(value, 1));
}
