//! What is worth changing in a file. `docs/answers.md` lists each rule with its thresholds.

mod compressibility;
mod meaning;
mod size;

use std::cmp::Reverse;
use std::collections::HashMap;

use compressibility::compressibility;

use super::hint::ArrowHints;
use super::survey::{ColumnSurvey, Surveyor};
use crate::engine::Result;
use crate::engine::format::{Metadata, Sizes};
use crate::engine::io::Task;
use crate::engine::value::CalendarSign;
use crate::model::{Distrust, ErrorKind, InspectError, Place, Severity};

/// Bytes are sampled of this many columns, the largest first.
const SAMPLED_COLUMNS: usize = 64;

/// A finding, before it is put into words.
pub struct Observation {
    pub topic: Topic,
    pub severity: Severity,
    /// The stored columns concerned, largest first.
    pub leaves: Vec<usize>,
    pub place: Place,
    /// The bytes concerned, which rank observations of one severity.
    pub effect: u64,
}

/// What was found, with its figures.
pub enum Topic {
    AllDistinct { entries: u64, values: u64, index_bytes: u64 },
    Abandoned { chunks: u64, of: u64, bytes: u64 },
    CodecGainsNothing(Sizes),
    WeakCodec(Sizes),
    Uncompressed { bytes: u64 },
    TinyGroups { mean_rows: u64, mean_chunk_bytes: u64, good_rows: u64 },
    GiantGroup { group: usize, raw_bytes: u64, good_rows: u64 },
    OversizedFooter { entry_bytes: u64, remedy: FooterRemedy },
    NoStatistics { chunks: u64, bytes: u64 },
    BoundsTooLong { chunks: u64, bytes: u64 },
    NoPageIndex { chunks: u64, largest: u64 },
    Inconsistent(Vec<InspectError>),
    Damage(InspectError),
    Untrusted(Distrust),
    Int96,
    LegacyCalendar { sign: CalendarSign, are_recent: bool },
    NamesCollide { is_exact: bool },
    IdentifierAsFloat { is_rounded: bool },
}

/// What would make a footer small.
#[derive(Clone, Copy)]
pub enum FooterRemedy {
    Regroup { good_rows: u64 },
    DropEntries,
    Split,
}

impl Observation {
    fn of_file(topic: Topic, severity: Severity, effect: u64, place: Place) -> Self {
        Self { topic, severity, leaves: Vec::new(), place, effect }
    }

    /// One for all the columns, or none if there are none.
    fn of_columns(topic: Topic, severity: Severity, effect: u64, columns: &[&ColumnSurvey]) -> Option<Self> {
        let leaves = columns.iter().map(|column| column.leaf).collect();
        Some(Self { topic, severity, leaves, place: Place::Column(columns.first()?.leaf), effect })
    }

    /// For an error that reading has met, if it is the file's fault.
    pub fn of_damage(error: &InspectError, place: Place) -> Option<Self> {
        let is_damage = error.kind() == ErrorKind::Damaged && !error.is_read_failure();
        is_damage.then(|| Self::of_file(Topic::Damage(error.clone()), Severity::Problem, 0, place))
    }
}

/// What the rules look at.
struct Evidence<'a> {
    metadata: &'a Metadata,
    surveyor: &'a Surveyor,
    /// Largest first.
    surveys: Vec<ColumnSurvey>,
    /// Of the columns that a codec has not shrunk: about the share that Zstandard would leave.
    compressibility: HashMap<usize, f64>,
    hints: ArrowHints,
}

impl Evidence<'_> {
    fn columns(&self, is_concerned: impl Fn(&ColumnSurvey) -> bool) -> Vec<&ColumnSurvey> {
        self.surveys.iter().filter(|column| is_concerned(column)).collect()
    }
}

fn sum(columns: &[&ColumnSurvey], figure: impl Fn(&ColumnSurvey) -> u64) -> u64 {
    columns.iter().fold(0, |sum, column| sum.saturating_add(figure(column)))
}

fn warning_if(matters: bool) -> Severity {
    if matters { Severity::Warning } else { Severity::Note }
}

/// Worst first.
pub async fn observe(surveyor: &Surveyor, task: &dyn Task) -> Result<Vec<Observation>> {
    let metadata = surveyor.metadata();
    let mut surveys = surveyor.survey_columns(task).await?;
    surveys.sort_by_key(|column| Reverse(column.stored));
    let unshrunk = surveys.iter().filter(|column| column.is_unshrunk()).map(|column| column.leaf);
    let compressibility =
        compressibility(surveyor.store(), &unshrunk.take(SAMPLED_COLUMNS).collect::<Vec<_>>()).await?;
    let evidence = Evidence { metadata, surveyor, surveys, compressibility, hints: ArrowHints::of(metadata) };
    let mut observations: Vec<_> = evidence.about_size().chain(evidence.about_meaning()).collect();
    observations.sort_by_key(|observation| Reverse((observation.severity, observation.effect)));
    Ok(observations)
}
