//! Values as their writer meant them. The expected spellings are those that pandas, Spark and DuckDB print.

use std::collections::HashMap;

use arrow_array::*;
use arrow_schema::{Field, Schema};
use futures::executor::block_on;
use parquet::file::properties::WriterPropertiesBuilder;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::Operator::{self, *};
use parquet_inspector::model::{Condition, FieldId, Filter, InspectError, PreviewRequest, RowWindow, Spelling};

use crate::fixtures::*;

fn matches(file: &[u8], condition: Condition) -> Result<u64, InspectError> {
    let filter = Filter { spelling: Spelling::Meant, ..vec![condition].into() };
    block_on(open(file).count_matches(&filter, &Collector::default())).map(|count| count.matches)
}

fn count(file: &[u8], operator: Operator, typed: &str) -> u64 {
    matches(file, condition(0, operator, &[typed])).unwrap()
}

/// The values must all differ, so that a filter for each finds just its row.
#[track_caller]
fn assert_shows(file: &[u8], expected: &[&str]) {
    let request = PreviewRequest::new([FieldId(0)], RowWindow::default());
    let preview = block_on(open(file).spelled(Spelling::Meant).unwrap().preview(&request)).unwrap();
    let cells = &preview.table.columns[0].cells;
    assert_eq!(cells.iter().map(|cell| cell.text()).collect::<Vec<_>>(), expected);
    for cell in cells.iter() {
        assert_eq!(matches(file, Condition::only(0, cell).unwrap()), Ok(1), "{}", cell.text());
    }
}

fn file_of(values: impl Array + 'static, options: WriterPropertiesBuilder) -> Vec<u8> {
    write([("c", array(values))], options)
}

fn label(file: &[u8]) -> Option<String> {
    open(file).summary().fields[0].meant_label.clone()
}

#[test]
fn a_duration_has_all_its_hours_and_takes_units() {
    let file = file_of(DurationMicrosecondArray::from(vec![300_000_000, -93_600_000_001]), usual());

    assert_shows(&file, &["00:05:00.000000", "-26:00:00.000001"]);
    assert_shows(&file_of(DurationSecondArray::from(vec![61]), usual()), &["00:01:01"]);
    for typed in ["5 min", "0:05", "300s", "4m 60s", "0 days 00:05:00", "-2 days +21:59:59.999999"] {
        assert_eq!(count(&file, Equal, typed), 1, "{typed}");
    }
    assert!(matches(&file, condition(0, Equal, &["300"])).is_err());
    assert_eq!(rows_as_stored(&file), ["300000000", "-93600000001"]);
}

fn rows_as_stored(file: &[u8]) -> Vec<String> {
    let preview = block_on(open(file).preview(&PreviewRequest::new([FieldId(0)], RowWindow::default()))).unwrap();
    preview.table.columns[0].cells.iter().map(|cell| cell.text().into_owned()).collect()
}

#[test]
fn an_instant_is_shown_and_typed_in_its_zone() {
    let instants = TimestampMillisecondArray::from(vec![1_774_740_600_000, 1_774_783_800_000, -3_000_000_000_000]);
    let in_zone = |zone: &str| file_of(instants.clone().with_timezone(zone), usual());
    let berlin = in_zone("Europe/Berlin");

    assert_shows(
        &berlin,
        &["2026-03-29T00:30:00.000+01:00", "2026-03-29T13:30:00.000+02:00", "1874-12-07T19:33:28.000+00:53:28"],
    );
    assert_eq!(count(&berlin, Equal, "2026-03-29 13:30"), 1);
    assert_eq!(count(&berlin, Equal, "2026-03-29 11:30Z"), 1);
    for unclear in ["2026-03-29 02:30", "2026-10-25 02:30", "2026-01-01 10:00+05:3"] {
        assert!(matches(&berlin, condition(0, Less, &[unclear])).is_err());
    }
    assert_eq!(label(&berlin).unwrap(), "TIMESTAMP(MILLIS, Europe/Berlin)");
    assert_eq!(count(&in_zone("-03:30"), Contains, "T20:00:00.000-03:30"), 1);
    for zone in ["UTC", "Mars/Olympus"] {
        assert!(!open(&in_zone(zone)).summary().has_meanings);
    }
}

#[test]
fn periods_are_printed_as_pandas_does() {
    for (frequency, ordinal, expected) in [
        ("M", 648, "2024-01"),
        ("Q-DEC", -1, "1969Q4"),
        ("Y-JUN", 54, "2024"),
        ("W-SUN", 2819, "2024-01-01/2024-01-07"),
        ("B", 2, "1970-01-05"),
        ("h", -1, "1969-12-31 23:00"),
        ("ms", 1500, "1970-01-01 00:00:01.500"),
        ("odd", 7, "7"),
    ] {
        let entries = [("name", "pandas.period".to_owned()), ("metadata", format!(r#"{{"freq": "{frequency}"}}"#))];
        let entries = HashMap::from(entries.map(|(key, value)| (format!("ARROW:extension:{key}"), value)));
        let schema = Schema::new(vec![Field::new("c", arrow_schema::DataType::Int64, false).with_metadata(entries)]);
        assert_shows(
            &write_batch(&RecordBatch::try_new(schema.into(), vec![integers([ordinal])]).unwrap(), usual()),
            &[expected],
        );
    }
}

#[test]
fn bytes_are_text_or_geometry_where_they_are_such() {
    let point = [&[1, 1, 0, 0, 0][..], &30f64.to_le_bytes(), &10f64.to_le_bytes()].concat();
    let values = BinaryArray::from_vec(vec!["Zürich".as_bytes(), br"C:\temp", b"\xFF", b"\0a", br"\x00a"]);
    let geo = with_entry(
        "geo",
        r#"{"columns": {"c": {"encoding": "WKB", "crs": {"id": {"authority": "EPSG", "code": 3857}}}}}"#,
    );
    let places = file_of(BinaryArray::from_vec(vec![&point]), geo);

    assert_shows(&file_of(values, usual()), &["Zürich", r"C:\temp", r"\xFF", r"\x00a", r"\x5Cx00a"]);
    assert_shows(&places, &["POINT (30 10)"]);
    assert_eq!(label(&places).unwrap(), "GEOMETRY · EPSG:3857");
}

#[test]
fn dates_follow_their_writers_calendar_and_infinities() {
    let days = Date32Array::from(vec![-354_280, -141_428, -141_427, -354_221, i32::MAX]);
    let legacy = file_of(days.clone(), with_entry("org.apache.spark.legacyDateTime", ""));
    let duck = file_of(days.slice(2, 3), usual().set_created_by("DuckDB version v1.4.0".to_owned()));

    assert_shows(&legacy, &["1000-01-01", "1582-10-04", "1582-10-15", "1000-02-29", "+5881580-07-11"]);
    assert_shows(&duck, &["1582-10-15", "1000-03-06", "infinity"]);
}

#[test]
fn class_labels_have_their_names_and_metadata_that_does_not_fit_changes_nothing() {
    let features = r#"{"info": {"features": {"c": {"_type": "ClassLabel", "names": ["cat", "dog"]}}}}"#;
    let numbers = Int64Array::from(vec![1, 0, -1]);

    assert_shows(&file_of(numbers.clone(), with_entry("huggingface", features)), &["dog", "cat", "-1"]);
    assert_shows(&file_of(Float64Array::from(vec![1.0]), with_entry("huggingface", features)), &["1.0"]);
    for key in ["huggingface", "geo", "pandas"] {
        for broken in ["{", "[]", r#"{"columns": {"c": {"encoding": "WKB"}}, "info": 1}"#] {
            assert_shows(&file_of(numbers.clone(), with_entry(key, broken)), &["1", "0", "-1"]);
        }
    }
}
