//! What each measured reader makes of the file.

use super::feature_words::in_words;
use super::words::paths;
use crate::engine::format::Metadata;
use crate::model::Format::Plain;
use crate::model::units::join;
use crate::model::{Outcome, Place, ReaderVerdict, Table, Verdict, View};

pub fn reader_name(key: &str) -> String {
    key.replace("pyspark", "Spark").replace("duckdb", "DuckDB")
}

pub fn outcome_words(Outcome { is_sure, verdict }: Outcome) -> &'static str {
    match (verdict, is_sure) {
        (Verdict::Reads, _) => "reads",
        (Verdict::ChangesType, true) => "changes type",
        (Verdict::ChangesType, false) => "may change type",
        (Verdict::ChangesValues, true) => "changes values",
        (Verdict::ChangesValues, false) => "may change values",
        (Verdict::Unknown, _) => "unknown",
        (Verdict::Refuses, true) => "refuses",
        (Verdict::Refuses, false) => "may refuse",
    }
}

pub fn readers_view(metadata: &Metadata, readers: &[ReaderVerdict]) -> View {
    let headers = ["Reader", "Verdict", "Depending on values", "Columns at fault"];
    let mut summary = Table::new("Readers", &headers.map(|header| (header, Plain)));
    let headers = ["Reader", "Verdict", "Feature", "Columns", "What was measured"];
    let mut details = Table::new("Reader details", &headers.map(|header| (header, Plain)));
    for reader in readers {
        let name = reader_name(&reader.reader);
        let caveats = (!reader.caveats.is_empty()).then(|| join(reader.caveats.iter().copied().map(outcome_words)));
        let verdict = outcome_words(Outcome { is_sure: true, verdict: reader.verdict });
        summary.row().cell(&name).cell(verdict).cell(caveats).cell(paths(metadata, &reader.leaves_at_fault));
        for trouble in &reader.troubles {
            let mut row = details.row();
            row.cell(&name).cell(outcome_words(trouble.outcome)).cell(in_words(&trouble.feature));
            row.cell(paths(metadata, &trouble.leaves)).cell(trouble.measured.as_deref().unwrap_or("not measured"));
            row.link(trouble.leaves.first().copied().map(Place::Column));
        }
    }
    let mut view = View::default();
    view.verdict(headline(readers)).table(summary);
    view.hint("Each feature was measured alone, on that version with default settings. Damage and invalid text are not judged here; verify the file for those.");
    if details.rows > 0 {
        view.heading("Evidence").table(details);
    }
    view
}

fn headline(readers: &[ReaderVerdict]) -> String {
    let may_refuse = |reader: &ReaderVerdict| reader.caveats.iter().any(|caveat| caveat.verdict == Verdict::Refuses);
    let sentence = |start: &str, applies: &dyn Fn(&ReaderVerdict) -> bool| {
        let names: Vec<_> =
            readers.iter().filter(|reader| applies(reader)).map(|reader| reader_name(&reader.reader)).collect();
        (!names.is_empty()).then(|| format!("{start} {}.", join(names)))
    };
    let sentences = [
        sentence("Refused by", &|reader| reader.verdict == Verdict::Refuses),
        sentence("Depending on its values, it may be refused by", &may_refuse),
        sentence("It uses something that was not measured with", &|reader| {
            reader.verdict == Verdict::Unknown && !may_refuse(reader)
        }),
    ];
    let headline = sentences.into_iter().flatten().reduce(|all, next| all + " " + &next);
    headline.unwrap_or_else(|| "No measured reader is known to refuse this file.".to_owned())
}
