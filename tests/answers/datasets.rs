use arrow_array::{
    ArrayRef, Decimal128Array, Float64Array, NullArray, RecordBatch, TimestampMicrosecondArray,
    TimestampMillisecondArray,
};
use parquet_inspector::model::View;

use crate::fixtures::*;

fn part(rows: i64) -> Vec<u8> {
    write([("n", integers(0..rows))], usual())
}

fn price(precision: u8, scale: i8) -> ArrayRef {
    array(Decimal128Array::from(vec![150]).with_precision_and_scale(precision, scale).unwrap())
}

fn usual_columns() -> Vec<(&'static str, ArrayRef)> {
    let at = array(TimestampMicrosecondArray::from(vec![0]).with_timezone("UTC"));
    vec![("id", integers([1])), ("price", price(9, 2)), ("note", texts(["a"])), ("at", at)]
}

fn outliers(view: &View) -> Vec<String> {
    rows(view, "Outlier files", &["File", "Column", "Difference", "Majority has", "This file has"])
}

#[test]
fn of_forty_parts_exactly_the_five_altered_are_named() {
    let view = dataset((0..40).map(|part| {
        let mut columns = usual_columns();
        match part {
            0 => columns[0].1 = array(Float64Array::from(vec![1.5])),
            7 => columns[1].1 = price(9, 4),
            18 => columns[2].1 = array(NullArray::new(1)),
            25 => columns[3].1 = array(TimestampMicrosecondArray::from(vec![0])),
            39 => columns.push(("extra", integers([1]))),
            _ => {}
        }
        (format!("part-{part:02}"), write(columns, if part % 2 == 0 { usual() } else { plain() }))
    }));

    let expected = [
        "part-00 | id | retyped | INT64 | DOUBLE",
        "part-07 | price | changed in scale | DECIMAL(9,2) | DECIMAL(9,4)",
        "part-18 | note | retyped | STRING | UNKNOWN (all null)",
        "part-25 | at | changed in zone | TIMESTAMP(MICROS, UTC) | TIMESTAMP(MICROS, local)",
        "part-39 | extra | added | absent | INT64",
    ];
    assert_eq!(outliers(&view), expected);
    assert_says(&view, "5 of 40 files differ from the majority schema");
    assert_says(&view, "40 of 40 files are under 4 MiB");
}

#[test]
fn the_other_kinds_of_drift_are_told_apart() {
    let drift = |file| {
        let usual = || write(usual_columns(), usual());
        rows(&dataset([("a", usual()), ("b", usual()), ("c", file)]), "Outlier files", &["Column", "Difference"])
    };
    let edited = |edit: fn(&mut Vec<(&str, ArrayRef)>)| {
        let mut columns = usual_columns();
        edit(&mut columns);
        drift(write(columns, usual()))
    };
    assert_eq!(edited(|columns| _ = columns.remove(1)), ["price | missing"]);
    assert_eq!(edited(|columns| columns.swap(0, 1)), ["price | reordered"]);
    assert_eq!(edited(|columns| columns[0].0 = "ID"), ["id | renamed by case"]);
    assert_eq!(edited(|columns| columns[1].1 = price(30, 2)), ["price | changed in precision"]);
    let millis = edited(|columns| columns[3].1 = array(TimestampMillisecondArray::from(vec![0]).with_timezone("UTC")));
    assert_eq!(millis, ["at | changed in unit"]);
    let required = usual_columns().into_iter().map(|(name, values)| (name, values, name != "id"));
    let required = write_batch(&RecordBatch::try_from_iter_with_nullable(required).unwrap(), usual());
    assert_eq!(drift(required), ["id | changed in nullability"]);
}

#[test]
fn partitions_are_read_from_paths_with_escapes_and_nulls() {
    let view = dataset([
        ("day=2027-01-01/city=a%2Fb/0.parquet", part(1)),
        ("day=2027-01-01/city=a%2Fb/1.parquet", part(2)),
        ("day=__HIVE_DEFAULT_PARTITION__/city=Z%C3%BCrich/x=y.parquet", part(4)),
    ]);

    assert_eq!(
        rows(&view, "Partitions", &["day", "city", "Files", "Rows"]),
        ["2027-01-01 | a/b | 2 | 3", " | Zürich | 1 | 4"]
    );
    assert_eq!(view.find_table("Partitions").unwrap().columns[0].name, "day");
}

#[test]
fn folder_names_that_only_look_like_keys_make_no_endless_table() {
    let view = dataset((0..100).map(|index| (format!("day=1/id{index}==/0.parquet"), part(1))));
    assert_eq!(view.find_table("Partitions").unwrap().columns.len(), 32 + 4);
}

#[test]
fn bookkeeping_is_set_aside_and_a_damaged_part_stops_nothing() {
    let aside = ["_SUCCESS", ".a.parquet.crc", "_metadata", "_temporary/0.parquet", ".DS_Store"];
    let parts = [("a", part(3)), ("cut", part(100)[..200].to_vec()), ("z", part(4))];
    let view = dataset(aside.map(|path| (path, part(100))).into_iter().chain(parts));

    assert_says(&view, "Rows: 7 (incomplete)\nRow groups: 2\nUnreadable: 1\nSet aside: 5 (");
    assert_says(&view, "No drift: one schema in 2 readable files.");
    assert_eq!(rows(&view, "Unreadable files", &["Path"]), ["cut"]);
    assert_eq!(rows(&view, "Dataset columns", &["Column", "Files", "Codecs"]), ["n | 2 | SNAPPY"]);
}

#[test]
fn partitions_sort_as_numbers_and_count_broken_parts() {
    let view = dataset([("n=10/a.parquet", part(1)), ("n=2/a.parquet", b"PAR1".to_vec()), ("n=1/a.parquet", part(3))]);

    assert_eq!(rows(&view, "Partitions", &["n", "Files"]), ["1 | 1", "2 | 1", "10 | 1"]);
}
