//! Small chunks of which most pages will be needed are read whole. Few large reads cost half as much as many small.

use std::ops::Range;

use super::row_set::RowSet;
use crate::engine::io::{fits_in, length};
use crate::engine::pages::PageStore;
use crate::model::ChunkId;

/// This many rows with hardly a gap are a scan, which will go on.
const SCANNED_ROWS: u64 = 100_000;
const MOST_GAPS: usize = 8;
/// With this many runs in a row group, a walk through its pages costs as much as reading them.
const SCATTERED_RUNS: usize = 8;
const SMALL_CHUNK: u64 = 6 << 20;
/// A scan reads this far ahead, in at most this many row groups.
const AHEAD_BYTES: u64 = 4 << 20;
const AHEAD_GROUPS: usize = 32;

pub fn bulk_reads(store: &PageStore, leaves: &[usize], rows: &RowSet) -> Vec<Range<u64>> {
    let runs = rows.runs().count();
    let span = rows.first().zip(rows.runs().last()).map_or(0..0, |(first, last)| first..last.end);
    match leaves {
        [leaf] if rows.len() >= SCANNED_ROWS && runs <= MOST_GAPS && length(&span) <= 2 * rows.len() => {
            for_scan(store, *leaf, span)
        }
        _ if runs >= SCATTERED_RUNS => for_scattered(store, leaves, rows, span),
        _ => Vec::new(),
    }
}

fn small_chunk(store: &PageStore, id: ChunkId) -> Option<Range<u64>> {
    let metadata = store.metadata();
    Some(metadata.chunk_range(id)).filter(|chunk| length(chunk) <= SMALL_CHUNK && metadata.check_readable(id).is_ok())
}

fn for_scan(store: &PageStore, leaf: usize, span: Range<u64>) -> Vec<Range<u64>> {
    let chunks =
        |rows| store.metadata().groups_of(rows).filter_map(|(group, _)| small_chunk(store, ChunkId { group, leaf }));
    if chunks(span.clone()).all(|chunk| store.input().held_range(&chunk).is_some()) {
        return Vec::new();
    }
    let ahead = chunks(span.end..u64::MAX).take(AHEAD_GROUPS).take_while(fits_in(AHEAD_BYTES));
    chunks(span).chain(ahead).collect()
}

/// Each chunk that has no offset index, as far as its last wanted row.
fn for_scattered(store: &PageStore, leaves: &[usize], rows: &RowSet, span: Range<u64>) -> Vec<Range<u64>> {
    let metadata = store.metadata();
    let mut reads = Vec::new();
    for (group, local) in metadata.groups_of(span) {
        if rows.within(metadata.group_rows(group)).count() < SCATTERED_RUNS {
            continue;
        }
        let share = local.end as f64 / metadata.rows_in(group) as f64;
        let chunks = leaves.iter().map(|leaf| ChunkId { group, leaf: *leaf });
        for id in chunks.filter(|id| metadata.chunk(*id).offset_index_offset().is_none() && !store.maps().has(*id)) {
            let data = metadata.data_range(id);
            let end = data.start + (length(&data) as f64 * share) as u64;
            reads.extend(small_chunk(store, id).map(|chunk| chunk.start..end));
        }
    }
    reads
}
