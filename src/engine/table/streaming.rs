//! The output of a Spark stream, whose log tells the files of finished batches from those that a crash left behind.

use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::shelf::{FileId, Shelf, missing};
use crate::engine::Result;

const LOG: &str = "_spark_metadata";

#[derive(Deserialize)]
struct Entry {
    path: String,
    size: u64,
}

/// In path order. `None` if the folder has no such log.
pub async fn committed_files(shelf: &Shelf) -> Result<Option<Vec<FileId>>> {
    let is_batch = |name: &str| name.trim_end_matches(".compact").parse::<u64>().is_ok();
    let batches: Vec<_> = shelf.files_in(LOG).filter(|(_, name)| is_batch(name)).collect();
    let mut files = BTreeSet::new();
    for &(batch, _) in &batches {
        let lines = shelf.read_whole(batch).await?;
        // The first line is the log's version.
        let start = memchr::memchr(b'\n', &lines).unwrap_or(lines.len());
        for entry in serde_json::Deserializer::from_slice(&lines[start..]).into_iter() {
            let Entry { path, size } = entry.map_err(|error| shelf.damaged(batch, error))?;
            let path = percent_decode_str(&path).decode_utf8_lossy();
            let file = shelf.find_copied(&path, Some(size)).ok_or_else(|| missing(&path))?;
            files.insert((shelf.path(file), file));
        }
    }
    Ok((!batches.is_empty()).then(|| files.into_iter().map(|(_, file)| file).collect()))
}
