//! One read of one column chunk: opens its pages, and answers for what they hold.

use std::ops::Range;

use parquet::basic::{CompressionCodec as Codec, Encoding, Type as Physical};

use super::body::Body;
use super::inflate::Inflater;
use super::store::PageStore;
use super::stream::{PIECE, Packed, Stream};
use super::walker::MAX_READ_THROUGH;
use crate::engine::Result;
use crate::engine::format::{Header, Leaf, Metadata, PageKind, is_dictionary};
use crate::engine::io::{Account, Budget, Input, Key, length};
use crate::model::{ChunkId, InspectError};

/// A small page is decompressed whole, which is faster, if this much of it is wanted.
pub(super) const WHOLE_SHARE: f64 = 0.75;
/// What tells whether compressed data ends with a checksum.
const FRAME_START: u64 = 5;

pub struct Chunk<'a> {
    store: &'a PageStore,
    id: ChunkId,
    account: Account,
}

impl<'a> Chunk<'a> {
    pub fn new(store: &'a PageStore, id: ChunkId, account: &Account) -> Self {
        Self { store, id, account: account.clone() }
    }

    /// With an account of its own.
    pub fn alone(store: &'a PageStore, id: ChunkId) -> Self {
        Self { store, id, account: store.budget().account() }
    }

    pub fn store(&self) -> &'a PageStore {
        self.store
    }

    pub fn metadata(&self) -> &'a Metadata {
        self.store.metadata()
    }

    pub fn id(&self) -> ChunkId {
        self.id
    }

    pub fn leaf(&self) -> &'a Leaf {
        self.store.metadata().leaf(self.id.leaf)
    }

    pub fn input(&self) -> &'a Input {
        self.store.input()
    }

    pub fn budget(&self) -> &'a Budget {
        self.store.budget()
    }

    pub fn account(&self) -> &Account {
        &self.account
    }

    pub fn page_key(&self, offset: u64) -> Key {
        Key { file: self.input().id(), leaf: self.id.leaf, offset, is_dictionary: false }
    }

    pub fn dictionary_key(&self) -> Key {
        Key { is_dictionary: true, ..self.page_key(self.store.metadata().chunk_range(self.id).start) }
    }

    pub fn is_large(&self, header: &Header) -> bool {
        u64::from(header.uncompressed) > self.budget().batch().max(2 * PIECE as u64)
    }

    fn packed(&self, header: &Header) -> Result<Packed> {
        let levels = header.raw_levels();
        if levels > length(&header.body).min(header.uncompressed.into()) {
            return Err(InspectError::undecodable("the page", "its levels are longer than the page"));
        }
        let is_compressed = !matches!(header.kind, PageKind::DataV2 { is_compressed: false, .. });
        Ok(Packed {
            codec: if is_compressed {
                self.store.metadata().chunk(self.id).compression_codec()
            } else {
                Codec::UNCOMPRESSED
            },
            stored: header.body.start + levels..header.body.end,
            len: u64::from(header.uncompressed) - levels,
        })
    }

    /// Whether to stream a page of which the first `share` is wanted.
    fn streams(&self, header: &Header, packed: &Packed, share: f64) -> bool {
        if !Inflater::supports(packed.codec) || header.sealed_as.is_some() {
            return false;
        }
        let is_read_in_order = match header.encoding {
            Encoding::PLAIN => self.leaf().kind.physical != Physical::BOOLEAN,
            Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY => true,
            other => is_dictionary(other),
        };
        let is_quick_to_start = matches!(packed.codec, Codec::UNCOMPRESSED | Codec::SNAPPY | Codec::ZSTD);
        let saves_time = is_read_in_order && is_quick_to_start && packed.len > PIECE as u64 && share < WHOLE_SHARE;
        self.is_large(header) || saves_time
    }

    /// What to read ahead for the first `share` of a page. A checksum needs all of it.
    pub fn reads_for(&self, header: &Header, share: f64) -> Range<u64> {
        let Ok(packed) = self.packed(header) else { return header.offset..header.body.start };
        if !self.streams(header, &packed, share) {
            return header.range();
        }
        let levels = if header.raw_levels() == 0 { self.level_bytes_guess(header) } else { 0 };
        let wanted = match header.crc {
            Some(_) => length(&packed.stored),
            None if share == 0.0 && header.raw_levels() > 0 => FRAME_START,
            None => packed.stored_for(levels + (packed.len as f64 * share) as u64),
        };
        // What lies further in is read by the stream, which may be able to jump there.
        let wanted = if wanted > MAX_READ_THROUGH { packed.stored_for(levels).min(MAX_READ_THROUGH) } else { wanted };
        header.offset..header.body.end.min(packed.stored.start + wanted)
    }

    /// Levels are mostly runs, so one bit for each is plenty. Those of a large page are nearly all runs.
    fn level_bytes_guess(&self, header: &Header) -> u64 {
        let has_levels = header.is_data() && self.leaf().max_definition > 0;
        if has_levels { (u64::from(header.values) / 8).min(4 * PIECE as u64) } else { 0 }
    }

    /// The body of a page whose first `share` is wanted, without the levels of a v2 page.
    /// It has passed all its checksums.
    pub async fn open(&self, header: &Header, share: f64) -> Result<Body> {
        let packed = self.packed(header)?;
        let streams = self.streams(header, &packed, share);
        if !streams {
            // Declared sizes are checked before anything is read by them.
            drop(self.account.charge(length(&header.body).min(header.uncompressed.into()))?);
        }
        let is_checked = self.store.is_checked(header);
        if !is_checked {
            self.check_crc(header).await?;
        }
        if let Some(page) = header.sealed_as {
            let _held = self.account.charge(length(&header.body))?;
            return Body::of_plain(self, packed, header, &self.store.unseal_body(self.id, header, page).await?);
        }
        if !streams {
            return Body::new(self, packed, None).await;
        }
        if !is_checked && self.ends_with_checksum(header, &packed, share).await? {
            let mut body = self.open_stream(&packed).await?;
            body.check_rest(self).await?;
        }
        if self.is_large(header) {
            self.store.note_checked(header);
        }
        self.open_stream(&packed).await
    }

    async fn open_stream(&self, packed: &Packed) -> Result<Body> {
        let largest_window = self.budget().limit() / 2;
        Body::new(self, packed.clone(), Stream::new(packed.clone(), largest_window)).await
    }

    async fn ends_with_checksum(&self, header: &Header, packed: &Packed, share: f64) -> Result<bool> {
        let start = packed.stored.start..packed.stored.end.min(packed.stored.start + FRAME_START);
        if self.input().held_range(&start).is_none() {
            self.input().prefetch([self.reads_for(header, share)]).await?;
        }
        Ok(Inflater::has_checksum(packed.codec, &self.input().read(start).await?))
    }

    async fn check_crc(&self, header: &Header) -> Result<()> {
        let Some(stored) = header.crc else { return Ok(()) };
        let mut hasher = crc32fast::Hasher::new();
        for start in header.body.clone().step_by(MAX_READ_THROUGH as usize) {
            hasher.update(&self.input().read(start..header.body.end.min(start + MAX_READ_THROUGH)).await?);
        }
        let computed = hasher.finalize();
        if computed == stored { Ok(()) } else { Err(InspectError::Checksum { stored, computed }) }
    }
}
