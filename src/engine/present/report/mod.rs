//! The JSON report. `docs/report.schema.json` is its contract: fields are only ever added.

mod records;
mod writer;

use std::collections::HashSet;

use records::{diagnostics, entry_records, group_records, row_records, schema_records, tag_records};
use writer::{Json, RecordList};

use crate::engine::Result;
use crate::engine::analysis::tag;
use crate::engine::format::{Metadata, Sizes};
use crate::engine::io::Task;
use crate::engine::pages::PageStore;
use crate::engine::scan::{Gatherer, RowReader, RowSet};
use crate::model::{ChunkId, ExportFormat, Finding, InspectError, Location, Preview, Table, text_or_bytes};

const SCHEMA_VERSION: &str = "1.0";

pub async fn write_report(
    store: &PageStore,
    preview: &Preview,
    findings: &[Finding],
    omit_values: bool,
    task: &dyn Task,
) -> Result<()> {
    let metadata = store.metadata();
    let leaves = metadata.leaves().len();
    let errors =
        metadata.problems().into_iter().chain(metadata.statistics_failure()).chain(preview.failures().cloned());
    let mut warnings: Vec<_> = errors.map(|error| error.sentence()).collect();
    let status = if warnings.is_empty() { "ok" } else { "with_errors" };
    warnings
        .extend(preview.failures().next().map(|_| "Columns that failed are left out of the row records.".to_owned()));
    let unsupported = metadata.obstacles().into_iter().zip(metadata.leaves());
    warnings.extend(unsupported.filter_map(|(reason, leaf)| {
        Some(InspectError::Unsupported(reason?).at(|| Location::Column(leaf.path.clone())).sentence())
    }));
    warnings.extend(preview.warnings.iter().cloned());
    warnings.extend(omit_values.then(|| "Rows, bounds and metadata values are left out on request.".to_owned()));

    let counts = [
        ("schema_node_count", metadata.schema().nodes.len()),
        ("leaf_column_count", leaves),
        ("row_group_count", metadata.groups()),
        ("row_record_count", preview.table.rows),
        ("column_chunk_count", metadata.groups() * leaves),
        ("statistics_count", metadata.chunks().filter(|id| has_statistics(metadata, *id)).count()),
        ("key_value_metadata_count", metadata.entries().len()),
        ("semantic_tag_count", (0..leaves).filter_map(|leaf| tag(metadata, leaf)).count()),
        ("diagnostic_count", findings.len()),
    ];
    let mut json = Json::new(task);
    json.put("schema_version", SCHEMA_VERSION);
    json.object("document", |document| {
        describe(metadata, document, &preview.table, status, omit_values);
        document.put("record_count", counts.iter().map(|(_, count)| count).sum::<usize>());
        counts.iter().for_each(|(name, count)| _ = document.put(name, *count));
    });
    json.list("warnings", &warnings);
    let mut records = RecordList::begin(json, metadata.name());
    schema_records(metadata, &mut records)?;
    for group in 0..metadata.groups() {
        task.progress(group as u64, metadata.groups() as u64).await;
        group_records(metadata, group, omit_values, &mut records)?;
    }
    entry_records(metadata, omit_values, &mut records)?;
    preview_records(store, &preview.table, &mut records, task).await?;
    tag_records(metadata, &mut records)?;
    diagnostics(findings, &mut records)?;
    records.end()
}

/// The preview's rows, read again if it holds only the starts of some values.
async fn preview_records(
    store: &PageStore,
    preview: &Table,
    records: &mut RecordList<'_>,
    task: &dyn Task,
) -> Result<()> {
    let metadata = store.metadata();
    let Some(export) = preview.whole_export(ExportFormat::Json).filter(|_| !preview.is_whole()) else {
        return row_records(metadata, preview, records);
    };
    let fields: Vec<_> = export.columns.iter().map(|(_, field)| *field).collect();
    let mut gatherer = Gatherer::new(RowReader::new(store, &fields, RowSet::default())?, store.budget());
    let mut done = 0;
    let mut write = async |table: &Table| {
        row_records(metadata, table, records)?;
        done += table.rows as u64;
        task.progress(done, preview.rows as u64).await;
        Ok(())
    };
    gatherer.read(&export.rows, &mut write).await
}

fn has_statistics(metadata: &Metadata, id: ChunkId) -> bool {
    metadata.detailed(id).statistics().is_some() || metadata.detailed(id).geo_statistics().is_some()
}

fn describe(metadata: &Metadata, document: &mut Json, rows: &Table, status: &str, omit_values: bool) {
    let included: HashSet<_> =
        rows.columns.iter().filter(|column| column.failure.is_none()).map(|column| &column.name).collect();
    let mut columns = metadata.schema().fields.iter().filter(|field| field.route.is_empty());
    let holds_all_columns = columns.all(|field| included.contains(&field.name));
    let completeness = match rows.rows as u64 {
        0 if metadata.rows() > 0 || rows.columns.is_empty() => "structure",
        included if included == metadata.rows() && holds_all_columns => "full",
        _ => "structure_and_sample",
    };
    let Sizes { stored, raw } = metadata.sizes(metadata.chunks());
    let size = metadata.file_size();
    document
        .put("source_file", metadata.name())
        .put("document_name", metadata.name().strip_suffix(".parquet").unwrap_or(metadata.name()));
    document.put("format", "parquet").put("format_family", "parquet_file");
    document
        .put("document_id", format!("parquet-{:016x}", twox_hash::XxHash64::oneshot(size, metadata.footer().bytes())));
    document.put("is_partial", completeness != "full");
    document.objects("metadata", metadata.entries(), |object, entry| {
        object.put("key", text_or_bytes(&entry.key));
        if !omit_values {
            object.put_text("value", entry.value.as_deref().map(text_or_bytes).as_deref());
        }
    });
    document.put("created_by", metadata.created_by()).put("format_version", metadata.format_version());
    document.put("file_size", size).put("footer_size", metadata.footer().stored_len());
    document.put("row_count", metadata.rows()).put("compressed_size", stored).put("uncompressed_size", raw);
    document.put("status", status).put("completeness", completeness);
}
