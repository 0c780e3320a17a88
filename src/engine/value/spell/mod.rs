//! The one spelling of values, for rows, statistics and dictionaries alike. See `docs/values.md`.

mod meant;
mod number;
pub mod time;
mod variant;
mod wkt;

use std::cell::RefCell;

pub use meant::infinity;
pub use number::{big_integer, float, int128, integer};
use parquet::basic::Type as Physical;
pub use time::{
    JULIAN_EPOCH, NANOS_PER_DAY, date, days_from, hybrid_days_from, julian_date, timestamp, year_month_day,
};
pub use variant::variant;

use crate::engine::format::{Annotation, Meaning, Unit, ValueKind};
use crate::model::{Cells, IntoCell, Kind, OwnedCell};

/// About 39,000 digits. Converting takes more than linear time, so longer values are shown as bytes.
const MAX_DECIMAL_BYTES: usize = 16 << 10;

/// How much of a value a label or a sentence shows.
pub const LABEL_CHARS: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fidelity {
    AsTyped,
    /// The value is not valid for its type.
    AsBytes,
}

/// About how many bytes spelling a value of this length takes, where that can be many.
#[inline(always)]
pub fn room_for(kind: &ValueKind, len: usize) -> usize {
    let is_geometry = matches!(kind.annotation, Annotation::Geometry(_) | Annotation::Geography(_))
        || matches!(kind.meaning, Meaning::Geometry);
    len.saturating_mul(if is_geometry { 3 } else { 1 })
}

/// Spells one value from its plain bytes.
pub fn value(kind: &ValueKind, bytes: &[u8], cells: &mut Cells) -> Fidelity {
    value_inline(kind, bytes, cells)
}

/// As [`value`], for the loop that spells most.
#[inline(always)]
pub fn value_inline(kind: &ValueKind, bytes: &[u8], cells: &mut Cells) -> Fidelity {
    let is_meant = !matches!(kind.meaning, Meaning::None) && meant::push(kind, bytes, cells).is_some();
    if is_meant || typed(kind, bytes, cells).is_some() {
        return Fidelity::AsTyped;
    }
    cells.push(Kind::Bytes, bytes);
    Fidelity::AsBytes
}

#[inline(always)]
fn typed(kind: &ValueKind, bytes: &[u8], cells: &mut Cells) -> Option<()> {
    let ticks = if kind.is_text() { None } else { integer(kind, bytes) };
    match (&kind.annotation, kind.physical) {
        _ if kind.is_text() && bytes.is_ascii() => cells.push_inline(Kind::Text, bytes),
        _ if kind.is_text() => cells.push_text(str::from_utf8(bytes).ok()?),
        _ if kind.is_float() => number::push_float(float(bytes)?, bytes.len() < 8, cells),
        (Annotation::Decimal { scale, .. }, _) => {
            let bytes = Some(bytes).filter(|bytes| bytes.len() <= MAX_DECIMAL_BYTES)?;
            match ticks {
                Some(small) => {
                    number::push_decimal(number::digits(small, &mut itoa::Buffer::new()), *scale as usize, cells)
                }
                None => number::push_decimal(&big_integer(bytes).to_string(), *scale as usize, cells),
            }
        }
        (Annotation::Date, _) => {
            let day = year_month_day(ticks? as i64);
            cells.push_written(Kind::Text, |text| time::write_date(text, day));
        }
        (Annotation::Time { unit, .. }, _) => cells.push_text(&time::time(ticks?, *unit)),
        (Annotation::Timestamp { unit, utc }, _) => push_timestamp(ticks?, *unit, *utc, cells),
        (Annotation::Uuid, _) => cells.push_text(&uuid::Uuid::from_slice(bytes).ok()?.to_string()),
        (Annotation::Geometry(_) | Annotation::Geography(_), _) => cells.push_text(&wkt::from_wkb(bytes)?),
        (Annotation::Interval, _) => {
            let (parts @ [_, _, _], []) = bytes.as_chunks::<4>() else { return None };
            cells.nest(Kind::Object, |cells| {
                for (name, part) in ["months", "days", "millis"].iter().zip(parts) {
                    cells.push_text(name);
                    u32::from_le_bytes(*part).push_to(cells);
                }
            });
        }
        (_, Physical::BOOLEAN) => (ticks? != 0).push_to(cells),
        (_, Physical::INT32 | Physical::INT64) => {
            let spelled_as = if kind.physical == Physical::INT32 { Kind::Number } else { Kind::Digits };
            cells.push_inline(spelled_as, number::digits(ticks?, &mut itoa::Buffer::new()).as_bytes());
        }
        (_, Physical::INT96) => push_timestamp(ticks?, Unit::Nanos, false, cells),
        _ => cells.push(Kind::Bytes, bytes),
    }
    Some(())
}

fn push_timestamp(ticks: i128, unit: Unit, utc: bool, cells: &mut Cells) {
    cells.push_written(Kind::Text, |text| time::write_timestamp(text, ticks, unit, utc));
}

/// Shows `look` the UTF-8 of a value as the grid shows it.
pub fn with_spelling<T>(kind: &ValueKind, bytes: &[u8], look: impl FnOnce(&[u8]) -> T) -> T {
    thread_local!(static SCRATCH: RefCell<Cells> = RefCell::default());
    if kind.is_text() && (bytes.is_ascii() || str::from_utf8(bytes).is_ok()) {
        return look(bytes);
    }
    SCRATCH.with_borrow_mut(|cells| {
        cells.clear();
        value(kind, bytes, cells);
        look(cells.get(0).text().as_bytes())
    })
}

/// A value for a table cell.
#[derive(Clone, Copy)]
pub struct Spelled<'a>(pub &'a ValueKind, pub &'a [u8]);

impl IntoCell for Spelled<'_> {
    fn push_to(self, cells: &mut Cells) {
        value(self.0, self.1, cells);
    }
}

impl Spelled<'_> {
    pub fn owned(self) -> OwnedCell {
        let mut cells = Cells::default();
        self.push_to(&mut cells);
        cells.get(0).into()
    }

    /// For a label.
    pub fn brief(self) -> String {
        self.owned().cell().brief(LABEL_CHARS)
    }
}
