//! What a folder or a log says that a table is made of.

use std::collections::HashSet;

use super::deletions::Deletions;
use super::shelf::FileId;
use super::supply::Matching;
use super::types::Member;
use crate::model::InspectError;

/// One live file.
#[derive(Clone)]
pub struct TablePart {
    pub file: FileId,
    pub size: u64,
    /// With those that are deleted.
    pub rows: u64,
    pub deletions: Deletions,
    /// Top-level columns that have one value, or null, in all its rows.
    pub constants: Vec<(usize, Option<Vec<u8>>)>,
}

impl TablePart {
    pub fn new(file: FileId, size: u64, rows: u64) -> Self {
        Self { file, size, rows, deletions: Deletions::default(), constants: Vec::new() }
    }

    pub fn live_rows(&self) -> u64 {
        self.rows.saturating_sub(self.deletions.len())
    }
}

/// A table at one version.
pub struct Snapshot {
    pub columns: Vec<Member>,
    pub matching: Matching,
    pub parts: Vec<TablePart>,
    /// The files that say which rows are deleted.
    pub delete_files: HashSet<FileId>,
    /// Top-level columns that cannot be read, and why.
    pub obstacles: Vec<(usize, String)>,
    /// Files of a plain folder whose rows are missing, each with an error that names it.
    pub unreadable: Vec<InspectError>,
    /// Why rows may be missing, though all that the log names can be read.
    pub doubt: Option<InspectError>,
    pub version: Option<i64>,
    /// The one before it.
    pub previous: Option<i64>,
    pub is_latest: bool,
}

impl Snapshot {
    pub fn new(columns: Vec<Member>, matching: Matching, parts: Vec<TablePart>) -> Self {
        Self {
            columns,
            matching,
            parts,
            delete_files: HashSet::new(),
            obstacles: Vec::new(),
            unreadable: Vec::new(),
            doubt: None,
            version: None,
            previous: None,
            is_latest: true,
        }
    }
}

/// What the live files of a version add up to.
#[derive(Clone, Copy)]
pub struct VersionSize {
    pub files: u64,
    pub bytes: u64,
    /// `None` where the log alone does not tell.
    pub rows: Option<u64>,
}

pub struct Version {
    pub id: i64,
    /// In milliseconds from 1970.
    pub time: Option<i64>,
    pub operation: Option<String>,
    pub size: Option<VersionSize>,
    /// Why it cannot be opened.
    pub obstacle: Option<InspectError>,
}

#[derive(Default)]
pub struct History {
    /// The oldest first.
    pub versions: Vec<Version>,
    /// Every file that the log names.
    pub listed: HashSet<FileId>,
    /// Those that a branch or a tag needs.
    pub kept: HashSet<FileId>,
}
