//! Values as their writer meant them.

use super::number::{int128, integer};
use super::{time, wkt};
use crate::engine::format::{Annotation, Meaning, Unit, ValueKind};
use crate::engine::value::period::period;
use crate::engine::value::zone::offset_at;
use crate::model::{Cells, Kind};

/// What DuckDB stores for infinity.
pub fn infinity(kind: &ValueKind) -> i128 {
    if kind.annotation == Annotation::Date { i32::MAX.into() } else { i64::MAX.into() }
}

/// The unit of an instant, and whether its spelling ends in `Z`.
fn unit_of(kind: &ValueKind) -> (Unit, bool) {
    if let Annotation::Timestamp { unit, utc } = kind.annotation { (unit, utc) } else { (Unit::Nanos, false) }
}

/// Text that could be taken for the spelling of other bytes does not count.
fn as_text(bytes: &[u8]) -> Option<&str> {
    let text = str::from_utf8(bytes).ok().filter(|text| !text.is_empty())?;
    let has_controls = text.contains(|letter: char| letter.is_control() && !"\t\n\r".contains(letter));
    let is_escape = |piece: &str| matches!(piece.as_bytes(), [b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit());
    let reads_as_escaped = text.contains('\\') && text.split('\\').skip(1).all(is_escape);
    (!has_controls && !reads_as_escaped).then_some(text)
}

/// `None`, with nothing written, where the meaning says nothing about this value.
pub fn push(kind: &ValueKind, bytes: &[u8], cells: &mut Cells) -> Option<()> {
    let ticks = || integer(kind, bytes);
    match &kind.meaning {
        Meaning::None => return None,
        Meaning::Duration(digits) => cells.push_text(&time::duration(ticks()?, *digits)),
        Meaning::Zone(zone) => {
            let (unit, _) = unit_of(kind);
            let offset = offset_at(zone, ticks()?.div_euclid(unit.per_second().into()).try_into().ok()?)?;
            cells.push_text(&time::with_offset(ticks()?, unit, offset));
        }
        Meaning::Period(frequency) => cells.push_text(&period(*frequency, ticks()? as i64)?),
        Meaning::Geometry => cells.push_text(&wkt::from_wkb(bytes)?),
        Meaning::MaybeText => cells.push_text(as_text(bytes)?),
        Meaning::Int128 { signed } => cells.push(Kind::Digits, int128(bytes, *signed).to_string().as_bytes()),
        Meaning::Unbounded => match ticks()? {
            end if end == infinity(kind) => cells.push_text("infinity"),
            end if end == -infinity(kind) => cells.push_text("-infinity"),
            _ => return None,
        },
        Meaning::Julian if kind.annotation == Annotation::Date => cells.push_text(&time::julian_date(ticks()? as i64)?),
        Meaning::Julian => {
            let (unit, utc) = unit_of(kind);
            let day = ticks()?.div_euclid(i128::from(unit.per_second()) * 86_400);
            let stored = time::timestamp(ticks()?, unit, utc);
            cells.push_text(&(time::julian_date(day as i64)? + &stored[stored.find('T')?..]));
        }
        Meaning::Labels(names) => cells.push_text(names.get(usize::try_from(ticks()?).ok()?)?),
    }
    Some(())
}
