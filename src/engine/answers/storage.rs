//! Findings about size and speed.

use parquet::basic::CompressionCodec;

use super::findings::{Evidence, Rule, sum, warning_if};
use crate::engine::file::ChunkId;
use crate::engine::profile::Profile;
use crate::model::units::{bytes, count, counted, percent};
use crate::model::{Finding, Place, Severity};

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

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
    fix: "Turn the dictionary off if the values rarely repeat; otherwise raise its limit (dictionary_pagesize_limit) or write smaller row groups.",
};
const CODEC_GAINS_NOTHING: Rule = Rule {
    code: "codec_gains_nothing",
    title: "The codec gains nothing",
    consequence: "Writers and readers spend time on compression for no saving.",
    fix: "Try another encoding or Zstandard in the size trial. If the data is random or already compressed, store it uncompressed.",
};
const UNCOMPRESSED: Rule = Rule {
    code: "uncompressed",
    title: "Columns are not compressed",
    consequence: "Unless the data is random, the file is larger to store and to transfer than it need be.",
    fix: "Write with Zstandard or Snappy. The size trial measures the gain.",
};
const TINY_GROUPS: Rule = Rule {
    code: "tiny_row_groups",
    title: "Row groups are tiny",
    consequence: "Each chunk costs a read, a footer entry and a fresh dictionary, so scans are slow and compression is poor.",
    fix: "Buffer rows before writing, and aim for 100,000 to 1,000,000 rows in a group (row_group_size in pyarrow).",
};
const GIANT_GROUP: Rule = Rule {
    code: "giant_row_group",
    title: "A row group is very large",
    consequence: "Most engines split and skip work by row group, and some hold a whole chunk in memory.",
    fix: "Write groups of about 1,000,000 rows, or 128 MiB.",
};
const OVERSIZED_FOOTER: Rule = Rule {
    code: "oversized_footer",
    title: "The footer is oversized",
    consequence: "Every reader fetches and parses all of it before the first row, whichever columns it wants.",
    fix: "Write fewer, larger row groups, drop statistics of columns that are never filtered, and keep large values out of the key/value metadata.",
};
const NO_STATISTICS: Rule = Rule {
    code: "no_statistics",
    title: "Columns have no min and max",
    consequence: "A filter on these columns cannot skip a row group that lacks them.",
    fix: "Write statistics (write_statistics in pyarrow), at least for the columns that are filtered.",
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
            Self::uncompressed,
            Self::tiny_groups,
            Self::giant_group,
            Self::oversized_footer,
            Self::no_statistics,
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

    fn all_distinct(&self) -> Option<Finding> {
        let columns = self.columns(|column| column.is_all_distinct() && column.abandoned_chunks == 0);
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
        let columns = self.columns(|column| column.abandoned_chunks > 0);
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

    fn codec_gains_nothing(&self) -> Option<Finding> {
        // Bit-packed dictionary indices never compress, and that is no fault of the codec.
        let is_packed = |column: &Profile| column.dictionary_chunks > 0 && column.dictionary_state() == "healthy";
        let gains_nothing =
            |column: &Profile| column.stored >= column.raw - column.raw / 33 && column.stored >= 16 * KIB;
        let columns =
            self.columns(|column| gains_nothing(column) && !is_packed(column) && self.uncompressed_bytes(column) == 0);
        let (stored, raw) = (sum(&columns, |column| column.stored), sum(&columns, |column| column.raw));
        let evidence = format!("{} compress to {}.", bytes(raw), self.of_the_file(stored));
        let severity = warning_if(self.reaches(stored, 16 * MIB, 50));
        self.about_columns(&CODEC_GAINS_NOTHING, &columns, severity, stored / 10, evidence)
            .filter(|_| self.reaches(stored, 64 * KIB, 5))
    }

    fn uncompressed(&self) -> Option<Finding> {
        let columns = self.columns(|column| self.uncompressed_bytes(column) > 0);
        let effect = sum(&columns, |column| self.uncompressed_bytes(column));
        let evidence = format!("{} are stored without a codec.", self.of_the_file(effect));
        let severity = warning_if(self.reaches(effect, MIB, 10));
        self.about_columns(&UNCOMPRESSED, &columns, severity, effect / 2, evidence)
            .filter(|_| self.reaches(effect, 32 * KIB, 5))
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
        (groups >= 10 && rows < 10_000 && chunk < 128 * KIB)
            .then(|| TINY_GROUPS.about_file(severity, stored, Place::RowGroups, evidence))
    }

    fn giant_group(&self) -> Option<Finding> {
        let file = self.file;
        let sized = (0..file.groups()).map(|group| (file.sizes(file.chunks_in(group))[1], file.rows_in(group), group));
        let (raw, rows, group) =
            sized.filter(|(raw, rows, _)| *raw >= 512 * MIB || (*rows >= 10_000_000 && *raw >= 32 * MIB)).max()?;
        let evidence = format!("Group {group} holds {} and {} before compression.", counted(rows, "row"), bytes(raw));
        let severity = if raw >= 2048 * MIB { Severity::Problem } else { Severity::Warning };
        Some(GIANT_GROUP.about_file(severity, raw, Place::RowGroup(group), evidence))
    }

    fn oversized_footer(&self) -> Option<Finding> {
        let (file, footer) = (self.file, self.file.footer.bytes.len() as u64);
        let entries: usize = file.extras.entries.iter().map(|entry| entry.value.as_ref().map_or(0, Vec::len)).sum();
        let chunks = counted((file.groups() * self.profiles.len()) as u64, "chunk");
        let evidence = format!(
            "It takes {} for {chunks}; {} of that is key/value metadata.",
            self.of_the_file(footer),
            bytes(entries as u64)
        );
        let finding = OVERSIZED_FOOTER.about_file(warning_if(footer >= MIB), footer, Place::Footer, evidence);
        (footer >= 4 * MIB || self.reaches(footer, 64 * KIB, 10)).then_some(finding)
    }

    fn no_statistics(&self) -> Option<Finding> {
        let file = self.file;
        let lacks = |id: ChunkId| {
            let has_bounds = file
                .detailed(id)
                .statistics()
                .is_some_and(|found| found.min_bytes_opt().is_some() || found.nan_count_opt() > Some(0));
            !has_bounds && file.chunk(id).num_values() > 0 && file.present_values(id) != Some(0)
        };
        let can_have = |column: &Profile| {
            let kind = &file.schema.leaves[column.leaf].kind;
            kind.order().is_some() && kind.physical != parquet::basic::Type::INT96
        };
        let columns = self.columns(|column| can_have(column) && file.chunks_of(column.leaf).any(lacks));
        let chunks = sum(&columns, |column| file.chunks_of(column.leaf).filter(|id| lacks(*id)).count() as u64);
        let effect = sum(&columns, |column| self.bytes_where(column, lacks));
        let evidence =
            format!("They are missing from {}, {} in all.", counted(chunks, "chunk"), self.of_the_file(effect));
        let severity = warning_if(file.groups() > 1 && self.reaches(effect, MIB, 5));
        self.about_columns(&NO_STATISTICS, &columns, severity, effect, evidence)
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
