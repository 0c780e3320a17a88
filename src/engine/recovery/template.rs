//! The schema that a file is taken to have, and the footer that is made with it.

use crate::engine::format::idl::{column_chunk, file_metadata, key_value, row_group};
use std::ops::Range;

use crate::engine::Result;
use crate::engine::format::thrift::{TType, Value};
use crate::engine::format::{
    MAGIC, NewChunk, RawField, Schema, StructWriter, encoded_text, find_field, leading_fields, thrift,
};
use crate::model::{Repair, VERSION};

/// The starts of the key/value entries that describe columns. Any other may be about another file's rows.
const SCHEMA_ENTRIES: [&str; 7] =
    ["ARROW:schema", "pandas", "huggingface", "org.apache.spark.", "iceberg.schema", "avro.schema", "parquet.avro."];

pub struct NewGroup {
    pub bytes: Range<u64>,
    pub rows: u64,
    pub chunks: Vec<NewChunk>,
}

pub struct Template {
    footer: Vec<u8>,
    pub schema: Schema,
}

/// A footer with what follows it.
pub fn ending(footer: &[u8]) -> Vec<u8> {
    [footer, &(footer.len() as u32).to_le_bytes(), MAGIC].concat()
}

impl Template {
    pub fn of(footer: &[u8]) -> Result<Self> {
        Ok(Self { schema: Schema::read(footer)?, footer: footer.to_vec() })
    }

    fn field(&self, id: i16) -> Option<RawField<'_>> {
        find_field(&leading_fields(&self.footer).0, id)
    }

    pub fn is_written_by(&self, names: &[&str]) -> bool {
        let Some(Ok(Value::Bytes(writer))) = self.field(file_metadata::CREATED_BY).map(RawField::value) else {
            return false;
        };
        names.iter().any(|name| writer.starts_with(name.as_bytes()))
    }

    fn schema_entries(&self) -> Vec<&[u8]> {
        let entries = self.field(file_metadata::KEY_VALUE_METADATA).and_then(|entries| entries.items().ok());
        let describes_columns = |entry: &&[u8]| {
            let Ok((entry, _)) = thrift::read_struct(entry) else { return false };
            let key = entry.bytes(key_value::KEY).unwrap_or_default();
            SCHEMA_ENTRIES.iter().any(|start| key.starts_with(start.as_bytes()))
        };
        entries.into_iter().flat_map(|(_, entries)| entries).filter(describes_columns).collect()
    }

    fn encode_group(&self, group: &NewGroup) -> Vec<u8> {
        let encode_chunk = |(leaf, chunk): (usize, &NewChunk)| {
            let metadata = chunk.encode(&self.schema, leaf);
            let mut entry = StructWriter::default();
            entry.large(column_chunk::FILE_OFFSET, 0).put(column_chunk::META_DATA, TType::Struct, &metadata).finish()
        };
        let chunks: Vec<_> = group.chunks.iter().enumerate().map(encode_chunk).collect();
        StructWriter::default()
            .list(row_group::COLUMNS, TType::Struct, &chunks)
            .large(row_group::TOTAL_BYTE_SIZE, group.chunks.iter().map(|chunk| chunk.raw_bytes).sum())
            .large(row_group::NUM_ROWS, group.rows)
            .finish()
    }

    /// `None` without a row group.
    pub fn repair(&self, groups: &[NewGroup]) -> Option<Repair> {
        let kept_bytes = groups.last()?.bytes.end;
        let rows = groups.iter().map(|group| group.rows).sum();
        let encoded: Vec<_> = groups.iter().map(|group| self.encode_group(group)).collect();
        let writer = format!("parquet-inspector version {VERSION} (build recovered)");
        let footer = StructWriter::default()
            .small(file_metadata::VERSION, 1)
            .copy(self.field(file_metadata::SCHEMA)?)
            .large(file_metadata::NUM_ROWS, rows)
            .list(file_metadata::ROW_GROUPS, TType::Struct, &encoded)
            .list(file_metadata::KEY_VALUE_METADATA, TType::Struct, &self.schema_entries())
            .put(file_metadata::CREATED_BY, TType::String, &encoded_text(&writer))
            .finish();
        Some(Repair { kept_bytes, ending: ending(&footer), rows, row_groups: groups.len() as u64 })
    }
}
