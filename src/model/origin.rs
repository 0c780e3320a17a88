//! What a set of rows is: a file, a table of many files, or the differences between two of those.

use serde::{Deserialize, Serialize};

use super::View;

/// What a [`Summary`](super::Summary) is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Origin {
    /// One file.
    File,
    /// A folder, read as one table. Nothing can be asked about how it is stored.
    Table(TableFacts),
    /// The rows in which two files or tables differ, with the same result in words.
    Differences(Box<Differences>, View),
}

/// What tells which files of a folder are live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum TableFormat {
    /// Nothing: all are.
    Folder,
    /// A Delta Lake log.
    Delta,
    /// Iceberg's metadata.
    Iceberg,
}

impl TableFormat {
    /// Its name.
    pub fn label(self) -> &'static str {
        match self {
            Self::Folder => "Folder",
            Self::Delta => "Delta Lake",
            Self::Iceberg => "Iceberg",
        }
    }

    /// What it calls a version.
    pub fn version_word(self) -> &'static str {
        if self == Self::Iceberg { "Snapshot" } else { "Version" }
    }
}

/// A table at one version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TableFacts {
    /// Its format.
    pub format: TableFormat,
    /// Delta's version, or the id of Iceberg's snapshot.
    pub version: Option<i64>,
    /// The version before it.
    pub previous: Option<i64>,
    /// Whether it is the present state of the table.
    pub is_latest: bool,
    /// How many files are live.
    pub files: u64,
    /// How many more files of a plain folder cannot be read. Their rows are missing from every answer.
    pub unreadable_files: u64,
}

/// Where a row of a table is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RowHome {
    /// A position among the files that were given.
    pub file: usize,
    /// That file's path inside the folder.
    pub path: String,
    /// The row's position in it.
    pub row: u64,
}

/// How the rows of two files or tables differ. Each pair of figures is for the first and the second.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Differences {
    /// The rows that only the second has.
    pub added: u64,
    /// The rows that only the first has.
    pub removed: u64,
    /// The rows with the same key and other values. Without a key there are none.
    pub changed: u64,
    /// The rows that both have alike.
    pub same: u64,
    /// The columns that rows were matched by. With none, they were matched by all their values.
    pub key: Vec<String>,
    /// How many keys occur more than once.
    pub repeated_keys: [u64; 2],
    /// The rows with a key that either side repeats, and with no equal on the other side. They are not paired.
    pub unpaired: [u64; 2],
    /// Each column that was compared, and in how many of the changed rows it differs.
    pub changes: Vec<(String, u64)>,
    /// The columns that the other side lacks.
    pub own_columns: [Vec<String>; 2],
    /// Those that both have but that could not be compared, each with the reason.
    pub uncompared: Vec<(String, String)>,
    /// The files of either side that cannot be read. Their rows were not compared.
    pub unreadable_files: u64,
}
