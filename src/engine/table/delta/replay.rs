//! The state of a Delta table, as one action after another leaves it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use futures::{StreamExt, TryStreamExt};
use percent_encoding::percent_decode_str;

use super::actions::{Action, DeletionVector, FileAction, Protocol, TableMetadata};
use super::schema::DeltaSchema;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::engine::table::deletions::{Deletions, VECTOR_FRAME, parse_vector};
use crate::engine::table::shelf::{CONCURRENT_READS, FileId, Shelf, missing};
use crate::engine::table::snapshot::{Snapshot, TablePart, VersionSize};
use crate::model::InspectError;

const LATEST_READER_VERSION: i64 = 3;
/// Each may also end in `-preview`.
const KNOWN_FEATURES: [&str; 8] = [
    "columnMapping",
    "deletionVectors",
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantShredding",
    "variantType",
];
/// A UUID in Z85.
const UUID_CHARS: usize = 20;
/// A file of deletion vectors starts with a byte for its version.
const FIRST_VECTOR: u64 = 1;

/// A file is in the table with a certain deletion vector: its path, and where that vector is.
type Identity = (String, Option<(String, Option<u64>)>);

struct LiveFile {
    /// The file and its deletions, or why they cannot be had.
    found: Result<(FileId, Deletions)>,
    size: u64,
    rows: Option<u64>,
    deleted_rows: u64,
    partition: HashMap<String, Option<String>>,
}

/// Kept up as files come and go, so that a long history takes no longer than its actions.
#[derive(Default)]
struct Totals {
    bytes: i128,
    rows: i128,
    uncounted_files: i128,
    missing_files: i128,
}

impl Totals {
    fn count(&mut self, file: &LiveFile, times: i128) {
        self.bytes += times * i128::from(file.size);
        self.rows += times * (i128::from(file.rows.unwrap_or(0)) - i128::from(file.deleted_rows));
        self.uncounted_files += times * i128::from(file.rows.is_none());
        self.missing_files += times * i128::from(file.found.is_err());
    }
}

pub struct Replay<'a> {
    shelf: &'a Shelf,
    live: BTreeMap<Identity, LiveFile>,
    totals: Totals,
    metadata: Option<TableMetadata>,
    protocol: Option<Protocol>,
    listed: HashSet<FileId>,
}

fn identity(action: &FileAction) -> Identity {
    let vector = action.deletion_vector.as_ref().map(|vector| (vector.path_or_inline_dv.clone(), vector.offset));
    (percent_decode_str(&action.path).decode_utf8_lossy().into_owned(), vector)
}

fn lacking(what: &str) -> InspectError {
    InspectError::Inconsistent(format!("the Delta log has no {what}"))
}

impl<'a> Replay<'a> {
    pub fn new(shelf: &'a Shelf) -> Self {
        Self {
            shelf,
            live: BTreeMap::new(),
            totals: Totals::default(),
            metadata: None,
            protocol: None,
            listed: HashSet::new(),
        }
    }

    /// Forgets all but which files were listed.
    pub fn start_over(&mut self) {
        *self = Self { listed: std::mem::take(&mut self.listed), ..Self::new(self.shelf) };
    }

    /// Takes an action of a checkpoint, whose removals only record the past.
    pub fn restore(&mut self, action: Action) {
        if let Some(removed) = &action.remove {
            _ = self.find(removed);
        }
        self.apply(action);
    }

    pub fn commit(&mut self, actions: Vec<Action>) {
        for removed in actions.iter().filter_map(|action| action.remove.as_ref()) {
            _ = self.find(removed);
            self.live.remove(&identity(removed)).inspect(|file| self.totals.count(file, -1));
        }
        actions.into_iter().for_each(|action| self.apply(action));
    }

    fn apply(&mut self, action: Action) {
        self.metadata = action.meta_data.or(self.metadata.take());
        self.protocol = action.protocol.or(self.protocol.take());
        let Some(added) = action.add else { return };
        let key = identity(&added);
        let file = LiveFile {
            found: self.find(&added),
            size: added.size.unwrap_or(0),
            rows: added.rows(),
            deleted_rows: added.deletion_vector.map_or(0, |vector| vector.cardinality),
            partition: added.partition_values.unwrap_or_default(),
        };
        self.totals.count(&file, 1);
        self.live.insert(key, file).inspect(|replaced| self.totals.count(replaced, -1));
    }

    /// Also notes what it finds as listed.
    fn find(&mut self, action: &FileAction) -> Result<(FileId, Deletions)> {
        let file = self.find_uri(&action.path, action.size);
        let deletions = action.deletion_vector.as_ref().map(|vector| self.find_vector(vector, &action.path));
        Ok((file?, deletions.transpose()?.unwrap_or_default()))
    }

    fn find_uri(&mut self, uri: &str, size: Option<u64>) -> Result<FileId> {
        let path = percent_decode_str(uri).decode_utf8_lossy();
        let is_absolute = path.starts_with('/') || path.contains(":/");
        let found = if is_absolute {
            self.shelf.find_copied(&path, size)
        } else {
            self.shelf.find(path.trim_start_matches("./"))
        };
        self.listed.extend(found);
        found.ok_or_else(|| missing(&path))
    }

    fn find_vector(&mut self, vector: &DeletionVector, of: &str) -> Result<Deletions> {
        let malformed =
            || InspectError::undecodable(&format!("the deletion vector of “{of}”"), "its description is not valid");
        let text = &vector.path_or_inline_dv;
        let decode = |text: &str| z85::decode(text).ok().filter(|_| text.len().is_multiple_of(5));
        let file = match vector.storage_type.as_str() {
            "i" => {
                let rows = decode(text).and_then(|bytes| parse_vector(bytes.get(..vector.size_in_bytes as usize)?));
                let rows = rows.filter(|rows| rows.len() == vector.cardinality).ok_or_else(malformed)?;
                return Ok(Deletions::Known(Rc::new(rows)));
            }
            "u" => {
                let (folder, id) =
                    text.split_at_checked(text.len().saturating_sub(UUID_CHARS)).ok_or_else(malformed)?;
                let id = decode(id).and_then(|id| uuid::Uuid::from_slice(&id).ok()).ok_or_else(malformed)?;
                self.find_uri(format!("{folder}/deletion_vector_{id}.bin").trim_start_matches('/'), None)?
            }
            "p" => self.find_uri(text, None)?,
            other => {
                return Err(InspectError::Unsupported(format!(
                    "deletion vectors of the kind “{other}” are unknown here"
                )));
            }
        };
        let size = u64::from(vector.size_in_bytes) + VECTOR_FRAME;
        Ok(Deletions::Stored { file, offset: vector.offset.unwrap_or(FIRST_VECTOR), size, rows: vector.cardinality })
    }

    fn check_protocol(&self) -> Result<&Protocol> {
        let protocol = self.protocol.as_ref().ok_or_else(|| lacking("protocol"))?;
        let is_unknown = |feature: &&String| !KNOWN_FEATURES.contains(&feature.trim_end_matches("-preview"));
        let needed = match protocol.reader_features.iter().flatten().find(is_unknown) {
            _ if protocol.min_reader_version > LATEST_READER_VERSION => {
                format!("reader version {}", protocol.min_reader_version)
            }
            Some(feature) => format!("the feature “{feature}”"),
            None => return Ok(protocol),
        };
        Err(InspectError::Unsupported(format!("this Delta table needs {needed}, which is unknown here")))
    }

    pub fn size(&self) -> Result<VersionSize> {
        self.check_protocol()?;
        let rows = u64::try_from(self.totals.rows).ok().filter(|_| self.totals.uncounted_files == 0);
        Ok(VersionSize { files: self.live.len() as u64, bytes: self.totals.bytes as u64, rows })
    }

    pub fn first_missing(&self) -> Option<InspectError> {
        (self.totals.missing_files > 0).then(|| self.live.values().find_map(|file| file.found.clone().err()))?
    }

    pub fn into_listed(self) -> HashSet<FileId> {
        self.listed
    }

    /// Reads the footers of only those files whose rows the log does not count.
    pub async fn into_snapshot(self, task: &dyn Task) -> Result<Snapshot> {
        self.check_protocol()?;
        let schema = DeltaSchema::read(self.metadata.as_ref().ok_or_else(|| lacking("schema"))?)?;
        let shelf = self.shelf;
        let part = async |(done, live): (usize, &LiveFile)| {
            task.progress(done as u64, self.live.len() as u64).await;
            let (file, deletions) = live.found.clone()?;
            let in_file = |error: InspectError| error.in_file(shelf.path(file));
            let rows = match live.rows {
                Some(rows) => rows,
                None => shelf.store(file).await.map_err(in_file)?.metadata().rows(),
            };
            let constants = schema.constants(&live.partition).map_err(in_file)?;
            Ok::<_, InspectError>(TablePart { file, size: live.size, rows, deletions, constants })
        };
        let parts = futures::stream::iter(self.live.values().enumerate().map(part)).buffered(CONCURRENT_READS);
        let parts: Vec<_> = parts.try_collect().await?;
        let delete_files = parts.iter().filter_map(|part| part.deletions.file()).collect();
        Ok(Snapshot { delete_files, ..Snapshot::new(schema.columns, schema.matching, parts) })
    }
}
