//! The cells that every table of chunks has.

use super::words::{distrust_words, yes_no};
use crate::engine::analysis::Surveyor;
use crate::engine::format::Metadata;
use crate::model::Format::{Bound, Count, Plain};
use crate::model::units::join;
use crate::model::{AxisRange, Block, ChunkId, ChunkStorage, Format, Location, RowWriter, Statistics, View};

pub const STATISTICS_COLUMNS: [(&str, Format); 9] = [
    ("Min", Bound),
    ("Max", Bound),
    ("Min exact", Plain),
    ("Max exact", Plain),
    ("Nulls", Count),
    ("Distinct", Count),
    ("NaNs", Count),
    ("Bounds note", Plain),
    ("Geospatial bounds", Plain),
];

/// Starts a view that shows statistics, with the reason if they could not be parsed.
pub fn statistics_view(metadata: &Metadata) -> View {
    let failure = metadata.statistics_failure().map(|error| error.at(|| Location::Statistics));
    View { blocks: failure.map(Block::Failure).into_iter().collect() }
}

/// Fills the cells under [`STATISTICS_COLUMNS`].
pub fn write_statistics(statistics: &Statistics, row: &mut RowWriter) {
    row.cell(statistics.min.as_ref()).cell(statistics.max.as_ref());
    row.cell(statistics.is_min_exact.map(yes_no)).cell(statistics.is_max_exact.map(yes_no));
    row.cell(statistics.nulls).cell(statistics.distinct).cell(statistics.nans);
    row.cell(bounds_note(statistics)).cell(area_words(&statistics.area));
}

fn bounds_note(statistics: &Statistics) -> Option<String> {
    match (statistics.is_deprecated, statistics.distrust.map(distrust_words)) {
        (false, None) => {
            statistics.are_bounds_too_long.then(|| "left out, since this writer keeps none over 4 KiB".to_owned())
        }
        (false, Some(why)) => Some(format!("untrusted: {why}")),
        (true, None) => Some("deprecated fields".to_owned()),
        (true, Some(why)) => Some(format!("deprecated fields; untrusted: {why}")),
    }
}

pub fn area_words(area: &[AxisRange]) -> Option<String> {
    (!area.is_empty()).then(|| join(area.iter().map(|AxisRange { axis, min, max }| format!("{axis} {min} to {max}"))))
}

pub fn page_index_words(chunk: &ChunkStorage) -> &'static str {
    match (chunk.has_offset_index, chunk.has_column_index) {
        (true, true) => "yes",
        (true, false) => "offsets only",
        (false, true) => "bounds only",
        (false, false) => "no",
    }
}

/// Where a chunk's page statistics come from, if that is known.
pub fn page_statistics_source(surveyor: &Surveyor, id: ChunkId) -> Option<&'static str> {
    if surveyor.metadata().chunk(id).column_index_offset().is_some() {
        return Some("column index");
    }
    Some(if surveyor.chunk_survey(id)?.has_inline_statistics { "inline, in page headers" } else { "none" })
}

/// A size where the footer gives one, so that it sorts and exports as a number.
pub fn write_bloom_size(chunk: &ChunkStorage, row: &mut RowWriter) {
    match chunk.bloom_filter_bytes {
        None if chunk.has_bloom_filter => row.cell("size not recorded"),
        bytes => row.cell(bytes),
    };
}
