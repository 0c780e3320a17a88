//! What fits the budget is shown. A value that does not is refused before it is allocated, and one
//! allowance is enough.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{ArrayRef, BinaryArray, StructArray};
use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::KeyValue;
use parquet::file::properties::EnabledStatistics;
use parquet_inspector::engine::{ParquetFile, Result, Source, Task};
use parquet_inspector::model::{DEFAULT_BUDGET, FieldId, MAX_BUDGET, ReportOptions, Table};

use crate::allocation::peak;
use crate::common::*;
use crate::craft::*;

fn blobs(lengths: impl IntoIterator<Item = u64>) -> ArrayRef {
    Arc::new(BinaryArray::from_iter_values(lengths.into_iter().map(|len| vec![b'x'; len as usize])))
}

/// 2,048 values of 1 KiB in each column's one page. LZ4 pages are always read whole.
fn pages_of_2_mib(columns: impl IntoIterator<Item = ArrayRef>) -> Bytes {
    write(columns, plain().set_data_page_size_limit(4 << 20).set_compression(Compression::LZ4_RAW))
}

#[test]
fn the_budget_is_inclusive() {
    let file = File::new(&[leaf("v", REQUIRED, INT32)], 1000, &[vec![Page::raw(1000, PLAIN, ints(&[7; 1000]))]]);
    let first_row = |budget| column(&preview(&try_open(file.bytes(), budget).unwrap(), 0, 1), 0);

    // The page, and one value taken from it.
    assert_eq!(first_row(4004).unwrap(), ["7"]);
    assert!(first_row(4003).unwrap_err().needed_budget().is_some());
}

#[test]
fn thirty_two_columns_with_2_mib_pages_preview() {
    let file = open(pages_of_2_mib(vec![blobs([1024; 2048]); 32]));

    let (preview, held) = peak(|| preview(&file, 1900, 100));

    assert_eq!(preview.failures().next(), None);
    assert!(preview.table.columns.iter().all(|column| column.cells.get(99).bytes() == [b'x'; 1024]));
    assert!(held < DEFAULT_BUDGET + 4 * MIB, "held {held} bytes");
}

#[test]
fn a_struct_whose_pages_do_not_fit_together_previews() {
    let members = ["a", "b", "c", "d"].map(|name| (name, blobs([1024; 2048])));
    let bytes = pages_of_2_mib([Arc::new(StructArray::try_from(members.to_vec()).unwrap()) as ArrayRef]);

    let read = column(&preview(&try_open(bytes, 3 * MIB).unwrap(), 2047, 1), 0).unwrap();

    assert_eq!(read, [r#"{"a":"_","b":"_","c":"_","d":"_"}"#.replace('_', &"x".repeat(1024))]);
}

/// The rows are refused within a budget of 1 MiB, and shown after the figure in the refusal is allowed.
#[track_caller]
fn assert_one_allowance_is_enough(bytes: impl Into<Bytes>, first: u64, rows: u64) {
    let file = try_open(bytes, MIB).unwrap();

    let (refused, held) = peak(|| preview(&file, first, rows));

    // Vectors grow by doubling.
    assert!(held <= 2 * MIB + MIB / 2, "held {held} bytes");
    file.allow(refused.failures().next().expect("a refusal").needed_budget().unwrap());
    assert_eq!(preview(&file, first, rows).failures().next(), None);
}

#[test]
fn one_allowance_is_enough_for_a_large_value_among_small_ones() {
    let column = blobs((0..1000).map(|row| if row == 500 { 6 * MIB } else { 10 }));
    for settings in [plain(), plain().set_dictionary_enabled(true)] {
        assert_one_allowance_is_enough(write([column.clone()], settings), 500, 1);
    }
}

#[test]
fn one_allowance_is_enough_for_a_large_value_in_a_list() {
    let page = |len| Page::v1(&[0], &[1], &prefixed(&vec![b'x'; len]));
    let file = File::new(&[leaf("v", REPEATED, BYTES)], 3, &[vec![page(2 << 20), page(6 << 20), page(1)]]);

    assert_one_allowance_is_enough(file.bytes(), 0, 3);
}

/// The rows are shown within a budget of 1 MiB, by their starts.
#[track_caller]
fn assert_starts_are_shown(bytes: impl Into<Bytes>, first: u64, rows: u64) {
    let file = try_open(bytes, MIB).unwrap();

    let (shown, held) = peak(|| preview(&file, first, rows));

    assert!(held <= 2 * MIB + MIB / 2, "held {held} bytes");
    assert_eq!(shown.failures().next(), None);
    assert!(shown.table.columns[0].cells.get(rows as usize - 1).start().unwrap().1.starts_with("xxx"));
}

#[test]
fn one_allowance_is_enough_for_pages_that_cannot_be_streamed() {
    assert_one_allowance_is_enough(pages_of_2_mib([blobs([1024; 2048]), blobs([2000; 2048])]), 1000, 10);
}

#[test]
fn many_rows_of_large_values_need_no_allowance() {
    let settings = plain().set_write_batch_size(1).set_data_page_size_limit(100_000);

    assert_starts_are_shown(write(vec![blobs([30_000; 200]); 3], settings), 50, 100);
}

#[test]
fn a_dictionary_is_expanded_a_batch_at_a_time() {
    let indices = Page::raw(100, RLE_DICTIONARY, [vec![1], run(0, 100)].concat());
    let pages = [vec![Page::dictionary(1, prefixed(&[b'x'; 20_000]))], vec![indices; 10]].concat();

    assert_starts_are_shown(File::new(&[leaf("v", REQUIRED, BYTES)], 1000, &[pages]).bytes(), 0, 1000);
}

#[test]
fn prefixes_are_expanded_a_batch_at_a_time() {
    let settings = plain().set_encoding(Encoding::DELTA_BYTE_ARRAY).set_statistics_enabled(EnabledStatistics::None);

    assert_starts_are_shown(write([blobs([20_000; 500])], settings), 0, 500);
}

fn one_long_row(items: u64) -> Vec<u8> {
    let levels = [prefixed(&[run(0, 1), run(1, items - 1)].concat()), prefixed(&run(1, items))].concat();
    let page = Page::raw(items as i64, RLE_DICTIONARY, [levels, vec![1], run(0, items)].concat());
    File::new(&[leaf("v", REPEATED, INT32)], 1, &[vec![Page::dictionary(1, ints(&[i32::MIN])), page]]).bytes()
}

#[test]
fn run_length_expansion_is_refused_before_allocation() {
    assert_one_allowance_is_enough(one_long_row(600_000), 0, 1);

    let (read, held) = peak(|| column(&preview(&try_open(one_long_row(1 << 30), MIB).unwrap(), 0, 1), 0));
    assert!(read.unwrap_err().needed_budget().unwrap() >= MAX_BUDGET);
    assert!(held <= 2 * MIB + MIB / 2, "held {held} bytes");
}

#[test]
fn the_first_rows_of_a_large_file_read_little_of_it() {
    for has_index in [true, false] {
        let statistics = if has_index { EnabledStatistics::Page } else { EnabledStatistics::None };
        let settings = plain().set_statistics_enabled(statistics).set_offset_index_disabled(!has_index);
        let (bytes, read) = (write(vec![blobs([1000; 12_000]); 3], settings), Rc::new(Cell::new(0)));
        assert!(bytes.len() as u64 > 32 * MIB);
        let source = Metered { bytes, range_cost: 256 << 10, read: read.clone() };

        let preview = preview(&block_on(ParquetFile::open("test", source, DEFAULT_BUDGET)).unwrap(), 0, 100);

        assert_eq!(column(&preview, 2).unwrap().len(), 100);
        assert!(read.get() < MIB, "read {} bytes", read.get());
    }
}

#[test]
fn the_reads_of_a_very_wide_file_are_batched() {
    struct Counted(Bytes, Rc<Cell<u64>>);

    impl Source for Counted {
        fn size(&self) -> u64 {
            self.0.size()
        }

        fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
            self.1.update(|reads| reads + ranges.len() as u64);
            self.0.read(ranges)
        }
    }
    // Nearly all of the 40 MB is dictionaries.
    let (bytes, reads) = (write(vec![blobs([20_000]); 2000], plain().set_dictionary_enabled(true)), Rc::default());
    let file = block_on(ParquetFile::open("", Counted(bytes, Rc::clone(&reads)), DEFAULT_BUDGET)).unwrap();

    assert_eq!(preview(&file, 0, 1).failures().next(), None);
    assert!(reads.get() < 50, "{} ranges were read", reads.get());
}

/// Counts what is written, and keeps none of it.
#[derive(Default)]
struct Drain(Cell<u64>);

impl Task for Drain {
    fn progress(&self, _: u64, _: u64) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.0.update(|written| written + bytes.len() as u64);
        Ok(())
    }
}

#[test]
fn a_large_entry_is_copied_only_while_the_footer_is_parsed() {
    let entry = KeyValue::new("notes".to_owned(), "a \"note\" ".repeat(MIB as usize));
    let bytes = write([counting(3)], plain().set_key_value_metadata(Some(vec![entry])));
    let written = Drain::default();
    let options = ReportOptions { preview: None, omit_values: false };

    let (reported, held) = peak(|| block_on(open(bytes).report(&options, &written)));

    reported.unwrap();
    assert!(written.0.get() > 2 * 11 * MIB, "it is in the report twice, with its escapes");
    assert!(held < 11 * MIB, "{held}");
}

#[test]
fn rows_that_pass_the_budget_together_are_handed_on_whole() {
    let file = try_open(write([blobs((0..40).map(|row| 100_000 + row))], plain()), MIB).unwrap();
    let mut lengths = Vec::new();
    let take = |table: &Table| lengths.extend(table.columns[0].cells.iter().map(|cell| cell.bytes().len()));

    block_on(file.read_rows(&[FieldId(0)], 5..1000, take)).unwrap();

    assert!(lengths.into_iter().eq(100_005..100_040));
}
