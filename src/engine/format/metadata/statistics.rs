//! What the footer says of each chunk's values and pages. Opening a file does not wait for this to be parsed.

use parquet::basic::Type as Physical;
use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use super::{Metadata, unsigned};
use crate::engine::Result;
use crate::engine::format::bounds::Bounds;
use crate::engine::format::footer::{Detail, FIRST_READ};
use crate::engine::format::page_counts::PageCounts;
use crate::engine::format::schema::Meaning;
use crate::model::{ChunkId, InspectError};

impl Metadata {
    fn detail(&self) -> &Result<ParquetMetaData> {
        self.detail.get_or_init(|| self.footer.parse(&self.schema, Detail::Full).map(|(parsed, _)| parsed))
    }

    /// Why the statistics cannot be parsed, if they cannot. The chunks then seem to have none.
    pub fn statistics_failure(&self) -> Option<InspectError> {
        self.detail().as_ref().err().cloned()
    }

    pub fn are_statistics_parsed(&self) -> bool {
        self.detail.get().is_some()
    }

    /// Parses them if the footer is so small that this is quicker than a round of reads.
    pub fn parse_statistics_if_small(&self) {
        if self.footer.bytes().len() as u64 <= FIRST_READ {
            self.detail();
        }
    }

    /// As [`Self::chunk`], with its statistics.
    pub fn detailed(&self, id: ChunkId) -> &ColumnChunkMetaData {
        self.detail().as_ref().unwrap_or(&self.bare).row_group(id.group).column(id.leaf)
    }

    pub fn bounds(&self, id: ChunkId) -> Option<Bounds> {
        let kind = &self.leaf(id.leaf).kind;
        let bounds = Bounds::of_chunk(self.detailed(id).statistics()?, kind);
        // polars writes these bounds in another byte order than the values.
        let are_other = matches!(kind.meaning, Meaning::Int128 { .. });
        Some(if are_other { Bounds { min: None, max: None, ..bounds } } else { bounds })
    }

    /// Whether the footer calls a chunk's minimum and maximum exact, where it says.
    pub fn exactness(&self, id: ChunkId) -> [Option<bool>; 2] {
        self.verbatim(id).map(|chunk| chunk.exact).unwrap_or_default()
    }

    /// The values that are not null, from the level histogram or the null count.
    pub fn present_values(&self, id: ChunkId) -> Option<u64> {
        let chunk = self.detailed(id);
        let present = self.leaf(id.leaf).max_definition as usize;
        let counted = chunk.definition_level_histogram().and_then(|levels| levels.get(present));
        let nulls = || if present == 0 { Some(0) } else { chunk.statistics()?.null_count_opt() };
        counted.map(unsigned).or_else(|| unsigned(chunk.num_values()).checked_sub(nulls()?))
    }

    /// Whether a chunk has a value that is not null, unless the footer says otherwise.
    pub fn may_have_values(&self, id: ChunkId) -> bool {
        self.chunk(id).num_values() > 0 && self.present_values(id) != Some(0)
    }

    pub fn null_count(&self, id: ChunkId) -> Option<u64> {
        unsigned(self.chunk(id).num_values()).checked_sub(self.present_values(id)?)
    }

    /// The bytes of the present values alone, from size statistics or their width.
    pub fn unencoded_size(&self, id: ChunkId) -> Option<u64> {
        let kind = &self.leaf(id.leaf).kind;
        match kind.width() {
            None => self.detailed(id).unencoded_byte_array_data_bytes().map(unsigned),
            Some(_) if kind.physical == Physical::BOOLEAN => Some(self.present_values(id)?.div_ceil(8)),
            Some(width) => self.present_values(id)?.checked_mul(width as u64),
        }
    }

    /// The sum of a figure over the chunks of a column, if each has it.
    pub fn total(&self, leaf: usize, figure: fn(&Self, ChunkId) -> Option<u64>) -> Option<u64> {
        self.chunks_of(leaf).try_fold(0u64, |sum, id| sum.checked_add(figure(self, id)?))
    }

    pub fn declared_pages(&self, id: ChunkId) -> Option<PageCounts> {
        PageCounts::declared(self.detailed(id).page_encoding_stats()?)
    }
}
