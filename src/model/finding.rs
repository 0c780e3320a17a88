use serde::{Deserialize, Serialize};

use super::{Format, Place, Table};

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Severity {
    /// Worth knowing; nothing needs doing.
    Note,
    /// Costs noticeable space or time, or may trip a reader.
    Warning,
    /// Gives wrong values or errors, or dominates the file's cost.
    Problem,
}

impl Severity {
    /// The word for it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Problem => "problem",
        }
    }
}

/// Something about a file that is worth a change, with its evidence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// A stable name, such as `dictionary_abandoned`.
    pub code: String,
    /// How much it matters.
    pub severity: Severity,
    /// What was found, in a few words.
    pub title: String,
    /// The figures behind it. They never hold a data value.
    pub evidence: String,
    /// What it costs.
    pub consequence: String,
    /// What to change.
    pub fix: String,
    /// The paths of the columns concerned, worst first.
    pub columns: Vec<String>,
    /// Where to look.
    pub place: Place,
    /// Whether it rests on a guess.
    pub is_inferred: bool,
    /// The bytes concerned, which rank findings of one severity.
    pub effect: u64,
}

impl Finding {
    /// The code of the finding that names a page which turned out to be damaged.
    pub const DAMAGED_PAGES: &str = "damaged_pages";

    /// Findings as a table, for export.
    pub fn table(findings: &[Self]) -> Table {
        let headers = ["Severity", "Code", "Finding", "Evidence", "Consequence", "Fix", "Columns", "Inferred"];
        let mut table = Table::new("Findings", &headers.map(|header| (header, Format::Plain)));
        for finding in findings {
            let mut row = table.row();
            row.cell(finding.severity.label()).cell(&finding.code).cell(&finding.title).cell(&finding.evidence);
            row.cell(&finding.consequence)
                .cell(&finding.fix)
                .cell(finding.columns.join(", "))
                .cell(finding.is_inferred);
        }
        table
    }
}
