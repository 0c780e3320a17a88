//! Reads a typed value by a column's type, into the plain bytes that would be stored.

use std::cmp::Ordering;

use num_bigint::BigInt;
use parquet::basic::Type as Physical;

use super::order::{Order, Ordered};
use super::period::find_period;
use super::spell::{JULIAN_EPOCH, NANOS_PER_DAY, infinity, integer, with_spelling};
use super::typed_time::{clock, instant, typed_duration};
use crate::engine::format::{Annotation, Meaning, Unit, ValueKind};
use crate::model::units::ungroup;
use crate::model::unquote;

/// Says what is wrong, to follow the quoted text.
type Parsed<T> = Result<T, &'static str>;

const OUT_OF_RANGE: &str = "is outside the range of the column's type";
const NOT_A_NUMBER: &str = "is not a number; use a point for decimals, as in 1,234.5";

/// A typed value.
#[derive(Clone)]
pub struct Literal {
    /// As plain bytes: the value itself, or the nearest that the column's type can hold.
    pub value: Vec<u8>,
    /// How what was typed stands to `value`. No value of the type lies between the two.
    excess: Ordering,
    /// What some engines would compare with instead: they round it to a FLOAT, or widen the column to a DOUBLE.
    rival: Option<Vec<u8>>,
    pub typed: String,
}

impl Literal {
    fn near(value: Vec<u8>, excess: Ordering) -> Self {
        Self { value, excess, rival: None, typed: String::new() }
    }

    fn exactly(value: Vec<u8>) -> Self {
        Self::near(value, Ordering::Equal)
    }

    pub fn is_exact(&self) -> bool {
        self.excess.is_eq()
    }

    pub fn rival(&self) -> Self {
        self.rival.clone().map_or_else(|| self.clone(), Self::exactly)
    }

    /// How a stored value stands to it.
    pub fn place_of(&self, kind: &ValueKind, stored: &[u8]) -> Ordering {
        kind.total_order(stored, &self.value).then(self.excess.reverse())
    }

    pub fn order(&self, kind: &ValueKind, other: &Self) -> Ordering {
        kind.total_order(&self.value, &other.value).then(self.excess.cmp(&other.excess))
    }
}

/// The error is a clause that names the text and the fix.
pub fn parse(kind: &ValueKind, typed: &str) -> Result<Literal, String> {
    let text = typed.trim();
    if text.is_empty() {
        return Err(if kind.is_text() { "enter a value (\"\" is empty text)" } else { "enter a value" }.to_owned());
    }
    if text.eq_ignore_ascii_case("null") && kind.order() != Some(Order::Bytes) {
        return Err("null equals nothing; use “is null” or “is not null”".to_owned());
    }
    let literal = match quoted_hex(text).filter(|_| kind.order() == Some(Order::Bytes)) {
        Some(bytes) => Ok(Literal::exactly(bytes)),
        None => value(kind, &unquote(text)),
    };
    Ok(Literal { typed: text.to_owned(), ..literal.map_err(|why| format!("“{text}” {why}"))? })
}

/// A value that a program wrote, if the type holds it exactly. Text and bytes are taken as they are.
pub fn exact(kind: &ValueKind, text: &str) -> Option<Vec<u8>> {
    match (kind.physical, &kind.annotation) {
        (Physical::FLOAT, _) => Some(text.parse::<f32>().ok()?.to_le_bytes().into()),
        (Physical::DOUBLE, _) => Some(text.parse::<f64>().ok()?.to_le_bytes().into()),
        (Physical::BYTE_ARRAY, Annotation::None) => Some(text.into()),
        _ => value(kind, text).ok().filter(Literal::is_exact).map(|literal| literal.value),
    }
    .filter(|bytes: &Vec<u8>| kind.width().is_none_or(|width| width == bytes.len()))
}

/// Shows `look` the plain bytes of a whole number of the type's own units, unless the type cannot hold it.
pub fn with_whole<T>(kind: &ValueKind, number: i128, look: impl FnOnce(&[u8]) -> T) -> Option<T> {
    if kind.physical == Physical::INT96 {
        return Some(look(&int96(number).ok()?));
    }
    let bytes = if kind.is_bytes() { number.to_be_bytes() } else { number.to_le_bytes() };
    let width = kind.width().unwrap_or(bytes.len());
    let bytes = if kind.is_bytes() { &bytes[bytes.len().checked_sub(width)?..] } else { &bytes[..width] };
    (integer(kind, bytes) == Some(number)).then(|| look(bytes))
}

/// Text with its spaces and quotes, where those could be part of the value.
pub fn verbatim(kind: &ValueKind, typed: &str) -> Option<Vec<u8>> {
    let is_other = kind.order() == Some(Order::Bytes) && unquote(typed) != typed;
    Some(value(kind, typed).ok()?.value).filter(|_| is_other && kind.annotation != Annotation::Uuid)
}

/// SQL's `x'00FF'`, which is the only way to type text that is not UTF-8.
fn quoted_hex(text: &str) -> Option<Vec<u8>> {
    from_hex(text.strip_prefix(['x', 'X'])?.strip_prefix('\'')?.strip_suffix('\'')?)
}

pub fn from_hex(digits: &str) -> Option<Vec<u8>> {
    let (pairs, []) = digits.as_bytes().as_chunks::<2>() else { return None };
    let digit = |letter: u8| char::from(letter).to_digit(16).map(|digit| digit as u8);
    pairs.iter().map(|[high, low]| Some(digit(*high)? << 4 | digit(*low)?)).collect()
}

fn value(kind: &ValueKind, text: &str) -> Parsed<Literal> {
    if let Some(literal) = meant(kind, text) {
        return literal;
    }
    let number = match (&kind.annotation, kind.physical) {
        _ if kind.is_text() => return Ok(Literal::exactly(text.into())),
        _ if kind.is_float() => return float(kind, text),
        (Annotation::Uuid, _) => {
            return Ok(Literal::exactly(uuid::Uuid::try_parse(text).map_err(|_| "is not a UUID")?.as_bytes().into()));
        }
        (Annotation::Decimal { scale, .. }, _) => scaled(text, *scale)?,
        (Annotation::Date, _) => ticks(instant(text, false, &kind.meaning)?, NANOS_PER_DAY),
        (Annotation::Time { unit, .. }, _) => ticks(clock(text.trim_end_matches(['Z', 'z']))?, nanos_in(*unit)),
        (Annotation::Timestamp { unit, utc }, _) => ticks(instant(text, *utc, &kind.meaning)?, nanos_in(*unit)),
        (_, Physical::INT32 | Physical::INT64) => scaled(text, 0)?,
        (_, Physical::INT96) => return int96(instant(text, false, &kind.meaning)?).map(Literal::exactly),
        (_, Physical::BOOLEAN) => return boolean(text).map(|flag| Literal::exactly(vec![flag.into()])),
        _ => return unescape(text).map(Literal::exactly),
    };
    Ok(stored(kind, number))
}

/// `None` where the column's meaning says nothing about this text.
fn meant(kind: &ValueKind, text: &str) -> Option<Parsed<Literal>> {
    let whole = |number: i128| stored(kind, ticks(number, 1));
    Some(match &kind.meaning {
        Meaning::Duration(digits) => {
            typed_duration(text).map(|nanos| stored(kind, ticks(nanos, 10i128.pow(9 - digits))))
        }
        Meaning::Period(frequency) => find_period(*frequency, text)
            .map(|ordinal| whole(ordinal.into()))
            .ok_or("is not a period as the column shows them"),
        Meaning::Int128 { .. } => scaled(text, 0).map(|number| stored(kind, number)),
        Meaning::MaybeText => {
            // An escape is meant as one where the value would be shown with it.
            let escaped = unescape(text)
                .ok()
                .filter(|bytes| with_spelling(kind, bytes, |shown| shown.eq_ignore_ascii_case(text.as_bytes())));
            Ok(Literal::exactly(escaped.unwrap_or_else(|| text.into())))
        }
        Meaning::Unbounded => match text.to_lowercase().trim_start_matches('+') {
            "infinity" | "inf" => Ok(whole(infinity(kind))),
            "-infinity" | "-inf" => Ok(whole(-infinity(kind))),
            _ => return None,
        },
        Meaning::Labels(names) => match names.iter().position(|name| name == text) {
            Some(position) => Ok(whole(position as i128)),
            None => scaled(text, 0).map(|number| stored(kind, number)).map_err(|_| "is none of the column's labels"),
        },
        Meaning::None | Meaning::Zone(_) | Meaning::Geometry | Meaning::Julian => return None,
    })
}

fn int96(nanos: i128) -> Parsed<Vec<u8>> {
    let day = i32::try_from(nanos.div_euclid(NANOS_PER_DAY) + JULIAN_EPOCH).map_err(|_| OUT_OF_RANGE)?;
    Ok([&(nanos.rem_euclid(NANOS_PER_DAY) as i64).to_le_bytes()[..], &day.to_le_bytes()].concat())
}

fn boolean(text: &str) -> Parsed<bool> {
    match text.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" => Ok(true),
        "false" | "f" | "no" | "n" | "0" => Ok(false),
        _ => Err("is not true or false"),
    }
}

/// A number of the column's smallest units.
struct Units {
    /// Rounded towards zero.
    whole: BigInt,
    /// The sign of what that left.
    rest: Ordering,
}

impl Units {
    fn dividing(number: BigInt, unit: BigInt) -> Self {
        Self { rest: (&number % &unit).cmp(&BigInt::ZERO), whole: number / unit }
    }
}

/// The sign, the digits before and after the point, and the exponent.
fn number(text: &str) -> Parsed<(&'static str, String, &str, i64)> {
    let text = text.trim();
    let (sign, text) = text.strip_prefix(['-', '−']).map_or(("", text.trim_start_matches('+')), |rest| ("-", rest));
    let (text, exponent) =
        text.split_once(['e', 'E']).map_or((text, Ok(0)), |(text, exponent)| (text, exponent.parse::<i16>()));
    let (whole, fraction) = text.trim().split_once('.').unwrap_or((text.trim(), ""));
    let whole = if whole.is_empty() && !fraction.is_empty() { Some("0".to_owned()) } else { ungroup(whole) };
    let whole = whole.filter(|_| fraction.bytes().all(|digit| digit.is_ascii_digit()));
    whole.zip(exponent.ok()).map(|(whole, exponent)| (sign, whole, fraction, exponent.into())).ok_or(NOT_A_NUMBER)
}

fn scaled(text: &str, scale: i64) -> Parsed<Units> {
    let (sign, whole, fraction, exponent) = number(text)?;
    if scale == 0 && exponent == 0 && fraction.len() == 3 && whole.len() <= 3 && whole != "0" {
        return Err("could be a fraction or thousands; add a digit for a fraction, or leave out the point");
    }
    let digits: BigInt = format!("{sign}{whole}{fraction}").parse().map_err(|_| NOT_A_NUMBER)?;
    let shift = scale + exponent - fraction.len() as i64;
    let factor = BigInt::from(10).pow(shift.unsigned_abs() as u32);
    Ok(if shift >= 0 { Units::dividing(digits * factor, 1.into()) } else { Units::dividing(digits, factor) })
}

/// The least and the greatest that a type of whole numbers can hold, if it has such.
fn whole_range(kind: &ValueKind) -> Option<[BigInt; 2]> {
    if let Some(range) = kind.narrow_range() {
        return Some([range.start.into(), (range.end - 1).into()]);
    }
    let values = BigInt::from(1) << (8 * kind.width()?);
    let least: BigInt = if kind.is_unsigned() { BigInt::ZERO } else { -(&values / 2u8) };
    Some([least.clone(), least + values - 1])
}

fn stored(kind: &ValueKind, Units { whole, rest }: Units) -> Literal {
    let (number, excess) = match whole_range(kind) {
        Some([least, _]) if whole < least => (least, Ordering::Less),
        Some([_, greatest]) if whole > greatest => (greatest, Ordering::Greater),
        _ => (whole, rest),
    };
    let mut bytes = number.to_signed_bytes_le();
    bytes.resize(kind.width().unwrap_or(bytes.len()), if number < BigInt::ZERO { 0xFF } else { 0 });
    if kind.is_bytes() && kind.meaning == Meaning::None {
        bytes.reverse();
    }
    Literal::near(bytes, excess)
}

/// `0.1` is the FLOAT that is shown as 0.1. A number that no FLOAT is shown as stays as it was typed.
fn float(kind: &ValueKind, text: &str) -> Parsed<Literal> {
    let word = text.trim_matches(['[', ']']).to_lowercase();
    let plain = match word.trim_start_matches(['+', '-']) {
        "nan" | "inf" | "infinity" => word,
        _ => number(text).map(|(sign, whole, fraction, exponent)| format!("{sign}{whole}.{fraction}0e{exponent}"))?,
    };
    let wide: f64 = plain.parse().map_err(|_| NOT_A_NUMBER)?;
    let narrow: f32 = plain.parse().map_err(|_| NOT_A_NUMBER)?;
    let [wide_bytes, narrow_bytes] = [wide.to_le_bytes().to_vec(), narrow.to_le_bytes().to_vec()];
    let (value, rival) = match () {
        () if kind.physical == Physical::DOUBLE => (wide_bytes, None),
        () if wide.is_nan() || narrow.to_string().parse() == Ok(wide) => (narrow_bytes, Some(wide_bytes)),
        () => (wide_bytes, Some(narrow_bytes)),
    };
    // A number that is too large or too small for a DOUBLE is neither infinity nor zero.
    let has_digit = plain.split('e').next().is_some_and(|digits| digits.contains(|digit| ('1'..='9').contains(&digit)));
    let away_from_zero = if wide.is_sign_negative() { Ordering::Less } else { Ordering::Greater };
    let excess = match wide {
        0.0 if has_digit => away_from_zero,
        _ if wide.is_infinite() && has_digit => away_from_zero.reverse(),
        _ => Ordering::Equal,
    };
    Ok(Literal { rival, ..Literal::near(value, excess) })
}

fn nanos_in(unit: Unit) -> i128 {
    10i128.pow(9 - unit.digits())
}

fn ticks(nanos: i128, tick: i128) -> Units {
    Units::dividing(nanos.into(), tick.into())
}

fn unescape(text: &str) -> Parsed<Vec<u8>> {
    let mut pieces = text.split('\\');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        let escaped = piece.strip_prefix('x').and_then(|rest| rest.split_at_checked(2));
        let escaped = escaped.and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)));
        let (byte, rest) = escaped.ok_or("has a backslash that is not part of \\xNN")?;
        bytes.push(byte);
        bytes.extend(rest.bytes());
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::value::spell::Spelled;

    fn check(physical: Physical, annotation: Annotation, spelled: &str, same: &[&str], inexact_or_refused: &[&str]) {
        let kind = ValueKind { length: 5, annotation, ..ValueKind::plain(physical) };
        for typed in same.iter().chain([&spelled]) {
            assert_eq!(Spelled(&kind, &parse(&kind, typed).unwrap().value).brief(), spelled, "{typed}");
        }
        for typed in inexact_or_refused {
            assert!(!parse(&kind, typed).is_ok_and(|literal| literal.is_exact()), "{typed}");
        }
    }

    #[test]
    fn numbers_are_read_exactly_or_not_at_all() {
        check(
            Physical::INT64,
            Annotation::None,
            "9007199254740993",
            &[" 9,007,199,254,740,993 ", "9007199254740993.0"],
            &["1.5", "1.000", "1,5", "1e30", ""],
        );
        check(
            Physical::INT32,
            Annotation::Integer { bits: 32, signed: false },
            "4000000000",
            &["4e9", "+4 000 000 000"],
            &["-1"],
        );
        check(
            Physical::FIXED_LEN_BYTE_ARRAY,
            Annotation::Decimal { precision: 9, scale: 2 },
            "-1200.50",
            &["−1,200.5", "-1200.500"],
            &["0.001", "1e20", "1.200,50"],
        );
        check(Physical::FLOAT, Annotation::None, "0.1", &[".1", "1e-1"], &["0,1"]);
        check(Physical::DOUBLE, Annotation::None, "[-Infinity]", &["-inf"], &["in", "1e400", "1e-400"]);
    }

    #[test]
    fn times_take_the_usual_spellings() {
        let stamp = |utc| Annotation::Timestamp { unit: Unit::Millis, utc };
        check(
            Physical::INT32,
            Annotation::Date,
            "2024-02-29",
            &["2024/2/29", "20240229", "2024-02-29 00:00"],
            &["01/02/2024", "2023-02-29", "24-02-29"],
        );
        check(
            Physical::INT64,
            stamp(true),
            "2024-01-01T13:00:00.000Z",
            &["2024-01-01 1:00 pm", "2024-01-01T18:30+05:30", "2024-01-01 08:00:00-0500"],
            &["2024-01-01 13:00:00.0001"],
        );
        check(Physical::INT64, stamp(false), "-0001-12-31T00:00:00.000", &["-0001-12-31"], &["2024-01-01T00:00Z"]);
        check(Physical::INT96, Annotation::None, "9999-12-31T00:00:00.000000001", &[], &[]);
    }

    #[test]
    fn text_loses_stray_spaces_unless_quoted() {
        check(Physical::BYTE_ARRAY, Annotation::String, "a b", &[" a b ", "'a b'"], &[" "]);
        check(Physical::BYTE_ARRAY, Annotation::None, "Z\\xFC", &["Z\\xfc"], &["a\\b"]);
        assert_eq!(
            parse(&ValueKind { annotation: Annotation::String, ..ValueKind::plain(Physical::BYTE_ARRAY) }, "\" \"")
                .unwrap()
                .value,
            b" "
        );
    }
}
