//! Some rows of one chunk: what to read ahead for them, and decoding them a batch at a time.

use std::ops::Range;

use super::batch::Batch;
use super::dictionary::Dictionary;
use super::page::DataPage;
use crate::engine::Result;
use crate::engine::format::is_dictionary;
use crate::engine::io::{Account, Step, fits_in, length};
use crate::engine::pages::{Chunk, HEADER_GUESS, MAX_READ_THROUGH, PageEntry, PageStore, start_of_pages};
use crate::model::{ChunkId, InspectError, Spot};

pub struct Slice {
    id: ChunkId,
    /// Counted from the row group's first.
    rows: Range<u64>,
    /// The pages that hold them.
    pages: Vec<PageEntry>,
}

/// What a page's header, or its place in the cache, tells.
struct KnownPage {
    uses_dictionary: bool,
    reads: Option<Range<u64>>,
}

impl Slice {
    pub fn new(id: ChunkId, rows: Range<u64>, pages: Vec<PageEntry>) -> Self {
        Self { id, rows, pages }
    }

    pub fn id(&self) -> ChunkId {
        self.id
    }

    /// The position of its first page among the chunk's data pages.
    pub fn first_page(&self) -> Option<usize> {
        self.pages.first().map(|page| page.index)
    }

    pub fn is_done(&self) -> bool {
        self.rows.is_empty()
    }

    /// Reads ahead for the slices in two batches: their pages, then the dictionaries that those turn out to use.
    /// It only saves reads, so faults are left for decoding to find.
    pub async fn prefetch(store: &PageStore, slices: &[&Self]) -> Result<()> {
        let metadata = store.metadata();
        store.input().prefetch_some(slices.iter().flat_map(|slice| slice.early_reads(store))).await?;
        let mut ranges = Vec::new();
        for slice in slices {
            let chunk = Chunk::alone(store, slice.id);
            let mut uses_dictionary = false;
            for page in slice.pages.iter().filter_map(|page| slice.known(&chunk, page)) {
                uses_dictionary |= page.uses_dictionary;
                ranges.extend(page.reads);
            }
            if uses_dictionary && let Ok(Some(header)) = Dictionary::header(&chunk).await {
                // Writers add entries as values first appear, so early rows use early entries.
                let per_row = metadata.chunk(slice.id).num_values() as f64 / metadata.rows_in(slice.id.group) as f64;
                let [first, end] = [slice.rows.start, slice.rows.end].map(|row| (row as f64 * per_row) as usize);
                ranges.extend(Dictionary::reads_for(&chunk, &header, first..end));
            }
        }
        store.input().prefetch_some(ranges).await
    }

    /// About how many stored bytes to read ahead for it, with its dictionary.
    pub fn stored_bytes(&self, store: &PageStore) -> u64 {
        let dictionary = store.metadata().chunk_range(self.id).start..store.metadata().data_range(self.id).start;
        let parts = self.pages.iter().map(|page| &page.bytes).chain([&dictionary]);
        parts.map(|part| length(part).min(MAX_READ_THROUGH)).sum()
    }

    fn known(&self, chunk: &Chunk, entry: &PageEntry) -> Option<KnownPage> {
        let cached = chunk.budget().peek(chunk.page_key(entry.bytes.start), |page: &DataPage| KnownPage {
            uses_dictionary: is_dictionary(page.header().encoding),
            reads: page.reads_for(entry, &self.rows),
        });
        cached.or_else(|| match chunk.store().held_header(chunk.id(), entry.index, entry.bytes.start) {
            Ok(Step::Ready(header)) => Some(KnownPage {
                uses_dictionary: is_dictionary(header.encoding),
                reads: Some(chunk.reads_for(&header, entry.share_before(self.rows.end))),
            }),
            _ => None,
        })
    }

    /// What to read first: the pages or their headers, and the dictionary or its header.
    pub fn early_reads(&self, store: &PageStore) -> Vec<Range<u64>> {
        let metadata = store.metadata();
        let chunk = Chunk::alone(store, self.id);
        let mut ranges = Vec::new();
        let mut may_use_dictionary = false;
        for page in &self.pages {
            let known = self.known(&chunk, page);
            may_use_dictionary |= known.as_ref().is_none_or(|known| known.uses_dictionary);
            ranges.extend(known.map_or_else(|| Some(self.guess_reads(store, page)), |known| known.reads));
        }
        if may_use_dictionary && !Dictionary::is_cached(&chunk) {
            let start = metadata.chunk_range(self.id).start;
            let data = metadata.chunk(self.id).data_page_offset() as u64;
            let near = start + store.input().range_cost();
            // A large dictionary may have been abandoned, but not before the first page. A walk has read its start.
            let is_first = self.pages.iter().any(|page| page.rows.start == 0);
            let is_worthwhile = data <= near || (is_first && store.input().held(start).len() as u64 <= HEADER_GUESS);
            ranges.push(start..if is_worthwhile { data.min(near) } else { start + HEADER_GUESS });
        }
        ranges
    }

    /// All of a small page, and the start of a large one.
    fn guess_reads(&self, store: &PageStore, page: &PageEntry) -> Range<u64> {
        if length(&page.bytes) <= store.input().range_cost() {
            return page.bytes.clone();
        }
        let start = start_of_pages(store, self.id, &page.bytes, page.share_before(self.rows.end));
        if length(&start) <= MAX_READ_THROUGH { start } else { start.start..start.start + HEADER_GUESS }
    }

    /// Where the pages have outrun what was read for them, reads the next few together.
    async fn read_ahead(&self, chunk: &Chunk<'_>, pages: &[PageEntry]) -> Result<()> {
        if pages.len() < 2 || self.known(chunk, &pages[0]).is_some() {
            return Ok(());
        }
        let reads = pages.iter().map(|page| self.guess_reads(chunk.store(), page));
        chunk.input().prefetch(reads.take_while(fits_in(MAX_READ_THROUGH))).await
    }

    /// Moves rows from the slice's start to `batch` until it has `most_rows` of them or fills `room`, and gives
    /// how many. An empty batch gets at least one.
    pub async fn decode(
        &mut self,
        store: &PageStore,
        account: &Account,
        most_rows: u64,
        room: u64,
        batch: &mut Batch,
    ) -> Result<u64> {
        let chunk = Chunk::new(store, self.id, account);
        let mut end = self.rows.end.min(self.rows.start.saturating_add(most_rows));
        for (position, entry) in self.pages.iter().enumerate() {
            if end < self.rows.end && entry.first_touched() >= end {
                break;
            }
            let read = async {
                self.read_ahead(&chunk, &self.pages[position..]).await?;
                let mut page = DataPage::open(&chunk, entry.index, entry.bytes.start, entry.share_before(end)).await?;
                let room = room.min(batch.charge.bytes() + account.free() / 2);
                let end = page.read_rows(&chunk, entry, self.rows.start..end, room, batch).await?;
                if end < self.rows.end {
                    page.pause(&chunk)
                } else {
                    page.keep(&chunk)
                }
                Ok(end)
            };
            end = read.await.map_err(|error: InspectError| {
                error.at(|| store.metadata().location(Spot::Page(self.id, entry.index)))
            })?;
        }
        let decoded = end - self.rows.start;
        self.rows.start = end;
        self.pages.drain(..self.pages.partition_point(|page| page.rows.end <= end));
        Ok(decoded)
    }
}
