use serde::{Deserialize, Serialize};

use super::{Condition, FieldId};

/// A question about the open file whose answer is a [`View`](super::View). Positions count from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Query {
    /// The schema as a tree and as message text.
    Schema,
    /// The row groups.
    RowGroups,
    /// The chunks of one row group, or of all.
    Chunks(Option<usize>),
    /// The writer, version, sizes and key/value entries.
    Metadata,
    /// One key/value entry, decoded.
    Entry(usize),
    /// Cumulative byte share against cumulative row share.
    Distribution,
    /// The stored columns, ranked by size.
    Columns,
    /// One stored column across the row groups.
    Column(usize),
    /// The statistics, levels and pages of the chunk at a row group and leaf.
    Chunk(usize, usize),
    /// The dictionary of the chunk at a row group and leaf.
    Dictionary(usize, usize),
    /// What each bloom filter of a leaf says of a typed value.
    Probe(usize, String),
    /// How a field is stored at a row.
    Cell(FieldId, u64),
    /// Bytes by kind of part.
    LayoutTotals,
    /// The magic markers and the footer's length.
    Footer,
    /// What a reader may skip under these conditions.
    Skipping(Vec<Condition>),
    /// What each measured reader makes of the file.
    Readers,
    /// Reads and checks every page.
    Verify,
    /// Re-encodes samples to estimate the smallest file.
    SizeTrial,
}
