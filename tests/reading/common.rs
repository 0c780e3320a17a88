//! Opening files and reading them as JSON.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{ArrayRef, RecordBatch};
use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet::arrow::ArrowWriter;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet_inspector::engine::{ParquetFile, Result, Source};
use parquet_inspector::model::{DEFAULT_BUDGET, InspectError, Preview, PreviewRequest, RowWindow};

use crate::craft;

pub const MIB: u64 = 1 << 20;

pub fn try_open(bytes: impl Into<Bytes>, budget: u64) -> Result<ParquetFile> {
    crate::panics::forbid();
    block_on(ParquetFile::open("test", bytes.into(), budget))
}

pub fn open(bytes: impl Into<Bytes>) -> ParquetFile {
    try_open(bytes, DEFAULT_BUDGET).unwrap()
}

pub fn refusal(bytes: impl Into<Bytes>) -> InspectError {
    try_open(bytes, DEFAULT_BUDGET).err().expect("the file should be refused")
}

/// All top-level columns.
pub fn try_preview(file: &ParquetFile, first: u64, rows: u64) -> Result<Preview> {
    let request = PreviewRequest::new(file.summary().columns().map(|(id, _)| id), RowWindow::new(first, rows)?);
    block_on(file.preview(&request))
}

pub fn preview(file: &ParquetFile, first: u64, rows: u64) -> Preview {
    try_preview(file, first, rows).unwrap()
}

/// The JSON of each value of a column, or its failure.
pub fn column(preview: &Preview, index: usize) -> Result<Vec<String>> {
    let column = &preview.table.columns[index];
    column.failure.clone().map_or_else(|| Ok(column.cells.iter().map(|cell| cell.json()).collect()), Err)
}

/// The first column of a hand-made file.
pub fn values(file: &craft::File) -> Result<Vec<String>> {
    column(&preview(&open(file.bytes()), 0, 1000), 0)
}

pub fn plain() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_dictionary_enabled(false)
}

/// Writes the arrays as the columns `c0`, `c1` and so on.
pub fn write(columns: impl IntoIterator<Item = ArrayRef>, settings: WriterPropertiesBuilder) -> Bytes {
    let batch = RecordBatch::try_from_iter(columns.into_iter().enumerate().map(|(n, array)| (format!("c{n}"), array)));
    let batch = batch.unwrap();
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(settings.build())).unwrap();
    writer.write(&batch).unwrap();
    writer.into_inner().unwrap().into()
}

pub fn counting(rows: i64) -> ArrayRef {
    Arc::new(arrow_array::Int64Array::from_iter_values(0..rows))
}

/// A source that counts the bytes it gives.
pub struct Metered {
    pub bytes: Bytes,
    pub range_cost: u64,
    pub read: Rc<Cell<u64>>,
}

impl Source for Metered {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        assert!(ranges.is_sorted_by(|a, b| a.end <= b.start), "{ranges:?} overlap");
        self.read.update(|read| read + ranges.iter().map(|range| range.end - range.start).sum::<u64>());
        self.bytes.read(ranges)
    }

    fn range_cost(&self) -> u64 {
        self.range_cost
    }
}

/// How many seeds to try. `SEEDS=20` tries twenty times as many.
pub fn seeds(usual: u64) -> u64 {
    usual * std::env::var("SEEDS").map_or(1, |times| times.parse().unwrap())
}
