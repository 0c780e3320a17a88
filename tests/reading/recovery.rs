//! Files without a footer, as arrow-rs writes them.

use std::rc::Rc;
use std::sync::Arc;

use arrow_array::types::Int64Type;
use arrow_array::{ArrayRef, BooleanArray, Int64Array, ListArray, StringArray};
use bytes::Bytes;
use futures::executor::block_on;
use parquet::basic::Compression;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder, WriterVersion};
use parquet_inspector::engine::{Collector, recover};
use parquet_inspector::model::{Recovery, RecoveryEnd};

use crate::common::*;

const ROWS: i64 = 900;
const GROUP: usize = 200;

fn recovered(cut: &Bytes, like: Option<&Bytes>) -> Recovery {
    crate::panics::forbid();
    let like = like.map(|like| Box::new(like.clone()) as _);
    block_on(recover(Rc::new(cut.clone()), like, &Collector::default())).unwrap()
}

fn columns_of(file: Bytes) -> Vec<Vec<String>> {
    let rows = preview(&open(file), 0, 1000);
    (0..rows.fields.len()).map(|index| column(&rows, index).unwrap()).collect()
}

/// Gives how many rows were saved.
fn assert_is_a_start(cut: &Bytes, whole: &Bytes) -> usize {
    let Some(repair) = recovered(cut, Some(whole)).repair else { return 0 };
    let copy = [&cut[..repair.kept_bytes as usize], &repair.ending].concat();
    for (saved, all) in columns_of(copy.into()).iter().zip(columns_of(whole.clone())) {
        assert_eq!(saved[..], all[..repair.rows as usize]);
    }
    repair.rows as usize
}

fn random_column(rng: &mut fastrand::Rng, kinds: usize) -> ArrayRef {
    let (kind, range) = (rng.usize(..kinds), rng.choice([5, 1 << 40]).unwrap());
    let numbers = (0..ROWS).map(|_| (rng.u8(..) > 30).then(|| rng.i64(0..range)));
    match kind {
        0 => Arc::new(Int64Array::from_iter(numbers)),
        1 => Arc::new(StringArray::from_iter(numbers.map(|number| Some(number?.to_string())))),
        2 => Arc::new(BooleanArray::from_iter(numbers.map(|number| Some(number? % 2 == 0)))),
        _ => {
            let lists = numbers.map(|number| Some(vec![number; number? as usize % 3]));
            Arc::new(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))
        }
    }
}

fn in_groups() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_max_row_group_row_count(Some(GROUP))
}

fn numbers_and_text() -> Bytes {
    let texts: ArrayRef = Arc::new(StringArray::from_iter_values((0..ROWS).map(|row| format!("row {row}"))));
    write([counting(ROWS), texts], in_groups().set_compression(Compression::SNAPPY))
}

fn group_ends(file: &Bytes) -> Vec<usize> {
    let metadata = parquet::file::metadata::ParquetMetaDataReader::new().parse_and_finish(file).unwrap();
    let lasts = metadata.row_groups().iter().map(|group| group.columns().last().unwrap().byte_range());
    lasts.map(|(start, len)| (start + len) as usize).collect()
}

#[test]
fn what_is_recovered_is_always_the_start_of_the_rows() {
    for seed in 0..seeds(60) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let kinds = rng.choice([1, 4]).unwrap();
        let columns: Vec<_> = (0..rng.usize(1..5)).map(|_| random_column(&mut rng, kinds)).collect();
        let settings = in_groups()
            .set_dictionary_enabled(rng.bool())
            .set_bloom_filter_enabled(rng.bool())
            .set_dictionary_page_size_limit(rng.choice([300, 1 << 20]).unwrap())
            .set_write_batch_size(25)
            .set_data_page_row_count_limit(rng.choice([50, 75, 20_000]).unwrap())
            .set_writer_version(rng.choice([WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]).unwrap())
            .set_compression(
                rng.choice([Compression::UNCOMPRESSED, Compression::SNAPPY, Compression::LZ4_RAW]).unwrap(),
            );
        let whole = write(columns, settings);
        for _ in 0..8 {
            let cut = whole.slice(..rng.usize(4..whole.len()));
            let tail = vec![rng.choice([0, b'<']).unwrap(); rng.choice([0, 0, 3_000]).unwrap()];
            assert_is_a_start(&[&cut[..], &tail].concat().into(), &whole);
        }
    }
}

#[test]
fn at_the_usual_settings_every_whole_group_is_recovered() {
    for seed in 0..seeds(30) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let columns: Vec<_> = (0..3).map(|_| random_column(&mut rng, 4)).chain([counting(ROWS)]).collect();
        let whole = write(columns, in_groups());
        let cut = rng.usize(4..whole.len());
        let groups = group_ends(&whole).iter().filter(|end| **end <= cut).count();

        assert_eq!(assert_is_a_start(&whole.slice(..cut), &whole), (groups * GROUP).min(ROWS as usize), "seed {seed}");
    }
}

#[test]
fn pages_that_allow_two_readings_give_no_rows() {
    let settings = in_groups().set_dictionary_enabled(false).set_write_batch_size(50).set_data_page_row_count_limit(50);
    let whole = write([counting(ROWS), counting(ROWS)], settings);

    let recovery = recovered(&whole.slice(..group_ends(&whole)[1] + 9), Some(&whole));

    assert_eq!((recovery.repair, recovery.end), (None, RecoveryEnd::Ambiguous(4)));
}

#[test]
fn another_schema_gives_no_rows_and_none_gives_the_pages() {
    let whole = numbers_and_text();
    let cut = whole.slice(..group_ends(&whole)[2]);

    for like in [write([counting(1)], plain()), write([counting(1), counting(1)], plain())] {
        assert_eq!(recovered(&cut, Some(&like)).end, RecoveryEnd::Misfit(4));
    }
    let walked = recovered(&cut, None);
    assert_eq!((walked.end, walked.data_pages, walked.dictionary_pages), (RecoveryEnd::NeedsSchema, 6, 6));
}

#[test]
fn what_is_left_of_the_footer_serves() {
    let whole = numbers_and_text();
    let followed = [&whole[..], b"trailing"].concat().into();

    for (file, end) in [
        (whole.slice(..whole.len() - 5), RecoveryEnd::OwnFooter),
        (followed, RecoveryEnd::OwnFooter),
        (whole.slice(..whole.len() - 600), RecoveryEnd::Cut),
    ] {
        let recovery = recovered(&file, None);
        assert_eq!((recovery.end, recovery.repair.unwrap().rows), (end, ROWS as u64));
    }
}

#[test]
fn a_damaged_page_ends_the_rows_before_its_group() {
    let whole = numbers_and_text();
    let ends = group_ends(&whole);
    let mut damaged = whole[..ends[3]].to_vec();
    damaged[ends[1] + 20..ends[1] + 200].fill(0xFF);

    assert_eq!(assert_is_a_start(&damaged.into(), &whole), 2 * GROUP);
}
