//! The JSON report. `docs/report.schema.json` is its contract: fields are only ever added.

mod records;
mod writer;

use std::collections::HashSet;
use std::sync::Arc;

use writer::{Object, Records};

use super::file::ChunkId;
use super::scan::RowReader;
use super::spell::text_or_bytes;
use super::{ParquetFile, Result, Task};
use crate::model::{Cells, ExportFormat, InspectError, Preview, ReportOptions, Table};

const SCHEMA_VERSION: &str = "1.0";

impl ParquetFile {
    /// Writes the report to `task`. The same file and options give the same bytes.
    pub async fn report(&self, options: &ReportOptions, task: &dyn Task) -> Result<()> {
        let preview = match options.preview.as_ref().filter(|_| !options.omit_values) {
            Some(request) => self.preview(request).await?,
            None => Preview { fields: Vec::new(), table: Arc::default(), warnings: Vec::new() },
        };
        let (findings, leaves) = (self.findings(task).await?, self.schema.leaves.len());
        let errors = self.problems().into_iter().chain(self.detail().err().cloned()).chain(preview.failures().cloned());
        let mut warnings: Vec<_> = errors.map(|error| error.sentence()).collect();
        let status = if warnings.is_empty() { "ok" } else { "with_errors" };
        warnings.extend(
            preview.failures().next().map(|_| "Columns that failed are left out of the row records.".to_owned()),
        );
        let unsupported = self.obstacles().into_iter().zip(&self.schema.leaves);
        warnings.extend(unsupported.filter_map(|(reason, leaf)| {
            Some(InspectError::Unsupported(reason?).at(|| format!("column “{}”", leaf.path)).sentence())
        }));
        warnings.extend(preview.warnings.iter().cloned());
        warnings.extend(
            options.omit_values.then(|| "Rows, bounds and metadata values are left out on request.".to_owned()),
        );

        let counts = [
            ("schema_node_count", self.schema.nodes.len()),
            ("leaf_column_count", leaves),
            ("row_group_count", self.groups()),
            ("row_record_count", preview.table.rows),
            ("column_chunk_count", self.groups() * leaves),
            ("statistics_count", self.chunks().filter(|id| self.has_statistics(*id)).count()),
            ("key_value_metadata_count", self.extras.entries.len()),
            ("semantic_tag_count", (0..leaves).filter_map(|leaf| self.tag(leaf)).count()),
            ("diagnostic_count", findings.len()),
        ];
        let mut head = Cells::default();
        Object::build(&mut head, |top| {
            top.put("schema_version", SCHEMA_VERSION);
            top.object("document", |document| {
                self.describe(document, &preview.table, status, options.omit_values);
                document.put("record_count", counts.iter().map(|(_, count)| count).sum::<usize>());
                counts.iter().for_each(|(name, count)| _ = document.put(name, *count));
            });
            top.list("warnings", &warnings);
        });
        let mut records = Records::begin(head.get(0), &self.name, task);
        self.schema_records(&mut records)?;
        for group in 0..self.groups() {
            task.progress(group as u64, self.groups() as u64).await;
            self.group_records(group, options.omit_values, &mut records)?;
        }
        self.entry_records(options.omit_values, &mut records)?;
        self.preview_records(&preview.table, &mut records, task).await?;
        self.tag_records(&mut records)?;
        records::diagnostics(&findings, &mut records)?;
        records.end()
    }

    /// The preview's rows, read again if it holds only the starts of some values.
    async fn preview_records(&self, preview: &Table, records: &mut Records<'_>, task: &dyn Task) -> Result<()> {
        let Some(export) = preview.whole_export(ExportFormat::Json).filter(|_| !preview.is_whole()) else {
            return self.row_records(preview, records);
        };
        let mut reader = RowReader::new(export.columns.iter().map(|(_, origin)| (self, origin.field)), export.rows)?;
        let mut done = 0;
        while let Some(table) = reader.next().await? {
            self.row_records(table, records)?;
            done += table.rows as u64;
            task.progress(done, preview.rows as u64).await;
        }
        Ok(())
    }

    fn has_statistics(&self, id: ChunkId) -> bool {
        self.detailed(id).statistics().is_some() || self.detailed(id).geo_statistics().is_some()
    }

    fn describe(&self, document: &mut Object, rows: &Table, status: &str, omit_values: bool) {
        let included: HashSet<_> =
            rows.columns.iter().filter(|column| column.failure.is_none()).map(|column| &column.name).collect();
        let mut columns = self.schema.fields.iter().filter(|field| field.route.is_empty());
        let holds_all_columns = columns.all(|field| included.contains(&field.name));
        let completeness = match rows.rows as u64 {
            0 if self.rows() > 0 || rows.columns.is_empty() => "structure",
            included if included == self.rows() && holds_all_columns => "full",
            _ => "structure_and_sample",
        };
        let ([stored, raw], size) = (self.sizes(self.chunks()), self.input().size);
        document
            .put("source_file", &self.name)
            .put("document_name", self.name.strip_suffix(".parquet").unwrap_or(&self.name));
        document.put("format", "parquet").put("format_family", "parquet_file");
        document.put("document_id", format!("parquet-{:016x}", twox_hash::XxHash64::oneshot(size, &self.footer.bytes)));
        document.put("is_partial", completeness != "full");
        document.objects("metadata", &self.extras.entries, |object, entry| {
            object.put("key", text_or_bytes(&entry.key));
            if !omit_values {
                object.put("value", entry.value.as_deref().map(text_or_bytes));
            }
        });
        document.put("created_by", self.created_by()).put("format_version", self.outline.file_metadata().version());
        document.put("file_size", size).put("footer_size", self.footer.bytes.len());
        document.put("row_count", self.rows()).put("compressed_size", stored).put("uncompressed_size", raw);
        document.put("status", status).put("completeness", completeness);
    }
}
