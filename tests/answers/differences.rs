//! Which rows differ, and why one file is larger.

use std::collections::HashMap;

use arrow_array::Int64Array;
use futures::executor::block_on;
use parquet::basic::{Compression, ZstdLevel};
use parquet::file::properties::WriterPropertiesBuilder;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{DEFAULT_BUDGET, Differences, Listing, Origin};

use crate::fixtures::*;

type Row = (Option<i64>, String, i64);

fn file(rows: &[Row], options: WriterPropertiesBuilder) -> Vec<u8> {
    let ids = array(rows.iter().map(|row| row.0).collect::<Int64Array>());
    write(
        [("id", ids), ("text", texts(rows.iter().map(|row| &row.1))), ("n", integers(rows.iter().map(|row| row.2)))],
        options,
    )
}

/// The counts, and the differing rows.
fn differences(sides: [&[Row]; 2], key: &[&str], budget: u64) -> (Differences, Vec<String>) {
    let [first, second] = sides.map(|rows| file(rows, in_groups_of(1500)));
    let key: Vec<_> = key.iter().map(|name| name.to_string()).collect();
    let (summary, rows) =
        block_on(open_pair([&first, &second], budget).differences(&key, &Collector::default())).unwrap();
    let Origin::Differences(counts, _) = &summary.origin else { panic!("these are differences") };
    (*counts.clone(), lines(&summary, &rows, Listing::default()).unwrap())
}

fn row(id: impl Into<Option<i64>>, text: &str) -> Row {
    (id.into(), text.to_owned(), 0)
}

#[test]
fn with_any_budget_the_differences_are_those_that_a_plain_loop_finds() {
    for seed in 0..8 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let share = [0.0, 0.002, 0.2, 1.0][seed as usize % 4];
        let old: Vec<Row> = (0..12_000).map(|id| (Some(id), format!("text {}", rng.u8(..9)), id % 7)).collect();
        let mut new: Vec<Row> = old.iter().filter(|_| rng.f32() >= share / 4.0).cloned().collect();
        new.iter_mut().filter(|_| rng.f32() < share).for_each(|row| row.1 += " changed");
        new.extend((0..(share * 900.0) as i64).map(|id| row(-1 - id, "new")));
        rng.shuffle(&mut new);
        let places: HashMap<_, _> = new.iter().map(|row| row.0).zip(0usize..).collect();
        let paired = old.iter().zip(0..).filter_map(|(row, first)| Some((row, first, *places.get(&row.0)?)));
        let changed = paired.clone().filter(|(row, _, second)| **row != new[*second]);
        let changed = changed.map(|((id, text, n), first, second)| {
            format!("changed,{},{text},{},{n},{first},{second}", id.unwrap(), new[second].1)
        });
        let changed: Vec<_> = changed.collect();
        let [paired, edits] = [paired.count(), changed.len()].map(|rows| rows as u64);
        let [removed, added] = [&old, &new].map(|rows| rows.len() as u64 - paired);
        let budget = if seed < 4 { 256 << 10 } else { DEFAULT_BUDGET };

        let (found, lines) = differences([&old, &new], &["id"], budget);
        assert_eq!(
            [found.added, found.removed, found.changed, found.same],
            [added, removed, edits, paired - edits],
            "seed {seed}"
        );
        assert_eq!(lines[1..][..changed.len()], changed, "seed {seed}");
        assert_eq!(lines.len() as u64, 1 + edits + removed + added);

        let (found, _) = differences([&old, &new], &[], budget);
        assert_eq!(
            [found.added, found.removed, found.changed, found.same],
            [added + edits, removed + edits, 0, paired - edits]
        );
    }
}

#[test]
fn without_a_key_each_copy_of_a_row_counts() {
    let (found, _) =
        differences([&[row(1, "a"), row(1, "a"), row(1, "a")], &[row(1, "a"), row(2, "a")]], &[], DEFAULT_BUDGET);

    assert_eq!([found.added, found.removed, found.same], [1, 2, 1]);
}

#[test]
fn a_repeated_key_is_reported_and_its_rows_are_not_paired() {
    let old = [row(1, "a"), row(1, "b"), row(2, "c"), row(3, "d"), row(None, "e"), row(None, "f")];
    let new = [row(1, "a"), row(2, "x"), row(2, "y"), row(3, "z"), row(None, "g")];

    let (found, lines) = differences([&old, &new], &["id"], DEFAULT_BUDGET);

    assert_eq!((found.repeated_keys, found.unpaired), ([2, 1], [4, 3]));
    assert_eq!([found.added, found.removed, found.changed, found.same], [0, 0, 1, 1]);
    assert_eq!(
        lines[..3],
        [
            "difference,id,text (old),text (new),n,row (old),row (new)",
            "changed,3,d,z,0,3,3",
            "repeated key (old),1,b,,0,1,"
        ]
    );
    assert_eq!(differences([&old, &new], &["id", "text"], DEFAULT_BUDGET).0.repeated_keys, [0, 0]);
}

#[test]
fn the_suggested_key_is_unique_to_the_last_row_of_both() {
    let suggested = |last_id| {
        let rows: Vec<Row> =
            (0..20_000).map(|id| (Some(if id == 19_999 { last_id } else { id }), String::new(), id)).collect();
        let [first, second] = [&rows[..9], &rows].map(|rows| file(rows, usual()));
        block_on(open_pair([&first, &second], DEFAULT_BUDGET).suggest_key(&Collector::default())).unwrap()
    };

    assert_eq!([-1, 0].map(suggested), [Some("id".to_owned()), Some("n".to_owned())]);
}

#[test]
fn each_cause_of_growth_comes_first_when_it_is_the_one() {
    let sorted: Vec<Row> = (0..40_000).map(|id| (Some(id / 100), format!("customer number {}", id / 50), 0)).collect();
    let mut shuffled = sorted.clone();
    fastrand::Rng::with_seed(1).shuffle(&mut shuffled);
    let zstd = || plain().set_compression(Compression::ZSTD(ZstdLevel::default()));
    let cases = [
        (file(&sorted[..9000], usual()), file(&sorted, usual()), "More rows: 9,000 to 40,000"),
        (write([("id", noise(99))], usual()), write([("id", noise(99)), ("text", noise(99))], usual()), "New columns"),
        (file(&sorted, zstd()), file(&sorted, plain()), "Codec: ZSTD to UNCOMPRESSED"),
        (file(&sorted, plain().set_dictionary_enabled(true)), file(&sorted, plain()), "Other encodings"),
        (file(&shuffled, usual()), file(&shuffled, in_groups_of(500)), "Row group size: 40,000 to 500 rows"),
        (file(&sorted, usual()), file(&shuffled, usual()), "A lost sort order"),
    ];
    for (first, second, cause) in cases {
        let view = block_on(open_pair([&first, &second], DEFAULT_BUDGET).why_larger(&Collector::default())).unwrap();

        assert_eq!(rows(&view, "Causes", &["Cause"])[0], cause);
        assert!(rows(&view, "Causes", &["Columns"])[0].starts_with("text +"), "{cause}");
        let bytes: i64 = rows(&view, "Causes", &["Bytes"]).iter().map(|bytes| bytes.parse::<i64>().unwrap()).sum();
        assert!(bytes.abs_diff((second.len() - first.len()) as i64) <= 3);
    }
}
