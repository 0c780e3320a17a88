//! Finds the footer and has arrow-rs parse it.

use std::collections::HashSet;
use std::rc::Rc;

use bytes::Bytes;
use parquet::file::metadata::{
    ParquetMetaData, ParquetMetaDataOptions, ParquetMetaDataReader, ParquetStatisticsPolicy,
};

use super::encryption::{Scheme, Unseal};
use super::extras::Extras;
use super::misfits::without_misfits;
use super::rewrite::{find_field, leading_fields};
use super::schema::Schema;
use super::thrift::{TType, Value};
use super::{idl, sniff, thrift};
use crate::engine::Result;
use crate::engine::io::{Input, guard};
use crate::model::{InspectError, KeyState, spell_bytes, units};

pub const MAGIC: &[u8] = b"PAR1";
const ENCRYPTED_MAGIC: &[u8] = b"PARE";
pub const MAX_FOOTER: u64 = 128 << 20;
/// The footer's length and the closing marker.
pub const TRAILER: u64 = 8;
/// Holds most footers and the page indexes before them, and all of a small file.
pub const FIRST_READ: u64 = 192 << 10;
/// How much of a file's start tells what else it is.
const SNIFFED: u64 = 1 << 10;
/// The fewest bytes that a row group takes in the footer, and each of its chunks.
const LEAST_GROUP_BYTES: u64 = 4;
const LEAST_CHUNK_BYTES: u64 = 12;
/// The nonce and tag after the plain footer of an encrypted file.
const SIGNATURE: usize = 28;

/// The undecoded footer. It outlives a failure to parse it, so that the raw tree can still be shown.
pub struct Footer {
    bytes: Bytes,
    start: u64,
    /// Its length in the file, which differs from that of `bytes` once it is unlocked.
    stored_len: u64,
    opening_marker: Bytes,
    closing_marker: &'static [u8],
    unlocked: Option<(Scheme, Box<dyn Unseal>)>,
}

/// How much of the footer to parse.
#[derive(Clone, Copy)]
pub enum Detail {
    /// Enough to find pages: no statistics of any kind.
    Bare,
    Full,
}

impl Detail {
    fn options(self) -> ParquetMetaDataOptions {
        match self {
            Self::Bare => ParquetMetaDataOptions::new()
                .with_column_stats_policy(ParquetStatisticsPolicy::SkipAll)
                .with_size_stats_policy(ParquetStatisticsPolicy::SkipAll)
                .with_encoding_stats_policy(ParquetStatisticsPolicy::SkipAll),
            Self::Full => ParquetMetaDataOptions::new().with_encoding_stats_as_mask(false),
        }
    }
}

impl Footer {
    /// Fails for one that is encrypted.
    pub async fn read(input: &Input) -> Result<Rc<Self>> {
        let footer = Self::read_stored(input).await?;
        match footer.is_encrypted().then(|| footer.scheme()).transpose()?.flatten() {
            Some((scheme, _)) => Err(scheme.shut(KeyState::Missing)),
            None => Ok(Rc::new(footer)),
        }
    }

    pub async fn read_stored(input: &Input) -> Result<Self> {
        let size = input.size();
        let head = 0..size.min(SNIFFED);
        input.prefetch([head.clone(), size.saturating_sub(FIRST_READ)..size]).await?;
        let (head, trailer) = (input.read(head).await?, input.read(size.saturating_sub(TRAILER)..size).await?);

        let has_room = size >= MAGIC.len() as u64 + TRAILER;
        let closing_marker = if trailer.ends_with(ENCRYPTED_MAGIC) { ENCRYPTED_MAGIC } else { MAGIC };
        let Some(length) = trailer.first_chunk().filter(|_| has_room && trailer.ends_with(closing_marker)) else {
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
        // A slice would keep all that was read with it, for each of a table's files.
        let bytes = if claimed < FIRST_READ { Bytes::copy_from_slice(&bytes) } else { bytes };
        let opening_marker = Bytes::copy_from_slice(&head[..MAGIC.len()]);
        Ok(Self { bytes, start, stored_len: claimed, opening_marker, closing_marker, unlocked: None })
    }

    /// The same footer, with these bytes in the clear.
    pub fn unlocked(self, bytes: Vec<u8>, scheme: Scheme, keys: Box<dyn Unseal>) -> Self {
        Self { bytes: bytes.into(), unlocked: Some((scheme, keys)), ..self }
    }

    pub fn keys(&self) -> Option<&dyn Unseal> {
        self.unlocked.as_ref().map(|(_, keys)| &**keys)
    }

    pub fn is_encrypted(&self) -> bool {
        self.closing_marker == ENCRYPTED_MAGIC
    }

    /// How the file is encrypted, if it is, and the part of the footer that is encrypted or signed.
    pub fn scheme(&self) -> Result<Option<(Scheme, &[u8])>> {
        use idl::{file_crypto, file_metadata};
        if let Some((scheme, _)) = &self.unlocked {
            return Ok(Some((scheme.clone(), &self.bytes)));
        }
        let (fields, end) = leading_fields(&self.bytes);
        let (ids, body) = match end {
            Ok(end) if self.is_encrypted() => ([file_crypto::ENCRYPTION_ALGORITHM, file_crypto::KEY_METADATA], end),
            Ok(_) => ([file_metadata::ENCRYPTION_ALGORITHM, file_metadata::FOOTER_SIGNING_KEY_METADATA], 0),
            Err(error) => return Err(InspectError::undecodable("the footer", thrift::describe(&error))),
        };
        let [algorithm, key] = ids.map(|id| find_field(&fields, id)?.value().ok());
        if algorithm.is_none() && !self.is_encrypted() {
            return Ok(None);
        }
        let key_metadata = if let Some(Value::Bytes(bytes)) = &key { Some(&bytes[..]) } else { None };
        Ok(Some((Scheme::of(algorithm.as_ref(), key_metadata, self.is_encrypted())?, &self.bytes[body..])))
    }

    pub fn stored_len(&self) -> u64 {
        self.stored_len
    }

    pub fn closing_marker(&self) -> &[u8] {
        self.closing_marker
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Its offset, where the data region ends.
    pub fn start(&self) -> u64 {
        self.start
    }

    pub fn file_size(&self) -> u64 {
        self.start + self.stored_len + TRAILER
    }

    pub fn opening_marker(&self) -> &[u8] {
        &self.opening_marker
    }

    pub fn check_opening_marker(&self) -> Result<()> {
        if self.opening_marker == self.closing_marker {
            return Ok(());
        }
        let [first, last] = [&self.opening_marker, self.closing_marker].map(spell_bytes);
        Err(InspectError::Inconsistent(format!(
            "the file ends with Parquet's marker, {last}, but starts with “{first}”"
        )))
    }

    /// Parses the row groups and chunks.
    pub fn parse(&self, schema: &Schema, detail: Detail) -> Result<(ParquetMetaData, Extras)> {
        self.check_group_count(schema)?;
        let options = detail.options().with_schema(schema.physical.clone());
        let decode = |bytes: &[u8]| {
            guard("the footer", || ParquetMetaDataReader::decode_metadata_with_options(bytes, Some(&options)))
        };
        match decode(&self.bytes) {
            Ok(metadata) => {
                let extras = self.may_be_signed().then(|| Extras::read(&self.bytes, schema).ok()).flatten();
                let extras = extras.map_or_else(|| Extras::of(&metadata, &self.bytes), Extras::without_oddities);
                Ok((without_entries(metadata), extras))
            }
            // arrow-rs refuses a whole footer for one field of another type, one text that is not UTF-8,
            // one new codec or one negative offset.
            Err(refusal) => {
                let Ok(mut masked) = without_misfits(&self.bytes, "FileMetaData") else { return Err(refusal) };
                let Ok(extras) = Extras::read(&masked, schema) else { return Err(refusal) };
                extras.mask(&mut masked);
                Ok((without_entries(decode(&masked)?), extras))
            }
        }
    }

    /// arrow-rs allocates by the declared number of row groups, if the footer has one byte for each.
    fn check_group_count(&self, schema: &Schema) -> Result<()> {
        let mut groups = 0;
        let read = thrift::with_reader(&self.bytes, |reader| {
            reader.fields(|reader, id, kind| match (id, kind) {
                (idl::file_metadata::ROW_GROUPS, TType::List) => {
                    reader.list().map(|(_, len)| groups = len as u64).map(|()| false)
                }
                _ => reader.skip(kind).map(|()| true),
            })
        });
        let least_bytes = groups.saturating_mul(LEAST_GROUP_BYTES + LEAST_CHUNK_BYTES * schema.leaves.len() as u64);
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
        self.unlocked.is_some() || self.bytes.last_chunk().is_some_and(signed)
    }
}

/// [`Extras`] has them, and one may take many MiB.
fn without_entries(metadata: ParquetMetaData) -> ParquetMetaData {
    metadata.into_builder().set_key_value_metadata(None).build()
}
