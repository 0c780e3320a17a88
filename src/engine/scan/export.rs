//! Exports of any length.

use std::ops::Range;

use super::RowReader;
use crate::engine::io::length;
use crate::engine::{ParquetFile, Result, Task};
use crate::model::{
    Cells, ColumnsExport, ExportFormat, ExportRequest, FieldId, InspectError, TableWriter, Written, units,
};

impl ParquetFile {
    /// Writes the rows to `task`.
    ///
    /// Fails if any column does. What was written by then must be thrown away.
    pub async fn export(&self, request: &ExportRequest, task: &dyn Task) -> Result<Written> {
        if request.fields.is_empty() {
            return Err(InspectError::Invalid("select at least one column to export".to_owned()));
        }
        let rows = self.rows_to_export(&request.rows)?;
        let reader = RowReader::new(request.fields.iter().map(|field| (self, *field)), rows.clone())?;
        write_all(reader, rows, request.format, task).await
    }

    /// The whole value of a field at a row, as the only cell.
    pub async fn value(&self, field: FieldId, row: u64) -> Result<Cells> {
        let mut reader = RowReader::new([(self, field)], self.rows_to_export(&(row..row.saturating_add(1)))?)?;
        reader.next().await?;
        Ok(std::mem::take(&mut reader.table().columns[0].cells))
    }

    fn rows_to_export(&self, rows: &Range<u64>) -> Result<Range<u64>> {
        let end = rows.end.min(self.rows());
        if rows.start >= end && rows.start > 0 {
            return Err(InspectError::Invalid(format!("there are no rows from {} on", units::count(rows.start))));
        }
        Ok(rows.start..end)
    }
}

/// As [`ParquetFile::export`], for the columns of a table that was made of `files`.
pub async fn export_columns(files: &[ParquetFile], request: &ColumnsExport, task: &dyn Task) -> Result<Written> {
    let rows = files.iter().try_fold(request.rows.clone(), |rows, file| file.rows_to_export(&rows))?;
    let fields = request.columns.iter().map(|(_, origin)| (&files[origin.side.min(files.len() - 1)], origin.field));
    let mut reader = RowReader::new(fields, rows.clone())?;
    for (column, (name, _)) in reader.table().columns.iter_mut().zip(&request.columns) {
        column.name.clone_from(name);
    }
    write_all(reader, rows, request.format, task).await
}

async fn write_all(
    mut reader: RowReader<'_>,
    rows: Range<u64>,
    format: ExportFormat,
    task: &dyn Task,
) -> Result<Written> {
    let mut text = Vec::new();
    let mut writer = TableWriter::begin(reader.table(), format, &mut text);
    let mut done = 0;
    task.progress(done, length(&rows)).await;
    while let Some(table) = reader.next().await? {
        writer.write_rows(table, 0..table.rows, &mut text);
        task.write(&text)?;
        text.clear();
        done += table.rows as u64;
        task.progress(done, length(&rows)).await;
    }
    let guarded = writer.end(&mut text);
    task.write(&text)?;
    Ok(Written { guarded, as_bytes: reader.demoted_fields() })
}
