//! Rebuilds a Variant from its binary and shredded parts.
//!
//! The binary form is read here. `parquet-variant` refuses far dates, and validates ahead of any budget,
//! which takes exponential time where fields share their bytes.

use super::number::{push_decimal, push_float};
use super::time;
use crate::engine::Result;
use crate::engine::format::{MAX_NESTING, SHREDDED, Unit};
use crate::model::{Cell, Cells, InspectError, IntoCell, Kind};

const SHORT_STRING: u8 = 1;
const OBJECT: u8 = 2;
const ARRAY: u8 = 3;

fn malformed(detail: &str) -> InspectError {
    InspectError::undecodable("a Variant value", detail)
}

fn short() -> InspectError {
    malformed("it ends too soon")
}

/// Spells the value that a group of `metadata`, `value` and `typed_value` holds.
/// `make_room` is called before each part, since shared keys can expand far beyond their bytes.
pub fn variant(group: Cell, cells: &mut Cells, make_room: &mut dyn FnMut(&Cells) -> Result<()>) -> Result<()> {
    let metadata = member(group, "metadata").ok_or_else(|| malformed("it has no metadata"))?;
    let (header, mut rest) = metadata.bytes().split_first().ok_or_else(short)?;
    if let version @ (0 | 2..) = header & 15 {
        return Err(InspectError::Unsupported(format!("a Variant has version {version}, which is unknown here")));
    }
    let width = usize::from(header >> 6) + 1;
    let keys = take_number(&mut rest, width).and_then(|count| Parts::new(rest, count, width)).ok_or_else(short)?;
    Speller { keys, make_room }.shredded(group, cells)
}

fn member<'a>(group: Cell<'a>, name: &str) -> Option<Cell<'a>> {
    group.entries().find(|(key, value)| *key == name && !value.is_null()).map(|(_, value)| value)
}

fn number(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

fn take_number(rest: &mut &[u8], width: usize) -> Option<usize> {
    rest.split_off(..width).map(number)
}

/// Offsets and the bytes that they point into: the keys, an array's items or an object's values.
struct Parts<'a> {
    count: usize,
    width: usize,
    offsets: &'a [u8],
    data: &'a [u8],
}

impl<'a> Parts<'a> {
    fn new(bytes: &'a [u8], count: usize, width: usize) -> Option<Self> {
        let (offsets, data) = bytes.split_at_checked(count.checked_add(1)?.checked_mul(width)?)?;
        Some(Self { count, width, offsets, data: data.get(..number(&offsets[count * width..]))? })
    }

    fn offset(&self, index: usize) -> Option<usize> {
        self.offsets.chunks_exact(self.width).nth(index).map(number)
    }

    fn get(&self, index: usize) -> Option<&'a [u8]> {
        self.data.get(self.offset(index)?..self.offset(index + 1)?)
    }
}

enum Field<'a> {
    Shredded(Cell<'a>),
    Binary(&'a [u8]),
}

struct Speller<'a, 'b> {
    keys: Parts<'a>,
    make_room: &'b mut dyn FnMut(&Cells) -> Result<()>,
}

impl<'a> Speller<'a, '_> {
    fn shredded(&mut self, group: Cell<'a>, cells: &mut Cells) -> Result<()> {
        (self.make_room)(cells)?;
        let binary = member(group, "value").map(Cell::bytes);
        // That of a table has one for each way in which its files are shredded.
        let typed = group.entries().find(|(name, part)| name.starts_with(SHREDDED) && !part.is_null());
        let Some((_, typed)) = typed else {
            return self.binary(binary.unwrap_or(&[0]), 0, cells);
        };
        match (typed.kind(), binary) {
            (Kind::Object, _) if binary.is_none_or(|rest| rest.first().is_some_and(|header| header & 3 == OBJECT)) => {
                let is_present = |field| member(field, "value").or(member(field, SHREDDED)).is_some();
                let present = typed.entries().filter(|(_, field)| is_present(*field));
                let mut fields = binary.map_or(Ok(Vec::new()), |rest| self.fields(rest))?;
                fields.retain(|(name, _)| typed.entries().all(|(shredded, _)| shredded != *name));
                fields.extend(present.map(|(name, field)| (name, Field::Shredded(field))));
                self.object(fields, 0, cells)
            }
            (_, Some(_)) => Err(malformed("its value and typed_value conflict")),
            (Kind::List, None) => {
                cells.nest(Kind::List, |cells| typed.items().try_for_each(|item| self.shredded(item, cells)))
            }
            (_, None) => {
                cells.push_cell(typed);
                Ok(())
            }
        }
    }

    /// The fields of a binary object. Their values lie in any order, so each is given with all that follows it.
    fn fields(&self, object: &'a [u8]) -> Result<Vec<(&'a str, Field<'a>)>> {
        let (header, mut rest) = object.split_first().ok_or_else(short)?;
        let [offset_width, id_width] = [2, 4].map(|shift| usize::from(header >> shift & 3) + 1);
        let count = take_number(&mut rest, if header & 0x40 == 0 { 1 } else { 4 }).ok_or_else(short)?;
        if count > self.keys.count {
            return Err(malformed("an object has more fields than there are keys"));
        }
        let ids = rest.split_off(..count.saturating_mul(id_width)).ok_or_else(short)?;
        let values = Parts::new(rest, count, offset_width).ok_or_else(short)?;
        let field = |(index, id)| {
            let key = self.keys.get(number(id)).and_then(|key| str::from_utf8(key).ok());
            let value = values.offset(index).and_then(|start| values.data.get(start..)).ok_or_else(short)?;
            Ok((key.ok_or_else(|| malformed("a key is missing or is not UTF-8"))?, Field::Binary(value)))
        };
        ids.chunks_exact(id_width).enumerate().map(field).collect()
    }

    fn object(&mut self, mut fields: Vec<(&'a str, Field<'a>)>, depth: usize, cells: &mut Cells) -> Result<()> {
        fields.sort_by_key(|(name, _)| *name);
        if !fields.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(malformed("an object repeats a key"));
        }
        cells.nest(Kind::Object, |cells| {
            fields.into_iter().try_for_each(|(name, field)| {
                cells.push_text(name);
                match field {
                    Field::Shredded(group) => self.shredded(group, cells),
                    Field::Binary(value) => self.binary(value, depth + 1, cells),
                }
            })
        })
    }

    fn binary(&mut self, value: &'a [u8], depth: usize, cells: &mut Cells) -> Result<()> {
        (self.make_room)(cells)?;
        if depth > MAX_NESTING {
            let found = format!("a Variant is nested at least {depth} levels deep");
            return Err(InspectError::OverLimit { found, limit: format!("{MAX_NESTING} levels") });
        }
        let (header, mut rest) = value.split_first().ok_or_else(short)?;
        match (header & 3, header >> 2) {
            (OBJECT, _) => self.object(self.fields(value)?, depth, cells),
            (ARRAY, details) => {
                let count = take_number(&mut rest, if details & 4 == 0 { 1 } else { 4 });
                let items = count.and_then(|count| Parts::new(rest, count, usize::from(details & 3) + 1));
                let items = items.ok_or_else(short)?;
                cells.nest(Kind::List, |cells| {
                    (0..items.count)
                        .try_for_each(|item| self.binary(items.get(item).ok_or_else(short)?, depth + 1, cells))
                })
            }
            (SHORT_STRING, len) => rest.get(..len.into()).map(|text| push_text(text, cells)).ok_or_else(short),
            (_, id @ 21..) => Err(InspectError::Unsupported(format!("a Variant has type {id}, which is unknown here"))),
            (_, id) => primitive(id, rest, cells).ok_or_else(short),
        }
    }
}

fn push_text(bytes: &[u8], cells: &mut Cells) {
    cells.push(if str::from_utf8(bytes).is_ok() { Kind::Text } else { Kind::Bytes }, bytes);
}

/// Spells a value by its type id in the Variant specification.
fn primitive(id: u8, bytes: &[u8], cells: &mut Cells) -> Option<()> {
    let signed = |start: usize, width: usize| {
        let (high, low) = bytes.get(start..start + width)?.split_last()?;
        Some(low.iter().rev().fold(i128::from(*high as i8), |number, byte| number << 8 | i128::from(*byte)))
    };
    let prefixed = || bytes.split_at_checked(4).and_then(|(len, rest)| rest.get(..number(len)));
    match id {
        0 => cells.push_null(),
        1 | 2 => (id == 1).push_to(cells),
        3..=5 => (signed(0, 1 << (id - 3))? as i32).push_to(cells),
        6 => cells.push(Kind::Digits, signed(0, 8)?.to_string().as_bytes()),
        7 => push_float(f64::from_le_bytes(*bytes.first_chunk()?), false, cells),
        8..=10 => push_decimal(&signed(1, 4 << (id - 8))?.to_string(), bytes[0].into(), cells),
        11 => cells.push_text(&time::date(signed(0, 4)? as i64)),
        12 | 13 => cells.push_text(&time::timestamp(signed(0, 8)?, Unit::Micros, id == 12)),
        14 => push_float(f32::from_le_bytes(*bytes.first_chunk()?).into(), true, cells),
        15 => cells.push(Kind::Bytes, prefixed()?),
        16 => push_text(prefixed()?, cells),
        17 => cells.push_text(&time::time(signed(0, 8)?, Unit::Micros)),
        18 | 19 => cells.push_text(&time::timestamp(signed(0, 8)?, Unit::Nanos, id == 18)),
        _ => cells.push_text(&uuid::Uuid::from_bytes(*bytes.first_chunk()?).to_string()),
    }
    Some(())
}
