//! One condition, against a value and against statistics.
//!
//! NaN equals itself and sorts above every number, as in Spark, DuckDB and polars. Engines that follow
//! IEEE 754 match fewer rows, so whatever is skippable here is skippable for them too.

use std::cmp::Ordering;

use crate::engine::literal::Literal;
use crate::engine::schema::ValueKind;
use crate::engine::spell::Spelled;
use crate::engine::statistics::Bounds;
use crate::engine::{ParquetFile, Result, literal};
use crate::model::units::counted;
use crate::model::{Condition, InspectError, Operator};

/// Why a row group or page can be skipped, or must be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Empty,
    OutsideBounds,
    OnlyNulls,
    NoNulls,
    OnlyNan,
    NotInBloom,
    WithinBounds,
    HasNulls,
    HasValues,
    MayHoldNan,
    NoStatistics,
    BoundsTooLong,
    Untrusted(&'static str),
}

impl Reason {
    pub fn skips(self) -> bool {
        matches!(
            self,
            Self::Empty | Self::OutsideBounds | Self::OnlyNulls | Self::NoNulls | Self::OnlyNan | Self::NotInBloom
        )
    }

    pub fn describe(self) -> String {
        match self {
            Self::Empty => "no rows",
            Self::OutsideBounds => "bounds exclude it",
            Self::OnlyNulls => "null count shows only nulls",
            Self::NoNulls => "null count is 0",
            Self::OnlyNan => "NaN count shows no numbers",
            Self::NotInBloom => "bloom filter says absent",
            Self::WithinBounds => "bounds allow it",
            Self::HasNulls => "null count shows nulls",
            Self::HasValues => "null count shows values",
            Self::MayHoldNan => "bounds exclude it, but a NaN would match and no NaN count rules one out",
            Self::NoStatistics => "no statistics",
            Self::BoundsTooLong => "no bounds, since the values are too long for this writer to keep",
            Self::Untrusted(why) => return format!("untrusted statistics ({why})"),
        }
        .to_owned()
    }
}

pub struct Predicate<'a> {
    file: &'a ParquetFile,
    pub leaf: usize,
    pub kind: &'a ValueKind,
    pub operator: Operator,
    pub values: Vec<Vec<u8>>,
    /// The values as some engines would read them. What is skipped must be skippable for those too.
    rivals: Vec<Vec<u8>>,
    /// Whether a NaN would meet all conditions on this column.
    nan_would_match: bool,
}

impl ParquetFile {
    pub(super) fn predicates(&self, conditions: &[Condition]) -> Result<Vec<Predicate<'_>>> {
        if conditions.is_empty() {
            return Err(InspectError::Invalid("add a condition".to_owned()));
        }
        let new = |condition: &Condition| {
            self.check(None, Some(condition.leaf)).and_then(|()| Predicate::new(self, condition))
        };
        let mut predicates: Vec<_> = conditions.iter().map(new).collect::<Result<_>>()?;
        let excludes_nan = |predicate: &&Predicate| !predicate.nan_would_match;
        let without_nan: Vec<_> = predicates.iter().filter(excludes_nan).map(|predicate| predicate.leaf).collect();
        for predicate in &mut predicates {
            predicate.nan_would_match &= !without_nan.contains(&predicate.leaf);
        }
        Ok(predicates)
    }
}

impl<'a> Predicate<'a> {
    fn new(file: &'a ParquetFile, &Condition { leaf, operator, ref values }: &Condition) -> Result<Self> {
        let column = &file.schema.leaves[leaf];
        let refuse = |why: &str| InspectError::Invalid(format!("for “{}”, {why}", column.path));
        if column.max_repetition > 0 {
            return Err(refuse("a row holds many values, so a condition does not select rows"));
        }
        if operator.arity().map_or(values.is_empty(), |arity| arity != values.len()) {
            return Err(refuse(&format!(
                "“{}” takes {}",
                operator.label(),
                operator.arity().map_or("at least one value".to_owned(), |arity| counted(arity as u64, "value"))
            )));
        }
        if column.kind.order().is_none() && !values.is_empty() {
            return Err(refuse("the type has no order, so only its nulls can be tested"));
        }
        let mut predicate = Self {
            file,
            leaf,
            kind: &column.kind,
            operator,
            values: Vec::new(),
            rivals: Vec::new(),
            nan_would_match: false,
        };
        for typed in values {
            let Literal { value, rival } = literal::parse(&column.kind, typed).map_err(|why| refuse(&why))?;
            predicate.rivals.push(rival.unwrap_or_else(|| value.clone()));
            predicate.values.push(value);
        }
        predicate.nan_would_match = column.kind.is_float() && predicate.matches(Some(&f64::NAN.to_le_bytes()));
        match &predicate.values[..] {
            [low, high] if operator == Operator::Between && predicate.compare(low, high).is_gt() => {
                Err(refuse("the first value is above the second"))
            }
            _ => Ok(predicate),
        }
    }

    pub fn path(&self) -> &str {
        &self.file.schema.leaves[self.leaf].path
    }

    pub fn describe(&self) -> String {
        let values: Vec<_> = self.values.iter().map(|value| Spelled(self.kind, value).quoted()).collect();
        let values = values.join(if self.operator == Operator::Between { " and " } else { ", " });
        format!("{} {} {values}", self.path(), self.operator.label()).trim_end().to_owned()
    }

    pub fn can_use_bloom(&self) -> bool {
        matches!(self.operator, Operator::Equal | Operator::In)
    }

    fn compare(&self, a: &[u8], b: &[u8]) -> Ordering {
        self.kind.compare(a, b).unwrap_or_else(|| self.kind.is_nan(a).cmp(&self.kind.is_nan(b)))
    }

    /// Whether some value from `min` to `max` would match.
    fn overlaps(&self, values: &[Vec<u8>], min: &[u8], max: &[u8]) -> bool {
        let value = |index: usize| &values[index][..];
        match self.operator {
            Operator::IsNull => false,
            Operator::IsNotNull => true,
            Operator::Less => self.compare(min, value(0)).is_lt(),
            Operator::AtMost => self.compare(min, value(0)).is_le(),
            Operator::Greater => self.compare(max, value(0)).is_gt(),
            Operator::AtLeast => self.compare(max, value(0)).is_ge(),
            Operator::Between => self.compare(max, value(0)).is_ge() && self.compare(min, value(1)).is_le(),
            Operator::Equal | Operator::In => {
                values.iter().any(|value| self.compare(min, value).is_le() && self.compare(max, value).is_ge())
            }
        }
    }

    /// Whether every value from `min` to `max` would match.
    pub fn covers(&self, min: &[u8], max: &[u8]) -> bool {
        self.matches(Some(min)) && self.matches(Some(max)) && (self.operator != Operator::In || min == max)
    }

    pub fn matches(&self, value: Option<&[u8]>) -> bool {
        value.map_or(self.operator == Operator::IsNull, |value| self.overlaps(&self.values, value, value))
    }

    /// What the statistics of `rows` rows permit.
    pub fn judge(&self, bounds: Option<&Bounds>, rows: u64) -> Reason {
        let unknown = Bounds::default();
        let bounds = bounds.unwrap_or(&unknown);
        let is_required = self.file.schema.leaves[self.leaf].max_definition == 0;
        let nulls = if is_required { Some(0) } else { bounds.nulls.or(bounds.is_all_null.then_some(rows)) };
        match (self.operator, nulls) {
            _ if rows == 0 => return Reason::Empty,
            (Operator::IsNull, Some(0)) => return Reason::NoNulls,
            (Operator::IsNull, Some(_)) => return Reason::HasNulls,
            (_, Some(nulls)) if nulls == rows => return Reason::OnlyNulls,
            (Operator::IsNotNull, Some(_)) => return Reason::HasValues,
            (Operator::IsNull | Operator::IsNotNull, None) => return Reason::NoStatistics,
            _ => {}
        }
        if self.kind.is_float()
            && bounds.nans.zip(nulls).is_some_and(|(nans, nulls)| nans.saturating_add(nulls) == rows)
        {
            return if self.nan_would_match { Reason::WithinBounds } else { Reason::OnlyNan };
        }
        if let Some(why) = self.file.distrust(self.leaf, bounds).filter(|_| bounds.min.is_some()) {
            return Reason::Untrusted(why);
        }
        match bounds.range(self.kind) {
            None if self.file.drops_long_bounds(self.leaf, bounds) => Reason::BoundsTooLong,
            None => Reason::NoStatistics,
            Some([min, max]) if self.overlaps(&self.values, min, max) || self.overlaps(&self.rivals, min, max) => {
                Reason::WithinBounds
            }
            Some(_) if self.nan_would_match && bounds.nans != Some(0) => Reason::MayHoldNan,
            Some(_) => Reason::OutsideBounds,
        }
    }
}
