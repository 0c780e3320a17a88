use leptos::prelude::*;
use parquet_inspector::model::{Place, Severity, units};

use super::file_panel;
use crate::ui::{alert, button};

file_panel! {
    /// The file's size, rows, columns, row groups, codecs and writer, where its footer disagrees with itself,
    /// and how many findings it has.
    FileSummary, |scope, inspector, summary| {
        let or_else = |text: String, absent: &str| if text.is_empty() { absent.to_owned() } else { text };
        let facts = [
            ("Rows", units::count(summary.rows)),
            ("Columns", units::count(summary.columns().count() as u64)),
            ("Row groups", units::count(summary.row_groups as u64)),
            ("Size", units::bytes(summary.size)),
            ("Codecs", or_else(summary.codecs.join(", "), "None")),
            ("Writer", or_else(summary.created_by.as_deref().and_then(|name| name.split(" (build").next()).unwrap_or_default().to_owned(), "Not recorded")),
        ];
        let facts = facts.map(|(label, value)| view! { <div title=format!("{label}: {value}")><dt>{label}</dt><dd>{value.clone()}</dd></div> });
        let findings = move || {
            let findings = inspector.findings().get()?;
            let class = match findings.first().map(|finding| finding.severity) {
                Some(Severity::Problem) => "pqi-badge pqi-problem",
                Some(Severity::Warning) => "pqi-badge pqi-warning",
                _ => "pqi-badge pqi-note",
            };
            let label = if findings.is_empty() { "No findings".to_owned() } else { units::counted(findings.len() as u64, "finding") };
            Some(button(label, class, move || inspector.show(Place::Findings)))
        };
        view! {
            <section class="pqi-card pqi-summary" aria-label="File summary"><dl class="pqi-facts">{facts}</dl> {findings}</section>
            {summary.problems.iter().map(|problem| alert(scope, problem, None)).collect_view()}
        }
        .into_any()
    }
}
