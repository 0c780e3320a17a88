//! Whether the value ranges of row groups or pages overlap.

use std::cmp::Ordering;

use crate::engine::format::ValueKind;
use crate::engine::value::{Ordered, ValueRange};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrangement {
    /// All ranges are one and the same.
    Same,
    Ascending,
    Descending,
    /// Out of order, but most ranges overlap no other.
    Clustered,
    Scattered,
}

impl Arrangement {
    /// `None` for fewer than two ranges.
    pub fn of(kind: &ValueKind, ranges: &[Option<ValueRange>]) -> Option<Self> {
        let compare = |a: &[u8], b: &[u8]| kind.compare(a, b).unwrap_or(Ordering::Equal);
        let mut ranges: Vec<_> = ranges.iter().flatten().collect();
        let follows = |[_, max]: &ValueRange, [min, _]: &ValueRange| compare(max, min).is_le();
        match ranges.len() {
            0 | 1 => return None,
            _ if ranges.iter().all(|range| *range == ranges[0]) => return Some(Self::Same),
            _ if ranges.is_sorted_by(|a, b| follows(a, b)) => return Some(Self::Ascending),
            _ if ranges.is_sorted_by(|a, b| follows(b, a)) => return Some(Self::Descending),
            _ => ranges.sort_by(|a, b| compare(&a[0], &b[0])),
        }
        // Nearly sorted data overlaps its neighbours, so only ranges that reach well past them count.
        let reach = (ranges.len() / 4).max(1);
        let reaching = ranges.iter().zip(&ranges[reach..]).filter(|(range, later)| !follows(range, later)).count();
        Some(if 2 * reaching > ranges.len() - reach { Self::Scattered } else { Self::Clustered })
    }
}
