//! The size trial's result: a plan that breaks no reader, and then the smallest.

use super::encoder::ZSTD_LEVEL;
use super::plan::{Choice, Planner};
use super::{code, overhead};
use crate::engine::ParquetFile;
use crate::model::Format::{Plain, Share, Size};
use crate::model::units::{bytes, counted, percent};
use crate::model::{Block, ErrorKind, InspectError, Place, Table, View};

const LISTED_FAILURES: usize = 5;

/// Whether `then` is smaller than `now` by more than an estimate may be off.
fn is_gain(then: u64, now: u64) -> bool {
    then < now - now / 50
}

pub fn tell(planner: &Planner, failures: Vec<InspectError>) -> View {
    let file = planner.file;
    let (safe, smallest) = (planner.safe(), planner.smallest());
    let [safe_size, smallest_size] = [&safe, &smallest].map(|choices| file_size(file, choices));
    let refusal = script_refusal(planner, &failures);

    let mut view = View::default();
    view.verdict(estimate(file, safe_size, failures.len()));
    view.text("This plan breaks none of the measured readers that read the file now.");
    view.blocks.extend(failures.into_iter().take(LISTED_FAILURES).map(Block::Failure));
    view.facts([("Present size", counted(file.input().size, "byte")), ("Estimated size", counted(safe_size, "byte"))]);
    view.table(sizes_table("Estimated sizes", file, &safe)).hint(coverage(planner));
    view.heading("Settings");
    match &refusal {
        Some(why) => view.text(why),
        None => view.hint("Run the script as: python rewrite.py SOURCE TARGET. It keeps the types, footer entries, row groups, sort columns, checksums, page index and bloom filters. It then compares its output with the source, and removes it if they differ."),
    };
    add_code(planner, &safe, refusal.is_none(), "", &mut view);

    if is_gain(smallest_size, safe_size) {
        view.heading("The smallest plan, for fewer readers");
        view.text(format!(
            "With newer encodings it would take about {}, which is {} of the present size.",
            bytes(smallest_size),
            percent(smallest_size, file.input().size)
        ));
        view.facts([("Smallest estimated size", counted(smallest_size, "byte"))]);
        view.text("It would break these readers:").table(planner.broken_readers(&smallest));
        view.text("Its columns:").table(sizes_table("Smallest sizes", file, &smallest));
        add_code(planner, &smallest, refusal.is_none(), ", smallest", &mut view);
    }
    view.heading("Every trial").table(all_trials(planner));
    view
}

fn present_size(file: &ParquetFile, leaf: usize) -> u64 {
    file.sizes(file.chunks_of(leaf))[0]
}

fn file_size(file: &ParquetFile, choices: &[Choice]) -> u64 {
    let sizes =
        choices.iter().enumerate().map(|(leaf, choice)| choice.size.unwrap_or_else(|| present_size(file, leaf)));
    sizes.fold(overhead::of_file(file), u64::saturating_add)
}

fn estimate(file: &ParquetFile, then: u64, untried: usize) -> String {
    let now = file.input().size;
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

fn coverage(planner: &Planner) -> String {
    let coverages = planner.trials.iter().flatten().map(|trial| trial.coverage);
    let weighed = coverages.clone().map(|coverage| coverage.weighed_bytes).sum();
    let encoded = coverages.clone().map(|coverage| coverage.encoded_bytes).sum();
    let read = match coverages.clone().any(|coverage| coverage.has_unread_groups) {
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
fn script_refusal(planner: &Planner, failures: &[InspectError]) -> Option<String> {
    let losses = planner.kept.losses(planner.file);
    let why = match () {
        () if !losses.is_empty() => format!("pyarrow cannot keep {}", losses.join("; ")),
        () if failures.iter().any(|failure| failure.kind() != ErrorKind::Limit) => "a column cannot be read".to_owned(),
        () if !planner.readers.iter().any(|reader| reader.starts_with("pyarrow")) => {
            "pyarrow refuses this file".to_owned()
        }
        () => return None,
    };
    Some(format!("No script is offered, since {why}. Give these settings to the writer that made the file."))
}

fn add_code(planner: &Planner, choices: &[Choice], has_script: bool, suffix: &str, view: &mut View) {
    if has_script {
        view.push(Block::Code(format!("pyarrow{suffix}"), code::python(planner.file, planner.kept, choices)));
    }
    view.push(Block::Code(format!("arrow-rs{suffix}"), code::rust(planner.file, choices)));
}

/// The columns that gain most come first.
fn sizes_table(title: &str, file: &ParquetFile, choices: &[Choice]) -> Table {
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
        choices.iter().enumerate().map(|(leaf, choice)| (leaf, present_size(file, leaf), choice)).collect();
    rows.sort_by_key(|(_, now, choice)| choice.size.map_or(0, |then| i128::from(then) - i128::from(*now)));
    for (leaf, now, choice) in rows {
        let mut row = table.row();
        row.cell(&file.schema.leaves[leaf].path).cell(now).cell(choice.size);
        match choice.size {
            Some(then) => row.share(then, now).cell(choice.encoding.to_string()).cell(choice.codec.to_string()),
            None => row.cell(None::<u64>).cell("not tried"),
        };
        row.link(Place::Column(leaf));
    }
    table
}

fn all_trials(planner: &Planner) -> Table {
    let columns = [("Column", Plain), ("Encoding", Plain), ("With Snappy", Size), ("With Zstandard", Size)];
    let mut table = Table::new("All trials", &columns);
    for (leaf, trial) in planner.file.schema.leaves.iter().zip(planner.trials) {
        for (encoding, [snappy, zstd]) in trial.iter().flat_map(|trial| &trial.estimates) {
            table.row().cell(&leaf.path).cell(encoding.to_string()).cell(*snappy as u64).cell(*zstd as u64);
        }
    }
    table
}
