use arrow_array::types::Int32Type;
use arrow_array::{Date32Array, DictionaryArray};
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::EnabledStatistics;
use parquet_inspector::model::Query;

use crate::fixtures::*;

/// The verdict, what may depend on the values, and the columns at fault.
fn verdict(file: &[u8], reader: &str) -> String {
    let rows =
        rows(&ask(file, Query::Readers), "Readers", &["Reader", "Verdict", "Depending on values", "Columns at fault"]);
    rows.iter().find(|row| row.starts_with(reader)).unwrap().split_once(" | ").unwrap().1.to_owned()
}

#[test]
fn only_the_columns_at_fault_are_named() {
    let options = plain()
        .set_column_encoding("split".into(), Encoding::BYTE_STREAM_SPLIT)
        .set_column_compression("brotli".into(), Compression::BROTLI(Default::default()));
    let file = write(["fine", "split", "brotli"].map(|name| (name, integers(0..9))), options);

    assert_eq!(verdict(&file, "Spark 3"), "refuses |  | split, brotli");
    assert_eq!(verdict(&file, "Spark 4"), "refuses |  | brotli");
    assert_eq!(verdict(&file, "DuckDB"), "reads |  | ");
}

#[test]
fn a_verdict_that_depends_on_values_says_may_unless_statistics_settle_it() {
    let spark = |day, level| {
        verdict(
            &write([("day", array(Date32Array::from(vec![day])))], usual().set_statistics_enabled(level)),
            "Spark 3",
        )
    };
    assert_eq!(spark(0, EnabledStatistics::Chunk), "reads |  | ");
    assert_eq!(spark(-200_000, EnabledStatistics::Chunk), "refuses |  | day");
    assert_eq!(spark(0, EnabledStatistics::None), "reads | may refuse | day");
}

#[test]
fn nothing_is_claimed_of_an_unmeasured_feature() {
    let file = write([("n", integers(0..9))], usual().set_compression(Compression::LZ4));
    assert_eq!(verdict(&file, "pyarrow"), "unknown |  | n");
}

#[test]
fn the_stored_arrow_schema_can_make_pyarrow_refuse() {
    let kinds: DictionaryArray<Int32Type> = ["a", "b"].into_iter().collect();
    let columns = [("text", texts(["a", "b"])), ("kind", array(kinds))];
    let file = write(columns, plain().set_encoding(Encoding::DELTA_BYTE_ARRAY));
    assert_eq!(verdict(&file, "pyarrow"), "refuses |  | kind");

    let file = replace(write([("n", integers([1]))], usual()), b"/////", b"?????");
    assert_eq!(verdict(&file, "pyarrow"), "reads | may refuse | ");
}
