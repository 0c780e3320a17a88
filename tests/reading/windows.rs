//! Any window of any file holds the values that were written.

use fastrand::Rng;
use futures::executor::block_on;
use parquet_inspector::engine::{Collector, ParquetFile};
use parquet_inspector::model::{ExportFormat, ExportRequest, MAX_BUDGET, Query};

use crate::common::*;
use crate::random::{Sample, sample};

/// With a tiny budget and leave to pass it, batches end in every sort of place, and all that can be is streamed.
fn check_export(sample: &Sample, rng: &mut Rng, seed: u64) {
    let file = try_open(sample.bytes.clone(), 1 << rng.u32(8..20)).unwrap();
    file.allow(MAX_BUDGET);
    let (first, output) = (rng.usize(..sample.columns[0].len().max(1)), Collector::default());
    let fields = file.summary().eligible_columns().collect();
    let request = ExportRequest::new(fields, first as u64..u64::MAX, ExportFormat::JsonLines);

    block_on(file.export(&request, &output)).unwrap_or_else(|error| panic!("seed {seed}: {error}"));

    let member = |row: usize, column: usize| format!("\"c{column}\":{}", sample.columns[column][row]);
    let line = |row| {
        format!("{{{}}}\n", (0..sample.columns.len()).map(|column| member(row, column)).collect::<Vec<_>>().join(","))
    };
    assert!(
        output.into_bytes() == (first..sample.columns[0].len()).map(line).collect::<String>().as_bytes(),
        "seed {seed}"
    );
}

fn check(seed: u64, groups: impl Fn(&mut Rng) -> Vec<usize>) {
    let rng = &mut Rng::with_seed(seed);
    let groups = groups(rng);
    let sample = sample(rng, &groups);
    check_export(&sample, rng, seed);
    let source = Metered { bytes: sample.bytes, range_cost: 1 << rng.u32(4..20), read: Default::default() };
    let file = block_on(ParquetFile::open("test", source, rng.choice([8 * MIB, 32 * MIB]).unwrap())).unwrap();
    let total = sample.columns[0].len();
    assert_eq!((file.rows(), file.summary().problems), (total as u64, vec![]));

    // Early windows are favoured, since those read only the start of a page.
    let mut windows: Vec<_> = (0..12).map(|n| (rng.usize(..=total >> (n % 6)), 1 << rng.u32(..9))).collect();
    windows.extend([(0, 1000), (total.saturating_sub(1), 5)]);
    windows.extend((1000..total.min(3000)).step_by(1000).map(|first| (first, 1000)));
    rng.shuffle(&mut windows);
    for (first, rows) in windows.into_iter().filter(|(first, _)| *first < total.max(1)) {
        let preview = preview(&file, first as u64, rows as u64);
        for (index, written) in sample.columns.iter().enumerate() {
            let place = format!("seed {seed}, column {index}, {rows} rows from {first}");
            let read = column(&preview, index).unwrap_or_else(|error| panic!("{place}: {error}"));
            assert_eq!(read, written[first..total.min(first + rows)], "{place}");
        }
    }
    let verified = block_on(file.view(&Query::Verify, &Collector::default())).unwrap();
    let faults = verified.find_table("Faults").filter(|faults| faults.rows > 0);
    assert_eq!(faults.map(|faults| faults.to_json()), None, "seed {seed}");
}

#[test]
fn any_window_equals_what_was_written_whatever_was_read_before() {
    for seed in 0..250 {
        check(seed, |rng| (0..rng.usize(..5)).map(|_| rng.choice([0, 1, 9, 60, 300]).unwrap()).collect());
    }
}

#[test]
fn windows_of_large_pages_equal_what_was_written() {
    for seed in 0..16 {
        check(seed, |rng| vec![rng.usize(20_000..40_000)]);
    }
}
