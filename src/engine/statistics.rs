//! Bounds and counts from chunks, page headers and column indexes, and whether they can be trusted.

use std::cmp::Ordering;
use std::ops::Range;

use parquet::basic::{BoundaryOrder, ColumnOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::file::page_index::column_index::ColumnIndexMetaData as ColumnIndex;
use parquet::file::page_index::index_reader::decode_column_index;

use super::file::{ChunkId, ParquetFile, unsigned};
use super::schema::ValueKind;
use super::thrift::Value;
use super::{Result, guard};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bounds {
    pub min: Option<Vec<u8>>,
    pub max: Option<Vec<u8>>,
    /// Whether min and max are said to be values of the column, not merely bounds.
    pub exact: [Option<bool>; 2],
    /// Whether they come from the deprecated fields, which were compared as signed.
    pub is_deprecated: bool,
    pub nulls: Option<u64>,
    pub distinct: Option<u64>,
    pub nans: Option<u64>,
    /// A column index says that the page has no present value.
    pub is_all_null: bool,
}

impl Bounds {
    pub fn of_page_header(statistics: &Value) -> Self {
        let is_deprecated = statistics.bytes(5).is_none() && statistics.bytes(6).is_none();
        let bound = |id: i16| statistics.bytes(if is_deprecated { id - 4 } else { id }).map(<[u8]>::to_vec);
        let count = |id| statistics.int(id).and_then(|count| count.try_into().ok());
        let exact = [8, 7].map(|id| statistics.bool(id));
        Self {
            min: bound(6),
            max: bound(5),
            exact,
            is_deprecated,
            nulls: count(3),
            distinct: count(4),
            nans: count(9),
            is_all_null: false,
        }
    }

    /// Min and max, if both are there, can be compared, and are in order.
    pub fn range(&self, kind: &ValueKind) -> Option<[&[u8]; 2]> {
        let (min, max) = self.min.as_deref().zip(self.max.as_deref())?;
        // Only plain bytes may be truncated; a short number is a different number.
        let is_whole = |bound: &[u8]| {
            kind.order() == Some(super::order::Order::Bytes) || kind.width().is_none_or(|width| width == bound.len())
        };
        (is_whole(min) && is_whole(max) && kind.compare(min, max)? != Ordering::Greater).then_some([min, max])
    }
}

/// The writer's name and version, such as `("parquet-mr", [1, 8, 1])`.
fn writer(created_by: &str) -> Option<(&str, [u32; 3])> {
    let (name, rest) = created_by.split_once(" version ").unwrap_or((created_by.split(" (").next()?, "0"));
    let mut parts = rest.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    Some((name.trim(), [parts.next()?, parts.next().unwrap_or(0), parts.next().unwrap_or(0)]))
}

impl ParquetFile {
    pub(crate) fn bounds(&self, id: ChunkId) -> Option<Bounds> {
        let statistics = self.detailed(id).statistics()?;
        let (min, max) =
            (statistics.min_bytes_opt().map(<[u8]>::to_vec), statistics.max_bytes_opt().map(<[u8]>::to_vec));
        Some(Bounds {
            is_deprecated: statistics.is_min_max_deprecated() && (min.is_some() || max.is_some()),
            min,
            max,
            // arrow-rs makes up the flags that a file lacks. Only a yes about bytes is sure to be the file's own.
            exact: [statistics.min_is_exact(), statistics.max_is_exact()]
                .map(|is_exact| (is_exact && self.schema.leaves[id.leaf].kind.is_bytes()).then_some(true)),
            nulls: statistics.null_count_opt(),
            distinct: statistics.distinct_count_opt(),
            nans: statistics.nan_count_opt(),
            is_all_null: false,
        })
    }

    /// The values that are not null, from the level histogram or the null count.
    pub(crate) fn present_values(&self, id: ChunkId) -> Option<u64> {
        let (chunk, leaf) = (self.detailed(id), &self.schema.leaves[id.leaf]);
        let counted = chunk.definition_level_histogram().and_then(|levels| levels.get(leaf.max_definition as usize));
        let nulls = || if leaf.max_definition == 0 { Some(0) } else { chunk.statistics()?.null_count_opt() };
        counted.map(unsigned).or_else(|| unsigned(chunk.num_values()).checked_sub(nulls()?))
    }

    /// Whether a bound is missing because the writer leaves out those of over 4 KiB, as parquet-cpp and parquet-mr do.
    pub(crate) fn drops_long_bounds(&self, leaf: usize, bounds: &Bounds) -> bool {
        let is_such_writer = self.is_written_by("parquet-cpp") || self.is_written_by("parquet-mr");
        let has_strings = self.schema.leaves[leaf].kind.order() == Some(super::order::Order::Bytes);
        is_such_writer && has_strings && bounds.nulls.is_some() && (bounds.min.is_none() || bounds.max.is_none())
    }

    /// Why a reader must not use these bounds of a column, if it must not.
    pub(crate) fn distrust(&self, leaf: usize, bounds: &Bounds) -> Option<&'static str> {
        let order = || self.schema.leaves[leaf].kind.compare(bounds.min.as_ref()?, bounds.max.as_ref()?);
        let inversion = || (order() == Some(Ordering::Greater)).then_some("the minimum exceeds the maximum");
        self.undefined_order(leaf, bounds).or_else(inversion)
    }

    /// Why these bounds promise nothing about the values, whatever they are.
    pub(crate) fn undefined_order(&self, leaf: usize, bounds: &Bounds) -> Option<&'static str> {
        let kind = &self.schema.leaves[leaf].kind;
        let order = self.outline.file_metadata().column_orders().and_then(|orders| orders.get(leaf));
        let created_by = str::from_utf8(self.extras.created_by.as_deref().unwrap_or_default()).unwrap_or_default();
        let is_before =
            |name, fixed| writer(created_by).is_some_and(|(writer, version)| writer == name && version < fixed);
        let has_one_value = bounds.min == bounds.max;
        Some(match () {
            () if kind.order().is_none() => "the type has no sort order",
            () if order == Some(&ColumnOrder::UNKNOWN) => "the column's sort order is unknown here",
            () if kind.physical == Physical::INT96 && order != Some(&ColumnOrder::INT96_TIMESTAMP_ORDER) => {
                "writers disagree on the order of INT96"
            }
            () if kind.is_bytes() && is_before("parquet-mr", [1, 8, 0]) => {
                "parquet-mr before 1.8.0 wrote corrupt bounds for bytes"
            }
            () if kind.is_bytes() && bounds.is_deprecated && created_by.is_empty() => {
                "the file names no writer, and early ones wrote corrupt bounds for bytes"
            }
            () if kind.sorts_as_signed() || has_one_value => return None,
            () if is_before("parquet-mr", [1, 10, 0]) => "parquet-mr before 1.10.0 compared this type as signed",
            () if is_before("parquet-cpp", [1, 3, 0]) => "parquet-cpp before 1.3.0 compared this type as signed",
            () if bounds.is_deprecated => {
                "the deprecated min and max were compared as signed, which is wrong for this type"
            }
            () if order.is_none() => "the file declares no column orders, which leaves these bounds undefined",
            () if kind.order() == Some(super::order::Order::Decimal)
                && (is_before("parquet-cpp", [4, 0, 0]) || is_before("parquet-cpp-arrow", [4, 0, 0])) =>
            {
                "parquet-cpp before 4.0.0 compared decimal bytes wrongly"
            }
            () => return None,
        })
    }

    /// Min and max, if a reader may rely on them.
    pub(crate) fn trusted_range(&self, leaf: usize, bounds: &Bounds) -> Option<[Vec<u8>; 2]> {
        let range = bounds.range(&self.schema.leaves[leaf].kind).filter(|_| self.distrust(leaf, bounds).is_none())?;
        Some(range.map(<[u8]>::to_vec))
    }

    /// The lowest and highest bound of a whole column, if every chunk with values has trusted ones.
    pub(crate) fn column_range(&self, leaf: usize) -> Option<Bounds> {
        let (kind, mut whole) = (&self.schema.leaves[leaf].kind, Bounds::default());
        for id in
            self.chunks_of(leaf).filter(|id| self.present_values(*id) != Some(0) && self.chunk(*id).num_values() > 0)
        {
            let bounds = self.bounds(id)?;
            let [min, max] = self.trusted_range(leaf, &bounds)?;
            if whole.min.as_ref().is_none_or(|known| kind.compare(&min, known) == Some(Ordering::Less)) {
                (whole.min, whole.exact[0]) = (Some(min), bounds.exact[0]);
            }
            if whole.max.as_ref().is_none_or(|known| kind.compare(&max, known) == Some(Ordering::Greater)) {
                (whole.max, whole.exact[1]) = (Some(max), bounds.exact[1]);
            }
        }
        whole.min.is_some().then_some(whole)
    }

    /// [`Self::column_range`] as whole numbers: days, ticks or integers.
    pub(crate) fn integer_range(&self, leaf: usize) -> Option<[i128; 2]> {
        let (kind, bounds) = (&self.schema.leaves[leaf].kind, self.column_range(leaf)?);
        Some([super::spell::integer(kind, &bounds.min?)?, super::spell::integer(kind, &bounds.max?)?])
    }

    pub(crate) fn column_index_range(&self, id: ChunkId) -> Option<Range<u64>> {
        self.index_range(self.chunk(id).column_index_offset(), self.chunk(id).column_index_length())
    }

    /// Whether the column index says that the bounds of the pages are in order.
    pub(crate) async fn boundary_order(&self, id: ChunkId) -> Result<Option<BoundaryOrder>> {
        let Some(range) = self.column_index_range(id) else { return Ok(None) };
        let bytes = self.input().read(range).await?;
        let index = guard("the column index", || decode_column_index(&bytes, self.chunk(id).column_type()))?;
        Ok(index.get_boundary_order())
    }

    /// The bounds of each data page, if the chunk has a column index.
    pub(crate) async fn column_index(&self, id: ChunkId) -> Result<Option<Vec<Bounds>>> {
        let Some(range) = self.column_index_range(id) else { return Ok(None) };
        let bytes = self.input().read(range).await?;
        guard("the column index", || {
            let index = decode_column_index(&bytes, self.chunk(id).column_type())?;
            Ok::<_, parquet::errors::ParquetError>(Some(
                (0..index.num_pages() as usize).map(|page| page_bounds(&index, page)).collect(),
            ))
        })
    }
}

fn page_bounds(index: &ColumnIndex, page: usize) -> Bounds {
    macro_rules! bounds {
        ($index:expr) => {
            [$index.min_value(page), $index.max_value(page)].map(|bound| bound.map(|bound| bound.as_bytes().to_vec()))
        };
    }
    let [min, max] = match index {
        ColumnIndex::BOOLEAN(index) => bounds!(index),
        ColumnIndex::INT32(index) => bounds!(index),
        ColumnIndex::INT64(index) => bounds!(index),
        ColumnIndex::INT96(index) => bounds!(index),
        ColumnIndex::FLOAT(index) => bounds!(index),
        ColumnIndex::DOUBLE(index) => bounds!(index),
        ColumnIndex::BYTE_ARRAY(index) | ColumnIndex::FIXED_LEN_BYTE_ARRAY(index) => bounds!(index),
    };
    let count = |counts: Option<&Vec<i64>>| counts?.get(page).and_then(|count| u64::try_from(*count).ok());
    Bounds {
        min,
        max,
        nulls: count(index.null_counts()),
        nans: count(index.nan_counts()),
        is_all_null: index.is_null_page(page),
        ..Bounds::default()
    }
}
