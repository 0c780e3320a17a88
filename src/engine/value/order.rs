//! Compares plain values by the sort order of their type.

use std::cmp::Ordering;

use parquet::basic::Type as Physical;

use super::spell::{big_integer, float, int128, integer};
use crate::engine::format::{Annotation, Meaning, ValueKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Integer,
    Float,
    /// Big-endian two's complement.
    Decimal,
    /// Unsigned, byte by byte.
    Bytes,
}

/// The order of a type's values, which are given as their plain bytes.
pub trait Ordered {
    /// `None` where the format defines no order.
    fn order(&self) -> Option<Order>;

    /// `None` for NaN, a value of the wrong length, or a type without an order. The two zeros are equal.
    fn compare(&self, a: &[u8], b: &[u8]) -> Option<Ordering>;

    /// As [`Self::compare`], with NaN equal to itself and above every number.
    fn total_order(&self, a: &[u8], b: &[u8]) -> Ordering;

    fn is_nan(&self, value: &[u8]) -> bool;

    /// Whether the order is the signed one that the deprecated `min` and `max` fields follow.
    fn sorts_as_signed(&self) -> bool;

    /// A number that grows with the value, to draw it. Bytes count from after the first `shared` of them.
    fn magnitude(&self, value: &[u8], shared: usize) -> Option<f64>;
}

impl Ordered for ValueKind {
    fn order(&self) -> Option<Order> {
        match self.annotation {
            Annotation::Interval | Annotation::Geometry(_) | Annotation::Geography(_) | Annotation::Unrecognized(_) => {
                None
            }
            _ if self.meaning == Meaning::Geometry => None,
            _ if matches!(self.meaning, Meaning::Int128 { .. }) => Some(Order::Decimal),
            _ if self.is_float() => Some(Order::Float),
            Annotation::Decimal { .. } if self.is_bytes() => Some(Order::Decimal),
            _ if self.is_bytes() => Some(Order::Bytes),
            _ => Some(Order::Integer),
        }
    }

    fn compare(&self, a: &[u8], b: &[u8]) -> Option<Ordering> {
        match self.order()? {
            Order::Bytes => Some(compare_bytes(a, b)),
            Order::Float => float(a)?.partial_cmp(&float(b)?),
            _ if matches!(self.meaning, Meaning::Int128 { .. }) => {
                Some(int128(a, !self.is_unsigned()).cmp(&int128(b, !self.is_unsigned())))
            }
            Order::Decimal if a.len().max(b.len()) > 16 => Some(big_integer(a).cmp(&big_integer(b))),
            Order::Decimal | Order::Integer => Some(integer(self, a)?.cmp(&integer(self, b)?)),
        }
    }

    fn total_order(&self, a: &[u8], b: &[u8]) -> Ordering {
        self.compare(a, b).unwrap_or_else(|| self.is_nan(a).cmp(&self.is_nan(b)))
    }

    fn is_nan(&self, value: &[u8]) -> bool {
        self.is_float() && float(value).is_some_and(f64::is_nan)
    }

    fn sorts_as_signed(&self) -> bool {
        !self.is_bytes() && !self.is_unsigned() && self.physical != Physical::INT96
    }

    fn magnitude(&self, value: &[u8], shared: usize) -> Option<f64> {
        match self.order()? {
            Order::Float => float(value).filter(|number| !number.is_nan()).map(|number| number.clamp(-1e300, 1e300)),
            Order::Bytes => {
                Some(value.iter().skip(shared).take(6).rev().fold(0.0, |rest, byte| (f64::from(*byte) + rest) / 256.0))
            }
            _ if matches!(self.meaning, Meaning::Int128 { .. }) => {
                int128(value, !self.is_unsigned()).to_string().parse().ok()
            }
            _ => {
                integer(self, value).map(|number| number as f64).or_else(|| big_integer(value).to_string().parse().ok())
            }
        }
    }
}

/// As `a.cmp(b)`, which in wasm goes a byte at a time. Paths and addresses often have a long start in common.
#[inline(always)]
pub fn compare_bytes(a: &[u8], b: &[u8]) -> Ordering {
    let mut equal = 0;
    for (left, right) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
        if u64::from_ne_bytes(*left) != u64::from_ne_bytes(*right) {
            break;
        }
        equal += size_of::<u64>();
    }
    a[equal..].iter().cmp(&b[equal..])
}

#[cfg(test)]
mod tests {
    #[test]
    fn bytes_compare_as_slices_do_wherever_they_differ() {
        let changed =
            |len: usize, place: usize, byte: u8| (0..len).map(move |at| if at == place { byte } else { 0x80 });
        let texts =
            (0..20).flat_map(|len| (0..=len).flat_map(move |place| [0, 0xFF].map(|byte| changed(len, place, byte))));
        let texts: Vec<Vec<u8>> = texts.map(Iterator::collect).collect();
        for a in &texts {
            assert!(texts.iter().all(|b| super::compare_bytes(a, b) == a.cmp(b)), "{a:?}");
        }
    }
}
