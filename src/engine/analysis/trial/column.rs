//! Estimates one column under each encoding.
//!
//! Every batch of a chunk is decoded and weighed in bytes, so no stretch of large values can be missed. Batches spread
//! evenly over those bytes are encoded, and each stands for the ones after it.

use std::collections::BTreeMap;

use parquet::basic::{Encoding, Type as Physical};

use super::dictionary::TrialDictionary;
use super::encoder::{Measure, encode};
use super::kept::Kept;
use super::overhead::{Overhead, bound_bytes};
use crate::engine::Result;
use crate::engine::analysis::survey::spread;
use crate::engine::decode::{Batch, Dictionary, Values};
use crate::engine::format::{Annotation, Metadata, ValueKind, unsigned};
use crate::engine::io::length;
use crate::engine::pages::{Chunk, PageStore};
use crate::engine::scan::BatchStream;
use crate::engine::value::integer;
use crate::model::ChunkId;

/// pyarrow and arrow-rs end a page at this many rows, or at this many bytes.
const PAGE_ROWS: u64 = 20_000;
const PAGE_BYTES: f64 = 1024.0 * 1024.0;
/// pyarrow looks at a page's size only after this many values.
const WRITE_BATCH: f64 = 1024.0;
/// Above this, pyarrow and arrow-rs abandon a dictionary by default.
const DICTIONARY_LIMIT: usize = 1 << 20;
/// A batch whose rows are this many times larger or smaller than the last sample's is sampled too.
const SHIFT: f64 = 1.5;
/// Of a larger file, only some row groups of each column are read.
const MOST_READ: u64 = 512 << 20;
const FEWEST_GROUPS: u64 = 3;

/// How much of a column was tried.
#[derive(Clone, Copy, Default)]
pub struct Sampling {
    pub weighed_bytes: u64,
    pub encoded_bytes: u64,
    pub has_unread_groups: bool,
}

pub struct ColumnTrial {
    /// Every encoding that fits, with the column's bytes under each codec. They include its part of the footer.
    pub estimates: Vec<(Encoding, [f64; 2])>,
    pub sampling: Sampling,
}

/// About the decoded bytes of a column, by the footer.
pub fn declared_weight(metadata: &Metadata, leaf: usize) -> f64 {
    let width = metadata.leaf(leaf).kind.width();
    let of_chunk = |id| {
        let chunk = metadata.detailed(id);
        let strings = chunk.unencoded_byte_array_data_bytes().unwrap_or(0).max(chunk.uncompressed_size());
        let strings = if width.is_none() { unsigned(strings) } else { 0 };
        strings as f64 + unsigned(chunk.num_values()) as f64 * (1 + width.unwrap_or(4)) as f64
    };
    metadata.chunks_of(leaf).map(of_chunk).sum()
}

/// The chunks to read, each with how many like it the column has.
pub fn chosen_chunks(metadata: &Metadata, leaf: usize) -> Vec<(ChunkId, f64)> {
    let share = MOST_READ as f64 / metadata.footer().start() as f64;
    let picks = ((metadata.groups() as f64 * share) as u64).max(FEWEST_GROUPS);
    if picks >= metadata.groups() as u64 {
        return metadata.chunks_of(leaf).map(|id| (id, 1.0)).collect();
    }
    // Picked by bytes, so that large chunks are not missed.
    let total = metadata.sizes(metadata.chunks_of(leaf)).stored;
    let mut points = spread(total, picks).peekable();
    let mut end = 0u64;
    let weigh = |id| {
        let stored = metadata.sizes([id]).stored;
        end = end.saturating_add(stored);
        let hits = std::iter::from_fn(|| points.next_if(|point| *point < end)).count();
        (hits > 0).then(|| (id, hits as f64 * total as f64 / picks as f64 / stored as f64))
    };
    metadata.chunks_of(leaf).filter_map(weigh).collect()
}

/// The type that pyarrow stores a column as: a decimal in the fewest bytes, or as an integer.
pub fn written_kind(kind: &ValueKind, kept: &Kept) -> ValueKind {
    let Annotation::Decimal { precision: precision @ 1..=38, .. } = kind.annotation else { return kind.clone() };
    let (physical, length) = match precision {
        ..=9 if kept.has_integer_decimals => (Physical::INT32, 0),
        ..=18 if kept.has_integer_decimals => (Physical::INT64, 0),
        _ => (Physical::FIXED_LEN_BYTE_ARRAY, (10u128.pow(precision as u32).ilog2() as usize + 2).div_ceil(8)),
    };
    ValueKind { physical, length, ..kind.clone() }
}

fn convert_decimals(values: &Values, from: &ValueKind, to: &ValueKind) -> Values {
    let mut converted = Values::new(to);
    let width = to.width().unwrap_or(0);
    for number in values.iter().map(|value| integer(from, value).unwrap_or(0)) {
        match to.is_bytes() {
            true => converted.push(&number.to_be_bytes()[size_of::<i128>() - width..]),
            false => converted.push(&number.to_le_bytes()[..width]),
        }
    }
    converted
}

/// What the last sample took for each of its decoded bytes.
#[derive(Default)]
struct Rates {
    by_encoding: BTreeMap<Encoding, Measure>,
    /// For each byte of the dictionary page.
    dictionary: Option<Measure>,
    row_bytes: f64,
    bounds: f64,
}

pub struct Estimator<'a> {
    store: &'a PageStore,
    kept: &'a Kept,
    leaf: usize,
    kind: ValueKind,
    /// The sums so far. The dictionary drops out when a chunk outgrows it.
    totals: BTreeMap<Encoding, [f64; 2]>,
    rates: Rates,
    /// How many bytes to encode, of about how many.
    allowance: f64,
    expected_bytes: f64,
    /// Grows with the bytes that pass. A batch is encoded when it is not negative, and paid for from it.
    credit: f64,
    sampling: Sampling,
}

/// What is known of the chunk in hand.
#[derive(Default)]
struct ChunkSums {
    dictionary: TrialDictionary,
    by_encoding: BTreeMap<Encoding, Measure>,
    values: u64,
    value_bytes: u64,
    is_sampled: bool,
}

impl<'a> Estimator<'a> {
    pub fn new(store: &'a PageStore, kept: &'a Kept, leaf: usize, encodings: &[Encoding], allowance: f64) -> Self {
        Self {
            store,
            kept,
            leaf,
            kind: written_kind(&store.metadata().leaf(leaf).kind, kept),
            totals: encodings.iter().map(|encoding| (*encoding, [0.0; 2])).collect(),
            rates: Rates::default(),
            allowance,
            expected_bytes: declared_weight(store.metadata(), leaf),
            credit: 0.0,
            sampling: Sampling::default(),
        }
    }

    /// `progress` is told which share of the work is done.
    pub async fn run(mut self, progress: &impl AsyncFn(f64)) -> Result<ColumnTrial> {
        let metadata = self.store.metadata();
        let chunks = chosen_chunks(metadata, self.leaf);
        self.sampling.has_unread_groups = chunks.len() < metadata.groups();
        self.expected_bytes *= chunks.len() as f64 / metadata.groups() as f64;
        for (done, (id, stands_for)) in chunks.iter().enumerate() {
            let within = async |share| progress((done as f64 + share) / chunks.len() as f64).await;
            let sums = self.read_chunk(*id, &within).await?;
            self.add_chunk(*id, sums, *stands_for).await?;
        }
        Ok(ColumnTrial { estimates: self.totals.into_iter().collect(), sampling: self.sampling })
    }

    async fn read_chunk(&mut self, id: ChunkId, progress: &impl AsyncFn(f64)) -> Result<ChunkSums> {
        let rows = self.store.metadata().group_rows(id.group);
        let mut sums = ChunkSums::default();
        let mut done = 0;
        let mut stream = BatchStream::new(self.store, self.leaf, rows.clone().into());
        // A batch stands for a page, since what compression finds depends on where pages end.
        let batches_in_page = (PAGE_BYTES / WRITE_BATCH / stream.row_bytes(rows.start) as f64).ceil();
        let page_rows = PAGE_ROWS.min((batches_in_page * WRITE_BATCH) as u64);
        while let Some((batch, count)) = stream.next_of(page_rows).await? {
            self.add_batch(batch, count, &mut sums)?;
            done += count;
            progress(done as f64 / length(&rows) as f64).await;
        }
        Ok(sums)
    }

    fn add_batch(&mut self, mut batch: Batch, rows: u64, sums: &mut ChunkSums) -> Result<()> {
        let leaf = &self.store.metadata().leaf(self.leaf);
        if self.kind != leaf.kind {
            batch.values = convert_decimals(&batch.values, &leaf.kind, &self.kind);
        }
        if self.kind.annotation == Annotation::Null {
            batch.definitions.fill(0);
        }
        let is_categorical = self.kept.hints.is_categorical(self.leaf);
        let limit = if is_categorical { self.store.budget().limit() as usize } else { DICTIONARY_LIMIT };
        let has_dictionary = self.totals.contains_key(&Encoding::RLE_DICTIONARY);
        let indices = has_dictionary.then(|| sums.dictionary.add(&batch.values, limit)).flatten();
        if indices.is_none() {
            self.totals.remove(&Encoding::RLE_DICTIONARY);
        }

        let bytes = batch.values.size() + batch.levels as u64;
        if self.takes_sample(bytes, rows) {
            for &encoding in self.totals.keys() {
                let measure = match indices.as_ref().filter(|_| encoding == Encoding::RLE_DICTIONARY) {
                    Some(indices) => Measure::of(&sums.dictionary.data_page(leaf, &batch, indices)),
                    None => encode(leaf, &self.kind, &batch, encoding)?,
                };
                self.rates.by_encoding.insert(encoding, measure.times(1.0 / bytes as f64));
            }
            self.rates.bounds = bound_bytes(&batch.values);
            sums.is_sampled = true;
        }
        for (encoding, rate) in &self.rates.by_encoding {
            sums.by_encoding.entry(*encoding).or_default().add(rate.times(bytes as f64));
        }
        sums.values += batch.values.len() as u64;
        sums.value_bytes += batch.values.size();
        Ok(())
    }

    fn takes_sample(&mut self, bytes: u64, rows: u64) -> bool {
        self.sampling.weighed_bytes += bytes;
        // A dictionary may hide most of the bytes from the footer.
        let share = self.allowance / self.expected_bytes.max(self.sampling.weighed_bytes as f64);
        self.credit += bytes as f64 * share.min(1.0);
        let row_bytes = bytes as f64 / rows as f64;
        let has_shifted = !(1.0 / SHIFT..SHIFT).contains(&(row_bytes / self.rates.row_bytes));
        let takes = self.credit >= 0.0 || (has_shifted && self.credit > -self.allowance);
        if takes {
            self.credit -= bytes as f64;
            self.sampling.encoded_bytes += bytes;
            self.rates.row_bytes = row_bytes;
        }
        takes
    }

    async fn add_chunk(&mut self, id: ChunkId, sums: ChunkSums, stands_for: f64) -> Result<()> {
        let metadata = self.store.metadata();
        let has_dictionary = self.totals.contains_key(&Encoding::RLE_DICTIONARY);
        let dictionary = if has_dictionary { self.dictionary_page(id, &sums).await? } else { Measure::default() };
        let distinct = if has_dictionary { sums.dictionary.len() as u64 } else { sums.values };
        let leaf = &metadata.leaf(self.leaf);
        let overhead = Overhead { kept: self.kept, index: self.leaf, leaf, kind: &self.kind };
        let bounds = if sums.values == 0 { 0.0 } else { self.rates.bounds };
        let page_bytes = PAGE_BYTES.max(WRITE_BATCH * sums.value_bytes as f64 / sums.values.max(1) as f64);
        for (encoding, total) in &mut self.totals {
            let is_dictionary = *encoding == Encoding::RLE_DICTIONARY;
            let mut measure = sums.by_encoding.get(encoding).copied().unwrap_or_default();
            let pages = (metadata.rows_in(id.group) as f64 / PAGE_ROWS as f64).max(measure.raw / page_bytes).ceil();
            if is_dictionary {
                measure.add(dictionary);
            }
            let around = pages * overhead.of_page(bounds) + overhead.of_chunk(bounds, is_dictionary, distinct);
            *total = [0, 1].map(|codec| total[codec] + (measure.stored[codec] + around) * stands_for);
        }
        Ok(())
    }

    async fn dictionary_page(&mut self, id: ChunkId, sums: &ChunkSums) -> Result<Measure> {
        let page = sums.dictionary.page();
        let rate = match self.rates.dictionary {
            _ if page.is_empty() => return Ok(Measure::default()),
            Some(rate) if !sums.is_sampled => rate,
            _ => *self.rates.dictionary.insert(Measure::of(page).times(1.0 / page.len() as f64)),
        };
        // The categories that no row uses are written again too.
        let is_categorical = self.kept.hints.is_categorical(self.leaf);
        let stored = if is_categorical { Dictionary::header(&Chunk::alone(self.store, id)).await? } else { None };
        Ok(rate.times(stored.map_or(0, |header| header.uncompressed as usize).max(page.len()) as f64))
    }
}
