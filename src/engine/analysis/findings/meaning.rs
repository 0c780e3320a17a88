//! Findings about values that a reader may get wrong.

use parquet::basic::Type as Physical;

use super::{Evidence, Observation, Topic, sum, warning_if};
use crate::engine::analysis::collisions::{Collision, name_collisions};
use crate::engine::analysis::survey::ColumnSurvey;
use crate::engine::analysis::tags::tag;
use crate::engine::format::{Annotation, ValueKind};
use crate::engine::value::{CalendarSign, Ordered, Trust, calendar_sign, days_from, float};
use crate::model::{Place, Severity};

const SECONDS_PER_DAY: i128 = 86_400;

fn about(topic: Topic, severity: Severity, columns: &[&ColumnSurvey]) -> Option<Observation> {
    Observation::of_columns(topic, severity, sum(columns, |column| column.stored), columns)
}

fn problem_if(is_grave: bool) -> Severity {
    if is_grave { Severity::Problem } else { Severity::Warning }
}

impl Evidence<'_> {
    pub(super) fn about_meaning(&self) -> impl Iterator<Item = Observation> {
        let rules = [
            Self::inconsistent,
            Self::damaged_header,
            Self::untrusted,
            Self::int96,
            Self::legacy_calendar,
            Self::names_collide,
            Self::identifier_as_float,
        ];
        rules.into_iter().filter_map(|rule| rule(self))
    }

    fn kind(&self, column: &ColumnSurvey) -> &ValueKind {
        &self.metadata.leaf(column.leaf).kind
    }

    fn trust(&self, column: &ColumnSurvey) -> Trust<'_> {
        Trust::new(self.metadata, column.leaf)
    }

    fn is_int96(&self, column: &ColumnSurvey) -> bool {
        self.kind(column).physical == Physical::INT96
    }

    fn inconsistent(&self) -> Option<Observation> {
        let mut problems = self.metadata.problems();
        problems.extend(self.metadata.statistics_failure());
        let effect = self.metadata.file_size();
        (!problems.is_empty())
            .then(|| Observation::of_file(Topic::Inconsistent(problems), Severity::Problem, effect, Place::Footer))
    }

    /// Only of the groups that every search for findings surveys, so that the result is always the same.
    fn damaged_header(&self) -> Option<Observation> {
        let mut chunks =
            self.surveyor.surveyed_groups(self.surveys.len()).flat_map(|group| self.metadata.chunks_in(group));
        chunks.find_map(|id| Observation::of_damage(self.surveyor.chunk_survey(id)?.damage.as_ref()?, id.into()))
    }

    fn untrusted(&self) -> Option<Observation> {
        let reason = |column: &ColumnSurvey| {
            let is_ordered = self.kind(column).order().is_some() && !self.is_int96(column);
            let mut chunks = self.metadata.chunks_of(column.leaf).filter(|_| is_ordered);
            chunks.find_map(|id| self.trust(column).distrust(&self.metadata.bounds(id)?))
        };
        let columns = self.columns(|column| reason(column).is_some());
        about(Topic::Untrusted(reason(columns.first()?)?), Severity::Warning, &columns)
    }

    fn int96(&self) -> Option<Observation> {
        about(Topic::Int96, Severity::Warning, &self.columns(|column| self.is_int96(column)))
    }

    fn calendar_sign(&self, column: &ColumnSurvey) -> Option<CalendarSign> {
        calendar_sign(self.metadata, self.is_int96(column))
    }

    fn legacy_calendar(&self) -> Option<Observation> {
        let first_safe = |column: &ColumnSurvey| match self.kind(column).annotation {
            Annotation::Date => Some(days_from(1582, 10, 15).into()),
            Annotation::Timestamp { unit, utc: true } => {
                Some(i128::from(days_from(1900, 1, 2)) * SECONDS_PER_DAY * i128::from(unit.per_second()))
            }
            _ => self.is_int96(column).then_some(i128::MAX),
        };
        let columns = self.columns(|column| first_safe(column).is_some() && self.calendar_sign(column).is_some());
        let is_recent = |column: &&ColumnSurvey| {
            self.trust(column).integer_range().is_some_and(|[min, _]| Some(min) >= first_safe(column))
        };
        let are_recent = columns.iter().all(is_recent);
        let topic = Topic::LegacyCalendar { sign: self.calendar_sign(columns.first()?)?, are_recent };
        about(topic, warning_if(!are_recent), &columns)
    }

    fn names_collide(&self) -> Option<Observation> {
        let collisions = name_collisions(self.metadata.schema());
        let columns = self.columns(|column| collisions.contains_key(&column.leaf));
        let is_exact = collisions.values().any(|kind| *kind == Collision::Exact);
        let observation = about(Topic::NamesCollide { is_exact }, problem_if(is_exact), &columns)?;
        Some(Observation { place: Place::Schema, ..observation })
    }

    fn identifier_as_float(&self) -> Option<Observation> {
        let bounds = |column: &ColumnSurvey| {
            let range = self.trust(column).column_range().unwrap_or_default();
            [range.min, range.max].into_iter().flatten().filter_map(|bytes| float(&bytes))
        };
        let is_named_so =
            |column: &ColumnSurvey| tag(self.metadata, column.leaf).is_some_and(|tag| tag.name == "identifier");
        let has_whole_bounds = |column: &ColumnSurvey| bounds(column).filter(|bound| bound.fract() == 0.0).count() == 2;
        let columns =
            self.columns(|column| self.kind(column).is_float() && is_named_so(column) && has_whole_bounds(column));
        let is_rounded = columns.iter().any(|column| {
            let digits = if self.kind(column).physical == Physical::DOUBLE {
                f64::MANTISSA_DIGITS
            } else {
                f32::MANTISSA_DIGITS
            };
            bounds(column).any(|bound| bound.abs() >= (1u64 << digits) as f64)
        });
        about(Topic::IdentifierAsFloat { is_rounded }, problem_if(is_rounded), &columns)
    }
}
