//! What a Delta log says, as JSON or as the rows of a checkpoint.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::engine::Result;
use crate::engine::format::{Form, Shape};
use crate::engine::io::Task;
use crate::engine::scan::{Relation, RowReader};
use crate::engine::table::shelf::{FileId, Shelf};
use crate::model::{Cell, FieldId, Kind};

/// What is read of a checkpoint. The statistics of columns, which are most of it, are not among them.
const CHECKPOINT_FIELDS: [&str; 14] = [
    "add.path",
    "add.partitionValues",
    "add.size",
    "add.stats",
    "add.stats_parsed.numRecords",
    "add.deletionVector",
    "remove.path",
    "remove.deletionVector",
    "metaData.format.provider",
    "metaData.schemaString",
    "metaData.partitionColumns",
    "metaData.configuration",
    "protocol",
    "sidecar.path",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Action {
    pub add: Option<FileAction>,
    pub remove: Option<FileAction>,
    pub meta_data: Option<TableMetadata>,
    pub protocol: Option<Protocol>,
    pub commit_info: Option<CommitInfo>,
    pub sidecar: Option<FileAction>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FileAction {
    /// A URI.
    pub path: String,
    pub partition_values: Option<HashMap<String, Option<String>>>,
    pub size: Option<u64>,
    stats: Option<String>,
    #[serde(rename = "stats_parsed")]
    stats_parsed: Option<Statistics>,
    pub deletion_vector: Option<DeletionVector>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statistics {
    num_records: Option<u64>,
}

impl FileAction {
    /// With those that are deleted. Statistics are optional, and some writers' are not valid JSON.
    pub fn rows(&self) -> Option<u64> {
        let written = || serde_json::from_str::<Statistics>(self.stats.as_ref()?).ok()?.num_records;
        self.stats_parsed.as_ref().and_then(|statistics| statistics.num_records).or_else(written)
    }
}

#[derive(Clone, Deserialize, PartialEq, Eq, Hash)]
#[serde(rename_all = "camelCase")]
pub struct DeletionVector {
    pub storage_type: String,
    pub path_or_inline_dv: String,
    pub offset: Option<u64>,
    pub size_in_bytes: u32,
    pub cardinality: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TableMetadata {
    pub format: Option<FileFormat>,
    pub schema_string: Option<String>,
    pub partition_columns: Option<Vec<String>>,
    pub configuration: Option<HashMap<String, Option<String>>>,
}

#[derive(Deserialize)]
pub struct FileFormat {
    pub provider: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Protocol {
    pub min_reader_version: i64,
    pub reader_features: Option<Vec<String>>,
}

/// A writer may put any JSON here.
#[derive(Clone, Default, Deserialize)]
pub struct CommitInfo(Value);

impl CommitInfo {
    pub fn time(&self) -> Option<i64> {
        self.0["inCommitTimestamp"].as_i64().or(self.0["timestamp"].as_i64())
    }

    pub fn operation(&self) -> Option<String> {
        self.0["operation"].as_str().map(str::to_owned)
    }
}

pub async fn read_json(shelf: &Shelf, file: FileId) -> Result<Vec<Action>> {
    let text = shelf.read_whole(file).await?;
    let actions: Result<Vec<_>, _> = serde_json::Deserializer::from_slice(&text).into_iter().collect();
    match actions {
        Ok(actions) if actions.is_empty() => Err(shelf.damaged(file, "it is empty")),
        actions => actions.map_err(|error| shelf.damaged(file, error)),
    }
}

pub async fn read_parquet(shelf: &Shelf, file: FileId, take: &mut dyn FnMut(Action), task: &dyn Task) -> Result<()> {
    let in_file = |error: crate::model::InspectError| error.in_file(shelf.path(file));
    let store = shelf.store(file).await.map_err(in_file)?;
    let schema = store.schema();
    let fields = schema.fields.iter().enumerate().filter(|(_, field)| CHECKPOINT_FIELDS.contains(&&*field.name));
    let (ids, shapes): (Vec<_>, Vec<_>) =
        fields.map(|(id, field)| (FieldId(id), schema.columns[field.column].project(&field.route))).unzip();
    if ids.is_empty() && store.rows() > 0 {
        return Err(shelf.damaged(file, "it has none of a checkpoint's columns"));
    }
    let mut reader = RowReader::new(&store, &ids, (0..store.rows()).into())?;
    while let Some(table) = reader.next().await.map_err(in_file)? {
        for row in 0..table.rows {
            let mut action = Value::Object(Map::new());
            for (column, shape) in
                table.columns.iter().zip(&shapes).filter(|(column, _)| !column.cells.get(row).is_null())
            {
                *column.name.split('.').fold(&mut action, |outer, name| &mut outer[name]) =
                    json(column.cells.get(row), shape);
            }
            take(serde_json::from_value(action).map_err(|error| shelf.damaged(file, error))?);
        }
        task.progress(table.first_row.unwrap_or(0), store.rows()).await;
    }
    Ok(())
}

/// The value as a commit would have it.
fn json(cell: Cell, shape: &Shape) -> Value {
    match (cell.kind(), &shape.form) {
        (Kind::Null, _) => Value::Null,
        (Kind::List, Form::List { item, is_map: true, .. }) => {
            let entry = |pair: Cell| {
                let [key, value] = [0, 1].map(|index| pair.entries().nth(index).map_or(Cell::NULL, |(_, cell)| cell));
                (key.text().into_owned(), json(value, &item.members()[1].1))
            };
            cell.items().map(entry).collect()
        }
        (Kind::List, Form::List { item, .. }) => cell.items().map(|cell| json(cell, item)).collect(),
        (Kind::Object, _) => {
            cell.entries().zip(shape.members()).map(|((name, cell), (_, shape))| (name, json(cell, shape))).collect()
        }
        _ => cell.as_i128().map_or_else(|| cell.text().into(), |number| (number as i64).into()),
    }
}
