//! Every snapshot of an Iceberg table. A manifest is read once, however many share it.

use std::collections::HashMap;

use futures::StreamExt;

use super::manifest::{Content, Entry, Manifest, read_entries, read_manifests};
use super::metadata::TableMetadata;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::engine::table::shelf::{CONCURRENT_READS, FileId, Shelf};
use crate::engine::table::snapshot::{History, Version, VersionSize};
use crate::model::InspectError;

/// What the live entries of one manifest add up to.
#[derive(Default)]
struct Totals {
    data_files: u64,
    bytes: u64,
    rows: u64,
    has_deletes: bool,
    files: Vec<FileId>,
    obstacle: Option<InspectError>,
}

impl Totals {
    fn add(&mut self, entry: &Entry, file: Result<FileId>) {
        match file {
            Ok(file) => self.files.push(file),
            Err(error) => _ = self.obstacle.get_or_insert(error),
        }
        if entry.content != Content::Data {
            return self.has_deletes = true;
        }
        self.data_files += 1;
        self.bytes = self.bytes.saturating_add(entry.size);
        self.rows = self.rows.saturating_add(entry.rows);
    }
}

fn size_of_all(manifests: &[&Totals]) -> VersionSize {
    let sum =
        |figure: fn(&Totals) -> u64| manifests.iter().fold(0u64, |sum, totals| sum.saturating_add(figure(totals)));
    let rows = (!manifests.iter().any(|totals| totals.has_deletes)).then(|| sum(|totals| totals.rows));
    VersionSize { files: sum(|totals| totals.data_files), bytes: sum(|totals| totals.bytes), rows }
}

pub async fn history(shelf: &Shelf, task: &dyn Task) -> Result<History> {
    let metadata = TableMetadata::current(shelf).await?;
    let mut snapshots: Vec<_> = metadata.snapshots().iter().collect();
    snapshots.sort_by_key(|snapshot| snapshot.timestamp_ms);
    let mut history = History::default();
    let mut known: HashMap<Manifest, Result<Totals>> = HashMap::new();
    for (done, snapshot) in snapshots.iter().enumerate() {
        task.progress(done as u64, snapshots.len() as u64).await;
        let manifests = read_manifests(shelf, &metadata, snapshot).await;
        let new: Vec<_> = manifests.iter().flatten().filter(|manifest| !known.contains_key(manifest)).collect();
        let reads = new.into_iter().map(async |manifest| (manifest, read_entries(shelf, &metadata, manifest).await));
        let mut reads = futures::stream::iter(reads).buffered(CONCURRENT_READS);
        while let Some((manifest, entries)) = reads.next().await {
            let mut totals = Totals::default();
            for entry in entries.iter().flatten() {
                history.listed.extend(entry.file(shelf, &metadata));
                if entry.is_live {
                    totals.add(entry, entry.readable_file(shelf, &metadata));
                }
            }
            known.insert(manifest.clone(), entries.map(|_| totals));
        }
        drop(reads);
        let totals: Result<Vec<&Totals>> = manifests
            .and_then(|all| all.iter().map(|manifest| known[manifest].as_ref().map_err(Clone::clone)).collect());
        if metadata.is_referenced(snapshot.snapshot_id) {
            history.kept.extend(totals.iter().flatten().flat_map(|totals| &totals.files));
        }
        history.versions.push(Version {
            id: snapshot.snapshot_id,
            time: Some(snapshot.timestamp_ms),
            operation: snapshot.summary["operation"].as_str().map(str::to_owned),
            size: totals.as_deref().ok().map(size_of_all),
            obstacle: totals.map_or_else(Some, |all| all.iter().find_map(|totals| totals.obstacle.clone())),
        });
    }
    Ok(history)
}
