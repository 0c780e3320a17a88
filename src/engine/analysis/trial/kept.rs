//! What a rewrite must keep of a file, and what pyarrow cannot.

use std::collections::HashSet;

use parquet::basic::Type as Physical;

use crate::engine::analysis::hint::ArrowHints;
use crate::engine::analysis::readers::is_legacy_repetition;
use crate::engine::analysis::survey::Surveyor;
use crate::engine::format::{Annotation, Leaf, Metadata};
use crate::model::ChunkId;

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
    pub hints: ArrowHints,
    pub columns: Vec<KeptColumn>,
}

pub struct KeptColumn {
    pub has_statistics: bool,
    /// The bit set of its largest bloom filter.
    pub bloom_bytes: Option<u64>,
}

/// What pyarrow cannot write as the file has it.
#[derive(Clone, Copy)]
pub enum Lost {
    LogicalType,
    Layout,
    LocalTime,
    Int64Timestamps,
    OldAnnotation,
    BloomFilters,
    DifferingSortColumns,
    GiantGroups,
    RepeatedKeys,
    Encryption,
}

pub struct Loss {
    pub what: Lost,
    /// The nodes of the schema that would lose it; none for a loss of the whole file.
    pub nodes: Vec<usize>,
}

impl Kept {
    /// The file's page headers must have been surveyed.
    pub fn of(surveyor: &Surveyor) -> Self {
        let metadata = surveyor.metadata();
        let any = |test: fn(&Leaf) -> bool| metadata.leaves().iter().any(test);
        let column = |leaf| KeptColumn {
            has_statistics: metadata.chunks_of(leaf).any(|id| metadata.detailed(id).statistics().is_some()),
            bloom_bytes: metadata.chunks_of(leaf).filter_map(|id| bloom_bytes(metadata, id)).max(),
        };
        Self {
            has_page_index: metadata.chunks().any(|id| metadata.chunk(id).offset_index_offset().is_some()),
            has_checksums: surveyor.has_seen_checksums(),
            has_integer_decimals: any(|leaf| {
                matches!(leaf.kind.annotation, Annotation::Decimal { .. }) && !leaf.kind.is_bytes()
            }),
            has_int96: any(|leaf| leaf.kind.physical == Physical::INT96),
            has_utc_times: any(|leaf| matches!(leaf.kind.annotation, Annotation::Time { utc: true, .. })),
            hints: ArrowHints::of(metadata),
            columns: (0..metadata.leaves().len()).map(column).collect(),
        }
    }

    /// What pyarrow would lose of the file. With any, no script is offered.
    pub fn losses(&self, metadata: &Metadata) -> Vec<Loss> {
        use Annotation::{Bson, Enum, Geography, Geometry, Interval, Time, Timestamp, Unrecognized, Variant};
        let schema = metadata.schema();
        let of_nodes = |what: Lost, is_lost: &dyn Fn(usize) -> bool| {
            let nodes: Vec<_> = (1..schema.nodes.len()).filter(|node| is_lost(*node)).collect();
            (!nodes.is_empty()).then_some(Loss { what, nodes })
        };
        let annotation = |node: usize| &schema.nodes[node].annotation;
        let leaf_of = |node: usize| schema.nodes[node].is_leaf.then(|| schema.nodes[node].leaves.start);
        let has_foreign_type = |node| {
            matches!(annotation(node), Variant | Geometry(_) | Geography(_) | Enum | Bson | Interval | Unrecognized(_))
                || leaf_of(node).is_some_and(|leaf| schema.ignores_annotation(leaf))
        };
        let is_boolean_with_bloom = |leaf: usize| {
            schema.leaves[leaf].kind.physical == Physical::BOOLEAN && self.columns[leaf].bloom_bytes.is_some()
        };
        let has_one_order =
            (1..metadata.groups()).all(|group| metadata.sorting_columns(group) == metadata.sorting_columns(0));
        let keys: HashSet<_> = metadata.entries().iter().map(|entry| &entry.key).collect();
        let of_file = |what: Lost, is_lost: bool| is_lost.then(|| Loss { what, nodes: Vec::new() });
        [
            of_nodes(Lost::LogicalType, &has_foreign_type),
            of_nodes(Lost::Layout, &|node| {
                is_legacy_repetition(metadata, node) || schema.nodes[node].leaves.is_empty()
            }),
            of_nodes(Lost::LocalTime, &|node| {
                self.has_utc_times && matches!(annotation(node), Time { utc: false, .. })
            }),
            of_nodes(Lost::Int64Timestamps, &|node| self.has_int96 && matches!(annotation(node), Timestamp { .. })),
            // Readers take these as local, and what pyarrow would write in their place as UTC.
            of_nodes(Lost::OldAnnotation, &|node| {
                schema.nodes[node].has_old_annotation && matches!(annotation(node), Time { .. } | Timestamp { .. })
            }),
            of_nodes(Lost::BloomFilters, &|node| leaf_of(node).is_some_and(is_boolean_with_bloom)),
            of_file(Lost::DifferingSortColumns, !has_one_order),
            of_file(Lost::GiantGroups, (0..metadata.groups()).any(|group| metadata.rows_in(group) > MOST_GROUP_ROWS)),
            of_file(Lost::RepeatedKeys, keys.len() < metadata.entries().len()),
            of_file(Lost::Encryption, (0..schema.leaves.len()).any(|leaf| metadata.is_encrypted(leaf))),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}

/// A filter's bit set is a power of two, after a short header. One of unknown length is taken to suit its values.
fn bloom_bytes(metadata: &Metadata, id: ChunkId) -> Option<u64> {
    let chunk = metadata.chunk(id);
    chunk.bloom_filter_offset()?;
    let suited = || (metadata.rows_in(id.group) as f64 * BLOOM_BITS_PER_VALUE / 4.0) as u64;
    let len = chunk.bloom_filter_length().and_then(|len| u64::try_from(len).ok()).unwrap_or_else(suited);
    Some(1 << len.clamp(32, 128 << 20).ilog2())
}
