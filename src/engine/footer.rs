//! Finds the footer and has arrow-rs parse it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use parquet::basic::{CompressionCodec, Encoding};
use parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};

use super::file::ChunkId;
use super::format::without_misfits;
use super::io::{Input, Source};
use super::schema::Schema;
use super::thrift::{self, TType, Value};
use super::{Result, guard, sniff};
use crate::model::{InspectError, units};

pub const MAGIC: &[u8] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8] = b"PARE";
pub const MAX_FOOTER: u64 = 128 << 20;
/// The footer's length and the closing marker.
const TRAILER: u64 = 8;
/// Holds most footers and the page indexes before them, and all of a small file.
pub const FIRST_READ: u64 = 192 << 10;
/// The nonce and tag after the plain footer of an encrypted file.
const SIGNATURE: usize = 28;

/// The undecoded footer. It outlives a failure to parse it, so that the raw tree can still be shown.
pub struct Footer {
    pub input: Input,
    pub bytes: Bytes,
    /// The offset of the footer, where the data region ends.
    pub start: u64,
    pub head_magic: Bytes,
}

/// One key/value entry. Some writers store bytes that are not UTF-8.
pub struct Entry {
    pub key: Vec<u8>,
    pub value: Option<Vec<u8>>,
}

/// The fields that arrow-rs skips or refuses.
#[derive(Default)]
pub struct Extras {
    pub entries: Vec<Entry>,
    pub created_by: Option<Vec<u8>>,
    pub encrypted_leaves: HashSet<usize>,
    pub unknown_codecs: HashMap<ChunkId, i64>,
    /// What arrow-rs would refuse the whole footer for, and so is given a stand-in.
    pub oddities: Vec<(Option<ChunkId>, InspectError)>,
    stand_ins: Vec<(Range<usize>, StandIn)>,
}

enum StandIn {
    Text,
    Number(u8),
    /// Ends a struct early.
    Stop,
}

impl StandIn {
    /// Fills exactly the bytes of the original.
    fn overwrite(&self, bytes: &mut [u8]) {
        let number = match self {
            Self::Text => return bytes.fill(b'?'),
            Self::Stop => return bytes.fill(0),
            Self::Number(number) => number,
        };
        let len = bytes.len();
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = if index == 0 { number << 1 } else { 0 } | if index + 1 < len { 0x80 } else { 0 };
        }
    }
}

impl Footer {
    pub async fn read(source: Box<dyn Source>) -> Result<Rc<Self>> {
        let input = Input::new(source);
        let size = input.size;
        let head = 0..size.min(1024);
        input.prefetch([head.clone(), size.saturating_sub(FIRST_READ)..size]).await?;
        let (head, trailer) = (input.read(head).await?, input.read(size.saturating_sub(TRAILER)..size).await?);

        let has_room = size >= MAGIC.len() as u64 + TRAILER;
        if has_room && trailer.ends_with(ENCRYPTED_MAGIC) {
            return Err(InspectError::Unsupported(
                "the footer is encrypted, so nothing can be read without its key".into(),
            ));
        }
        let Some(length) = trailer.first_chunk().filter(|_| has_room && trailer.ends_with(MAGIC)) else {
            let starts_well = head.starts_with(MAGIC) || head.starts_with(ENCRYPTED_MAGIC);
            return Err(if starts_well {
                InspectError::Truncated(size)
            } else {
                InspectError::NotParquet(sniff::describe(&head))
            });
        };
        let claimed = u64::from(u32::from_le_bytes(*length));
        if claimed > size - TRAILER - MAGIC.len() as u64 {
            return Err(InspectError::FooterOutOfBounds { claimed, file_len: size });
        }
        if claimed > MAX_FOOTER {
            let found = format!("the footer takes {} bytes", units::count(claimed));
            return Err(InspectError::OverLimit { found, limit: units::bytes(MAX_FOOTER) });
        }
        let start = size - TRAILER - claimed;
        let bytes = input.read(start..size - TRAILER).await?;
        Ok(Rc::new(Self { input, bytes, start, head_magic: Bytes::copy_from_slice(&head[..MAGIC.len()]) }))
    }

    /// Parses the row groups and chunks, with as much of their statistics as `options` allows.
    pub fn parse(&self, schema: &Schema, options: ParquetMetaDataOptions) -> Result<(ParquetMetaData, Option<Extras>)> {
        self.check_group_count(schema)?;
        let options = options.with_schema(schema.physical.clone());
        let decode = |bytes: &[u8]| {
            guard("the footer", || ParquetMetaDataReader::decode_metadata_with_options(bytes, Some(&options)))
        };
        match decode(&self.bytes) {
            Ok(metadata) => {
                let extras = self.may_be_signed().then(|| Extras::read(&self.bytes, schema).ok()).flatten();
                Ok((metadata, extras.map(|extras| Extras { oddities: Vec::new(), ..extras })))
            }
            // arrow-rs refuses a whole footer for one field of another type, one text that is not UTF-8,
            // one new codec or one negative offset.
            Err(refusal) => {
                let Ok(mut masked) = without_misfits(&self.bytes) else { return Err(refusal) };
                let Ok(extras) = Extras::read(&masked, schema) else { return Err(refusal) };
                extras.stand_ins.iter().for_each(|(place, stand_in)| stand_in.overwrite(&mut masked[place.clone()]));
                Ok((decode(&masked)?, Some(extras)))
            }
        }
    }

    /// arrow-rs allocates by the declared number of row groups, if the footer has one byte for each.
    fn check_group_count(&self, schema: &Schema) -> Result<()> {
        let mut groups = 0;
        let read = thrift::with_reader(&self.bytes, |reader| {
            reader.fields(|reader, id, kind| match (id, kind) {
                (4, TType::List) => reader.list().map(|(_, len)| groups = len as u64).map(|()| false),
                _ => reader.skip(kind).map(|()| true),
            })
        });
        let least_bytes = groups.saturating_mul(4 + 12 * schema.leaves.len() as u64);
        if read.is_ok() && least_bytes > self.bytes.len() as u64 {
            let groups = units::counted(groups, "row group");
            return Err(InspectError::undecodable("the footer", format!("it is too short for its {groups}")));
        }
        Ok(())
    }

    /// A cheap test that spares ordinary footers a second pass: a signature is random bytes after a stop byte.
    fn may_be_signed(&self) -> bool {
        let signed =
            |tail: &[u8; SIGNATURE + 1]| tail[0] == 0 && tail.iter().collect::<HashSet<_>>().len() > SIGNATURE / 2;
        self.bytes.last_chunk().is_some_and(signed)
    }
}

impl Extras {
    fn read(footer: &[u8], schema: &Schema) -> thrift::Result<Self> {
        let mut extras = Self::default();
        let (mut texts, mut field_start) = (Vec::new(), 0);
        let mut text = |reader: &mut thrift::Reader, kind| match reader.value(kind)? {
            Value::Bytes(bytes) => {
                texts.push((reader.position() - bytes.len()..reader.position(), StandIn::Text));
                thrift::Result::Ok(Some(bytes))
            }
            _ => Ok(None),
        };
        thrift::with_reader(footer, |reader| {
            reader.fields(|reader, id, kind| {
                match (id, kind) {
                    (5, TType::List) => {
                        for _ in 0..reader.list()?.1 {
                            let (mut key, mut value) = (None, None);
                            reader.fields(|reader, id, kind| {
                                *(if id == 1 { &mut key } else { &mut value }) = text(reader, kind)?;
                                Ok(true)
                            })?;
                            extras.entries.push(Entry { key: key.unwrap_or_default(), value });
                        }
                    }
                    (4, TType::List) => {
                        for group in 0..reader.list()?.1 {
                            extras.read_group(reader, group)?;
                        }
                    }
                    (6, _) => extras.created_by = text(reader, kind)?,
                    (7, TType::List) => extras.read_orders(reader, field_start, schema.leaves.len())?,
                    _ => reader.skip(kind)?,
                }
                field_start = reader.position();
                Ok(true)
            })
        })?;
        extras.stand_ins.append(&mut texts);
        Ok(extras)
    }

    /// Column orders come after all that is required, so the footer can end before them.
    fn read_orders(&mut self, reader: &mut thrift::Reader, field_start: usize, leaves: usize) -> thrift::Result<()> {
        let (kind, orders) = reader.list()?;
        if orders != leaves {
            let (orders, leaves) =
                (units::counted(orders as u64, "column order"), units::counted(leaves as u64, "column"));
            self.stand_ins.push((field_start..field_start + 1, StandIn::Stop));
            self.oddities.push((None, InspectError::Inconsistent(format!("the footer lists {orders} for {leaves}"))));
        }
        (0..orders).try_for_each(|_| reader.skip(kind))
    }

    fn read_group(&mut self, reader: &mut thrift::Reader, group: usize) -> thrift::Result<()> {
        reader.each_field(|reader, id, kind| match (id, kind) {
            (1, TType::List) => {
                (0..reader.list()?.1).try_for_each(|leaf| self.read_chunk(reader, ChunkId { group, leaf }))
            }
            _ => reader.skip(kind),
        })
    }

    fn read_chunk(&mut self, reader: &mut thrift::Reader, chunk: ChunkId) -> thrift::Result<()> {
        reader.each_field(|reader, id, kind| match (id, kind) {
            (3, TType::Struct) => self.read_chunk_metadata(reader, chunk),
            (8, _) => {
                self.encrypted_leaves.insert(chunk.leaf);
                reader.skip(kind)
            }
            (_, TType::I32 | TType::I64) => self.read_size(reader, chunk),
            _ => reader.skip(kind),
        })
    }

    fn read_chunk_metadata(&mut self, reader: &mut thrift::Reader, chunk: ChunkId) -> thrift::Result<()> {
        reader.each_field(|reader, id, kind| match (id, kind) {
            (2, TType::List) => (0..reader.list()?.1).try_for_each(|_| self.read_encoding(reader, chunk)),
            (4, TType::I32) => {
                let (codec, place) = reader.number()?;
                if !CompressionCodec::VARIANTS.iter().any(|known| *known as i64 == codec) {
                    let text = format!("codec {codec} is unknown here, and is listed as UNCOMPRESSED");
                    self.replace(chunk, place, CompressionCodec::UNCOMPRESSED as u8, InspectError::Unsupported(text));
                    self.unknown_codecs.insert(chunk, codec);
                }
                Ok(())
            }
            (5.., TType::I32 | TType::I64) => self.read_size(reader, chunk),
            _ => reader.skip(kind),
        })
    }

    fn read_encoding(&mut self, reader: &mut thrift::Reader, chunk: ChunkId) -> thrift::Result<()> {
        let (encoding, place) = reader.number()?;
        if !Encoding::VARIANTS.iter().any(|known| *known as i64 == encoding) {
            let text = format!("encoding {encoding} is unknown here, and is listed as RLE");
            self.replace(chunk, place, Encoding::RLE as u8, InspectError::Unsupported(text));
        }
        Ok(())
    }

    fn read_size(&mut self, reader: &mut thrift::Reader, chunk: ChunkId) -> thrift::Result<()> {
        if let (number @ ..0, place) = reader.number()? {
            let text = format!("a size, count or offset is {number}, and is listed as 0");
            self.replace(chunk, place, 0, InspectError::Inconsistent(text));
        }
        Ok(())
    }

    fn replace(&mut self, chunk: ChunkId, place: Range<usize>, number: u8, why: InspectError) {
        self.stand_ins.push((place, StandIn::Number(number)));
        self.oddities.push((Some(chunk), why));
    }

    pub fn of(metadata: &ParquetMetaData) -> Self {
        let file = metadata.file_metadata();
        let entries = file.key_value_metadata().into_iter().flatten();
        Self {
            entries: entries
                .map(|entry| Entry { key: entry.key.clone().into(), value: entry.value.clone().map(Into::into) })
                .collect(),
            created_by: file.created_by().map(Into::into),
            ..Self::default()
        }
    }

    pub fn value(&self, key: &str) -> Option<&[u8]> {
        self.entries
            .iter()
            .find(|entry| entry.key == key.as_bytes())
            .map(|entry| entry.value.as_deref().unwrap_or_default())
    }
}

/// Enough to find pages: no statistics of any kind.
pub fn outline() -> ParquetMetaDataOptions {
    ParquetMetaDataOptions::new()
        .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll)
        .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll)
}

pub fn everything() -> ParquetMetaDataOptions {
    ParquetMetaDataOptions::new().with_encoding_stats_as_mask(false)
}
