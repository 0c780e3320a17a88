use arrow_array::types::Int64Type;
use arrow_array::{Decimal128Array, Float64Array, ListArray};
use futures::executor::block_on;
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::ColumnChunkMetaDataBuilder;
use parquet_inspector::engine::{Collector, Session};
use parquet_inspector::model::Operator::{AtLeast, Equal};
use parquet_inspector::model::Query::*;
use parquet_inspector::model::{DEFAULT_BUDGET, FieldId, Origin, ReportOptions, Request, RowWindow};

use crate::fixtures::*;

const ROUNDS: u64 = 400;

fn sound_file() -> Vec<u8> {
    let lists = (0..12).map(|row| (row % 5 > 0).then(|| vec![Some(row); row as usize % 3]));
    let columns = [
        ("n", integers(0..12)),
        ("s", texts((0..12).map(|row| row.to_string()))),
        ("f", array(Float64Array::from_iter_values((0..12).map(f64::from)))),
        ("d", array(Decimal128Array::from_iter_values(0..12).with_precision_and_scale(30, 0).unwrap())),
        ("xs", array(ListArray::from_iter_primitive::<Int64Type, _, _>(lists))),
    ];
    let options = in_groups_of(6).set_write_batch_size(3).set_data_page_row_count_limit(3);
    let options = options.set_column_bloom_filter_enabled("s".into(), true).set_compression(Compression::UNCOMPRESSED);
    let options = options.set_column_dictionary_enabled("n".into(), false);
    write(columns, options.set_column_encoding("n".into(), Encoding::DELTA_BINARY_PACKED))
}

fn requests() -> Vec<Request> {
    let mut queries = vec![Schema, RowGroups, Chunks(None), Metadata, Entry(0), Distribution, Columns];
    queries.extend([LayoutTotals, Footer, Readers, Verify]);
    let mut requests = vec![Request::Findings, Request::Layout(0..u64::MAX), Request::FooterNodes(None)];
    for leaf in 0..5 {
        let conditions = vec![condition(leaf, Equal, &["7"]), condition(0, AtLeast, &["2"])];
        queries.extend([Column(leaf), Chunk(1, leaf), Dictionary(0, leaf), Probe(leaf, "7".to_owned())]);
        queries.extend([Cell(FieldId(leaf), 7), Skipping(conditions.clone())]);
        requests.push(Request::FindRow(conditions, 0));
    }
    requests.push(Request::Report(ReportOptions::default()));
    requests.into_iter().chain(queries.into_iter().map(Request::View)).collect()
}

/// A library's panic on a damaged file is caught, and no other may arise.
fn ask_everything(file: &[u8], other: &[u8]) {
    let (outcome, panics) = crate::panics::tolerate(|| ask_each(file, other));
    assert!(outcome.is_some(), "{panics:?}");
}

fn ask_each(file: &[u8], other: &[u8]) {
    let session = Session::default();
    let opening = Request::Open { name: String::new(), origin: Origin::Blob, budget: DEFAULT_BUDGET };
    for request in [opening].into_iter().chain(requests()) {
        _ = send(&session, request, &[file]);
    }
    _ = block_on(session.answer_trial(Request::View(SizeTrial), Vec::new(), &Collector::default()));
    for request in [
        Request::Compare(Default::default(), 1 << 20),
        Request::CompareRows(RowWindow::default()),
        Request::AddParts(vec![(0, "a".to_owned()), (1, "b".to_owned())]),
        Request::Dataset(Vec::new()),
    ] {
        _ = send(&session, request, &[file, other]);
    }
}

#[test]
fn changed_bytes_give_answers_or_errors_but_never_a_panic() {
    let sound = sound_file();
    for seed in 0..ROUNDS {
        let (mut random, mut file) = (fastrand::Rng::with_seed(seed), sound.clone());
        for _ in 0..random.usize(1..4) {
            let at = random.usize(4..file.len() - 8);
            file[at] = if random.bool() { file[at] ^ 1 << random.u8(..8) } else { random.u8(..) };
        }
        ask_everything(&file, &sound);
    }
}

#[test]
fn absurd_figures_in_the_footer_never_overflow() {
    type Builder = ColumnChunkMetaDataBuilder;
    let edits: [fn(Builder, i64) -> Builder; 11] = [
        Builder::set_num_values,
        Builder::set_total_compressed_size,
        Builder::set_total_uncompressed_size,
        Builder::set_data_page_offset,
        |chunk, figure| chunk.set_dictionary_page_offset(Some(figure)),
        |chunk, figure| {
            chunk.set_bloom_filter_offset(Some(figure)).set_bloom_filter_length(Some((figure >> 32) as i32))
        },
        |chunk, figure| chunk.set_column_index_offset(Some(figure)).set_offset_index_offset(Some(figure)),
        |chunk, figure| chunk.set_unencoded_byte_array_data_bytes(Some(figure)),
        |chunk, figure| chunk.set_definition_level_histogram(Some(vec![figure; 4].into())),
        |chunk, figure| {
            chunk.set_total_compressed_size(figure).set_total_uncompressed_size(figure).set_num_values(figure)
        },
        |chunk, figure| chunk.set_data_page_offset(figure).set_total_compressed_size(figure),
    ];
    let sound =
        write([("n", integers(0..40)), ("s", texts(["a"; 40]))], in_groups_of(4).set_bloom_filter_enabled(true));
    for figure in [i64::MIN, -1, 0, 1 << 59, i64::MAX] {
        // arrow-rs adds up the sizes of a group as it writes, so the second chunk of each is made empty.
        for edit in edits {
            let position = std::cell::Cell::new(0);
            let file = edit_chunks(&sound, |chunk, _| {
                if position.replace(position.get() + 1) % 2 == 0 {
                    edit(chunk, figure)
                } else {
                    chunk.set_total_compressed_size(0)
                }
            });
            ask_everything(&file, &file);
        }
    }
}
