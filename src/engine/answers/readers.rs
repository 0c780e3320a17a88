//! What each measured reader makes of the file. `readers/README.md` tells how that was measured.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use super::feature_words::in_words;
use super::features::{Certainty, Feature};
use crate::engine::profile::join;
use crate::engine::{ParquetFile, Result, Task};
use crate::model::Format::Plain;
use crate::model::{Place, Table, View};

/// Feature, then reader and version, then the verdict and its detail.
type Measured = BTreeMap<String, BTreeMap<String, [String; 2]>>;

static MEASURED: LazyLock<Measured> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../readers/verdicts.json")).expect("the verdicts are valid JSON")
});

/// From best to worst. What is unknown may be a refusal, so nothing less can hide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Reads,
    ChangesType,
    ChangesValues,
    Unknown,
    Refuses,
}

impl Verdict {
    const ALL: [Self; 5] = [Self::Reads, Self::ChangesType, Self::ChangesValues, Self::Unknown, Self::Refuses];

    pub fn label(self, is_sure: bool) -> &'static str {
        let labels = if is_sure {
            ["reads", "changes type", "changes values", "unknown", "refuses"]
        } else {
            ["reads", "may change type", "may change values", "unknown", "may refuse"]
        };
        labels[self as usize]
    }
}

/// The keys of all measured readers, such as `duckdb 2.0.1`.
fn readers() -> BTreeSet<&'static str> {
    MEASURED.values().flat_map(BTreeMap::keys).map(String::as_str).collect()
}

pub fn reader_name(key: &str) -> String {
    key.replace("pyspark", "Spark").replace("duckdb", "DuckDB")
}

/// What a reader did with a feature, and the detail that was recorded.
pub fn measured(feature: &str, reader: &str) -> (Verdict, &'static str) {
    let known = |[verdict, detail]: &'static [String; 2]| {
        Some((Verdict::ALL.into_iter().find(|known| known.label(true) == verdict)?, detail.as_str()))
    };
    MEASURED.get(feature).and_then(|readers| known(readers.get(reader)?)).unwrap_or((Verdict::Unknown, "not measured"))
}

/// What one reader does not simply read of a file.
struct Judgement<'a> {
    /// Whether it is sure, the verdict, the feature and what was measured; with the columns that have the feature.
    faults: BTreeMap<(bool, Verdict, &'a str, &'static str), BTreeSet<Option<usize>>>,
}

impl<'a> Judgement<'a> {
    fn of(reader: &str, features: &'a [Feature]) -> Self {
        let mut faults: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for feature in features {
            let (verdict, detail) = measured(&feature.name, reader);
            let is_sure = match feature.certainty {
                Certainty::Sure => true,
                Certainty::ByType => verdict != Verdict::ChangesValues,
                Certainty::Possible => verdict == Verdict::Unknown,
            };
            if verdict != Verdict::Reads {
                faults.entry((is_sure, verdict, feature.name.as_str(), detail)).or_default().insert(feature.leaf);
            }
        }
        Self { faults }
    }

    fn verdict(&self) -> Verdict {
        let sure = self.faults.keys().filter(|(is_sure, ..)| *is_sure);
        sure.map(|(_, verdict, ..)| *verdict).max().unwrap_or(Verdict::Reads)
    }

    /// Whether a fault is worse than the verdict, or is what is known beside an unknown one.
    fn adds_to_verdict(&self, found: Verdict) -> bool {
        let verdict = self.verdict();
        found > verdict || (verdict == Verdict::Unknown && found != verdict)
    }

    /// What else can happen, worst first.
    fn caveats(&self) -> String {
        let caveats = self.faults.keys().filter(|(_, found, ..)| self.adds_to_verdict(*found));
        let surest: BTreeMap<_, _> = caveats.map(|(is_sure, found, ..)| (*found, *is_sure)).collect();
        join(surest.into_iter().rev().map(|(found, is_sure)| found.label(is_sure)))
    }

    fn columns_at_fault(&self) -> BTreeSet<Option<usize>> {
        let decides =
            |is_sure: bool, found: Verdict| (is_sure && found == self.verdict()) || self.adds_to_verdict(found);
        let deciding = self.faults.iter().filter(|((is_sure, found, ..), _)| decides(*is_sure, *found));
        deciding.flat_map(|(_, leaves)| leaves.clone()).collect()
    }
}

impl ParquetFile {
    /// The measured readers that are not known to refuse the file.
    pub(super) async fn present_readers(&self, task: &dyn Task) -> Result<Vec<&'static str>> {
        let features = self.features(&self.profiles(task).await?).await?;
        Ok(readers()
            .into_iter()
            .filter(|reader| Judgement::of(reader, &features).verdict() != Verdict::Refuses)
            .collect())
    }

    pub(crate) async fn readers_view(&self, task: &dyn Task) -> Result<View> {
        let features = self.features(&self.profiles(task).await?).await?;
        let paths = |leaves: &BTreeSet<Option<usize>>| {
            join(leaves.iter().flatten().map(|leaf| &self.schema.leaves[*leaf].path))
        };
        let plain = |headers: &[&'static str]| headers.iter().map(|header| (*header, Plain)).collect::<Vec<_>>();
        let mut summary =
            Table::new("Readers", &plain(&["Reader", "Verdict", "Depending on values", "Columns at fault"]));
        let mut details =
            Table::new("Reader details", &plain(&["Reader", "Verdict", "Feature", "Columns", "What was measured"]));
        let mut by_outcome: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for reader in readers() {
            let judgement = Judgement::of(reader, &features);
            let (verdict, caveats) = (judgement.verdict().label(true), judgement.caveats());
            let outcome = if caveats.starts_with(Verdict::Refuses.label(false)) {
                Verdict::Refuses.label(false)
            } else {
                verdict
            };
            by_outcome.entry(outcome).or_default().push(reader_name(reader));
            let mut row = summary.row();
            row.cell(reader_name(reader)).cell(verdict).cell(Some(caveats).filter(|text| !text.is_empty()));
            row.cell(paths(&judgement.columns_at_fault()));
            for ((is_sure, verdict, feature, detail), leaves) in judgement.faults.iter().rev() {
                let mut row = details.row();
                row.cell(reader_name(reader)).cell(verdict.label(*is_sure)).cell(in_words(feature));
                row.cell(paths(leaves)).cell(*detail).link(leaves.first().copied().flatten().map(Place::Column));
            }
        }
        let sentences = [
            (Verdict::Refuses.label(true), "Refused by"),
            (Verdict::Refuses.label(false), "Depending on its values, it may be refused by"),
            (Verdict::Unknown.label(true), "It uses something that was not measured with"),
        ];
        let sentences = sentences.map(|(outcome, start)| Some(format!("{start} {}.", join(by_outcome.get(outcome)?))));
        let headline = sentences.into_iter().flatten().reduce(|all, next| all + " " + &next);
        let mut view = View::default();
        view.verdict(headline.unwrap_or_else(|| "No measured reader is known to refuse this file.".to_owned()));
        view.table(summary);
        view.hint("Each feature was measured alone, on that version with default settings. Damage and invalid text are not judged here; verify the file for those.");
        if details.rows > 0 {
            view.heading("Evidence").table(details);
        }
        Ok(view)
    }
}
