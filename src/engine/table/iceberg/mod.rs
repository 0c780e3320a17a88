//! Iceberg, versions 1 to 3: the live files of a snapshot, by its manifests.

mod deletes;
mod history;
mod manifest;
mod metadata;
mod schema;

use futures::StreamExt;
pub use history::history;
use manifest::{Content, Entry, read_entries, read_manifests};
pub use metadata::{HINT, is_metadata};
use metadata::{IcebergSnapshot, TableMetadata};

use super::shelf::{CONCURRENT_READS, Shelf};
use super::snapshot::{Snapshot, TablePart};
use super::supply::Matching;
use super::types::Member;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{InspectError, units};

/// The current snapshot has the current schema, and one that is asked for has the schema of its time.
pub async fn snapshot(shelf: &std::rc::Rc<Shelf>, version: Option<i64>, task: &dyn Task) -> Result<Snapshot> {
    let metadata = TableMetadata::current(shelf).await?;
    let chosen = match version.or(metadata.current_snapshot()) {
        Some(id) => Some(metadata.snapshot(id).ok_or_else(|| match version {
            Some(_) => InspectError::Invalid(format!("the table has no snapshot {id}")),
            None => InspectError::Inconsistent(format!("the table's metadata lacks its current snapshot, {id}")),
        })?),
        None => None,
    };
    let columns = metadata.columns(version.and(chosen).and_then(|snapshot| snapshot.schema_id))?;
    let entries = match chosen {
        Some(chosen) => live_entries(shelf, &metadata, chosen, task).await?,
        None => Vec::new(),
    };
    let (data, deletes): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry.content == Content::Data);
    let mut parts = data.iter().map(|entry| part(shelf, &metadata, &columns, entry)).collect::<Result<Vec<_>>>()?;
    let delete_files = deletes::apply(shelf, &metadata, &data, &deletes, &mut parts, task).await?;
    Ok(Snapshot {
        delete_files,
        doubt: chosen.and_then(|snapshot| shortfall(snapshot, data.len() + deletes.len())),
        version: chosen.map(|snapshot| snapshot.snapshot_id),
        previous: chosen.and_then(|snapshot| snapshot.parent_snapshot_id).filter(|id| metadata.snapshot(*id).is_some()),
        is_latest: version.is_none() || version == metadata.current_snapshot(),
        ..Snapshot::new(columns, Matching::Id, parts)
    })
}

/// Avro does not show that a manifest list was cut between two blocks. Writers have got their totals wrong too, so
/// this is no reason to refuse.
fn shortfall(snapshot: &IcebergSnapshot, files: usize) -> Option<InspectError> {
    let counted = snapshot.total("data-files")?.saturating_add(snapshot.total("delete-files").unwrap_or(0));
    let text = format!(
        "the snapshot counts {}, but its manifests list {}; if their list was cut short, these rows are not the table's",
        units::counted(counted, "file"),
        units::count(files as u64)
    );
    (counted > files as u64).then_some(InspectError::Inconsistent(text))
}

async fn live_entries(
    shelf: &Shelf,
    metadata: &TableMetadata,
    snapshot: &IcebergSnapshot,
    task: &dyn Task,
) -> Result<Vec<Entry>> {
    let manifests = read_manifests(shelf, metadata, snapshot).await?;
    let reads = manifests.iter().map(|manifest| read_entries(shelf, metadata, manifest));
    let mut reads = futures::stream::iter(reads).buffered(CONCURRENT_READS).enumerate();
    let mut entries = Vec::new();
    while let Some((done, read)) = reads.next().await {
        task.progress(done as u64, manifests.len() as u64).await;
        entries.extend(read?.into_iter().filter(|entry| entry.is_live));
    }
    Ok(entries)
}

/// A data file, before any deletes, as a part of a table with these columns.
fn part(shelf: &Shelf, metadata: &TableMetadata, columns: &[Member], entry: &Entry) -> Result<TablePart> {
    let mut part = TablePart::new(entry.readable_file(shelf, metadata)?, entry.size, entry.rows);
    for (source, value) in metadata.identity_sources(entry.spec_id).into_iter().zip(&entry.partition) {
        let column = columns.iter().position(|column| source.is_some() && column.id == source);
        let constant = |column: usize| Some((column, value.as_stored(columns[column].kind.scalar()?)?));
        part.constants.extend(column.and_then(constant));
    }
    Ok(part)
}
