//! The footer's entry for a chunk that has none.

use super::idl::column_metadata::*;
use std::collections::BTreeSet;

use parquet::basic::{CompressionCodec, Encoding};

use super::rewrite::{StructWriter, encoded_number, encoded_text};
use super::schema::Schema;
use super::thrift::TType;

#[derive(Clone, Default)]
pub struct NewChunk {
    /// `None` for none.
    pub codec: Option<CompressionCodec>,
    pub encodings: BTreeSet<Encoding>,
    pub levels: u64,
    pub raw_bytes: u64,
    pub stored_bytes: u64,
    pub dictionary_offset: Option<u64>,
    pub data_offset: u64,
}

impl NewChunk {
    /// As a `ColumnMetaData`.
    pub fn encode(&self, schema: &Schema, leaf: usize) -> Vec<u8> {
        let leaf = &schema.leaves[leaf];
        let encodings: Vec<_> = self.encodings.iter().map(|encoding| encoded_number(*encoding as i64)).collect();
        let path: Vec<_> = schema.names(leaf.node).into_iter().map(encoded_text).collect();
        let mut entry = StructWriter::default();
        entry
            .small(TYPE, leaf.kind.physical as i32)
            .list(ENCODINGS, TType::I32, &encodings)
            .list(PATH_IN_SCHEMA, TType::String, &path)
            .small(CODEC, self.codec.unwrap_or(CompressionCodec::UNCOMPRESSED) as i32)
            .large(NUM_VALUES, self.levels)
            .large(TOTAL_UNCOMPRESSED_SIZE, self.raw_bytes)
            .large(TOTAL_COMPRESSED_SIZE, self.stored_bytes)
            .large(DATA_PAGE_OFFSET, self.data_offset);
        if let Some(offset) = self.dictionary_offset {
            entry.large(DICTIONARY_PAGE_OFFSET, offset);
        }
        entry.finish()
    }
}
