//! The batches of one file as those of its table.

use std::rc::{Rc, Weak};

use super::convert::Conversion;
use super::supply::Supply;
use crate::engine::Result;
use crate::engine::decode::{Batch, Codes, Values};
use crate::engine::format::{Leaf, ValueKind};
use crate::engine::io::Budget;
use crate::engine::scan::{Batches, Coding, Pending, StoredColumn};
use crate::model::InspectError;

/// One value, or null, in each of some rows.
pub struct Constant<'a> {
    pub leaf: &'a Leaf,
    pub value: Option<Vec<u8>>,
    pub rows: u64,
    pub coding: Coding,
    pub budget: &'a Budget,
}

impl Batches for Constant<'_> {
    fn next(&mut self, most_rows: u64, room: u64) -> Pending<'_, Option<(Batch, u64)>> {
        Box::pin(async move {
            let row_bytes = size_of::<u64>() + self.value.as_ref().map_or(0, Vec::len);
            let rows = self.rows.min(most_rows).min((room / row_bytes as u64).max(1));
            self.rows -= rows;
            let mut batch = Batch::new(&self.leaf.kind, &self.budget.account());
            batch.levels = rows as usize;
            batch.definitions = vec![if self.value.is_some() { self.leaf.max_definition } else { 0 }; batch.levels];
            batch.repetitions = vec![0; if self.leaf.max_repetition > 0 { batch.levels } else { 0 }];
            match (&self.value, self.coding) {
                (Some(value), Coding::Expanded) => (0..rows).for_each(|_| batch.values.push(value)),
                (Some(value), Coding::Kept) => {
                    let mut entries = Values::new(&self.leaf.kind);
                    entries.push(value);
                    batch.codes = Some(Codes { entries: Some(Rc::new(entries)), indices: vec![0; batch.levels] });
                }
                (None, _) => {}
            }
            batch.charge.set(batch.size())?;
            Ok((rows > 0).then_some((batch, rows)))
        })
    }
}

/// A column that cannot be read.
pub struct Failing(pub InspectError);

impl Batches for Failing {
    fn next(&mut self, _: u64, _: u64) -> Pending<'_, Option<(Batch, u64)>> {
        Box::pin(async { Err(self.0.clone()) })
    }
}

/// A column of a file, with the levels and the type that the table has for it.
pub struct Adapted<'a> {
    stored: StoredColumn,
    supply: Supply,
    kind: &'a ValueKind,
    path: &'a str,
    /// The last dictionary, and its converted entries.
    entries: Option<(Weak<Values>, Rc<Values>)>,
}

impl<'a> Adapted<'a> {
    /// `stored` is the column that `supply` names, in the file at `path`.
    pub fn new(stored: StoredColumn, supply: Supply, kind: &'a ValueKind, path: &'a str) -> Self {
        Self { stored, supply, kind, path, entries: None }
    }

    fn adapt(&mut self, batch: &mut Batch) -> Result<()> {
        match &self.supply {
            Supply::Stored { milestones, conversion, .. } => {
                renumber(batch, milestones);
                if !conversion.changes_nothing() {
                    convert(batch, conversion, &mut self.entries)?;
                }
            }
            Supply::Absent { milestones, repetitions, value, .. } => {
                renumber(batch, milestones);
                keep_outer_levels(batch, *repetitions);
                batch.codes = None;
                batch.values = Values::new(self.kind);
                if let Some(value) = value {
                    for definition in batch.definitions.iter_mut().filter(|level| **level == milestones.len() as i16) {
                        *definition += 1;
                        batch.values.push(value);
                    }
                }
            }
            Supply::Constant(_) | Supply::Failed(_) => {}
        }
        batch.charge.set(batch.size().max(batch.charge.bytes()))
    }
}

impl Batches for Adapted<'_> {
    fn next(&mut self, most_rows: u64, room: u64) -> Pending<'_, Option<(Batch, u64)>> {
        Box::pin(async move {
            let path = self.path;
            let mut next = self.stored.next(most_rows, room).await.map_err(|error| error.in_file(path))?;
            if let Some((batch, _)) = &mut next {
                self.adapt(batch).map_err(|error| error.in_file(path))?;
            }
            Ok(next)
        })
    }

    fn stored(&self) -> Option<&StoredColumn> {
        Some(&self.stored)
    }
}

fn renumber(batch: &mut Batch, milestones: &[i16]) {
    batch.definitions.resize(batch.levels, 0);
    let reached = |level: i16| milestones.partition_point(|milestone| *milestone <= level) as i16;
    let levels: Vec<_> = (0..=milestones.last().copied().unwrap_or(0)).map(reached).collect();
    for definition in &mut batch.definitions {
        *definition = levels[(*definition as usize).min(levels.len() - 1)];
    }
}

/// Drops the levels that only add an item to a list deeper than `repetitions`.
fn keep_outer_levels(batch: &mut Batch, repetitions: i16) {
    let mut own_repetitions = batch.repetitions.iter();
    batch.definitions.retain(|_| own_repetitions.next().is_none_or(|level| *level <= repetitions));
    batch.repetitions.retain(|level| repetitions > 0 && *level <= repetitions);
    batch.levels = batch.definitions.len();
}

fn convert(batch: &mut Batch, conversion: &Conversion, last: &mut Option<(Weak<Values>, Rc<Values>)>) -> Result<()> {
    batch.values = conversion.apply(&batch.values)?;
    if let Some(entries) = batch.codes.as_mut().and_then(|codes| codes.entries.as_mut()) {
        let converted = match last.take().filter(|(stored, _)| stored.as_ptr() == Rc::as_ptr(entries)) {
            Some((_, converted)) => converted,
            None => Rc::new(conversion.apply(entries)?),
        };
        *last = Some((Rc::downgrade(entries), converted.clone()));
        *entries = converted;
    }
    Ok(())
}
