//! Min-max ranges as strips on one axis, and whether they overlap.

use std::cmp::Ordering;

use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::schema::ValueKind;
use crate::engine::spell::Spelled;
use crate::model::{Place, Strip, Strips};

/// The trusted bounds of a row group or page.
pub struct Ranged {
    pub label: String,
    pub range: Option<[Vec<u8>; 2]>,
    pub is_skipped: bool,
    pub place: Place,
}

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

impl ParquetFile {
    pub(crate) fn ranged_group(&self, id: ChunkId) -> Ranged {
        let (label, place) = (format!("Group {}", id.group), Place::Chunk { group: id.group, leaf: id.leaf });
        Ranged {
            label,
            range: self.bounds(id).and_then(|bounds| self.trusted_range(id.leaf, &bounds)),
            is_skipped: false,
            place,
        }
    }
}

impl Arrangement {
    /// `None` for fewer than two ranges.
    pub fn of(kind: &ValueKind, items: &[Ranged]) -> Option<Self> {
        let compare = |a: &[u8], b: &[u8]| kind.compare(a, b).unwrap_or(Ordering::Equal);
        let mut ranges: Vec<_> = items.iter().filter_map(|item| item.range.as_ref()).collect();
        let follows = |[_, max]: &[Vec<u8>; 2], [min, _]: &[Vec<u8>; 2]| compare(max, min).is_le();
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

    pub fn describe(self) -> &'static str {
        match self {
            Self::Same => "All groups have the same range, so a filter on this column skips all of them or none.",
            Self::Ascending => "The ranges ascend without overlap, so filters on this column can skip well.",
            Self::Descending => "The ranges descend without overlap, so filters on this column can skip well.",
            Self::Clustered => "The ranges are not in strict order, but overlap little, so filters can still skip.",
            Self::Scattered => "The ranges overlap widely: the data is not clustered by this column.",
        }
    }
}

/// `None` where no item has a range. `marks` are values to draw across the strips.
pub fn strips(title: String, kind: &ValueKind, items: &[Ranged], marks: &[Vec<u8>]) -> Option<Strips> {
    let bounds = items.iter().filter_map(|item| item.range.as_ref()).flatten();
    bounds.clone().next()?;
    let marks = marks.iter().filter(|mark| !kind.is_nan(mark));
    let compare = |a: &&Vec<u8>, b: &&Vec<u8>| kind.compare(a, b).unwrap_or(Ordering::Equal);
    let (low, high) =
        (bounds.clone().chain(marks.clone()).min_by(compare)?, bounds.chain(marks.clone()).max_by(compare)?);
    let shared = low.iter().zip(high).take_while(|(a, b)| a == b).count();
    let (start, end) = (kind.magnitude(low, shared)?, kind.magnitude(high, shared)?);
    let position = |value: &Vec<u8>| match kind.magnitude(value, shared) {
        Some(at) if end > start => ((at - start) / (end - start)) as f32,
        _ => 0.5,
    };
    let spell = |value: &Vec<u8>| Spelled(kind, value).brief();
    let strip = |item: &Ranged| Strip {
        label: item.label.clone(),
        description: item
            .range
            .as_ref()
            .map_or("no usable bounds".to_owned(), |[min, max]| format!("{} to {}", spell(min), spell(max))),
        span: item.range.as_ref().map(|range| range.each_ref().map(position)),
        is_skipped: item.is_skipped,
        place: item.place,
    };
    Some(Strips {
        title,
        ends: [low, high].map(spell),
        strips: items.iter().map(strip).collect(),
        marks: marks.map(position).collect(),
    })
}
