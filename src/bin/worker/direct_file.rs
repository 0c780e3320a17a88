//! The engine without the message loop, for a benchmark that runs in a worker of its own.

use std::rc::Rc;

use js_sys::Promise;
use parquet_inspector::engine::{Collector, ParquetFile};
use parquet_inspector::model::{
    DEFAULT_BUDGET, ExportFormat, ExportRequest, FieldId, InspectError, PreviewRequest, RowWindow, Summary,
};
use parquet_inspector::worker::{Activity, BlobSource};
use wasm_bindgen::prelude::*;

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

    /// What "Download JSON" gives for these rows and fields.
    pub fn rows(&self, first: f64, count: u32, fields: Vec<usize>) -> Promise {
        let file = self.file.clone();
        let read = async move {
            let window = RowWindow::new(first as u64, count.into())?;
            let preview = file.preview(&PreviewRequest::new(fields.into_iter().map(FieldId), window)).await?;
            if let Some(failure) = preview.failures().next() {
                return Err(failure.clone());
            }
            if preview.table.is_whole() {
                return Ok::<_, InspectError>(preview.table.to_json());
            }
            let json = Collector::default();
            let rows = window.first()..window.first() + window.rows();
            file.export(&ExportRequest::new(preview.fields, rows, ExportFormat::Json), &json).await?;
            Ok(String::from_utf8(json.into_bytes()).unwrap_or_default())
        };
        wasm_bindgen_futures::future_to_promise(async { Ok(read.await.map_err(JsError::from)?.into()) })
    }
}
