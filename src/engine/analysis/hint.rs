//! The stored Arrow schema. What Arrow readers make of it.

use std::collections::HashSet;

use arrow_schema::{DataType, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::engine::Result;
use crate::engine::format::{Metadata, is_dictionary};
use crate::engine::io::guard;
use crate::engine::value::HINT_KEY;

pub fn decode_hint(encoded: &[u8]) -> Result<Schema> {
    let message = guard(HINT_KEY, || BASE64_STANDARD.decode(encoded))?;
    guard(HINT_KEY, || arrow_ipc::convert::try_schema_from_ipc_buffer(&message))
}

/// What Arrow readers will make of the stored columns.
pub struct ArrowHints {
    /// Empty if there is no Arrow schema, or if it does not fit.
    types: Vec<DataType>,
    categoricals: HashSet<usize>,
    is_malformed: bool,
}

impl ArrowHints {
    pub fn of(metadata: &Metadata) -> Self {
        let hint = metadata.entry(HINT_KEY).map(decode_hint).transpose();
        let mut types = Vec::new();
        if let Ok(Some(schema)) = &hint {
            schema.fields().iter().for_each(|field| list_leaves(field.data_type(), &mut types));
        }
        if types.len() != metadata.leaves().len() {
            types.clear();
        }
        // fastparquet stores no Arrow schema, and gives a dictionary to categoricals alone.
        let categoricals = if metadata.is_written_by("fastparquet") {
            metadata
                .chunks()
                .filter(|id| metadata.chunk(*id).encodings().any(is_dictionary))
                .map(|id| id.leaf)
                .collect()
        } else {
            (0..types.len()).filter(|leaf| matches!(types[*leaf], DataType::Dictionary(..))).collect()
        };
        Self { types, categoricals, is_malformed: hint.is_err() }
    }

    pub fn is_malformed(&self) -> bool {
        self.is_malformed
    }

    pub fn arrow_type(&self, leaf: usize) -> Option<&DataType> {
        self.types.get(leaf)
    }

    /// Whether Arrow readers make a dictionary of the column, as of pandas' categoricals.
    pub fn is_categorical(&self, leaf: usize) -> bool {
        self.categoricals.contains(&leaf)
    }

    pub fn has_categoricals(&self) -> bool {
        !self.categoricals.is_empty()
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
