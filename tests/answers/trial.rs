use arrow_array::NullArray;
use futures::executor::block_on;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{Query, View};

use crate::fixtures::*;

fn trial(file: &[u8], budget: u64) -> View {
    let file = open(file);
    file.allow(budget);
    block_on(file.size_trial(&Collector::default())).unwrap()
}

#[test]
fn the_estimate_is_near_a_real_rewrite_of_data_that_changes() {
    let mut random = fastrand::Rng::with_seed(3);
    let values = integers((0..60_000).map(|row| row * 1000 + random.i64(0..=row * row / 1000)));
    let view = trial(&write([("n", values.clone())], in_groups_of(1500)), 32 << 20);

    let choice = rows(&view, "Estimated sizes", &["Encoding", "Codec", "Estimate"]).remove(0);
    let [encoding, codec, estimate] = choice.split(" | ").collect::<Vec<_>>()[..] else { panic!("{choice}") };
    let codec = if codec == "ZSTD" { Compression::ZSTD(ZstdLevel::try_new(3).unwrap()) } else { Compression::SNAPPY };
    let options = in_groups_of(1500).set_dictionary_enabled(false).set_encoding(encoding.parse().unwrap());
    let rewritten = ask(&write([("n", values)], options.set_compression(codec)), Query::Columns);
    let real: f64 = rows(&rewritten, "Columns", &["Compressed"])[0].parse().unwrap();
    assert!((estimate.parse::<f64>().unwrap() / real - 1.0).abs() < 0.15, "{estimate} against {real}");
}

#[test]
fn the_first_plan_breaks_no_reader_and_the_smallest_names_those_it_breaks() {
    let file = write(
        [("url", texts((0..3000).map(|row| format!("https://example.org/{row:08}"))))],
        plain().set_write_batch_size(100).set_data_page_row_count_limit(100),
    );
    let view = trial(&file, 32 << 20);

    assert_eq!(rows(&view, "Estimated sizes", &["Encoding"]), ["PLAIN"]);
    assert_eq!(rows(&view, "Smallest sizes", &["Encoding"]), [Encoding::DELTA_BYTE_ARRAY.to_string()]);
    let broken = rows(&view, "Readers that it would break", &["Verdict", "Columns", "Reader"]);
    assert!(broken.len() == 1 && broken[0].starts_with("refuses | url | fastparquet"), "{broken:?}");
}

#[test]
fn columns_that_could_not_be_tried_are_never_called_as_small_as_they_get() {
    let alone = open(&write([("n", noise(20_000))], plain()));
    alone.allow(64 << 10);
    assert!(block_on(alone.size_trial(&Collector::default())).unwrap_err().needed_budget().is_some());

    let view = trial(&write([("n", noise(20_000)), ("none", array(NullArray::new(20_000)))], plain()), 64 << 10);
    assert_says(&view, "It keeps the present size of 1 column that could not be tried.");
}
