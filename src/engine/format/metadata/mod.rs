//! All that a file's footer says. It never changes, though its statistics are parsed only when first asked for.

mod chunks;
mod locks;
mod problems;
mod statistics;

use std::cell::OnceCell;
use std::ops::Range;
use std::rc::Rc;

pub use chunks::Sizes;
use parquet::basic::ColumnOrder;
use parquet::file::metadata::{ParquetMetaData, SortingColumn};

use super::extras::{Entry, Extras};
use super::footer::{Detail, Footer};
use super::schema::{Leaf, Meaning, Schema};
use super::verbatim::Verbatim;
use crate::engine::Result;
use crate::engine::io::length;
use crate::model::{ChunkId, InspectError, Location, Spot, text_or_bytes};

pub struct Metadata {
    name: String,
    footer: Rc<Footer>,
    schema: Schema,
    extras: Extras,
    /// The footer without statistics.
    bare: ParquetMetaData,
    detail: OnceCell<Result<ParquetMetaData>>,
    verbatim: OnceCell<Vec<Verbatim>>,
    /// The first row of each group, then the number of rows.
    group_starts: Vec<u64>,
}

/// A size or count from the footer, where a negative one counts as nothing.
pub fn unsigned(number: i64) -> u64 {
    number.try_into().unwrap_or(0)
}

fn group_starts(parsed: &ParquetMetaData) -> Result<Vec<u64>> {
    let mut starts = vec![0u64];
    for (index, group) in parsed.row_groups().iter().enumerate() {
        let end = u64::try_from(group.num_rows()).ok().and_then(|rows| rows.checked_add(starts[index]));
        let refusal = || InspectError::Inconsistent(format!("row group {index} claims {} rows", group.num_rows()));
        starts.push(end.filter(|end| i64::try_from(*end).is_ok()).ok_or_else(refusal)?);
    }
    Ok(starts)
}

impl Metadata {
    pub fn parse(name: &str, footer: Rc<Footer>) -> Result<Self> {
        footer.check_opening_marker()?;
        let schema = Schema::read(footer.bytes())?;
        let (bare, extras) = footer.parse(&schema, Detail::Bare)?;
        Ok(Self {
            name: name.to_owned(),
            extras,
            group_starts: group_starts(&bare)?,
            footer,
            schema,
            bare,
            detail: OnceCell::new(),
            verbatim: OnceCell::new(),
        })
    }

    /// The same footer, with a meaning for each stored column.
    pub fn with_meanings(&self, meanings: impl Iterator<Item = Meaning>) -> Result<Self> {
        let mut metadata = Self::parse(&self.name, self.footer.clone())?;
        metadata.schema.leaves.iter_mut().zip(meanings).for_each(|(leaf, meaning)| leaf.kind.meaning = meaning);
        Ok(metadata)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn footer(&self) -> &Footer {
        &self.footer
    }

    pub fn file_size(&self) -> u64 {
        self.footer.file_size()
    }

    pub fn format_version(&self) -> i32 {
        self.bare.file_metadata().version()
    }

    pub fn created_by(&self) -> Option<String> {
        self.extras.created_by.as_deref().map(|name| text_or_bytes(name).into_owned())
    }

    pub fn is_written_by(&self, name: &str) -> bool {
        self.extras.created_by.as_ref().is_some_and(|writer| writer.starts_with(name.as_bytes()))
    }

    /// The writer's name as it is stored. Empty if there is none, or if it is not text.
    pub fn writer(&self) -> &str {
        str::from_utf8(self.extras.created_by.as_deref().unwrap_or_default()).unwrap_or_default()
    }

    /// The key/value entries.
    pub fn entries(&self) -> &[Entry] {
        &self.extras.entries
    }

    /// The value of the first entry with this key.
    pub fn entry(&self, key: &str) -> Option<&[u8]> {
        let entry = self.entries().iter().find(|entry| entry.key == key.as_bytes())?;
        Some(entry.value.as_deref().unwrap_or_default())
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn leaves(&self) -> &[Leaf] {
        &self.schema.leaves
    }

    pub fn leaf(&self, leaf: usize) -> &Leaf {
        &self.schema.leaves[leaf]
    }

    pub fn column_order(&self, leaf: usize) -> Option<ColumnOrder> {
        self.bare.file_metadata().column_orders()?.get(leaf).copied()
    }

    /// The rows of all row groups.
    pub fn rows(&self) -> u64 {
        self.group_starts[self.groups()]
    }

    pub fn groups(&self) -> usize {
        self.bare.num_row_groups()
    }

    pub fn group_rows(&self, group: usize) -> Range<u64> {
        self.group_starts[group]..self.group_starts[group + 1]
    }

    pub fn rows_in(&self, group: usize) -> u64 {
        length(&self.group_rows(group))
    }

    /// The groups that hold some of `rows`, each with those rows counted from its own first.
    pub fn groups_of(&self, rows: Range<u64>) -> impl Iterator<Item = (usize, Range<u64>)> + Clone {
        let first = self.group_starts.partition_point(|start| *start <= rows.start) - 1;
        let groups = (first..self.groups()).take_while(move |group| self.group_starts[*group] < rows.end);
        let local = move |group| {
            let Range { start, end } = self.group_rows(group);
            (group, rows.start.max(start) - start..rows.end.min(end) - start)
        };
        groups.map(local).filter(|(_, rows)| !rows.is_empty())
    }

    /// The columns that the writer says a group is sorted by.
    pub fn sorting_columns(&self, group: usize) -> &[SortingColumn] {
        self.bare.row_group(group).sorting_columns().map_or(&[], Vec::as_slice)
    }

    /// For a position that came from outside.
    pub fn checked_group(&self, group: usize) -> Result<usize> {
        let refusal = || InspectError::Invalid(format!("there is no row group {group}"));
        (group < self.groups()).then_some(group).ok_or_else(refusal)
    }

    /// For a position that came from outside.
    pub fn checked_leaf(&self, leaf: usize) -> Result<usize> {
        self.schema.leaf(leaf).map(|_| leaf)
    }

    /// For positions that came from outside.
    pub fn checked_chunk(&self, id: ChunkId) -> Result<ChunkId> {
        Ok(ChunkId { group: self.checked_group(id.group)?, leaf: self.checked_leaf(id.leaf)? })
    }

    /// For an error.
    pub fn location(&self, spot: impl Into<Spot>) -> Location {
        let spot = spot.into();
        Location::Stored { path: self.leaf(spot.chunk().leaf).path.clone(), spot }
    }
}
