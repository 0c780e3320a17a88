//! Why the second side takes more bytes than the first, or fewer. The causes add up to the difference.
//!
//! A column's growth beyond that of the rows has two parts: before the codec, and by how well the codec does. Each is
//! put down to the likeliest thing that has changed.

use std::cmp::{Ordering, Reverse};
use std::collections::{BTreeMap, BTreeSet};

use futures::StreamExt;
use parquet::basic::Encoding;

use super::Sides;
use super::pairing::{ColumnPair, Pairing};
use crate::engine::Result;
use crate::engine::format::is_dictionary;
use crate::engine::io::{Stage, Task};
use crate::engine::scan::{BatchStream, Relation};
use crate::engine::table::joined::JoinedTable;
use crate::engine::table::shelf::CONCURRENT_READS;
use crate::engine::table::supply::Supply;
use crate::engine::value::Ordered;

/// Order is judged by this many rows, of this many of the columns that changed the most in size.
const SAMPLED_ROWS: u64 = 10_000;
const SAMPLED_COLUMNS: usize = 48;
/// A column is in another order where one side has this many times as many turns against its trend, and then some.
const DISORDER_FACTOR: f64 = 3.0;
const DISORDER_MARGIN: f64 = 0.01;
/// Row groups are of another size where one side's are this many times as long.
const GROUP_FACTOR: f64 = 1.5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Rows,
    DeletedRows,
    NewColumns,
    DroppedColumns,
    Codec,
    Encoding,
    SortOrder,
    GroupSize,
    /// None of the others: the values themselves, or the codec's level.
    Values,
    /// Footers, indexes and bloom filters, and columns that files still hold but the table has dropped.
    Overhead,
}

pub struct Growth {
    pub sizes: [u64; 2],
    pub rows: [u64; 2],
    pub rows_in_group: [u64; 2],
    pub codecs: [BTreeSet<String>; 2],
    /// The most bytes first.
    pub causes: Vec<Portion>,
}

/// The bytes that one cause accounts for, in all and by column.
pub struct Portion {
    pub cause: Cause,
    pub total: i64,
    pub columns: Vec<(String, i64)>,
}

#[derive(Clone, Default)]
struct ColumnSize {
    stored: f64,
    raw: f64,
    codecs: BTreeSet<String>,
    encodings: BTreeSet<Encoding>,
}

/// What all footers of a side add up to.
#[derive(Default)]
struct Storage {
    bytes: f64,
    /// With those that are deleted.
    rows: f64,
    groups: f64,
    /// Of each top-level column.
    columns: Vec<ColumnSize>,
}

impl Storage {
    async fn of(table: &JoinedTable, task: &dyn Task) -> Result<Self> {
        let shapes = &table.schema().columns;
        let mut storage = Self { columns: vec![ColumnSize::default(); shapes.len()], ..Self::default() };
        let parts = (0..table.parts().len()).map(|part| table.open(part));
        let mut parts = futures::stream::iter(parts).buffered(CONCURRENT_READS).enumerate();
        while let Some((done, opened)) = parts.next().await {
            task.progress(done as u64, table.parts().len() as u64).await;
            let (store, binding) = opened?;
            let metadata = store.metadata();
            storage.bytes += metadata.file_size() as f64;
            storage.rows += metadata.rows() as f64;
            storage.groups += metadata.groups() as f64;
            for (size, shape) in storage.columns.iter_mut().zip(shapes) {
                for supply in &binding.supplies[shape.leaves.clone()] {
                    let Supply::Stored { leaf, .. } = *supply else { continue };
                    let sizes = metadata.sizes(metadata.chunks_of(leaf));
                    size.stored += sizes.stored as f64;
                    size.raw += sizes.raw as f64;
                    size.codecs.extend(metadata.codecs(metadata.chunks_of(leaf)));
                    size.encodings
                        .extend(metadata.chunks_of(leaf).flat_map(|id| metadata.chunk(id).encodings()).map(plainly));
                }
            }
        }
        Ok(storage)
    }

    fn rows_in_group(&self) -> f64 {
        self.rows / self.groups.max(1.0)
    }

    fn overhead(&self) -> f64 {
        self.bytes - self.columns.iter().map(|column| column.stored).sum::<f64>()
    }
}

/// Writers differ in what they list for levels, and for the page of a dictionary.
fn plainly(encoding: Encoding) -> Encoding {
    use Encoding::{BYTE_STREAM_SPLIT, DELTA_BINARY_PACKED, DELTA_BYTE_ARRAY, DELTA_LENGTH_BYTE_ARRAY};
    match encoding {
        DELTA_BINARY_PACKED | DELTA_LENGTH_BYTE_ARRAY | DELTA_BYTE_ARRAY | BYTE_STREAM_SPLIT | Encoding::ALP => {
            encoding
        }
        _ if is_dictionary(encoding) => Encoding::RLE_DICTIONARY,
        _ => Encoding::PLAIN,
    }
}

impl ColumnSize {
    fn is_encoded_as(&self, other: &Self) -> bool {
        self.encodings.symmetric_difference(&other.encodings).all(|encoding| *encoding == Encoding::PLAIN)
    }
}

/// The share of neighbouring values that go against the column's trend. `None` if it cannot be told.
async fn disorder(table: &JoinedTable, leaf: usize) -> Option<f64> {
    let column = &table.schema().leaves[leaf];
    let rows = table.rows().min(SAMPLED_ROWS);
    let mut stream = BatchStream::new(table, leaf, (0..rows).into());
    let mut rises = 0u32;
    let mut falls = 0u32;
    while let Some((batch, _)) = stream.next().await.ok()? {
        for (before, after) in batch.values.iter().zip(batch.values.iter().skip(1)) {
            let order = column.kind.compare(before, after);
            rises += u32::from(order == Some(Ordering::Less));
            falls += u32::from(order == Some(Ordering::Greater));
        }
    }
    Some(f64::from(rises.min(falls)) / rows.max(1) as f64)
}

/// Whether it is in order on the smaller side only.
async fn differs_in_order(sides: &Sides, pair: &ColumnPair, has_grown: bool) -> bool {
    let Some(leaf) = pair.leaves.iter().find(|leaf| !leaf.is_repeated) else { return false };
    let [smaller, larger] = if has_grown { [0, 1] } else { [1, 0] };
    let disorder = async |side: usize| disorder(&sides[side], leaf.leaves[side]).await;
    let both = disorder(smaller).await.zip(disorder(larger).await);
    both.is_some_and(|(smaller, larger)| larger > DISORDER_FACTOR * smaller + DISORDER_MARGIN)
}

#[derive(Default)]
struct Ledger(BTreeMap<Cause, (f64, BTreeMap<String, f64>)>);

impl Ledger {
    fn add(&mut self, cause: Cause, column: Option<&str>, bytes: f64) {
        let (total, columns) = self.0.entry(cause).or_default();
        *total += bytes;
        if let Some(name) = column {
            *columns.entry(name.to_owned()).or_default() += bytes;
        }
    }

    fn ranked(self, has_grown: bool) -> Vec<Portion> {
        let rank = |bytes: i64| Reverse(if has_grown { bytes } else { -bytes });
        let cause = |(cause, (total, columns)): (Cause, (f64, BTreeMap<String, f64>))| {
            let columns = columns.into_iter().map(|(name, bytes)| (name, bytes.round() as i64));
            let mut columns: Vec<_> = columns.filter(|(_, bytes)| *bytes != 0).collect();
            columns.sort_by_key(|(_, bytes)| Reverse(bytes.abs()));
            Portion { cause, total: total.round() as i64, columns }
        };
        let mut causes: Vec<_> = self.0.into_iter().map(cause).filter(|share| share.total != 0).collect();
        causes.sort_by_key(|share| rank(share.total));
        causes
    }
}

pub async fn explain_growth(sides: &Sides, task: &dyn Task) -> Result<Growth> {
    let first = Storage::of(&sides[0], &Stage { task, percents: 0..40 }).await?;
    let second = Storage::of(&sides[1], &Stage { task, percents: 40..80 }).await?;
    let pairing = Pairing::of(sides);
    let mut ledger = Ledger::default();
    let name = |side: usize, column: usize| Some(sides[side].snapshot().columns[column].name.as_str());
    for &column in &pairing.own_columns[0] {
        ledger.add(Cause::DroppedColumns, name(0, column), -first.columns[column].stored);
    }
    for &column in &pairing.own_columns[1] {
        ledger.add(Cause::NewColumns, name(1, column), second.columns[column].stored);
    }

    let group_ratio = second.rows_in_group() / first.rows_in_group();
    let has_other_groups =
        first.groups.max(second.groups) > 1.0 && !(1.0 / GROUP_FACTOR..GROUP_FACTOR).contains(&group_ratio);
    let otherwise = |cause| if has_other_groups { Cause::GroupSize } else { cause };
    let sizes = |pair: &ColumnPair| [&first.columns[pair.columns[0]], &second.columns[pair.columns[1]]];
    let scale = second.rows / first.rows.max(1.0);
    let excess = |pair: &ColumnPair| sizes(pair)[1].stored - sizes(pair)[0].stored * scale;
    let mut pairs: Vec<_> = pairing.columns.iter().collect();
    pairs.sort_by(|a, b| excess(b).abs().total_cmp(&excess(a).abs()));
    let deleted = |side: usize, storage: &Storage| storage.rows - sides[side].rows() as f64;
    let more_deleted = (deleted(1, &second) - deleted(0, &first)) / first.rows.max(1.0);
    for (rank, pair) in pairs.into_iter().enumerate() {
        task.progress(80 + 20 * rank.min(SAMPLED_COLUMNS) as u64 / SAMPLED_COLUMNS as u64, 100).await;
        let [old, new] = sizes(pair);
        let mut add = |cause, bytes| ledger.add(cause, Some(&pair.name), bytes);
        if old.raw == 0.0 {
            add(if first.rows == 0.0 { Cause::Rows } else { Cause::NewColumns }, new.stored - old.stored);
            continue;
        }
        add(Cause::DeletedRows, old.stored * more_deleted);
        add(Cause::Rows, old.stored * (scale - 1.0 - more_deleted));
        let unexplained = match () {
            () if !old.is_encoded_as(new) => Cause::Encoding,
            () if rank < SAMPLED_COLUMNS && differs_in_order(sides, pair, excess(pair) > 0.0).await => Cause::SortOrder,
            () => otherwise(Cause::Values),
        };
        let before_codec = (new.raw - old.raw * scale) * old.stored / old.raw;
        add(unexplained, before_codec);
        add(if old.codecs == new.codecs { unexplained } else { Cause::Codec }, excess(pair) - before_codec);
    }
    ledger.add(otherwise(Cause::Overhead), None, second.overhead() - first.overhead());
    // That of columns which cannot be paired.
    let told: f64 = ledger.0.values().map(|(bytes, _)| bytes).sum();
    ledger.add(Cause::Values, None, second.bytes - first.bytes - told);

    let both = [&first, &second];
    Ok(Growth {
        sizes: both.map(|storage| storage.bytes as u64),
        rows: sides.each_ref().map(Relation::rows),
        rows_in_group: both.map(|storage| storage.rows_in_group().round() as u64),
        codecs: both.map(|storage| storage.columns.iter().flat_map(|column| column.codecs.clone()).collect()),
        causes: ledger.ranked(second.bytes >= first.bytes),
    })
}
