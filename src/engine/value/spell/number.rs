use num_bigint::BigInt;
use parquet::basic::Type as Physical;

use super::time::{JULIAN_EPOCH, NANOS_PER_DAY};
use crate::engine::format::{Annotation, ValueKind};
use crate::model::{Cells, Kind, append};

/// The whole number that is stored: ticks of a time, nanoseconds of an INT96, or an unscaled decimal
/// of up to 16 bytes.
#[inline(always)]
pub fn integer(kind: &ValueKind, bytes: &[u8]) -> Option<i128> {
    Some(match kind.physical {
        Physical::BOOLEAN => (*bytes.first()?).into(),
        // What a scan makes of a word.
        Physical::INT32 if bytes.len() == 8 => i64::from_le_bytes(bytes.try_into().ok()?).into(),
        Physical::INT32 => narrowed(kind, i32::from_le_bytes(bytes.try_into().ok()?)),
        Physical::INT64 if kind.is_unsigned() => u64::from_le_bytes(bytes.try_into().ok()?).into(),
        Physical::INT64 => i64::from_le_bytes(bytes.try_into().ok()?).into(),
        Physical::INT96 => {
            let (nanos, day) = bytes.split_first_chunk()?;
            let days = i128::from(i32::from_le_bytes(day.try_into().ok()?)) - JULIAN_EPOCH;
            days * NANOS_PER_DAY + i128::from(i64::from_le_bytes(*nanos))
        }
        Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY if bytes.len() <= 16 => {
            let sign = if bytes.first().is_some_and(|byte| *byte >= 0x80) { -1 } else { 0 };
            bytes.iter().fold(sign, |number, byte| number << 8 | i128::from(*byte))
        }
        _ => return None,
    })
}

/// Only the declared bits count, as with other readers. Some writers extend the sign of an unsigned value.
fn narrowed(kind: &ValueKind, stored: i32) -> i128 {
    match kind.annotation {
        Annotation::Integer { bits: 8, signed: true } => (stored as i8).into(),
        Annotation::Integer { bits: 8, signed: false } => (stored as u8).into(),
        Annotation::Integer { bits: 16, signed: true } => (stored as i16).into(),
        Annotation::Integer { bits: 16, signed: false } => (stored as u16).into(),
        Annotation::Integer { signed: false, .. } => (stored as u32).into(),
        _ => stored.into(),
    }
}

/// An unscaled decimal of any width.
pub fn big_integer(bytes: &[u8]) -> BigInt {
    BigInt::from_signed_bytes_be(bytes)
}

pub fn int128(bytes: &[u8], is_signed: bool) -> BigInt {
    if is_signed { BigInt::from_signed_bytes_le(bytes) } else { BigInt::from_bytes_le(num_bigint::Sign::Plus, bytes) }
}

/// A FLOAT16, FLOAT or DOUBLE, told apart by length.
pub fn float(bytes: &[u8]) -> Option<f64> {
    match bytes.len() {
        2 => Some(half::f16::from_le_bytes(bytes.try_into().ok()?).into()),
        4 => Some(f32::from_le_bytes(bytes.try_into().ok()?).into()),
        _ => Some(f64::from_le_bytes(bytes.try_into().ok()?)),
    }
}

#[inline(always)]
pub fn push_float(number: f64, is_narrow: bool, cells: &mut Cells) {
    let mut digits = zmij::Buffer::new();
    match number {
        f64::INFINITY => cells.push(Kind::NotFinite, b"[+Infinity]"),
        f64::NEG_INFINITY => cells.push(Kind::NotFinite, b"[-Infinity]"),
        _ if number.is_nan() => cells.push(Kind::NotFinite, b"[NaN]"),
        _ => {
            let text = if is_narrow { digits.format_finite(number as f32) } else { digits.format_finite(number) };
            cells.push_inline(Kind::Number, text.as_bytes());
        }
    }
}

/// Most numbers are spared the slow arithmetic of 128 bits.
#[inline(always)]
pub fn digits(number: i128, buffer: &mut itoa::Buffer) -> &str {
    match i64::try_from(number) {
        Ok(small) => buffer.format(small),
        Err(_) => buffer.format(number),
    }
}

pub fn push_decimal(unscaled: &str, scale: usize, cells: &mut Cells) {
    let (sign, digits) = unscaled.split_at(unscaled.starts_with('-').into());
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
    let whole = if whole.is_empty() { "0" } else { whole };
    let point = if scale == 0 { "" } else { "." };
    cells.push_written(Kind::Digits, |text| {
        [sign, whole, point].iter().for_each(|part| append(text, part.as_bytes()));
        (fraction.len()..scale).for_each(|_| text.push(b'0'));
        append(text, fraction.as_bytes());
    });
}
