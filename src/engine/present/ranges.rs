//! Min-max ranges as strips on one axis.

use std::cmp::Ordering;

use crate::engine::analysis::Arrangement;
use crate::engine::format::{Metadata, ValueKind};
use crate::engine::value::{Ordered, Spelled, Trust, ValueRange};
use crate::model::{ChunkId, Place, Strip, Strips};

/// The trusted bounds of a row group or page.
pub struct Ranged {
    pub label: String,
    pub range: Option<ValueRange>,
    pub is_skipped: bool,
    pub place: Place,
}

pub fn ranged_group(metadata: &Metadata, id: ChunkId) -> Ranged {
    let range = Trust::new(metadata, id.leaf).group_range(id.group);
    Ranged { label: format!("Group {}", id.group), range, is_skipped: false, place: id.into() }
}

pub fn arrangement_words(arrangement: Arrangement) -> &'static str {
    match arrangement {
        Arrangement::Same => "All groups have the same range, so a filter on this column skips all of them or none.",
        Arrangement::Ascending => "The ranges ascend without overlap, so filters on this column can skip well.",
        Arrangement::Descending => "The ranges descend without overlap, so filters on this column can skip well.",
        Arrangement::Clustered => "The ranges are not in strict order, but overlap little, so filters can still skip.",
        Arrangement::Scattered => "The ranges overlap widely: the data is not clustered by this column.",
    }
}

/// `None` where no item has a range. `marks` are values to draw across the strips.
pub fn strips(title: String, kind: &ValueKind, items: &[Ranged], marks: &[Vec<u8>]) -> Option<Strips> {
    let bounds = items.iter().filter_map(|item| item.range.as_ref()).flatten();
    bounds.clone().next()?;
    let marks = marks.iter().filter(|mark| !kind.is_nan(mark));
    let compare = |a: &&Vec<u8>, b: &&Vec<u8>| kind.compare(a, b).unwrap_or(Ordering::Equal);
    let low = bounds.clone().chain(marks.clone()).min_by(compare)?;
    let high = bounds.chain(marks.clone()).max_by(compare)?;
    let shared = low.iter().zip(high).take_while(|(a, b)| a == b).count();
    let start = kind.magnitude(low, shared)?;
    let end = kind.magnitude(high, shared)?;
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
