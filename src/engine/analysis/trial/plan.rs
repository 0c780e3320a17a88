//! Picks an encoding and a codec for each column, and tells which readers those would break.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use parquet::basic::{CompressionCodec, Encoding, Type as Physical};

use super::column::{ColumnTrial, written_kind};
use super::encoder::CODECS;
use super::kept::Kept;
use super::overhead::file_overhead;
use crate::engine::analysis::readers::{codec_feature, gather_troubles, list_page_feature, measured, page_feature};
use crate::engine::format::{Annotation, Metadata, PageStyle, ValueKind};
use crate::model::{Outcome, ReaderVerdict, Trouble, Verdict};

/// An encoding that fewer readers take, or a slower codec, must save at least this share.
const WORTHWHILE: f64 = 0.03;

/// How to write one column.
#[derive(Clone, Copy, PartialEq)]
pub struct Choice {
    pub encoding: Encoding,
    pub codec: CompressionCodec,
    /// `None` if the column could not be tried.
    pub size: Option<u64>,
}

/// How to write the whole file.
pub struct Plan {
    /// One for each stored column.
    pub choices: Vec<Choice>,
    /// The estimated bytes of the file.
    pub size: u64,
    /// Each reader that it would break, once for each cause.
    pub broken_readers: Vec<(String, Trouble)>,
}

/// Every writer uses these by default, so every reader takes them.
fn is_usual(encoding: Encoding) -> bool {
    matches!(encoding, Encoding::PLAIN | Encoding::RLE_DICTIONARY)
}

/// The encodings that can hold values of this type.
pub fn encodings_for(kind: &ValueKind) -> Vec<Encoding> {
    use Encoding::*;
    let own: &[Encoding] = match (kind.physical, &kind.annotation) {
        (_, Annotation::Null) => return vec![PLAIN],
        (Physical::BOOLEAN, _) => return vec![PLAIN, RLE],
        (Physical::INT96, _) | (Physical::BYTE_ARRAY, Annotation::Decimal { .. }) => &[],
        (Physical::INT32 | Physical::INT64, _) => &[DELTA_BINARY_PACKED, BYTE_STREAM_SPLIT],
        (Physical::FLOAT | Physical::DOUBLE, _) => &[BYTE_STREAM_SPLIT],
        (Physical::BYTE_ARRAY, _) => &[DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY],
        (Physical::FIXED_LEN_BYTE_ARRAY, _) => &[DELTA_BYTE_ARRAY, BYTE_STREAM_SPLIT],
    };
    [&[PLAIN, RLE_DICTIONARY], own].concat()
}

pub struct Planner<'a> {
    pub metadata: &'a Metadata,
    pub kept: &'a Kept,
    /// `None` for a column that could not be tried.
    pub trials: &'a [Option<ColumnTrial>],
    /// The columns that share their path with another. Writers take settings by path.
    pub shared: &'a BTreeSet<usize>,
    /// The measured readers that are not known to refuse the file as it is.
    pub readers: &'a [ReaderVerdict],
}

impl Planner<'_> {
    /// The smallest plan that breaks none of the readers.
    pub fn safe(&self) -> Plan {
        self.choose(|leaf, choice| {
            self.readers.iter().all(|reader| {
                self.uses(leaf, choice, &reader.reader).all(|(_, outcome, _)| outcome.verdict == Verdict::Reads)
            })
        })
    }

    pub fn smallest(&self) -> Plan {
        self.choose(|_, _| true)
    }

    fn choose(&self, is_allowed: impl Fn(usize, &Choice) -> bool) -> Plan {
        let best = |(leaf, trial): (usize, &Option<ColumnTrial>)| {
            let options = trial.iter().flat_map(|trial| &trial.estimates).flat_map(|&(encoding, sizes)| {
                CODECS.into_iter().zip(sizes).map(move |(codec, size)| Choice {
                    encoding,
                    codec,
                    size: Some(size as u64),
                })
            });
            let options =
                options.filter(|choice| choice.codec == CompressionCodec::ZSTD || !self.shared.contains(&leaf));
            let handicapped = |choice: &Choice| {
                let drawbacks = u8::from(!is_usual(choice.encoding)) + u8::from(choice.codec == CompressionCodec::ZSTD);
                choice.size.unwrap_or(0) as f64 * (1.0 + WORTHWHILE * f64::from(drawbacks))
            };
            let allowed = options.filter(|choice| is_allowed(leaf, choice));
            allowed.min_by(|a, b| handicapped(a).total_cmp(&handicapped(b))).unwrap_or_else(|| self.untried(leaf))
        };
        let choices: Vec<_> = self.trials.iter().enumerate().map(best).collect();
        Plan { size: self.file_size(&choices), broken_readers: self.broken_readers(&choices), choices }
    }

    fn untried(&self, leaf: usize) -> Choice {
        let encoding = if self.kept.hints.is_categorical(leaf) { Encoding::RLE_DICTIONARY } else { Encoding::PLAIN };
        Choice { encoding, codec: CompressionCodec::ZSTD, size: None }
    }

    /// The features of a choice, each with what a reader does with it, and the column.
    fn uses(
        &self,
        leaf: usize,
        choice: &Choice,
        reader: &str,
    ) -> impl Iterator<Item = (String, Outcome, Option<usize>)> {
        let column = self.metadata.leaf(leaf);
        let physical = written_kind(&column.kind, self.kept).physical;
        let style = PageStyle { encoding: choice.encoding, is_v2: false };
        let page = page_feature(style, physical);
        let is_unusual = !is_usual(choice.encoding);
        let features = [
            Some((codec_feature(choice.codec), true)),
            is_unusual.then(|| (page.clone(), true)),
            (column.max_repetition > 0 && physical != Physical::INT96)
                .then(|| (list_page_feature(style, physical), true)),
            (choice.encoding == Encoding::DELTA_BINARY_PACKED).then(|| (format!("{page}_large_steps"), false)),
        ];
        features.into_iter().flatten().map(move |(feature, is_sure)| {
            let (verdict, _) = measured(&feature, reader);
            // Whether values change depends on the values.
            (feature, Outcome { is_sure: is_sure && verdict != Verdict::ChangesValues, verdict }, Some(leaf))
        })
    }

    fn broken_readers(&self, choices: &[Choice]) -> Vec<(String, Trouble)> {
        let mut broken = Vec::new();
        for ReaderVerdict { reader, .. } in self.readers {
            let uses = choices.iter().enumerate().flat_map(|(leaf, choice)| self.uses(leaf, choice, reader));
            let mut troubles = gather_troubles(reader, uses);
            troubles.sort_by_key(|trouble| Reverse(trouble.outcome.verdict));
            broken.extend(troubles.into_iter().map(|trouble| (reader.clone(), trouble)));
        }
        broken
    }

    /// A column that could not be tried keeps its present size.
    fn file_size(&self, choices: &[Choice]) -> u64 {
        let present = |leaf| self.metadata.sizes(self.metadata.chunks_of(leaf)).stored;
        let sizes = choices.iter().enumerate().map(|(leaf, choice)| choice.size.unwrap_or_else(|| present(leaf)));
        sizes.fold(file_overhead(self.metadata), u64::saturating_add)
    }
}
