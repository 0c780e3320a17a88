use futures::executor::block_on;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{FieldId, PreviewRequest, ReportOptions, RowWindow};
use serde_json::{Value, json};

use crate::fixtures::*;

fn file() -> Vec<u8> {
    write(
        [("user_id", integers([777_001, 777_002])), ("name", texts(["secret a", "secret b"]))],
        with_entry("owner", "secret c"),
    )
}

fn report(file: &[u8], columns: usize, rows: u64, omit_values: bool) -> String {
    let preview = RowWindow::new(0, rows).ok().map(|window| PreviewRequest::new((0..columns).map(FieldId), window));
    let output = Collector::default();
    block_on(open(file).report(&ReportOptions { preview, omit_values }, &output)).unwrap();
    String::from_utf8(output.into_bytes()).unwrap()
}

fn parsed(report: &str) -> Value {
    serde_json::from_str(report).unwrap()
}

#[test]
fn a_report_for_sharing_holds_no_data_value() {
    let [full, shared] = [false, true].map(|omit_values| report(&file(), 2, 2, omit_values));

    // The last is the start of the stored Arrow schema.
    for value in ["777001", "777002", "secret a", "secret b", "secret c", "/////"] {
        assert!(full.contains(value) && !shared.contains(value), "{value}");
    }
    assert_eq!(parsed(&shared)["document"]["statistics_count"], 2);
}

#[test]
fn completeness_follows_the_rows_and_columns_included() {
    for (columns, rows, completeness) in
        [(2, 0, "structure"), (2, 1, "structure_and_sample"), (1, 2, "structure_and_sample"), (2, 9, "full")]
    {
        let document = &parsed(&report(&file(), columns, rows, false))["document"];
        assert_eq!(document["completeness"], completeness);
        assert_eq!(document["is_partial"], completeness != "full");
    }
}

#[test]
fn records_come_in_schema_and_file_order_with_stable_ids() {
    let report = parsed(&report(&file(), 2, 1, false));
    let records = report["content"].as_array().unwrap();

    let ids: Vec<_> = records.iter().map(|record| record["id"].as_str().unwrap()).collect();
    let expected = "schema_node:0 schema_node:1 schema_node:2 column:0 column:1 row_group:0 column_chunk:0.0 \
        statistics:0.0 column_chunk:0.1 statistics:0.1 key_value_metadata:0 key_value_metadata:1 row:0 semantic_tag:0";
    assert_eq!(ids.join(" "), expected);
    assert_eq!(report["document"]["record_count"], records.len());
    assert_eq!(records[12]["attributes"]["values"]["name"], "secret a");
    assert_eq!([&records[13]["attributes"]["tag"], &records[13]["is_inferred"]], [&json!("identifier"), &json!(true)]);
}

#[test]
fn a_damaged_chunk_gives_errors_and_a_diagnostic() {
    let report =
        parsed(&report(&edit_chunks(&file(), |chunk, _| chunk.set_total_compressed_size(1 << 30)), 2, 0, false));

    assert_eq!(report["document"]["status"], "with_errors");
    assert_eq!(report["warnings"].as_array().unwrap().len(), 2);
    assert!(
        report["content"]
            .as_array()
            .unwrap()
            .iter()
            .any(|record| record["attributes"]["code"] == "inconsistent_footer")
    );
}
