//! Pages are found by counts that have been checked, and never by what values look like.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BinaryArray, ListArray, StringArray};
use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet::basic::Encoding::PLAIN;
use parquet::file::properties::EnabledStatistics::Chunk;
use parquet::file::properties::WriterPropertiesBuilder;
use parquet::file::properties::WriterVersion::{PARQUET_1_0, PARQUET_2_0};
use parquet_inspector::engine::{ParquetFile, Result, Source};
use parquet_inspector::model::{DEFAULT_BUDGET, ErrorKind};

use crate::common::{column, counting, open, plain, preview, write};
use crate::craft::{self, Page, ints, leaf};

const ROWS: i64 = 600_000;

fn unindexed() -> WriterPropertiesBuilder {
    plain().set_statistics_enabled(Chunk).set_offset_index_disabled(true)
}

#[test]
fn a_value_that_is_itself_a_page_is_not_taken_for_one() {
    let inner = craft::File::new(&[leaf("x", 0, 1)], 1, &[vec![Page::raw(1, 0, [&ints(&[4])[..], b"fake"].concat())]]);
    let page = str::from_utf8(&inner.data[4..]).unwrap();
    let values = || (0..ROWS).map(|row| if row == ROWS - 1 { page } else { "ordinary" });
    let columns: [ArrayRef; 2] =
        [Arc::new(BinaryArray::from_iter_values(values())), Arc::new(StringArray::from_iter_values(values()))];

    let last = preview(&open(write(columns, unindexed())), ROWS as u64 - 1, 1);

    assert!(last.table.columns.iter().all(|column| column.cells.get(0).bytes() == page.as_bytes()));
}

/// Four pages of `per_page` rows, of which the second claims `claimed`.
fn miscounted(settings: WriterPropertiesBuilder, per_page: usize, claimed: i64) -> Vec<u8> {
    let settings = settings.set_data_page_row_count_limit(per_page).set_write_batch_size(per_page);
    let mut bytes = write([counting(4 * per_page as i64)], settings).to_vec();
    let [count, claim] = [per_page as i64, claimed].map(|count| [&[0x2C, 0x15][..], &craft::zigzag(count)].concat());
    let second = (0..bytes.len()).filter(|at| bytes[*at..].starts_with(&count)).nth(1).unwrap();
    bytes[second..][..claim.len()].copy_from_slice(&claim);
    bytes
}

#[test]
fn a_miscounted_page_shifts_no_rows() {
    // The small chunk is walked at first, and the large one read by its index.
    for (per_page, claimed) in [(100, 96), (100, 104), (1000, 996), (1000, 1004)] {
        let row =
            |bytes: &[u8], page: usize| column(&preview(&open(bytes.to_vec()), (page * per_page + 10) as u64, 1), 0);
        let indexed = miscounted(plain(), per_page, claimed);
        let unindexed = miscounted(unindexed(), per_page, claimed);

        assert_eq!(row(&indexed, 1).unwrap_err().kind(), ErrorKind::Damaged);
        assert_eq!(row(&indexed, 2).unwrap(), [format!("\"{}\"", 2 * per_page + 10)]);
        let error = row(&unindexed, 2).unwrap_err().to_string();
        assert!(error.contains("the page headers count") && error.contains("but the footer counts"), "{error}");
    }
}

#[test]
fn damage_in_the_last_page_names_that_page() {
    let texts: ArrayRef = Arc::new(StringArray::from_iter_values((0..ROWS).map(|row| format!("row {row:06}"))));
    let mut bytes =
        write([texts], unindexed().set_data_page_row_count_limit(20_000).set_write_batch_size(1000)).to_vec();
    let length = bytes.windows(14).position(|bytes| bytes == b"\x0a\0\0\0row 599990").unwrap();
    bytes[length + 2] = 0x7F;

    let error = column(&preview(&open(bytes), ROWS as u64 - 5, 5), 0).unwrap_err();

    assert!(error.to_string().contains("row group 0, page 29:"), "{error}");
}

#[test]
fn an_offset_index_that_miscounts_rows_gives_way_to_a_walk() {
    let lists = ListArray::from_iter_primitive::<Int64Type, _, _>((0..4000).map(|row| Some([Some(row)])));
    for (values, expected) in [(counting(4000), "\"1999\""), (Arc::new(lists) as ArrayRef, "[\"1999\"]")] {
        let mut bytes = write([values], plain().set_data_page_row_count_limit(1000).set_write_batch_size(100)).to_vec();
        // The third page's first row, 2,000, ends its entry.
        let entry = bytes.windows(4).rposition(|bytes| bytes == b"\x16\xA0\x1F\0").unwrap();
        bytes[entry + 1] = 0x9E;

        assert_eq!(column(&preview(&open(bytes), 1999, 1), 0).unwrap(), [expected]);
    }
}

#[test]
fn so_does_one_with_more_pages_than_are_remembered() {
    let settings = plain().set_statistics_enabled(Chunk).set_data_page_row_count_limit(2).set_write_batch_size(2);
    let mut bytes = write([counting(420_000)], settings).to_vec();
    let entry = bytes.windows(4).rposition(|bytes| bytes == b"\x16\xA0\x1F\0").unwrap();
    bytes[entry + 1] = 0x9E;

    assert_eq!(column(&preview(&open(bytes), 1999, 1), 0).unwrap(), ["\"1999\""]);
}

struct Rounds(Bytes, Rc<Cell<u64>>);

impl Source for Rounds {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.1.update(|rounds| rounds + 1);
        self.0.read(ranges)
    }

    fn range_cost(&self) -> u64 {
        4 << 10
    }
}

#[test]
fn pages_that_are_alike_are_found_in_few_rounds_and_one_that_differs_shifts_no_rows() {
    const PAGES: i64 = 150;
    for (version, items, odd_row) in
        [(PARQUET_1_0, None, -1), (PARQUET_2_0, Some(50), -1), (PARQUET_2_0, Some(50), 3210)]
    {
        let per_page = 3000 / items.unwrap_or(1);
        let list = |row| Some(vec![Some(row); if row == odd_row { 500 } else { 50 }]);
        let values = match items {
            Some(_) => Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>((0..PAGES * per_page).map(list))),
            None => counting(PAGES * per_page),
        };
        let settings = unindexed().set_data_page_row_count_limit(per_page as usize).set_write_batch_size(10);
        let rounds = Rc::default();
        let source =
            Rounds(write([values], settings.set_writer_version(version).set_encoding(PLAIN)), Rc::clone(&rounds));
        let file = block_on(ParquetFile::open("", source, DEFAULT_BUDGET)).unwrap();

        let last = file.rows() - 1;
        let value = column(&preview(&file, last, 1), 0).unwrap().remove(0);

        assert_eq!(value.matches(&format!("\"{last}\"")).count() as i64, items.unwrap_or(1));
        assert!(rounds.get() < PAGES as u64 / 4, "{} rounds", rounds.get());
    }
}
