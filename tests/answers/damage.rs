use arrow_array::types::Int64Type;
use arrow_array::{Decimal128Array, Float64Array, ListArray};
use parquet::basic::{Compression, Encoding};
use parquet::file::metadata::ColumnChunkMetaDataBuilder;
use parquet_inspector::engine::{Respond, Session};
use parquet_inspector::model::Operator::{AtLeast, Equal};
use parquet_inspector::model::Query::*;
use parquet_inspector::model::{
    Block, ErrorKind, FieldId, Filter, Finding, InspectError, Listing, Location, PreviewRequest, ReportOptions,
    RowWindow, SortOrder, Summary, View, ask,
};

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

/// How many requests were answered, and how many refused.
#[derive(Default)]
struct Tally {
    answers: u64,
    errors: u64,
}

struct Asker<'a> {
    session: Session,
    tally: &'a mut Tally,
}

impl Asker<'_> {
    /// An error must be a whole sentence about the file, and never one about reading it or about our own code.
    fn ask<R: Respond>(&mut self, request: R, files: &[&[u8]]) -> Option<R::Answer> {
        let answer = send(&self.session, request, files).inspect_err(|error| {
            assert!(!error.is_read_failure() && error.sentence().len() > 10, "{}: {error:?}", R::NAME);
        });
        *(if answer.is_ok() { &mut self.tally.answers } else { &mut self.tally.errors }) += 1;
        answer.ok()
    }

    /// Every table must have a cell for each of its rows.
    fn view(&mut self, request: impl Respond<Answer = View>, files: &[&[u8]]) {
        let Some(view) = self.ask(request, files) else { return };
        assert!(!view.blocks.is_empty());
        for block in view.blocks {
            if let Block::Table(table) = block {
                assert!(table.readable().all(|column| column.cells.len() == table.rows), "{}", table.title);
            }
        }
    }

    fn about_one_file(&mut self, summary: &Summary) {
        for query in
            [Schema, RowGroups, Chunks(None), Metadata, Entry(0), Distribution, Columns, LayoutTotals, Readers, Verify]
        {
            self.view(query, &[]);
        }
        self.view(ask::TrySizes, &[]);
        for leaf in 0..5 {
            let conditions = vec![condition(leaf, Equal, &["7"]), condition(0, AtLeast, &["2"])];
            for query in [Column(leaf), Chunk(1, leaf), Dictionary(0, leaf), Probe(leaf, "7".to_owned())] {
                self.view(query, &[]);
            }
            self.view(Cell(FieldId(leaf), 7), &[]);
            self.view(Skipping(conditions.clone()), &[]);
            let listing = Listing { filter: conditions.into(), order: Some(SortOrder { leaf, is_descending: true }) };
            let found = self.ask(ask::Positions(listing, RowWindow::default()), &[]);
            assert!(found.iter().flatten().all(|row| *row < summary.rows));
            self.ask(ask::CountMatches(Filter { duplicates: vec![leaf], ..Filter::default() }), &[]);
            self.ask(ask::ProfileOf { leaf, filter: Filter::default(), is_awaited: true }, &[]);
        }
        let parts = self.ask(ask::Layout(0..u64::MAX), &[]).expect("the layout needs only the footer");
        assert_eq!((parts[0].start, parts[parts.len() - 1].end), (0, summary.size));
        assert!(self.ask(ReportOptions::default(), &[]).is_some());

        // What a preview cannot read, Verify and the findings must not call sound.
        let columns = summary.columns().map(|(id, _)| id);
        let preview = self.ask(PreviewRequest::new(columns, RowWindow::default()), &[]).expect("only columns fail");
        let verified = self.ask(ask::Verify, &[]).expect("faults are listed");
        let findings = self.ask(ask::Findings, &[]).expect("damage is a finding");
        let is_in_a_page = |failure: &&InspectError| matches!(failure.location(), Some(Location::Stored { .. }));
        if let Some(failure) =
            preview.failures().filter(is_in_a_page).find(|failure| failure.kind() == ErrorKind::Damaged)
        {
            assert!(verified.fault_counts.total() + verified.gap_count > 0, "{failure}");
            assert!(findings.iter().any(|finding| finding.code == Finding::DAMAGED_PAGES), "{failure}");
        }
    }

    fn preview(&mut self, opening: impl Respond<Answer = Summary>, files: &[&[u8]]) {
        if let Some(summary) = self.ask(opening, files) {
            self.ask(PreviewRequest::new(summary.eligible_columns(), RowWindow::default()), &[]);
        }
    }

    fn about_two_files(&mut self, files: [&[u8]; 2]) {
        let compare =
            ask::Compare { sides: ["a", "b"].map(|name| ask::Chosen::file(name.to_owned())), budget: 1 << 20 };
        self.ask(compare.clone(), &files);
        self.view(ask::WhyLarger, &[]);
        let key = self.ask(ask::SuggestKey, &[]).flatten().into_iter().collect();
        self.preview(ask::OpenDifferences { compare, key, allowance: 1 << 20 }, &files);
        let folder = ask::Chosen::folder("both".to_owned(), vec!["0".to_owned(), "1".to_owned()]);
        self.preview(ask::OpenTable { folder: folder.clone(), budget: 1 << 20 }, &files);
        let names = self.ask(ask::OpenDataset(folder), &files).expect("nothing is read yet");
        assert_eq!(self.ask(ask::AddParts(names), &files), Some(()));
        let dataset = self.ask(ask::DatasetView, &[]).expect("a bad part stops nothing");
        assert_eq!(rows(&dataset, "Files", &["Path"]), ["0", "1"]);
    }
}

/// A library's panic on a damaged file is caught, and no other may arise.
fn ask_everything(file: &[u8], other: &[u8], tally: &mut Tally) {
    let (outcome, panics) = crate::panics::tolerate(|| {
        let mut asker = Asker { session: Session::default(), tally };
        let summary = asker.ask(opening(), &[file]);
        asker.view(Footer, &[]);
        assert!(asker.ask(ask::FooterNodes(None), &[]).is_some());
        summary.inspect(|summary| asker.about_one_file(summary));
        asker.about_two_files([file, other]);
    });
    assert!(outcome.is_some(), "{panics:?}");
}

#[test]
fn changed_bytes_give_answers_or_errors_but_never_a_panic() {
    let sound = sound_file();
    let mut tally = Tally::default();
    for seed in 0..ROUNDS {
        let (mut random, mut file) = (fastrand::Rng::with_seed(seed), sound.clone());
        for _ in 0..random.usize(1..4) {
            let at = random.usize(4..file.len() - 8);
            file[at] = if random.bool() { file[at] ^ 1 << random.u8(..8) } else { random.u8(..) };
        }
        ask_everything(&file, &sound, &mut tally);
    }
    assert!(tally.answers > 30 * ROUNDS && tally.errors > ROUNDS, "{} and {}", tally.answers, tally.errors);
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
            ask_everything(&file, &file, &mut Tally::default());
        }
    }
}
