//! How small could the file be? Samples are re-encoded and measured, since rules of thumb fail.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use parquet::basic::{CompressionCodec, Encoding, Type as Physical};

use super::feature_words::in_words;
use super::features::{codec_feature, page_feature};
use super::readers::{Verdict, measured, reader_name, readers};
use super::trial_encoder::{CODECS, Sample, Sizes};
use crate::engine::decode::{Batch, Dictionary, Values};
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::{READ_AHEAD, length};
use crate::engine::pages::Chunk;
use crate::engine::profile::{PageStyle, join, spread};
use crate::engine::scan::ColumnReader;
use crate::engine::schema::{Annotation, ValueKind};
use crate::engine::spell::integer;
use crate::engine::{Result, Task};
use crate::model::Format::{Plain, Share, Size};
use crate::model::units::{bytes, counted, percent};
use crate::model::{Block, InspectError, PartKind, Place, Table, View};

/// The rows of a page as pyarrow and arrow-rs write it, so that a sample compresses as a page would.
const SAMPLE_ROWS: u64 = 20_000;
/// An encoding that fewer readers take, or a slower codec, must save at least this share.
const WORTHWHILE: f64 = 0.03;

/// The best way found to write one column.
pub struct Choice {
    pub encoding: Encoding,
    pub codec: CompressionCodec,
    /// The type that it would be written as.
    pub physical: Physical,
    /// Whether INT96 values were seen with digits below the microsecond.
    pub needs_nanos: bool,
    size: u64,
}

struct Trial {
    /// Every encoding that fits, with its estimate for the whole file.
    estimates: Vec<(Encoding, Sizes)>,
    physical: Physical,
    needs_nanos: bool,
}

impl Trial {
    fn best(&self, only: Option<CompressionCodec>) -> Option<Choice> {
        let options = self.estimates.iter().flat_map(|(encoding, sizes)| {
            CODECS.iter().zip(sizes).map(move |(codec, size)| (*encoding, *codec, *size))
        });
        let options = options.filter(|(_, codec, _)| only.is_none_or(|only| only == *codec));
        let handicapped = |&(encoding, codec, size): &(Encoding, CompressionCodec, f64)| {
            let is_unusual = !matches!(encoding, Encoding::PLAIN | Encoding::RLE_DICTIONARY);
            size * (1.0 + WORTHWHILE * f64::from(u8::from(is_unusual) + u8::from(codec == CompressionCodec::ZSTD)))
        };
        let (encoding, codec, size) = options.min_by(|a, b| handicapped(a).total_cmp(&handicapped(b)))?;
        Some(Choice { encoding, codec, physical: self.physical, needs_nanos: self.needs_nanos, size: size as u64 })
    }
}

impl ParquetFile {
    /// Estimates the size of each column under each encoding that fits, with Snappy and Zstandard.
    pub async fn size_trial(&self, task: &dyn Task) -> Result<View> {
        let (leaves, samples) = (self.schema.leaves.len(), self.samples());
        if samples.is_empty() {
            return Err(InspectError::Invalid("the file has no rows to try".to_owned()));
        }
        let (has_integer_decimals, has_page_index) = (self.has_integer_decimals(), self.has_page_index());
        let paths: Vec<_> = self.schema.leaves.iter().map(|leaf| self.schema.names(leaf.node).join(".")).collect();
        let mut uses: HashMap<&str, usize> = HashMap::new();
        paths.iter().for_each(|path| *uses.entry(path).or_default() += 1);
        let (mut view, mut choices) = (View::default(), Vec::new());
        let mut all = Table::new(
            "All trials",
            &[("Column", Plain), ("Encoding", Plain), ("With Snappy", Size), ("With Zstandard", Size)],
        );
        let (mut failures, categoricals) = (Vec::new(), self.categorical_leaves().unwrap_or_default());
        let mut read_ahead = 0;
        for (index, leaf) in self.schema.leaves.iter().enumerate() {
            if index >= read_ahead {
                read_ahead = self.prefetch_small_chunks(index, &samples).await?;
            }
            // Writers take settings by path, so columns that share one must share a setting.
            let is_shared = uses[paths[index].as_str()] > 1;
            let encodings = if is_shared {
                vec![Encoding::PLAIN]
            } else if categoricals.contains(&index) && leaf.kind.is_bytes() {
                // pyarrow writes these with any encoding, but cannot read the others back.
                vec![Encoding::PLAIN, Encoding::RLE_DICTIONARY]
            } else {
                candidates(&leaf.kind, has_integer_decimals)
            };
            let progress = async |sample: usize| {
                task.progress((index * samples.len() + sample) as u64, (leaves * samples.len()) as u64).await
            };
            match self.try_column(index, &encodings, has_page_index, &samples, &progress).await {
                Ok(trial) => {
                    for (encoding, [snappy, zstd]) in &trial.estimates {
                        all.row().cell(&leaf.path).cell(encoding.to_string()).cell(*snappy as u64).cell(*zstd as u64);
                    }
                    choices.push(trial.best(is_shared.then_some(CompressionCodec::ZSTD)));
                }
                Err(error) if error.is_read_failure() => return Err(error),
                Err(error) => {
                    failures.push(error);
                    choices.push(None);
                }
            }
        }
        if let Some(error) = failures.first().filter(|_| failures.len() == leaves) {
            return Err(error.clone());
        }
        self.add_estimates(&choices, samples.iter().map(|(_, rows, _)| length(rows)).sum(), &mut view);
        view.blocks.extend(failures.into_iter().take(5).map(Block::Failure));
        self.add_broken_readers(&choices, &mut view);
        self.add_settings(&choices, &mut view);
        view.heading("Every trial").table(all);
        Ok(view)
    }

    /// Runs of rows spread evenly over the file, each with the number of rows that it stands for.
    fn samples(&self) -> Vec<(usize, Range<u64>, f64)> {
        let pages_in = |group| self.rows_in(group).div_ceil(SAMPLE_ROWS);
        let (pages, most) = (
            (0..self.groups()).map(pages_in).sum::<u64>(),
            (2000 / self.schema.leaves.len().max(1) as u64).clamp(3, 24),
        );
        if pages <= most {
            let runs = |group| {
                (0..pages_in(group))
                    .map(move |page| (group, page * SAMPLE_ROWS..self.rows_in(group).min((page + 1) * SAMPLE_ROWS)))
            };
            return (0..self.groups())
                .flat_map(runs)
                .map(|(group, rows)| (group, rows.clone(), length(&rows) as f64))
                .collect();
        }
        let around = |(group, row): (usize, Range<u64>)| {
            let start = row.start.saturating_sub(SAMPLE_ROWS / 2).min(self.rows_in(group).saturating_sub(SAMPLE_ROWS));
            (group, start..self.rows_in(group).min(start + SAMPLE_ROWS), self.rows() as f64 / most as f64)
        };
        spread(self.rows(), most).flat_map(|row| self.groups_of(row..row + 1)).map(around).collect()
    }

    /// Reads the small sampled chunks of as many columns from `first` on as fit one batch. Gives the next column.
    async fn prefetch_small_chunks(&self, first: usize, samples: &[(usize, Range<u64>, f64)]) -> Result<usize> {
        let chunks = |leaf| samples.iter().map(move |&(group, ..)| self.chunk_range(ChunkId { group, leaf }));
        let mut room = READ_AHEAD / 2;
        let mut fits = |chunk: Range<u64>| room.checked_sub(length(&chunk)).map(|left| room = left).is_some();
        let leaves = self.schema.leaves.len();
        let end = (first..leaves).find(|leaf| !chunks(*leaf).all(&mut fits)).unwrap_or(leaves).max(first + 1);
        let small = (first..end).flat_map(chunks).filter(|chunk| length(chunk) <= self.input().range_cost());
        self.input().prefetch_some(small).await.map(|()| end)
    }

    /// Decodes as much of `rows` as leaves room in the budget to encode it.
    async fn sample(&self, id: ChunkId, rows: Range<u64>) -> Result<(Batch, u64)> {
        let first = self.group_rows(id.group).start;
        let mut reader = ColumnReader::open(self, id.leaf, first + rows.start..first + rows.end).await?;
        let sample = reader.next(self.budget.batch()).await?;
        sample.ok_or_else(|| InspectError::Invalid("the file has no rows to try".to_owned()))
    }

    async fn try_column(
        &self,
        index: usize,
        encodings: &[Encoding],
        has_page_index: bool,
        samples: &[(usize, Range<u64>, f64)],
        progress: &impl AsyncFn(usize),
    ) -> Result<Trial> {
        let leaf = &self.schema.leaves[index];
        let is_int96 = leaf.kind.physical == Physical::INT96;
        let kind = if is_int96 { ValueKind::plain(Physical::INT64) } else { leaf.kind.clone() };
        let (mut totals, mut needs_nanos) = (vec![Some([0.0; 2]); encodings.len()], false);
        for (done, (group, rows, stands_for)) in samples.iter().enumerate() {
            progress(done).await;
            let (id, group_rows) = (ChunkId { group: *group, leaf: index }, self.rows_in(*group) as f64);
            let (mut decoded, sampled) = self.sample(id, rows.clone()).await?;
            if is_int96 {
                let nanos: Vec<_> = decoded.values.iter().filter_map(|value| integer(&leaf.kind, value)).collect();
                needs_nanos |= nanos.iter().any(|nanos| nanos % 1000 != 0);
                decoded.values = Values::new(&kind);
                nanos.iter().for_each(|nanos| {
                    decoded.values.push(&((nanos / if needs_nanos { 1 } else { 1000 }) as i64).to_le_bytes())
                });
            }
            let is_complete =
                self.page_counts(id).is_some_and(|pages| pages.uses_dictionary() && !pages.abandons_dictionary());
            let known_distinct = if is_complete {
                Dictionary::header(&Chunk::alone(self, id)).await?.map(|header| header.values.into())
            } else {
                None
            };
            let sample = Sample {
                leaf,
                kind: &kind,
                decoded: &decoded,
                per_group: group_rows / sampled as f64,
                known_distinct,
                has_page_index,
            };
            for (encoding, total) in encodings.iter().zip(&mut totals) {
                if let Some(sums) = *total {
                    *total = sample
                        .chunk_size(*encoding)?
                        .map(|sizes| [0, 1].map(|codec| sums[codec] + sizes[codec] * stands_for / group_rows));
                }
            }
        }
        let estimates =
            encodings.iter().zip(totals).filter_map(|(encoding, sizes)| Some((*encoding, sizes?))).collect();
        Ok(Trial { estimates, physical: kind.physical, needs_nanos })
    }

    fn add_estimates(&self, choices: &[Option<Choice>], sampled_rows: u64, view: &mut View) {
        let columns = [
            ("Column", Plain),
            ("Now", Size),
            ("Estimate", Size),
            ("Of the present size", Share),
            ("Encoding", Plain),
            ("Codec", Plain),
        ];
        let mut table = Table::new("Estimated sizes", &columns);
        let sized = |(leaf, choice): (usize, &Option<Choice>)| {
            let [now, _] = self.sizes(self.chunks_of(leaf));
            (leaf, now, choice.as_ref().map_or(now, |choice| choice.size))
        };
        let mut sizes: Vec<_> = choices.iter().enumerate().map(sized).collect();
        sizes.sort_by_key(|(_, now, then)| i128::from(*then) - i128::from(*now));
        for &(leaf, now, then) in &sizes {
            let (choice, mut row) = (choices[leaf].as_ref(), table.row());
            row.cell(&self.schema.leaves[leaf].path).cell(now).cell(then).share(then, now);
            row.cell(choice.map_or("not tried".to_owned(), |choice| choice.encoding.to_string()))
                .cell(choice.map(|choice| choice.codec.to_string()));
            row.link(Place::Column(leaf));
        }
        let totals = self.layout_totals();
        let kept = totals[PartKind::Footer as usize][1] + totals[PartKind::Index as usize][1];
        let (now, then) = (self.input().size, sizes.iter().fold(kept, |sum, (.., then)| sum.saturating_add(*then)));
        view.verdict(match then < now - now / 50 {
            true => format!(
                "Estimate: about {}, which is {} of the present {}.",
                bytes(then),
                percent(then, now),
                bytes(now)
            ),
            false => format!(
                "Estimate: about {}, so these settings gain nothing on the present {}.",
                bytes(then),
                bytes(now)
            ),
        });
        if let untried @ 1.. = choices.iter().filter(|choice| choice.is_none()).count() {
            view.text(format!(
                "It keeps the present size of {} that could not be tried.",
                counted(untried as u64, "column")
            ));
        }
        view.facts([("Present size", counted(now, "byte")), ("Estimated size", counted(then, "byte"))]).table(table);
        view.hint(format!(
            "This is an estimate from {}, with Zstandard at level 1, and the row order and row groups as they are.",
            counted(sampled_rows, "sampled row")
        ));
        if let blooms @ 1.. = totals[PartKind::Bloom as usize][1] {
            view.hint(format!("The settings write no bloom filters, which now take {}.", bytes(blooms)));
        }
    }

    fn add_broken_readers(&self, choices: &[Option<Choice>], view: &mut View) {
        let mut table = Table::new(
            "Readers that the change would break",
            &["Reader", "Verdict", "Feature", "Columns"].map(|header| (header, Plain)),
        );
        let mut features: BTreeMap<(String, bool), BTreeSet<usize>> = BTreeMap::new();
        for (leaf, choice) in choices.iter().enumerate().filter_map(|(leaf, choice)| Some((leaf, choice.as_ref()?))) {
            let page = page_feature(PageStyle { encoding: choice.encoding, is_v2: false }, choice.physical);
            let large_steps =
                (choice.encoding == Encoding::DELTA_BINARY_PACKED).then(|| (format!("{page}_large_steps"), false));
            let nanos = choice.needs_nanos.then(|| ("timestamp.ns.local".to_owned(), true));
            for feature in
                [(page, true), (codec_feature(choice.codec), true)].into_iter().chain(large_steps).chain(nanos)
            {
                features.entry(feature).or_default().insert(leaf);
            }
        }
        for (reader, ((feature, is_sure), leaves)) in
            readers().into_iter().flat_map(|reader| features.iter().map(move |feature| (reader, feature)))
        {
            let (verdict, _) = measured(feature, reader);
            if verdict != Verdict::Reads {
                let (label, paths) = (
                    verdict.label(*is_sure && verdict != Verdict::ChangesValues),
                    leaves.iter().map(|leaf| &self.schema.leaves[*leaf].path),
                );
                table.row().cell(reader_name(reader)).cell(label).cell(in_words(feature)).cell(join(paths));
            }
        }
        view.heading(table.title.clone());
        if table.rows == 0 {
            view.text("None of the measured readers has trouble with these encodings and codecs.")
        } else {
            view.table(table)
        };
    }

    pub(super) fn has_page_index(&self) -> bool {
        self.chunks().any(|id| self.chunk(id).offset_index_offset().is_some())
    }

    pub(super) fn has_integer_decimals(&self) -> bool {
        self.schema
            .leaves
            .iter()
            .any(|leaf| matches!(leaf.kind.annotation, Annotation::Decimal { .. }) && !leaf.kind.is_bytes())
    }
}

fn candidates(kind: &ValueKind, has_integer_decimals: bool) -> Vec<Encoding> {
    use Encoding::*;
    let own: &[Encoding] = match (kind.physical, &kind.annotation) {
        (Physical::BOOLEAN, _) => return vec![PLAIN, RLE],
        // pyarrow may store these in another physical type, where other encodings would not fit.
        (Physical::BYTE_ARRAY, Annotation::Decimal { .. }) | (_, Annotation::Null) => &[],
        (Physical::FIXED_LEN_BYTE_ARRAY, Annotation::Decimal { precision: ..=18, .. }) if has_integer_decimals => &[],
        (Physical::INT32 | Physical::INT64 | Physical::INT96, _) => &[DELTA_BINARY_PACKED, BYTE_STREAM_SPLIT],
        (Physical::FLOAT | Physical::DOUBLE, _) => &[BYTE_STREAM_SPLIT],
        (Physical::BYTE_ARRAY, _) => &[DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY],
        (Physical::FIXED_LEN_BYTE_ARRAY, _) => &[DELTA_BYTE_ARRAY, BYTE_STREAM_SPLIT],
    };
    [&[PLAIN, RLE_DICTIONARY], own].concat()
}
