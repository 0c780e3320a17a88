//! Two files side by side.

use super::drift::change_words;
use super::words::{NOT_RECORDED, end_words};
use crate::engine::format::Metadata;
use crate::engine::table::{Aspect, Contrast, FooterComparison, JoinedTable, Reading};
use crate::model::Format::Plain;
use crate::model::units::{count, counted};
use crate::model::{Block, Table, View};

const BOUND_CHARS: usize = 300;

pub fn footers_view(files: [&Metadata; 2]) -> View {
    let FooterComparison { meaning, storage, noise } = FooterComparison::of(files);
    let mut view = View::default();
    view.verdict(match meaning.all().len() as u64 {
        0 => "No difference of meaning shows in the footers.".to_owned(),
        found => format!("{} of meaning.", counted(found, "difference")),
    });
    view.facts([("First file", files[0].name().to_owned()), ("Second file", files[1].name().to_owned())]);
    view.text("Equal statistics do not prove equal rows.");
    for (title, contrasts) in [("Meaning", meaning), ("Storage", storage), ("Writer noise", noise)] {
        view.push(Block::Region(title.to_owned(), contrasts_view(title, contrasts.all())));
    }
    view
}

pub fn tables_view(names: &[String; 2], tables: &[JoinedTable; 2]) -> View {
    let FooterComparison { meaning, storage, .. } = FooterComparison::of_tables(tables);
    let mut view = View::default();
    view.facts([("First", names[0].clone()), ("Second", names[1].clone())]);
    for (title, contrasts) in [("Meaning", meaning), ("Storage", storage)] {
        view.push(Block::Region(title.to_owned(), contrasts_view(title, contrasts.all())));
    }
    view
}

fn contrasts_view(title: &str, contrasts: &[Contrast]) -> View {
    if contrasts.is_empty() {
        return View { blocks: vec![Block::Text("Nothing of this kind differs.".to_owned())] };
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
        Aspect::Files => "files",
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
