//! Each file of a folder, as the log of its table sees it.

use std::collections::HashMap;
use std::rc::Rc;

use super::open::{data_files, open_folder, read_history, table_format};
use super::shelf::{FileId, Shelf};
use super::snapshot::History;
use super::streaming::committed_files;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{InspectError, TableFormat};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// With its rows that are not deleted.
    Live(u64),
    /// It says which rows of live files are deleted.
    Deletes,
    /// Another branch or a tag needs it.
    Kept,
    /// The log names it, but not for this version.
    Removed,
    NeverListed,
}

/// A version of a table with a log.
pub struct LoggedTable {
    pub version: Option<i64>,
    pub is_latest: bool,
    /// Of every file that is not set aside, in path order, with its size.
    pub standings: Vec<(FileId, Standing, u64)>,
}

pub struct Inventory {
    pub shelf: Rc<Shelf>,
    /// All that may hold rows.
    files: Vec<FileId>,
    pub format: TableFormat,
    /// `None` for a plain folder. With an error, nothing is known of its rows.
    pub table: Option<Result<LoggedTable>>,
    pub history: Option<Result<History>>,
}

impl Inventory {
    pub async fn take(shelf: Rc<Shelf>, version: Option<i64>, task: &dyn Task) -> Result<Self> {
        let files = data_files(&shelf)?;
        let format = match table_format(&shelf) {
            Ok(format @ TableFormat::Folder) => {
                let files = committed_files(&shelf).await.ok().flatten().unwrap_or(files);
                return Ok(Self { shelf, files, format, table: None, history: None });
            }
            Ok(format) => format,
            Err(refusal) => {
                return Ok(Self {
                    shelf,
                    files,
                    format: TableFormat::Folder,
                    table: Some(Err(refusal)),
                    history: None,
                });
            }
        };
        let history = read_history(&shelf, task).await.transpose();
        let no_history = History::default();
        let past = history.iter().flatten().next().unwrap_or(&no_history);
        let table = open_folder(shelf.clone(), version, task).await.map(|table| {
            let snapshot = table.snapshot();
            let live: HashMap<_, _> = snapshot.parts.iter().map(|part| (part.file, part.live_rows())).collect();
            let standing = |file: &FileId| match live.get(file) {
                Some(rows) => Standing::Live(*rows),
                None if snapshot.delete_files.contains(file) => Standing::Deletes,
                None if snapshot.is_latest && past.kept.contains(file) => Standing::Kept,
                None if past.listed.contains(file) => Standing::Removed,
                None => Standing::NeverListed,
            };
            let mut files: Vec<_> = files.iter().copied().chain(live.keys().copied()).collect();
            files.sort_by_key(|file| shelf.path(*file));
            files.dedup();
            let standings = files.into_iter().map(|file| (file, standing(&file), shelf.size(file))).collect();
            LoggedTable { version: snapshot.version, is_latest: snapshot.is_latest, standings }
        });
        Ok(Self { shelf, files, format, table: Some(table), history })
    }

    pub fn logged(&self) -> Option<&LoggedTable> {
        self.table.as_ref()?.as_ref().ok()
    }

    pub fn refusal(&self) -> Option<&InspectError> {
        self.table.as_ref()?.as_ref().err()
    }

    /// The files whose footers tell about the table: the live ones, or all where that is not known.
    pub fn files_to_read(&self) -> Vec<FileId> {
        let Some(table) = self.logged() else { return self.files.clone() };
        let live = table.standings.iter().filter(|(_, standing, _)| matches!(standing, Standing::Live(_)));
        live.map(|(file, ..)| *file).collect()
    }

    /// The rows of a file that count, if the log says.
    pub fn live_rows(&self, file: FileId) -> Option<u64> {
        let standings = &self.logged()?.standings;
        let place = standings.binary_search_by_key(&self.shelf.path(file), |(file, ..)| self.shelf.path(*file)).ok()?;
        if let Standing::Live(rows) = standings[place].1 { Some(rows) } else { None }
    }
}
