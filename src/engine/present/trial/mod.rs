//! The size trial's result: a plan that breaks no reader, and then the smallest.

mod code;

use super::feature_words::in_words;
use super::readers::{outcome_words, reader_name};
use super::words::paths;
use crate::engine::analysis::{Choice, Loss, Lost, Plan, SizeTrial, ZSTD_LEVEL};
use crate::engine::format::{Metadata, Schema};
use crate::model::Format::{Plain, Share, Size};
use crate::model::units::{bytes, counted, join, percent};
use crate::model::{Block, ErrorKind, Place, Table, View};

const LISTED_FAILURES: usize = 5;
const NAMED_COLUMNS: usize = 8;
/// An estimate may be off by this part, which is 2%.
const MARGIN: u64 = 50;

/// Whether `then` is smaller than `now` by more than an estimate may be off.
fn is_gain(then: u64, now: u64) -> bool {
    then < now - now / MARGIN
}

pub fn trial_view(metadata: &Metadata, trial: &SizeTrial) -> View {
    let SizeTrial { safe, smallest, failures, .. } = trial;
    let refusal = script_refusal(metadata, trial);

    let mut view = View::default();
    view.verdict(estimate(metadata, safe.size, failures.len()));
    view.text("This plan breaks none of the measured readers that read the file now.");
    view.blocks.extend(failures.iter().take(LISTED_FAILURES).cloned().map(Block::Failure));
    view.facts([
        ("Present size", counted(metadata.file_size(), "byte")),
        ("Estimated size", counted(safe.size, "byte")),
    ]);
    view.table(sizes_table("Estimated sizes", metadata, &safe.choices)).hint(about_sampling(trial));
    view.heading("Settings");
    match &refusal {
        Some(why) => view.text(why),
        None => view.text("Run the script as: python rewrite.py SOURCE TARGET. It keeps the types, footer entries, row groups, sort columns, checksums, page index and bloom filters. It then compares its output with the source, and removes it if they differ."),
    };
    let add_code = |plan: &Plan, suffix: &str, view: &mut View| {
        if refusal.is_none() {
            view.push(Block::Code(format!("pyarrow{suffix}"), code::python(metadata, &trial.kept, &plan.choices)));
        }
        view.push(Block::Code(format!("arrow-rs{suffix}"), code::rust(metadata, &plan.choices)));
    };
    add_code(safe, "", &mut view);

    if is_gain(smallest.size, safe.size) {
        view.heading("The smallest plan, for fewer readers");
        view.text(format!(
            "With newer encodings it would take about {}, which is {} of the present size.",
            bytes(smallest.size),
            percent(smallest.size, metadata.file_size())
        ));
        view.facts([("Smallest estimated size", counted(smallest.size, "byte"))]);
        view.text("It would break these readers:").table(broken_readers(metadata, smallest));
        view.text("Its columns:").table(sizes_table("Smallest sizes", metadata, &smallest.choices));
        add_code(smallest, ", smallest", &mut view);
    }
    view.heading("Every trial").table(all_trials(metadata, trial));
    view
}

fn present_size(metadata: &Metadata, leaf: usize) -> u64 {
    metadata.sizes(metadata.chunks_of(leaf)).stored
}

fn estimate(metadata: &Metadata, then: u64, untried: usize) -> String {
    let now = metadata.file_size();
    let estimate = match is_gain(then, now) || untried > 0 {
        true => {
            format!("Estimate: about {}, which is {} of the present {}.", bytes(then), percent(then, now), bytes(now))
        }
        false => {
            format!("Estimate: about {}, so these settings gain nothing on the present {}.", bytes(then), bytes(now))
        }
    };
    match untried {
        0 => estimate,
        _ => format!(
            "{estimate} It keeps the present size of {} that could not be tried.",
            counted(untried as u64, "column")
        ),
    }
}

fn about_sampling(trial: &SizeTrial) -> String {
    let samplings = trial.trials.iter().flatten().map(|trial| trial.sampling);
    let weighed = samplings.clone().map(|sampling| sampling.weighed_bytes).sum();
    let encoded = samplings.clone().map(|sampling| sampling.encoded_bytes).sum();
    let read = match samplings.clone().any(|sampling| sampling.has_unread_groups) {
        true => format!("Some row groups of each column were decoded, to {}", bytes(weighed)),
        false => format!("All rows were decoded, to {}", bytes(weighed)),
    };
    format!(
        "{read}, and {} of that was encoded again, with Zstandard at level {ZSTD_LEVEL}. An estimate includes the column's part of the footer and its indexes.",
        if encoded == weighed {
            "all".to_owned()
        } else {
            format!("a sample of {} ({})", bytes(encoded), percent(encoded, weighed))
        }
    )
}

/// Why no script is offered, if none is.
fn script_refusal(metadata: &Metadata, trial: &SizeTrial) -> Option<String> {
    let losses: Vec<_> = trial.kept.losses(metadata).iter().map(|loss| loss_words(metadata.schema(), loss)).collect();
    let why = match () {
        () if !losses.is_empty() => format!("pyarrow cannot keep {}", losses.join("; ")),
        () if trial.failures.iter().any(|failure| failure.kind() != ErrorKind::Limit) => {
            "a column cannot be read".to_owned()
        }
        () if !trial.is_read_by_pyarrow => "pyarrow refuses this file".to_owned(),
        () => return None,
    };
    Some(format!("No script is offered, since {why}. Give these settings to the writer that made the file."))
}

fn loss_words(schema: &Schema, loss: &Loss) -> String {
    let what = match loss.what {
        Lost::LogicalType => "the logical type",
        Lost::Layout => "the layout",
        Lost::LocalTime => "the local time, beside times in UTC,",
        Lost::Int64Timestamps => "the INT64 timestamps, beside INT96 ones,",
        Lost::OldAnnotation => "the old annotation",
        Lost::BloomFilters => "the bloom filters",
        Lost::DifferingSortColumns => "sort columns that differ between row groups",
        Lost::GiantGroups => "row groups of over 64 million rows",
        Lost::RepeatedKeys => "footer entries that share a key",
        Lost::Encryption => "the encryption",
    };
    let paths = loss.nodes.iter().take(NAMED_COLUMNS).map(|node| format!("“{}”", schema.names(*node).join(".")));
    if loss.nodes.is_empty() { what.to_owned() } else { format!("{what} of {}", join(paths)) }
}

fn broken_readers(metadata: &Metadata, plan: &Plan) -> Table {
    let headers = ["Reader", "Verdict", "Feature", "Columns"].map(|header| (header, Plain));
    let mut table = Table::new("Readers that it would break", &headers);
    for (reader, trouble) in &plan.broken_readers {
        let mut row = table.row();
        row.cell(reader_name(reader)).cell(outcome_words(trouble.outcome));
        row.cell(in_words(&trouble.feature)).cell(paths(metadata, &trouble.leaves));
    }
    table
}

/// The columns that gain most come first.
fn sizes_table(title: &str, metadata: &Metadata, choices: &[Choice]) -> Table {
    let columns = [
        ("Column", Plain),
        ("Now", Size),
        ("Estimate", Size),
        ("Of the present size", Share),
        ("Encoding", Plain),
        ("Codec", Plain),
    ];
    let mut table = Table::new(title, &columns);
    let mut rows: Vec<_> =
        choices.iter().enumerate().map(|(leaf, choice)| (leaf, present_size(metadata, leaf), choice)).collect();
    rows.sort_by_key(|(_, now, choice)| choice.size.map_or(0, |then| i128::from(then) - i128::from(*now)));
    for (leaf, now, choice) in rows {
        let mut row = table.row();
        row.cell(&metadata.leaf(leaf).path).cell(now).cell(choice.size);
        match choice.size {
            Some(then) => row.share(then, now).cell(choice.encoding.to_string()).cell(choice.codec.to_string()),
            None => row.cell(None::<u64>).cell("not tried"),
        };
        row.link(Place::Column(leaf));
    }
    table
}

fn all_trials(metadata: &Metadata, trial: &SizeTrial) -> Table {
    let columns = [("Column", Plain), ("Encoding", Plain), ("With Snappy", Size), ("With Zstandard", Size)];
    let mut table = Table::new("All trials", &columns);
    for (leaf, trial) in metadata.leaves().iter().zip(&trial.trials) {
        for (encoding, [snappy, zstd]) in trial.iter().flat_map(|trial| &trial.estimates) {
            table.row().cell(&leaf.path).cell(encoding.to_string()).cell(*snappy as u64).cell(*zstd as u64);
        }
    }
    table
}
