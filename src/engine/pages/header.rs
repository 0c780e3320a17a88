//! Page headers, which arrow-rs keeps private.

use std::ops::Range;

use parquet::basic::Encoding;

use crate::engine::Result;
use crate::engine::statistics::Bounds;
use crate::engine::thrift::{self, Value};
use crate::model::InspectError;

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

impl Header {
    /// The header at the start of `bytes`, which lie at `offset`; `None` if it needs more of them.
    pub fn parse(bytes: &[u8], offset: u64) -> Result<Option<Self>> {
        let (header, len) = match thrift::read_struct(bytes) {
            Ok(read) => read,
            Err(error) if thrift::ran_out(&error) => return Ok(None),
            Err(error) => return Err(malformed(thrift::describe(&error))),
        };
        let details = |id| header.field(id).ok_or_else(|| malformed("it lacks the details of its type"));
        let (kind, details, encoding_field, statistics_field) = match count(&header, 1, "type")? {
            0 => {
                let v1 = details(5)?;
                (PageKind::DataV1 { definition: encoding(v1, 3)?, repetition: encoding(v1, 4)? }, Some(v1), 2, Some(5))
            }
            2 => (PageKind::Dictionary, Some(details(7)?), 2, None),
            3 => {
                let v2 = details(8)?;
                let kind = PageKind::DataV2 {
                    nulls: count(v2, 2, "null count")?,
                    rows: count(v2, 3, "row count")?,
                    definition_bytes: count(v2, 5, "definition level length")?,
                    repetition_bytes: count(v2, 6, "repetition level length")?,
                    is_compressed: v2.bool(7).unwrap_or(true),
                };
                (kind, Some(v2), 4, Some(8))
            }
            _ => (PageKind::Other, None, 0, None),
        };
        let body = offset + len as u64;
        let statistics = details.zip(statistics_field).and_then(|(details, id)| details.field(id));
        Ok(Some(Self {
            offset,
            body: body..body + u64::from(count(&header, 3, "compressed size")?),
            kind,
            uncompressed: count(&header, 2, "uncompressed size")?,
            crc: header.int(4).map(|crc| crc as u32),
            values: details.map_or(Ok(0), |details| count(details, 1, "value count"))?,
            encoding: details.map_or(Ok(Encoding::PLAIN), |details| encoding(details, encoding_field))?,
            statistics: statistics.map(|statistics| Box::new(Bounds::of_page_header(statistics))),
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

    pub fn type_label(&self) -> &'static str {
        match self.kind {
            PageKind::Dictionary => "DICTIONARY_PAGE",
            PageKind::DataV1 { .. } => "DATA_PAGE",
            PageKind::DataV2 { .. } => "DATA_PAGE_V2",
            PageKind::Other => "INDEX_PAGE",
        }
    }
}
