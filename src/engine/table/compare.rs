//! Sorts the differences between two footers into meaning, storage and writer noise.

use std::collections::{BTreeMap, BTreeSet};

use parquet::file::metadata::ColumnChunkMetaData;

use super::joined::JoinedTable;
use super::outline::{Change, Difference, Outline};
use crate::engine::format::{Bounds, Leaf, Metadata};
use crate::engine::scan::Relation;
use crate::engine::value::{Exactly, Order, Ordered, Spelled, Trust};
use crate::model::units::join;
use crate::model::{End, OwnedCell, text_or_bytes};

/// One way in which two files differ.
pub struct Contrast {
    /// `None` for the whole file.
    pub column: Option<String>,
    pub aspect: Aspect,
    /// What each file has.
    pub sides: [Reading; 2],
}

pub enum Aspect {
    Rows,
    Bytes,
    Files,
    RowGroups,
    Writer,
    FormatVersion,
    RootName,
    /// The key/value entry with this key.
    Entry(String),
    Schema(Change),
    Nulls,
    Bound {
        end: End,
        may_be_truncated: bool,
    },
    CompressedBytes,
    Codec,
    Encodings,
    Statistics,
    PageIndex,
    BloomFilter,
    TypeSpelling,
    InnerNames,
}

/// What one file has of an aspect.
#[derive(PartialEq)]
pub enum Reading {
    Count(u64),
    Name(String),
    NotRecorded,
    Absent,
    Entry { bytes: u64, is_changed: bool },
    Value(OwnedCell),
    InNoGroup,
    InSomeGroups,
    InAllGroups,
}

#[derive(Default)]
pub struct Contrasts(Vec<Contrast>);

impl Contrasts {
    /// Lists the two sides if they are not the same.
    fn note(&mut self, column: Option<&str>, aspect: Aspect, sides: [Reading; 2]) {
        if sides[0] != sides[1] {
            self.add(column, aspect, sides);
        }
    }

    fn add(&mut self, column: Option<&str>, aspect: Aspect, sides: [Reading; 2]) {
        self.0.push(Contrast { column: column.map(str::to_owned), aspect, sides });
    }

    pub fn all(&self) -> &[Contrast] {
        &self.0
    }
}

#[derive(Default)]
pub struct FooterComparison {
    pub meaning: Contrasts,
    pub storage: Contrasts,
    pub noise: Contrasts,
}

/// A file, and one of its stored columns.
type Side<'a> = (&'a Metadata, usize);

impl FooterComparison {
    pub fn of(files: [&Metadata; 2]) -> Self {
        let mut comparison = Self::default();
        comparison.compare_totals(files);
        comparison.compare_entries(files);
        let [first, second] = files.map(|file| Outline::of(file.schema()));
        comparison.compare_schemas(&first, &second);
        for (path, leaves) in first.shared_leaves(&second) {
            let sides = [0, 1].map(|side| (files[side], leaves[side]));
            comparison.compare_nulls(path, sides);
            comparison.compare_bounds(path, sides);
            comparison.compare_storage(path, sides);
            comparison.compare_spelling(path, sides.map(|(file, leaf)| file.leaf(leaf)));
        }
        comparison
    }

    /// As far as is known without reading a footer.
    pub fn of_tables(tables: &[JoinedTable; 2]) -> Self {
        let mut comparison = Self::default();
        let counts = |count: fn(&JoinedTable) -> u64| tables.each_ref().map(count).map(Reading::Count);
        comparison.meaning.note(None, Aspect::Rows, counts(Relation::rows));
        comparison.storage.note(None, Aspect::Bytes, counts(JoinedTable::size));
        comparison.storage.note(None, Aspect::Files, counts(|table| table.parts().len() as u64));
        comparison.compare_schemas(&Outline::of(tables[0].schema()), &Outline::of(tables[1].schema()));
        comparison
    }

    fn compare_schemas(&mut self, first: &Outline, second: &Outline) {
        for Difference { path, change, sides } in first.differences(second) {
            // Some writers make every column optional. Real nulls show in the null counts.
            let list = if change == Change::Nullability { &mut self.noise } else { &mut self.meaning };
            list.note(Some(&path), Aspect::Schema(change), sides.map(Reading::Name));
        }
    }

    fn compare_totals(&mut self, files: [&Metadata; 2]) {
        use Reading::{Count, Name, NotRecorded};
        self.meaning.note(None, Aspect::Rows, files.map(|file| Count(file.rows())));
        self.storage.note(None, Aspect::Bytes, files.map(|file| Count(file.file_size())));
        self.storage.note(None, Aspect::RowGroups, files.map(|file| Count(file.groups() as u64)));
        self.noise.note(None, Aspect::Writer, files.map(|file| file.created_by().map_or(NotRecorded, Name)));
        self.noise.note(None, Aspect::FormatVersion, files.map(|file| Name(file.format_version().to_string())));
        self.noise.note(None, Aspect::RootName, files.map(|file| Name(file.schema().nodes[0].name.clone())));
    }

    fn compare_entries(&mut self, files: [&Metadata; 2]) {
        let mut entries: BTreeMap<&[u8], [Option<&[u8]>; 2]> = BTreeMap::new();
        for (side, file) in files.iter().enumerate() {
            for entry in file.entries() {
                entries.entry(&entry.key).or_default()[side].get_or_insert(entry.value.as_deref().unwrap_or_default());
            }
        }
        let reading = |value: Option<&[u8]>, is_changed| {
            value.map_or(Reading::Absent, |value| Reading::Entry { bytes: value.len() as u64, is_changed })
        };
        for (key, [first, second]) in entries {
            let sides = [reading(first, false), reading(second, first.is_some() && first != second)];
            self.noise.note(None, Aspect::Entry(text_or_bytes(key).into_owned()), sides);
        }
    }

    /// In a repeated column, writers differ on whether missing and empty lists count as nulls.
    fn compare_nulls(&mut self, path: &str, sides: [Side; 2]) {
        let nulls =
            |(file, leaf): Side| file.total(leaf, Metadata::null_count).filter(|_| file.leaf(leaf).max_repetition == 0);
        if let [Some(first), Some(second)] = sides.map(nulls) {
            self.meaning.note(Some(path), Aspect::Nulls, [first, second].map(Reading::Count));
        }
    }

    fn compare_bounds(&mut self, path: &str, sides: [Side; 2]) {
        let kinds = sides.map(|(file, leaf)| &file.leaf(leaf).kind);
        let [Some(a), Some(b)] = sides.map(|(file, leaf)| Trust::new(file, leaf).column_range()) else { return };
        for (end, bounds) in [(End::Min, [&a.min, &b.min]), (End::Max, [&a.max, &b.max])] {
            let [Some(first), Some(second)] = bounds else { continue };
            let values = [Spelled(kinds[0], first), Spelled(kinds[1], second)].map(Spelled::owned);
            let form = |side: usize, bound| Exactly { kind: kinds[side], other: kinds[1 - side] }.form(bound);
            if form(0, first) == form(1, second) {
                continue;
            }
            let is_cut =
                |own: &Bounds, bound, whole| own.exact[end as usize] != Some(true) && is_cut_from(bound, whole, end);
            let are_strings = kinds.iter().all(|kind| kind.order() == Some(Order::Bytes));
            let may_be_truncated = are_strings && (is_cut(&a, first, second) || is_cut(&b, second, first));
            let list = if may_be_truncated { &mut self.noise } else { &mut self.meaning };
            list.add(Some(path), Aspect::Bound { end, may_be_truncated }, values.map(Reading::Value));
        }
    }

    fn compare_storage(&mut self, path: &str, sides: [Side; 2]) {
        let mut note = |aspect, read: &dyn Fn(Side) -> Reading| self.storage.note(Some(path), aspect, sides.map(read));
        note(Aspect::CompressedBytes, &|(file, leaf)| Reading::Count(file.sizes(file.chunks_of(leaf)).stored));
        note(Aspect::Codec, &|(file, leaf)| Reading::Name(join(file.codecs(file.chunks_of(leaf)))));
        note(Aspect::Encodings, &|(file, leaf)| {
            Reading::Name(join(file.chunks_of(leaf).flat_map(|id| file.chunk(id).encodings()).collect::<BTreeSet<_>>()))
        });
        note(Aspect::Statistics, &|side| {
            presence(side, |chunk| chunk.statistics().is_some_and(|found| found.min_bytes_opt().is_some()))
        });
        note(Aspect::PageIndex, &|side| presence(side, |chunk| chunk.offset_index_offset().is_some()));
        note(Aspect::BloomFilter, &|side| presence(side, |chunk| chunk.bloom_filter_offset().is_some()));
    }

    fn compare_spelling(&mut self, path: &str, leaves: [&Leaf; 2]) {
        if leaves[0].kind.label() == leaves[1].kind.label() {
            let spelling = |leaf: &Leaf| {
                let annotation = leaf.kind.annotation.message_label().map_or(String::new(), |label| label + " on ");
                Reading::Name(annotation + &leaf.kind.physical_label())
            };
            self.noise.note(Some(path), Aspect::TypeSpelling, leaves.map(spelling));
        }
        if !leaves[0].path.eq_ignore_ascii_case(&leaves[1].path) {
            self.noise.note(Some(path), Aspect::InnerNames, leaves.map(|leaf| Reading::Name(leaf.path.clone())));
        }
    }
}

fn presence((file, leaf): Side, has: fn(&ColumnChunkMetaData) -> bool) -> Reading {
    match file.chunks_of(leaf).filter(|id| has(file.detailed(*id))).count() {
        0 => Reading::InNoGroup,
        groups if groups == file.groups() => Reading::InAllGroups,
        _ => Reading::InSomeGroups,
    }
}

/// Whether truncating `whole` could give `bound`. A maximum is then raised by one, so that it stays a bound.
fn is_cut_from(bound: &[u8], whole: &[u8], end: End) -> bool {
    match bound.iter().zip(whole).find(|(cut, real)| cut != real) {
        Some((cut, real)) => end == End::Max && bound.len() <= whole.len() && real.checked_add(1) == Some(*cut),
        None => end == End::Min && bound.len() < whole.len(),
    }
}
