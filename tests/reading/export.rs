//! Long exports hold what the previews show.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use fastrand::Rng;
use futures::executor::block_on;
use parquet_inspector::engine::{Collector, ParquetFile, Result};
use parquet_inspector::model::{ErrorKind, ExportFormat, ExportRequest, FieldId, Formulas, InspectError};

use crate::common::*;
use crate::craft::*;
use crate::crew::open_with_crew;
use crate::random::sample;

const CSV: ExportFormat = ExportFormat::Csv(Formulas::Guard);

/// The text, and how many fields got an apostrophe.
fn export(file: &ParquetFile, rows: Range<u64>, format: ExportFormat) -> Result<(String, u64)> {
    let (fields, output) = (file.summary().eligible_columns().collect(), Collector::default());
    let written = block_on(file.export(&ExportRequest::new(fields, rows, format), &output))?;
    Ok((String::from_utf8(output.into_bytes()).unwrap(), written.guarded))
}

#[test]
fn exports_across_row_groups_equal_the_previews() {
    for seed in 0..5 {
        let file = open(sample(&mut Rng::with_seed(seed), &[700, 0, 900, 1]).bytes);
        let tables = [5, 1005].map(|first| preview(&file, first, 1000).table);
        let [csv, rest] = tables.each_ref().map(|table| table.to_csv(Formulas::Guard));
        let json = tables.map(|table| table.to_json()[2..].replace(",\n", "\n").replace("\n]\n", "\n")).concat();

        assert!(export(&file, 5..u64::MAX, CSV).unwrap().0 == csv + rest.split_once("\r\n").unwrap().1);
        assert!(export(&file, 5..u64::MAX, ExportFormat::JsonLines).unwrap().0 == json);
    }
}

#[test]
fn helpers_write_the_same_bytes() {
    let bytes = sample(&mut Rng::with_seed(1), &[7_000, 0, 9_000, 1]).bytes;
    let (helped, errands) = open_with_crew(&bytes, 1 << 20);
    let alone = open(bytes);

    for format in [CSV, ExportFormat::ExcelCsv(Formulas::Guard), ExportFormat::Json, ExportFormat::JsonLines] {
        assert!(export(&helped, 5..u64::MAX, format) == export(&alone, 5..u64::MAX, format), "{format:?}");
    }
    assert_eq!(errands.get(), 8);
}

#[test]
fn an_export_shrinks_its_batches_to_fit_a_small_budget() {
    let text = |row: usize| format!("={}", row.to_string().repeat(if row % 1000 < 500 { 300 } else { 1 }));
    let column: ArrayRef = Arc::new(StringArray::from_iter_values((0..3000).map(text)));
    let file = try_open(write([column], plain().set_write_batch_size(8).set_data_page_size_limit(8000)), 64 << 10);

    let (csv, guarded) = export(&file.unwrap(), 0..3000, CSV).unwrap();

    assert!(csv == (0..3000).fold("c0\r\n".to_owned(), |csv, row| csv + "'" + &text(row) + "\r\n"));
    assert_eq!(guarded, 3000);
}

#[test]
fn an_export_that_cannot_fit_says_what_it_needs() {
    let file = try_open(write([counting(5000)], plain()), 10_000).unwrap();

    file.allow(export(&file, 0..5000, CSV).unwrap_err().needed_budget().unwrap());

    assert_eq!(export(&file, 0..5000, CSV).unwrap().0.lines().last(), Some("4999"));
}

#[test]
fn a_damaged_page_midway_fails_the_export() {
    let page = Page::raw(2000, PLAIN, ints(&[1; 2000]));
    let pages = vec![page.clone(), page.clone().with(&[4], I32(1)), page];
    let file = open(File::new(&[leaf("v", REQUIRED, INT32)], 6000, &[pages]).bytes());

    let error = export(&file, 0..6000, ExportFormat::JsonLines).unwrap_err();

    assert!(error.kind() == ErrorKind::Damaged && error.to_string().contains("page 1"), "{error}");
    assert_eq!(error.field(), Some(FieldId(0)));
    assert_eq!(export(&file, 4000..6000, ExportFormat::JsonLines).unwrap().0, "{\"v\":1}\n".repeat(2000));
}

#[test]
fn a_file_without_rows_exports_its_header() {
    let file = open(write([counting(0)], plain()));

    assert_eq!(export(&file, 0..u64::MAX, CSV).unwrap().0, "c0\r\n");
    assert!(matches!(export(&file, 1..2, CSV), Err(InspectError::Invalid(_))));
}

#[test]
fn text_that_was_written_as_bytes_is_reported() {
    let file = open(File::single(leaf("s", REQUIRED, BYTES).converted(0), &prefixed(b"\xE9")).bytes());
    let request = ExportRequest::new(vec![FieldId(0)], 0..1, CSV);

    assert_eq!(block_on(file.export(&request, &Collector::default())).unwrap().as_bytes, ["s"]);
}
