//! Rebuilds a Variant from its binary and shredded parts.

use parquet_variant::{Variant, VariantMetadata};

use super::number::{push_decimal, push_float};
use super::time;
use crate::engine::schema::Unit;
use crate::engine::{Result, guard};
use crate::model::{Cell, Cells, InspectError, IntoCell, Kind};

const PART: &str = "a Variant value";

/// Spells the value that a group of `metadata`, `value` and `typed_value` holds.
/// `make_room` is called before each part, since shared keys can expand far beyond their bytes.
pub fn variant(group: Cell, cells: &mut Cells, make_room: &mut dyn FnMut(&Cells) -> Result<()>) -> Result<()> {
    let metadata = member(group, "metadata").ok_or_else(|| InspectError::undecodable(PART, "it has no metadata"))?;
    let metadata = guard(PART, || VariantMetadata::try_new(metadata.bytes()))?;
    Speller { metadata, make_room }.shredded(group, cells)
}

fn member<'a>(group: Cell<'a>, name: &str) -> Option<Cell<'a>> {
    group.entries().find(|(key, value)| *key == name && !value.is_null()).map(|(_, value)| value)
}

enum Field<'a> {
    Shredded(Cell<'a>),
    Binary(Variant<'a, 'a>),
}

struct Speller<'a, 'b> {
    metadata: VariantMetadata<'a>,
    make_room: &'b mut dyn FnMut(&Cells) -> Result<()>,
}

impl<'a> Speller<'a, '_> {
    fn shredded(&mut self, group: Cell<'a>, cells: &mut Cells) -> Result<()> {
        let decode =
            |value: Cell<'a>| guard(PART, || Variant::try_new_with_metadata(self.metadata.clone(), value.bytes()));
        let binary = member(group, "value").map(decode).transpose()?;
        let Some(typed) = member(group, "typed_value") else {
            return self.binary(binary.unwrap_or(Variant::Null), cells);
        };
        match (typed.kind(), binary) {
            (Kind::Object, rest @ (None | Some(Variant::Object(_)))) => {
                let is_present = |field| member(field, "value").or(member(field, "typed_value")).is_some();
                let mut fields: Vec<_> = typed
                    .entries()
                    .filter(|(_, field)| is_present(*field))
                    .map(|(name, field)| (name, Field::Shredded(field)))
                    .collect();
                if let Some(Variant::Object(rest)) = rest {
                    let unshredded =
                        rest.iter().filter(|(name, _)| typed.entries().all(|(shredded, _)| shredded != *name));
                    fields.extend(unshredded.map(|(name, value)| (name, Field::Binary(value))));
                }
                fields.sort_by_key(|(name, _)| *name);
                self.object(fields.into_iter(), cells)
            }
            (_, Some(_)) => Err(InspectError::undecodable(PART, "its value and typed_value conflict")),
            (Kind::List, None) => {
                cells.nest(Kind::List, |cells| typed.items().try_for_each(|item| self.shredded(item, cells)))
            }
            (_, None) => {
                cells.push_cell(typed);
                Ok(())
            }
        }
    }

    fn object(&mut self, mut fields: impl Iterator<Item = (&'a str, Field<'a>)>, cells: &mut Cells) -> Result<()> {
        cells.nest(Kind::Object, |cells| {
            fields.try_for_each(|(name, field)| {
                cells.push_text(name);
                match field {
                    Field::Shredded(group) => self.shredded(group, cells),
                    Field::Binary(value) => self.binary(value, cells),
                }
            })
        })
    }

    fn binary(&mut self, value: Variant<'a, 'a>, cells: &mut Cells) -> Result<()> {
        (self.make_room)(cells)?;
        let instant = |seconds: i64, nanos: u32, unit: Unit, utc| {
            let ticks =
                i128::from(seconds) * i128::from(unit.per_second()) + i128::from(nanos / 10u32.pow(9 - unit.digits()));
            time::timestamp(ticks, unit, utc)
        };
        match value {
            Variant::Null => cells.push_null(),
            Variant::BooleanTrue => true.push_to(cells),
            Variant::BooleanFalse => false.push_to(cells),
            Variant::Int8(number) => i32::from(number).push_to(cells),
            Variant::Int16(number) => number.push_to(cells),
            Variant::Int32(number) => number.push_to(cells),
            Variant::Int64(number) => cells.push(Kind::Digits, number.to_string().as_bytes()),
            Variant::Float(number) => push_float(number.into(), true, cells),
            Variant::Double(number) => push_float(number, false, cells),
            Variant::Decimal4(number) => push_decimal(&number.integer().to_string(), number.scale().into(), cells),
            Variant::Decimal8(number) => push_decimal(&number.integer().to_string(), number.scale().into(), cells),
            Variant::Decimal16(number) => push_decimal(&number.integer().to_string(), number.scale().into(), cells),
            Variant::Date(date) => cells.push_text(&time::date(date.to_epoch_days().into())),
            Variant::Time(clock) => {
                let micros = clock.signed_duration_since(Default::default()).num_microseconds().unwrap_or(0);
                cells.push_text(&time::time(micros.into(), Unit::Micros));
            }
            Variant::TimestampMicros(at) => {
                cells.push_text(&instant(at.timestamp(), at.timestamp_subsec_nanos(), Unit::Micros, true))
            }
            Variant::TimestampNanos(at) => {
                cells.push_text(&instant(at.timestamp(), at.timestamp_subsec_nanos(), Unit::Nanos, true))
            }
            Variant::TimestampNtzMicros(at) => {
                cells.push_text(&instant(
                    at.and_utc().timestamp(),
                    at.and_utc().timestamp_subsec_nanos(),
                    Unit::Micros,
                    false,
                ));
            }
            Variant::TimestampNtzNanos(at) => {
                cells.push_text(&instant(
                    at.and_utc().timestamp(),
                    at.and_utc().timestamp_subsec_nanos(),
                    Unit::Nanos,
                    false,
                ));
            }
            Variant::Binary(bytes) => cells.push(Kind::Bytes, bytes),
            Variant::String(text) => cells.push_text(text),
            Variant::ShortString(text) => cells.push_text(text.as_str()),
            Variant::Uuid(id) => cells.push_text(&id.to_string()),
            Variant::List(items) => {
                return cells.nest(Kind::List, |cells| items.iter().try_for_each(|item| self.binary(item, cells)));
            }
            Variant::Object(fields) => {
                return self.object(fields.iter().map(|(name, value)| (name, Field::Binary(value))), cells);
            }
        }
        Ok(())
    }
}
