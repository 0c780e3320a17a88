//! What reading every page has shown.

use serde::{Deserialize, Serialize};

use super::{InspectError, OwnedCell, Spot};

/// The result of Verify.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verification {
    /// The first [`Self::LISTED`] faults, in file order.
    pub faults: Vec<Fault>,
    /// All faults, listed or not.
    pub fault_counts: FaultCounts,
    /// The first fault that loses values, listed or not.
    pub first_loss: Option<Fault>,
    /// The first [`Self::LISTED`] parts that could not be checked.
    pub gaps: Vec<Gap>,
    /// All such parts.
    pub gap_count: u64,
    /// Whether any of those holds values, and not just an index or a filter.
    pub has_unread_values: bool,
    /// The first refusal that a larger budget would end.
    pub refusal: Option<InspectError>,
    /// How much was checked.
    pub coverage: Coverage,
}

impl Verification {
    /// Faults and gaps beyond this many are only counted, so that memory stays flat.
    pub const LISTED: usize = 1000;
}

/// How many faults do each [`Harm`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FaultCounts {
    /// Of [`Harm::Lost`].
    pub lost: u64,
    /// Of [`Harm::Invalid`].
    pub invalid: u64,
    /// Of [`Harm::Claim`].
    pub claims: u64,
}

impl FaultCounts {
    /// All of them.
    pub fn total(self) -> u64 {
        self.lost + self.invalid + self.claims
    }
}

/// What a fault costs, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Harm {
    /// Values cannot be read.
    Lost,
    /// A value can be read, but is not valid for its type.
    Invalid,
    /// A count, a statistic, an index or a claim of order is wrong.
    Claim,
}

/// Something that is wrong with the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// Where; `None` is the footer.
    pub spot: Option<Spot>,
    /// What it costs.
    pub harm: Harm,
    /// What it is.
    pub kind: FaultKind,
}

/// What is wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FaultKind {
    /// Reading failed.
    Error(InspectError),
    /// A declared figure is not the real one.
    WrongFigure {
        /// What declares it.
        claimant: Claimant,
        /// Which figure.
        figure: Figure,
        /// What is declared.
        declared: u64,
        /// What the pages hold.
        real: u64,
    },
    /// A bound excludes a value, or is called exact and is not.
    WrongBound {
        /// What declares it.
        claimant: Claimant,
        /// Which bound.
        end: End,
        /// What is declared.
        declared: OwnedCell,
        /// The real extreme.
        real: OwnedCell,
    },
    /// The bloom filter calls a value absent that is present.
    MissingFromBloom,
    /// Text is not UTF-8.
    InvalidText,
    /// This value has more digits or bits than its type declares.
    OutsideType(OwnedCell),
    /// A page begins inside a row, which an offset index forbids.
    BeginsInsideRow,
    /// This index is empty or lies outside the file's data.
    MisplacedIndex(Claimant),
    /// A page's bounds break the order that the column index declares.
    PageOutOfOrder {
        /// The declared order.
        is_ascending: bool,
    },
    /// This row breaks the order that its row group declares.
    RowOutOfOrder(u64),
}

/// A part of the file that makes claims about others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Claimant {
    /// The footer's own counts.
    Footer,
    /// A chunk's statistics.
    Statistics,
    /// A chunk's size statistics.
    SizeStatistics,
    /// A chunk's offset index.
    OffsetIndex,
    /// A chunk's column index.
    ColumnIndex,
    /// A page's header.
    PageHeader,
}

/// A figure that a file declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Figure {
    /// How many rows there are.
    Rows,
    /// How many values, nulls and empty lists there are.
    Values,
    /// How many values are present.
    PresentValues,
    /// How many values are null.
    Nulls,
    /// How many values are NaN.
    Nans,
    /// How many data pages there are.
    Pages,
    /// Where a page starts.
    PageOffset,
    /// The bytes of a page.
    PageSize,
    /// The bytes of the present values.
    UnencodedSize,
    /// How often this definition level occurs.
    DefinitionLevel(usize),
    /// How often this repetition level occurs.
    RepetitionLevel(usize),
}

/// One of two bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    /// The lower.
    Min,
    /// The upper.
    Max,
}

/// A part that could not be checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    /// Where.
    pub spot: Spot,
    /// Why not.
    pub reason: GapReason,
}

/// Why a part could not be checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GapReason {
    /// It is unsupported, or over a limit.
    Refused(InspectError),
    /// This many bytes follow a page header that cannot be read.
    AfterBadHeader(u64),
    /// The data pages need a dictionary that cannot be read.
    NeedsDictionary,
    /// This index is over the budget.
    LargeIndex(Claimant),
    /// The row group claims an order by a column that is repeated, has no order, or does not exist.
    UnsortableColumn,
    /// The claim of order depends on values that cannot be read.
    UnreadSortKey,
}

/// How much was checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Coverage {
    /// The pages that were examined.
    pub pages: u64,
    /// Those of them with a checksum.
    pub checksums: u64,
    /// The values and nulls that were counted.
    pub values: u64,
    /// The sets of statistics that were compared with the values.
    pub statistics: u64,
    /// The offset indexes and column indexes.
    pub indexes: u64,
    /// The bloom filters.
    pub blooms: u64,
    /// The claims of sort order.
    pub orders: u64,
}
