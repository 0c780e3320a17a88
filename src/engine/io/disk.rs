//! Files and folders on a disk.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use futures::future::LocalBoxFuture;

use super::source::{Source, unavailable};
use crate::engine::Result;

/// A file that is open only while it is read, since a table has more than a process may hold open.
impl Source for PathBuf {
    fn size(&self) -> u64 {
        self.metadata().map_or(0, |metadata| metadata.len())
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        Box::pin(async move { File::open(self).map_err(unavailable)?.read(ranges).await })
    }

    fn range_cost(&self) -> u64 {
        super::source::DISK_RANGE_COST
    }
}

/// The paths of all files inside a folder, counted from it. A link to another folder is not followed.
pub fn list_folder(folder: &Path) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type()?.is_dir() {
            paths.extend(list_folder(&entry.path())?.into_iter().map(|inner| format!("{name}/{inner}")));
        } else {
            paths.push(name);
        }
    }
    paths.sort();
    Ok(paths)
}
