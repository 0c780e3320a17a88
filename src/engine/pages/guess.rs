//! What to read of a chunk before its pages are known. A wrong guess costs time, never a value.

use std::ops::Range;

use parquet::basic::CompressionCodec as Codec;

use super::audit;
use super::chunk::WHOLE_SHARE;
use super::map::PageEntry;
use super::store::PageStore;
use super::stream::{PIECE, Packed};
use super::walker::{HEADER_GUESS, MAX_READ_THROUGH};
use crate::engine::format::Sizes;
use crate::engine::io::length;
use crate::model::ChunkId;

/// Rows differ in size, so the read goes on by this part of where they should end. Lists differ more.
const FLAT_MARGIN: u64 = 8;
const REPEATED_MARGIN: u64 = 4;
/// Pages whose sizes differ by no more than this are alike.
const SIZE_DRIFT: u64 = 64;
/// Guesses reach this many times as far ahead as pages have been alike, within these counts.
const FORESIGHT: usize = 4;
const GUESSED_PAGES: Range<usize> = 12..64;

/// The mean bytes of a data page, if the footer counts them and has been parsed that far.
pub fn mean_page(store: &PageStore, id: ChunkId) -> Option<u64> {
    let metadata = store.metadata();
    let pages = metadata.are_statistics_parsed().then(|| metadata.declared_pages(id))??;
    Some(length(&metadata.data_range(id)) / pages.total())
}

/// The stored bytes that should hold the first rows of a page.
fn page_start(store: &PageStore, id: ChunkId) -> u64 {
    let metadata = store.metadata();
    let codec = metadata.chunk(id).compression_codec();
    let Sizes { stored, raw } = metadata.sizes([id]);
    match codec {
        Codec::UNCOMPRESSED | Codec::SNAPPY | Codec::ZSTD => {
            Packed { codec, stored: 0..stored.min(raw), len: raw }.stored_for(PIECE as u64)
        }
        _ => store.input().range_cost() / 2,
    }
}

/// What should hold the first `share` of the rows in these bytes of pages, whose headers are unknown.
pub fn start_of_pages(store: &PageStore, id: ChunkId, bytes: &Range<u64>, share: f64) -> Range<u64> {
    let before_end = if share < WHOLE_SHARE { (length(bytes) as f64 * share) as u64 } else { length(bytes) };
    bytes.start..bytes.end.min(bytes.start.saturating_add(with_margin(store, id, before_end)))
}

/// How much to read for rows that end after about this many bytes.
fn with_margin(store: &PageStore, id: ChunkId, bytes: u64) -> u64 {
    bytes.saturating_add(bytes / FLAT_MARGIN + page_start(store, id))
}

/// What a new walk will want first: the dictionary's header, or all of a small one, and the first data pages.
/// Reading both at once saves a round.
#[inline(never)]
pub fn first_reads(store: &PageStore, id: ChunkId, rows: &Range<u64>) -> [Range<u64>; 2] {
    let metadata = store.metadata();
    let start = metadata.chunk_range(id).start;
    let data = metadata.data_range(id);
    let total = metadata.rows_in(id.group);
    let cost = store.input().range_cost();
    let ahead = (length(&data) as f64 * rows.end as f64 / total as f64) as u64;
    if ahead > 2 * cost {
        metadata.parse_statistics_if_small();
    }
    let stretch = if audit::is_cheap(store, &data) { length(&data) } else { first_stretch(store, id, ahead) };
    let pages = data.start..data.end.min(data.start + stretch);
    let dictionary = match data.start - start {
        len if len <= cost => len,
        // A large one serves early rows from its start. Further on, it has most likely been abandoned.
        _ if ahead > 2 * cost => HEADER_GUESS,
        _ => page_start(store, id),
    };
    [start..start + dictionary, pages]
}

/// How much to read from the first data page on, for rows that end about `ahead` bytes after it.
fn first_stretch(store: &PageStore, id: ChunkId, ahead: u64) -> u64 {
    let cost = store.input().range_cost();
    // A repeated column is read through in any case, and often has one large page.
    if store.metadata().leaf(id.leaf).max_repetition > 0 && ahead <= MAX_READ_THROUGH {
        return ahead + ahead / REPEATED_MARGIN + cost;
    }
    if ahead <= 2 * cost {
        return with_margin(store, id, ahead);
    }
    // Large pages are hopped over. Where the footer does not tell their size, the first header will.
    let small_page = mean_page(store, id).filter(|page| *page <= cost);
    small_page.map_or(HEADER_GUESS, |page| ahead.saturating_add(2 * page).min(MAX_READ_THROUGH))
}

/// The first `lead` bytes of the pages that follow `known`, up to row `end`, if many large ones are alike.
/// Those of numbers or embeddings are, and to hop from each to the next would take a round.
pub fn likely_starts(store: &PageStore, id: ChunkId, known: &[PageEntry], end: u64, lead: u64) -> Vec<Range<u64>> {
    let Some(last) = known.last().filter(|last| length(&last.bytes) > lead + store.input().range_cost()) else {
        return Vec::new();
    };
    let size = length(&last.bytes);
    let alike =
        known.iter().rev().take(GUESSED_PAGES.end).take_while(|page| length(&page.bytes).abs_diff(size) <= SIZE_DRIFT);
    let foreseen = (FORESIGHT * alike.count()).min(GUESSED_PAGES.end);
    let needed = end.saturating_sub(last.rows.end) / length(&last.rows).max(1) + 1;
    let chunk_end = store.metadata().chunk_range(id).end;
    let guess = |page: u64| {
        let start = last.bytes.end + page * size;
        start - page * SIZE_DRIFT..chunk_end.min(start + page * SIZE_DRIFT + lead)
    };
    let guesses: Vec<_> = (0..needed).take(foreseen).map(guess).collect();
    if guesses.len() >= GUESSED_PAGES.start { guesses } else { Vec::new() }
}
