//! A file's pages, and what is remembered of them between requests.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;
use std::rc::Rc;

use super::map::PageMaps;
use super::walker::HEADER_GUESS;
use crate::engine::Result;
use crate::engine::format::{Footer, Header, Metadata};
use crate::engine::io::{Budget, Input, Step, length};
use crate::engine::value::read_meanings;
use crate::model::{ChunkId, InspectError, Spelling, units};

const MAX_HEADER: u64 = 16 << 20;
/// A header that does not fit what is at hand is tried again with this many times as much.
const HEADER_GROWTH: u64 = 8;

/// A clone shares all with its original.
#[derive(Clone)]
pub struct PageStore {
    metadata: Rc<Metadata>,
    spelling: Spelling,
    pages: Rc<Pages>,
}

/// All that does not depend on how values are spelled.
struct Pages {
    input: Input,
    budget: Budget,
    maps: PageMaps,
    /// The footer with the meanings of its columns. It is made when first asked for.
    meant: OnceCell<Result<Rc<Metadata>>>,
    /// The offsets of the large pages that have passed their checksums.
    checked_pages: RefCell<HashSet<u64>>,
}

impl PageStore {
    pub fn new(metadata: Metadata, input: Input, budget: Budget) -> Self {
        let pages = Pages {
            input,
            budget,
            maps: PageMaps::default(),
            meant: OnceCell::new(),
            checked_pages: RefCell::default(),
        };
        Self { metadata: Rc::new(metadata), spelling: Spelling::Stored, pages: Rc::new(pages) }
    }

    /// The store whose values are spelled this way. This one must spell them as they are stored.
    pub fn spelled(&self, spelling: Spelling) -> Result<Self> {
        if spelling == Spelling::Stored {
            return Ok(self.clone());
        }
        let meanings = || read_meanings(&self.metadata).into_iter().map(|said| said.meaning);
        let metadata = self.pages.meant.get_or_init(|| self.metadata.with_meanings(meanings()).map(Rc::new));
        Ok(Self { metadata: metadata.clone()?, spelling, pages: self.pages.clone() })
    }

    /// Reads and parses the footer.
    pub async fn open(name: &str, input: Input, budget: Budget) -> Result<Self> {
        let metadata = Metadata::parse(name, Footer::read(&input).await?)?;
        Ok(Self::new(metadata, input, budget))
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    pub fn spelling(&self) -> Spelling {
        self.spelling
    }

    pub fn input(&self) -> &Input {
        &self.pages.input
    }

    pub fn budget(&self) -> &Budget {
        &self.pages.budget
    }

    pub fn maps(&self) -> &PageMaps {
        &self.pages.maps
    }

    pub(super) fn is_checked(&self, page: &Header) -> bool {
        self.pages.checked_pages.borrow().contains(&page.offset)
    }

    pub(super) fn note_checked(&self, page: &Header) {
        self.pages.checked_pages.borrow_mut().insert(page.offset);
    }

    /// The header at `offset`, from bytes already read. `page` data pages of the chunk lie before it.
    pub fn held_header(&self, id: ChunkId, page: usize, offset: u64) -> Result<Step<Header>> {
        let data_end = self.metadata.footer().start();
        let room = data_end.saturating_sub(offset).min(MAX_HEADER);
        let held = self.input().held(offset);
        let held = &held[..held.len().min(room as usize)];
        let step = match self.keys_for(id)? {
            Some(keys) => self.unseal_header(keys, (id, page), held, offset..offset + room)?,
            None => match Header::parse(held, offset)? {
                Some(header) => Step::Ready(header),
                None if held.len() as u64 >= room => {
                    return Err(InspectError::undecodable("the page header", "it has no end"));
                }
                None => Step::Need(offset..offset + (held.len() as u64 * HEADER_GROWTH).max(HEADER_GUESS).min(room)),
            },
        };
        match step {
            Step::Ready(header) if header.body.end > data_end => {
                let size = units::count(length(&header.body));
                Err(InspectError::Inconsistent(format!("the page claims {size} bytes, which run past the data region")))
            }
            step => Ok(step),
        }
    }

    pub async fn header(&self, id: ChunkId, page: usize, offset: u64) -> Result<Header> {
        loop {
            match self.held_header(id, page, offset)? {
                Step::Ready(header) => return Ok(header),
                Step::Need(range) => self.input().prefetch([range]).await?,
            }
        }
    }
}
