//! Bounds and counts from chunks, page headers and column indexes.

use parquet::basic::{BoundaryOrder, Type as Physical};
use parquet::data_type::AsBytes;
use parquet::errors::ParquetError;
use parquet::file::page_index::column_index::ColumnIndexMetaData as ColumnIndex;
use parquet::file::page_index::index_reader::decode_column_index;
use parquet::file::statistics::Statistics;

use super::idl;
use super::schema::ValueKind;
use super::thrift::Value;
use crate::engine::Result;
use crate::engine::io::guard;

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
    pub fn of_chunk(statistics: &Statistics, kind: &ValueKind) -> Self {
        let min = statistics.min_bytes_opt().map(<[u8]>::to_vec);
        let max = statistics.max_bytes_opt().map(<[u8]>::to_vec);
        // arrow-rs makes up the flags that a file lacks. Only a yes about bytes is sure to be the file's own.
        let own_flag = |is_exact| (is_exact && kind.is_bytes()).then_some(true);
        Self {
            is_deprecated: statistics.is_min_max_deprecated() && (min.is_some() || max.is_some()),
            min,
            max,
            exact: [statistics.min_is_exact(), statistics.max_is_exact()].map(own_flag),
            nulls: statistics.null_count_opt(),
            distinct: statistics.distinct_count_opt(),
            nans: statistics.nan_count_opt(),
            is_all_null: false,
        }
    }

    pub fn of_page_header(statistics: &Value) -> Self {
        use idl::statistics::*;
        let is_deprecated = statistics.bytes(MAX_VALUE).is_none() && statistics.bytes(MIN_VALUE).is_none();
        let bounds = if is_deprecated { [MIN, MAX] } else { [MIN_VALUE, MAX_VALUE] };
        let [min, max] = bounds.map(|id| statistics.bytes(id).map(<[u8]>::to_vec));
        let count = |id| statistics.int(id).and_then(|count| count.try_into().ok());
        Self {
            min,
            max,
            exact: [IS_MIN_VALUE_EXACT, IS_MAX_VALUE_EXACT].map(|id| statistics.bool(id)),
            is_deprecated,
            nulls: count(NULL_COUNT),
            distinct: count(DISTINCT_COUNT),
            nans: count(NAN_COUNT),
            is_all_null: false,
        }
    }
}

/// A chunk's column index.
pub struct PageBounds {
    /// Of each data page.
    pub pages: Vec<Bounds>,
    /// Whether those are said to be in order.
    pub order: Option<BoundaryOrder>,
}

impl PageBounds {
    pub fn parse(bytes: &[u8], physical: Physical) -> Result<Self> {
        guard("the column index", || {
            let index = decode_column_index(bytes, physical)?;
            let pages = (0..index.num_pages() as usize).map(|page| page_bounds(&index, page)).collect();
            Ok::<_, ParquetError>(Self { pages, order: index.get_boundary_order() })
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
