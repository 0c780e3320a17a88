//! Delta logs that are written here by hand. `tools/corpus/check_tables.py` has those of a real writer.

use futures::executor::block_on;
use parquet_inspector::engine::Files;
use parquet_inspector::model::{ErrorKind, Listing, Operator, PreviewRequest, RowWindow};
use serde_json::{Value, json};

use crate::fixtures::*;

fn part(ids: impl IntoIterator<Item = i64>) -> Vec<u8> {
    write([("id", integers(ids))], usual())
}

fn commit(version: u64, actions: impl IntoIterator<Item = Value>) -> (String, Vec<u8>) {
    let lines: String = actions.into_iter().map(|action| format!("{action}\n")).collect();
    (format!("_delta_log/{version:020}.json"), lines.into())
}

fn creation(features: &[&str]) -> (String, Vec<u8>) {
    let schema = json!({"type": "struct", "fields": [{"name": "id", "type": "long"}, {"name": "day", "type": "date"}]});
    let protocol = json!({"protocol": {"minReaderVersion": 3, "readerFeatures": features}});
    commit(0, [protocol, json!({"metaData": {"schemaString": schema.to_string(), "partitionColumns": ["day"]}})])
}

fn add(path: &str, rows: u64) -> Value {
    let statistics = json!({"numRecords": rows}).to_string();
    json!({"add": {"path": path, "size": 1, "partitionValues": {"day": "2027-01-02"}, "stats": statistics}})
}

fn table(commits: impl IntoIterator<Item = Vec<Value>>) -> Folder {
    let commits = (1..).zip(commits).map(|(version, actions)| commit(version, actions));
    let parts = folder([("a b.parquet", part(0..30)), ("b.parquet", part([100])), ("stray.parquet", part([200]))]);
    [creation(&["deletionVectors"])].into_iter().chain(commits).chain(parts).collect()
}

fn refusal(folder: &Folder) -> String {
    table_lines(folder).unwrap_err().to_string()
}

#[test]
fn only_live_files_count_and_the_others_are_marked() {
    let parts = table([
        vec![add("a%20b.parquet", 30)],
        vec![json!({"remove": {"path": "a%20b.parquet"}}), add("b.parquet", 1)],
    ]);

    assert_eq!(table_lines(&parts).unwrap(), ["id,day", "100,2027-01-02"]);
    let mut earlier: Files = files_of(&parts);
    earlier.chosen.version = Some(1);
    assert_eq!(open_table(earlier).unwrap().rows(), 30);
    let view = dataset(parts);
    assert_says(&view, "Rows: 1\n");
    assert_says(&view, "A clean-up would free");
    assert_eq!(
        rows(&view, "Files", &["Path", "State"]),
        ["a b.parquet | removed", "b.parquet | live", "stray.parquet | never listed"]
    );
    assert_eq!(rows(&view, "History", &["Version", "Files", "Rows"]), ["2 | 1 | 1", "1 | 1 | 30", "0 | 0 | 0"]);
}

#[test]
fn an_inline_deletion_vector_is_applied() {
    let deleted = [3, 4, 7, 11, 18, 29];
    let mut vector = vec![0xD1, 0xD3, 0x39, 0x64];
    roaring::RoaringTreemap::from_iter(deleted).serialize_into(&mut vector).unwrap();
    let mut action = add("a%20b.parquet", 30);
    action["add"]["deletionVector"] = json!({"storageType": "i", "pathOrInlineDv": z85::encode(&vector), "sizeInBytes": vector.len(), "cardinality": 6});
    let table = open_table(files_of(&table([vec![action]]))).unwrap();

    let listing = Listing { filter: vec![condition(0, Operator::AtLeast, &["4"])].into(), order: None };
    let live = (4..30).filter(|id| !deleted.contains(id)).map(|id| format!("{id},2027-01-02"));
    assert_eq!(lines(&table.summary(), &table, listing).unwrap()[1..], live.collect::<Vec<_>>());
    assert_eq!(block_on(table.home_of(3)).unwrap().row, 5);
}

#[test]
fn what_is_missing_damaged_or_unknown_is_named() {
    assert!(refusal(&table([vec![add("gone.parquet", 1)]])).contains("“gone.parquet”"));
    assert!(
        refusal(&table([vec![add("b.parquet", 2)]]))
            .contains("“b.parquet”: the file has 1 row, but the table counts 2")
    );

    let mut parts = table([vec![add("b.parquet", 1)], vec![json!({"commitInfo": {}})]]);
    parts[1].1.truncate(30);
    assert!(refusal(&parts).contains("00001.json” cannot be decoded"));
    parts.remove(1);
    assert!(refusal(&parts).contains("00001.json”, which is not in this folder"));

    let newer = vec![creation(&["timeMachine"])];
    assert!(refusal(&newer).contains("“timeMachine”"));
    assert_eq!(table_lines(&newer).unwrap_err().kind(), ErrorKind::Unsupported);
    assert_says(&dataset(newer), "Rows: Not known");
}

#[test]
fn a_path_outside_the_folder_is_never_taken_for_a_namesake_inside() {
    for outside in ["../b.parquet", "/data/other/b.parquet", "s3://bucket/t/../b.parquet"] {
        assert!(refusal(&table([vec![add(outside, 1)]])).contains("not in this folder"), "{outside}");
    }
    let copy_of = |name: &str| {
        let mut copied = add(&format!("s3://bucket/table/{name}"), 1);
        copied["add"]["size"] = part([100]).len().into();
        let mut table = table([vec![copied]]);
        table.push((name.to_owned(), part([100])));
        table_lines(&table)
    };
    assert!(copy_of("short.parquet").is_err());
    assert_eq!(copy_of("27a17b8f-be68-485c-9c49-70c742be30c0.parquet").unwrap().len(), 2);
}

#[test]
fn of_five_thousand_parts_only_those_that_are_shown_or_may_match_are_read() {
    let file = part(0..50);
    let added = |index: u64| {
        let mut action = add(&format!("{index:04}"), 50);
        action["add"]["partitionValues"]["day"] = format!("{}-01-01", 3000 + index).into();
        action
    };
    let commits = (0..1000).map(|version| commit(version + 1, (5 * version..5 * version + 5).map(added)));
    let parts = (0..5000).map(|index| (format!("{index:04}"), file.clone()));
    let (table, read) = watch_table(&[creation(&[])].into_iter().chain(commits).chain(parts).collect());
    let parts_read = || read.take().into_iter().filter(|path| !path.starts_with('_')).collect::<Vec<_>>();
    let request = PreviewRequest::new(table.summary().eligible_columns(), RowWindow::default());

    assert_eq!((table.rows(), block_on(table.preview(&request)).unwrap().table.rows), (250_000, 100));
    assert_eq!(parts_read(), ["0000", "0001"]);

    let conditions = vec![condition(1, Operator::Equal, &["7321-01-01"]), condition(0, Operator::Less, &["2"])];
    let found = lines(&table.summary(), &table, Listing { filter: conditions.into(), order: None }).unwrap();
    assert_eq!(found[1..], ["0,7321-01-01", "1,7321-01-01"]);
    assert_eq!(parts_read(), ["4321"]);
}
