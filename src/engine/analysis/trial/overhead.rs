//! What pyarrow writes around the values: page headers, indexes, bloom filters and the footer.
//!
//! The figures are the bytes of Thrift's compact fields: a tag and a short number, or a tag, a length and bytes.

use parquet::basic::Type as Physical;

use super::kept::{BLOOM_BITS_PER_VALUE, Kept};
use crate::engine::decode::Values;
use crate::engine::format::{Leaf, Metadata, ValueKind};
use crate::engine::value::Ordered;

const DICTIONARY_HEADER: f64 = 16.0;
const PAGE_HEADER: f64 = 20.0;
const CHECKSUM: f64 = 6.0;
/// A page's place in the offset index, and its flags and counts in the column index.
const INDEX_ENTRY: [f64; 2] = [9.0, 10.0];
/// Each of those indexes without its entries, and the footer's pointer to it.
const INDEXES: [f64; 2] = [11.0, 23.0];
/// A chunk's metadata, apart from its path, its statistics and its counts of levels.
const CHUNK: f64 = 47.0;
/// The dictionary's offset, and its lines among the encodings and their counts.
const CHUNK_DICTIONARY: f64 = 12.0;
/// Statistics without their bounds.
const STATISTICS: f64 = 7.0;
const LEVEL_COUNT: f64 = 2.0;
/// A filter's header, and the footer's pointer to it.
const BLOOM: f64 = 23.0;
const GROUP: f64 = 20.0;
const SORT_COLUMN: f64 = 5.0;
/// An element of the schema with its column order, apart from its name.
const NODE: f64 = 16.0;
const ENTRY: f64 = 6.0;
/// Both markers, the footer's length, and the writer's name.
const FILE: f64 = 64.0;
/// pyarrow leaves longer bounds out.
const LONGEST_BOUND: usize = 4096;

/// The bytes of the least and the greatest of `values`, as fields.
pub fn bound_bytes(values: &Values) -> f64 {
    let bounds = match values {
        Values::Fixed { .. } => [values.get(0); 2],
        Values::Variable { .. } => [values.iter().min(), values.iter().max()],
    };
    bounds
        .into_iter()
        .flatten()
        .filter(|bound| bound.len() <= LONGEST_BOUND)
        .map(|bound| bound.len() as f64 + 2.0)
        .sum()
}

/// The overheads of one column.
pub struct Overhead<'a> {
    pub kept: &'a Kept,
    pub index: usize,
    pub leaf: &'a Leaf,
    /// The type that it is written as.
    pub kind: &'a ValueKind,
}

impl Overhead<'_> {
    fn statistics(&self, bounds: f64) -> f64 {
        // Signed types have their bounds twice, for older readers.
        let copies = if self.kind.sorts_as_signed() { 2.0 } else { 1.0 };
        let has_statistics = self.kept.columns[self.index].has_statistics && self.kind.physical != Physical::INT96;
        if has_statistics { STATISTICS + copies * bounds } else { 0.0 }
    }

    /// A column without statistics gets no column index.
    fn indexed(&self, in_offset_index: f64, in_column_index: f64) -> f64 {
        in_offset_index + if self.statistics(0.0) > 0.0 { in_column_index } else { 0.0 }
    }

    fn level_counts(&self) -> f64 {
        let kinds = [self.leaf.max_definition, self.leaf.max_repetition].into_iter().filter(|max| *max > 0);
        kinds.map(|max| f64::from(max + 1) * LEVEL_COUNT).sum()
    }

    pub fn of_page(&self, bounds: f64) -> f64 {
        let checksum = if self.kept.has_checksums { CHECKSUM } else { 0.0 };
        let described = match self.kept.has_page_index {
            true => self.indexed(INDEX_ENTRY[0], INDEX_ENTRY[1] + bounds + self.level_counts()),
            false => self.statistics(bounds),
        };
        PAGE_HEADER + checksum + described
    }

    /// `distinct` is how many different values the chunk has.
    pub fn of_chunk(&self, bounds: f64, has_dictionary: bool, distinct: u64) -> f64 {
        let indexes = if self.kept.has_page_index { self.indexed(INDEXES[0], INDEXES[1]) } else { 0.0 };
        let dictionary = if has_dictionary { CHUNK_DICTIONARY + DICTIONARY_HEADER } else { 0.0 };
        // pyarrow folds a filter down to what its values need.
        let needed = ((distinct as f64 * BLOOM_BITS_PER_VALUE / 8.0) as u64).next_power_of_two().max(32);
        let bloom = self.kept.columns[self.index].bloom_bytes.map_or(0.0, |most| BLOOM + needed.min(most) as f64);
        CHUNK
            + self.leaf.path.len() as f64
            + self.statistics(bounds)
            + self.level_counts()
            + indexes
            + dictionary
            + bloom
    }
}

/// All that belongs to no column.
pub fn file_overhead(metadata: &Metadata) -> u64 {
    let sort_columns = |group| metadata.sorting_columns(group).len() as f64;
    let groups: f64 = (0..metadata.groups()).map(|group| GROUP + SORT_COLUMN * sort_columns(group)).sum();
    let schema: f64 = metadata.schema().nodes.iter().map(|node| NODE + node.name.len() as f64).sum();
    let entries =
        metadata.entries().iter().map(|entry| entry.key.len() + entry.value.as_deref().map_or(0, <[u8]>::len));
    (FILE + groups + schema + entries.map(|len| ENTRY + len as f64).sum::<f64>()) as u64
}
