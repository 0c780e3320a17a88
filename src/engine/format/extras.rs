//! What arrow-rs skips or refuses of a footer, read from its Thrift.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use bytes::Bytes;
use parquet::basic::{CompressionCodec, Encoding};
use parquet::file::metadata::ParquetMetaData;

use super::encryption::ColumnKey;
use super::schema::Schema;
use super::thrift::{TType, Value};
use super::{idl, thrift};
use crate::model::{ChunkId, InspectError, units};

/// One key/value entry. Some writers store bytes that are not UTF-8.
pub struct Entry {
    pub key: Vec<u8>,
    pub value: Option<Bytes>,
}

/// The fields that arrow-rs skips or refuses.
#[derive(Default)]
pub struct Extras {
    pub entries: Vec<Entry>,
    pub created_by: Option<Vec<u8>>,
    pub column_keys: BTreeMap<usize, ColumnKey>,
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

impl Extras {
    pub fn read(footer: &[u8], schema: &Schema) -> thrift::Result<Self> {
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
                    (idl::file_metadata::KEY_VALUE_METADATA, TType::List) => {
                        for _ in 0..reader.list()?.1 {
                            let (mut key, mut value) = (None, None);
                            reader.fields(|reader, id, kind| {
                                *(if id == idl::key_value::KEY { &mut key } else { &mut value }) = text(reader, kind)?;
                                Ok(true)
                            })?;
                            extras.entries.push(Entry { key: key.unwrap_or_default(), value: value.map(Bytes::from) });
                        }
                    }
                    (idl::file_metadata::ROW_GROUPS, TType::List) => {
                        for group in 0..reader.list()?.1 {
                            extras.read_group(reader, group)?;
                        }
                    }
                    (idl::file_metadata::CREATED_BY, _) => extras.created_by = text(reader, kind)?,
                    (idl::file_metadata::COLUMN_ORDERS, TType::List) => {
                        extras.read_orders(reader, field_start, schema.leaves.len())?
                    }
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
            (idl::row_group::COLUMNS, TType::List) => {
                (0..reader.list()?.1).try_for_each(|leaf| self.read_chunk(reader, ChunkId { group, leaf }))
            }
            _ => reader.skip(kind),
        })
    }

    fn read_chunk(&mut self, reader: &mut thrift::Reader, chunk: ChunkId) -> thrift::Result<()> {
        reader.each_field(|reader, id, kind| match (id, kind) {
            (idl::column_chunk::META_DATA, TType::Struct) => self.read_chunk_metadata(reader, chunk),
            (idl::column_chunk::CRYPTO_METADATA, _) => {
                self.column_keys.insert(chunk.leaf, ColumnKey::of(&reader.value(kind)?));
                Ok(())
            }
            (_, TType::I32 | TType::I64) => self.read_size(reader, chunk),
            _ => reader.skip(kind),
        })
    }

    fn read_chunk_metadata(&mut self, reader: &mut thrift::Reader, chunk: ChunkId) -> thrift::Result<()> {
        reader.each_field(|reader, id, kind| match (id, kind) {
            (idl::column_metadata::ENCODINGS, TType::List) => {
                (0..reader.list()?.1).try_for_each(|_| self.read_encoding(reader, chunk))
            }
            (idl::column_metadata::CODEC, TType::I32) => {
                let (codec, place) = reader.number()?;
                if !CompressionCodec::VARIANTS.iter().any(|known| *known as i64 == codec) {
                    let text = format!("codec {codec} is unknown here, and is listed as UNCOMPRESSED");
                    self.replace(chunk, place, CompressionCodec::UNCOMPRESSED as u8, InspectError::Unsupported(text));
                    self.unknown_codecs.insert(chunk, codec);
                }
                Ok(())
            }
            (idl::column_metadata::NUM_VALUES.., TType::I32 | TType::I64) => self.read_size(reader, chunk),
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

    /// Puts stand-ins into the footer that they were read from, so that arrow-rs takes it.
    pub fn mask(&self, footer: &mut [u8]) {
        self.stand_ins.iter().for_each(|(place, stand_in)| stand_in.overwrite(&mut footer[place.clone()]));
    }

    /// For a footer that arrow-rs took as it is, and so needs no stand-in.
    pub fn without_oddities(self) -> Self {
        Self { oddities: Vec::new(), ..self }
    }

    pub fn of(metadata: &ParquetMetaData, footer: &Bytes) -> Self {
        let file = metadata.file_metadata();
        let entries = file.key_value_metadata().into_iter().flatten();
        let value = |value: &String| shared_with(footer, value.as_bytes());
        Self {
            entries: entries
                .map(|entry| Entry { key: entry.key.clone().into(), value: entry.value.as_ref().map(value) })
                .collect(),
            created_by: file.created_by().map(Into::into),
            ..Self::default()
        }
    }
}

/// A large value is not held twice.
fn shared_with(footer: &Bytes, value: &[u8]) -> Bytes {
    const LEAST_LEN: usize = 1 << 20;
    /// A search for all of it would take longer than the parse. Its first bytes hardly occur before it.
    const SOUGHT_LEN: usize = 256;
    let sought = value.get(..SOUGHT_LEN).filter(|_| value.len() >= LEAST_LEN);
    let start = sought.and_then(|sought| memchr::memmem::find(footer, sought));
    let start = start.filter(|start| footer[*start..].starts_with(value));
    start.map_or_else(|| Bytes::copy_from_slice(value), |start| footer.slice(start..start + value.len()))
}
