//! The engine without the message loop, for a benchmark that runs in a worker of its own.

use std::ops::Range;
use std::rc::Rc;

use futures::future::LocalBoxFuture;
use js_sys::{Array, JSON, Object, Promise, Uint8Array};
use parquet_inspector::engine::ParquetFile;
use parquet_inspector::model::{
    Cell, DEFAULT_BUDGET, FieldId, InspectError, Kind, PreviewRequest, RowWindow, Summary, Table,
};
use parquet_inspector::worker::{Activity, BlobSource};
use wasm_bindgen::prelude::*;
use wasm_split_helpers::wasm_split;

/// An open file.
#[wasm_bindgen]
pub struct DirectFile {
    file: Rc<ParquetFile>,
    summary: Summary,
}

#[wasm_bindgen]
impl DirectFile {
    /// Opens a file as the page does.
    pub async fn open(blob: web_sys::Blob) -> Result<DirectFile, JsError> {
        let file = ParquetFile::open("", BlobSource::new(blob, Activity::Silent), DEFAULT_BUDGET).await?;
        Ok(Self { summary: file.summary(), file: Rc::new(file) })
    }

    /// The row count, the row group count, and each top-level column's id, name and type, as a JSON array.
    pub fn describe(&self) -> Result<String, JsError> {
        let columns: Vec<_> = self.summary.columns().map(|(id, field)| (id, &field.name, &field.type_label)).collect();
        Ok(serde_json::to_string(&(self.summary.rows, self.summary.row_groups, columns))?)
    }

    /// A window as the page asks for it, in the JSON of "Download JSON".
    pub fn preview(&self, first: f64, count: u32, fields: Vec<usize>) -> Promise {
        let file = self.file.clone();
        promise(async move {
            let window = RowWindow::new(first as u64, count.into())?;
            let preview = file.window(&PreviewRequest::new(fields.into_iter().map(FieldId), window)).await?;
            match preview.failures().next() {
                Some(failure) => Err(failure.clone()),
                None if !preview.table.is_whole() => Err(InspectError::Invalid("the window is too large".to_owned())),
                None => Ok(preview.table.to_json().into()),
            }
        })
    }

    /// A window that is too large for a preview to hold whole, as an array of rows.
    pub fn stream(&self, first: f64, count: u32, fields: Vec<usize>) -> Promise {
        let rows = first as u64..first as u64 + u64::from(count);
        let read = whole_rows(self.file.clone(), fields.into_iter().map(FieldId).collect(), rows);
        promise(async { read.await.await })
    }
}

/// Split off, so that a first preview does not wait for it.
#[wasm_split(seldom)]
fn whole_rows(
    file: Rc<ParquetFile>,
    fields: Vec<FieldId>,
    rows: Range<u64>,
) -> LocalBoxFuture<'static, Result<JsValue, InspectError>> {
    Box::pin(async move {
        let all = Array::new();
        let add = |table: &Table| {
            for row in 0..table.rows {
                all.push(&table.columns.iter().map(|column| plain(column.cells.get(row))).collect::<Array>());
            }
        };
        file.read_rows(&fields, rows, add).await?;
        Ok(all.into())
    })
}

fn promise(work: impl Future<Output = Result<JsValue, InspectError>> + 'static) -> Promise {
    wasm_bindgen_futures::future_to_promise(async { Ok(work.await.map_err(JsError::from)?) })
}

/// As its JSON would be parsed, except that bytes stay bytes.
fn plain(cell: Cell) -> JsValue {
    match cell.kind() {
        Kind::Bytes => Uint8Array::from(cell.bytes()).into(),
        Kind::List => cell.items().map(plain).collect::<Array>().into(),
        Kind::Object => {
            let entries: Array = cell.entries().map(|(key, value)| Array::of2(&key.into(), &plain(value))).collect();
            Object::from_entries(&entries).unwrap_or_default().into()
        }
        _ => JSON::parse(&cell.json()).unwrap_or_default(),
    }
}
