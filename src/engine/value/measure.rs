//! What the whole numbers of a type count, so that values of different types can be held against each other.

use num_bigint::BigInt;
use parquet::basic::Type as Physical;

use super::spell::{NANOS_PER_DAY, big_integer, float, int128, integer};
use crate::engine::format::{Annotation, Meaning, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// An integer, or a decimal with this many digits after its point.
    Number {
        scale: i64,
    },
    /// A date or a timestamp, in ticks of this many nanoseconds. INT96 does not say whether it is in UTC.
    Moment {
        tick: i128,
        is_utc: Option<bool>,
    },
    Clock {
        tick: i128,
    },
    Duration {
        tick: i128,
    },
}

impl Measure {
    /// `None` for floats, booleans, text and bytes.
    pub fn of(kind: &ValueKind) -> Option<Self> {
        let tick = |digits: u32| 10i128.pow(9 - digits);
        Some(match (&kind.annotation, kind.physical) {
            (Annotation::Null, _) => return None,
            (Annotation::Decimal { scale, .. }, _) => Self::Number { scale: *scale },
            (Annotation::Date, _) => Self::Moment { tick: NANOS_PER_DAY, is_utc: Some(false) },
            (Annotation::Timestamp { unit, utc }, _) => Self::Moment { tick: tick(unit.digits()), is_utc: Some(*utc) },
            (Annotation::Time { unit, .. }, _) => Self::Clock { tick: tick(unit.digits()) },
            (_, Physical::INT96) => Self::Moment { tick: 1, is_utc: None },
            (_, Physical::INT32 | Physical::INT64) => match kind.meaning {
                Meaning::Duration(digits) => Self::Duration { tick: tick(digits) },
                _ => Self::Number { scale: 0 },
            },
            _ => return None,
        })
    }
}

/// Writes values of one type so that those of a second type get the same bytes exactly where they are the same
/// number, time or bytes. The two zeros are one number, and all NaNs are one.
pub struct Exactly<'a> {
    pub kind: &'a ValueKind,
    pub other: &'a ValueKind,
}

impl Exactly<'_> {
    pub fn form(&self, value: &[u8]) -> Vec<u8> {
        let ticks = || integer(self.kind, value).unwrap_or(0);
        let text = match (Measure::of(self.kind), &self.kind.meaning) {
            (_, Meaning::Int128 { signed }) => digits(&int128(value, *signed), 0),
            (Some(Measure::Number { scale }), _) => {
                digits(&integer(self.kind, value).map_or_else(|| big_integer(value), BigInt::from), scale)
            }
            (Some(Measure::Moment { tick, is_utc }), _) => {
                let other_says = matches!(Measure::of(self.other), Some(Measure::Moment { is_utc: Some(_), .. }));
                format!("moment {} {:?}", ticks() * tick, is_utc.filter(|_| other_says))
            }
            (Some(Measure::Clock { tick }), _) => format!("clock {}", ticks() * tick),
            (Some(Measure::Duration { tick }), _) => format!("duration {}", ticks() * tick),
            (None, _) if self.kind.is_float() => float_digits(float(value).unwrap_or(f64::NAN)),
            (None, _) if self.kind.physical == Physical::BOOLEAN => format!("flag {}", ticks() != 0),
            (None, _) => return [b"bytes ", value].concat(),
        };
        text.into_bytes()
    }
}

/// Significant digits and a power of ten.
fn digits(unscaled: &BigInt, scale: i64) -> String {
    let all = unscaled.to_string();
    match all.trim_end_matches('0') {
        "" => "0".to_owned(),
        significant => format!("{significant}e{}", (all.len() - significant.len()) as i64 - scale),
    }
}

/// All its digits. A float's shortest spelling only stands for them.
fn float_digits(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string();
    }
    // Each halving adds one decimal.
    let halvings = std::iter::successors(Some(number), |number| Some(number * 2.0));
    let decimals = halvings.take_while(|number| number.fract() != 0.0).count();
    digits(&format!("{number:.decimals$}").replace('.', "").parse().unwrap_or_default(), decimals as i64)
}
