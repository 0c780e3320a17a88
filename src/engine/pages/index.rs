//! What lies beside a chunk's pages: its offset index, its column index and its bloom filter.

use std::ops::Range;

use bytes::Bytes;
use parquet::file::page_index::index_reader::decode_offset_index;
use parquet::file::page_index::offset_index::OffsetIndexMetaData;

use super::map::PageEntry;
use super::store::PageStore;
use crate::engine::Result;
use crate::engine::format::{Bloom, BloomHeader, Module, PageBounds, unsigned};
use crate::engine::io::{guard, length};
use crate::model::{ChunkId, InspectError};

impl PageStore {
    /// Where a page index or bloom filter lies, if that is inside the file and within the budget.
    pub fn index_range(&self, offset: Option<i64>, len: Option<i32>) -> Option<Range<u64>> {
        let start = u64::try_from(offset?).ok()?;
        let len = u64::try_from(len?).ok()?;
        (len > 0 && len <= self.budget().limit() && start + len <= self.metadata().footer().start())
            .then_some(start..start + len)
    }

    /// An index and the next ones, which cost next to nothing more, and are wanted when the reading goes on.
    pub fn with_next_indexes(&self, index: &Range<u64>) -> Range<u64> {
        let end = self.metadata().footer().start().min(index.start + self.input().range_cost() / 4);
        index.start..index.end.max(end)
    }

    pub fn offset_index_range(&self, id: ChunkId) -> Option<Range<u64>> {
        self.index_range(
            self.metadata().chunk(id).offset_index_offset(),
            self.metadata().chunk(id).offset_index_length(),
        )
    }

    /// The data pages by the offset index alone, if the chunk has one.
    pub async fn offset_index(&self, id: ChunkId) -> Result<Option<Vec<PageEntry>>> {
        let Some(range) = self.offset_index_range(id) else { return Ok(None) };
        self.parse_offset_index(id, self.input().read(range).await?).map(Some)
    }

    /// As [`Self::offset_index`], but it reads a page header to name a known mistake of writers.
    pub async fn checked_offset_index(&self, id: ChunkId) -> Result<Option<Vec<PageEntry>>> {
        let Some(range) = self.offset_index_range(id) else { return Ok(None) };
        let bytes = self.input().read(range).await?;
        let index = self.decode_offset_index(id, bytes.clone())?;
        if let Some(first) = index.page_locations().first()
            && let Ok(header) = self.header(id, 0, unsigned(first.offset)).await
            && length(&header.body) == unsigned(first.compressed_page_size.into())
        {
            return Err(InspectError::Inconsistent(
                "the sizes in the offset index leave out the page headers".to_owned(),
            ));
        }
        self.parse_offset_index(id, bytes).map(Some)
    }

    pub fn column_index_range(&self, id: ChunkId) -> Option<Range<u64>> {
        self.index_range(
            self.metadata().chunk(id).column_index_offset(),
            self.metadata().chunk(id).column_index_length(),
        )
    }

    /// The bounds of the data pages, if the chunk has a column index.
    pub async fn column_index(&self, id: ChunkId) -> Result<Option<PageBounds>> {
        let Some(range) = self.column_index_range(id) else { return Ok(None) };
        let bytes = self.in_the_clear(id, Module::ColumnIndex, self.input().read(range).await?)?;
        PageBounds::parse(&bytes, self.metadata().chunk(id).column_type()).map(Some)
    }

    /// A filter's bytes to read ahead; just its start where the footer gives no length.
    pub fn bloom_range(&self, id: ChunkId) -> Option<Range<u64>> {
        const SMALLEST_FILTER: i32 = 64;
        let chunk = self.metadata().chunk(id);
        self.index_range(chunk.bloom_filter_offset(), chunk.bloom_filter_length().or(Some(SMALLEST_FILTER)))
    }

    /// Where a chunk's bit set lies, by the filter's own header.
    pub async fn bloom_extent(&self, id: ChunkId) -> Result<Option<Range<u64>>> {
        let Some(offset) = self.metadata().chunk(id).bloom_filter_offset().map(unsigned).filter(|offset| *offset > 0)
        else {
            return Ok(None);
        };
        if self.keys_for(id)?.is_some() {
            return self.sealed_range(self.sealed_range(offset).await?.end).await.map(Some);
        }
        let bytes = self.input().read(offset..self.metadata().file_size().min(offset + BloomHeader::LONGEST)).await?;
        let header = BloomHeader::parse(&bytes).map_err(|error| error.at(|| self.metadata().location(id)))?;
        let start = offset + header.len;
        Ok(Some(start..start + header.bit_set_len))
    }

    pub async fn bloom(&self, id: ChunkId) -> Result<Option<Bloom>> {
        let Some(bit_set) = self.bloom_extent(id).await? else { return Ok(None) };
        let held = self.budget().account().charge(length(&bit_set))?;
        let bits = self.in_the_clear(id, Module::BloomBits, self.input().read(bit_set).await?)?;
        Ok((!bits.is_empty()).then(|| Bloom::new(&bits, held)))
    }

    fn decode_offset_index(&self, id: ChunkId, stored: Bytes) -> Result<OffsetIndexMetaData> {
        let bytes = self.in_the_clear(id, Module::OffsetIndex, stored)?;
        guard("the offset index", || decode_offset_index(&bytes))
    }

    pub(super) fn parse_offset_index(&self, id: ChunkId, stored: Bytes) -> Result<Vec<PageEntry>> {
        let index = self.decode_offset_index(id, stored)?;
        let locations = index.page_locations();
        let chunk = self.metadata().chunk_range(id);
        let total = self.metadata().rows_in(id.group);
        let mut offset = chunk.start;
        let mut row = 0;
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
