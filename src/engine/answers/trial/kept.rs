//! What a rewrite must keep of a file, and what pyarrow cannot.

use std::collections::{BTreeSet, HashSet};

use parquet::basic::Type as Physical;

use crate::engine::ParquetFile;
use crate::engine::file::ChunkId;
use crate::engine::profile::join;
use crate::engine::schema::{Annotation, Leaf};

/// pyarrow splits a larger row group.
const MOST_GROUP_ROWS: u64 = 64 << 20;
/// The bits for each distinct value that give a split-block filter 1% false positives.
pub const BLOOM_BITS_PER_VALUE: f64 = 9.682;

/// The writer's settings that follow from the file as it is.
pub struct Kept {
    pub has_page_index: bool,
    pub has_checksums: bool,
    pub has_integer_decimals: bool,
    pub has_int96: bool,
    pub has_utc_times: bool,
    pub categoricals: HashSet<usize>,
    pub columns: Vec<KeptColumn>,
}

pub struct KeptColumn {
    pub has_statistics: bool,
    /// The bit set of its largest bloom filter.
    pub bloom_bytes: Option<u64>,
}

impl Kept {
    /// The file's page headers must have been surveyed.
    pub fn of(file: &ParquetFile) -> Self {
        let any = |test: fn(&Leaf) -> bool| file.schema.leaves.iter().any(test);
        let column = |leaf| KeptColumn {
            has_statistics: file.chunks_of(leaf).any(|id| file.detailed(id).statistics().is_some()),
            bloom_bytes: file.chunks_of(leaf).filter_map(|id| bloom_bytes(file, id)).max(),
        };
        Self {
            has_page_index: file.chunks().any(|id| file.chunk(id).offset_index_offset().is_some()),
            has_checksums: file.surveys.borrow().values().any(|survey| survey.has_checksums),
            has_integer_decimals: any(|leaf| {
                matches!(leaf.kind.annotation, Annotation::Decimal { .. }) && !leaf.kind.is_bytes()
            }),
            has_int96: any(|leaf| leaf.kind.physical == Physical::INT96),
            has_utc_times: any(|leaf| matches!(leaf.kind.annotation, Annotation::Time { utc: true, .. })),
            categoricals: file.categorical_leaves().unwrap_or_default(),
            columns: (0..file.schema.leaves.len()).map(column).collect(),
        }
    }

    /// What pyarrow would lose of the file, each as a clause. With any, no script is offered.
    pub fn losses(&self, file: &ParquetFile) -> Vec<String> {
        use Annotation::{Bson, Enum, Geography, Geometry, Interval, Time, Timestamp, Unrecognized, Variant};
        let schema = &file.schema;
        let of_nodes = |what: &str, is_lost: &dyn Fn(usize) -> bool| {
            let nodes = (1..schema.nodes.len()).filter(|node| is_lost(*node));
            let paths: Vec<_> = nodes.map(|node| format!("“{}”", schema.names(node).join("."))).collect();
            (!paths.is_empty()).then(|| format!("{what} of {}", join(paths.iter().take(8))))
        };
        let annotation = |node: usize| &schema.nodes[node].annotation;
        let leaf_of = |node: usize| schema.nodes[node].is_leaf.then(|| schema.nodes[node].leaves.start);
        let has_foreign_type = |node| {
            matches!(annotation(node), Variant | Geometry(_) | Geography(_) | Enum | Bson | Interval | Unrecognized(_))
                || leaf_of(node).is_some_and(|leaf| schema.ignored_annotation(leaf).is_some())
        };
        let is_boolean_with_bloom = |leaf: usize| {
            schema.leaves[leaf].kind.physical == Physical::BOOLEAN && self.columns[leaf].bloom_bytes.is_some()
        };
        let orders: BTreeSet<_> = (0..file.groups()).map(|group| file.sort_columns(group)).collect();
        let keys: HashSet<_> = file.extras.entries.iter().map(|entry| &entry.key).collect();
        let of_file = |what: &str, is_lost: bool| is_lost.then(|| what.to_owned());
        [
            of_nodes("the logical type", &has_foreign_type),
            of_nodes("the layout", &|node| file.is_legacy_repetition(node) || schema.nodes[node].leaves.is_empty()),
            of_nodes("the local time, beside times in UTC,", &|node| {
                self.has_utc_times && matches!(annotation(node), Time { utc: false, .. })
            }),
            of_nodes("the INT64 timestamps, beside INT96 ones,", &|node| {
                self.has_int96 && matches!(annotation(node), Timestamp { .. })
            }),
            // Readers take these as local, and what pyarrow would write in their place as UTC.
            of_nodes("the old annotation", &|node| {
                schema.nodes[node].has_old_annotation && matches!(annotation(node), Time { .. } | Timestamp { .. })
            }),
            of_nodes("the bloom filters", &|node| leaf_of(node).is_some_and(is_boolean_with_bloom)),
            of_file("sort columns that differ between row groups", orders.len() > 1),
            of_file(
                "row groups of over 64 million rows",
                (0..file.groups()).any(|group| file.rows_in(group) > MOST_GROUP_ROWS),
            ),
            of_file("footer entries that share a key", keys.len() < file.extras.entries.len()),
            of_file("the encryption", !file.extras.encrypted_leaves.is_empty()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// A filter's bit set is a power of two, after a short header. One of unknown length is taken to suit its values.
fn bloom_bytes(file: &ParquetFile, id: ChunkId) -> Option<u64> {
    let chunk = file.chunk(id);
    chunk.bloom_filter_offset()?;
    let suited = || (file.rows_in(id.group) as f64 * BLOOM_BITS_PER_VALUE / 4.0) as u64;
    let len = chunk.bloom_filter_length().and_then(|len| u64::try_from(len).ok()).unwrap_or_else(suited);
    Some(1 << len.clamp(32, 128 << 20).ilog2())
}
