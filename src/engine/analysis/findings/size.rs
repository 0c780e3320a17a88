//! Findings about size and speed.

use parquet::basic::{CompressionCodec, Type as Physical};

use super::{Evidence, FooterRemedy, Observation, Topic, sum, warning_if};
use crate::engine::analysis::survey::ColumnSurvey;
use crate::engine::format::{Annotation, Sizes};
use crate::engine::value::{Ordered, Trust};
use crate::model::{ChunkId, DictionaryUse, Place, Severity};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
/// A good row group has about this many rows, or this many bytes before compression, whichever comes first.
const GOOD_GROUP_ROWS: u64 = 1_000_000;
const GOOD_GROUP_BYTES: u64 = 128 * MIB;
/// A codec is advised where it would leave less than the first share, and called useless above the second.
/// Between them nothing is said, so that no fix leads to its opposite.
const WORTH_COMPRESSING: f64 = 0.9;
const INCOMPRESSIBLE: f64 = 0.97;

/// Bytes that matter both by themselves and beside the file's.
struct Threshold {
    bytes: u64,
    percent: u64,
}

impl Evidence<'_> {
    pub(super) fn about_size(&self) -> impl Iterator<Item = Observation> {
        let rules = [
            Self::all_distinct,
            Self::abandoned,
            Self::codec_gains_nothing,
            Self::weak_codec,
            Self::uncompressed,
            Self::tiny_groups,
            Self::giant_group,
            Self::oversized_footer,
            Self::no_statistics,
            Self::bounds_too_long,
            Self::no_page_index,
        ];
        rules.into_iter().filter_map(|rule| rule(self))
    }

    fn reaches(&self, bytes: u64, threshold: Threshold) -> bool {
        bytes >= threshold.bytes && bytes >= self.metadata.file_size() / 100 * threshold.percent
    }

    /// `None` where these bytes are not worth a note.
    fn severity(&self, bytes: u64, note: Threshold, warning: Threshold) -> Option<Severity> {
        self.reaches(bytes, note).then(|| warning_if(self.reaches(bytes, warning)))
    }

    /// The dictionary of a categorical column holds its categories and their order.
    fn may_drop_dictionary(&self, column: &ColumnSurvey) -> bool {
        !self.hints.is_categorical(column.leaf)
    }

    fn all_distinct(&self) -> Option<Observation> {
        const NOTE: Threshold = Threshold { bytes: 4 * KIB, percent: 1 };
        const WARNING: Threshold = Threshold { bytes: 256 * KIB, percent: 5 };
        let columns = self.columns(|column| {
            column.is_all_distinct() && column.abandoned_chunks == 0 && self.may_drop_dictionary(column)
        });
        let index_share =
            |column: &ColumnSurvey| 1.0 - column.dictionary_bytes as f64 / column.dictionary_chunk_bytes.max(1) as f64;
        let index_bytes = sum(&columns, |column| (column.stored as f64 * index_share(column)) as u64);
        let topic = Topic::AllDistinct {
            entries: sum(&columns, |column| column.entries),
            values: sum(&columns, |column| column.dictionary_values),
            index_bytes,
        };
        Observation::of_columns(topic, self.severity(index_bytes, NOTE, WARNING)?, index_bytes, &columns)
    }

    fn abandoned(&self) -> Option<Observation> {
        const NOTE: Threshold = Threshold { bytes: 16 * KIB, percent: 1 };
        const WARNING: Threshold = Threshold { bytes: 256 * KIB, percent: 10 };
        let columns = self.columns(|column| column.abandoned_chunks > 0 && self.may_drop_dictionary(column));
        let bytes = sum(&columns, |column| column.stored / column.dictionary_chunks * column.abandoned_chunks);
        let topic = Topic::Abandoned {
            chunks: sum(&columns, |column| column.abandoned_chunks),
            of: sum(&columns, |column| column.dictionary_chunks),
            bytes,
        };
        Observation::of_columns(topic, self.severity(bytes, NOTE, WARNING)?, bytes, &columns)
    }

    fn bytes_where(&self, column: &ColumnSurvey, is_concerned: impl Fn(ChunkId) -> bool) -> u64 {
        self.metadata.sizes(self.metadata.chunks_of(column.leaf).filter(|id| is_concerned(*id))).stored
    }

    fn uncompressed_bytes(&self, column: &ColumnSurvey) -> u64 {
        self.bytes_where(column, |id| self.metadata.codec(id) == Ok(CompressionCodec::UNCOMPRESSED))
    }

    fn is_worth_compressing(&self, column: &ColumnSurvey) -> bool {
        self.compressibility.get(&column.leaf).is_some_and(|share| *share < WORTH_COMPRESSING)
    }

    fn codec_gains_nothing(&self) -> Option<Observation> {
        // Bit-packed dictionary indices never compress, and that is no fault of the codec.
        let is_packed = |column: &ColumnSurvey| column.dictionary_use() == DictionaryUse::Healthy;
        let is_random =
            |column: &ColumnSurvey| self.compressibility.get(&column.leaf).is_some_and(|share| *share > INCOMPRESSIBLE);
        self.about_idle_codec(Topic::CodecGainsNothing, |column| is_random(column) && !is_packed(column))
    }

    fn weak_codec(&self) -> Option<Observation> {
        use CompressionCodec::{LZ4, LZ4_RAW, SNAPPY};
        let only_finds_repeats = |id| matches!(self.metadata.codec(id), Ok(SNAPPY | LZ4 | LZ4_RAW));
        let is_weak = |column: &ColumnSurvey| self.metadata.chunks_of(column.leaf).all(only_finds_repeats);
        self.about_idle_codec(Topic::WeakCodec, |column| self.is_worth_compressing(column) && is_weak(column))
    }

    fn about_idle_codec(
        &self,
        topic: fn(Sizes) -> Topic,
        is_concerned: impl Fn(&ColumnSurvey) -> bool,
    ) -> Option<Observation> {
        const NOTE: Threshold = Threshold { bytes: 64 * KIB, percent: 5 };
        const WARNING: Threshold = Threshold { bytes: 16 * MIB, percent: 50 };
        let columns = self.columns(|column| is_concerned(column) && self.uncompressed_bytes(column) == 0);
        let sizes = Sizes { stored: sum(&columns, |column| column.stored), raw: sum(&columns, |column| column.raw) };
        // It costs mostly time, so it ranks far below as many wasted bytes.
        Observation::of_columns(topic(sizes), self.severity(sizes.stored, NOTE, WARNING)?, sizes.stored / 10, &columns)
    }

    fn uncompressed(&self) -> Option<Observation> {
        const NOTE: Threshold = Threshold { bytes: 32 * KIB, percent: 5 };
        const WARNING: Threshold = Threshold { bytes: MIB, percent: 10 };
        let columns = self.columns(|column| self.uncompressed_bytes(column) > 0 && self.is_worth_compressing(column));
        let bytes = sum(&columns, |column| self.uncompressed_bytes(column));
        // A codec would save about half.
        Observation::of_columns(
            Topic::Uncompressed { bytes },
            self.severity(bytes, NOTE, WARNING)?,
            bytes / 2,
            &columns,
        )
    }

    fn raw_bytes_in(&self, group: usize) -> u64 {
        self.metadata.sizes(self.metadata.chunks_in(group)).raw
    }

    /// How many rows make a good group, by the group whose rows are largest. It is rounded down to one digit.
    fn good_group_rows(&self) -> u64 {
        let metadata = self.metadata;
        let fitting =
            |group| (GOOD_GROUP_BYTES as f64 / self.raw_bytes_in(group) as f64 * metadata.rows_in(group) as f64) as u64;
        let filled = (0..metadata.groups()).filter(|group| metadata.rows_in(*group) > 0);
        let rows = filled.map(fitting).fold(GOOD_GROUP_ROWS, u64::min).max(1);
        rows - rows % 10u64.pow(rows.ilog10())
    }

    fn tiny_groups(&self) -> Option<Observation> {
        let groups = self.metadata.groups() as u64;
        let severity = match groups {
            ..10 => return None,
            10..40 => Severity::Note,
            40..1000 => Severity::Warning,
            1000.. => Severity::Problem,
        };
        let Sizes { stored, raw } = self.metadata.sizes(self.metadata.chunks());
        let mean_rows = self.metadata.rows() / groups;
        let mean_chunk_bytes = raw.checked_div(groups * self.surveys.len() as u64)?;
        let good_rows = self.good_group_rows();
        // Few rows make a good group where they are wide or hold pictures.
        let is_tiny = mean_rows < 10_000 && mean_chunk_bytes < 128 * KIB && raw / groups < GOOD_GROUP_BYTES / 16;
        let topic = Topic::TinyGroups { mean_rows, mean_chunk_bytes, good_rows };
        (is_tiny && good_rows >= 10 * mean_rows)
            .then(|| Observation::of_file(topic, severity, stored, Place::RowGroups))
    }

    fn giant_group(&self) -> Option<Observation> {
        let sized =
            (0..self.metadata.groups()).map(|group| (self.raw_bytes_in(group), self.metadata.rows_in(group), group));
        let is_giant = |&(raw, rows, _): &(u64, u64, usize)| {
            (rows > 1 && raw >= 512 * MIB) || (rows >= 10_000_000 && raw >= 32 * MIB)
        };
        let (raw_bytes, _, group) = sized.filter(is_giant).max()?;
        let severity = if raw_bytes >= 2048 * MIB { Severity::Problem } else { Severity::Warning };
        let topic = Topic::GiantGroup { group, raw_bytes, good_rows: self.good_group_rows() };
        Some(Observation::of_file(topic, severity, raw_bytes, Place::RowGroup(group)))
    }

    fn entry_bytes(&self, is_wanted: fn(&[u8]) -> bool) -> u64 {
        let entries = self.metadata.entries().iter().filter(|entry| is_wanted(&entry.key));
        entries.map(|entry| entry.value.as_deref().map_or(0, <[u8]>::len) as u64).sum()
    }

    /// The remedy is the one that would end it. A footer that is large only beside little data is let be.
    fn oversized_footer(&self) -> Option<Observation> {
        const LARGE_BESIDE_ANY_DATA: u64 = 4 * MIB;
        let metadata = self.metadata;
        let footer = metadata.footer().stored_len();
        if footer < LARGE_BESIDE_ANY_DATA && !self.reaches(footer, Threshold { bytes: 64 * KIB, percent: 10 }) {
            return None;
        }
        let entry_bytes = self.entry_bytes(|_| true);
        // These describe the columns, and cannot be left out without a loss.
        let other_entries =
            self.entry_bytes(|key| key != b"ARROW:schema" && key != b"pandas" && !key.starts_with(b"org.apache.spark"));
        let data = metadata.sizes(metadata.chunks()).stored;
        // With room to spare, since another writer makes another footer.
        let is_small = |footer: u64| footer < 32 * KIB || footer < (2 * MIB).min(data / 50);
        let good_rows = self.good_group_rows();
        let groups = metadata.groups() as u64;
        let regrouped =
            footer.saturating_sub(entry_bytes) / groups.max(1) * metadata.rows().div_ceil(good_rows).min(groups);
        let remedy = match () {
            () if is_small(regrouped + entry_bytes) => FooterRemedy::Regroup { good_rows },
            () if is_small(footer.saturating_sub(other_entries)) => FooterRemedy::DropEntries,
            () if footer >= LARGE_BESIDE_ANY_DATA => FooterRemedy::Split,
            () => return None,
        };
        let topic = Topic::OversizedFooter { entry_bytes, remedy };
        Some(Observation::of_file(topic, warning_if(footer >= MIB), footer, Place::Footer))
    }

    /// Whether a chunk has values to bound, in a type that is filtered by range. Plain bytes, such as pictures, are not.
    fn wants_bounds(&self, id: ChunkId) -> bool {
        let kind = &self.metadata.leaf(id.leaf).kind;
        let is_blob =
            kind.physical == Physical::BYTE_ARRAY && matches!(kind.annotation, Annotation::None | Annotation::Bson);
        let is_ordered =
            kind.order().is_some() && kind.physical != Physical::INT96 && kind.annotation != Annotation::Null;
        is_ordered && !is_blob && self.metadata.may_have_values(id) && self.metadata.obstacle(id).is_none()
    }

    fn no_statistics(&self) -> Option<Observation> {
        let lacks = |id: ChunkId| match self.metadata.bounds(id) {
            None => true,
            // Writers leave out the bounds of floats because of NaN.
            Some(_) if self.metadata.leaf(id.leaf).kind.is_float() => false,
            Some(bounds) => bounds.min.is_none() && !Trust::new(self.metadata, id.leaf).drops_long_bounds(&bounds),
        };
        let observation = self.about_missing_bounds(|chunks, bytes| Topic::NoStatistics { chunks, bytes }, lacks)?;
        let matters =
            self.metadata.groups() > 1 && self.reaches(observation.effect, Threshold { bytes: MIB, percent: 5 });
        Some(Observation { severity: warning_if(matters), ..observation })
    }

    fn bounds_too_long(&self) -> Option<Observation> {
        let lacks = |id: ChunkId| {
            self.metadata.bounds(id).is_some_and(|bounds| Trust::new(self.metadata, id.leaf).drops_long_bounds(&bounds))
        };
        self.about_missing_bounds(|chunks, bytes| Topic::BoundsTooLong { chunks, bytes }, lacks)
            .filter(|_| self.metadata.groups() > 1)
    }

    fn about_missing_bounds(
        &self,
        topic: fn(u64, u64) -> Topic,
        lacks: impl Fn(ChunkId) -> bool,
    ) -> Option<Observation> {
        let metadata = self.metadata;
        if metadata.file_size() < 32 * KIB || metadata.statistics_failure().is_some() {
            return None;
        }
        let lacks = |id: ChunkId| self.wants_bounds(id) && lacks(id);
        let columns = self.columns(|column| metadata.chunks_of(column.leaf).any(lacks));
        let chunks = sum(&columns, |column| metadata.chunks_of(column.leaf).filter(|id| lacks(*id)).count() as u64);
        let bytes = sum(&columns, |column| self.bytes_where(column, lacks));
        Observation::of_columns(topic(chunks, bytes), Severity::Note, bytes, &columns)
    }

    fn no_page_index(&self) -> Option<Observation> {
        let metadata = self.metadata;
        let unindexed = metadata.chunks().filter(|id| metadata.chunk(*id).offset_index_offset().is_none());
        let largest = unindexed.clone().map(|id| metadata.sizes([id]).stored).max()?;
        let topic = Topic::NoPageIndex { chunks: unindexed.clone().count() as u64, largest };
        // It wastes no space, so it ranks last.
        let effect = metadata.sizes(unindexed).stored / 100;
        (largest >= 256 * KIB)
            .then(|| Observation::of_file(topic, warning_if(largest >= 64 * MIB), effect, Place::RowGroup(0)))
    }
}
