//! Exports of any length, and whole values.

use std::ops::Range;
use std::rc::Rc;

use super::rows::RowReader;
use crate::engine::Result;
use crate::engine::io::Task;
use crate::engine::pages::PageStore;
use crate::model::{
    ColumnsExport, ExportFormat, ExportRequest, FieldId, InspectError, OwnedCell, TableWriter, Written, units,
};

/// Writes the rows to `task`.
///
/// Fails if any column does. What was written by then must be thrown away.
pub async fn export(store: &PageStore, request: &ExportRequest, task: &dyn Task) -> Result<Written> {
    if request.fields.is_empty() {
        return Err(InspectError::Invalid("select at least one column to export".to_owned()));
    }
    let rows = existing_rows(store, request.rows.clone())?;
    let reader = RowReader::new(request.fields.iter().map(|field| (store, *field)), rows.into())?;
    write_all(reader, request.format, task).await
}

/// As [`export`], for the columns of a table that was made of `stores`.
pub async fn export_columns(stores: &[Rc<PageStore>], request: &ColumnsExport, task: &dyn Task) -> Result<Written> {
    let rows = stores.iter().try_fold(request.rows.clone(), |rows, store| existing_rows(store, rows))?;
    let fields = request.columns.iter().map(|(_, origin)| (&*stores[origin.side.min(stores.len() - 1)], origin.field));
    let mut reader = RowReader::new(fields, rows.into())?;
    for (column, (name, _)) in reader.table().columns.iter_mut().zip(&request.columns) {
        column.name.clone_from(name);
    }
    write_all(reader, request.format, task).await
}

pub async fn whole_value(store: &PageStore, field: FieldId, row: u64) -> Result<OwnedCell> {
    let rows = existing_rows(store, row..row.saturating_add(1))?;
    let mut reader = RowReader::new([(store, field)], rows.into())?;
    reader.next().await?;
    Ok(reader.table().columns[0].cells.get(0).into())
}

fn existing_rows(store: &PageStore, rows: Range<u64>) -> Result<Range<u64>> {
    let end = rows.end.min(store.metadata().rows());
    if rows.start >= end && rows.start > 0 {
        return Err(InspectError::Invalid(format!("there are no rows from {} on", units::count(rows.start))));
    }
    Ok(rows.start..end)
}

async fn write_all(mut reader: RowReader<'_>, format: ExportFormat, task: &dyn Task) -> Result<Written> {
    let mut text = Vec::new();
    let mut writer = TableWriter::begin(reader.table(), format, &mut text);
    let total = reader.rows_left();
    task.progress(0, total).await;
    while let Some(table) = reader.next().await? {
        writer.write_rows(table, 0..table.rows, &mut text);
        task.write(&text)?;
        text.clear();
        task.progress(total - reader.rows_left(), total).await;
    }
    let guarded = writer.end(&mut text);
    task.write(&text)?;
    Ok(Written { guarded, as_bytes: reader.demoted_fields() })
}
