use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet::file::properties::WriterVersion;
use parquet::file::statistics::Statistics;
use parquet_inspector::engine::{Collector, ParquetFile, Result, Source};
use parquet_inspector::model::{DEFAULT_BUDGET, Operator, Query};

use crate::fixtures::*;

fn faults(file: &[u8]) -> Vec<String> {
    rows(&ask(file, Query::Verify), "Faults", &["Column", "Row group", "Page", "Fault"])
}

fn two_groups() -> Vec<u8> {
    write([("n", integers(0..20))], in_groups_of(10).set_writer_version(WriterVersion::PARQUET_2_0))
}

/// arrow-rs writes no checksums, so one is put into the header of the only page.
fn checksummed() -> Vec<u8> {
    let mut file = write([("n", integers([1, 500, 1000]))], without_index(plain()));
    let end = footer_start(&file);
    // The header starts with the page type and two sizes, each a tag and one byte.
    let crc = crc32fast::hash(&file[end - usize::from(file[9] / 2)..end]) as i32;
    let zigzag = u64::from(((crc << 1) ^ (crc >> 31)) as u32);
    let varint = (0..5).map(|byte| (zigzag >> (7 * byte)) as u8 & 0x7F | if byte < 4 { 0x80 } else { 0 });
    file.splice(10..11, [0x15].into_iter().chain(varint).chain([0x1C]));
    let size = footer_start(&file) as i64 - 4;
    edit_chunks(&file, |chunk, _| chunk.set_total_compressed_size(size).set_total_uncompressed_size(size))
}

#[test]
fn a_sound_file_passes_and_the_coverage_is_stated() {
    let view = ask(&two_groups(), Query::Verify);

    assert_says(&view, "No faults found.");
    assert_eq!(rows(&view, "Coverage", &["Count"]), ["4", "0", "20", "4", "4", "0", "0"]);
}

#[test]
fn a_flipped_bit_within_the_bounds_is_found_by_its_checksum() {
    assert_eq!(faults(&checksummed()), [""; 0]);

    let found = faults(&replace(checksummed(), &500i64.to_le_bytes(), &501i64.to_le_bytes()));
    assert!(found.len() == 1 && found[0].starts_with("n | 0 | 0 | The page's checksum is"), "{found:?}");
}

#[test]
fn a_false_minimum_and_a_false_null_count_are_found() {
    let false_claims = || Statistics::int64(Some(11), Some(19), None, Some(2), false);
    let file = edit_chunks(
        &two_groups(),
        |chunk, group| if group == 1 { chunk.set_statistics(false_claims()) } else { chunk },
    );

    let expected = [
        "n | 1 |  | By the statistics, the null count is 2, but it is really 0.",
        "n | 1 |  | By the statistics, the minimum is 11, but it is really 10.",
    ];
    assert_eq!(faults(&file), expected);
}

#[test]
fn a_false_value_count_is_found() {
    for claimed in [9, 11] {
        let file =
            edit_chunks(&two_groups(), |chunk, group| if group == 0 { chunk.set_num_values(claimed) } else { chunk });
        assert_eq!(
            faults(&file),
            [format!("n | 0 |  | By the footer, the value count is {claimed}, but it is really 10.")]
        );
    }
}

#[test]
fn a_changed_value_is_held_against_the_column_index_and_the_bloom_filter() {
    let file = write([("n", integers([1, 500, 1000]))], plain().set_bloom_filter_enabled(true));

    let expected = [
        "n | 0 | 0 | By the column index, the maximum is 1000, but it is really 2000.",
        "n | 0 | 0 | The bloom filter calls a value absent that is present.",
        "n | 0 |  | By the statistics, the maximum is 1000, but it is really 2000.",
    ];
    assert_eq!(faults(&replace(file, &500i64.to_le_bytes(), &2000i64.to_le_bytes())), expected);
}

#[test]
fn an_index_outside_the_file_is_a_fault() {
    let file =
        edit_chunks(&write([("n", integers([1]))], usual()), |chunk, _| chunk.set_column_index_offset(Some(1 << 40)));
    assert_eq!(faults(&file), ["n | 0 |  | The column index is empty or lies outside the file's data."]);
}

struct Counted(Bytes, Rc<Cell<usize>>);

impl Source for Counted {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.1.set(self.1.get() + ranges.len());
        self.0.read(ranges)
    }
}

#[test]
fn thousands_of_small_chunks_take_few_reads() {
    let bytes = Bytes::from(write([("n", noise(4000))], in_groups_of(2).set_bloom_filter_enabled(true)));
    for query in [Query::Verify, Query::Skipping(vec![condition(0, Operator::Equal, &["0"])])] {
        let reads = Rc::new(Cell::new(0));
        let file = block_on(ParquetFile::open("", Counted(bytes.clone(), reads.clone()), DEFAULT_BUDGET)).unwrap();

        block_on(file.view(&query, &Collector::default())).unwrap();
        assert!(reads.get() < 60, "{query:?} took {} reads", reads.get());
    }
}

#[test]
fn the_size_trial_of_many_small_columns_takes_few_reads() {
    let names: Vec<_> = (0..300).map(|column| format!("c{column}")).collect();
    let bytes = write(names.iter().map(|name| (name.as_str(), noise(400))), in_groups_of(200));
    let reads = Rc::new(Cell::new(0));
    let file = block_on(ParquetFile::open("", Counted(bytes.into(), reads.clone()), DEFAULT_BUDGET)).unwrap();

    block_on(file.size_trial(&Collector::default())).unwrap();

    assert!(reads.get() < 10, "it took {} reads", reads.get());
}

#[test]
fn the_bounds_of_a_dictionary_page_leave_nan_aside() {
    for numbers in [vec![2.0, 1.0, 3.0, 1.0], vec![f64::NAN, 3.0, f64::NAN, 1.0]] {
        let file = write([("x", array(arrow_array::Float64Array::from(numbers)))], usual());
        assert_eq!(faults(&file), [""; 0]);

        let narrow = || Statistics::double(Some(2.0), Some(3.0), None, Some(0), false);
        let found = faults(&edit_chunks(&file, |chunk, _| chunk.set_statistics(narrow())));
        assert!(found.len() == 1 && found[0].contains("the minimum is 2"), "{found:?}");
    }
}
