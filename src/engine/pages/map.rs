//! Which page holds which rows: from the offset index, or by walking headers as far as needed.
//!
//! Where the two disagree, headers whose counts add up to the footer's win. Otherwise the index does.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

use bytes::Bytes;

use super::audit::Audit;
use super::guess::{likely_starts, mean_page};
use super::store::PageStore;
use super::walker::{HEADER_GUESS, Walker};
use crate::engine::Result;
use crate::engine::format::Header;
use crate::engine::io::{Step, length};
use crate::model::{ChunkId, InspectError, units};

/// Maps are forgotten when together they hold more pages than this.
const REMEMBERED_PAGES: usize = 200_000;
/// Walking a chunk of this size is quicker than reading its index.
const SMALL_CHUNK: u64 = 8 * HEADER_GUESS;

/// A data page.
#[derive(Clone, Debug, PartialEq)]
pub struct PageEntry {
    /// Its position among the chunk's data pages.
    pub index: usize,
    /// Its header and body.
    pub bytes: Range<u64>,
    /// The rows that start in it, counted from the row group's first.
    pub rows: Range<u64>,
    /// Whether it begins with the rest of the row before those.
    pub continues: bool,
    /// Whether `rows` is only what the offset index says, and is yet to be checked against the page.
    pub is_claimed: bool,
}

impl PageEntry {
    /// The first row that has a value in it.
    pub fn first_touched(&self) -> u64 {
        self.rows.start.saturating_sub(self.continues.into())
    }

    /// How much of the page lies before `row`.
    pub fn share_before(&self, row: u64) -> f64 {
        (row.saturating_sub(self.rows.start) as f64 / length(&self.rows).max(1) as f64).min(1.0)
    }
}

/// What the repetition levels of a page say.
#[derive(Clone, Copy)]
pub struct RowCount {
    /// How many rows start in the page.
    pub rows: u64,
    /// Whether it begins inside a row.
    pub continues: bool,
}

/// What a map needs before it can go on.
pub enum Missing {
    Bytes(Range<u64>),
    /// Headers of repeated columns give no row count that all writers got right, so the levels are counted.
    RowCount {
        header: Box<Header>,
        /// The walk, as it stands before that page.
        walker: Walker,
        /// About how many more bytes the walk will cover.
        ahead: u64,
    },
}

/// The maps of all chunks, each as far as it has been needed.
#[derive(Default)]
pub struct PageMaps {
    maps: RefCell<HashMap<ChunkId, PageMap>>,
    /// About how many pages they hold.
    pages: Cell<usize>,
}

impl PageMaps {
    pub fn has(&self, id: ChunkId) -> bool {
        self.maps.borrow().contains_key(&id)
    }

    pub fn forget_if_full(&self) {
        if self.pages.get() > REMEMBERED_PAGES {
            // A disputed index would be believed again, and then disputed again without end.
            self.maps.borrow_mut().retain(|_, map| map.was_disputed);
            self.pages.set(0);
        }
    }

    /// The pages that hold `rows`, from bytes already read.
    pub fn find(&self, store: &PageStore, id: ChunkId, rows: &Range<u64>) -> Result<Result<Vec<PageEntry>>, Missing> {
        self.with_map(store, id, |map| match map.advance(store, id, rows.end) {
            Some(missing) => Err(missing),
            None => Ok(map.overlapping(store, id, rows)),
        })
    }

    /// See [`likely_starts`].
    pub fn likely_starts(&self, store: &PageStore, id: ChunkId, end: u64, lead: u64) -> Vec<Range<u64>> {
        self.with_map(store, id, |map| match map.state {
            State::Walking(_) => likely_starts(store, id, &map.pages, end, lead),
            _ => Vec::new(),
        })
    }

    /// Answers [`Missing::RowCount`].
    pub fn note_rows(&self, store: &PageStore, id: ChunkId, header: &Header, count: Result<RowCount>) {
        self.with_map(store, id, |map| match (&map.state, count) {
            // Another job may have counted this page meanwhile.
            (State::Walking(walker), _) if walker.rest.start != header.offset => {}
            (State::Walking(_), Ok(count)) => map.pass(store, header, count),
            (State::Walking(walker), Err(error)) => map.state = State::Broken(walker.locate(store, error)),
            _ => {}
        });
    }

    /// Has the headers of a chunk added up, since one of them disagrees with the index. Gives whether that is news.
    pub fn dispute_index(&self, store: &PageStore, id: ChunkId) -> bool {
        self.with_map(store, id, |map| {
            let is_news = matches!((&map.state, &map.audit), (State::Indexed, Audit::Open(_)));
            if is_news {
                map.state = State::Disputed;
                map.was_disputed = true;
            }
            is_news
        })
    }

    fn with_map<T>(&self, store: &PageStore, id: ChunkId, act: impl FnOnce(&mut PageMap) -> T) -> T {
        let mut maps = self.maps.borrow_mut();
        let map = maps.entry(id).or_insert_with(|| {
            self.pages.update(|pages| pages + 1);
            PageMap::new(store, id)
        });
        let before = map.pages.len();
        let outcome = act(map);
        self.pages.update(|pages| pages + map.pages.len().saturating_sub(before));
        outcome
    }
}

struct PageMap {
    pages: Vec<PageEntry>,
    state: State,
    audit: Audit,
    was_disputed: bool,
}

enum State {
    IndexUnread(Range<u64>),
    Indexed,
    /// The pages are the index's, until the audit ends.
    Disputed,
    Walking(Walker),
    Walked,
    /// The pages before the fault are still good.
    Broken(InspectError),
}

impl PageMap {
    #[inline(never)]
    fn new(store: &PageStore, id: ChunkId) -> Self {
        let walker = Walker::new(store, id).expecting(mean_page(store, id));
        let (state, audit) = match (store.metadata().check_readable(id), store.offset_index_range(id)) {
            (Err(error), _) => (State::Broken(error), Audit::Impossible),
            (_, Some(index)) if length(&walker.rest) > SMALL_CHUNK => (State::IndexUnread(index), Audit::Open(walker)),
            _ => (State::Walking(walker.clone()), Audit::Open(walker)),
        };
        Self { pages: Vec::new(), state, audit, was_disputed: false }
    }

    fn rows(&self) -> u64 {
        self.pages.last().map_or(0, |page| page.rows.end)
    }

    /// In a repeated column, a row is known to be whole only when the next has started.
    fn covers(&self, end: u64, is_repeated: bool) -> bool {
        let is_complete = matches!(self.state, State::Indexed | State::Walked);
        self.rows() >= end + u64::from(is_repeated && !is_complete)
    }

    /// Maps the rows before `end` from bytes already read, or says what is missing.
    #[inline(never)]
    fn advance(&mut self, store: &PageStore, id: ChunkId, end: u64) -> Option<Missing> {
        if let State::IndexUnread(range) = &self.state {
            let Some(bytes) = store.input().held_range(range) else {
                return Some(Missing::Bytes(store.with_next_indexes(range)));
            };
            self.adopt_index(store, id, bytes);
        }
        if matches!(self.state, State::Disputed) {
            if let Some(range) = self.audit.advance(store, true) {
                return Some(Missing::Bytes(range));
            }
            self.state = State::Indexed;
            if matches!(self.audit, Audit::Passed) {
                self.start_walk(store, id);
            }
        }
        if matches!(self.state, State::Indexed) {
            return None;
        }
        if let Some(missing) = self.walk(store, id, end) {
            return Some(missing);
        }
        if !matches!(self.audit, Audit::Open(_)) {
            return None;
        }
        if let Some(range) = self.audit.advance(store, false) {
            return Some(Missing::Bytes(range));
        }
        match store.offset_index_range(id) {
            Some(index) if matches!(self.audit, Audit::Failed { .. }) => {
                self.state = State::IndexUnread(index);
                self.advance(store, id, end)
            }
            _ => {
                self.drop_miscounted(store, id);
                None
            }
        }
    }

    fn adopt_index(&mut self, store: &PageStore, id: ChunkId, index: Bytes) {
        match store.parse_offset_index(id, index) {
            Ok(pages) => {
                self.pages = pages;
                self.state = State::Indexed;
            }
            Err(_) if matches!(self.audit, Audit::Failed { .. }) => self.drop_miscounted(store, id),
            // A bad index is no reason to refuse the pages.
            Err(_) => self.start_walk(store, id),
        }
    }

    fn start_walk(&mut self, store: &PageStore, id: ChunkId) {
        self.pages.clear();
        self.state = State::Walking(Walker::new(store, id));
    }

    /// After a failed audit, any count may be the wrong one. Too low a count leaves a flat first page as it is.
    fn drop_miscounted(&mut self, store: &PageStore, id: ChunkId) {
        if let Audit::Failed { error, is_short } = &self.audit {
            let is_flat = store.metadata().leaf(id.leaf).max_repetition == 0;
            self.pages.truncate(usize::from(is_flat && *is_short));
            self.state = State::Broken(error.clone());
        }
    }

    fn walk(&mut self, store: &PageStore, id: ChunkId, end: u64) -> Option<Missing> {
        let metadata = store.metadata();
        let total = metadata.rows_in(id.group);
        let is_repeated = metadata.leaf(id.leaf).max_repetition > 0;
        while !self.covers(end, is_repeated)
            && let State::Walking(walker) = &self.state
        {
            let known = self.rows();
            let share = end.saturating_sub(known) as f64 / total.saturating_sub(known).max(1) as f64;
            let ahead = (length(&walker.rest) as f64 * share) as u64;
            match walker.peek(store, ahead) {
                Ok(Step::Need(range)) => return Some(Missing::Bytes(range)),
                Ok(Step::Ready(None)) => self.state = State::Walked,
                Ok(Step::Ready(Some(header))) => {
                    let is_whole_chunk = walker.data_pages == 0 && u64::from(header.values) == walker.promised_levels;
                    let rows = match () {
                        () if !is_repeated || !header.is_data() => header.values.into(),
                        () if is_whole_chunk => total,
                        () => return Some(Missing::RowCount { header: header.into(), walker: walker.clone(), ahead }),
                    };
                    self.pass(store, &header, RowCount { rows, continues: false });
                }
                Err(error) => self.state = State::Broken(error),
            }
        }
        None
    }

    /// Moves the walk past a page.
    fn pass(&mut self, store: &PageStore, header: &Header, RowCount { rows, continues }: RowCount) {
        let known = self.rows();
        let State::Walking(walker) = &mut self.state else { return };
        if header.is_data() {
            let index = walker.data_pages;
            self.pages.push(PageEntry {
                index,
                bytes: header.range(),
                rows: known..known + rows,
                continues,
                is_claimed: false,
            });
        }
        walker.pass(header);
        self.audit.catch_up(walker);
        let total = store.metadata().rows_in(walker.id.group);
        if walker.levels >= walker.promised_levels && self.rows() >= total {
            self.state = State::Walked;
        }
    }

    #[inline(never)]
    fn overlapping(&self, store: &PageStore, id: ChunkId, rows: &Range<u64>) -> Result<Vec<PageEntry>> {
        let metadata = store.metadata();
        let is_repeated = metadata.leaf(id.leaf).max_repetition > 0;
        if !self.covers(rows.end, is_repeated) {
            if let State::Broken(error) = &self.state {
                return Err(error.clone());
            }
            let found = units::counted(self.rows(), "row");
            let text = format!(
                "the pages hold {found}, but the row group claims {}",
                units::count(metadata.rows_in(id.group))
            );
            return Err(InspectError::Inconsistent(text).at(|| metadata.location(id)));
        }
        let first = self.pages.partition_point(|page| page.rows.end <= rows.start);
        // Some writers let a row run on past the end that the index gives it, so the next page is checked too.
        let end = rows.end + u64::from(is_repeated && matches!(self.state, State::Indexed));
        Ok(self.pages[first..].iter().take_while(|page| page.first_touched() < end).cloned().collect())
    }
}
