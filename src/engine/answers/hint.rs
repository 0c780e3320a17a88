//! The stored Arrow schema. It changes no value here, but Arrow readers act on it.

use std::collections::HashSet;

use arrow_schema::{DataType, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::engine::pages::is_dictionary;
use crate::engine::{ParquetFile, Result, guard};

pub const HINT_KEY: &str = "ARROW:schema";

pub fn decode_hint(encoded: &[u8]) -> Result<Schema> {
    let message = guard(HINT_KEY, || BASE64_STANDARD.decode(encoded))?;
    guard(HINT_KEY, || arrow_ipc::convert::try_schema_from_ipc_buffer(&message))
}

impl ParquetFile {
    /// The stored columns that Arrow readers make dictionaries of, such as pandas' categoricals.
    pub(crate) fn categorical_leaves(&self) -> Result<HashSet<usize>> {
        // fastparquet stores no Arrow schema, and gives a dictionary to categoricals alone.
        if self.is_written_by("fastparquet") {
            let coded = self.chunks().filter(|id| self.chunk(*id).encodings().any(is_dictionary));
            return Ok(coded.map(|id| id.leaf).collect());
        }
        let types = self.hinted_types()?;
        Ok((0..types.len()).filter(|leaf| matches!(types[*leaf], DataType::Dictionary(..))).collect())
    }

    /// The type that the stored Arrow schema gives each stored column. Empty if there is none, or if it does not fit.
    pub(super) fn hinted_types(&self) -> Result<Vec<DataType>> {
        let mut types = Vec::new();
        if let Some(encoded) = self.extras.value(HINT_KEY) {
            decode_hint(encoded)?.fields().iter().for_each(|field| list_leaves(field.data_type(), &mut types));
        }
        Ok(if types.len() == self.schema.leaves.len() { types } else { Vec::new() })
    }
}

fn list_leaves(kind: &DataType, types: &mut Vec<DataType>) {
    use DataType::*;
    match kind {
        Struct(fields) => fields.iter().for_each(|field| list_leaves(field.data_type(), types)),
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) | Map(item, _) => {
            list_leaves(item.data_type(), types)
        }
        _ => types.push(kind.clone()),
    }
}
