//! The dataset's first screen.

use std::collections::BTreeMap;

use super::drift::drift_view;
use super::partitions::partitions_view;
use super::words::NOT_RECORDED;
use crate::engine::table::{Dataset, PartFacts, Partitions, SmallFiles};
use crate::model::Format::{Count, Plain, Share, Size};
use crate::model::dataset::Aside;
use crate::model::units::{bytes, count, counted, join};
use crate::model::{Block, Place, Table, View};

const GOOD_FILE: u64 = 128 << 20;

/// `aside` has the paths of the files that were not read.
pub fn dataset_view(dataset: &Dataset, aside: &[String]) -> View {
    let total = |figure: fn(&PartFacts) -> u64| {
        dataset.readable().fold(0, |sum: u64, (_, facts)| sum.saturating_add(figure(facts)))
    };
    let mut kinds: BTreeMap<Aside, u64> = BTreeMap::new();
    aside.iter().filter_map(|path| Aside::of(path)).for_each(|kind| *kinds.entry(kind).or_default() += 1);
    let unreadable = dataset.parts().len() - dataset.readable().count();
    let listed = join(kinds.iter().map(|(kind, files)| format!("{} {}", count(*files), kind.label())));
    let mut view = View::default();
    view.facts([
        ("Files", count(dataset.parts().len() as u64)),
        ("Size", bytes(dataset.parts().iter().map(|part| part.size).sum())),
        ("Rows", count(total(|facts| facts.rows))),
        ("Row groups", count(total(|facts| facts.groups as u64))),
        ("Unreadable", count(unreadable as u64)),
        (
            "Set aside",
            if aside.is_empty() { "0".to_owned() } else { format!("{} ({listed})", count(aside.len() as u64)) },
        ),
    ]);
    for (_, format) in [(Aside::DeltaLog, "a Delta"), (Aside::IcebergLog, "an Iceberg")]
        .iter()
        .filter(|(kind, _)| kinds.contains_key(kind))
    {
        view.text(format!("This is {format} table. Its log is not applied, so the totals may include removed files."));
    }
    let regions = [
        ("Schema drift", Some(drift_view(dataset))),
        ("Unreadable files", (unreadable > 0).then(|| unreadable_view(dataset))),
        ("Too many small files", dataset.small_files().map(|small| small_files_view(dataset, small))),
        ("Files", Some(files_view(dataset))),
        ("Partitions", Partitions::of(dataset).map(partitions_view)),
        ("Columns", Some(columns_view(dataset))),
    ];
    view.blocks
        .extend(regions.into_iter().filter_map(|(title, region)| Some(Block::Region(title.to_owned(), region?))));
    view
}

fn unreadable_view(dataset: &Dataset) -> View {
    let mut table = Table::new("Unreadable files", &[("Path", Plain), ("Kind", Plain), ("Error", Plain)]);
    for (part, error) in dataset.parts().iter().filter_map(|part| Some((part, part.facts.as_ref().err()?))) {
        table
            .row()
            .cell(&part.name.path)
            .cell(error.kind().title())
            .cell(error.sentence())
            .link(Place::File(part.name.position));
    }
    table.into()
}

fn small_files_view(dataset: &Dataset, small: SmallFiles) -> View {
    let mut view = View::default();
    view.verdict(format!(
        "{} of {} are under {}; they hold {} together.",
        count(small.files),
        counted(dataset.readable().count() as u64, "file"),
        bytes(small.limit),
        bytes(small.bytes)
    ));
    view.text(format!(
        "Each file costs a listing, a request and a footer before any row. Compacted to {} each, they would make {}; coarser partitions help too.",
        bytes(GOOD_FILE),
        counted(small.bytes.div_ceil(GOOD_FILE), "file")
    ));
    view
}

fn files_view(dataset: &Dataset) -> View {
    let columns = [
        ("Path", Plain),
        ("Size", Size),
        ("Rows", Count),
        ("Row groups", Count),
        ("Writer", Plain),
        ("Codecs", Plain),
        ("Error", Plain),
    ];
    let mut table = Table::new("Files", &columns);
    for part in dataset.parts() {
        let facts = part.facts.as_ref().ok();
        let mut row = table.row();
        row.cell(&part.name.path)
            .cell(part.size)
            .cell(facts.map(|facts| facts.rows))
            .cell(facts.map(|facts| facts.groups));
        row.cell(facts.map(|facts| facts.writer.as_deref().unwrap_or(NOT_RECORDED)))
            .cell(facts.map(|facts| join(&facts.codecs)));
        row.cell(part.facts.as_ref().err().map(|error| error.sentence())).link(Place::File(part.name.position));
    }
    table.without_blank_columns_after(6).into()
}

fn columns_view(dataset: &Dataset) -> View {
    let ranked = dataset.columns();
    let columns = [
        ("Column", Plain),
        ("Share of bytes", Share),
        ("Compressed", Size),
        ("Uncompressed", Size),
        ("Files", Count),
        ("Codecs", Plain),
        ("Declared encodings", Plain),
    ];
    let mut table = Table::new("Dataset columns", &columns);
    let all = ranked.iter().fold(0, |sum: u64, (_, totals)| sum.saturating_add(totals.stored));
    for (path, totals) in ranked {
        let mut row = table.row();
        row.cell(path)
            .share(totals.stored, all)
            .cell(totals.stored)
            .cell(totals.raw)
            .cell(totals.files)
            .cell(join(&totals.codecs))
            .cell(join(&totals.encodings));
    }
    table.into()
}
