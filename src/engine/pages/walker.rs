//! Steps from one page header to the next. Every reader of pages goes through here.

use std::ops::Range;

use super::Header;
use crate::engine::Result;
use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::engine::io::{Step, length};
use crate::model::{InspectError, units};

/// Enough for a header without long statistics.
pub const HEADER_GUESS: u64 = 1 << 10;
const MAX_HEADER: u64 = 16 << 20;
/// The most that is read of one chunk in the hope of finding its headers.
pub const MAX_READ_THROUGH: u64 = 4 << 20;

impl ParquetFile {
    /// The header at `offset`, from bytes already read.
    pub(crate) fn held_header(&self, offset: u64) -> Result<Step<Header>> {
        let room = self.footer.start.saturating_sub(offset).min(MAX_HEADER);
        let held = self.input().held(offset);
        let held = &held[..held.len().min(room as usize)];
        match Header::parse(held, offset)? {
            Some(header) if header.body.end > self.footer.start => {
                let size = units::count(length(&header.body));
                Err(InspectError::Inconsistent(format!("the page claims {size} bytes, which run past the data region")))
            }
            Some(header) => Ok(Step::Ready(header)),
            None if held.len() as u64 >= room => Err(InspectError::undecodable("the page header", "it has no end")),
            None => Ok(Step::Need(offset..offset + (held.len() as u64 * 8).max(HEADER_GUESS).min(room))),
        }
    }

    pub(crate) async fn header(&self, offset: u64) -> Result<Header> {
        loop {
            match self.held_header(offset)? {
                Step::Ready(header) => return Ok(header),
                Step::Need(range) => self.input().prefetch([range]).await?,
            }
        }
    }

    /// Fails where a chunk's pages cannot be reached or decoded.
    pub(crate) fn check_readable(&self, id: ChunkId) -> Result<()> {
        let is_locked = self.extras.encrypted_leaves.contains(&id.leaf);
        let refusal = |reason| if is_locked { InspectError::Locked } else { InspectError::Unsupported(reason) };
        let obstacle = self.obstacle(id).map(|reason| refusal(reason).at(|| self.place(id, None)));
        obstacle.or_else(|| self.misplacement(id)).map_or(Ok(()), Err)
    }
}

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
    pub fn new(file: &ParquetFile, id: ChunkId) -> Self {
        Self {
            id,
            rest: file.chunk_range(id),
            levels: 0,
            promised_levels: unsigned(file.chunk(id).num_values()),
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
    pub fn peek(&self, file: &ParquetFile, ahead: u64) -> Result<Step<Option<Header>>> {
        if self.rest.is_empty() {
            return Ok(Step::Ready(None));
        }
        Ok(match file.held_header(self.rest.start) {
            Ok(Step::Ready(header)) => Step::Ready(Some(header)),
            Ok(Step::Need(range)) => Step::Need(self.widen(file, range, ahead)),
            // Some writers count padding, or a copy of the chunk's metadata, into its size.
            Err(_) if self.levels >= self.promised_levels => Step::Ready(None),
            Err(error) => return Err(self.locate(file, error)),
        })
    }

    /// Reads through small pages, and hops over large ones.
    pub fn widen(&self, file: &ParquetFile, range: Range<u64>, ahead: u64) -> Range<u64> {
        let cost = file.input().range_cost();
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

    pub fn locate(&self, file: &ParquetFile, error: InspectError) -> InspectError {
        error.at(|| file.place(self.id, Some(self.data_pages)))
    }

    /// The next header, for a walk to the chunk's end.
    pub async fn next(&mut self, file: &ParquetFile) -> Result<Option<Header>> {
        loop {
            match self.peek(file, length(&self.rest))? {
                Step::Ready(header) => return Ok(header.inspect(|header| self.pass(header))),
                Step::Need(range) => file.input().prefetch([range]).await?,
            }
        }
    }
}
