//! The files of a folder. Whatever a log names is looked up here, so nothing outside the folder can be read.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use hashlink::LinkedHashMap;

use crate::engine::Result;
use crate::engine::io::{Budget, Input, Memory, Source};
use crate::engine::pages::PageStore;
use crate::model::{InspectError, units};

/// This many files are read at a time.
pub const CONCURRENT_READS: usize = 8;
/// Writers make the names of a table's files unique by a UUID.
const UUID_DIGITS: usize = 32;
/// Of one commit, manifest or table metadata.
pub const MOST_LOG_BYTES: u64 = 256 << 20;
/// About how much the open footers may take.
const KEPT_FOOTER_BYTES: u64 = 48 << 20;
/// What a parsed footer takes, for each of its bytes and besides.
const FOOTER_GROWTH: u64 = 6;
const FOOTER_BOOKKEEPING: u64 = 2 << 10;

/// A position among the files of a folder.
pub type FileId = usize;

pub struct Shelf {
    paths: Vec<String>,
    sources: Vec<Rc<dyn Source>>,
    by_path: HashMap<String, FileId>,
    budget: Budget,
    memory: Memory,
    /// The least recently used first.
    stores: RefCell<LinkedHashMap<FileId, PageStore>>,
    kept_bytes: Cell<u64>,
}

fn weight(store: &PageStore) -> u64 {
    FOOTER_GROWTH * store.metadata().footer().bytes().len() as u64 + FOOTER_BOOKKEEPING
}

pub fn missing(named: &str) -> InspectError {
    InspectError::Inconsistent(format!("the table needs “{named}”, which is not in this folder"))
}

impl Shelf {
    pub fn new(paths: Vec<String>, sources: Vec<Box<dyn Source>>, budget: Budget, memory: Memory) -> Self {
        let (paths, sources): (Vec<_>, _) = paths.into_iter().zip(sources.into_iter().map(Rc::from)).unzip();
        let by_path = paths.iter().cloned().zip(0..).collect();
        Self { paths, sources, by_path, budget, memory, stores: RefCell::default(), kept_bytes: 0.into() }
    }

    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &str)> + Clone {
        self.paths.iter().map(String::as_str).enumerate()
    }

    /// The files directly in a folder, with their names.
    pub fn files_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = (FileId, &'a str)> + Clone {
        let inside = self.files().filter_map(move |(file, path)| Some((file, path.strip_prefix(folder)?)));
        inside.filter_map(|(file, rest)| Some((file, rest.strip_prefix('/').filter(|name| !name.contains('/'))?)))
    }

    pub fn has_files_of(&self, other: &Self) -> bool {
        self.paths == other.paths
    }

    pub fn path(&self, file: FileId) -> &str {
        &self.paths[file]
    }

    pub fn size(&self, file: FileId) -> u64 {
        self.sources[file].size()
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.by_path.get(path).copied()
    }

    /// The file that an absolute path stands for, in a table that may have been copied: the one with the longest end
    /// of that path. It must have the size that the log gives, and more in common than a short name, or it is just a
    /// namesake.
    pub fn find_copied(&self, path: &str, size: Option<u64>) -> Option<FileId> {
        if path.split('/').any(|folder| folder == "..") {
            return None;
        }
        let ends = path.match_indices('/').map(|(slash, _)| &path[slash + 1..]);
        let ends = ends.filter(|end| end.contains('/') || end.len() >= UUID_DIGITS);
        let found = [path].into_iter().chain(ends).find_map(|end| self.find(end));
        found.filter(|file| size.is_none_or(|size| size == self.size(*file)))
    }

    /// For a file that is no Parquet.
    pub fn damaged(&self, file: FileId, detail: impl ToString) -> InspectError {
        InspectError::undecodable(&format!("“{}”", self.path(file)), detail)
    }

    pub async fn read(&self, file: FileId, range: Range<u64>) -> Result<Bytes> {
        let input = Input::sharing(self.sources[file].clone(), &Memory::default());
        input.read(range).await.map_err(|error| error.in_file(self.path(file)))
    }

    pub async fn read_whole(&self, file: FileId) -> Result<Bytes> {
        let size = self.size(file);
        self.check_log_size(file, size)?;
        self.read(file, 0..size).await
    }

    pub fn check_log_size(&self, file: FileId, size: u64) -> Result<()> {
        if size <= MOST_LOG_BYTES {
            return Ok(());
        }
        let found = format!("“{}” takes at least {}", self.path(file), units::bytes(size));
        Err(InspectError::OverLimit { found, limit: units::bytes(MOST_LOG_BYTES) })
    }

    /// The Parquet file, if its footer is at hand.
    pub fn held_store(&self, file: FileId) -> Option<PageStore> {
        self.stores.borrow_mut().to_back(&file).cloned()
    }

    /// Opens a Parquet file. An error does not name it.
    pub async fn store(&self, file: FileId) -> Result<PageStore> {
        if let Some(store) = self.held_store(file) {
            return Ok(store);
        }
        let input = Input::sharing(self.sources[file].clone(), &self.memory);
        let store = PageStore::open(self.path(file), input, self.budget.clone()).await?;
        let mut stores = self.stores.borrow_mut();
        let replaced = stores.insert(file, store.clone());
        self.kept_bytes.update(|bytes| bytes + weight(&store) - replaced.as_ref().map_or(0, weight));
        while self.kept_bytes.get() > KEPT_FOOTER_BYTES && stores.len() > 1 {
            stores.pop_front().inspect(|(_, oldest)| self.kept_bytes.update(|bytes| bytes - weight(oldest)));
        }
        Ok(store)
    }
}
