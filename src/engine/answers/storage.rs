//! Findings about size and speed.

use parquet::basic::{CompressionCodec, Type as Physical};

use super::findings::{Evidence, Rule, sum, warning_if};
use crate::engine::file::ChunkId;
use crate::engine::profile::Profile;
use crate::engine::schema::Annotation;
use crate::model::units::{bytes, count, counted, percent};
use crate::model::{Finding, Place, Severity};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;
/// A good row group has about this many rows, or this many bytes before compression, whichever comes first.
const GOOD_GROUP_ROWS: u64 = 1_000_000;
const GOOD_GROUP_BYTES: u64 = 128 * MIB;
/// A codec is advised where it would leave less than the first share, and called useless above the second.
/// Between them nothing is said, so that no fix leads to its opposite.
const WORTH_COMPRESSING: f64 = 0.9;
const INCOMPRESSIBLE: f64 = 0.97;

const ALL_DISTINCT: Rule = Rule {
    code: "dictionary_all_distinct",
    title: "The dictionary saves nothing",
    consequence: "Nearly every value is stored once in the dictionary and again as an index, and a reader loads the whole dictionary for any row.",
    fix: "Turn the dictionary off for these columns (use_dictionary in pyarrow). The size trial tells which encoding does best instead.",
};
const ABANDONED: Rule = Rule {
    code: "dictionary_abandoned",
    title: "The dictionary was abandoned mid-chunk",
    consequence: "The dictionary outgrew its limit, so later pages are plain. The work on it is lost, and readers cannot use it to filter.",
    fix: "Turn the dictionary off for these columns (use_dictionary in pyarrow). The size trial tells which encoding does best instead.",
};
const CODEC_GAINS_NOTHING: Rule = Rule {
    code: "codec_gains_nothing",
    title: "The codec gains nothing",
    consequence: "Writers and readers spend time on compression for no saving.",
    fix: "Store these columns uncompressed: samples of them are random, or already compressed.",
};
const WEAK_CODEC: Rule = Rule {
    code: "weak_codec",
    title: "The codec gains nothing where Zstandard would",
    consequence: "Snappy and LZ4 only find repeats. These columns have few, but use some bytes far more than others.",
    fix: "Write these columns with Zstandard. The size trial measures the gain.",
};
const UNCOMPRESSED: Rule = Rule {
    code: "uncompressed",
    title: "Columns are not compressed",
    consequence: "Samples of them do compress, so the file is larger to store and to transfer than it need be.",
    fix: "Write these columns with Zstandard. The size trial measures the gain.",
};
const TINY_GROUPS: Rule = Rule {
    code: "tiny_row_groups",
    title: "Row groups are tiny",
    consequence: "Each chunk costs a read, a footer entry and a fresh dictionary, so scans are slow and compression is poor.",
    fix: "Buffer rows before writing.",
};
const GIANT_GROUP: Rule = Rule {
    code: "giant_row_group",
    title: "A row group is very large",
    consequence: "Most engines split and skip work by row group, and some hold a whole chunk in memory.",
    fix: "Write smaller row groups.",
};
const OVERSIZED_FOOTER: Rule = Rule {
    code: "oversized_footer",
    title: "The footer is oversized",
    consequence: "Every reader fetches and parses all of it before the first row, whichever columns it wants.",
    fix: "Write fewer, larger row groups.",
};
const NO_STATISTICS: Rule = Rule {
    code: "no_statistics",
    title: "Columns have no min and max",
    consequence: "A filter on these columns cannot skip a row group that lacks them.",
    fix: "Write statistics (write_statistics in pyarrow, stats=True in fastparquet), at least for the columns that are filtered.",
};
pub const SHORTEN_BOUNDS: &str =
    "If it is filtered by range, use a writer that shortens long bounds, such as DuckDB or arrow-rs.";
const BOUNDS_TOO_LONG: Rule = Rule {
    code: "bounds_too_long",
    title: "Text is too long for the writer to keep its min and max",
    consequence: "Statistics are on, but this writer leaves out bounds of over 4 KiB, so a filter on this text skips nothing.",
    fix: SHORTEN_BOUNDS,
};
const NO_PAGE_INDEX: Rule = Rule {
    code: "no_page_index",
    title: "There is no page index",
    consequence: "A reader that wants a few rows must read whole chunks or walk their pages.",
    fix: "Write the page index (write_page_index=True in pyarrow).",
};

impl Evidence<'_> {
    pub fn about_storage(&self) -> Vec<Option<Finding>> {
        let checks = [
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
        checks.iter().map(|check| check(self)).collect()
    }

    /// Whether `effect` is at least `floor` bytes, and at least `percent` of the file.
    fn reaches(&self, effect: u64, floor: u64, percent: u64) -> bool {
        effect >= floor && effect >= self.file.input().size / 100 * percent
    }

    fn of_the_file(&self, effect: u64) -> String {
        format!("{} ({} of the file)", bytes(effect), percent(effect, self.file.input().size))
    }

    /// The dictionary of a categorical column holds its categories and their order.
    fn may_drop_dictionary(&self, column: &Profile) -> bool {
        !self.categoricals.contains(&column.leaf)
    }

    fn all_distinct(&self) -> Option<Finding> {
        let columns = self.columns(|column| {
            column.is_all_distinct() && column.abandoned_chunks == 0 && self.may_drop_dictionary(column)
        });
        let index_share =
            |column: &Profile| 1.0 - column.dictionary_bytes as f64 / column.dictionary_chunk_bytes.max(1) as f64;
        let waste = sum(&columns, |column| (column.stored as f64 * index_share(column)) as u64);
        let (entries, values) =
            (count(sum(&columns, |column| column.entries)), count(sum(&columns, |column| column.dictionary_values)));
        let evidence =
            format!("{entries} entries serve {values} values. The indices take about {}.", self.of_the_file(waste));
        let severity = warning_if(self.reaches(waste, 256 * KIB, 5));
        self.about_columns(&ALL_DISTINCT, &columns, severity, waste, evidence)
            .filter(|_| self.reaches(waste, 4 * KIB, 1))
    }

    fn abandoned(&self) -> Option<Finding> {
        let columns = self.columns(|column| column.abandoned_chunks > 0 && self.may_drop_dictionary(column));
        let effect = sum(&columns, |column| column.stored / column.dictionary_chunks * column.abandoned_chunks);
        let (abandoned, all) =
            (count(sum(&columns, |column| column.abandoned_chunks)), sum(&columns, |column| column.dictionary_chunks));
        let evidence = format!(
            "{abandoned} of {} fell back to another encoding. They take about {}.",
            counted(all, "dictionary chunk"),
            self.of_the_file(effect)
        );
        let severity = warning_if(self.reaches(effect, 256 * KIB, 10));
        self.about_columns(&ABANDONED, &columns, severity, effect, evidence)
            .filter(|_| self.reaches(effect, 16 * KIB, 1))
    }

    fn bytes_where(&self, column: &Profile, is_concerned: impl Fn(ChunkId) -> bool) -> u64 {
        self.file.sizes(self.file.chunks_of(column.leaf).filter(|id| is_concerned(*id)))[0]
    }

    fn uncompressed_bytes(&self, column: &Profile) -> u64 {
        self.bytes_where(column, |id| self.file.codec(id) == Ok(CompressionCodec::UNCOMPRESSED))
    }

    fn is_worth_compressing(&self, column: &Profile) -> bool {
        self.compressibility.get(&column.leaf).is_some_and(|share| *share < WORTH_COMPRESSING)
    }

    fn codec_gains_nothing(&self) -> Option<Finding> {
        // Bit-packed dictionary indices never compress, and that is no fault of the codec.
        let is_packed = |column: &Profile| column.dictionary_chunks > 0 && column.dictionary_state() == "healthy";
        let is_random =
            |column: &Profile| self.compressibility.get(&column.leaf).is_some_and(|share| *share > INCOMPRESSIBLE);
        self.about_idle_codec(&CODEC_GAINS_NOTHING, |column| is_random(column) && !is_packed(column))
    }

    fn weak_codec(&self) -> Option<Finding> {
        use CompressionCodec::{LZ4, LZ4_RAW, SNAPPY};
        let only_finds_repeats = |id| matches!(self.file.codec(id), Ok(SNAPPY | LZ4 | LZ4_RAW));
        let is_weak = |column: &Profile| self.file.chunks_of(column.leaf).all(only_finds_repeats);
        self.about_idle_codec(&WEAK_CODEC, |column| self.is_worth_compressing(column) && is_weak(column))
    }

    fn about_idle_codec(&self, rule: &Rule, is_concerned: impl Fn(&Profile) -> bool) -> Option<Finding> {
        let columns = self.columns(|column| is_concerned(column) && self.uncompressed_bytes(column) == 0);
        let (stored, raw) = (sum(&columns, |column| column.stored), sum(&columns, |column| column.raw));
        let evidence = format!("{} compress to {}.", bytes(raw), self.of_the_file(stored));
        let severity = warning_if(self.reaches(stored, 16 * MIB, 50));
        self.about_columns(rule, &columns, severity, stored / 10, evidence)
            .filter(|_| self.reaches(stored, 64 * KIB, 5))
    }

    fn uncompressed(&self) -> Option<Finding> {
        let columns = self.columns(|column| self.uncompressed_bytes(column) > 0 && self.is_worth_compressing(column));
        let effect = sum(&columns, |column| self.uncompressed_bytes(column));
        let evidence = format!("{} are stored without a codec.", self.of_the_file(effect));
        let severity = warning_if(self.reaches(effect, MIB, 10));
        self.about_columns(&UNCOMPRESSED, &columns, severity, effect / 2, evidence)
            .filter(|_| self.reaches(effect, 32 * KIB, 5))
    }

    /// How many rows make a good group, by the group whose rows are largest. It is rounded down to one digit.
    fn good_group_rows(&self) -> u64 {
        let file = self.file;
        let fitting = |group| {
            let [_, raw] = file.sizes(file.chunks_in(group));
            (GOOD_GROUP_BYTES as f64 / raw as f64 * file.rows_in(group) as f64) as u64
        };
        let filled = (0..file.groups()).filter(|group| file.rows_in(*group) > 0);
        let rows = filled.map(fitting).fold(GOOD_GROUP_ROWS, u64::min).max(1);
        rows - rows % 10u64.pow(rows.ilog10())
    }

    /// Ends a fix with the size of group to write.
    fn with_group_size(&self, finding: Finding) -> Finding {
        let rows = self.good_group_rows();
        let fix = format!(
            "{} For rows of this size, aim for {} (row_group_size={rows} in pyarrow).",
            finding.fix,
            counted(rows, "row")
        );
        Finding { fix, ..finding }
    }

    fn tiny_groups(&self) -> Option<Finding> {
        let (file, groups) = (self.file, self.file.groups() as u64);
        let (rows, [stored, raw]) = (file.rows().checked_div(groups)?, file.sizes(file.chunks()));
        let chunk = raw.checked_div(groups * self.profiles.len() as u64)?;
        let evidence = format!(
            "{} hold {} each on average, and a chunk {} before compression.",
            counted(groups, "group"),
            counted(rows, "row"),
            bytes(chunk)
        );
        let severity = if groups >= 1000 { Severity::Problem } else { warning_if(groups >= 40) };
        // Few rows make a good group where they are wide or hold pictures.
        let is_tiny = rows < 10_000 && chunk < 128 * KIB && raw / groups < GOOD_GROUP_BYTES / 16;
        (groups >= 10 && is_tiny && self.good_group_rows() >= 10 * rows)
            .then(|| self.with_group_size(TINY_GROUPS.about_file(severity, stored, Place::RowGroups, evidence)))
    }

    fn giant_group(&self) -> Option<Finding> {
        let file = self.file;
        let sized = (0..file.groups()).map(|group| (file.sizes(file.chunks_in(group))[1], file.rows_in(group), group));
        let is_giant = |&(raw, rows, _): &(u64, u64, usize)| {
            (rows > 1 && raw >= 512 * MIB) || (rows >= 10_000_000 && raw >= 32 * MIB)
        };
        let (raw, rows, group) = sized.filter(is_giant).max()?;
        let evidence = format!("Group {group} holds {} and {} before compression.", counted(rows, "row"), bytes(raw));
        let severity = if raw >= 2048 * MIB { Severity::Problem } else { Severity::Warning };
        Some(self.with_group_size(GIANT_GROUP.about_file(severity, raw, Place::RowGroup(group), evidence)))
    }

    /// The fix is the one that would end it. A footer that is large only beside little data is let be.
    fn oversized_footer(&self) -> Option<Finding> {
        let (file, footer) = (self.file, self.file.footer.bytes.len() as u64);
        let entry_bytes = |is_wanted: fn(&[u8]) -> bool| {
            let entries = file.extras.entries.iter().filter(|entry| is_wanted(&entry.key));
            entries.map(|entry| entry.value.as_ref().map_or(0, Vec::len) as u64).sum::<u64>()
        };
        let entries = entry_bytes(|_| true);
        // These describe the columns, and cannot be left out without a loss.
        let other_entries =
            entry_bytes(|key| key != b"ARROW:schema" && key != b"pandas" && !key.starts_with(b"org.apache.spark"));
        let chunks = counted((file.groups() * self.profiles.len()) as u64, "chunk");
        let evidence = format!(
            "It takes {} for {chunks}; {} of that is key/value metadata.",
            self.of_the_file(footer),
            bytes(entries)
        );
        let finding = OVERSIZED_FOOTER.about_file(warning_if(footer >= MIB), footer, Place::Footer, evidence);
        if footer < 4 * MIB && !self.reaches(footer, 64 * KIB, 10) {
            return None;
        }
        let [data, _] = file.sizes(file.chunks());
        // With room to spare, since another writer makes another footer.
        let is_small = |footer: u64| footer < 32 * KIB || footer < (2 * MIB).min(data / 50);
        let good_groups = file.rows().div_ceil(self.good_group_rows()).min(file.groups() as u64);
        let of_groups = footer.saturating_sub(entries);
        let regrouped = of_groups / (file.groups() as u64).max(1) * good_groups;
        let fix = match () {
            () if is_small(regrouped + entries) => return Some(self.with_group_size(finding)),
            () if is_small(footer.saturating_sub(other_entries)) => {
                "Keep the large values out of the key/value metadata."
            }
            () if footer >= 4 * MIB => "Split the columns or the rows over several files.",
            () => return None,
        };
        Some(Finding { fix: fix.to_owned(), ..finding })
    }

    /// Whether a chunk has values to bound, in a type that is filtered by range. Plain bytes, such as pictures, are not.
    fn wants_bounds(&self, id: ChunkId) -> bool {
        let (file, kind) = (self.file, &self.file.schema.leaves[id.leaf].kind);
        let is_blob =
            kind.physical == Physical::BYTE_ARRAY && matches!(kind.annotation, Annotation::None | Annotation::Bson);
        let is_ordered =
            kind.order().is_some() && kind.physical != Physical::INT96 && kind.annotation != Annotation::Null;
        let has_values = file.chunk(id).num_values() > 0 && file.present_values(id) != Some(0);
        is_ordered && !is_blob && has_values && file.obstacle(id).is_none()
    }

    fn no_statistics(&self) -> Option<Finding> {
        let lacks = |id: ChunkId| match self.file.bounds(id) {
            None => true,
            // Writers leave out the bounds of floats because of NaN.
            Some(_) if self.file.schema.leaves[id.leaf].kind.is_float() => false,
            Some(bounds) => bounds.min.is_none() && !self.file.drops_long_bounds(id.leaf, &bounds),
        };
        self.about_missing_bounds(&NO_STATISTICS, self.file.groups() > 1, lacks)
    }

    fn bounds_too_long(&self) -> Option<Finding> {
        let lacks =
            |id: ChunkId| self.file.bounds(id).is_some_and(|bounds| self.file.drops_long_bounds(id.leaf, &bounds));
        self.about_missing_bounds(&BOUNDS_TOO_LONG, false, lacks).filter(|_| self.file.groups() > 1)
    }

    fn about_missing_bounds(&self, rule: &Rule, may_warn: bool, lacks: impl Fn(ChunkId) -> bool) -> Option<Finding> {
        let file = self.file;
        let lacks = |id: ChunkId| self.wants_bounds(id) && lacks(id);
        let columns = self.columns(|column| file.chunks_of(column.leaf).any(lacks));
        let chunks = sum(&columns, |column| file.chunks_of(column.leaf).filter(|id| lacks(*id)).count() as u64);
        let effect = sum(&columns, |column| self.bytes_where(column, lacks));
        let evidence =
            format!("They are missing from {}, {} in all.", counted(chunks, "chunk"), self.of_the_file(effect));
        let severity = warning_if(may_warn && self.reaches(effect, MIB, 5));
        self.about_columns(rule, &columns, severity, effect, evidence)
            .filter(|_| file.input().size >= 32 * KIB && file.detail().is_ok())
    }

    fn no_page_index(&self) -> Option<Finding> {
        let file = self.file;
        let unindexed = file.chunks().filter(|id| file.chunk(*id).offset_index_offset().is_none());
        let (largest, [stored, _]) =
            (unindexed.clone().map(|id| file.sizes([id])[0]).max()?, file.sizes(unindexed.clone()));
        let evidence = format!(
            "It is missing from {}, of which the largest takes {}.",
            counted(unindexed.count() as u64, "chunk"),
            bytes(largest)
        );
        (largest >= 256 * KIB).then(|| {
            NO_PAGE_INDEX.about_file(warning_if(largest >= 64 * MIB), stored / 100, Place::RowGroup(0), evidence)
        })
    }
}
