//! What the values of a column are like. Only the distinct count can be an estimate, and it says so.

use serde::{Deserialize, Serialize};

use super::{Condition, Operator, OwnedCell};

/// One stored column, over a file or its matches. Inside a list or a map, each element counts.
///
/// A value that is too large to hold is of [`Kind::Start`](super::Kind::Start).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// A position in [`Summary::leaves`](super::Summary::leaves).
    pub leaf: usize,
    /// How many values are not null.
    pub values: u64,
    /// How many are null, or lie in a struct or list that is. An empty list has none.
    pub nulls: u64,
    /// How many are NaN.
    pub nans: u64,
    /// How many are empty text or bytes.
    pub empty: u64,
    /// How many differ. Null is not one of them, all NaNs are one, and so are the two zeros.
    pub distinct: u64,
    /// If not, `distinct` is an estimate within 2%.
    pub distinct_is_exact: bool,
    /// The least value, NaN aside.
    pub min: Option<OwnedCell>,
    /// The greatest value, NaN aside.
    pub max: Option<OwnedCell>,
    /// Of numbers, NaN aside, if it is finite.
    pub mean: Option<f64>,
    /// Up to ten values, commonest first and then least first, with exact counts.
    /// Beside an estimate, it ends where no further value is sure to be the next.
    pub top: Vec<ValueCount>,
    /// Of numbers, times or lengths.
    pub histogram: Option<Histogram>,
    /// A few pairs of texts that differ only by case or outer spaces. Beside an estimate, some may go unseen.
    pub lookalikes: Vec<[OwnedCell; 2]>,
    /// How many files of a table cannot be read. With any, this is incomplete.
    pub unreadable_files: u64,
}

/// How often a value occurs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ValueCount {
    /// The value.
    pub value: OwnedCell,
    /// How often.
    pub count: u64,
}

/// Values counted in steps of one width. The infinities are in the first and the last step, and NaN is in none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    /// Whether it counts the lengths of text or bytes, and not the values themselves.
    pub is_of_lengths: bool,
    /// From least to greatest.
    pub bins: Vec<Bin>,
}

/// One step of a [`Histogram`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bin {
    /// How many values it has.
    pub count: u64,
    /// The least and the greatest of them.
    pub ends: Option<[OwnedCell; 2]>,
}

impl Histogram {
    /// The condition that keeps exactly the values of one of its bins.
    pub fn condition(&self, leaf: usize, bin: &Bin) -> Option<Condition> {
        let operator = if self.is_of_lengths { Operator::LengthBetween } else { Operator::Between };
        Condition::on_cells(leaf, operator, bin.ends.as_ref()?.each_ref().map(OwnedCell::cell))
    }
}

/// What stands out in a [`Profile`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remark {
    /// There are nulls and nothing else.
    AllNull,
    /// All values that are not null are one and the same.
    Constant,
    /// No value occurs twice.
    Unique,
    /// At least 95% of the values differ. Beside an estimate, all may.
    NearlyUnique,
    /// Some values differ only by case or outer spaces.
    Lookalikes,
}

impl Profile {
    /// What stands out.
    pub fn remarks(&self) -> impl Iterator<Item = Remark> {
        let spread = match self.values {
            0 => (self.nulls > 0).then_some(Remark::AllNull),
            1 => None,
            _ if self.distinct_is_exact && self.distinct == 1 => Some(Remark::Constant),
            values if self.distinct_is_exact && self.distinct == values => Some(Remark::Unique),
            values => (self.distinct >= values - values / 20).then_some(Remark::NearlyUnique),
        };
        spread.into_iter().chain((!self.lookalikes.is_empty()).then_some(Remark::Lookalikes))
    }
}
