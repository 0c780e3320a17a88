//! Makes files with arrow-rs, alters their footers, and reads views as text.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use arrow_array::{Array, ArrayRef, Int64Array, RecordBatch, StringArray};
use bytes::Bytes;
use futures::executor::block_on;
use futures::future::LocalBoxFuture;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::data_type::{Int96, Int96Type};
use parquet::file::metadata::{ColumnChunkMetaDataBuilder, KeyValue, ParquetMetaDataReader, ParquetMetaDataWriter};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterPropertiesBuilder};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;
use parquet_inspector::engine::{Collector, Files, Pair, ParquetFile, ParquetTable, Records, Respond, Session, Source};
use parquet_inspector::model::ask::{AddParts, Chosen, DatasetView, Open, OpenDataset};
use parquet_inspector::model::{
    Block, Condition, DEFAULT_BUDGET, ExportFormat, ExportRequest, Formulas, InspectError, Listing, Operator, Query,
    RowWindow, Summary, View,
};

pub fn array(values: impl Array + 'static) -> ArrayRef {
    Arc::new(values)
}

pub fn integers(values: impl IntoIterator<Item = i64>) -> ArrayRef {
    array(Int64Array::from_iter_values(values))
}

pub fn texts(values: impl IntoIterator<Item = impl AsRef<str>>) -> ArrayRef {
    array(values.into_iter().map(Some).collect::<StringArray>())
}

pub fn noise(rows: usize) -> ArrayRef {
    let mut random = fastrand::Rng::with_seed(1);
    integers((0..rows).map(|_| random.i64(..)))
}

/// Snappy, dictionaries and a page index.
pub fn usual() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_compression(Compression::SNAPPY)
}

pub fn plain() -> WriterPropertiesBuilder {
    WriterProperties::builder().set_dictionary_enabled(false)
}

pub fn in_groups_of(rows: usize) -> WriterPropertiesBuilder {
    usual().set_max_row_group_row_count(Some(rows))
}

pub fn without_index(options: WriterPropertiesBuilder) -> WriterPropertiesBuilder {
    options.set_statistics_enabled(EnabledStatistics::Chunk).set_offset_index_disabled(true)
}

pub fn with_entry(key: &str, value: &str) -> WriterPropertiesBuilder {
    usual().set_key_value_metadata(Some(vec![KeyValue::new(key.to_owned(), value.to_owned())]))
}

/// Every column is optional.
pub fn write<'a>(columns: impl IntoIterator<Item = (&'a str, ArrayRef)>, options: WriterPropertiesBuilder) -> Vec<u8> {
    let columns = columns.into_iter().map(|(name, values)| (name, values, true));
    write_batch(&RecordBatch::try_from_iter_with_nullable(columns).unwrap(), options)
}

pub fn write_batch(batch: &RecordBatch, options: WriterPropertiesBuilder) -> Vec<u8> {
    let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(options.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

pub fn int96_file() -> Vec<u8> {
    let schema = Arc::new(parse_message_type("message m { required int96 at; }").unwrap());
    let mut writer = SerializedFileWriter::new(Vec::new(), schema, Arc::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    let mut column = group.next_column().unwrap().unwrap();
    column.typed::<Int96Type>().write_batch(&[Int96::from(vec![0, 0, 2_460_000])], None, None).unwrap();
    column.close().unwrap();
    group.close().unwrap();
    writer.into_inner().unwrap()
}

pub fn footer_start(file: &[u8]) -> usize {
    file.len() - 8 - u32::from_le_bytes(file[file.len() - 8..][..4].try_into().unwrap()) as usize
}

/// Writes the footer again, with `edit` given each chunk and its row group.
pub fn edit_chunks(
    file: &[u8],
    edit: impl Fn(ColumnChunkMetaDataBuilder, usize) -> ColumnChunkMetaDataBuilder,
) -> Vec<u8> {
    let start = footer_start(file);
    let mut metadata = ParquetMetaDataReader::decode_metadata(&file[start..file.len() - 8]).unwrap().into_builder();
    let mut groups = metadata.take_row_groups();
    for (index, group) in groups.iter_mut().enumerate() {
        for chunk in group.columns_mut() {
            *chunk = edit(chunk.clone().into_builder(), index).build().unwrap();
        }
    }
    let (mut edited, metadata) = (file[..start].to_vec(), metadata.set_row_groups(groups).build());
    ParquetMetaDataWriter::new(&mut edited, &metadata).with_preserve_page_index_locations(true).finish().unwrap();
    edited
}

/// Overwrites the first place where `old` occurs.
pub fn replace(mut file: Vec<u8>, old: &[u8], new: &[u8]) -> Vec<u8> {
    let at = file.windows(old.len()).position(|bytes| bytes == old).expect("the bytes are in the file");
    file[at..at + old.len()].copy_from_slice(new);
    file
}

pub fn open(file: &[u8]) -> ParquetFile {
    crate::panics::forbid();
    block_on(ParquetFile::open("test.parquet", Bytes::copy_from_slice(file), DEFAULT_BUDGET)).unwrap()
}

pub fn ask(file: &[u8], query: Query) -> View {
    block_on(open(file).view(&query, &Collector::default())).unwrap()
}

pub fn send<R: Respond>(session: &Session, request: R, files: &[&[u8]]) -> Result<R::Answer, InspectError> {
    let sources = files.iter().map(|file| Box::new(Bytes::copy_from_slice(file)) as Box<dyn Source>);
    block_on(session.ask(request, sources.collect(), &Collector::default()))
}

pub fn shown(session: &Session, request: impl Respond<Answer = View>, files: &[&[u8]]) -> View {
    send(session, request, files).unwrap()
}

/// Files with their paths.
pub type Folder = Vec<(String, Vec<u8>)>;

pub fn folder<const FILES: usize>(files: [(&str, Vec<u8>); FILES]) -> Folder {
    files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes)).collect()
}

pub fn files_of(folder: &Folder) -> Files {
    let sources = folder.iter().map(|(_, bytes)| Box::new(Bytes::copy_from_slice(bytes)) as _).collect();
    Files { chosen: Chosen::folder("table".to_owned(), folder.iter().map(|(path, _)| path.clone()).collect()), sources }
}

pub fn open_table(files: Files) -> Result<ParquetTable, InspectError> {
    crate::panics::forbid();
    block_on(ParquetTable::open(files, DEFAULT_BUDGET, &Collector::default()))
}

pub fn open_pair(files: [&[u8]; 2], budget: u64) -> Pair {
    let side =
        |file| Files { chosen: Chosen::file("side".to_owned()), sources: vec![Box::new(Bytes::copy_from_slice(file))] };
    block_on(Pair::open(files.map(side), budget, &Collector::default())).unwrap()
}

/// Each row as a line of CSV, under the header.
pub fn lines(summary: &Summary, records: &Records, listing: Listing) -> Result<Vec<String>, InspectError> {
    let fields = summary.eligible_columns().collect();
    let request = ExportRequest { fields, rows: 0..u64::MAX, listing, format: ExportFormat::Csv(Formulas::Keep) };
    let output = Collector::default();
    block_on(records.export(&request, &output))?;
    Ok(String::from_utf8(output.into_bytes()).unwrap().lines().map(str::to_owned).collect())
}

pub fn table_lines(folder: &Folder) -> Result<Vec<String>, InspectError> {
    let table = open_table(files_of(folder))?;
    lines(&table.summary(), &table, Listing::default())
}

pub fn dataset(files: impl IntoIterator<Item = (impl ToString, Vec<u8>)>) -> View {
    let folder: Folder = files.into_iter().map(|(path, bytes)| (path.to_string(), bytes)).collect();
    let session = Session::default();
    let Files { chosen, sources } = files_of(&folder);
    for part in block_on(session.ask(OpenDataset(chosen), sources, &Collector::default())).unwrap() {
        send(&session, AddParts(vec![part.clone()]), &[&folder[part.position].1]).unwrap();
    }
    shown(&session, DatasetView, &[])
}

/// A file that notes in a list that it was read.
pub struct Watched(pub Bytes, pub String, pub Rc<RefCell<BTreeSet<String>>>);

impl Source for Watched {
    fn size(&self) -> u64 {
        self.0.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>, InspectError>> {
        self.2.borrow_mut().insert(self.1.clone());
        self.0.read(ranges)
    }
}

/// The table, and the paths of the files that have been read so far.
pub fn watch_table(folder: &Folder) -> (ParquetTable, Rc<RefCell<BTreeSet<String>>>) {
    let read = Rc::default();
    let watched = |(path, bytes): &(String, Vec<u8>)| {
        Box::new(Watched(bytes.clone().into(), path.clone(), Rc::clone(&read))) as _
    };
    (open_table(Files { sources: folder.iter().map(watched).collect(), ..files_of(folder) }).unwrap(), read)
}

pub fn opening() -> Open {
    Open { name: "test.parquet".to_owned(), budget: DEFAULT_BUDGET }
}

pub fn condition(leaf: usize, operator: Operator, values: &[&str]) -> Condition {
    Condition { leaf, operator, values: values.iter().map(|value| value.to_string()).collect() }
}

/// The positions of the first thousand matches.
pub fn matching_rows(file: &ParquetFile, conditions: &[Condition]) -> Vec<u64> {
    let listing = Listing { filter: conditions.to_vec().into(), order: None };
    block_on(file.positions(&listing, RowWindow::new(0, 1000).unwrap(), &Collector::default())).unwrap()
}

/// These cells of each row, joined by ` | `, with nothing for null. A missing table has no rows.
pub fn rows(view: &View, title: &str, headers: &[&str]) -> Vec<String> {
    let Some(table) = view.find_table(title) else { return Vec::new() };
    let cell = |header: &str, row| {
        let cell = table.column(header).unwrap_or_else(|| panic!("{title} has no {header}")).cells.get(row);
        if cell.is_null() { String::new() } else { cell.text().into_owned() }
    };
    (0..table.rows).map(|row| headers.iter().map(|header| cell(header, row)).collect::<Vec<_>>().join(" | ")).collect()
}

/// The sentences and facts of a view and its regions, one to a line.
pub fn prose(view: &View) -> String {
    let lines = |block: &Block| match block {
        Block::Verdict(text) | Block::Text(text) | Block::Hint(text) => format!("{text}\n"),
        Block::Failure(error) => format!("{error}\n"),
        Block::Facts(facts) => facts.iter().map(|(label, value)| format!("{label}: {value}\n")).collect(),
        Block::Region(_, view) => prose(view),
        _ => String::new(),
    };
    view.blocks.iter().map(lines).collect()
}

#[track_caller]
pub fn assert_says(view: &View, words: &str) {
    assert!(prose(view).contains(words), "“{words}” is not in:\n{}", prose(view));
}
