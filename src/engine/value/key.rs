//! Values as 64-bit words that sort as they do, which is what makes scans quick.

use std::cmp::Ordering;

use parquet::basic::Type as Physical;

use super::order::{Order, Ordered, compare_bytes};
use super::spell::{float, integer};
use crate::engine::format::ValueKind;

const SIGN: u64 = 1 << 63;
/// Above the word of every number.
const NAN: u64 = u64::MAX;

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Int32,
    Int64,
    UInt64,
    /// Narrow and unsigned integers, booleans, and decimals of up to eight bytes.
    OtherInteger,
    Float,
    /// Wider decimals and INT96. Their word is that of the nearest double.
    WideNumber,
    /// The word is the first eight.
    Bytes,
}

/// A value as a scan holds it.
#[derive(Clone, Copy)]
pub struct ValueKey<'a> {
    pub word: u64,
    /// Empty if the word says all.
    pub bytes: &'a [u8],
}

/// Makes the words of one type. A greater value never has a smaller word, and equal values have the same.
#[derive(Clone)]
pub struct Keying {
    kind: ValueKind,
    form: Form,
}

#[inline(always)]
fn signed_word(number: i64) -> u64 {
    number as u64 ^ SIGN
}

#[inline(always)]
fn float_word(number: f64) -> u64 {
    // Adding zero makes one of the two zeros.
    match (number + 0.0).to_bits() {
        _ if number.is_nan() => NAN,
        bits if bits & SIGN == 0 => bits | SIGN,
        bits => !bits,
    }
}

/// Any word below that of minus infinity stands for it.
fn word_float(word: u64) -> f64 {
    let word = word.max(float_word(f64::NEG_INFINITY));
    f64::from_bits(if word & SIGN == 0 { !word } else { word ^ SIGN })
}

#[inline(always)]
fn first_bytes<const LEN: usize>(value: &[u8]) -> [u8; LEN] {
    value.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|index| value.get(index).copied().unwrap_or(0)))
}

impl Keying {
    pub fn of(kind: &ValueKind) -> Self {
        let is_plain = !kind.is_unsigned() && kind.narrow_range().is_none();
        let form = match (kind.order(), kind.physical) {
            (Some(Order::Float), _) => Form::Float,
            (Some(Order::Integer), Physical::INT32) if is_plain => Form::Int32,
            (Some(Order::Integer), Physical::INT64) if is_plain => Form::Int64,
            (Some(Order::Integer), Physical::INT64) => Form::UInt64,
            (Some(Order::Integer | Order::Decimal), _)
                if kind.width().is_some_and(|width| width <= size_of::<u64>()) =>
            {
                Form::OtherInteger
            }
            (Some(Order::Integer | Order::Decimal), _) => Form::WideNumber,
            (Some(Order::Bytes) | None, _) => Form::Bytes,
        };
        Self { kind: kind.clone(), form }
    }

    pub fn kind(&self) -> &ValueKind {
        &self.kind
    }

    /// Whether only equal values have the same word.
    #[inline(always)]
    pub fn is_exact(&self) -> bool {
        !matches!(self.form, Form::WideNumber | Form::Bytes)
    }

    #[inline(always)]
    pub fn word(&self, value: &[u8]) -> u64 {
        match self.form {
            Form::Int32 => signed_word(i32::from_le_bytes(first_bytes(value)).into()),
            Form::Int64 => signed_word(i64::from_le_bytes(first_bytes(value))),
            Form::UInt64 => u64::from_le_bytes(first_bytes(value)),
            Form::Float if value.len() == size_of::<f64>() => float_word(f64::from_le_bytes(first_bytes(value))),
            Form::Float => float_word(float(value).unwrap_or(f64::NAN)),
            Form::OtherInteger => signed_word(integer(&self.kind, value).unwrap_or(0) as i64),
            Form::WideNumber => float_word(self.kind.magnitude(value, 0).unwrap_or(0.0)),
            Form::Bytes => Self::word_of_bytes(value),
        }
    }

    /// Whether it is for text or bytes.
    pub fn is_of_bytes(&self) -> bool {
        self.form == Form::Bytes
    }

    #[inline(always)]
    pub fn word_of_bytes(value: &[u8]) -> u64 {
        u64::from_be_bytes(first_bytes(value))
    }

    /// Appends the words of values that lie end to end, in a loop for just their type. Gives whether it has one.
    #[inline(never)]
    pub fn append_plain_words(&self, values: &[u8], words: &mut Vec<u64>) -> bool {
        let (fours, eights) = (values.as_chunks().0.iter(), values.as_chunks().0.iter());
        match (self.form, self.kind.physical) {
            (Form::Int32, _) => words.extend(fours.map(|value| signed_word(i32::from_le_bytes(*value).into()))),
            (Form::Int64, _) => words.extend(eights.map(|value| signed_word(i64::from_le_bytes(*value)))),
            (Form::Float, Physical::FLOAT) => {
                words.extend(fours.map(|value| float_word(f32::from_le_bytes(*value).into())))
            }
            (Form::Float, Physical::DOUBLE) => words.extend(eights.map(|value| float_word(f64::from_le_bytes(*value)))),
            (Form::OtherInteger, Physical::BOOLEAN) => {
                words.extend(values.iter().map(|value| signed_word((*value).into())))
            }
            _ => return false,
        }
        true
    }

    /// Equal values get the same bytes too.
    #[inline(always)]
    pub fn key<'a>(&self, value: &'a [u8]) -> ValueKey<'a> {
        ValueKey { word: self.word(value), bytes: self.identity(value) }
    }

    /// The bytes of [`Self::key`].
    #[inline(always)]
    pub fn identity<'a>(&self, value: &'a [u8]) -> &'a [u8] {
        match self.form {
            Form::WideNumber if self.kind.physical == Physical::BYTE_ARRAY => without_padding(value),
            Form::WideNumber | Form::Bytes => value,
            _ => &[],
        }
    }

    /// A total order, with NaN above every number. A type that has none goes by its bytes.
    #[inline(always)]
    pub fn compare(&self, a: ValueKey, b: ValueKey) -> Ordering {
        match (a.word.cmp(&b.word), self.form) {
            (Ordering::Equal, Form::Bytes) => compare_bytes(a.bytes, b.bytes),
            (Ordering::Equal, Form::WideNumber) => self.kind.compare(a.bytes, b.bytes).unwrap_or(Ordering::Equal),
            (order, _) => order,
        }
    }

    /// Plain bytes for a key. A greater word never gives a smaller value, even one that no value has.
    pub fn value(&self, key: ValueKey) -> Vec<u8> {
        let signed = (key.word ^ SIGN) as i64;
        match self.form {
            Form::WideNumber | Form::Bytes => key.bytes.to_vec(),
            Form::UInt64 => key.word.to_le_bytes().into(),
            Form::Float if self.kind.physical == Physical::DOUBLE => word_float(key.word).to_le_bytes().into(),
            Form::Float => (word_float(key.word) as f32).to_le_bytes().into(),
            _ if self.kind.physical == Physical::BOOLEAN => vec![u8::from(signed > 0)],
            _ if self.kind.is_bytes() => signed.to_be_bytes().into(),
            _ => signed.to_le_bytes().into(),
        }
    }

    #[inline(always)]
    pub fn is_nan(&self, word: u64) -> bool {
        word == NAN && self.form == Form::Float
    }

    /// What a word stands for, unscaled. `None` for text and bytes.
    #[inline(always)]
    pub fn amount(&self, word: u64) -> Option<Amount> {
        match self.form {
            Form::Bytes => None,
            Form::Float | Form::WideNumber => Some(Amount::Real(word_float(word))),
            Form::UInt64 => Some(Amount::Whole(word.into())),
            _ => Some(Amount::Whole(((word ^ SIGN) as i64).into())),
        }
    }
}

#[derive(Clone, Copy)]
pub enum Amount {
    Whole(i128),
    Real(f64),
}

/// A big-endian number without the first bytes that only repeat its sign.
fn without_padding(mut number: &[u8]) -> &[u8] {
    while let [0, 0..0x80, ..] | [0xFF, 0x80..=0xFF, ..] = number {
        number = &number[1..];
    }
    if number.is_empty() { &[0] } else { number }
}

/// The characters of text, or the bytes of anything else.
#[inline(always)]
pub fn value_length(kind: &ValueKind, value: &[u8]) -> u64 {
    let starts_character = |byte: &&u8| **byte & 0xC0 != 0x80;
    (if kind.is_text() && !value.is_ascii() { value.iter().filter(starts_character).count() } else { value.len() })
        as u64
}
