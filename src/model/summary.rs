use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Encryption, InspectError, Origin, TableFacts, folded, units};

/// A position in [`Summary::fields`]. Names can repeat, so they identify nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldId(pub usize);

/// A column, or a field nested in one, that can be picked for the preview.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// The header and export key, such as `id (2)` or `items[].price`. No two are the same.
    pub name: String,
    /// Such as `DECIMAL(9,2)` or `LIST<STRING>`.
    pub type_label: String,
    /// What other metadata makes of it, such as `DURATION` or `INT64 · index`, if that is more than its type.
    pub meant_label: Option<String>,
    /// 0 for a top-level column.
    pub depth: u8,
    /// Its stored columns, as positions in [`Summary::leaves`].
    pub leaves: Range<usize>,
    /// Why it cannot be previewed, if it cannot.
    pub unsupported: Option<String>,
}

/// A column as it is stored: one chunk in each row group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leaf {
    /// The dotted path in the schema, made unique.
    pub path: String,
    /// The logical type, or else the physical one.
    pub type_label: String,
    /// Whether one row can hold several values.
    pub is_repeated: bool,
    /// Whether its values are integers, floats or decimals.
    pub is_numeric: bool,
    /// Whether its type has an order.
    pub is_ordered: bool,
    /// The innermost field that it is, or is part of.
    pub field: FieldId,
    /// The top-level column that it is, or is part of.
    pub column: FieldId,
}

/// What the footer says about a file, small enough to send at once.
///
/// That of a table has its live rows and the size of its live files, and no row groups, writer or codecs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The file's name.
    pub name: String,
    /// The file's length in bytes.
    pub size: u64,
    /// The rows of all row groups.
    pub rows: u64,
    /// The number of row groups.
    pub row_groups: usize,
    /// The writer, by the file's own claim.
    pub created_by: Option<String>,
    /// The codecs in use.
    pub codecs: Vec<String>,
    /// Each top-level column, followed by its nested fields.
    pub fields: Vec<Field>,
    /// The stored columns.
    pub leaves: Vec<Leaf>,
    /// Whether any value may be spelled otherwise [as it is meant](super::Spelling::Meant).
    pub has_meanings: bool,
    /// Where the footer disagrees with itself or with the file. Of a table: why its first few unreadable files are so.
    pub problems: Vec<InspectError>,
    /// Whether it is about a file.
    pub origin: Origin,
    /// How it is encrypted, and how the keys have fared.
    pub encryption: Option<Encryption>,
}

impl Summary {
    /// Whether it can be asked how it is stored.
    pub fn is_file(&self) -> bool {
        self.origin == Origin::File
    }

    /// What is known of it as a table, if it is one.
    pub fn table(&self) -> Option<&TableFacts> {
        if let Origin::Table(facts) = &self.origin { Some(facts) } else { None }
    }

    /// Why every answer about its rows is incomplete, if that is so.
    pub fn incompleteness(&self) -> Option<InspectError> {
        let files = match &self.origin {
            Origin::File => 0,
            Origin::Table(facts) => facts.unreadable_files,
            Origin::Differences(counts, _) => counts.unreadable_files,
        };
        let example = self.problems.first().map(|problem| format!(" ({problem})")).unwrap_or_default();
        let text = format!("this is incomplete, since {} cannot be read{example}", units::counted(files, "file"));
        (files > 0).then_some(InspectError::Inconsistent(text))
    }

    /// The top-level columns.
    pub fn columns(&self) -> impl Iterator<Item = (FieldId, &Field)> {
        self.fields.iter().enumerate().filter(|(_, field)| field.depth == 0).map(|(id, field)| (FieldId(id), field))
    }

    /// What people call a stored column: `tags` or `items[].price`, where its path has the levels of the lists.
    pub fn leaf_name(&self, leaf: usize) -> &str {
        let Some(leaf) = self.leaves.get(leaf) else { return "" };
        self.fields.get(leaf.field.0).filter(|field| field.leaves.len() == 1).map_or(&leaf.path, |field| &field.name)
    }

    /// The stored column with this path or name, or else the only one that has it in another case.
    pub fn find_leaf(&self, name: &str) -> Option<usize> {
        let leaves = 0..self.leaves.len();
        let exact = leaves
            .clone()
            .find(|leaf| self.leaf_name(*leaf) == name)
            .or_else(|| self.leaves.iter().position(|leaf| leaf.path == name));
        let mut alike = leaves.filter(|leaf| folded(self.leaf_name(*leaf)) == folded(name));
        exact.or_else(|| alike.next().filter(|_| alike.next().is_none()))
    }

    /// The stored column that rows can be sorted by for this field, if there is one.
    pub fn sort_leaf(&self, field: FieldId) -> Option<usize> {
        let leaves = &self.fields.get(field.0)?.leaves;
        let leaf = self.leaves.get(leaves.start).filter(|_| leaves.len() == 1)?;
        (leaf.is_ordered && !leaf.is_repeated).then_some(leaves.start)
    }

    /// Whether nothing is known to keep a field from being read.
    pub fn is_supported(&self, id: FieldId) -> bool {
        self.fields.get(id.0).is_none_or(|field| field.unsupported.is_none())
    }

    /// The top-level columns that can be previewed.
    pub fn eligible_columns(&self) -> impl Iterator<Item = FieldId> {
        self.columns().filter(|(_, field)| field.unsupported.is_none()).map(|(id, _)| id)
    }
}
