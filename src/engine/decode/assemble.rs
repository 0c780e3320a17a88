//! Rebuilds nested values from the levels of their stored columns.

use super::batch::Batch;
use crate::engine::Result;
use crate::engine::format::{Annotation, Form, Schema, Shape};
use crate::engine::io::Charge;
use crate::engine::value::{Fidelity, spell};
use crate::model::{Cells, InspectError, Kind};

/// The result is charged this far ahead, so that small values need no bookkeeping of their own.
const CHARGE_STEP: u64 = 16 << 10;

fn disagreement() -> InspectError {
    InspectError::Inconsistent("the levels of its stored columns do not describe the same rows".to_owned())
}

/// A batch, and how far it has been spelled.
pub struct Unread {
    batch: Batch,
    level: usize,
    value: usize,
    rows: u64,
}

impl Unread {
    pub fn new(batch: Batch, rows: u64) -> Self {
        Self { batch, level: 0, value: 0, rows }
    }

    /// How many rows are left.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn bytes(&self) -> u64 {
        self.batch.charge.bytes()
    }

    fn definition(&self) -> Result<i16> {
        (self.level < self.batch.levels)
            .then(|| self.batch.definitions.get(self.level).copied().unwrap_or(0))
            .ok_or_else(disagreement)
    }

    fn repetition(&self) -> i16 {
        self.batch.repetitions.get(self.level).copied().unwrap_or(0)
    }

    /// How many levels after this one go on with its list.
    fn further_items(&self, repetition: i16) -> usize {
        let later = self.batch.repetitions.get(self.level + 1..).unwrap_or_default();
        later.iter().take_while(|level| **level == repetition).count()
    }

    fn end_row(&mut self) -> Result<()> {
        self.rows = self.rows.checked_sub(1).ok_or_else(disagreement)?;
        let is_between_rows = if self.rows == 0 { self.level == self.batch.levels } else { self.repetition() == 0 };
        if is_between_rows { Ok(()) } else { Err(disagreement()) }
    }
}

pub struct Assembler<'a> {
    schema: &'a Schema,
    first_leaf: usize,
    streams: &'a mut [Unread],
    charge: Charge,
    /// How many values were spelled as bytes against their type.
    pub demoted: u64,
}

impl<'a> Assembler<'a> {
    /// `streams` are the stored columns of `shape`, in order. What is spelled is held against `charge`.
    pub fn new(schema: &'a Schema, shape: &Shape, streams: &'a mut [Unread], charge: Charge) -> Self {
        Self { schema, first_leaf: shape.leaves.start, streams, charge, demoted: 0 }
    }

    pub fn rows(&mut self, shape: &Shape, rows: u64, cells: &mut Cells) -> Result<()> {
        if matches!(shape.form, Form::Leaf) && self.streams[0].batch.repetitions.is_empty() {
            let stream = &mut self.streams[0];
            stream.rows = stream.rows.checked_sub(rows).ok_or_else(disagreement)?;
            return self.scalars(shape, 0, rows as usize, cells);
        }
        for _ in 0..rows {
            self.value(shape, 0, cells)?;
            self.streams.iter_mut().try_for_each(Unread::end_row)?;
        }
        Ok(())
    }

    /// As [`Self::value`], for the next `count` levels of one stored column. Most values are spelled here.
    #[inline(never)]
    fn scalars(&mut self, shape: &Shape, present: i16, count: usize, cells: &mut Cells) -> Result<()> {
        let kind = &self.schema.leaves[shape.leaves.start].kind;
        let Unread { batch, level, value, .. } = &mut self.streams[shape.leaves.start - self.first_leaf];
        let levels = *level..*level + count;
        if levels.end > batch.levels {
            return Err(disagreement());
        }
        *level = levels.end;
        for level in levels {
            let definition = batch.definition(level);
            if definition < present {
                return Err(disagreement());
            }
            if definition < shape.definition || matches!(kind.annotation, Annotation::Null) {
                cells.push_null();
                continue;
            }
            let Some(bytes) = batch.values.get(*value) else { return Err(disagreement()) };
            *value += 1;
            make_room(&mut self.charge, cells, spell::room_for(kind, bytes.len()))?;
            self.demoted += u64::from(spell::value_inline(kind, bytes, cells) == Fidelity::AsBytes);
        }
        make_room(&mut self.charge, cells, 0)
    }

    fn streams_of(&mut self, shape: &Shape) -> &mut [Unread] {
        &mut self.streams[shape.leaves.start - self.first_leaf..shape.leaves.end - self.first_leaf]
    }

    /// Passes a null or an empty list, which takes one level in every column below it.
    fn pass(&mut self, shape: &Shape, is_as_expected: impl Fn(i16) -> bool) -> Result<()> {
        self.streams_of(shape).iter_mut().try_for_each(|stream| {
            is_as_expected(stream.definition()?).then(|| stream.level += 1).ok_or_else(disagreement)
        })
    }

    /// `present` is the definition level that the values around this one have reached.
    fn value(&mut self, shape: &Shape, present: i16, cells: &mut Cells) -> Result<()> {
        make_room(&mut self.charge, cells, 0)?;
        // A group without columns stores nothing, not even whether it is null.
        let definition = self.streams_of(shape).first().map_or(Ok(shape.definition), Unread::definition)?;
        if definition < shape.definition {
            cells.push_null();
            return self.pass(shape, |level| (present..shape.definition).contains(&level));
        }
        match &shape.form {
            Form::Leaf => self.scalars(shape, present, 1, cells),
            Form::Struct(members) => cells.nest(Kind::Object, |cells| {
                members.iter().try_for_each(|(name, member)| {
                    cells.push_text(name);
                    self.value(member, shape.definition, cells)
                })
            }),
            Form::List { .. } if definition == shape.definition => {
                cells.nest(Kind::List, |_| self.pass(shape, |level| level == definition))
            }
            Form::List { repetition, item, .. } if matches!(item.form, Form::Leaf) => {
                let items = 1 + self.streams_of(shape)[0].further_items(*repetition);
                cells.nest(Kind::List, |cells| self.scalars(item, shape.definition + 1, items, cells))
            }
            Form::List { repetition, item, .. } => cells.nest(Kind::List, |cells| {
                loop {
                    self.value(item, shape.definition + 1, cells)?;
                    let streams = self.streams_of(shape);
                    match streams.iter().filter(|stream| stream.repetition() == *repetition).count() {
                        0 => return Ok(()),
                        more if more < streams.len() => return Err(disagreement()),
                        _ => {}
                    }
                }
            }),
            Form::Variant(stored) => {
                let mut parts = Cells::default();
                self.value(stored, shape.definition, &mut parts)?;
                spell::variant(parts.get(0), cells, &mut |cells| make_room(&mut self.charge, cells, parts.size()))
            }
        }
    }
}

/// Charges `cells` and `bytes` more.
#[inline(always)]
fn make_room(charge: &mut Charge, cells: &Cells, bytes: usize) -> Result<()> {
    let needed = cells.size() as u64 + bytes as u64;
    if needed <= charge.bytes() {
        return Ok(());
    }
    charge.set(needed + CHARGE_STEP).or_else(|_| charge.set(needed))
}
