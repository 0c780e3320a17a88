//! The dictionary that a writer would build for a chunk, and pages of indices into it.
//!
//! arrow-rs can only start a dictionary afresh for each sample, whose indices would then be too narrow.

use hashlink::DefaultHashBuilder;
use indexmap::IndexSet;

use crate::engine::decode::{Batch, Values};
use crate::engine::format::Leaf;

/// Packed values come in groups of this many, and shorter runs are packed too.
const GROUP: usize = 8;
/// Writers keep the header of a packed run to one byte.
const MOST_GROUPS: usize = 63;

#[derive(Default)]
pub struct TrialDictionary {
    entries: IndexSet<Box<[u8]>, DefaultHashBuilder>,
    /// As a dictionary page.
    plain: Vec<u8>,
}

impl TrialDictionary {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn page(&self) -> &[u8] {
        &self.plain
    }

    /// The index of each value. `None` once the page would pass `limit`.
    pub fn add(&mut self, values: &Values, limit: usize) -> Option<Vec<u32>> {
        let mut indices = Vec::with_capacity(values.len());
        for value in values.iter() {
            let index = match self.entries.get_index_of(value) {
                Some(index) => index,
                None if self.plain.len() + value.len() > limit => return None,
                None => {
                    if matches!(values, Values::Variable { .. }) {
                        self.plain.extend((value.len() as u32).to_le_bytes());
                    }
                    self.plain.extend(value);
                    self.entries.insert_full(value.into()).0
                }
            };
            indices.push(index as u32);
        }
        Some(indices)
    }

    /// A v1 page of the batch's levels and of these indices.
    pub fn data_page(&self, leaf: &Leaf, batch: &Batch, indices: &[u32]) -> Vec<u8> {
        let width = |max: usize| max.checked_ilog2().map_or(0, |log| log as usize + 1);
        let mut page = Vec::new();
        for (levels, max) in [(&batch.repetitions, leaf.max_repetition), (&batch.definitions, leaf.max_definition)] {
            if max > 0 {
                let runs = hybrid(&levels.iter().map(|level| *level as u32).collect::<Vec<_>>(), width(max as usize));
                page.extend((runs.len() as u32).to_le_bytes());
                page.extend(runs);
            }
        }
        let index_width = width(self.len().saturating_sub(1)).max(1);
        page.push(index_width as u8);
        page.extend(hybrid(indices, index_width));
        page
    }
}

/// Runs and packed groups, chosen as parquet-cpp chooses them.
fn hybrid(mut values: &[u32], width: usize) -> Vec<u8> {
    let starts_with_run = |values: &[u32]| {
        values.first_chunk::<GROUP>().is_some_and(|group| group.iter().all(|value| *value == group[0]))
    };
    let mut bytes = Vec::new();
    while let Some(&first) = values.first() {
        let len = if starts_with_run(values) {
            let len = values.iter().take_while(|value| **value == first).count();
            push_varint(&mut bytes, len << 1);
            bytes.extend(&first.to_le_bytes()[..width.div_ceil(8)]);
            len
        } else {
            let groups = values.chunks(GROUP).take(MOST_GROUPS).take_while(|group| !starts_with_run(group)).count();
            push_varint(&mut bytes, groups << 1 | 1);
            push_packed(&mut bytes, values.iter().copied().chain([0; GROUP]).take(groups * GROUP), width);
            values.len().min(groups * GROUP)
        };
        values = &values[len..];
    }
    bytes
}

fn push_varint(bytes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn push_packed(bytes: &mut Vec<u8>, values: impl Iterator<Item = u32>, width: usize) {
    let (mut pending, mut bits) = (0u64, 0);
    for value in values {
        pending |= u64::from(value) << bits;
        bits += width;
        while bits >= 8 {
            bytes.push(pending as u8);
            pending >>= 8;
            bits -= 8;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_formats_own_example_is_packed_and_a_run_follows() {
        let values: Vec<_> = (0..8).chain([5; 200]).collect();

        assert_eq!(hybrid(&values, 3), [0b11, 0b1000_1000, 0b1100_0110, 0b1111_1010, 0x90, 0x03, 5]);
    }
}
