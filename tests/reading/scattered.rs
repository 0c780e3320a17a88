//! Windows whose rows lie all over a file, in more pages than can be read ahead at once.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, StringArray};
use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet::file::properties::EnabledStatistics;
use parquet_inspector::engine::{Collector, ParquetFile, Result, Source};
use parquet_inspector::model::{
    Condition, DEFAULT_BUDGET, Filter, Listing, Operator, Preview, PreviewRequest, RowWindow, SortOrder,
};

use crate::common::{MIB, column, plain, write};

const ROWS: usize = 120_000;
const WINDOW: usize = 100;

/// A different one for each row.
fn key(row: usize) -> usize {
    row * 7919 % ROWS
}

fn text(row: usize) -> String {
    format!("row {row:06} {}", "-".repeat(100 + row % 50))
}

/// The keys, and the texts twice.
fn file(group_rows: usize, is_indexed: bool) -> Bytes {
    let keys: ArrayRef = Arc::new(Int64Array::from_iter_values((0..ROWS).map(|row| key(row) as i64)));
    let texts: ArrayRef = Arc::new(StringArray::from_iter_values((0..ROWS).map(text)));
    let settings = plain()
        .set_max_row_group_row_count(Some(group_rows))
        .set_data_page_size_limit(200_000)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(!is_indexed);
    write([keys, texts.clone(), texts], settings)
}

#[derive(Default)]
struct Traffic {
    rounds: u64,
    bytes: u64,
    largest_round: u64,
    expected: Vec<Range<u64>>,
    expected_bytes: u64,
}

struct Watched(Bytes, Rc<RefCell<Traffic>>);

impl Source for Watched {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        let traffic = &mut *self.1.borrow_mut();
        traffic.rounds += 1;
        traffic.largest_round = traffic.largest_round.max(ranges.iter().map(|range| range.end - range.start).sum());
        for range in ranges {
            traffic.bytes += range.end - range.start;
            if traffic.expected.iter().any(|expected| expected.contains(&range.start)) {
                traffic.expected_bytes += range.end - range.start;
            }
        }
        self.0.read(ranges)
    }

    fn expect(&self, ranges: &[Range<u64>]) {
        assert!(ranges.is_sorted_by(|a, b| a.end <= b.start), "{ranges:?} overlap");
        assert!(ranges.iter().all(|range| range.start < range.end && range.end <= self.size()));
        self.1.borrow_mut().expected = ranges.to_vec();
    }
}

fn watched(bytes: Bytes) -> (ParquetFile, Rc<RefCell<Traffic>>) {
    let traffic = Rc::default();
    (block_on(ParquetFile::open("", Watched(bytes, Rc::clone(&traffic)), DEFAULT_BUDGET)).unwrap(), traffic)
}

fn lowest_keys(bytes: Bytes) -> (Preview, Traffic) {
    let (file, traffic) = watched(bytes);
    let fields = Vec::from_iter(file.summary().columns().map(|(id, _)| id));
    let request = PreviewRequest {
        listing: Listing { order: Some(SortOrder { leaf: 0, is_descending: false }), ..Listing::default() },
        ..PreviewRequest::new(fields, RowWindow::new(0, WINDOW as u64).unwrap())
    };
    let preview = block_on(file.preview(&request)).unwrap();
    (preview, traffic.take())
}

fn rows_by_key() -> Vec<usize> {
    let mut rows = Vec::from_iter((0..ROWS).filter(|row| key(*row) < WINDOW));
    rows.sort_by_key(|row| key(*row));
    rows
}

fn expected_texts() -> Vec<String> {
    rows_by_key().into_iter().map(|row| format!("\"{}\"", text(row))).collect()
}

#[test]
fn they_are_read_once_in_few_rounds_which_the_source_can_foresee() {
    for (group_rows, is_indexed) in [(ROWS, true), (ROWS, false), (10_000, true), (10_000, false)] {
        let bytes = file(group_rows, is_indexed);
        let size = bytes.size();

        let (preview, Traffic { rounds, bytes, expected_bytes, .. }) = lowest_keys(bytes);

        let place = format!("{group_rows} {is_indexed}: {rounds} rounds, {expected_bytes} of {bytes} of {size} bytes");
        assert_eq!(column(&preview, 1).unwrap(), expected_texts(), "{place}");
        assert_eq!(column(&preview, 2).unwrap(), expected_texts(), "{place}");
        assert!(rounds < 50 && bytes < size + size / 10, "{place}");
        assert!(expected_bytes > bytes / 4 * 3, "{place}");
    }
}

#[test]
fn damage_in_a_late_stage_fails_only_its_column() {
    for is_indexed in [true, false] {
        let mut bytes = file(10_000, is_indexed).to_vec();
        let last = text(rows_by_key().into_iter().max().unwrap());
        let in_first_column = bytes.windows(last.len()).position(|bytes| bytes == last.as_bytes()).unwrap();
        // The highest byte of its length.
        bytes[in_first_column - 1] = 0x7F;

        let (preview, _) = lowest_keys(bytes.into());

        let error = column(&preview, 1).unwrap_err().to_string();
        assert!(error.contains("row group 11"), "{error}");
        assert_eq!(column(&preview, 2).unwrap(), expected_texts());
    }
}

#[test]
fn long_runs_with_a_few_gaps_are_not_read_in_one_piece() {
    let values: ArrayRef = Arc::new(StringArray::from_iter_values((0..40_000).map(|row| format!("{row:01000}"))));
    let marks: ArrayRef = Arc::new(Int64Array::from_iter_values((0..40_000).map(|row| row % 4000)));
    let (file, traffic) = watched(write([marks, values], plain()));
    let filter = Filter::from(vec![Condition { leaf: 0, operator: Operator::Greater, values: vec!["50".into()] }]);

    let profile = block_on(file.profile(1, &filter, &Collector::default())).unwrap();

    assert_eq!(profile.values, 40_000 - 510);
    assert!(traffic.borrow().largest_round <= 20 * MIB, "{}", traffic.borrow().largest_round);
}
