use leptos::prelude::*;
use parquet_inspector::model::{Place, Severity, Summary, units};

use super::rows_panel;
use crate::ui::{alert, button, fact_list};

fn facts(summary: &Summary) -> Vec<(String, String)> {
    let or_else = |text: String, absent: &str| if text.is_empty() { absent.to_owned() } else { text };
    let caveat = if summary.incompleteness().is_some() { " (incomplete)" } else { "" };
    let mut facts = vec![
        ("Rows", units::count(summary.rows) + caveat),
        ("Columns", units::count(summary.columns().count() as u64)),
    ];
    let size = ("Size", units::bytes(summary.size));
    if let Some(table) = summary.table() {
        facts.extend([("Files", units::count(table.files)), size, ("Format", table.format.label().to_owned())]);
        let age = if table.is_latest { "" } else { " (not the latest)" };
        facts.extend(table.version.map(|version| (table.format.version_word(), format!("{version}{age}"))));
    } else {
        let writer = summary.created_by.as_deref().and_then(|name| name.split(" (build").next()).unwrap_or_default();
        facts.extend([
            ("Row groups", units::count(summary.row_groups as u64)),
            size,
            ("Codecs", or_else(summary.codecs.join(", "), "None")),
            ("Writer", or_else(writer.to_owned(), "Not recorded")),
        ]);
    }
    facts.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()
}

rows_panel! {
    /// The file's size, rows, columns, row groups, codecs and writer, where its footer disagrees with itself,
    /// and how many findings it has. Of a table, its live rows, files and size, and its version.
    FileSummary, |scope, inspector, summary| {
        let problems = summary.incompleteness().map_or_else(|| summary.problems.clone(), |error| vec![error]);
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
            <section class="pqi-card pqi-summary" aria-label="File summary">{fact_list(facts(summary))} {findings}</section>
            {problems.iter().map(|problem| alert(scope, problem, None)).collect_view()}
        }
        .into_any()
    }
}
