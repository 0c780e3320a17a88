//! Pages, dictionaries and values that are far larger than the budget are read within it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::types::Float32Type;
use arrow_array::{ArrayRef, BinaryArray, Int32Array, ListArray, StringArray, StructArray};
use bytes::Bytes;
use fastrand::Rng;
use futures::executor::block_on;
use futures::future::{LocalBoxFuture, join};
use parquet::basic::{BrotliLevel, Compression, Encoding};
use parquet::file::properties::{EnabledStatistics, WriterPropertiesBuilder, WriterVersion};
use parquet_inspector::engine::{Collector, Files, Pair, ParquetFile, Result, Source, Task};
use parquet_inspector::model::*;

use crate::allocation::peak;
use crate::common::*;
use crate::craft::{self, I32, Page, REQUIRED, leaf, prefixed, varint};

const BUDGET: u64 = 2 * MIB;

fn codecs() -> [Compression; 5] {
    use Compression::*;
    // Quality 1 compresses quickly. Its window of 4 MiB gets a budget to match.
    [UNCOMPRESSED, SNAPPY, ZSTD(Default::default()), GZIP(Default::default()), BROTLI(BrotliLevel::try_new(1).unwrap())]
}

fn one_page() -> WriterPropertiesBuilder {
    let unlimited = plain().set_data_page_size_limit(usize::MAX).set_data_page_row_count_limit(usize::MAX);
    unlimited.set_statistics_enabled(EnabledStatistics::None).set_offset_index_disabled(true)
}

fn one_dictionary() -> WriterPropertiesBuilder {
    one_page().set_dictionary_enabled(true).set_dictionary_page_size_limit(usize::MAX)
}

/// Mostly short, with one in fifty a hundred times longer.
fn document(row: usize) -> String {
    let mut rng = Rng::with_seed(row as u64);
    let words = if rng.u8(..50) == 0 { rng.usize(..20_000) } else { rng.usize(..200) };
    format!("{row} {}", format!("{:x} ", rng.u32(..)).repeat(words))
}

fn texts(values: &[String]) -> ArrayRef {
    Arc::new(StringArray::from_iter_values(values))
}

/// Checks each line of an export as it comes, so that the test holds none of it.
struct Expecting<F>(Cell<usize>, F);

impl<F: Fn(usize) -> String> Task for Expecting<F> {
    fn progress(&self, _: u64, _: u64) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        for line in str::from_utf8(bytes).unwrap().lines() {
            let row = self.0.replace(self.0.get() + 1);
            assert!(line == format!("{{\"c0\":{}}}", self.1(row)), "row {row} is {line:.80}");
        }
        Ok(())
    }
}

/// Windows in any order, a whole export and Verify all give `json` of each row, and hold little.
#[track_caller]
fn assert_read_within(budget: u64, bytes: Bytes, json: impl Fn(usize) -> String) {
    let file = try_open(bytes, budget).unwrap();
    let rows = file.rows() as usize;
    let ((), held) = peak(|| {
        for first in [rows / 2, rows / 2 + 5, rows - 5, 0, rows / 2 - 5] {
            let read = column(&preview(&file, first as u64, 5), 0).unwrap();
            assert!(read.into_iter().eq((first..first + 5).map(&json)), "from row {first}");
        }
        let expecting = Expecting(Cell::new(0), &json);
        let request = ExportRequest::new(vec![FieldId(0)], 0..u64::MAX, ExportFormat::JsonLines);
        block_on(file.export(&request, &expecting)).unwrap();
        assert_eq!(expecting.0.get(), rows);
        assert_eq!(verdict(&file), "All values can be read. No faults found.");
    });
    // Beside the budget, reads are joined into copies of up to 4 MiB.
    assert!(held < budget + 6 * MIB, "held {held} bytes");
}

fn verdict(file: &ParquetFile) -> String {
    let view = block_on(file.view(&Query::Verify, &Collector::default())).unwrap();
    let Block::Verdict(text) = &view.blocks[0] else { panic!("{view:?}") };
    text.clone()
}

fn budget_for(codec: Compression) -> u64 {
    if matches!(codec, Compression::BROTLI(_)) { 6 * MIB } else { BUDGET }
}

#[test]
fn a_large_page_of_text_is_streamed_with_every_codec_that_can_be() {
    let values: Vec<_> = (0..6000).map(document).collect();
    assert!(values.iter().map(String::len).sum::<usize>() as u64 > 14 * MIB);
    for codec in codecs() {
        let bytes = write([texts(&values)], one_page().set_compression(codec));
        assert_read_within(budget_for(codec), bytes, |row| format!("\"{}\"", values[row]));
    }
}

#[test]
fn large_pages_of_delta_coded_text_are_streamed() {
    let values: Vec<_> = (0..6000).map(|row| format!("shared start {}", document(row))).collect();
    for encoding in [Encoding::DELTA_LENGTH_BYTE_ARRAY, Encoding::DELTA_BYTE_ARRAY] {
        let settings = one_page().set_encoding(encoding).set_writer_version(WriterVersion::PARQUET_2_0);
        let bytes = write([texts(&values)], settings.set_compression(Compression::SNAPPY));
        assert_read_within(BUDGET, bytes, |row| format!("\"{}\"", values[row]));
    }
}

#[test]
fn a_large_dictionary_is_streamed_in_whatever_order_its_entries_are_used() {
    let mut rng = Rng::with_seed(1);
    let values: Vec<_> = (0..7000).map(|row| document(if row % 8 == 7 { rng.usize(..row) } else { row })).collect();
    for codec in &codecs()[..3] {
        let bytes = write([texts(&values)], one_dictionary().set_compression(*codec));
        assert_read_within(BUDGET, bytes, |row| format!("\"{}\"", values[row]));
    }
}

#[test]
fn large_pages_of_embeddings_and_of_indices_are_streamed() {
    let number = |row: usize, at: usize| ((row * 31 + at * 7) % 50_000) as f32;
    let vector = |row| Some((0..256).map(move |at| Some(number(row, at))));
    let vectors: ArrayRef = Arc::new(ListArray::from_iter_primitive::<Float32Type, _, _>((0..5000).map(vector)));
    let json = |row| format!("{:?}", (0..256).map(|at| number(row, at)).collect::<Vec<_>>()).replace(' ', "");
    for settings in [one_page(), one_page().set_data_page_row_count_limit(2048), one_dictionary()] {
        assert_read_within(BUDGET, write([vectors.clone()], settings.set_compression(Compression::SNAPPY)), json);
    }
}

fn picture(row: usize) -> Vec<u8> {
    let mut bytes = vec![0; 100_000 + row];
    Rng::with_seed(row as u64).fill(&mut bytes);
    bytes
}

fn pictures(changed_row: Option<usize>) -> Bytes {
    let changed =
        |row| picture(row).into_iter().chain((Some(row) == changed_row).then_some(1)).rev().collect::<Vec<_>>();
    let bytes: ArrayRef = Arc::new(BinaryArray::from_iter_values((0..60).map(changed)));
    let path = texts(&(0..60).map(|row| format!("{row}.png")).collect::<Vec<_>>());
    let image = Arc::new(StructArray::try_from(vec![("bytes", bytes), ("path", path)]).unwrap());
    write([image as ArrayRef, Arc::new(Int32Array::from_iter_values(0..60))], one_dictionary())
}

#[test]
fn a_window_that_passes_the_budget_holds_starts_that_are_never_given_out_as_values() {
    let file = try_open(pictures(None), BUDGET).unwrap();
    let stored = |row| picture(row).into_iter().rev().collect::<Vec<_>>();

    let (window, held) = peak(|| preview(&file, 0, 60));

    assert!(held < 2 * BUDGET, "held {held} bytes");
    let (size, start) = window.table.columns[0].cells.get(59).start().unwrap();
    assert_eq!(size, "97.7 KiB");
    assert!(start.starts_with("{\"bytes\":\"") && start.ends_with('…'));
    assert!(window.table.to_json().starts_with("[\n{\"c1\":0},"), "only the whole column is written");
    let whole = block_on(file.value(FieldId(0), 59)).unwrap();
    assert!(whole.cell().entries().next().unwrap().1.bytes() == stored(59));
    assert!(preview(&file, 0, 5).table.is_whole());

    let (report, request) = (Collector::default(), PreviewRequest::new([FieldId(0)], RowWindow::new(0, 60).unwrap()));
    block_on(file.report(&ReportOptions { preview: Some(request), omit_values: false }, &report)).unwrap();
    let report: serde_json::Value = serde_json::from_slice(&report.into_bytes()).unwrap();
    let last = report["content"].as_array().unwrap().iter().find(|record| record["id"] == "row:59").unwrap();
    assert!(last["attributes"]["values"]["c0"]["bytes"] == spell_bytes(&stored(59)));
}

#[test]
fn a_large_dictionary_lists_the_starts_of_its_entries() {
    let file = try_open(pictures(None), BUDGET).unwrap();

    let view = block_on(file.view(&Query::Dictionary(0, 0), &Collector::default())).unwrap();

    let table = view.find_table("Dictionary").unwrap();
    assert_eq!((table.rows, &*table.column("Size").unwrap().cells.get(59).text()), (60, "100059"));
    assert!(table.column("Start of the entry").is_some() && table.column("Entry").is_none());
}

#[test]
fn large_values_are_compared_whole() {
    let task = Collector::default();
    let side =
        |changed| Files { chosen: ask::Chosen::file("side".to_owned()), sources: vec![Box::new(pictures(changed))] };
    let pair = block_on(Pair::open([side(None), side(Some(41))], BUDGET, &task)).unwrap();

    let (summary, rows) = block_on(pair.differences(&[], &task)).unwrap();

    assert_eq!(summary.rows, 2);
    let whole = block_on(rows.value(summary.eligible_columns().nth(1).unwrap(), 1)).unwrap();
    assert_eq!(whole.cell().entries().next().unwrap().1.bytes().len(), picture(41).len() + 1);
}

#[test]
fn a_value_that_nearly_fills_the_budget_needs_no_allowance() {
    let values: Vec<_> =
        (0..30).map(|row| "x".repeat(if row % 10 == 5 { 1_800_000 + row } else { 40_000 + row })).collect();
    for settings in [one_page(), one_dictionary()] {
        let file = try_open(write([texts(&values)], settings.set_compression(Compression::SNAPPY)), BUDGET).unwrap();
        let request = ExportRequest::new(vec![FieldId(0)], 0..30, ExportFormat::JsonLines);

        assert_eq!(preview(&file, 0, 30).failures().next(), None);
        block_on(file.export(&request, &Expecting(Cell::new(0), |row| format!("\"{}\"", values[row])))).unwrap();
        assert_eq!(verdict(&file), "All values can be read. No faults found.");
    }
}

/// A source whose reads take a turn, so that jobs interleave.
struct Turning(Bytes, Rc<Cell<u64>>);

impl Source for Turning {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [std::ops::Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.0.read(ranges)
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        self.1.update(|pulses| pulses + 1);
        let mut has_waited = false;
        Box::pin(std::future::poll_fn(move |context| {
            context.waker().wake_by_ref();
            if std::mem::replace(&mut has_waited, true) { std::task::Poll::Ready(()) } else { std::task::Poll::Pending }
        }))
    }
}

#[test]
fn two_jobs_that_each_need_most_of_the_budget_run_side_by_side() {
    let values: Vec<_> = (0..6).map(|row| row.to_string().repeat(1_500_000)).collect();
    let (bytes, pulses) = (write([texts(&values)], one_page().set_compression(Compression::SNAPPY)), Rc::default());
    let file = block_on(ParquetFile::open("", Turning(bytes, Rc::clone(&pulses)), BUDGET)).unwrap();

    let (first, last) = block_on(join(file.value(FieldId(0), 0), file.value(FieldId(0), 5)));

    assert!(first.unwrap().cell().text() == values[0] && last.unwrap().cell().text() == values[5]);
    assert!(pulses.get() > 100, "long work gave {} signs of life", pulses.get());
}

#[test]
fn paging_through_a_large_page_reads_it_once() {
    let values: Vec<_> = (0..40).map(|row| spell_bytes(&picture(row).repeat(2))).collect();
    let (bytes, read) = (write([texts(&values)], one_page().set_compression(Compression::SNAPPY)), Rc::default());
    let size = bytes.len() as u64;
    let file =
        block_on(ParquetFile::open("", Metered { bytes, range_cost: 256 << 10, read: Rc::clone(&read) }, BUDGET))
            .unwrap();

    (0..40)
        .for_each(|row| assert!(preview(&file, row, 1).table.columns[0].cells.get(0).text() == values[row as usize]));

    assert!(read.get() < size * 5 / 4, "{} of {size} bytes were read", read.get());
}

/// One string in a page of this codec.
fn crafted(codec: i64, len: usize, stored: Vec<u8>) -> craft::File {
    let page = Page::single(&stored).with(&[2], I32(len as i64));
    craft::File::new(&[leaf("v", REQUIRED, craft::BYTES)], 1, &[vec![page]]).with_chunk(0, &[3, 4], I32(codec))
}

#[test]
fn snappy_whose_copies_cross_its_blocks_is_read_whole() {
    const COPIES: usize = 10_000;
    let len = 1 + 60 * COPIES;
    // A literal of the length and one byte, and then copies of 60 bytes from one byte back.
    let start = [&[4 << 2][..], &(len as u32).to_le_bytes(), b"x"].concat();
    let stored = [varint(4 + len as u64), start, [59 << 2 | 2, 1, 0].repeat(COPIES)].concat();

    let file = try_open(crafted(1, 4 + len, stored).bytes(), BUDGET).unwrap();

    assert!(block_on(file.value(FieldId(0), 0)).unwrap().cell().bytes() == "x".repeat(len).as_bytes());
}

#[test]
fn no_value_of_a_large_page_is_shown_before_its_checksums_have_passed() {
    let raw = [prefixed(b"first"), picture(1).repeat(10)].concat();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
    std::io::Write::write_all(&mut gzip, &raw).unwrap();
    let mut zstd = zstd::bulk::Compressor::new(1).unwrap();
    zstd.include_checksum(true).unwrap();
    let with_crc = Page::single(&raw).with(&[4], I32((crc32fast::hash(&raw) as i32).into()));
    for mut file in [
        crafted(2, raw.len(), gzip.finish().unwrap()),
        crafted(6, raw.len(), zstd.compress(&raw).unwrap()),
        craft::File::new(&[leaf("v", REQUIRED, craft::BYTES)], 1, &[vec![with_crc]]),
    ] {
        let first_row = |file: &craft::File| column(&preview(&try_open(file.bytes(), BUDGET).unwrap(), 0, 1), 0);
        assert_eq!(first_row(&file).unwrap(), ["\"first\""]);

        let at = file.data.windows(5).position(|bytes| bytes == b"first").unwrap();
        file.data[at] = b'F';

        assert_eq!(first_row(&file).unwrap_err().kind(), ErrorKind::Damaged);
    }
}

#[test]
fn a_large_page_that_is_shorter_or_longer_than_declared_fails_verify() {
    let raw = [prefixed(b"first"), picture(1).repeat(10)].concat();
    for (codec, stored) in
        [(1, snap::raw::Encoder::new().compress_vec(&raw).unwrap()), (6, zstd::bulk::compress(&raw, 1).unwrap())]
    {
        for declared in [raw.len() - 1, raw.len() + 1] {
            let file = try_open(crafted(codec, declared, stored.clone()).bytes(), BUDGET).unwrap();

            assert_eq!(verdict(&file), "Not all values can be read. 1 fault found.", "codec {codec}");
        }
    }
}
