//! Pages that are found from a chunk's end, or by an index that is wrong, give the same rows as a walk.

use std::rc::Rc;
use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BinaryArray, Int64Array, ListArray, StringArray};
use futures::executor::block_on;
use parquet::basic::Compression;
use parquet::file::properties::{WriterPropertiesBuilder, WriterVersion};
use parquet_inspector::engine::ParquetFile;
use parquet_inspector::model::DEFAULT_BUDGET;

use crate::common::{Metered, column, counting, open, plain, preview, write};
use crate::craft::{self, Page, ints, leaf};

const ROWS: i64 = 600_000;

fn unindexed() -> WriterPropertiesBuilder {
    plain().set_statistics_enabled(parquet::file::properties::EnabledStatistics::Chunk).set_offset_index_disabled(true)
}

fn number(row: i64) -> Option<i64> {
    (row % 7 != 3).then_some(row.wrapping_mul(0x9E37_79B9_7F4A_7C15_u64 as i64))
}

#[test]
fn the_last_rows_are_found_without_reading_the_chunk() {
    for (version, codec) in
        [(WriterVersion::PARQUET_1_0, Compression::UNCOMPRESSED), (WriterVersion::PARQUET_2_0, Compression::SNAPPY)]
    {
        let numbers: ArrayRef = Arc::new((0..ROWS).map(number).collect::<Int64Array>());
        let texts: ArrayRef =
            Arc::new((0..ROWS).map(|row| number(row).map(|number| format!("{number:x}"))).collect::<StringArray>());
        let bytes = write([numbers, texts], unindexed().set_writer_version(version).set_compression(codec));
        let (size, read) = (bytes.len() as u64, Rc::default());
        let source = Metered { bytes, range_cost: 256 << 10, read: Rc::clone(&read) };
        let file = block_on(ParquetFile::open("", source, DEFAULT_BUDGET)).unwrap();

        for first in [ROWS - 50, ROWS - 20_010, ROWS - 40_001] {
            let (shown, rows) = (preview(&file, first as u64, 50), first..first + 50);
            let spelled = |spell: fn(i64) -> String| {
                rows.clone().map(|row| number(row).map_or("null".to_owned(), spell)).collect::<Vec<_>>()
            };
            assert_eq!(column(&shown, 0).unwrap(), spelled(|number| format!("\"{number}\"")));
            assert_eq!(column(&shown, 1).unwrap(), spelled(|number| format!("\"{number:x}\"")));
        }
        assert!(read.get() < size / 2, "{} of {size} bytes were read", read.get());
    }
}

#[test]
fn a_value_that_is_itself_a_page_is_not_taken_for_one() {
    let inner =
        craft::File::new(&[leaf("x", 0, 1)], 1, &[vec![Page::raw(1, 0, [&ints(&[4])[..], b"fake"].concat())]]).bytes();
    let page = &inner[4..inner.windows(4).position(|bytes| bytes == b"fake").unwrap() + 4];
    let values = (0..ROWS).map(|row| if row == ROWS - 1 { page } else { &b"ordinary"[..] });
    let file = open(write([Arc::new(BinaryArray::from_iter_values(values)) as ArrayRef], unindexed()));

    let last = preview(&file, ROWS as u64 - 1, 1);

    assert_eq!(last.table.columns[0].cells.get(0).bytes(), page);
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
