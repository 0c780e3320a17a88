//! Steps from one page header to the next. Every reader of pages goes through here.

use std::ops::Range;

use super::store::PageStore;
use crate::engine::Result;
use crate::engine::format::{Header, unsigned};
use crate::engine::io::{Step, length};
use crate::model::{ChunkId, InspectError, Spot};

/// Enough for a header without long statistics.
pub const HEADER_GUESS: u64 = 1 << 10;
/// The most that is read of one chunk in the hope of finding its headers.
pub const MAX_READ_THROUGH: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub struct Walker {
    pub id: ChunkId,
    /// From the next header to the chunk's end.
    pub rest: Range<u64>,
    /// The levels that the headers so far declare.
    pub levels: u64,
    /// The levels that the footer declares.
    pub promised_levels: u64,
    pub data_pages: usize,
    last_page: Option<u64>,
}

impl Walker {
    pub fn new(store: &PageStore, id: ChunkId) -> Self {
        let metadata = store.metadata();
        Self {
            id,
            rest: metadata.chunk_range(id),
            levels: 0,
            promised_levels: unsigned(metadata.chunk(id).num_values()),
            data_pages: 0,
            last_page: None,
        }
    }

    /// Takes pages to be of this size until one has been seen.
    pub fn expecting(self, page: Option<u64>) -> Self {
        Self { last_page: page, ..self }
    }

    /// The next header, without moving on. `ahead` guesses how many more bytes the walk will cover.
    ///
    /// Old parquet-mr left the dictionary's header out of a chunk's size, so a page need only start inside.
    pub fn peek(&self, store: &PageStore, ahead: u64) -> Result<Step<Option<Header>>> {
        if self.rest.is_empty() {
            return Ok(Step::Ready(None));
        }
        Ok(match store.held_header(self.id, self.data_pages, self.rest.start) {
            Ok(Step::Ready(header)) => Step::Ready(Some(header)),
            Ok(Step::Need(range)) => Step::Need(self.widen(store, range, ahead)),
            // Some writers count padding, or a copy of the chunk's metadata, into its size.
            Err(_) if self.levels >= self.promised_levels => Step::Ready(None),
            Err(error) => return Err(self.locate(store, error)),
        })
    }

    /// Reads through small pages, and hops over large ones.
    pub fn widen(&self, store: &PageStore, range: Range<u64>, ahead: u64) -> Range<u64> {
        let cost = store.input().range_cost();
        let through = match self.last_page {
            Some(page) if page <= cost => ahead.saturating_add(2 * page).min(MAX_READ_THROUGH),
            _ if length(&self.rest) <= cost / 4 => cost,
            None if ahead <= cost => ahead + HEADER_GUESS,
            _ => 0,
        };
        range.start..range.end.max(range.start.saturating_add(through).min(self.rest.end))
    }

    pub fn pass(&mut self, header: &Header) {
        self.rest.start = header.body.end;
        if header.is_data() {
            self.data_pages += 1;
            self.levels += u64::from(header.values);
            self.last_page = Some(length(&header.range()));
        }
    }

    pub fn locate(&self, store: &PageStore, error: InspectError) -> InspectError {
        error.at(|| store.metadata().location(Spot::Page(self.id, self.data_pages)))
    }

    /// The next header, for a walk to the chunk's end.
    pub async fn next(&mut self, store: &PageStore) -> Result<Option<Header>> {
        loop {
            match self.peek(store, length(&self.rest))? {
                Step::Ready(header) => return Ok(header.inspect(|header| self.pass(header))),
                Step::Need(range) => store.input().prefetch([range]).await?,
            }
        }
    }
}
