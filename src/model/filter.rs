//! Which rows are wanted, and in which order.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::quote;
use super::{Cell, FieldId, Kind, Spelling};

/// How a [`Condition`] compares. Only the two tests for null match a null.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    /// Equal to one value.
    #[default]
    Equal,
    /// Other than one value.
    NotEqual,
    /// Below one value.
    Less,
    /// At most one value.
    AtMost,
    /// Above one value.
    Greater,
    /// At least one value.
    AtLeast,
    /// Between two values, both included.
    Between,
    /// Equal to any of the values.
    In,
    /// Equal to none of the values.
    NotIn,
    /// Missing.
    IsNull,
    /// Present.
    IsNotNull,
    /// Holds this text, in this case. A value that is neither text nor bytes counts as it is spelled.
    Contains,
    /// Likewise, at its start.
    StartsWith,
    /// Has between this many and that many characters, or bytes if it is not text.
    LengthBetween,
}

impl Operator {
    /// Every operator, in menu order.
    pub const ALL: [Self; 14] = {
        use Operator::*;
        [
            Equal,
            NotEqual,
            Less,
            AtMost,
            Greater,
            AtLeast,
            Between,
            In,
            NotIn,
            IsNull,
            IsNotNull,
            Contains,
            StartsWith,
            LengthBetween,
        ]
    };

    /// The sign or words for it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::NotEqual => "≠",
            Self::Less => "<",
            Self::AtMost => "≤",
            Self::Greater => ">",
            Self::AtLeast => "≥",
            Self::Between => "between",
            Self::In => "in",
            Self::NotIn => "not in",
            Self::IsNull => "is null",
            Self::IsNotNull => "is not null",
            Self::Contains => "contains",
            Self::StartsWith => "starts with",
            Self::LengthBetween => "length between",
        }
    }

    /// Reads its label, or the signs of SQL and of programming languages.
    pub fn parse(typed: &str) -> Option<Self> {
        let words = typed.trim().to_lowercase().replace(['-', '_'], " ");
        let label = match words.as_str() {
            "==" => "=",
            "!=" | "<>" => "≠",
            "<=" => "≤",
            ">=" => "≥",
            words => words,
        };
        Self::ALL.into_iter().find(|operator| operator.label() == label)
    }

    /// How many values it takes; `None` for one or more.
    pub fn arity(self) -> Option<usize> {
        match self {
            Self::IsNull | Self::IsNotNull => Some(0),
            Self::Between | Self::LengthBetween => Some(2),
            Self::In | Self::NotIn => None,
            _ => Some(1),
        }
    }
}

/// One test on a stored column. Inside a list or a map, a row matches if any element does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    /// A position in [`Summary::leaves`](super::Summary::leaves).
    pub leaf: usize,
    /// How to compare.
    pub operator: Operator,
    /// The values as typed. They are read by the column's type.
    pub values: Vec<String>,
}

impl Condition {
    /// Compares with values that were read from the column. `None` if one of them is not whole.
    pub fn on_cells<'a>(leaf: usize, operator: Operator, cells: impl IntoIterator<Item = Cell<'a>>) -> Option<Self> {
        Some(Self { leaf, operator, values: cells.into_iter().map(as_typed).collect::<Option<_>>()? })
    }

    /// Keeps the rows with this value, which may be null.
    pub fn only(leaf: usize, cell: Cell) -> Option<Self> {
        let operator = if cell.is_null() { Operator::IsNull } else { Operator::Equal };
        Self::on_cells(leaf, operator, Some(cell).filter(|cell| !cell.is_null()))
    }

    /// Keeps the rows with another value. That leaves out the nulls too.
    pub fn except(leaf: usize, cell: Cell) -> Option<Self> {
        let operator = if cell.is_null() { Operator::IsNotNull } else { Operator::NotEqual };
        Self::on_cells(leaf, operator, Some(cell).filter(|cell| !cell.is_null()))
    }
}

/// What to type for exactly this value.
fn as_typed(cell: Cell) -> Option<String> {
    let is_word = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || "-_.:+".contains(c));
    Some(match cell.kind() {
        Kind::Null | Kind::Start => return None,
        Kind::Bytes if str::from_utf8(cell.bytes()).is_err() => {
            let mut typed = String::from("x'");
            cell.bytes().iter().for_each(|byte| _ = write!(typed, "{byte:02X}"));
            typed + "'"
        }
        Kind::NotFinite => cell.text().into_owned(),
        _ if is_word(&cell.text()) => cell.text().into_owned(),
        _ => quote(&cell.text()),
    })
}

/// Text to find in any of some fields, as they are shown and in any case.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Search {
    /// What to find.
    pub text: String,
    /// Where to look.
    pub fields: Vec<FieldId>,
}

/// Keeps the rows that meet all its parts. The default keeps every row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    /// Tests on single columns.
    pub conditions: Vec<Condition>,
    /// Text that the row must hold.
    pub search: Option<Search>,
    /// Stored columns, whose values together must recur in another row that meets the rest.
    /// Nulls equal each other here, but a row with nothing else repeats no other.
    pub duplicates: Vec<usize>,
    /// How values are read in the conditions, and spelled for the search.
    pub spelling: Spelling,
}

impl Filter {
    /// Whether it keeps every row.
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty() && self.search.is_none() && self.duplicates.is_empty()
    }
}

impl From<Vec<Condition>> for Filter {
    fn from(conditions: Vec<Condition>) -> Self {
        Self { conditions, ..Self::default() }
    }
}

/// Either way, nulls come last and ties keep the file's order. NaN is above every number, and text goes by its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SortOrder {
    /// A position in [`Summary::leaves`](super::Summary::leaves).
    pub leaf: usize,
    /// Whether the greatest value comes first.
    pub is_descending: bool,
}

/// The rows that a window or an export counts among. The default is all, as the file has them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    /// Which rows.
    pub filter: Filter,
    /// In which order.
    pub order: Option<SortOrder>,
}

impl Listing {
    /// Whether a position in it is the same position in the file.
    pub fn is_whole_file(&self) -> bool {
        self.filter.is_empty() && self.order.is_none()
    }
}

/// How many rows meet a filter, as far as that is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchCount {
    /// The matches among the first `searched` rows.
    pub matches: u64,
    /// How many rows have been dealt with.
    pub searched: u64,
    /// Those of them that had to be read, since statistics did not rule them out.
    pub read: u64,
    /// The rows of the file.
    pub total: u64,
    /// Of a check for duplicates: how many different values recur.
    pub repeated_values: Option<u64>,
    /// How many files of a table cannot be read. With any, this is incomplete.
    pub unreadable_files: u64,
}

impl MatchCount {
    /// Whether all rows have been dealt with.
    pub fn is_final(self) -> bool {
        self.searched == self.total
    }
}
