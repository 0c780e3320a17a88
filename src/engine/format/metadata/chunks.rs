//! Where the column chunks lie, and how they are packed.

use std::ops::Range;

use parquet::basic::CompressionCodec;
use parquet::file::metadata::ColumnChunkMetaData;

use super::{Metadata, unsigned};
use crate::engine::format::verbatim::Verbatim;
use crate::model::ChunkId;

/// A damaged footer could name another codec for each chunk.
const MOST_CODECS: usize = 16;

/// The bytes of some chunks.
#[derive(Clone, Copy, Default)]
pub struct Sizes {
    /// In the file.
    pub stored: u64,
    /// Before the codec.
    pub raw: u64,
}

impl Metadata {
    pub fn chunk(&self, id: ChunkId) -> &ColumnChunkMetaData {
        self.bare.row_group(id.group).column(id.leaf)
    }

    pub fn chunks_in(&self, group: usize) -> impl Iterator<Item = ChunkId> + Clone + use<> {
        (0..self.leaves().len()).map(move |leaf| ChunkId { group, leaf })
    }

    pub fn chunks_of(&self, leaf: usize) -> impl Iterator<Item = ChunkId> + Clone + use<> {
        (0..self.groups()).map(move |group| ChunkId { group, leaf })
    }

    pub fn chunks(&self) -> impl Iterator<Item = ChunkId> + Clone {
        (0..self.groups()).flat_map(|group| self.chunks_in(group))
    }

    pub fn sizes(&self, chunks: impl IntoIterator<Item = ChunkId>) -> Sizes {
        chunks.into_iter().map(|id| self.chunk(id)).fold(Sizes::default(), |sum, chunk| Sizes {
            stored: sum.stored.saturating_add(unsigned(chunk.compressed_size())),
            raw: sum.raw.saturating_add(unsigned(chunk.uncompressed_size())),
        })
    }

    /// The bytes of a chunk. Some writers record a dictionary offset of 0 for none.
    pub fn chunk_range(&self, id: ChunkId) -> Range<u64> {
        let chunk = self.chunk(id);
        let offsets = chunk.dictionary_page_offset().into_iter().chain([chunk.data_page_offset()]);
        let start = offsets.map(unsigned).filter(|offset| *offset > 0).min().unwrap_or(0);
        start..start + unsigned(chunk.compressed_size())
    }

    /// The bytes of a chunk from its first data page on, as far as the footer tells.
    pub fn data_range(&self, id: ChunkId) -> Range<u64> {
        let chunk = self.chunk_range(id);
        unsigned(self.chunk(id).data_page_offset()).clamp(chunk.start, chunk.end)..chunk.end
    }

    /// A chunk's codec, or its number where that is unknown here.
    pub fn codec(&self, id: ChunkId) -> Result<CompressionCodec, i64> {
        self.extras.unknown_codecs.get(&id).map_or(Ok(self.chunk(id).compression_codec()), |number| Err(*number))
    }

    pub fn codec_name(&self, id: ChunkId) -> String {
        if self.is_hidden(id.leaf) {
            return "Locked".to_owned();
        }
        self.codec(id).map_or_else(|number| format!("UNKNOWN({number})"), |codec| codec.to_string())
    }

    /// The codecs of these chunks, each named once.
    pub fn codecs(&self, chunks: impl IntoIterator<Item = ChunkId>) -> Vec<String> {
        let mut firsts: Vec<(_, ChunkId)> = Vec::new();
        for (codec, id) in chunks.into_iter().filter(|id| !self.is_hidden(id.leaf)).map(|id| (self.codec(id), id)) {
            if firsts.len() < MOST_CODECS && firsts.iter().all(|(known, _)| *known != codec) {
                firsts.push((codec, id));
            }
        }
        firsts.into_iter().map(|(_, id)| self.codec_name(id)).collect()
    }

    /// The encodings that the footer lists for a chunk, in its order.
    pub fn declared_encodings(&self, id: ChunkId) -> Vec<String> {
        let parsed = || self.chunk(id).encodings().map(|encoding| encoding.to_string()).collect();
        self.verbatim(id).map_or_else(parsed, Verbatim::encodings)
    }

    /// What arrow-rs would tell wrongly of a chunk. The footer is read once more for it, on first use.
    pub(super) fn verbatim(&self, id: ChunkId) -> Option<&Verbatim> {
        let all = self.verbatim.get_or_init(|| Verbatim::read_all(self.footer.bytes()).unwrap_or_default());
        all.get(id.group * self.leaves().len() + id.leaf)
    }
}
