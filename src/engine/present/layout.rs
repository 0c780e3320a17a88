//! The file's bytes as parts to draw, and as totals.

use std::ops::Range;

use crate::engine::analysis::{Content, Extent};
use crate::engine::format::Metadata;
use crate::engine::io::length;
use crate::model::Format::{Count, Plain, Share};
use crate::model::units::counted;
use crate::model::{ChunkId, Part, PartKind, Place, Table, View};

/// Parts smaller than this fraction of the range on show are merged.
const FINEST: u64 = 400;

/// The parts within `shown`, with those too small to see merged.
pub fn layout_parts(metadata: &Metadata, extents: &[Extent], shown: Range<u64>) -> Vec<Part> {
    let finest = length(&shown) / FINEST;
    let mut rest = &extents[extents.partition_point(|extent| extent.bytes.end <= shown.start)..];
    let mut parts = Vec::new();
    while let Some(first) = rest.first().filter(|first| first.bytes.start < shown.end) {
        let is_small =
            |extent: &&Extent| length(&extent.bytes) < finest && extent.bytes.start - first.bytes.start < finest;
        let run;
        (run, rest) = rest.split_at(rest.iter().take_while(is_small).count().max(1));
        let (label, place) = match run.len() {
            1 => describe_content(metadata, first.content),
            merged => (counted(merged as u64, "small part"), None),
        };
        let kind = PartKind::ALL.into_iter().max_by_key(|kind| bytes_of(run, *kind)).unwrap_or(first.kind());
        parts.push(Part { start: first.bytes.start, end: run[run.len() - 1].bytes.end, kind, label, place });
    }
    parts
}

fn bytes_of(extents: &[Extent], kind: PartKind) -> u64 {
    extents.iter().filter(|extent| extent.kind() == kind).map(|extent| length(&extent.bytes)).sum()
}

fn describe_content(metadata: &Metadata, content: Content) -> (String, Option<Place>) {
    let of_chunk = |name, id: ChunkId| (format!("{name} of {}", metadata.location(id)), Some(id.into()));
    match content {
        Content::Dictionary(id) => of_chunk("Dictionary", id),
        Content::DataPages(id) => of_chunk("Data pages", id),
        Content::ColumnIndex(id) => of_chunk("Column index", id),
        Content::OffsetIndex(id) => of_chunk("Offset index", id),
        Content::BloomFilter(id) => of_chunk("Bloom filter", id),
        Content::OpeningMarker => ("Opening marker".to_owned(), Some(Place::Footer)),
        Content::Footer => ("Footer and closing marker".to_owned(), Some(Place::Footer)),
        Content::Gap => ("Gap".to_owned(), None),
    }
}

pub fn layout_totals_view(metadata: &Metadata, extents: &[Extent]) -> View {
    let columns = [("Kind", Plain), ("Parts", Count), ("Bytes", Count), ("Share of the file", Share)];
    let mut table = Table::new("Layout totals", &columns);
    for kind in PartKind::ALL {
        let parts = extents.iter().filter(|extent| extent.kind() == kind).count();
        let bytes = bytes_of(extents, kind);
        table.row().cell(kind.label()).cell(parts).cell(bytes).share(bytes, metadata.file_size());
    }
    table.into()
}
