//! Footers that claim what is undefined, impossible or false, which no writer at hand produces.

use futures::executor::block_on;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{Operator, Query, View};

use crate::craft::*;
use crate::fixtures::{ask, assert_says, condition, open, rows};

const UTF8: i64 = 0;
const UINT_8: i64 = 11;
const UINT_32: i64 = 13;
/// The fields of the maximum and the minimum in statistics, as first defined and as defined now.
const OLD_BOUNDS: [i16; 2] = [1, 2];
const BOUNDS: [i16; 2] = [5, 6];

fn words(values: &[&str]) -> File {
    let body = values.iter().flat_map(|value| prefixed(value.as_bytes())).collect();
    let rows = values.len() as i64;
    File::new(&[leaf("s", REQUIRED, BYTES).converted(UTF8)], rows, &[vec![Page::raw(rows, PLAIN, body)]])
}

fn numbers(element: Thrift, values: &[i32]) -> File {
    File::new(&[element], values.len() as i64, &[vec![Page::raw(values.len() as i64, PLAIN, ints(values))]])
}

fn with_bounds(file: File, [max_field, min_field]: [i16; 2], min: &[u8], max: &[u8]) -> File {
    file.with_chunk(0, &[3, 12, min_field], Binary(min.into())).with_chunk(0, &[3, 12, max_field], Binary(max.into()))
}

fn with_writer(file: File) -> File {
    file.with(&[6], Binary("some writer version 1.0.0".into()))
}

fn with_orders(file: File) -> File {
    with_writer(file).with(&[7], List(vec![Struct(vec![(1, Struct(Vec::new()))])]))
}

fn lookup(file: &File, value: &str) -> View {
    ask(&file.bytes(), Query::Skipping(vec![condition(0, Operator::Equal, &[value])]))
}

fn faults(file: &File) -> Vec<String> {
    rows(&ask(&file.bytes(), Query::Verify), "Faults", &["Fault", "Harm"])
}

#[test]
fn bounds_mean_nothing_without_column_orders() {
    let file = with_bounds(words(&["a", "x"]), BOUNDS, b"a", b"b");

    assert_says(&lookup(&with_writer(file.clone()), "x"), "the file declares no column orders");
    assert_says(&lookup(&with_writer(file.clone()), "x"), "0 of 1 row group can be skipped");
    assert_says(&lookup(&with_orders(file), "x"), "1 of 1 row group can be skipped");
}

#[test]
fn old_bounds_of_text_mean_nothing_without_a_writer() {
    let view = lookup(&with_bounds(words(&["fig", "kiwi"]), OLD_BOUNDS, b"kiwi", b"kiwi"), "fig");

    assert_says(&view, "0 of 1 row group can be skipped");
    assert_says(&view, "the file names no writer");
}

#[test]
fn a_minimum_above_the_maximum_is_named() {
    let file = numbers(leaf("n", REQUIRED, INT32).converted(UINT_32), &[2, -9]);
    let file = with_orders(with_bounds(file, BOUNDS, &ints(&[-9]), &ints(&[2])));

    let findings = block_on(open(&file.bytes()).findings(&Collector::default())).unwrap();
    assert!(findings[0].evidence.contains("the minimum exceeds the maximum"), "{findings:?}");
    assert_says(&lookup(&file, "2"), "the minimum exceeds the maximum");
}

#[test]
fn exactness_is_left_out_where_the_file_does_not_record_it() {
    let unflagged =
        with_orders(with_bounds(numbers(leaf("n", REQUIRED, INT32), &[1]), BOUNDS, &ints(&[1]), &ints(&[1])));
    let flagged = unflagged.clone().with_chunk(0, &[3, 12, 7], Bool(false)).with_chunk(0, &[3, 12, 8], Bool(true));
    let [unflagged, flagged] = [unflagged, flagged].map(|file| ask(&file.bytes(), Query::Column(0)));

    assert!(unflagged.find_table("Row groups of the column").unwrap().column("Min exact").is_none());
    assert_eq!(rows(&flagged, "Row groups of the column", &["Min exact", "Max exact"]), ["yes | no"]);
}

#[test]
fn a_value_outside_its_declared_type_is_a_fault() {
    let digits = File::single(leaf("d", REQUIRED, BYTES).decimal(4, 1), &prefixed(b"1.5"));
    let byte = numbers(leaf("n", REQUIRED, INT32).converted(UINT_8), &[-1]);

    assert_eq!(
        faults(&digits),
        ["A value lies outside its declared type: 322309.3 is no DECIMAL(4,1). | a value is invalid"]
    );
    assert_eq!(faults(&byte), ["A value lies outside its declared type: -1 is no UINT8. | a value is invalid"]);
}

#[test]
fn an_empty_minimum_is_named_in_words() {
    let file = with_orders(with_bounds(words(&["", "k"]), BOUNDS, b"c", b"k"));

    assert!(faults(&file)[0].contains("but it is really the empty string."), "{:?}", faults(&file));
}

#[test]
fn an_offset_index_that_forgets_the_headers_is_told_so() {
    let page = Page::single(&ints(&[1]));
    let page_len = (page.header.bytes().len() + page.body.len()) as i64;
    let mut file = File::new(&[leaf("n", REQUIRED, INT32)], 2, &[vec![page.clone(), page]]);
    let entry = |row| Struct(vec![(1, I64(4 + row * page_len)), (2, I32(4)), (3, I64(row))]);
    let (start, index) = (file.data.len() as i64, Struct(vec![(1, List(vec![entry(0), entry(1)]))]).bytes());
    file.data.extend(&index);
    let file = file.with_chunk(0, &[4], I64(start)).with_chunk(0, &[5], I32(index.len() as i64));

    assert_eq!(faults(&file), ["The sizes in the offset index leave out the page headers. | only a claim is wrong"]);
}

#[test]
fn a_false_claim_of_sort_order_names_the_row() {
    let ascending = List(vec![Struct(vec![(1, I32(0)), (2, Bool(false)), (3, Bool(false))])]);
    let claimed = |values| numbers(leaf("n", REQUIRED, INT32), values).with(&[4, 0, 4], ascending.clone());

    assert_eq!(faults(&claimed(&[1, 1, 5])), [""; 0]);
    assert!(faults(&claimed(&[1, 5, 4]))[0].contains("row 2 is out of order"));
}

#[test]
fn the_pages_after_a_damaged_header_are_not_checked() {
    let page = Page::single(&ints(&[1]));
    let mut file = File::new(&[leaf("n", REQUIRED, INT32)], 3, &[vec![page.clone(); 3]]);
    file.data[4 + page.header.bytes().len() + page.body.len()..][..4].fill(0xFF);

    let view = ask(&file.bytes(), Query::Verify);

    assert_says(&view, "Not all values can be read.");
    assert_eq!(rows(&view, "Not checked", &["Column"]), ["n"]);
}

fn refusing_readers(file: &[u8]) -> Vec<String> {
    let verdicts = rows(&ask(file, Query::Readers), "Readers", &["Verdict", "Reader"]);
    verdicts.iter().filter_map(|row| row.strip_prefix("refuses | ")?.split(' ').next()).map(String::from).collect()
}

#[test]
fn some_readers_refuse_a_decimal_without_scale() {
    let file = File::single(fixed("d", 2).converted(5).with(8, I32(4)), &[0, 7]);

    assert_eq!(refusing_readers(&file.bytes()), ["DuckDB", "fastparquet", "polars"]);
}

#[test]
fn every_reader_refuses_an_encrypted_column() {
    let with_footer_key = Struct(vec![(1, Struct(Vec::new()))]);
    let file = numbers(leaf("n", REQUIRED, INT32), &[1]).with_chunk(0, &[8], with_footer_key);
    let signed = [file.footer.bytes(), (1..=28).collect()].concat();
    let bytes = [&file.data[..], &signed, &(signed.len() as u32).to_le_bytes(), b"PAR1"].concat();

    assert_eq!(refusing_readers(&bytes).len(), 6);
}
