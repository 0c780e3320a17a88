//! Picks an encoding and a codec for each column, and tells which readers those would break.

use std::collections::{BTreeMap, BTreeSet};

use parquet::basic::{CompressionCodec, Encoding, Type as Physical};

use super::column::{ColumnTrial, written_kind};
use super::encoder::CODECS;
use super::kept::Kept;
use crate::engine::ParquetFile;
use crate::engine::answers::feature_words::in_words;
use crate::engine::answers::features::{codec_feature, list_page_feature, page_feature};
use crate::engine::answers::readers::{Verdict, measured, reader_name};
use crate::engine::profile::{PageStyle, join};
use crate::engine::schema::{Annotation, ValueKind};
use crate::model::Format::Plain;
use crate::model::Table;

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
    pub file: &'a ParquetFile,
    pub kept: &'a Kept,
    /// `None` for a column that could not be tried.
    pub trials: &'a [Option<ColumnTrial>],
    /// The columns that share their path with another. Writers take settings by path.
    pub shared: &'a BTreeSet<usize>,
    /// The measured readers that are not known to refuse the file as it is.
    pub readers: &'a [&'static str],
}

impl Planner<'_> {
    /// The smallest plan that breaks none of the readers.
    pub fn safe(&self) -> Vec<Choice> {
        self.choose(|leaf, choice| {
            self.readers.iter().all(|reader| self.troubles(leaf, choice, reader).next().is_none())
        })
    }

    pub fn smallest(&self) -> Vec<Choice> {
        self.choose(|_, _| true)
    }

    fn choose(&self, is_allowed: impl Fn(usize, &Choice) -> bool) -> Vec<Choice> {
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
        self.trials.iter().enumerate().map(best).collect()
    }

    fn untried(&self, leaf: usize) -> Choice {
        let encoding = if self.kept.categoricals.contains(&leaf) { Encoding::RLE_DICTIONARY } else { Encoding::PLAIN };
        Choice { encoding, codec: CompressionCodec::ZSTD, size: None }
    }

    /// What a reader does not simply read of a choice: its verdict, whether that is sure, and the feature.
    fn troubles(&self, leaf: usize, choice: &Choice, reader: &str) -> impl Iterator<Item = (Verdict, bool, String)> {
        let column = &self.file.schema.leaves[leaf];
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
        let judged =
            features.into_iter().flatten().map(|(feature, is_sure)| (measured(&feature, reader).0, is_sure, feature));
        judged.filter(|(verdict, ..)| *verdict != Verdict::Reads)
    }

    pub fn broken_readers(&self, choices: &[Choice]) -> Table {
        let headers = ["Reader", "Verdict", "Feature", "Columns"].map(|header| (header, Plain));
        let mut table = Table::new("Readers that it would break", &headers);
        for reader in self.readers {
            let mut troubles: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (leaf, choice) in choices.iter().enumerate() {
                for trouble in self.troubles(leaf, choice, reader) {
                    troubles.entry(trouble).or_default().push(&self.file.schema.leaves[leaf].path);
                }
            }
            for ((verdict, is_sure, feature), paths) in troubles.into_iter().rev() {
                let label = verdict.label(is_sure && verdict != Verdict::ChangesValues);
                table.row().cell(reader_name(reader)).cell(label).cell(in_words(&feature)).cell(join(paths));
            }
        }
        table
    }
}
