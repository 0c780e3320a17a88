//! The levels and present values of some rows of one stored column.

use std::ops::Range;
use std::rc::Rc;

use super::values::Values;
use crate::engine::format::{Schema, ValueKind};
use crate::engine::io::{Account, Charge};

pub struct Batch {
    /// Empty unless the column is repeated.
    pub repetitions: Vec<i16>,
    /// Empty if the column is required.
    pub definitions: Vec<i16>,
    /// The first present values, if they were asked for in this form. Writers abandon a dictionary, but never
    /// go back to one.
    pub codes: Option<Codes>,
    /// The other present values.
    pub values: Values,
    pub levels: usize,
    pub charge: Charge,
}

/// Values as places in one dictionary, so that a scan can look at each entry once.
#[derive(Default)]
pub struct Codes {
    /// `None` until there is an index. It has an entry for each.
    pub entries: Option<Rc<Values>>,
    pub indices: Vec<u32>,
}

impl Batch {
    pub fn new(kind: &ValueKind, account: &Account) -> Self {
        Self {
            repetitions: Vec::new(),
            definitions: Vec::new(),
            codes: None,
            values: Values::new(kind),
            levels: 0,
            charge: account.open(),
        }
    }

    /// The dictionary and the indices of the values that come before [`Self::values`].
    pub fn coded(&self) -> Option<(&Rc<Values>, &[u32])> {
        let codes = self.codes.as_ref()?;
        Some((codes.entries.as_ref()?, &codes.indices))
    }

    /// How many values it has.
    pub fn present(&self) -> usize {
        self.coded().map_or(0, |(_, indices)| indices.len()) + self.values.len()
    }

    /// The bytes held, apart from a dictionary.
    pub fn size(&self) -> u64 {
        let indices = self.codes.as_ref().map_or(0, |codes| size_of_val(&codes.indices[..]));
        let levels = size_of_val(&self.repetitions[..]) + size_of_val(&self.definitions[..]);
        (indices + levels) as u64 + self.values.size()
    }

    /// A present value, in either form.
    #[inline]
    pub fn value(&self, index: usize) -> Option<&[u8]> {
        let Some((entries, indices)) = self.coded() else { return self.values.get(index) };
        match indices.get(index) {
            Some(entry) => entries.get(*entry as usize),
            None => self.values.get(index - indices.len()),
        }
    }

    #[inline(always)]
    pub fn definition(&self, level: usize) -> i16 {
        self.definitions.get(level).copied().unwrap_or(0)
    }

    /// Each definition level, with its value if it is `present`.
    pub fn entries(&self, present: i16) -> impl Iterator<Item = (i16, Option<&[u8]>)> {
        let mut values = (0..).map_while(|index| self.value(index));
        let definitions = (0..self.levels).map(|level| self.definition(level));
        definitions.map(move |definition| (definition, if definition == present { values.next() } else { None }))
    }

    /// Keeps the first `levels`, and all values.
    pub fn truncate_levels(&mut self, levels: usize) {
        for kind in [&mut self.repetitions, &mut self.definitions] {
            self.charge.remove((kind.len().saturating_sub(levels) * size_of::<i16>()) as u64);
            kind.truncate(levels);
        }
        self.levels = levels;
    }

    /// Keeps these runs of its rows, which are in order.
    pub fn keep_rows(&mut self, runs: impl Iterator<Item = Range<usize>>, present: i16) {
        let mut place = RowStart::default();
        let mut levels = Vec::new();
        let mut values = Vec::new();
        for run in runs {
            let start = self.advance(place, run.start, present);
            place = self.advance(start, run.end, present);
            levels.push(start.level..place.level);
            values.push(start.value..place.value);
        }
        self.levels = levels.iter().map(Range::len).sum();
        keep_runs(&mut self.repetitions, &levels);
        keep_runs(&mut self.definitions, &levels);
        let coded = self.coded().map_or(0, |(_, indices)| indices.len());
        if let Some(codes) = &mut self.codes {
            keep_runs(&mut codes.indices, &values);
        }
        self.values
            .keep_runs(values.into_iter().map(|run| run.start.saturating_sub(coded)..run.end.saturating_sub(coded)));
    }

    /// Each of its rows.
    pub fn row_spans(&self, present: i16) -> impl Iterator<Item = Range<RowStart>> {
        let next =
            move |start: &RowStart| (start.level < self.levels).then(|| self.advance(*start, start.row + 1, present));
        std::iter::successors(next(&RowStart::default()).map(|end| RowStart::default()..end), move |row| {
            Some(row.end..next(&row.end)?)
        })
    }

    /// Adds one row of another batch of the same column. Neither may have codes.
    pub fn push_row(&mut self, from: &Self, Range { start, end }: &Range<RowStart>) {
        self.repetitions.extend(from.repetitions.get(start.level..end.level).unwrap_or_default());
        self.definitions.extend(from.definitions.get(start.level..end.level).unwrap_or_default());
        (start.value..end.value).filter_map(|index| from.values.get(index)).for_each(|value| self.values.push(value));
        self.levels += end.level - start.level;
    }

    fn advance(&self, from: RowStart, row: usize, present: i16) -> RowStart {
        let level = if self.repetitions.is_empty() {
            row
        } else {
            let mut starts = (from.level..self.levels).filter(|level| self.repetitions[*level] == 0);
            starts.nth(row - from.row).unwrap_or(self.levels)
        };
        let values = match self.definitions.get(from.level..level) {
            Some(definitions) if present > 0 => definitions.iter().filter(|level| **level == present).count(),
            _ => level - from.level,
        };
        RowStart { row, level, value: from.value + values }
    }
}

/// The start of a row in a batch.
#[derive(Clone, Copy, Default)]
pub struct RowStart {
    row: usize,
    level: usize,
    value: usize,
}

/// Runs may reach past the end.
fn keep_runs<T: Copy>(items: &mut Vec<T>, runs: &[Range<usize>]) {
    let len = items.len();
    let mut kept = 0;
    for run in runs.iter().map(|run| run.start.min(len)..run.end.min(len)) {
        items.copy_within(run.clone(), kept);
        kept += run.len();
    }
    items.truncate(kept);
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
