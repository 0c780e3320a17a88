//! How columns, chunks and pages are stored. `None` is what the file does not tell.
//!
//! Codecs and encodings have the names that the format gives them, such as `SNAPPY` and `RLE_DICTIONARY`.

use serde::{Deserialize, Serialize};

use super::{ChunkId, InspectError, OwnedCell};

/// One stored column, over all row groups.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ColumnStorage {
    /// A position in [`Summary::leaves`](super::Summary::leaves).
    pub leaf: usize,
    /// Its dotted path.
    pub path: String,
    /// The bytes that it takes in the file.
    pub compressed_bytes: u64,
    /// The bytes of its encoded pages, before the codec.
    pub uncompressed_bytes: u64,
    /// The bytes of its present values alone.
    pub unencoded_bytes: Option<u64>,
    /// Its codecs.
    pub codecs: Vec<String>,
    /// The encodings of its data pages.
    pub encodings: Vec<String>,
    /// How its dictionaries fare.
    pub dictionary: DictionaryUse,
    /// Where its dictionaries prove it.
    pub cardinality: Option<Cardinality>,
    /// How many data pages it has.
    pub pages: Option<u64>,
    /// How many of its values are null.
    pub nulls: Option<u64>,
}

/// How many of a column's values differ.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cardinality {
    /// The distinct values.
    pub distinct: u64,
    /// All values that are not null.
    pub present: u64,
}

/// How a column's dictionaries fare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DictionaryUse {
    /// Its page headers could not be read.
    Unknown,
    /// It has none.
    Absent,
    /// It has some, but it is not known which pages use them.
    Present,
    /// Every page uses its chunk's dictionary, and values repeat.
    Healthy,
    /// Nearly every value has an entry of its own.
    AllDistinct,
    /// Not every chunk has one.
    Partial {
        /// The chunks that do.
        chunks: u64,
        /// The chunks with values.
        of: u64,
    },
    /// The writer fell back to another encoding.
    Abandoned {
        /// The chunks in which it did.
        chunks: u64,
        /// The chunks with a dictionary.
        of: u64,
    },
}

/// One column chunk, as the footer describes it. A damaged footer can make any figure negative.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ChunkStorage {
    /// Which chunk.
    pub id: ChunkId,
    /// Its codec.
    pub codec: String,
    /// The encodings that the footer lists, in its order.
    pub encodings: Vec<String>,
    /// Its values, nulls and empty lists.
    pub values: i64,
    /// The bytes that it takes in the file.
    pub compressed_bytes: i64,
    /// The bytes of its encoded pages, before the codec.
    pub uncompressed_bytes: i64,
    /// Where its first data page starts.
    pub data_offset: i64,
    /// Where its dictionary page starts.
    pub dictionary_offset: Option<i64>,
    /// Whether its pages are listed with their places and rows.
    pub has_offset_index: bool,
    /// Whether its pages are listed with their bounds.
    pub has_column_index: bool,
    /// Whether it has a bloom filter.
    pub has_bloom_filter: bool,
    /// The bytes of that filter.
    pub bloom_filter_bytes: Option<i32>,
    /// What the footer says of its values.
    pub statistics: Statistics,
}

/// What the footer says of a chunk's values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// The lower bound.
    pub min: Option<OwnedCell>,
    /// The upper bound.
    pub max: Option<OwnedCell>,
    /// Whether the lower bound is one of the values.
    pub is_min_exact: Option<bool>,
    /// Whether the upper bound is one of the values.
    pub is_max_exact: Option<bool>,
    /// How many values are null.
    pub nulls: Option<u64>,
    /// How many values differ.
    pub distinct: Option<u64>,
    /// How many values are NaN.
    pub nans: Option<u64>,
    /// Whether the bounds come from the format's deprecated fields.
    pub is_deprecated: bool,
    /// Why a reader must not use the bounds, if it must not.
    pub distrust: Option<Distrust>,
    /// Whether a bound is missing because this writer keeps none of over 4 KiB.
    pub are_bounds_too_long: bool,
    /// The extent of geometries. Empty for all else.
    pub area: Vec<AxisRange>,
}

/// The extent of geometries along one axis.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AxisRange {
    /// `x`, `y`, `z` or `m`.
    pub axis: char,
    /// The least coordinate.
    pub min: f64,
    /// The greatest coordinate.
    pub max: f64,
}

/// Why bounds promise nothing about the values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Distrust {
    /// The minimum exceeds the maximum.
    Inverted,
    /// The type has no sort order.
    Unordered,
    /// The footer names a sort order that is newer than this code.
    UnknownOrder,
    /// The footer names no sort orders.
    UndeclaredOrder,
    /// Writers disagree on the order of INT96.
    Int96,
    /// parquet-mr before 1.8.0 wrote corrupt bounds for bytes.
    CorruptByOldJava,
    /// The file names no writer, which may be that one.
    UnnamedWriter,
    /// parquet-mr before 1.10.0 compared the type as signed.
    SignedByOldJava,
    /// parquet-cpp before 1.3.0 compared the type as signed.
    SignedByOldCpp,
    /// The deprecated fields were compared as signed.
    SignedAsDeprecated,
    /// parquet-cpp before 4.0.0 compared decimal bytes wrongly.
    DecimalByOldCpp,
}

/// The pages of a chunk, as far as they can be found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PageList {
    /// In file order.
    pub pages: Vec<PageStorage>,
    /// Why pages, their rows or their bounds are missing.
    pub failures: Vec<InspectError>,
}

/// What a page holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PageType {
    /// The entries of the chunk's dictionary.
    Dictionary,
    /// Levels and values, compressed together.
    DataV1,
    /// Levels and values, of which only the values are compressed.
    DataV2,
    /// An index page, or a kind that is newer than this code.
    Other,
}

impl PageType {
    /// The format's name for it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Dictionary => "DICTIONARY_PAGE",
            Self::DataV1 => "DATA_PAGE",
            Self::DataV2 => "DATA_PAGE_V2",
            Self::Other => "INDEX_PAGE",
        }
    }
}

/// One page, by its header and the column index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PageStorage {
    /// Its position among the chunk's data pages, if it is one.
    pub number: Option<usize>,
    /// What it holds.
    pub page_type: PageType,
    /// The encoding of its values.
    pub encoding: String,
    /// Where its header starts.
    pub offset: u64,
    /// The bytes of its header.
    pub header_bytes: u64,
    /// The bytes after its header.
    pub compressed_bytes: u64,
    /// What those decompress to.
    pub uncompressed_bytes: u32,
    /// Its entries, or its values, nulls and empty lists.
    pub values: u32,
    /// The first row of the file that has a value in it.
    pub first_row: Option<u64>,
    /// Its CRC-32.
    pub checksum: Option<u32>,
    /// How many of its values are null.
    pub nulls: Option<u64>,
    /// The lower bound of its values.
    pub min: Option<OwnedCell>,
    /// The upper bound of its values.
    pub max: Option<OwnedCell>,
}
