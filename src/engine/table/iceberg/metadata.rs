//! Finds an Iceberg table's current metadata, and the files that it names.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;

use serde::Deserialize;
use serde_json::Value;

use super::schema::members;
use crate::engine::Result;
use crate::engine::table::shelf::{FileId, MOST_LOG_BYTES, Shelf, missing};
use crate::engine::table::types::Member;
use crate::model::InspectError;

pub const HINT: &str = "version-hint.text";
const FOLDER: &str = "metadata";
const LATEST_FORMAT: i64 = 3;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct TableMetadata {
    table_uuid: Option<String>,
    location: String,
    last_updated_ms: i64,
    /// Version 1 may have only these two, in place of the lists.
    schema: Option<Value>,
    partition_spec: Option<Vec<PartitionField>>,
    #[serde(default)]
    schemas: Vec<Value>,
    current_schema_id: Option<i64>,
    #[serde(default)]
    partition_specs: Vec<PartitionSpec>,
    properties: Option<HashMap<String, Value>>,
    current_snapshot_id: Option<i64>,
    snapshots: Option<Vec<IcebergSnapshot>>,
    refs: Option<HashMap<String, Reference>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct PartitionSpec {
    spec_id: i64,
    fields: Vec<PartitionField>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct PartitionField {
    source_id: Option<i64>,
    transform: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Reference {
    snapshot_id: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct IcebergSnapshot {
    pub snapshot_id: i64,
    pub parent_snapshot_id: Option<i64>,
    pub timestamp_ms: i64,
    pub schema_id: Option<i64>,
    pub manifest_list: Option<String>,
    /// Version 1 may have these in place of the list.
    pub manifests: Option<Vec<String>>,
    #[serde(default)]
    pub summary: Value,
    pub key_id: Option<String>,
}

pub fn is_metadata(name: &str) -> bool {
    name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz")
}

/// Of `v3.metadata.json`, `00003-UUID.metadata.json`, or a hint that says either or just `3`.
fn number_in(name: &str) -> Option<u64> {
    name.trim().rsplit('/').next()?.trim_start_matches('v').split(['-', '.']).next()?.parse().ok()
}

impl IcebergSnapshot {
    /// How many of something the table then had, by its writer's count.
    pub fn total(&self, what: &str) -> Option<u64> {
        self.summary[format!("total-{what}")].as_str()?.parse().ok()
    }
}

impl TableMetadata {
    /// The one with the highest number. A hint may lag behind it, and only shows if later ones are missing.
    pub async fn current(shelf: &Shelf) -> Result<Self> {
        let mut numbered: BTreeMap<u64, Vec<FileId>> = BTreeMap::new();
        for (file, name) in shelf.files_in(FOLDER).filter(|(_, name)| is_metadata(name)) {
            numbered.entry(number_in(name).unwrap_or(0)).or_default().push(file);
        }
        let (&highest, latest) = numbered.last_key_value().ok_or_else(|| missing("metadata/….metadata.json"))?;
        if let Some(hint) = shelf.find(&format!("{FOLDER}/{HINT}")) {
            let hint = String::from_utf8_lossy(&shelf.read_whole(hint).await?).trim().to_owned();
            match number_in(&hint) {
                Some(later) if later > highest => return Err(missing(&format!("{FOLDER}/v{later}.metadata.json"))),
                _ => {}
            }
            let is_named = |file: &&FileId| hint.contains('-') && shelf.path(**file).contains(&hint);
            if let Some(named) = latest.iter().find(is_named) {
                return Self::read(shelf, *named).await;
            }
        }
        // Numbers recur where a commit failed, or where a table was dropped and made again in the same place.
        let earliest = numbered.values().next().unwrap_or(latest);
        let table_of =
            async |files: &[FileId]| Self::read(shelf, files[0]).await.ok().map(|metadata| metadata.table_uuid);
        let tables = table_of(earliest).await.zip(table_of(latest).await);
        let starts_twice = earliest.len() > 1 || tables.is_some_and(|(first, last)| first != last);
        let rivals = if starts_twice { numbered.values().flatten().copied().collect() } else { latest.clone() };
        Self::latest_of(shelf, &rivals, latest).await
    }

    /// Fails if one of `tied` has commits that the latest does not know. Only the catalog could tell which counts.
    async fn latest_of(shelf: &Shelf, files: &[FileId], tied: &[FileId]) -> Result<Self> {
        let mut best = (files[0], Self::read(shelf, files[0]).await?);
        let mut heads = vec![(files[0], best.1.table_uuid.clone(), best.1.current_snapshot())];
        for &file in &files[1..] {
            let metadata = Self::read(shelf, file).await?;
            heads.push((file, metadata.table_uuid.clone(), metadata.current_snapshot()));
            if metadata.last_updated_ms >= best.1.last_updated_ms {
                best = (file, metadata);
            }
        }
        let (file, metadata) = best;
        let diverges = |(other, table, head): &&(FileId, Option<String>, Option<i64>)| {
            tied.contains(other)
                && *table == metadata.table_uuid
                && head.is_some_and(|id| metadata.snapshot(id).is_none())
        };
        match heads.iter().find(diverges) {
            Some((other, ..)) => Err(InspectError::Unsupported(format!(
                "either “{}” or “{}” is the current metadata, and only the catalog knows which; remove the other",
                shelf.path(*other),
                shelf.path(file)
            ))),
            None => Ok(metadata),
        }
    }

    async fn read(shelf: &Shelf, file: FileId) -> Result<Self> {
        #[derive(Deserialize)]
        #[serde(rename_all = "kebab-case")]
        struct Versioned {
            format_version: i64,
        }
        let mut text = shelf.read_whole(file).await?;
        if shelf.path(file).contains(".gz") {
            let mut inflated = Vec::new();
            let read = flate2::read::MultiGzDecoder::new(&text[..]).take(MOST_LOG_BYTES + 1).read_to_end(&mut inflated);
            shelf.check_log_size(file, read.map_err(|error| shelf.damaged(file, error))? as u64)?;
            text = inflated.into();
        }
        let Versioned { format_version } = serde_json::from_slice(&text).map_err(|error| shelf.damaged(file, error))?;
        if format_version > LATEST_FORMAT {
            return Err(InspectError::Unsupported(format!(
                "Iceberg's format version {format_version} is unknown here"
            )));
        }
        serde_json::from_slice(&text).map_err(|error| shelf.damaged(file, error))
    }

    pub fn snapshots(&self) -> &[IcebergSnapshot] {
        self.snapshots.as_deref().unwrap_or_default()
    }

    pub fn snapshot(&self, id: i64) -> Option<&IcebergSnapshot> {
        self.snapshots().iter().find(|snapshot| snapshot.snapshot_id == id)
    }

    /// Some writers say -1 for none.
    pub fn current_snapshot(&self) -> Option<i64> {
        self.current_snapshot_id.filter(|id| *id != -1)
    }

    /// Whether a branch or a tag points at it.
    pub fn is_referenced(&self, snapshot: i64) -> bool {
        self.refs.iter().flat_map(HashMap::values).any(|reference| reference.snapshot_id == snapshot)
    }

    /// Of the schema with this id, or of the current one.
    pub fn columns(&self, schema_id: Option<i64>) -> Result<Vec<Member>> {
        let id = schema_id.or(self.current_schema_id);
        let schema = self.schemas.iter().find(|schema| schema["schema-id"].as_i64() == id).or(self.schema.as_ref());
        self.columns_of(schema.unwrap_or(&Value::Null))
    }

    /// The columns of each schema that the table has had, the latest first.
    pub fn past_columns(&self) -> impl Iterator<Item = Result<Vec<Member>>> {
        self.schemas.iter().rev().chain(&self.schema).map(|schema| self.columns_of(schema))
    }

    fn columns_of(&self, schema: &Value) -> Result<Vec<Member>> {
        let mapping =
            self.properties.as_ref().and_then(|properties| properties.get("schema.name-mapping.default")?.as_str());
        members(schema, &mapping.and_then(|mapping| serde_json::from_str(mapping).ok()).unwrap_or_default())
    }

    fn partition_fields(&self, spec_id: Option<i64>) -> &[PartitionField] {
        let spec = self.partition_specs.iter().find(|spec| Some(spec.spec_id) == spec_id);
        let only_spec = self.partition_spec.as_ref().filter(|_| self.partition_specs.len() <= 1);
        spec.map(|spec| &spec.fields).or(only_spec).map_or(&[], Vec::as_slice)
    }

    /// For each field of a partition, the id of the column that it simply repeats.
    pub fn identity_sources(&self, spec_id: Option<i64>) -> Vec<Option<i64>> {
        let fields = self.partition_fields(spec_id).iter();
        fields.map(|field| field.source_id.filter(|_| field.transform == "identity")).collect()
    }

    pub fn is_unpartitioned(&self, spec_id: Option<i64>) -> bool {
        self.partition_fields(spec_id).iter().all(|field| field.transform == "void")
    }

    /// Paths name the place where the table was written.
    pub fn find(&self, shelf: &Shelf, path: &str, size: Option<u64>) -> Result<FileId> {
        let inside = path.strip_prefix(self.location.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/'));
        let found = match inside {
            Some(inside) => shelf.find(inside.trim_start_matches('/')),
            None => shelf.find_copied(path, size),
        };
        found.ok_or_else(|| missing(inside.unwrap_or(path)))
    }
}
