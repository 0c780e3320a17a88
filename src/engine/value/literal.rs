//! Reads a typed value by a column's type, into the plain bytes that would be stored.

use num_bigint::BigInt;
use parquet::basic::Type as Physical;

use super::order::{Order, Ordered};
use super::spell::{JULIAN_EPOCH, NANOS_PER_DAY, days_from, year_month_day};
use crate::engine::format::{Annotation, Unit, ValueKind};
use crate::model::units::ungroup;
use crate::model::unquote;

/// Says what is wrong, to follow the quoted text.
type Parsed<T> = Result<T, &'static str>;

const OUT_OF_RANGE: &str = "is outside the range of the column's type";
const NOT_A_NUMBER: &str = "is not a number; use a point for decimals, as in 1,234.5";
const NOT_A_DATE: &str = "is not a date with the year first, such as 2027-01-31";
const NOT_A_TIME: &str = "has no valid time of day, such as 23:59:59.5";

/// A typed value.
pub struct Literal {
    /// As plain bytes. A number that the column's type cannot hold is wider than the column's values.
    pub value: Vec<u8>,
    /// What some engines would compare with instead: they round it to a FLOAT, or widen the column to a DOUBLE.
    pub rival: Option<Vec<u8>>,
}

/// The error is a clause that names the text and the fix.
pub fn parse(kind: &ValueKind, typed: &str) -> Result<Literal, String> {
    let text = typed.trim();
    if text.is_empty() {
        return Err(if kind.is_text() { "enter a value (\"\" is empty text)" } else { "enter a value" }.to_owned());
    }
    let literal = match kind.is_float() {
        true => float(kind, &unquote(text)),
        false => value(kind, &unquote(text)).map(|value| Literal { value, rival: None }),
    };
    literal.map_err(|why| format!("“{text}” {why}"))
}

/// Text with its spaces and quotes, where those could be part of the value.
pub fn verbatim(kind: &ValueKind, typed: &str) -> Option<Vec<u8>> {
    let is_other = kind.order() == Some(Order::Bytes) && unquote(typed) != typed;
    value(kind, typed).ok().filter(|_| is_other && kind.annotation != Annotation::Uuid)
}

fn value(kind: &ValueKind, text: &str) -> Parsed<Vec<u8>> {
    let bytes = match (&kind.annotation, kind.physical) {
        _ if kind.is_text() => text.into(),
        (Annotation::Decimal { scale, .. }, _) => stored(kind, scaled(text, *scale)?)?,
        (Annotation::Date, _) => stored(kind, ticks(instant(text, false)?, NANOS_PER_DAY)?)?,
        (Annotation::Time { unit, .. }, _) => {
            stored(kind, ticks(clock(text.trim_end_matches(['Z', 'z']))?, nanos_in(*unit))?)?
        }
        (Annotation::Timestamp { unit, utc }, _) => stored(kind, ticks(instant(text, *utc)?, nanos_in(*unit))?)?,
        (Annotation::Uuid, _) => uuid::Uuid::try_parse(text).map_err(|_| "is not a UUID")?.as_bytes().into(),
        (_, Physical::INT96) => {
            let nanos = instant(text, false)?;
            let day = i32::try_from(nanos.div_euclid(NANOS_PER_DAY) + JULIAN_EPOCH).map_err(|_| OUT_OF_RANGE)?;
            [&(nanos.rem_euclid(NANOS_PER_DAY) as i64).to_le_bytes()[..], &day.to_le_bytes()].concat()
        }
        (_, Physical::BOOLEAN) => match text.to_lowercase().as_str() {
            "true" | "t" | "yes" | "y" | "1" => vec![1],
            "false" | "f" | "no" | "n" | "0" => vec![0],
            _ => return Err("is not true or false"),
        },
        (_, Physical::INT32 | Physical::INT64) => stored(kind, scaled(text, 0)?)?,
        _ => unescape(text)?,
    };
    if kind.is_bytes() && kind.width().is_some_and(|width| width != bytes.len()) {
        Err("does not have the column's fixed length")
    } else {
        Ok(bytes)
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

fn scaled(text: &str, scale: i64) -> Parsed<BigInt> {
    let (sign, whole, fraction, exponent) = number(text)?;
    if scale == 0 && exponent == 0 && fraction.len() == 3 && whole.len() <= 3 && whole != "0" {
        return Err("could be a fraction or thousands; leave out the point");
    }
    let digits: BigInt = format!("{sign}{whole}{fraction}").parse().map_err(|_| NOT_A_NUMBER)?;
    let shift = scale + exponent - fraction.len() as i64;
    let factor = BigInt::from(10).pow(shift.unsigned_abs() as u32);
    match shift {
        0.. => Ok(digits * factor),
        _ if &digits % &factor == BigInt::ZERO => Ok(digits / factor),
        _ => Err("has more decimal places than the column holds"),
    }
}

fn stored(kind: &ValueKind, number: BigInt) -> Parsed<Vec<u8>> {
    // Four bytes would be read as a narrow column's values are, by their low bits alone.
    let is_too_wide =
        kind.narrow_range().is_some_and(|range| !i64::try_from(&number).is_ok_and(|n| range.contains(&n)));
    let bytes = match (kind.physical, kind.is_unsigned()) {
        _ if is_too_wide => i64::try_from(number).ok().map(|number| number.to_le_bytes().into()),
        (Physical::INT32, false) => i32::try_from(number).ok().map(|number| number.to_le_bytes().into()),
        (Physical::INT32, true) => u32::try_from(number).ok().map(|number| number.to_le_bytes().into()),
        (Physical::INT64, false) => i64::try_from(number).ok().map(|number| number.to_le_bytes().into()),
        (Physical::INT64, true) => u64::try_from(number).ok().map(|number| number.to_le_bytes().into()),
        _ => {
            let (shortest, sign) = (number.to_signed_bytes_be(), if number < BigInt::ZERO { 0xFF } else { 0 });
            let padding = kind.width().map_or(Some(0), |width| width.checked_sub(shortest.len()));
            padding.map(|padding| [vec![sign; padding], shortest].concat())
        }
    };
    bytes.ok_or(OUT_OF_RANGE)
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
    Ok(match () {
        () if kind.physical == Physical::DOUBLE => Literal { value: wide_bytes, rival: None },
        () if wide.is_nan() || narrow.to_string().parse() == Ok(wide) => {
            Literal { value: narrow_bytes, rival: Some(wide_bytes) }
        }
        () => Literal { value: wide_bytes, rival: Some(narrow_bytes) },
    })
}

fn nanos_in(unit: Unit) -> i128 {
    10i128.pow(9 - unit.digits())
}

fn ticks(nanos: i128, tick: i128) -> Parsed<BigInt> {
    if nanos % tick == 0 { Ok((nanos / tick).into()) } else { Err("is finer than the column's unit") }
}

/// Nanoseconds from 1970.
fn instant(text: &str, is_utc: bool) -> Parsed<i128> {
    let text = text.trim().to_uppercase();
    let (text, is_zulu) =
        text.strip_suffix('Z').or(text.strip_suffix("UTC")).map_or((&*text, false), |rest| (rest.trim(), true));
    let (day, time) = text.split_once(['T', ' ']).unwrap_or((text, "0:00"));
    let (time, offset) = time.find(['+', '-']).map_or((time, None), |at| (&time[..at], Some(time.split_at(at + 1))));
    if !is_utc && (is_zulu || offset.is_some()) {
        return Err("has a time zone, and the column has none; leave it out");
    }
    let offset = offset.map_or(Ok(0), |(before, digits)| {
        let (hours, minutes) = digits.split_once(':').or(digits.split_at_checked(2)).unwrap_or((digits, ""));
        clock(&format!("{hours}:{minutes:0>2}")).map(|nanos| if before.ends_with('-') { -nanos } else { nanos })
    })?;
    Ok(i128::from(date(day).ok_or(NOT_A_DATE)?) * NANOS_PER_DAY + clock(time)? - offset)
}

fn date(text: &str) -> Option<i64> {
    let (sign, text) = text.strip_prefix('-').map_or((1, text.trim_start_matches('+')), |rest| (-1, rest));
    let parts: Vec<_> = match text.len() {
        8 if text.bytes().all(|digit| digit.is_ascii_digit()) => vec![&text[..4], &text[4..6], &text[6..]],
        _ => text.split(['-', '/', '.']).collect(),
    };
    let [year, month, day] = parts[..] else { return None };
    let year = i64::from(year.parse::<u32>().ok().filter(|_| year.len() >= 4)?) * sign;
    let (month, day) = (month.parse::<u8>().ok()?.into(), day.parse::<u8>().ok()?.into());
    Some(days_from(year, month, day)).filter(|days| year_month_day(*days) == (year, month, day))
}

/// Nanoseconds from midnight.
fn clock(text: &str) -> Parsed<i128> {
    let text = text.trim().to_uppercase();
    let half = [("AM", 0), ("PM", 12)].iter().find_map(|(mark, hours)| Some((text.strip_suffix(mark)?.trim(), *hours)));
    let bare = half.map_or(&*text, |(bare, _)| bare);
    let (whole, fraction) = bare.split_once(['.', ',']).unwrap_or((bare, "0"));
    let parts = whole.split(':').map(|part| part.parse().ok()).collect::<Option<Vec<u8>>>().ok_or(NOT_A_TIME)?;
    let (hours, minutes, seconds) = match parts[..] {
        [hours, minutes] if whole == bare => (hours, minutes, 0),
        [hours, minutes, seconds] => (hours, minutes, seconds),
        _ => return Err(NOT_A_TIME),
    };
    if hours > if half.is_some() { 12 } else { 23 }
        || minutes > 59
        || seconds > 59
        || fraction.len() > 9
        || fraction.starts_with('+')
    {
        return Err(NOT_A_TIME);
    }
    let hours = half.map_or(hours, |(_, added)| hours % 12 + added);
    let nanos: u32 = format!("{fraction:0<9}").parse().map_err(|_| NOT_A_TIME)?;
    Ok(((i128::from(hours) * 60 + i128::from(minutes)) * 60 + i128::from(seconds)) * 1_000_000_000 + i128::from(nanos))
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

    fn check(physical: Physical, annotation: Annotation, spelled: &str, same: &[&str], refused: &[&str]) {
        let kind = ValueKind { physical, length: 5, annotation };
        for typed in same.iter().chain([&spelled]) {
            assert_eq!(Spelled(&kind, &parse(&kind, typed).unwrap().value).brief(), spelled, "{typed}");
        }
        for typed in refused {
            assert!(parse(&kind, typed).is_err(), "{typed}");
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
        check(Physical::DOUBLE, Annotation::None, "[-Infinity]", &["-inf"], &["in"]);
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
