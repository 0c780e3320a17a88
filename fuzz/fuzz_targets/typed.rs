//! What people type: counts, lists, and a literal of each type. The first byte picks the column.
#![no_main]

use parquet_inspector::model::{Condition, Operator, Query, split_list, units};
use parquet_inspector_fuzz::craft::*;
use parquet_inspector_fuzz::{Opened, check};

fn every_type() -> Vec<Thrift> {
    let plain = |physical| leaf("v", REQUIRED, physical);
    let mut columns = Vec::from([BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTES].map(plain));
    columns.extend([6, 7, 11, 15].map(|id| plain(INT32).converted(id)));
    columns.extend([8, 9, 10, 14].map(|id| plain(INT64).converted(id)));
    columns.extend([plain(INT32).decimal(9, 2), plain(BYTES).decimal(60, 30), fixed("v", 20).decimal(45, 5)]);
    columns.extend([plain(BYTES).converted(0), fixed("v", 16).logical(14), fixed("v", 2).logical(15)]);
    columns.extend([fixed("v", 12).converted(21), fixed("v", 3)]);
    columns
}

thread_local!(static FILE: Opened = {
    let columns = every_type();
    Opened::new(&File::new(&columns, 1, &vec![vec![Page::single(&[0; 20])]; columns.len()]).bytes())
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| check(|| {
    let [column, text @ ..] = input else { return };
    let text = String::from_utf8_lossy(text);
    if let Ok(count) = units::parse_count(&text) {
        assert_eq!(units::parse_count(&units::count(count)), Ok(count));
    }
    FILE.with(|file| {
        let leaves = &file.summary.as_ref().unwrap().leaves;
        let leaf = usize::from(*column) % leaves.len();
        file.ask(Query::Probe(leaf, text.to_string()));
        let values = split_list(&text, leaves[leaf].is_numeric).unwrap_or_default();
        file.ask(Query::Skipping(vec![Condition { leaf, operator: Operator::In, values }]));
    });
}));
