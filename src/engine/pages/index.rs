//! The offset index: where a chunk's pages lie, by the writer's word.

use std::ops::Range;

use parquet::file::page_index::index_reader::decode_offset_index;

use super::PageEntry;
use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::engine::io::length;
use crate::engine::{Result, guard};
use crate::model::InspectError;

impl ParquetFile {
    /// Where a page index or bloom filter lies, if that is inside the file and within the budget.
    pub(crate) fn index_range(&self, offset: Option<i64>, len: Option<i32>) -> Option<Range<u64>> {
        let (start, len) = (u64::try_from(offset?).ok()?, u64::try_from(len?).ok()?);
        (len > 0 && len <= self.budget.limit() && start + len <= self.footer.start).then_some(start..start + len)
    }

    pub(crate) fn offset_index_range(&self, id: ChunkId) -> Option<Range<u64>> {
        self.index_range(self.chunk(id).offset_index_offset(), self.chunk(id).offset_index_length())
    }

    /// The data pages by the offset index alone, if the chunk has one.
    pub(crate) async fn offset_index(&self, id: ChunkId) -> Result<Option<Vec<PageEntry>>> {
        let Some(range) = self.offset_index_range(id) else { return Ok(None) };
        self.parse_offset_index(id, &self.input().read(range).await?).map(Some)
    }

    /// As [`Self::offset_index`], but it reads a page header to name a known mistake of writers.
    pub(crate) async fn checked_offset_index(&self, id: ChunkId) -> Result<Option<Vec<PageEntry>>> {
        let Some(range) = self.offset_index_range(id) else { return Ok(None) };
        let bytes = self.input().read(range).await?;
        let index = guard("the offset index", || decode_offset_index(&bytes))?;
        if let Some(first) = index.page_locations().first()
            && let Ok(header) = self.header(unsigned(first.offset)).await
            && length(&header.body) == unsigned(first.compressed_page_size.into())
        {
            return Err(InspectError::Inconsistent(
                "the sizes in the offset index leave out the page headers".to_owned(),
            ));
        }
        self.parse_offset_index(id, &bytes).map(Some)
    }

    pub(super) fn parse_offset_index(&self, id: ChunkId, bytes: &[u8]) -> Result<Vec<PageEntry>> {
        let index = guard("the offset index", || decode_offset_index(bytes))?;
        let (locations, chunk, total) = (index.page_locations(), self.chunk_range(id), self.rows_in(id.group));
        let (mut offset, mut row) = (chunk.start, 0);
        let mut pages = Vec::with_capacity(locations.len());
        for (index, page) in locations.iter().enumerate() {
            let bytes = unsigned(page.offset)..unsigned(page.offset) + unsigned(page.compressed_page_size.into());
            let rows = unsigned(page.first_row_index)
                ..locations.get(index + 1).map_or(total, |next| unsigned(next.first_row_index));
            // Pages lie end to end, so a gap means that the index has lost one.
            let follows = if index == 0 { bytes.start >= offset } else { bytes.start == offset };
            if !follows || bytes.is_empty() || bytes.end > chunk.end || rows.start != row || rows.end < row {
                return Err(InspectError::Inconsistent(format!(
                    "entry {index} of the offset index is out of order or outside the chunk"
                )));
            }
            (offset, row) = (bytes.end, rows.end);
            pages.push(PageEntry { index, bytes, rows, continues: false, is_claimed: true });
        }
        if row != total {
            return Err(InspectError::Inconsistent("the offset index lists no pages".to_owned()));
        }
        Ok(pages)
    }
}
