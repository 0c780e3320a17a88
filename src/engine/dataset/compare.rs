//! Sorts the differences between two footers into meaning, storage and writer noise.

use std::collections::{BTreeMap, BTreeSet};

use super::compare_rows::same_scalar;
use super::outline::{Change, Outline};
use crate::engine::ParquetFile;
use crate::engine::order::Order;
use crate::engine::profile::join;
use crate::engine::spell::{Spelled, text_or_bytes};
use crate::model::Format::Plain;
use crate::model::units::{count, counted};
use crate::model::{Block, Table, View};

const WHOLE_FILE: &str = "(file)";

struct Differences(Table);

impl Differences {
    fn new(title: &str) -> Self {
        Self(Table::new(title, &["Column", "Difference", "First file", "Second file"].map(|header| (header, Plain))))
    }

    /// Lists the two sides if they are not the same.
    fn note(&mut self, column: &str, what: &str, [first, second]: [String; 2]) {
        if first != second {
            self.0.row().cell(column).cell(what).cell(first).cell(second);
        }
    }
}

pub fn compare(files: &[ParquetFile; 2]) -> View {
    let both = |describe: &dyn Fn(&ParquetFile) -> String| files.each_ref().map(describe);
    let [mut meaning, mut storage, mut noise] = ["Meaning", "Storage", "Writer noise"].map(Differences::new);
    let [first, second] = files.each_ref().map(|file| Outline::of(&file.schema));
    meaning.note(WHOLE_FILE, "row count", both(&|file| count(file.rows())));
    storage.note(WHOLE_FILE, "bytes", both(&|file| count(file.input().size)));
    storage.note(WHOLE_FILE, "row groups", both(&|file| count(file.groups() as u64)));
    noise.note(WHOLE_FILE, "writer", both(&|file| file.created_by().unwrap_or("Not recorded".to_owned())));
    noise.note(WHOLE_FILE, "format version", both(&|file| file.outline.file_metadata().version().to_string()));
    noise.note(WHOLE_FILE, "name of the schema's root", both(&|file| file.schema.nodes[0].name.clone()));
    let mut entries: BTreeMap<&[u8], [Option<&[u8]>; 2]> = BTreeMap::new();
    for (side, file) in files.iter().enumerate() {
        for entry in &file.extras.entries {
            entries.entry(&entry.key).or_default()[side].get_or_insert(entry.value.as_deref().unwrap_or_default());
        }
    }
    for (key, [a, b]) in entries {
        let describe = |value: Option<&[u8]>, other| {
            value.map_or("absent".to_owned(), |value| counted(value.len() as u64, "byte") + other)
        };
        noise.note(
            WHOLE_FILE,
            &format!("metadata “{}”", text_or_bytes(key)),
            [describe(a, ""), describe(b, if a.is_some() && a != b { ", other content" } else { "" })],
        );
    }
    for difference in first.differences(&second) {
        // Some writers make every column optional. Real nulls show in the null counts.
        let list = if difference.change == Change::Nullability { &mut noise } else { &mut meaning };
        list.note(&difference.path, difference.change.label(), difference.sides);
    }
    for (path, leaves) in first.shared_leaves(&second) {
        let sides = [0, 1].map(|side| (&files[side], leaves[side]));
        compare_values(path, sides, &mut meaning, &mut noise);
        compare_storage(path, sides, &mut storage);
        compare_spelling(path, sides, &mut noise);
    }

    let mut view = View::default();
    view.verdict(match meaning.0.rows as u64 {
        0 => "No difference of meaning shows in the footers.".to_owned(),
        found => format!("{} of meaning.", counted(found, "difference")),
    });
    view.facts([("First file", files[0].name.clone()), ("Second file", files[1].name.clone())]);
    view.hint("Equal statistics do not prove equal rows. Compare the rows below.");
    for Differences(table) in [meaning, storage, noise] {
        let title = table.title.clone();
        view.push(Block::Region(
            title,
            if table.rows == 0 {
                View { blocks: vec![Block::Text("No differences.".to_owned())] }
            } else {
                table.into()
            },
        ));
    }
    view
}

/// A file, and one of its stored columns.
type Side<'a> = (&'a ParquetFile, usize);

fn compare_values(path: &str, sides: [Side; 2], meaning: &mut Differences, noise: &mut Differences) {
    let leaves = sides.map(|(file, leaf)| &file.schema.leaves[leaf]);
    // In a repeated column, writers differ on whether missing and empty lists count as nulls.
    if leaves.iter().all(|leaf| leaf.max_repetition == 0)
        && let [Some(a), Some(b)] = sides
            .map(|(file, leaf)| file.chunks_of(leaf).try_fold(0u64, |sum, id| sum.checked_add(file.null_count(id)?)))
    {
        meaning.note(path, "null count", [a, b].map(count));
    }
    let [Some(a), Some(b)] = sides.map(|(file, leaf)| file.column_range(leaf)) else { return };
    for (end, name, bounds) in [(0, "minimum", [&a.min, &b.min]), (1, "maximum", [&a.max, &b.max])] {
        let [Some(first), Some(second)] = bounds else { continue };
        let values = [Spelled(&leaves[0].kind, first), Spelled(&leaves[1].kind, second)];
        let cells = values.map(Spelled::cells);
        if !same_scalar([cells[0].get(0), cells[1].get(0)], values.map(|value| value.0)) {
            let may_be_cut = leaves.iter().all(|leaf| leaf.kind.order() == Some(Order::Bytes))
                && (a.exact[end] != Some(true) && is_cut_from(first, second, end == 1)
                    || b.exact[end] != Some(true) && is_cut_from(second, first, end == 1));
            let [first, second] = cells.each_ref().map(|cells| cells.get(0).brief(300));
            let (list, name) = if !may_be_cut {
                (&mut *meaning, name.to_owned())
            } else {
                (&mut *noise, format!("{name}, which may be truncated"))
            };
            list.0.row().cell(path).cell(name).cell(first).cell(second);
        }
    }
}

/// Whether truncating `whole` could give `bound`. A maximum is then raised by one, so that it stays a bound.
fn is_cut_from(bound: &[u8], whole: &[u8], is_maximum: bool) -> bool {
    match bound.iter().zip(whole).find(|(cut, real)| cut != real) {
        Some((cut, real)) => is_maximum && bound.len() <= whole.len() && real.checked_add(1) == Some(*cut),
        None => !is_maximum && bound.len() < whole.len(),
    }
}

fn compare_storage(path: &str, sides: [Side; 2], storage: &mut Differences) {
    let presence = |has: fn(&parquet::file::metadata::ColumnChunkMetaData) -> bool| {
        sides.map(|(file, leaf)| match file.chunks_of(leaf).filter(|id| has(file.detailed(*id))).count() {
            0 => "no".to_owned(),
            groups if groups == file.groups() => "yes".to_owned(),
            _ => "in some groups".to_owned(),
        })
    };
    storage.note(path, "compressed bytes", sides.map(|(file, leaf)| count(file.sizes(file.chunks_of(leaf))[0])));
    storage.note(path, "codec", sides.map(|(file, leaf)| file.codecs(file.chunks_of(leaf)).join(", ")));
    storage.note(
        path,
        "encodings",
        sides.map(|(file, leaf)| {
            join(file.chunks_of(leaf).flat_map(|id| file.chunk(id).encodings()).collect::<BTreeSet<_>>())
        }),
    );
    storage.note(
        path,
        "statistics",
        presence(|chunk| chunk.statistics().is_some_and(|found| found.min_bytes_opt().is_some())),
    );
    storage.note(path, "page index", presence(|chunk| chunk.offset_index_offset().is_some()));
    storage.note(path, "bloom filter", presence(|chunk| chunk.bloom_filter_offset().is_some()));
}

fn compare_spelling(path: &str, sides: [Side; 2], noise: &mut Differences) {
    let leaves = sides.map(|(file, leaf)| &file.schema.leaves[leaf]);
    if leaves[0].kind.label() == leaves[1].kind.label() {
        let spelling = |leaf: &crate::engine::schema::Leaf| {
            leaf.kind.annotation.message_label().map_or(String::new(), |label| label + " on ")
                + &leaf.kind.physical_label()
        };
        noise.note(path, "the same type, spelled another way", leaves.map(spelling));
    }
    if !leaves[0].path.eq_ignore_ascii_case(&leaves[1].path) {
        noise.note(path, "names of the inner levels", leaves.map(|leaf| leaf.path.clone()));
    }
}
