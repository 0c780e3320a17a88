//! A folder as one table.

use arrow_array::{
    ArrayRef, Decimal128Array, Float32Array, Float64Array, Int8Array, TimestampMicrosecondArray,
    TimestampMillisecondArray, TimestampNanosecondArray, UInt8Array, UInt64Array,
};
use futures::executor::block_on;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{FieldId, Filter, Listing, Operator, PreviewRequest, RowWindow};

use crate::fixtures::*;

fn part(ids: impl IntoIterator<Item = i64>) -> Vec<u8> {
    write([("id", integers(ids))], usual())
}

fn two_parts(first: ArrayRef, second: ArrayRef) -> Folder {
    folder([("a.parquet", write([("n", first)], usual())), ("b.parquet", write([("n", second)], usual()))])
}

#[test]
fn parts_come_in_path_order_with_their_partition_values_last() {
    let parts = folder([
        ("n=10/code=007/a.parquet", part([3])),
        ("n=1/code=a%2Fb/a.parquet", part([1, 2])),
        ("n=__HIVE_DEFAULT_PARTITION__/a.parquet", part([4])),
        ("README.md", b"# Orders".to_vec()),
    ]);
    let table = open_table(files_of(&parts)).unwrap();

    assert_eq!(table_lines(&parts).unwrap(), ["id,n,code", "1,1,a/b", "2,1,a/b", "3,10,007", "4,,"]);
    assert!(table.summary().fields.iter().map(|field| &field.type_label).eq(["INT64", "INT64", "STRING"]));
    assert_eq!(table.summary().incompleteness(), None);
    let home = block_on(table.home_of(1)).unwrap();
    assert_eq!((home.file, &*home.path, home.row), (1, "n=1/code=a%2Fb/a.parquet", 1));
}

#[test]
fn padded_months_and_fractions_in_paths_are_numbers() {
    let parts = folder([("m=01/x=0.5/v=1.10/a", part([1])), ("m=12/x=10.25/v=1.1/a", part([2]))]);
    let fields = open_table(files_of(&parts)).unwrap().summary().fields;

    assert!(fields.iter().map(|field| &field.type_label).eq(["INT64", "INT64", "DOUBLE", "STRING"]));
}

#[test]
fn of_a_spark_stream_only_committed_files_count() {
    let entry = format!("v1\n{{\"path\":\"file:///out/k=1/a\",\"size\":{}}}", part([1]).len());
    let parts = folder([("k=1/a", part([1])), ("k=1/b", part([2])), ("_spark_metadata/0", entry.into_bytes())]);

    assert_eq!(table_lines(&parts).unwrap(), ["id,k", "1,1"]);
}

#[test]
fn a_column_in_the_file_counts_before_the_path() {
    let own = write([("id", integers([1])), ("n", integers([7]))], usual());

    assert_eq!(table_lines(&folder([("n=1/a", own), ("n=2/a", part([2]))])).unwrap(), ["id,n", "1,7", "2,2"]);
}

#[test]
fn types_are_widened_without_loss() {
    let decimal = |value, precision, scale| {
        array(Decimal128Array::from(vec![value]).with_precision_and_scale(precision, scale).unwrap())
    };
    let cases = [
        (array(Int8Array::from(vec![-1])), array(UInt8Array::from(vec![255])), ["-1", "255"]),
        (
            integers([i64::MIN]),
            array(UInt64Array::from(vec![u64::MAX])),
            ["-9223372036854775808", "18446744073709551615"],
        ),
        (array(Float32Array::from(vec![0.1])), array(Float64Array::from(vec![0.1])), ["0.10000000149011612", "0.1"]),
        (decimal(-150, 9, 2), decimal(15, 30, 4), ["-1.5000", "0.0015"]),
        (
            array(TimestampMillisecondArray::from(vec![1])),
            array(TimestampMicrosecondArray::from(vec![1])),
            ["1970-01-01T00:00:00.001000", "1970-01-01T00:00:00.000001"],
        ),
    ];
    for (first, second, wanted) in cases {
        assert_eq!(table_lines(&two_parts(first, second)).unwrap()[1..], wanted);
    }
}

#[test]
fn a_value_that_the_wider_type_cannot_hold_is_an_error_that_names_its_file() {
    let parts = two_parts(
        array(TimestampMillisecondArray::from(vec![1 << 50])),
        array(TimestampNanosecondArray::from(vec![1])),
    );

    let error = table_lines(&parts).unwrap_err().to_string();
    assert!(error.contains("“a.parquet”") && error.contains("cannot be held exactly"), "{error}");
}

#[test]
fn a_column_that_cannot_be_joined_fails_alone_and_names_its_parts() {
    let part = |n| write([("id", integers([1])), ("n", n)], usual());
    let parts = folder([
        ("a.parquet", part(integers([(1 << 53) + 1]))),
        ("b.parquet", part(array(Float64Array::from(vec![0.5])))),
    ]);
    let table = open_table(files_of(&parts)).unwrap();

    let preview =
        block_on(table.preview(&PreviewRequest::new([FieldId(0), FieldId(1)], RowWindow::default()))).unwrap();

    assert_eq!(preview.table.to_json(), "[\n{\"id\":\"1\"},\n{\"id\":\"1\"}\n]\n");
    let failure = preview.failures().next().unwrap().to_string();
    assert!(failure.contains("INT64 in “a.parquet”; DOUBLE in “b.parquet”"), "{failure}");
}

#[test]
fn with_an_unreadable_part_every_answer_says_that_it_is_incomplete() {
    let table =
        open_table(files_of(&folder([("a.parquet", part([1, 2])), ("b.parquet", part([3])[..40].to_vec())]))).unwrap();
    let task = Collector::default();
    let filter = Filter::from(vec![condition(0, Operator::AtLeast, &["2"])]);

    assert!(table.summary().incompleteness().unwrap().to_string().contains("“b.parquet”"));
    assert_eq!(block_on(table.count_matches(&filter, &task)).unwrap().unreadable_files, 1);
    assert_eq!(block_on(table.profile(0, &filter, &task)).unwrap().unreadable_files, 1);
}

#[test]
fn a_filter_over_many_parts_keeps_what_a_plain_loop_keeps() {
    let mut rng = fastrand::Rng::with_seed(1);
    let ids: Vec<Vec<i64>> = (0..90).map(|_| (0..rng.usize(..20)).map(|_| rng.i64(0..100)).collect()).collect();
    let parts = ids.iter().enumerate().map(|(index, ids)| {
        (format!("k={}/{index:02}", index / 10), write([("id", integers(ids.clone()))], in_groups_of(4)))
    });
    let table = open_table(files_of(&parts.collect())).unwrap();
    for _ in 0..20 {
        let [least, other_than] = [rng.i64(0..100), rng.i64(0..9)];
        let conditions = vec![
            condition(0, Operator::AtLeast, &[&least.to_string()]),
            condition(1, Operator::NotEqual, &[&other_than.to_string()]),
        ];
        let rows = (0..).zip(&ids).flat_map(|(index, ids)| ids.iter().map(move |id| (*id, index / 10)));
        let wanted = rows.filter(|(id, key)| *id >= least && *key != other_than).map(|(id, key)| format!("{id},{key}"));

        let found = lines(&table.summary(), &table, Listing { filter: conditions.into(), order: None }).unwrap();
        assert_eq!(found[1..], wanted.collect::<Vec<_>>());
    }
}

#[test]
fn a_table_whose_log_cannot_be_applied_shows_no_count_and_still_lists_its_files() {
    let signs = [
        (".hoodie/hoodie.properties", "Hudi"),
        ("snapshot/snapshot-1", "Paimon"),
        ("inner/_delta_log/0.json", "“inner”"),
    ];
    for (sign, name) in signs {
        let parts = folder([(sign, b"{}".to_vec()), ("a.parquet", part([1]))]);

        assert!(table_lines(&parts).unwrap_err().to_string().contains(name));
        let view = dataset(parts);
        assert_says(&view, "Rows: Not known");
        assert_eq!(rows(&view, "Files", &["Path"])[0], "a.parquet");
    }
}
