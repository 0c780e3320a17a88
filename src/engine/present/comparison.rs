//! Two files side by side.

use super::drift::change_words;
use super::words::{NOT_RECORDED, end_words};
use crate::engine::format::Metadata;
use crate::engine::io::length;
use crate::engine::table::{Aspect, Contrast, FooterComparison, MOST_COMPARED_COLUMNS, Reading, RowComparison};
use crate::model::Format::Plain;
use crate::model::units::{count, counted};
use crate::model::{Block, Column, Table, View};

const BOUND_CHARS: usize = 300;

pub fn footers_view(files: [&Metadata; 2]) -> View {
    let FooterComparison { meaning, storage, noise } = FooterComparison::of(files);
    let mut view = View::default();
    view.verdict(match meaning.all().len() as u64 {
        0 => "No difference of meaning shows in the footers.".to_owned(),
        found => format!("{} of meaning.", counted(found, "difference")),
    });
    view.facts([("First file", files[0].name().to_owned()), ("Second file", files[1].name().to_owned())]);
    view.text("Equal statistics do not prove equal rows. Compare the rows below.");
    for (title, contrasts) in [("Meaning", meaning), ("Storage", storage), ("Writer noise", noise)] {
        view.push(Block::Region(title.to_owned(), contrasts_view(title, contrasts.all())));
    }
    view
}

fn contrasts_view(title: &str, contrasts: &[Contrast]) -> View {
    if contrasts.is_empty() {
        return View { blocks: vec![Block::Text("No differences.".to_owned())] };
    }
    let mut table =
        Table::new(title, &["Column", "Difference", "First file", "Second file"].map(|header| (header, Plain)));
    for Contrast { column, aspect, sides } in contrasts {
        let [first, second] = sides.each_ref().map(reading_words);
        table.row().cell(column.as_deref().unwrap_or("(file)")).cell(aspect_words(aspect)).cell(first).cell(second);
    }
    table.into()
}

fn aspect_words(aspect: &Aspect) -> String {
    let words = match aspect {
        Aspect::Rows => "row count",
        Aspect::Bytes => "bytes",
        Aspect::RowGroups => "row groups",
        Aspect::Writer => "writer",
        Aspect::FormatVersion => "format version",
        Aspect::RootName => "name of the schema's root",
        Aspect::Entry(key) => return format!("metadata “{key}”"),
        Aspect::Schema(change) => change_words(*change),
        Aspect::Nulls => "null count",
        Aspect::Bound { end, may_be_truncated: false } => end_words(*end),
        Aspect::Bound { end, .. } => return format!("{}, which may be truncated", end_words(*end)),
        Aspect::CompressedBytes => "compressed bytes",
        Aspect::Codec => "codec",
        Aspect::Encodings => "encodings",
        Aspect::Statistics => "statistics",
        Aspect::PageIndex => "page index",
        Aspect::BloomFilter => "bloom filter",
        Aspect::TypeSpelling => "the same type, spelled another way",
        Aspect::InnerNames => "names of the inner levels",
    };
    words.to_owned()
}

fn reading_words(reading: &Reading) -> String {
    match reading {
        Reading::Count(number) => count(*number),
        Reading::Name(name) => name.clone(),
        Reading::NotRecorded => NOT_RECORDED.to_owned(),
        Reading::Absent => "absent".to_owned(),
        Reading::Entry { bytes, is_changed } => {
            counted(*bytes, "byte") + if *is_changed { ", other content" } else { "" }
        }
        Reading::Value(value) => value.cell().brief(BOUND_CHARS),
        Reading::InNoGroup => "no".to_owned(),
        Reading::InSomeGroups => "in some groups".to_owned(),
        Reading::InAllGroups => "yes".to_owned(),
    }
}

pub fn rows_view(comparison: RowComparison) -> View {
    let RowComparison { rows, pairs, has_more_columns } = comparison;
    let mut view = View::default();
    let title = "Rows side by side".to_owned();
    let mut table = Table { title, rows: length(&rows) as usize, first_row: Some(rows.start), ..Table::default() };
    let changed: usize = pairs.iter().map(|[first, _]| first.marked.len()).sum();
    let compared = pairs.iter().filter(|pair| pair.iter().all(|column| column.failure.is_none())).count();
    for (column, side) in pairs.into_iter().flat_map(|pair| pair.into_iter().zip(["first", "second"])) {
        view.blocks.extend(column.failure.clone().map(Block::Failure));
        table.columns.push(Column { name: format!("{} ({side})", column.name), ..column });
    }
    let outcome = match changed as u64 {
        0 => "no cell differs".to_owned(),
        1 => "1 cell differs".to_owned(),
        many => format!("{} cells differ", count(many)),
    };
    let columns = counted(compared as u64, "shared column");
    view.verdict(format!("In rows {} to {} of {columns}, {outcome}.", count(rows.start), count(rows.end - 1)));
    view.table(table);
    if has_more_columns {
        view.text(format!("Only the first {MOST_COMPARED_COLUMNS} shared columns are compared."));
    }
    view
}
