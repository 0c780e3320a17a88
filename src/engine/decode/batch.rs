//! The levels and present values of some rows of one stored column.

use super::values::Values;
use crate::engine::format::{Schema, ValueKind};
use crate::engine::io::{Account, Charge};

pub struct Batch {
    /// Empty unless the column is repeated.
    pub repetitions: Vec<i16>,
    /// Empty if the column is required.
    pub definitions: Vec<i16>,
    pub values: Values,
    pub levels: usize,
    pub charge: Charge,
}

impl Batch {
    pub fn new(kind: &ValueKind, account: &Account) -> Self {
        Self {
            repetitions: Vec::new(),
            definitions: Vec::new(),
            values: Values::new(kind),
            levels: 0,
            charge: account.open(),
        }
    }

    /// Each definition level, with its value if it is `present`.
    pub fn entries(&self, present: i16) -> impl Iterator<Item = (i16, Option<&[u8]>)> {
        let mut values = self.values.iter();
        (0..self.levels).map(move |level| {
            let definition = self.definitions.get(level).copied().unwrap_or(0);
            (definition, if definition == present { values.next() } else { None })
        })
    }

    /// Keeps the first `levels`, and all values.
    pub fn truncate_levels(&mut self, levels: usize) {
        for kind in [&mut self.repetitions, &mut self.definitions] {
            self.charge.remove((kind.len().saturating_sub(levels) * size_of::<i16>()) as u64);
            kind.truncate(levels);
        }
        self.levels = levels;
    }
}

/// The room that one level takes, apart from the bytes of a variable-length value.
///
/// The keys that lead to a nested value count too, since they are spelled again for each.
pub fn level_cost(schema: &Schema, leaf: usize) -> u64 {
    let leaf = &schema.leaves[leaf];
    let nodes = std::iter::successors(Some(&schema.nodes[leaf.node]), |node| Some(&schema.nodes[node.parent?]));
    let keys: usize = nodes.filter(|node| node.depth > 1).map(|node| node.name.len()).sum();
    (2 * size_of::<i16>() + leaf.kind.width().unwrap_or(size_of::<u32>()) + keys) as u64
}
