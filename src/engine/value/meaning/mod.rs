//! Finds what a writer's metadata says of its columns. What is broken or does not fit is passed over.

mod arrow;
mod entries;

pub use arrow::HINT_KEY;
pub use entries::{CalendarSign, calendar_sign, crs_name};
use parquet::basic::Type as Physical;

use crate::engine::format::{Annotation, Meaning, Metadata, ValueKind};

/// What is said of one stored column.
#[derive(Clone, Default)]
pub struct Said {
    pub meaning: Meaning,
    pub is_index: bool,
    pub is_category: bool,
    /// The reference system of a geometry, or the frequency of a period.
    pub detail: Option<String>,
}

fn fits(meaning: &Meaning, kind: &ValueKind) -> bool {
    let is_bare = kind.annotation == Annotation::None;
    let is_integer = matches!(kind.physical, Physical::INT32 | Physical::INT64)
        && (is_bare || matches!(kind.annotation, Annotation::Integer { .. }));
    let is_instant =
        kind.physical == Physical::INT96 || matches!(kind.annotation, Annotation::Timestamp { utc: true, .. });
    match meaning {
        Meaning::None => false,
        Meaning::Duration(_) | Meaning::Period(_) => {
            is_integer && kind.physical == Physical::INT64 && !kind.is_unsigned()
        }
        Meaning::Labels(_) => is_integer,
        Meaning::Zone(_) => is_instant,
        Meaning::Geometry | Meaning::MaybeText => is_bare && kind.physical == Physical::BYTE_ARRAY,
        Meaning::Int128 { .. } => is_bare && kind.width() == Some(16),
        Meaning::Unbounded => matches!(kind.annotation, Annotation::Date | Annotation::Timestamp { .. }),
        Meaning::Julian => is_instant || kind.annotation == Annotation::Date,
    }
}

/// Gathers claims. The first that fits a column holds.
struct Claims<'a> {
    metadata: &'a Metadata,
    said: Vec<Said>,
}

impl Claims<'_> {
    fn claim(&mut self, leaf: usize, meaning: Meaning, detail: Option<String>) {
        let said = &mut self.said[leaf];
        if said.meaning == Meaning::None && fits(&meaning, &self.metadata.leaf(leaf).kind) {
            said.meaning = meaning;
            said.detail = detail;
        }
    }
}

/// One for each stored column.
pub fn read_meanings(metadata: &Metadata) -> Vec<Said> {
    let mut claims = Claims { metadata, said: vec![Said::default(); metadata.leaves().len()] };
    entries::read_geo(&mut claims);
    entries::read_labels(&mut claims);
    entries::read_pandas(&mut claims);
    arrow::read(&mut claims);
    for (index, leaf) in metadata.leaves().iter().enumerate() {
        if calendar_sign(metadata, leaf.kind.physical == Physical::INT96).is_some() {
            claims.claim(index, Meaning::Julian, None);
        }
        if metadata.is_written_by("DuckDB") {
            claims.claim(index, Meaning::Unbounded, None);
        }
        // A Variant's parts are bytes too.
        let schema = metadata.schema();
        let is_in_variant =
            || schema.lineage(leaf.node).iter().any(|node| schema.nodes[*node].annotation == Annotation::Variant);
        if leaf.kind.annotation != Annotation::String && is_in_variant() {
            claims.said[index] = Said::default();
        } else {
            claims.claim(index, Meaning::MaybeText, None);
        }
    }
    claims.said
}
