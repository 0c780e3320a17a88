//! Every page of one chunk.

use super::storage::spelled_bounds;
use crate::engine::Result;
use crate::engine::decode::pages_of;
use crate::engine::format::{Metadata, PageKind};
use crate::engine::io::{Task, length};
use crate::engine::pages::{PageStore, Walker};
use crate::engine::scan::{Scanner, Tally};
use crate::engine::value::{Trust, ValueRange};
use crate::model::{ChunkId, InspectError, PageList, PageStorage};

/// Levels that the writer left uncounted are counted from the pages of a chunk up to this size.
const COUNTED_BYTES: u64 = 64 << 20;

/// Keeps a fault of the file in `failures`, so that the rest can still be had.
pub fn set_aside<T>(result: Result<T>, failures: &mut Vec<InspectError>) -> Result<Option<T>> {
    match result {
        Err(error) if !error.is_read_failure() => {
            if !failures.contains(&error) {
                failures.push(error);
            }
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// The pages, and the trusted bounds of each.
pub async fn list_pages(
    store: &PageStore,
    id: ChunkId,
    task: &dyn Task,
) -> Result<(PageList, Vec<Option<ValueRange>>)> {
    let metadata = store.metadata();
    metadata.check_readable(id)?;
    let mut list = PageList::default();
    let index = set_aside(store.column_index(id).await, &mut list.failures)?.flatten();
    let entries = pages_of(store, id, 0..metadata.rows_in(id.group)).await;
    let entries = set_aside(entries, &mut list.failures)?.unwrap_or_default();

    let mut ranges = Vec::new();
    let mut walker = Walker::new(store, id);
    let bytes = metadata.chunk_range(id);
    while let Some(header) = set_aside(walker.next(store).await, &mut list.failures)?.flatten() {
        task.progress(header.offset - bytes.start, length(&bytes)).await;
        let number = header.is_data().then(|| walker.data_pages - 1);
        let entry = entries.binary_search_by_key(&header.offset, |entry| entry.bytes.start).ok();
        let indexed = number.and_then(|page| index.as_ref()?.pages.get(page));
        let bounds = indexed.or(header.statistics.as_deref());
        let [min, max] = bounds.map(|bounds| spelled_bounds(&metadata.leaf(id.leaf).kind, bounds)).unwrap_or_default();
        let header_nulls = if let PageKind::DataV2 { nulls, .. } = header.kind { Some(nulls.into()) } else { None };
        ranges.push(bounds.and_then(|bounds| Trust::new(metadata, id.leaf).range(bounds)));
        list.pages.push(PageStorage {
            number,
            page_type: header.page_type(),
            encoding: header.encoding.to_string(),
            offset: header.offset,
            header_bytes: header.body.start - header.offset,
            compressed_bytes: length(&header.body),
            uncompressed_bytes: header.uncompressed,
            values: header.values,
            first_row: entry.map(|entry| metadata.group_rows(id.group).start + entries[entry].first_touched()),
            checksum: header.crc,
            nulls: bounds.and_then(|bounds| bounds.nulls).or(header_nulls),
            min,
            max,
        });
    }
    Ok((list, ranges))
}

/// Whether a nested chunk lacks level histograms, and is small enough for [`count_levels`].
pub fn has_countable_levels(metadata: &Metadata, id: ChunkId) -> bool {
    metadata.schema().is_nested(id.leaf)
        && metadata.detailed(id).definition_level_histogram().is_none()
        && length(&metadata.chunk_range(id)) <= COUNTED_BYTES
}

pub async fn count_levels(store: &PageStore, id: ChunkId, task: &dyn Task) -> Result<Tally> {
    let leaf = store.metadata().leaf(id.leaf);
    let bytes = store.metadata().chunk_range(id);
    let progress = async |offset| task.progress(offset - bytes.start, length(&bytes)).await;
    let mut scanner = Scanner::new(store, id, None);
    let mut total = Tally::new(leaf);
    while let Some(header) = scanner.next_header().await? {
        if let Some(page) = scanner.tally(&header, &progress).await? {
            total.add(&leaf.kind, &page);
        }
    }
    Ok(total)
}
