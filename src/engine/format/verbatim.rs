//! What arrow-rs does not keep of a chunk as the file has it: the order of its encodings, and whether it says that
//! its bounds are exact.

use parquet::basic::Encoding;

use super::thrift::{Reader, TType, Value};
use super::{idl, thrift};

#[derive(Default)]
pub struct Verbatim {
    encodings: Vec<u8>,
    /// Of the minimum and the maximum. `None` where the file is silent.
    pub exact: [Option<bool>; 2],
}

impl Verbatim {
    /// Of all chunks, group by group.
    pub fn read_all(footer: &[u8]) -> thrift::Result<Vec<Self>> {
        let mut chunks = Vec::new();
        thrift::with_reader(footer, |reader| {
            each_item(reader, idl::file_metadata::ROW_GROUPS, |reader| {
                each_item(reader, idl::row_group::COLUMNS, |reader| Self::read(reader).map(|chunk| chunks.push(chunk)))
            })
        })?;
        Ok(chunks)
    }

    fn read(reader: &mut Reader) -> thrift::Result<Self> {
        let mut chunk = Self::default();
        reader.each_field(|reader, id, kind| match (id, kind) {
            (idl::column_chunk::META_DATA, TType::Struct) => {
                reader.each_field(|reader, id, kind| chunk.read_field(reader, id, kind))
            }
            _ => reader.skip(kind),
        })?;
        Ok(chunk)
    }

    fn read_field(&mut self, reader: &mut Reader, id: i16, kind: TType) -> thrift::Result<()> {
        match (id, kind) {
            (idl::column_metadata::ENCODINGS, TType::List) => (0..reader.list()?.1).try_for_each(|_| {
                reader.number().map(|(number, _)| self.encodings.push(number.try_into().unwrap_or(u8::MAX)))
            }),
            (idl::column_metadata::STATISTICS, TType::Struct) => reader.each_field(|reader, id, kind| {
                let end = [idl::statistics::IS_MIN_VALUE_EXACT, idl::statistics::IS_MAX_VALUE_EXACT]
                    .iter()
                    .position(|flag| *flag == id);
                let Some(end) = end.filter(|_| kind == TType::Bool) else { return reader.skip(kind) };
                reader.value(kind).map(|flag| self.exact[end] = Some(flag == Value::Bool(true)))
            }),
            _ => reader.skip(kind),
        }
    }

    /// The names of the encodings, in the file's order.
    pub fn encodings(&self) -> Vec<String> {
        let name = |number: &u8| {
            let known = Encoding::VARIANTS.iter().find(|encoding| **encoding as u8 == *number);
            known.map_or_else(|| format!("UNKNOWN({number})"), ToString::to_string)
        };
        self.encodings.iter().map(name).collect()
    }
}

/// Reads a struct, and calls `visit` for each item of its list `wanted`.
fn each_item(
    reader: &mut Reader,
    wanted: i16,
    mut visit: impl FnMut(&mut Reader) -> thrift::Result<()>,
) -> thrift::Result<()> {
    reader.each_field(|reader, id, kind| match kind {
        TType::List if id == wanted => (0..reader.list()?.1).try_for_each(|_| visit(reader)),
        _ => reader.skip(kind),
    })
}
