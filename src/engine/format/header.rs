//! Page headers, which arrow-rs keeps private.

use std::ops::Range;

use parquet::basic::Encoding;

use super::bounds::Bounds;
use super::thrift::Value;
use super::{idl, thrift};
use crate::engine::Result;
use crate::model::{InspectError, PageType};

/// The members of the format's `PageType`.
const DATA_PAGE: u32 = 0;
const DICTIONARY_PAGE: u32 = 2;
const DATA_PAGE_V2: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PageKind {
    Dictionary,
    DataV1 {
        repetition: Encoding,
        definition: Encoding,
    },
    DataV2 {
        nulls: u32,
        rows: u32,
        repetition_bytes: u32,
        definition_bytes: u32,
        is_compressed: bool,
    },
    /// An index page, or a kind newer than this code. Readers skip both.
    Other,
}

#[derive(Clone, Debug)]
pub struct Header {
    pub offset: u64,
    /// The stored bytes that follow the header.
    pub body: Range<u64>,
    pub kind: PageKind,
    pub uncompressed: u32,
    pub crc: Option<u32>,
    /// Dictionary entries, or levels: values, nulls and empty lists.
    pub values: u32,
    pub encoding: Encoding,
    pub statistics: Option<Box<Bounds>>,
    /// Of an encrypted page: the number of data pages before it in its chunk.
    pub sealed_as: Option<usize>,
}

pub fn is_dictionary(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY)
}

fn malformed(detail: impl ToString) -> InspectError {
    InspectError::undecodable("the page header", detail)
}

fn count(within: &Value, id: i16, name: &str) -> Result<u32> {
    let number = within.int(id).ok_or_else(|| malformed(format!("it has no {name}")))?;
    i32::try_from(number)
        .ok()
        .and_then(|number| u32::try_from(number).ok())
        .ok_or_else(|| malformed(format!("its {name} is {number}")))
}

fn encoding(within: &Value, id: i16) -> Result<Encoding> {
    let number = count(within, id, "encoding")?;
    let known = Encoding::VARIANTS.iter().copied().find(|encoding| *encoding as u32 == number);
    known.ok_or_else(|| InspectError::Unsupported(format!("the page uses encoding {number}, which is unknown here")))
}

/// The part of a header that each type of page has in a struct of its own.
struct Contents<'a> {
    kind: PageKind,
    values: u32,
    encoding: Encoding,
    statistics: Option<&'a Value>,
}

impl<'a> Contents<'a> {
    fn of(header: &'a Value) -> Result<Self> {
        let details = |id| header.field(id).ok_or_else(|| malformed("it lacks the details of its type"));
        match count(header, idl::page_header::TYPE, "type")? {
            DATA_PAGE => Self::of_v1(details(idl::page_header::DATA_PAGE_HEADER)?),
            DICTIONARY_PAGE => Self::of_dictionary(details(idl::page_header::DICTIONARY_PAGE_HEADER)?),
            DATA_PAGE_V2 => Self::of_v2(details(idl::page_header::DATA_PAGE_HEADER_V2)?),
            _ => Ok(Self { kind: PageKind::Other, values: 0, encoding: Encoding::PLAIN, statistics: None }),
        }
    }

    fn of_dictionary(details: &Value) -> Result<Self> {
        use idl::dictionary_page::*;
        Ok(Self {
            kind: PageKind::Dictionary,
            values: count(details, NUM_VALUES, "value count")?,
            encoding: encoding(details, ENCODING)?,
            statistics: None,
        })
    }

    fn of_v1(details: &'a Value) -> Result<Self> {
        use idl::data_page::*;
        Ok(Self {
            kind: PageKind::DataV1 {
                definition: encoding(details, DEFINITION_LEVEL_ENCODING)?,
                repetition: encoding(details, REPETITION_LEVEL_ENCODING)?,
            },
            values: count(details, NUM_VALUES, "value count")?,
            encoding: encoding(details, ENCODING)?,
            statistics: details.field(STATISTICS),
        })
    }

    fn of_v2(details: &'a Value) -> Result<Self> {
        use idl::data_page_v2::*;
        Ok(Self {
            kind: PageKind::DataV2 {
                nulls: count(details, NUM_NULLS, "null count")?,
                rows: count(details, NUM_ROWS, "row count")?,
                definition_bytes: count(details, DEFINITION_LEVELS_BYTE_LENGTH, "definition level length")?,
                repetition_bytes: count(details, REPETITION_LEVELS_BYTE_LENGTH, "repetition level length")?,
                is_compressed: details.bool(IS_COMPRESSED).unwrap_or(true),
            },
            values: count(details, NUM_VALUES, "value count")?,
            encoding: encoding(details, ENCODING)?,
            statistics: details.field(STATISTICS),
        })
    }
}

impl Header {
    /// The header at the start of `bytes`, which lie at `offset`; `None` if it needs more of them.
    pub fn parse(bytes: &[u8], offset: u64) -> Result<Option<Self>> {
        let (header, len) = match thrift::read_struct(bytes) {
            Ok(read) => read,
            Err(error) if thrift::ran_out(&error) => return Ok(None),
            Err(error) => return Err(malformed(thrift::describe(&error))),
        };
        let start = offset + len as u64;
        let contents = Contents::of(&header)?;
        Ok(Some(Self {
            offset,
            body: start..start + u64::from(count(&header, idl::page_header::COMPRESSED_PAGE_SIZE, "compressed size")?),
            kind: contents.kind,
            uncompressed: count(&header, idl::page_header::UNCOMPRESSED_PAGE_SIZE, "uncompressed size")?,
            crc: header.int(idl::page_header::CRC).map(|crc| crc as u32),
            values: contents.values,
            encoding: contents.encoding,
            statistics: contents.statistics.map(|statistics| Box::new(Bounds::of_page_header(statistics))),
            sealed_as: None,
        }))
    }

    pub fn is_data(&self) -> bool {
        matches!(self.kind, PageKind::DataV1 { .. } | PageKind::DataV2 { .. })
    }

    /// The bytes at the body's start that are never compressed: the levels of a v2 page.
    pub fn raw_levels(&self) -> u64 {
        match self.kind {
            PageKind::DataV2 { repetition_bytes, definition_bytes, .. } => {
                u64::from(repetition_bytes) + u64::from(definition_bytes)
            }
            _ => 0,
        }
    }

    /// The header and the body.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.body.end
    }

    pub fn page_type(&self) -> PageType {
        match self.kind {
            PageKind::Dictionary => PageType::Dictionary,
            PageKind::DataV1 { .. } => PageType::DataV1,
            PageKind::DataV2 { .. } => PageType::DataV2,
            PageKind::Other => PageType::Other,
        }
    }
}
