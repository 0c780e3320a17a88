//! The dataset's first screen.

use std::collections::{BTreeMap, HashMap};

use super::drift::drift_view;
use super::history::{clean_up_view, history_view, standing_words};
use super::partitions::partitions_view;
use super::words::NOT_RECORDED;
use crate::engine::table::{Dataset, PartFacts, Partitions, SmallFiles, Standing};
use crate::model::Format::{Count, Plain, Share, Size};
use crate::model::dataset::Aside;
use crate::model::units::{bytes, count, counted, join};
use crate::model::{Block, Place, Table, View};

const GOOD_FILE: u64 = 128 << 20;

pub fn dataset_view(dataset: &Dataset) -> View {
    let inventory = &dataset.inventory;
    let mut view = View::default();
    view.facts(totals(dataset));
    if let Some(refusal) = inventory.refusal() {
        view.push(Block::Failure(refusal.clone()));
        view.text("So no rows are counted or shown for the folder. Each of its files can still be opened as a file.");
    }
    let history = inventory.history.as_ref().and_then(|history| match history {
        Ok(history) => {
            Some(history_view(inventory.format, history, inventory.logged().and_then(|table| table.version)))
        }
        Err(error) => {
            (Some(error) != inventory.refusal()).then(|| View { blocks: vec![Block::Failure(error.clone())] })
        }
    });
    let has_rows = inventory.refusal().is_none();
    let regions = [
        ("History", history),
        ("Clean-up", inventory.logged().and_then(|table| clean_up_view(inventory, table))),
        ("Schema drift", has_rows.then(|| drift_view(dataset))),
        ("Unreadable files", (unreadable_files(dataset) > 0).then(|| unreadable_view(dataset))),
        (
            "Too many small files",
            dataset.small_files().filter(|_| has_rows).map(|small| small_files_view(dataset, small)),
        ),
        ("Files", Some(files_view(dataset))),
        ("Partitions", Partitions::of(dataset).filter(|_| has_rows).map(partitions_view)),
        ("Columns", has_rows.then(|| columns_view(dataset))),
    ];
    view.blocks
        .extend(regions.into_iter().filter_map(|(title, region)| Some(Block::Region(title.to_owned(), region?))));
    view
}

fn unreadable_files(dataset: &Dataset) -> u64 {
    (dataset.parts().len() - dataset.readable().count()) as u64
}

fn totals(dataset: &Dataset) -> Vec<(&'static str, String)> {
    let inventory = &dataset.inventory;
    let of_footers =
        |figure: fn(&PartFacts) -> u64| dataset.readable().map(|(_, facts)| figure(facts)).fold(0, u64::saturating_add);
    let live = inventory.logged().map(|table| {
        let live =
            |&(_, standing, size): &_| if let Standing::Live(rows) = standing { Some((size, rows)) } else { None };
        table.standings.iter().filter_map(live).collect::<Vec<(u64, u64)>>()
    });
    let sizes: Vec<_> = match &live {
        Some(live) => live.iter().map(|(size, _)| *size).collect(),
        None => dataset.parts().iter().map(|part| part.size).collect(),
    };
    let rows = match &live {
        Some(live) => count(live.iter().map(|(_, rows)| rows).sum()),
        None if inventory.refusal().is_some() => "Not known".to_owned(),
        None if unreadable_files(dataset) > 0 => format!("{} (incomplete)", count(of_footers(|facts| facts.rows))),
        None => count(of_footers(|facts| facts.rows)),
    };
    let mut totals = vec![
        ("Files", count(sizes.len() as u64)),
        ("Size", bytes(sizes.iter().sum())),
        ("Rows", rows),
        ("Row groups", count(of_footers(|facts| facts.groups as u64))),
        ("Unreadable", count(unreadable_files(dataset))),
        ("Set aside", aside_words(dataset)),
    ];
    if let Some(table) = inventory.logged() {
        totals.push(("Format", inventory.format.label().to_owned()));
        totals.extend(table.version.map(|version| (inventory.format.version_word(), version.to_string())));
    }
    totals
}

fn aside_words(dataset: &Dataset) -> String {
    let mut kinds: BTreeMap<Aside, u64> = BTreeMap::new();
    dataset
        .inventory
        .shelf
        .files()
        .filter_map(|(_, path)| Aside::of(path))
        .for_each(|kind| *kinds.entry(kind).or_default() += 1);
    kinds.extend(Some((Aside::NotParquet, dataset.other_files)).filter(|(_, files)| *files > 0));
    let listed = join(kinds.iter().map(|(kind, files)| format!("{} {}", count(*files), kind.label())));
    if kinds.is_empty() { "0".to_owned() } else { format!("{} ({listed})", count(kinds.values().sum())) }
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
        ("State", Plain),
        ("Size", Size),
        ("Rows", Count),
        ("Row groups", Count),
        ("Writer", Plain),
        ("Codecs", Plain),
        ("Error", Plain),
    ];
    let inventory = &dataset.inventory;
    let read: HashMap<_, _> = dataset.parts().iter().map(|part| (part.name.position, &part.facts)).collect();
    let files: Vec<_> = match inventory.logged() {
        Some(table) => {
            let state = |standing| Some(standing_words(standing, table.is_latest));
            table.standings.iter().map(|&(file, standing, size)| (file, state(standing), size)).collect()
        }
        None => dataset.parts().iter().map(|part| (part.name.position, None, part.size)).collect(),
    };
    let mut table = Table::new("Files", &columns);
    for (file, state, size) in files {
        let facts = read.get(&file).and_then(|facts| facts.as_ref().ok());
        let mut row = table.row();
        row.cell(inventory.shelf.path(file)).cell(state).cell(size);
        row.cell(facts.map(|facts| facts.rows)).cell(facts.map(|facts| facts.groups));
        row.cell(facts.map(|facts| facts.writer.as_deref().unwrap_or(NOT_RECORDED)))
            .cell(facts.map(|facts| join(&facts.codecs)));
        row.cell(read.get(&file).and_then(|facts| facts.as_ref().err()).map(|error| error.sentence()))
            .link(Place::File(file));
    }
    table.without_blank_columns_after(1).into()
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
