//! Goes through a file from its start, over its pages and whatever writers put between them.

use bytes::Bytes;

use crate::engine::Result;
use crate::engine::format::thrift::TType;
use crate::engine::format::{
    BloomHeader, Header, MAGIC, MAX_FOOTER, PageKind, RawField, StructWriter, TRAILER, idl, is_dictionary,
    leading_fields, thrift,
};
use crate::engine::io::{Input, Task};
use crate::engine::pages::{HEADER_GUESS, MAX_READ_THROUGH};
use crate::model::{InspectError, RecoveryEnd, units};

const MOST_PAGES: usize = 500_000;
/// A struct that does not fit what is at hand is tried again with this many times as much.
const GROWTH: u64 = 8;
/// What the structs that lie in a file can start with: the header of their first field.
const FIRST_BYTES: [u8; 4] = [0x15, 0x18, 0x19, 0x26];

/// Whether a page is the first of its chunk.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    Surely,
    Maybe,
    Never,
}

pub struct FoundPage {
    pub header: Header,
    pub has_statistics: bool,
    pub start: Start,
}

pub struct FoundFooter {
    pub start: u64,
    /// With what is left of its length and its marker.
    pub end: u64,
    /// Its whole fields, as a struct.
    pub fields: Vec<u8>,
}

pub struct Walk {
    pub pages: Vec<FoundPage>,
    /// Of the page that would follow the last.
    pub next_start: Start,
    /// Whether an index or the footer follows the pages, which shows that their last row group is whole.
    pub is_closed: bool,
    pub footer: Option<FoundFooter>,
    pub end: RecoveryEnd,
}

enum Item {
    Page(Header),
    /// A bloom filter, or a copy of a chunk's metadata, of this length.
    Between(u64),
    /// With the offsets of a chunk's data pages, if it is an offset index.
    Index(u64, Vec<u64>),
    Footer(FoundFooter),
    Zeros(u64),
    /// The start of a struct.
    Cut,
    Junk,
}

pub async fn walk(input: &Input, task: &dyn Task) -> Result<Walk> {
    let size = input.size();
    let mut offset = size.min(MAGIC.len() as u64);
    if input.read(0..offset).await? != MAGIC {
        return Err(InspectError::Unsupported("only a file that starts with PAR1 can be recovered".to_owned()));
    }
    let mut walk =
        Walk { pages: Vec::new(), next_start: Start::Surely, is_closed: false, footer: None, end: RecoveryEnd::Cut };
    let mut last_len = 0;
    while offset < size {
        if (input.held(offset).len() as u64) < HEADER_GUESS.min(size - offset) {
            task.progress(offset, size).await;
            let ahead = if last_len <= input.range_cost() { MAX_READ_THROUGH } else { 2 * HEADER_GUESS };
            input.prefetch(std::iter::once(offset..offset + ahead)).await?;
        }
        let Some(len) = walk.pass(item_at(input, offset).await?, offset, size) else { break };
        if walk.pages.len() > MOST_PAGES {
            let limit = units::count(MOST_PAGES as u64);
            return Err(InspectError::OverLimit { found: "the file has more pages to recover".to_owned(), limit });
        }
        (offset, last_len) = (offset + len, len);
    }
    Ok(walk)
}

impl Walk {
    /// Gives its length, unless the walk ends with it.
    fn pass(&mut self, item: Item, offset: u64, size: u64) -> Option<u64> {
        // A page that was cut can seem whole by the bytes that were put after it, unless it has a checksum.
        let is_unproven = |page: &FoundPage| page.header.body.end == offset && page.header.crc.is_none();
        let follows_unproven = self.pages.last().is_some_and(is_unproven);
        let len = match item {
            Item::Page(header) => return self.add(header, size),
            Item::Between(len) => len,
            Item::Zeros(len) if !follows_unproven => return Some(len),
            Item::Index(len, offsets) => {
                self.is_closed = true;
                self.note_chunk(&offsets);
                len
            }
            Item::Footer(footer) => {
                (self.is_closed, self.next_start, self.footer) = (true, Start::Surely, Some(footer));
                return None;
            }
            Item::Cut => return None,
            Item::Zeros(_) | Item::Junk => {
                self.end = RecoveryEnd::Damaged(offset);
                if follows_unproven {
                    self.end_before(self.pages.len() - 1);
                }
                return None;
            }
        };
        self.next_start = Start::Surely;
        Some(len)
    }

    fn add(&mut self, header: Header, size: u64) -> Option<u64> {
        self.is_closed = false;
        if header.kind == PageKind::Dictionary {
            // The dictionary of a row group without rows is followed by no data page.
            self.pages.pop_if(|last| last.header.kind == PageKind::Dictionary);
            self.next_start = Start::Surely;
        } else if is_dictionary(header.encoding) && self.next_start == Start::Maybe {
            self.next_start = Start::Never;
        }
        let len = (header.body.end <= size).then_some(header.body.end - header.offset)?;
        if header.kind == PageKind::Dictionary || header.values > 0 {
            let start = std::mem::replace(&mut self.next_start, Start::Maybe);
            self.pages.push(FoundPage {
                has_statistics: header.statistics.is_some(),
                header: Header { statistics: None, ..header },
                start,
            });
        }
        Some(len)
    }

    fn note_chunk(&mut self, offsets: &[u64]) {
        let find = |offset: &u64| self.pages.binary_search_by_key(offset, |page| page.header.offset).ok();
        let Some(pages) = offsets.iter().map(find).collect::<Option<Vec<_>>>() else { return };
        pages.iter().skip(1).for_each(|page| self.pages[*page].start = Start::Never);
        if let Some(next) = pages.last().and_then(|last| self.pages.get_mut(last + 1)) {
            next.start = Start::Surely;
        }
    }

    /// Forgets a page that cannot be trusted, and all after it.
    pub fn end_before(&mut self, page: usize) {
        self.next_start = self.pages[page].start;
        self.end = RecoveryEnd::Damaged(self.pages[page].header.offset);
        self.is_closed = false;
        self.pages.truncate(page);
    }
}

async fn item_at(input: &Input, offset: u64) -> Result<Item> {
    let room = (input.size() - offset).min(MAX_FOOTER);
    let mut bytes: Bytes = input.held(offset);
    loop {
        let is_all = bytes.len() as u64 >= room;
        if let Some(item) = item_in(&bytes, offset, is_all, input.size()) {
            return Ok(item);
        }
        bytes = input.read(offset..offset + (bytes.len() as u64 * GROWTH).max(HEADER_GUESS).min(room)).await?;
    }
}

/// `None` if it takes more bytes to tell.
fn item_in(bytes: &[u8], offset: u64, is_all: bool, size: u64) -> Option<Item> {
    match bytes.first()? {
        0 => return Some(Item::Zeros(bytes.iter().take_while(|byte| **byte == 0).count() as u64)),
        first if !FIRST_BYTES.contains(first) => return Some(Item::Junk),
        _ => {}
    }
    let (fields, end) = leading_fields(bytes);
    let is_cut = end.as_ref().is_err_and(thrift::ran_out);
    if is_cut && !is_all {
        return None;
    }
    let kinds: Vec<_> = fields.iter().map(|field| field.kind).collect();
    let lists_structs = |field: &RawField| field.items().is_ok_and(|(kind, _)| kind == TType::Struct);
    Some(match (&kinds[..], end.ok().map(|len| len as u64)) {
        ([TType::I32, TType::List, ..], len) if lists_structs(&fields[1]) => {
            let mut whole = StructWriter::default();
            fields.iter().for_each(|field| _ = whole.copy(*field));
            let end = len.map_or(size, |len| size.min(offset + len + TRAILER));
            Item::Footer(FoundFooter { start: offset, end, fields: whole.finish() })
        }
        (_, None) if is_cut => Item::Cut,
        ([TType::I32, TType::I32, TType::I32, ..], Some(_)) => {
            Header::parse(bytes, offset).ok().flatten().map_or(Item::Junk, Item::Page)
        }
        ([TType::I32, TType::Struct, ..], Some(_)) => {
            BloomHeader::parse(bytes).map_or(Item::Junk, |bloom| Item::Between(bloom.len + bloom.bit_set_len))
        }
        ([TType::I32, TType::List, TType::List, ..] | [TType::I64, TType::Struct, ..], Some(len))
        | ([TType::String, TType::I64, TType::Struct, ..], Some(len)) => Item::Between(len),
        ([TType::List, ..], Some(len)) => Item::Index(len, page_offsets(fields[0]).unwrap_or_default()),
        _ => Item::Junk,
    })
}

fn page_offsets(locations: RawField) -> Option<Vec<u64>> {
    let (_, locations) = locations.items().ok().filter(|(kind, _)| *kind == TType::Struct)?;
    let offset = |location| thrift::read_struct(location).ok()?.0.int(idl::page_location::OFFSET)?.try_into().ok();
    locations.into_iter().map(offset).collect()
}
