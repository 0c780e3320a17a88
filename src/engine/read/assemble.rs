//! Rebuilds nested values from the levels of their stored columns.

use super::Decoded;
use crate::engine::Result;
use crate::engine::budget::Charge;
use crate::engine::schema::{Form, Schema, Shape};
use crate::engine::spell::{self, Fidelity};
use crate::model::{Cells, InspectError, Kind};

/// The result is charged this far ahead, so that small values need no bookkeeping of their own.
const CHARGE_STEP: u64 = 16 << 10;

fn disagreement() -> InspectError {
    InspectError::Inconsistent("the levels of its stored columns do not describe the same rows".to_owned())
}

struct Stream<'a> {
    decoded: &'a Decoded<'a>,
    level: usize,
    value: usize,
}

impl Stream<'_> {
    fn definition(&self) -> Result<i16> {
        (self.level < self.decoded.levels)
            .then(|| self.decoded.definitions.get(self.level).copied().unwrap_or(0))
            .ok_or_else(disagreement)
    }

    fn repetition(&self) -> i16 {
        self.decoded.repetitions.get(self.level).copied().unwrap_or(0)
    }
}

pub struct Assembler<'a, 'b> {
    schema: &'a Schema,
    first_leaf: usize,
    streams: Vec<Stream<'a>>,
    charge: &'a mut Charge<'b>,
    charged: u64,
    /// How many values were spelled as bytes against their type.
    pub demoted: u64,
}

impl<'a, 'b> Assembler<'a, 'b> {
    /// `leaves` are the stored columns of `shape`, in order.
    pub fn new(schema: &'a Schema, shape: &Shape, leaves: &'a [Decoded<'a>], charge: &'a mut Charge<'b>) -> Self {
        let streams = leaves.iter().map(|decoded| Stream { decoded, level: 0, value: 0 }).collect();
        Self { schema, first_leaf: shape.leaves.start, streams, charge, charged: 0, demoted: 0 }
    }

    pub fn rows(&mut self, shape: &Shape, rows: u64, cells: &mut Cells) -> Result<()> {
        for _ in 0..rows {
            if self.streams.iter().any(|stream| stream.repetition() != 0) {
                return Err(disagreement());
            }
            self.value(shape, 0, cells)?;
        }
        if self.streams.iter().any(|stream| stream.level != stream.decoded.levels) {
            return Err(disagreement());
        }
        self.charge.set(cells.size() as u64)
    }

    fn make_room(&mut self, cells: &Cells, bytes: usize) -> Result<()> {
        let needed = cells.size() as u64 + bytes as u64;
        if needed > self.charged {
            self.charged = if self.charge.set(needed + CHARGE_STEP).is_ok() { needed + CHARGE_STEP } else { needed };
            self.charge.set(self.charged)?;
        }
        Ok(())
    }

    fn streams_of(&mut self, shape: &Shape) -> &mut [Stream<'a>] {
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
        self.make_room(cells, 0)?;
        // A group without columns stores nothing, not even whether it is null.
        let definition = self.streams_of(shape).first().map_or(Ok(shape.definition), Stream::definition)?;
        if definition < shape.definition {
            cells.push_null();
            return self.pass(shape, |level| (present..shape.definition).contains(&level));
        }
        match &shape.form {
            Form::Leaf => {
                let stream = &mut self.streams_of(shape)[0];
                let value = stream.decoded.values.get(stream.value).ok_or_else(disagreement)?;
                (stream.level, stream.value) = (stream.level + 1, stream.value + 1);
                let kind = &self.schema.leaves[shape.leaves.start].kind;
                self.make_room(cells, spell::room_for(kind, value.len()))?;
                let fidelity = spell::value(kind, value, cells);
                self.demoted += u64::from(fidelity == Fidelity::AsBytes);
                Ok(())
            }
            Form::Struct(members) => cells.nest(Kind::Object, |cells| {
                members.iter().try_for_each(|(name, member)| {
                    cells.push_text(name);
                    self.value(member, shape.definition, cells)
                })
            }),
            Form::List { .. } if definition == shape.definition => {
                cells.nest(Kind::List, |_| self.pass(shape, |level| level == definition))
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
                spell::variant(parts.get(0), cells, &mut |cells| self.make_room(cells, parts.size()))
            }
        }
    }
}
