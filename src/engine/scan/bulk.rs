//! Small chunks of which most pages will be needed are read whole. Few large reads cost half as much as many small.

use std::ops::Range;

use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::io::{READ_AHEAD, fits_in, length};
use crate::engine::pages::{PageStore, start_of_pages};
use crate::model::ChunkId;

/// This many rows with hardly a gap are a scan, which will go on.
const SCANNED_ROWS: u64 = 100_000;
const MOST_GAPS: usize = 8;
/// With this many runs in a row group, a walk through its pages costs as much as reading them.
pub const SCATTERED_RUNS: usize = 8;
const SMALL_CHUNK: u64 = 6 << 20;
/// A scan that is under way reads this far ahead, in at most this many row groups.
pub const AHEAD_BYTES: u64 = 4 << 20;
const AHEAD_GROUPS: usize = 32;
/// It expects to read this many times as much again.
pub const EXPECTED_READS: usize = 6;

pub async fn read_in_bulk(store: &PageStore, leaves: &[usize], rows: &RowSet) -> Result<()> {
    let runs = rows.runs().count();
    let span = rows.first().zip(rows.runs().last()).map_or(0..0, |(first, last)| first..last.end);
    match leaves {
        [leaf] if rows.len() >= SCANNED_ROWS && runs <= MOST_GAPS && length(&span) <= 2 * rows.len() => {
            read_for_scan(store, *leaf, span).await
        }
        _ if runs >= SCATTERED_RUNS => store.input().prefetch_some(for_scattered(store, leaves, rows, span)).await,
        _ => Ok(()),
    }
}

fn small_chunk(store: &PageStore, id: ChunkId) -> Option<Range<u64>> {
    let metadata = store.metadata();
    Some(metadata.chunk_range(id)).filter(|chunk| length(chunk) <= SMALL_CHUNK && metadata.check_readable(id).is_ok())
}

async fn read_for_scan(store: &PageStore, leaf: usize, span: Range<u64>) -> Result<()> {
    let (metadata, input) = (store.metadata(), store.input());
    let chunks = |rows| metadata.groups_of(rows).filter_map(|(group, _)| small_chunk(store, ChunkId { group, leaf }));
    let is_held = |chunk: Range<u64>| input.held_range(&chunk).is_some();
    if chunks(span.clone()).all(is_held) {
        return Ok(());
    }
    let mut reads: Vec<_> = chunks(span.clone()).filter(fits_in(READ_AHEAD - AHEAD_BYTES)).collect();
    let is_under_way = chunks(span.start.saturating_sub(1)..span.start).any(is_held);
    if !is_under_way {
        return input.prefetch(reads).await;
    }
    let last = reads.last().map_or(0, |chunk| chunk.start);
    let after = chunks(span.end..u64::MAX).filter(|chunk| chunk.start != last);
    let ahead = after.clone().take(AHEAD_GROUPS).take_while(fits_in(AHEAD_BYTES)).count();
    reads.extend(after.clone().take(ahead));
    input.prefetch_before(reads, after.skip(ahead).take(EXPECTED_READS * ahead.max(1)).collect()).await
}

/// Each chunk that has no offset index, as far as its last wanted row.
fn for_scattered(store: &PageStore, leaves: &[usize], rows: &RowSet, span: Range<u64>) -> Vec<Range<u64>> {
    let metadata = store.metadata();
    let mut reads = Vec::new();
    for (group, local) in metadata.groups_of(span) {
        if rows.within(metadata.group_rows(group)).count() < SCATTERED_RUNS {
            continue;
        }
        reads.extend(leaves.iter().filter_map(|&leaf| unmapped_start(store, ChunkId { group, leaf }, local.end)));
    }
    reads
}

/// What should hold the rows before `end`, of a small chunk whose pages only a walk can find.
pub fn unmapped_start(store: &PageStore, id: ChunkId, end: u64) -> Option<Range<u64>> {
    let metadata = store.metadata();
    let is_unmapped = metadata.chunk(id).offset_index_offset().is_none() && !store.maps().has(id);
    let chunk = small_chunk(store, id).filter(|_| is_unmapped)?;
    let share = end as f64 / metadata.rows_in(id.group) as f64;
    Some(chunk.start..start_of_pages(store, id, &metadata.data_range(id), share).end)
}
