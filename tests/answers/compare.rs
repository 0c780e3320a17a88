use arrow_array::types::Int64Type;
use arrow_array::{
    ArrayRef, BinaryArray, Decimal128Array, Float32Array, Float64Array, Int32Array, Int64Array, ListArray, StructArray,
    TimestampMicrosecondArray, TimestampMillisecondArray,
};
use futures::executor::block_on;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{DEFAULT_BUDGET, Origin, PreviewRequest, RowWindow, View};

use crate::fixtures::*;

/// The differences of the footers, and those of the rows.
fn compare([first, second]: [Vec<u8>; 2]) -> [View; 2] {
    let pair = open_pair([&first, &second], DEFAULT_BUDGET);
    let (summary, _) = block_on(pair.differences(&[], &Collector::default())).unwrap();
    let Origin::Differences(_, rows) = summary.origin else { panic!("these are differences") };
    [block_on(pair.overview()).unwrap().view, rows]
}

fn changed_rows(first: ArrayRef, second: ArrayRef) -> Vec<u32> {
    let [first, second] =
        [first, second].map(|values| write([("id", integers(0..values.len() as i64)), ("n", values)], usual()));
    let pair = open_pair([&first, &second], DEFAULT_BUDGET);
    let (summary, rows) = block_on(pair.differences(&["id".to_owned()], &Collector::default())).unwrap();
    let table =
        block_on(rows.preview(&PreviewRequest::new(summary.eligible_columns(), RowWindow::default()))).unwrap().table;
    assert!(table.columns[2].marked.iter().copied().eq(0..table.rows as u32));
    table.columns[1].cells.iter().map(|id| id.as_i128().unwrap() as u32).collect()
}

fn differences(view: &View, title: &str) -> Vec<String> {
    rows(view, title, &["Column", "Difference", "First file", "Second file"])
}

#[test]
fn an_integer_differs_from_the_double_that_it_rounds_to() {
    let columns =
        [integers([5, 1 << 53, (1 << 53) + 1]), array(Float64Array::from(vec![5.0, 2f64.powi(53), 2f64.powi(53)]))];
    let [footers, _] = compare(columns.clone().map(|values| write([("n", values)], usual())));

    assert_eq!(
        rows(&footers, "Meaning", &["Difference", "First file"]),
        ["retyped | INT64", "maximum | 9007199254740993"]
    );
    assert_eq!(changed_rows(columns[0].clone(), columns[1].clone()), [2]);
}

#[test]
fn values_are_compared_exactly_whatever_their_types() {
    let doubles = || array(Float64Array::from(vec![0.5, 0.1, 100.0]));
    let decimals = Decimal128Array::from(vec![50, 10, 10_000]).with_precision_and_scale(9, 2).unwrap();
    assert_eq!(changed_rows(doubles(), array(decimals)), [1]);
    assert_eq!(changed_rows(doubles(), array(Float32Array::from(vec![0.5, 0.1, 100.0]))), [1]);
    assert_eq!(changed_rows(integers([10, 0, 1]), array(Int32Array::from(vec![Some(10), None, Some(1)]))), [1]);
    assert_eq!(changed_rows(integers([1]), texts(["1"])), [0]);
    let micros = array(TimestampMicrosecondArray::from(vec![0, 1000, 1001]));
    assert_eq!(changed_rows(array(TimestampMillisecondArray::from(vec![0, 1, 1])), micros), [2]);
}

#[test]
fn struct_members_are_paired_by_name() {
    let pair = |members| array(StructArray::try_from(members).unwrap());
    let first = pair(vec![("x", integers([1, 2])), ("y", integers([3, 4]))]);
    assert_eq!(changed_rows(first, pair(vec![("y", integers([3, 5])), ("x", integers([1, 2]))])), [1]);
}

#[test]
fn a_column_is_paired_with_at_most_one_other() {
    let first = write([("ID", integers([9])), ("id", integers([1])), ("Name", integers([2]))], usual());
    let [_, rows] = compare([first, write([("id", integers([1])), ("name", integers([2]))], usual())]);
    assert_says(&rows, "are equal in 2 shared columns, but the columns differ.");
}

#[test]
fn other_settings_are_storage_or_noise_but_never_meaning() {
    let lists = array(ListArray::from_iter_primitive::<Int64Type, _, _>([Some([Some(1)]), None]));
    let columns = [("text", texts(["a".repeat(99), "b".repeat(99)])), ("xs", lists)];
    let other =
        plain().set_coerce_types(true).set_statistics_truncate_length(None).set_max_row_group_row_count(Some(1));
    let [footers, rows] = compare([usual(), other].map(|options| write(columns.clone(), options)));

    assert_eq!(differences(&footers, "Meaning"), [""; 0]);
    assert!(differences(&footers, "Storage").contains(&"text | codec | SNAPPY | UNCOMPRESSED".to_owned()));
    let inner_names = "xs[] | names of the inner levels | xs.list.item | xs.list.element".to_owned();
    assert!(differences(&footers, "Writer noise").contains(&inner_names));
    assert_says(&footers, "Equal statistics do not prove equal rows.");
    assert_says(&rows, "No differences");
}

#[test]
fn counts_and_bounds_are_meaning() {
    let columns = [integers([1, 2]), array(Int64Array::from(vec![Some(0), Some(2), None]))];
    let [footers, _] = compare(columns.map(|values| write([("n", values)], usual())));

    assert_eq!(
        differences(&footers, "Meaning"),
        ["(file) | row count | 2 | 3", "n | null count | 0 | 1", "n | minimum | 1 | 0"]
    );
}

#[test]
fn a_truncated_bound_is_noise_only_if_it_fits_the_other() {
    let file = |values: [&str; 2], len| write([("s", texts(values))], usual().set_statistics_truncate_length(len));
    let against = |values| differences(&compare([file(["Alice", "Kevin"], Some(2)), file(values, None)])[0], "Meaning");

    assert_eq!(against(["Alice", "Kevin"]), [""; 0]);
    assert_eq!(against(["Bob", "Karl"]), ["s | minimum | Al | Bob", "s | maximum | Kf | Karl"]);
}

#[test]
fn one_value_in_two_forms_is_no_difference() {
    let zero = |value| array(Float64Array::from(vec![value]));
    assert_eq!(changed_rows(zero(0.0), zero(-0.0)), [0; 0]);
    assert_eq!(changed_rows(texts(["é", "a"]), array(BinaryArray::from_iter_values(["é", "b"]))), [1]);

    // The Julian day 2,460,000 is 19,412 days after 1970.
    let same_instant = array(TimestampMillisecondArray::from(vec![19_412 * 86_400_000]).with_timezone("UTC"));
    let [_, rows] = compare([int96_file(), write([("at", same_instant)], usual())]);
    assert_says(&rows, "No differences");
}
