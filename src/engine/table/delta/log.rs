//! The files of `_delta_log`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::actions::{Action, read_json, read_parquet};
use crate::engine::Result;
use crate::engine::io::Task;
use crate::engine::table::shelf::{FileId, Shelf, missing};
use crate::model::InspectError;

const FOLDER: &str = "_delta_log";
const VERSION_DIGITS: usize = 20;

pub struct Log<'a> {
    shelf: &'a Shelf,
    commits: BTreeMap<i64, FileId>,
    /// Only those that have all their parts.
    checkpoints: BTreeMap<i64, Vec<FileId>>,
}

fn missing_commit(version: i64) -> InspectError {
    missing(&format!("{FOLDER}/{version:0VERSION_DIGITS$}.json"))
}

impl<'a> Log<'a> {
    pub fn list(shelf: &'a Shelf) -> Result<Self> {
        let mut log = Self { shelf, commits: BTreeMap::new(), checkpoints: BTreeMap::new() };
        let mut split_checkpoints: BTreeMap<(i64, usize), Vec<FileId>> = BTreeMap::new();
        for (file, name) in shelf.files_in(FOLDER) {
            let words: Vec<_> = name.split('.').collect();
            let version = words[0].parse::<i64>().ok().filter(|_| words[0].len() == VERSION_DIGITS);
            let Some(version) = version.filter(|version| (0..i64::MAX).contains(version)) else { continue };
            match words[1..] {
                ["json"] => _ = log.commits.insert(version, file),
                ["checkpoint", "parquet"] | ["checkpoint", _, "parquet" | "json"] => {
                    log.checkpoints.insert(version, vec![file]);
                }
                ["checkpoint", _, parts, "parquet"] => {
                    split_checkpoints.entry((version, parts.parse().unwrap_or(0))).or_default().push(file)
                }
                _ => {}
            }
        }
        let whole = split_checkpoints.into_iter().filter(|((_, parts), files)| files.len() == *parts);
        log.checkpoints.extend(whole.map(|((version, _), files)| (version, files)));
        if log.commits.is_empty() && log.checkpoints.is_empty() { Err(missing_commit(0)) } else { Ok(log) }
    }

    /// In order.
    pub fn versions(&self) -> Vec<i64> {
        self.commits.keys().chain(self.checkpoints.keys()).copied().collect::<BTreeSet<_>>().into_iter().collect()
    }

    pub fn latest(&self) -> i64 {
        self.commits.keys().next_back().max(self.checkpoints.keys().next_back()).copied().unwrap_or(0)
    }

    /// Fails if `_last_checkpoint` shows that the log went on. That is only a hint, so it may be unreadable.
    pub async fn checked_latest(&self) -> Result<i64> {
        let Some(hint) = self.shelf.find(&format!("{FOLDER}/_last_checkpoint")) else { return Ok(self.latest()) };
        let hint: Value = serde_json::from_slice(&self.shelf.read_whole(hint).await?).unwrap_or_default();
        match hint["version"].as_i64() {
            Some(later) if later > self.latest() => Err(missing_commit(self.latest() + 1)),
            _ => Ok(self.latest()),
        }
    }

    pub fn checkpoint_up_to(&self, version: i64) -> Option<i64> {
        self.checkpoints.range(..=version).next_back().map(|(version, _)| *version)
    }

    /// Fails if any is missing.
    pub fn commits(&self, versions: RangeInclusive<i64>) -> Result<Vec<FileId>> {
        versions.map(|version| self.commits.get(&version).copied().ok_or_else(|| missing_commit(version))).collect()
    }

    /// With its sidecars.
    pub async fn read_checkpoint(&self, version: i64, take: &mut dyn FnMut(Action), task: &dyn Task) -> Result<()> {
        let mut sidecars = Vec::new();
        let mut take_own = |mut action: Action| {
            sidecars.extend(action.sidecar.take().map(|sidecar| sidecar.path));
            take(action);
        };
        for &file in &self.checkpoints[&version] {
            if self.shelf.path(file).ends_with(".json") {
                read_json(self.shelf, file).await?.into_iter().for_each(&mut take_own);
            } else {
                read_parquet(self.shelf, file, &mut take_own, task).await?;
            }
        }
        for uri in sidecars {
            let name = percent_decode_str(uri.rsplit('/').next().unwrap_or_default()).decode_utf8_lossy();
            let path = format!("{FOLDER}/_sidecars/{name}");
            read_parquet(self.shelf, self.shelf.find(&path).ok_or_else(|| missing(&path))?, take, task).await?;
        }
        Ok(())
    }
}
