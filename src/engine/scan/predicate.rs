//! One condition, against a value and against statistics.
//!
//! NaN equals itself and sorts above every number, as in Spark, DuckDB and polars. Engines that follow
//! IEEE 754 match fewer rows, so whatever is skippable here is skippable for them too.

use std::cmp::Ordering;

use crate::engine::Result;
use crate::engine::format::{Bounds, Metadata, ValueKind};
use crate::engine::value::{Literal, Ordered, Trust, literal};
use crate::model::units::counted;
use crate::model::{ChunkId, Condition, InspectError, Operator, SkipReason};

pub struct Predicate<'a> {
    metadata: &'a Metadata,
    leaf: usize,
    kind: &'a ValueKind,
    operator: Operator,
    values: Vec<Vec<u8>>,
    /// The values as some engines would read them. What is skipped must be skippable for those too.
    rivals: Vec<Vec<u8>>,
    /// Whether a NaN would meet all conditions on this column.
    nan_would_match: bool,
}

impl<'a> Predicate<'a> {
    /// For conditions that are joined by AND.
    pub fn all(metadata: &'a Metadata, conditions: &[Condition]) -> Result<Vec<Self>> {
        if conditions.is_empty() {
            return Err(InspectError::Invalid("add a condition".to_owned()));
        }
        let mut predicates: Vec<_> =
            conditions.iter().map(|condition| Self::new(metadata, condition)).collect::<Result<_>>()?;
        let excludes_nan = |predicate: &&Predicate| !predicate.nan_would_match;
        let without_nan: Vec<_> = predicates.iter().filter(excludes_nan).map(|predicate| predicate.leaf).collect();
        for predicate in &mut predicates {
            predicate.nan_would_match &= !without_nan.contains(&predicate.leaf);
        }
        Ok(predicates)
    }

    fn new(metadata: &'a Metadata, &Condition { leaf, operator, ref values }: &Condition) -> Result<Self> {
        let column = metadata.leaf(metadata.checked_leaf(leaf)?);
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
            metadata,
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

    pub fn leaf(&self) -> usize {
        self.leaf
    }

    pub fn chunk(&self, group: usize) -> ChunkId {
        ChunkId { group, leaf: self.leaf }
    }

    pub fn kind(&self) -> &'a ValueKind {
        self.kind
    }

    pub fn operator(&self) -> Operator {
        self.operator
    }

    /// The typed values, as plain bytes.
    pub fn values(&self) -> &[Vec<u8>] {
        &self.values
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

    /// What the footer's statistics permit in a row group.
    pub fn judge_group(&self, group: usize) -> SkipReason {
        self.judge(&self.metadata.bounds(self.chunk(group)).unwrap_or_default(), self.metadata.rows_in(group))
    }

    /// What the statistics of `rows` rows permit.
    pub fn judge(&self, bounds: &Bounds, rows: u64) -> SkipReason {
        let is_required = self.metadata.leaf(self.leaf).max_definition == 0;
        let nulls = if is_required { Some(0) } else { bounds.nulls.or(bounds.is_all_null.then_some(rows)) };
        match (self.operator, nulls) {
            _ if rows == 0 => return SkipReason::Empty,
            (Operator::IsNull, Some(0)) => return SkipReason::NoNulls,
            (Operator::IsNull, Some(_)) => return SkipReason::HasNulls,
            (_, Some(nulls)) if nulls == rows => return SkipReason::OnlyNulls,
            (Operator::IsNotNull, Some(_)) => return SkipReason::HasValues,
            (Operator::IsNull | Operator::IsNotNull, None) => return SkipReason::NoStatistics,
            _ => {}
        }
        if self.kind.is_float()
            && bounds.nans.zip(nulls).is_some_and(|(nans, nulls)| nans.saturating_add(nulls) == rows)
        {
            return if self.nan_would_match { SkipReason::WithinBounds } else { SkipReason::OnlyNan };
        }
        let trust = Trust::new(self.metadata, self.leaf);
        if let Some(why) = trust.distrust(bounds) {
            return SkipReason::Untrusted(why);
        }
        match trust.declared_range(bounds) {
            None if trust.drops_long_bounds(bounds) => SkipReason::BoundsTooLong,
            None => SkipReason::NoStatistics,
            Some([min, max]) if self.overlaps(&self.values, min, max) || self.overlaps(&self.rivals, min, max) => {
                SkipReason::WithinBounds
            }
            Some(_) if self.nan_would_match && bounds.nans != Some(0) => SkipReason::MayHoldNan,
            Some(_) => SkipReason::OutsideBounds,
        }
    }
}
