//! What each measured reader makes of the file. `tools/readers/README.md` tells how that was measured.

mod features;
mod habits;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use features::{Certainty, Feature, features};
pub use features::{codec_feature, is_legacy_repetition, list_page_feature, page_feature};

use super::survey::Surveyor;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{Outcome, ReaderVerdict, Trouble, Verdict};

/// Feature, then reader and version, then the verdict and its detail.
type Measured = BTreeMap<String, BTreeMap<String, [String; 2]>>;

static MEASURED: LazyLock<Measured> =
    LazyLock::new(|| serde_json::from_str(include_str!("verdicts.json")).expect("the verdicts are valid JSON"));

/// What a reader did with a feature, and the detail that was recorded if it was measured.
pub fn measured(feature: &str, reader: &str) -> (Verdict, Option<&'static str>) {
    let Some([verdict, detail]) = MEASURED.get(feature).and_then(|readers| readers.get(reader)) else {
        return (Verdict::Unknown, None);
    };
    let verdict = match verdict.as_str() {
        "reads" => Verdict::Reads,
        "changes type" => Verdict::ChangesType,
        "changes values" => Verdict::ChangesValues,
        "refuses" => Verdict::Refuses,
        _ => Verdict::Unknown,
    };
    (verdict, Some(detail))
}

/// One for each measured reader.
pub async fn judge_readers(surveyor: &Surveyor, task: &dyn Task) -> Result<Vec<ReaderVerdict>> {
    let features = features(surveyor.store(), &surveyor.survey_columns(task).await?).await?;
    let readers: BTreeSet<_> = MEASURED.values().flat_map(BTreeMap::keys).collect();
    Ok(readers.into_iter().map(|reader| judge(reader, &features)).collect())
}

fn judge(reader: &str, features: &[Feature]) -> ReaderVerdict {
    let troubles = troubles(reader, features);
    let outcomes = troubles.iter().map(|trouble| trouble.outcome);
    let sure = outcomes.clone().filter(|outcome| outcome.is_sure);
    let verdict = sure.map(|outcome| outcome.verdict).max().unwrap_or(Verdict::Reads);
    // Worse than the verdict, or what is known beside an unknown one.
    let is_caveat =
        |found: &Outcome| found.verdict > verdict || (verdict == Verdict::Unknown && found.verdict != verdict);
    let mut caveats: Vec<_> = outcomes.filter(is_caveat).collect();
    caveats.sort_by_key(|caveat| Reverse((caveat.verdict, caveat.is_sure)));
    caveats.dedup_by_key(|caveat| caveat.verdict);
    let decides =
        |trouble: &&Trouble| trouble.outcome == Outcome { is_sure: true, verdict } || is_caveat(&trouble.outcome);
    let at_fault: BTreeSet<_> = troubles.iter().filter(decides).flat_map(|trouble| trouble.leaves.clone()).collect();
    ReaderVerdict {
        reader: reader.to_owned(),
        verdict,
        caveats,
        leaves_at_fault: at_fault.into_iter().collect(),
        troubles,
    }
}

fn troubles(reader: &str, features: &[Feature]) -> Vec<Trouble> {
    let uses = features.iter().map(|feature| {
        let (verdict, _) = measured(&feature.name, reader);
        let is_sure = match feature.certainty {
            Certainty::Sure => true,
            Certainty::ByType => verdict != Verdict::ChangesValues,
            Certainty::Possible => verdict == Verdict::Unknown,
        };
        (feature.name.clone(), Outcome { is_sure, verdict }, feature.leaf)
    });
    gather_troubles(reader, uses)
}

/// Joins the uses of each feature, given with its outcome and its column, and leaves out those that are simply read.
pub fn gather_troubles(reader: &str, uses: impl Iterator<Item = (String, Outcome, Option<usize>)>) -> Vec<Trouble> {
    let mut leaves: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (feature, outcome, leaf) in uses.filter(|(_, outcome, _)| outcome.verdict != Verdict::Reads) {
        leaves.entry((outcome, feature)).or_default().extend(leaf);
    }
    let trouble = |((outcome, feature), leaves): ((Outcome, String), BTreeSet<usize>)| Trouble {
        measured: measured(&feature, reader).1.map(str::to_owned),
        feature,
        outcome,
        leaves: leaves.into_iter().collect(),
    };
    leaves.into_iter().rev().map(trouble).collect()
}
