//! What statistics, bloom filters and page indexes let a reader leave out. Rows are positions in the file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Distrust;

/// Why one condition lets a row group or page be skipped, or does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SkipReason {
    /// Skip: it has no rows.
    Empty,
    /// Skip: no value within its bounds would match.
    OutsideBounds,
    /// Skip: all its values are null.
    OnlyNulls,
    /// Skip: nulls are wanted, and it has none.
    NoNulls,
    /// Skip: all its values are null or NaN.
    OnlyNan,
    /// Skip: its bloom filter lacks the values.
    NotInBloom,
    /// Read: a value within its bounds would match.
    WithinBounds,
    /// Read: nulls are wanted, and it has some.
    HasNulls,
    /// Read: present values are wanted, and it has some.
    HasValues,
    /// Read: only a NaN would match, which bounds leave out.
    MayHoldNan,
    /// Read: statistics tell nothing about this kind of test.
    NotTold,
    /// Read: the writer recorded no statistics.
    NoStatistics,
    /// Read: the writer left out bounds that were too long.
    BoundsTooLong,
    /// Read: its bounds cannot be trusted.
    Untrusted(Distrust),
}

impl SkipReason {
    /// Whether no row can match.
    pub fn skips(self) -> bool {
        use SkipReason::*;
        matches!(self, Empty | OutsideBounds | OnlyNulls | NoNulls | OnlyNan | NotInBloom)
    }
}

/// What may be skipped of one row group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GroupSkipping {
    /// All its rows.
    pub rows: Range<u64>,
    /// One for each condition.
    pub reasons: Vec<SkipReason>,
    /// The rows that may match, in order. None are left if the group can be skipped.
    pub rows_to_read: Vec<Range<u64>>,
    /// The bytes that hold those rows, across all columns.
    pub bytes_to_read: u64,
    /// The pages of the tested columns. Empty without a page index, or if a reason skips the whole group.
    pub pages: Vec<PageSkipping>,
}

/// Whether one page may be skipped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PageSkipping {
    /// The position of the condition that tests its column.
    pub condition: usize,
    /// Its position among its chunk's data pages.
    pub page: usize,
    /// Its rows.
    pub rows: Range<u64>,
    /// What its own statistics permit.
    pub reason: SkipReason,
    /// Whether that, or another condition, rules out all its rows.
    pub is_skipped: bool,
}
