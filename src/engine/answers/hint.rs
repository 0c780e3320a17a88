//! The stored Arrow schema. It changes no value here, but Arrow readers act on it.

use std::collections::HashSet;

use arrow_schema::{DataType, Schema};
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::engine::{ParquetFile, Result, guard};

pub const HINT_KEY: &str = "ARROW:schema";

pub fn decode_hint(encoded: &[u8]) -> Result<Schema> {
    let message = guard(HINT_KEY, || BASE64_STANDARD.decode(encoded))?;
    guard(HINT_KEY, || arrow_ipc::convert::try_schema_from_ipc_buffer(&message))
}

impl ParquetFile {
    /// The stored columns that Arrow readers make dictionaries of, such as pandas' categoricals.
    pub(super) fn categorical_leaves(&self) -> Result<HashSet<usize>> {
        let mut flags = Vec::new();
        if let Some(encoded) = self.extras.value(HINT_KEY) {
            decode_hint(encoded)?.fields().iter().for_each(|field| flag_leaves(field.data_type(), &mut flags));
        }
        let fits = flags.len() == self.schema.leaves.len();
        Ok((0..flags.len()).filter(|leaf| fits && flags[*leaf]).collect())
    }
}

fn flag_leaves(kind: &DataType, flags: &mut Vec<bool>) {
    use DataType::*;
    match kind {
        Struct(fields) => fields.iter().for_each(|field| flag_leaves(field.data_type(), flags)),
        List(item) | LargeList(item) | ListView(item) | LargeListView(item) | FixedSizeList(item, _) | Map(item, _) => {
            flag_leaves(item.data_type(), flags)
        }
        _ => flags.push(matches!(kind, Dictionary(..))),
    }
}
