//! Gathers the findings and ranks them. `docs/answers.md` lists each rule with its thresholds.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::engine::profile::Profile;
use crate::engine::{ParquetFile, Result, Task};
use crate::model::{ErrorKind, Finding, InspectError, Place, Severity};

/// Bytes are sampled of this many columns, the largest first.
const SAMPLED_COLUMNS: usize = 64;

/// What the rules look at.
pub struct Evidence<'a> {
    pub file: &'a ParquetFile,
    /// Largest first.
    pub profiles: Vec<Profile>,
    /// Of the columns that a codec has not shrunk: about the share that Zstandard would leave.
    pub compressibility: HashMap<usize, f64>,
    pub categoricals: HashSet<usize>,
}

/// The fixed words of one kind of finding.
pub struct Rule {
    pub code: &'static str,
    pub title: &'static str,
    pub consequence: &'static str,
    pub fix: &'static str,
}

impl Rule {
    pub fn about_file(&self, severity: Severity, effect: u64, place: Place, evidence: String) -> Finding {
        let [code, title, consequence, fix] = [self.code, self.title, self.consequence, self.fix].map(str::to_owned);
        Finding {
            code,
            severity,
            title,
            evidence,
            consequence,
            fix,
            columns: Vec::new(),
            place,
            is_inferred: false,
            effect,
        }
    }
}

impl Evidence<'_> {
    pub fn columns(&self, is_concerned: impl Fn(&Profile) -> bool) -> Vec<&Profile> {
        self.profiles.iter().filter(|profile| is_concerned(profile)).collect()
    }

    /// One finding for all the columns, or none if there are none.
    pub fn about_columns(
        &self,
        rule: &Rule,
        columns: &[&Profile],
        severity: Severity,
        effect: u64,
        evidence: String,
    ) -> Option<Finding> {
        let paths = columns.iter().map(|profile| self.file.schema.leaves[profile.leaf].path.clone()).collect();
        Some(Finding {
            columns: paths,
            ..rule.about_file(severity, effect, Place::Column(columns.first()?.leaf), evidence)
        })
    }
}

pub fn sum(columns: &[&Profile], figure: impl Fn(&Profile) -> u64) -> u64 {
    columns.iter().fold(0, |sum, profile| sum.saturating_add(figure(profile)))
}

pub fn warning_if(matters: bool) -> Severity {
    if matters { Severity::Warning } else { Severity::Note }
}

impl ParquetFile {
    /// What is worth changing in the file, worst first.
    pub async fn findings(&self, task: &dyn Task) -> Result<Vec<Finding>> {
        let mut profiles = self.profiles(task).await?;
        profiles.sort_by_key(|profile| Reverse(profile.stored));
        let unshrunk = profiles.iter().filter(|profile| profile.is_unshrunk()).map(|profile| profile.leaf);
        let compressibility = self.compressibility(&unshrunk.take(SAMPLED_COLUMNS).collect::<Vec<_>>()).await?;
        let categoricals = self.categorical_leaves().unwrap_or_default();
        let evidence = Evidence { file: self, profiles, compressibility, categoricals };
        let mut findings: Vec<_> =
            evidence.about_storage().into_iter().chain(evidence.about_meaning()).flatten().collect();
        findings.sort_by_key(|finding| Reverse((finding.severity, finding.effect)));
        Ok(findings)
    }

    /// As [`Self::findings`], and led by the damage that was met in reading the file so far.
    pub async fn findings_so_far(&self, task: &dyn Task) -> Result<Vec<Finding>> {
        let findings = self.findings(task).await?;
        let is_news = |damage: &&Finding| findings.iter().all(|finding| finding.code != damage.code);
        Ok(self.met_damage.get().filter(is_news).cloned().into_iter().chain(findings).collect())
    }

    pub(crate) fn note_damage(&self, error: &InspectError, place: Place) {
        if error.kind() == ErrorKind::Damaged && !error.is_read_failure() {
            self.met_damage.get_or_init(|| Finding::of_damage(error, place));
        }
    }
}
