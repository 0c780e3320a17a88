//! One condition, against a value and against statistics.
//!
//! NaN equals itself and sorts above every number, as in Spark, DuckDB and polars. Engines that follow
//! IEEE 754 match fewer rows, so whatever is skippable here is skippable for them too.

use memchr::memmem::Finder;
use parquet::basic::Type as Physical;

use crate::engine::Result;
use crate::engine::format::{Annotation, Bounds, Meaning, Metadata, Schema, ValueKind};
use crate::engine::value::{Literal, Order, Ordered, Trust, literal, value_length, with_spelling};
use crate::model::units::counted;
use crate::model::{ChunkId, Condition, InspectError, Operator, SkipReason};

/// What of a value is compared.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Value,
    /// Its text, for a type that has no bytes to look into or no order.
    Spelling,
    Length,
}

pub struct Predicate {
    leaf: usize,
    column_kind: ValueKind,
    subject: Subject,
    /// The type of the subject, and so of the literals.
    kind: ValueKind,
    operator: Operator,
    /// In the order in which they were typed.
    literals: Vec<Literal>,
    /// The same in their own order, and as some engines would read them. What is skipped must be skippable for
    /// those engines too.
    sorted: Vec<Literal>,
    rivals: Vec<Literal>,
    finder: Option<Finder<'static>>,
    /// Whether a NaN would meet all conditions on this column.
    nan_would_match: bool,
}

fn subject_of(kind: &ValueKind, operator: Operator) -> Result<Subject, String> {
    use Operator::*;
    let has_strings = kind.order() == Some(Order::Bytes) && kind.annotation != Annotation::Uuid;
    Ok(match operator {
        IsNull | IsNotNull => Subject::Value,
        LengthBetween if kind.is_bytes() && !kind.is_numeric() => Subject::Length,
        LengthBetween => return Err("only text and bytes have a length".to_owned()),
        Contains | StartsWith if !has_strings || kind.meaning == Meaning::MaybeText => Subject::Spelling,
        _ if kind.order().is_some() => Subject::Value,
        Equal | NotEqual | In | NotIn => Subject::Spelling,
        _ => return Err(format!("the type has no order, so “{}” cannot be tested", operator.label())),
    })
}

fn check_arity(operator: Operator, values: usize) -> Result<(), String> {
    match operator.arity() {
        Some(arity) if arity != values => {
            Err(format!("“{}” takes {}", operator.label(), counted(arity as u64, "value")))
        }
        None if values == 0 => Err(format!("“{}” takes at least one value", operator.label())),
        _ => Ok(()),
    }
}

impl Predicate {
    /// For conditions that are joined by AND.
    pub fn all(schema: &Schema, conditions: &[Condition]) -> Result<Vec<Self>> {
        let new = |condition: &Condition| {
            let column = schema.leaf(condition.leaf)?;
            Self::new(&column.kind, condition)
                .map_err(|why| InspectError::Invalid(format!("for “{}”, {why}", column.path)))
        };
        let mut predicates: Vec<_> = conditions.iter().map(new).collect::<Result<_>>()?;
        // In a list, each condition may be met by another element.
        let excludes_nan =
            |predicate: &&Self| !predicate.nan_would_match && schema.leaves[predicate.leaf].max_repetition == 0;
        let without_nan: Vec<_> = predicates.iter().filter(excludes_nan).map(|predicate| predicate.leaf).collect();
        for predicate in &mut predicates {
            predicate.nan_would_match &= !without_nan.contains(&predicate.leaf);
        }
        Ok(predicates)
    }

    fn new(column_kind: &ValueKind, &Condition { leaf, operator, ref values }: &Condition) -> Result<Self, String> {
        check_arity(operator, values.len())?;
        let subject = subject_of(column_kind, operator)?;
        let kind = match subject {
            Subject::Value => column_kind.clone(),
            Subject::Spelling => ValueKind { annotation: Annotation::String, ..ValueKind::plain(Physical::BYTE_ARRAY) },
            Subject::Length => ValueKind::plain(Physical::INT64),
        };
        let literals: Vec<_> = values.iter().map(|typed| literal::parse(&kind, typed)).collect::<Result<_, _>>()?;
        if let (Some(2), [low, high]) = (operator.arity(), &literals[..])
            && low.order(&kind, high).is_gt()
        {
            return Err("the first value is above the second".to_owned());
        }
        let in_order = |mut literals: Vec<Literal>| {
            literals.sort_by(|a, b| a.order(&kind, b));
            literals
        };
        let mut predicate = Self {
            leaf,
            column_kind: column_kind.clone(),
            subject,
            operator,
            sorted: in_order(literals.clone()),
            rivals: in_order(literals.iter().map(Literal::rival).collect()),
            finder: (operator == Operator::Contains).then(|| Finder::new(&literals[0].value).into_owned()),
            nan_would_match: false,
            kind,
            literals,
        };
        predicate.nan_would_match = column_kind.is_float() && predicate.matches(&f64::NAN.to_le_bytes());
        Ok(predicate)
    }

    /// The same condition on a column of one of a table's files. `None` if it does not fit that.
    pub fn moved_to(&self, leaf: usize, kind: &ValueKind) -> Option<Self> {
        let values = self.literals.iter().map(|literal| literal.typed.clone()).collect();
        Self::new(kind, &Condition { leaf, operator: self.operator, values }).ok()
    }

    pub fn leaf(&self) -> usize {
        self.leaf
    }

    pub fn chunk(&self, group: usize) -> ChunkId {
        ChunkId { group, leaf: self.leaf }
    }

    pub fn subject(&self) -> Subject {
        self.subject
    }

    /// The type of the literals.
    pub fn kind(&self) -> &ValueKind {
        &self.kind
    }

    pub fn operator(&self) -> Operator {
        self.operator
    }

    pub fn literals(&self) -> &[Literal] {
        &self.literals
    }

    /// For a search for some bytes in the values themselves.
    pub fn finder(&self) -> Option<&Finder<'static>> {
        self.finder.as_ref().filter(|finder| self.subject == Subject::Value && !finder.needle().is_empty())
    }

    pub fn can_use_bloom(&self) -> bool {
        matches!(self.operator, Operator::Equal | Operator::In) && self.subject == Subject::Value
    }

    /// Whether a value that is not null meets the condition.
    pub fn matches(&self, value: &[u8]) -> bool {
        let test = |subject: &[u8]| match &self.finder {
            Some(finder) => finder.find(subject).is_some(),
            None => self.overlaps(&self.sorted, subject, subject),
        };
        match self.subject {
            Subject::Value => test(value),
            Subject::Spelling => with_spelling(&self.column_kind, value, test),
            Subject::Length => test(&value_length(&self.column_kind, value).to_le_bytes()),
        }
    }

    /// Whether a value, or a null, meets the condition.
    pub fn admits(&self, value: Option<&[u8]>) -> bool {
        value.map_or(self.operator == Operator::IsNull, |value| self.matches(value))
    }

    /// Whether some subject from `min` to `max` would match.
    fn overlaps(&self, literals: &[Literal], min: &[u8], max: &[u8]) -> bool {
        let to = |subject, index: usize| literals[index].place_of(&self.kind, subject);
        let holds_literal = || {
            let next = literals.partition_point(|literal| literal.place_of(&self.kind, min).is_gt());
            next < literals.len() && to(max, next).is_ge()
        };
        match self.operator {
            Operator::IsNull => false,
            Operator::IsNotNull | Operator::Contains => true,
            Operator::Less => to(min, 0).is_lt(),
            Operator::AtMost => to(min, 0).is_le(),
            Operator::Greater => to(max, 0).is_gt(),
            Operator::AtLeast => to(max, 0).is_ge(),
            Operator::Between | Operator::LengthBetween => to(max, 0).is_ge() && to(min, 1).is_le(),
            Operator::Equal | Operator::In => holds_literal(),
            Operator::NotEqual | Operator::NotIn => !(holds_literal() && self.kind.total_order(min, max).is_eq()),
            Operator::StartsWith => {
                let start = &literals[0].value[..];
                max >= start && (min <= start || min.starts_with(start))
            }
        }
    }

    /// Whether every value from `min` to `max` is sure to match.
    pub fn covers(&self, min: &[u8], max: &[u8]) -> bool {
        use Operator::{Contains, In, NotEqual, NotIn};
        let is_a_range = self.subject == Subject::Value && !matches!(self.operator, In | NotEqual | NotIn | Contains);
        self.matches(min) && self.matches(max) && (is_a_range || min == max)
    }

    /// What the footer's statistics permit in a row group.
    pub fn judge_group(&self, metadata: &Metadata, group: usize) -> SkipReason {
        self.judge(metadata, &metadata.bounds(self.chunk(group)).unwrap_or_default(), metadata.rows_in(group))
    }

    /// What the statistics of `rows` rows permit.
    pub fn judge(&self, metadata: &Metadata, bounds: &Bounds, rows: u64) -> SkipReason {
        let column = metadata.leaf(self.leaf);
        let nulls = match column.max_definition {
            _ if column.max_repetition > 0 => None,
            // Writers count the values of this type in either way.
            _ if column.kind.annotation == Annotation::Null => Some(rows),
            0 => Some(0),
            _ => bounds.nulls.or(bounds.is_all_null.then_some(rows)),
        };
        match (self.operator, nulls) {
            _ if rows == 0 => return SkipReason::Empty,
            (Operator::IsNull, Some(0)) => return SkipReason::NoNulls,
            (Operator::IsNull, Some(_)) => return SkipReason::HasNulls,
            (_, Some(nulls)) if nulls == rows => return SkipReason::OnlyNulls,
            (Operator::IsNotNull, Some(_)) => return SkipReason::HasValues,
            (Operator::IsNull | Operator::IsNotNull, None) if column.max_repetition > 0 => return SkipReason::NotTold,
            (Operator::IsNull | Operator::IsNotNull, None) => return SkipReason::NoStatistics,
            (operator, _) if operator == Operator::Contains || self.subject != Subject::Value => {
                return SkipReason::NotTold;
            }
            _ => {}
        }
        if self.kind.is_float()
            && bounds.nans.zip(nulls).is_some_and(|(nans, nulls)| nans.saturating_add(nulls) == rows)
        {
            return if self.nan_would_match { SkipReason::WithinBounds } else { SkipReason::OnlyNan };
        }
        let trust = Trust::new(metadata, self.leaf);
        if let Some(why) = trust.distrust(bounds) {
            return SkipReason::Untrusted(why);
        }
        match trust.declared_range(bounds) {
            None if trust.drops_long_bounds(bounds) => SkipReason::BoundsTooLong,
            None => SkipReason::NoStatistics,
            Some([min, max]) if self.overlaps(&self.sorted, min, max) || self.overlaps(&self.rivals, min, max) => {
                SkipReason::WithinBounds
            }
            Some(_) if self.nan_would_match && bounds.nans != Some(0) => SkipReason::MayHoldNan,
            Some(_) => SkipReason::OutsideBounds,
        }
    }
}
