//! Findings about values that a reader may get wrong.

use std::collections::HashMap;

use parquet::basic::Type as Physical;

use super::findings::{Evidence, Rule, sum, warning_if};
use crate::engine::ParquetFile;
use crate::engine::profile::Profile;
use crate::engine::schema::Annotation;
use crate::engine::spell::float;
use crate::engine::spell::time::days_from;
use crate::model::units::counted;
use crate::model::{Finding, Place, Severity};

const INCONSISTENT: Rule = Rule {
    code: "inconsistent_footer",
    title: "The footer disagrees with itself",
    consequence: "Readers may fail, or return different row counts.",
    fix: "Verify the file, and write it again from its source.",
};
pub const REWRITE_BOUNDS: &str =
    "Write the file again with pyarrow, polars or DuckDB, which record bounds in the order of the type.";
const UNTRUSTED: Rule = Rule {
    code: "untrusted_statistics",
    title: "Statistics cannot be trusted",
    consequence: "Careful readers ignore these bounds and skip nothing; careless ones may drop matching rows.",
    fix: REWRITE_BOUNDS,
};
const INT96: Rule = Rule {
    code: "int96",
    title: "Timestamps use the deprecated INT96",
    consequence: "They carry no time zone and no usable statistics, and pyarrow and polars misread years outside 1678 to 2261.",
    fix: "Write INT64 timestamps (in Spark, set spark.sql.parquet.outputTimestampType to TIMESTAMP_MICROS). Spark's own files are best rewritten by Spark, which knows their calendar.",
};
const LEGACY_CALENDAR: Rule = Rule {
    code: "legacy_calendar",
    title: "Dates use Spark's legacy calendar",
    consequence: "Spark shifts dates before 1582-10-15 and timestamps before 1900 when it reads them. Other readers, and this one, show them as stored, up to days apart.",
    fix: "Read the file with Spark, and write it with spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED.",
};
const NAMES_COLLIDE: Rule = Rule {
    code: "names_collide",
    title: "Column names collide",
    consequence: "Readers refuse the file, rename a column or drop one. Spark and DuckDB ignore case.",
    fix: "Rename the columns so that they differ by more than case or a dot.",
};
const IDENTIFIER_AS_FLOAT: Rule = Rule {
    code: "identifier_as_float",
    title: "An identifier seems to be stored as a float",
    consequence: "A DOUBLE rounds integers above 2^53 and a FLOAT above 2^24, so different identifiers can become one. pandas does this to integers with nulls.",
    fix: "Write them from their source as INT64 or text (in pandas, as the nullable Int64).",
};

const SPARK_SCHEMA_KEY: &str = "org.apache.spark.sql.parquet.row.metadata";

#[derive(Clone, Copy, PartialEq)]
pub enum Collision {
    Exact,
    Case,
    /// `a.b` beside a struct `a` with a field `b`.
    Dotted,
}

impl ParquetFile {
    /// The stored columns whose path is, or but for case is, another's.
    pub(super) fn collisions(&self) -> HashMap<usize, Collision> {
        let (schema, mut found) = (&self.schema, HashMap::new());
        let (mut exact, mut folded) = (HashMap::new(), HashMap::new());
        for (index, node) in schema.nodes.iter().enumerate().skip(1) {
            let names = schema.names(index);
            let alike = *folded.entry(names.join(".").to_lowercase()).or_insert(index);
            let (first, kind) = match *exact.entry(names).or_insert(index) {
                same if same != index => (same, Collision::Exact),
                _ if alike == index => continue,
                _ if schema.nodes[alike].depth == node.depth => (alike, Collision::Case),
                _ => (alike, Collision::Dotted),
            };
            for leaf in [node, &schema.nodes[first]].iter().filter_map(|node| node.leaves.clone().next()) {
                let known = found.entry(leaf).or_insert(kind);
                *known = if kind == Collision::Exact { kind } else { *known };
            }
        }
        found
    }
}

impl Evidence<'_> {
    pub fn about_meaning(&self) -> Vec<Option<Finding>> {
        let checks = [
            Self::inconsistent,
            Self::damaged_header,
            Self::untrusted,
            Self::int96,
            Self::legacy_calendar,
            Self::names_collide,
            Self::identifier_as_float,
        ];
        checks.iter().map(|check| check(self)).collect()
    }

    fn about(&self, rule: &Rule, columns: &[&Profile], severity: Severity, evidence: String) -> Option<Finding> {
        self.about_columns(rule, columns, severity, sum(columns, |column| column.stored), evidence)
    }

    fn is_int96(&self, column: &Profile) -> bool {
        self.file.schema.leaves[column.leaf].kind.physical == Physical::INT96
    }

    fn inconsistent(&self) -> Option<Finding> {
        let problems = self.file.problems().into_iter().chain(self.file.detail().err().cloned());
        let evidence = problems.map(|problem| problem.sentence()).reduce(|all, next| all + " " + &next)?;
        Some(INCONSISTENT.about_file(Severity::Problem, self.file.input().size, Place::Footer, evidence))
    }

    /// Only of the groups that every search for findings surveys, so that the result is always the same.
    fn damaged_header(&self) -> Option<Finding> {
        let (file, surveys) = (self.file, self.file.surveys.borrow());
        let mut chunks = file.surveyed_groups(self.profiles.len()).flat_map(|group| file.chunks_in(group));
        let (id, error) = chunks.find_map(|id| Some((id, surveys.get(&id)?.damage.as_ref()?)))?;
        Some(Finding::of_damage(error, Place::Chunk { group: id.group, leaf: id.leaf }))
    }

    fn untrusted(&self) -> Option<Finding> {
        let file = self.file;
        let reason = |column: &Profile| {
            let is_ordered = file.schema.leaves[column.leaf].kind.order().is_some() && !self.is_int96(column);
            let bounds = file.chunks_of(column.leaf).filter(|_| is_ordered).filter_map(|id| file.bounds(id));
            bounds.filter(|bounds| bounds.min.is_some()).find_map(|bounds| file.distrust(column.leaf, &bounds))
        };
        let columns = self.columns(|column| reason(column).is_some());
        let evidence = format!("For {}, {}.", counted(columns.len() as u64, "column"), reason(columns.first()?)?);
        self.about(&UNTRUSTED, &columns, Severity::Warning, evidence)
    }

    fn int96(&self) -> Option<Finding> {
        let columns = self.columns(|column| self.is_int96(column));
        let evidence =
            format!("INT96 is the physical type of {}, at 12 bytes a value.", counted(columns.len() as u64, "column"));
        self.about(&INT96, &columns, Severity::Warning, evidence)
    }

    fn legacy_calendar(&self) -> Option<Finding> {
        let (file, extras) = (self.file, &self.file.extras);
        // Spark rebased without a marker before 3.0, and INT96 before 3.1.
        let version = extras.value("org.apache.spark.version");
        let markers = [("org.apache.spark.legacyDateTime", "3.0"), ("org.apache.spark.legacyINT96", "3.1")].map(
            |(key, fixed)| {
                let old = match version {
                    Some(version) => {
                        (version < fixed.as_bytes()).then_some("the version of a Spark that always used it")
                    }
                    None => {
                        extras.value(SPARK_SCHEMA_KEY).map(|_| "Spark's schema but no version, as before Spark 2.4.6")
                    }
                };
                extras.value(key).map(|_| key).or(old)
            },
        );
        let marker = |column: &Profile| markers[usize::from(self.is_int96(column))];
        let first_safe = |column: &Profile| match file.schema.leaves[column.leaf].kind.annotation {
            Annotation::Date => Some(days_from(1582, 10, 15).into()),
            Annotation::Timestamp { unit, utc: true } => {
                Some(i128::from(days_from(1900, 1, 2)) * 86_400 * i128::from(unit.per_second()))
            }
            _ => self.is_int96(column).then_some(i128::MAX),
        };
        let columns = self.columns(|column| first_safe(column).is_some() && marker(column).is_some());
        let is_recent =
            |column: &&Profile| file.integer_range(column.leaf).is_some_and(|[min, _]| Some(min) >= first_safe(column));
        let are_recent = columns.iter().all(is_recent);
        let outlook = if are_recent { "show no value that old" } else { "do not rule out values that old" };
        let evidence = format!("The metadata holds {}, and the statistics {outlook}.", marker(columns.first()?)?);
        self.about(&LEGACY_CALENDAR, &columns, warning_if(!are_recent), evidence)
    }

    fn names_collide(&self) -> Option<Finding> {
        let collisions = self.file.collisions();
        let columns = self.columns(|column| collisions.contains_key(&column.leaf));
        let is_exact = collisions.values().any(|kind| *kind == Collision::Exact);
        let evidence = format!(
            "{} have the same name or path{}.",
            counted(columns.len() as u64, "column"),
            if is_exact { "" } else { ", but for case or nesting" }
        );
        let finding = self.about(
            &NAMES_COLLIDE,
            &columns,
            if is_exact { Severity::Problem } else { Severity::Warning },
            evidence,
        )?;
        Some(Finding { place: Place::Schema, ..finding })
    }

    fn identifier_as_float(&self) -> Option<Finding> {
        let file = self.file;
        let bounds = |column: &Profile| {
            let range = file.column_range(column.leaf).unwrap_or_default();
            [range.min, range.max].into_iter().flatten().filter_map(|bytes| Some((float(&bytes)?.abs(), bytes.len())))
        };
        let is_named_so = |column: &Profile| file.tag(column.leaf).is_some_and(|tag| tag.name == "identifier");
        let is_float = |column: &Profile| file.schema.leaves[column.leaf].kind.is_float();
        let columns = self.columns(|column| {
            let is_whole = || bounds(column).filter(|(bound, _)| bound.fract() == 0.0).count() == 2;
            is_float(column) && is_named_so(column) && is_whole()
        });
        let is_rounded = columns
            .iter()
            .flat_map(|column| bounds(column))
            .any(|(bound, width)| bound >= 2f64.powi(if width == 8 { 53 } else { 24 }));
        let reach = if is_rounded { ", and the values reach the range where floats skip integers" } else { "" };
        let evidence =
            format!("The name suggests an identifier, the type is a float, and no bound has a fraction{reach}.");
        let finding = self.about(
            &IDENTIFIER_AS_FLOAT,
            &columns,
            if is_rounded { Severity::Problem } else { Severity::Warning },
            evidence,
        )?;
        Some(Finding { is_inferred: true, ..finding })
    }
}
