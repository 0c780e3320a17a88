//! The fixed words of each kind of finding.

use crate::engine::present::words::{REWRITE_BOUNDS, SHORTEN_BOUNDS};
use crate::model::Finding;

pub struct Rule {
    pub code: &'static str,
    pub title: &'static str,
    pub consequence: &'static str,
    pub fix: &'static str,
}

pub const ALL_DISTINCT: Rule = Rule {
    code: "dictionary_all_distinct",
    title: "The dictionary saves nothing",
    consequence: "Nearly every value is stored once in the dictionary and again as an index, and a reader loads the whole dictionary for any row.",
    fix: "Turn the dictionary off for these columns (use_dictionary in pyarrow). The size trial tells which encoding does best instead.",
};
pub const ABANDONED: Rule = Rule {
    code: "dictionary_abandoned",
    title: "The dictionary was abandoned mid-chunk",
    consequence: "The dictionary outgrew its limit, so later pages are plain. The work on it is lost, and readers cannot use it to filter.",
    fix: "Turn the dictionary off for these columns (use_dictionary in pyarrow). The size trial tells which encoding does best instead.",
};
pub const CODEC_GAINS_NOTHING: Rule = Rule {
    code: "codec_gains_nothing",
    title: "The codec gains nothing",
    consequence: "Writers and readers spend time on compression for no saving.",
    fix: "Store these columns uncompressed: samples of them are random, or already compressed.",
};
pub const WEAK_CODEC: Rule = Rule {
    code: "weak_codec",
    title: "The codec gains nothing where Zstandard would",
    consequence: "Snappy and LZ4 only find repeats. These columns have few, but use some bytes far more than others.",
    fix: "Write these columns with Zstandard. The size trial measures the gain.",
};
pub const UNCOMPRESSED: Rule = Rule {
    code: "uncompressed",
    title: "Columns are not compressed",
    consequence: "Samples of them do compress, so the file is larger to store and to transfer than it need be.",
    fix: "Write these columns with Zstandard. The size trial measures the gain.",
};
pub const TINY_GROUPS: Rule = Rule {
    code: "tiny_row_groups",
    title: "Row groups are tiny",
    consequence: "Each chunk costs a read, a footer entry and a fresh dictionary, so scans are slow and compression is poor.",
    fix: "Buffer rows before writing.",
};
pub const GIANT_GROUP: Rule = Rule {
    code: "giant_row_group",
    title: "A row group is very large",
    consequence: "Most engines split and skip work by row group, and some hold a whole chunk in memory.",
    fix: "Write smaller row groups.",
};
pub const OVERSIZED_FOOTER: Rule = Rule {
    code: "oversized_footer",
    title: "The footer is oversized",
    consequence: "Every reader fetches and parses all of it before the first row, whichever columns it wants.",
    fix: "Write fewer, larger row groups.",
};
pub const NO_STATISTICS: Rule = Rule {
    code: "no_statistics",
    title: "Columns have no min and max",
    consequence: "A filter on these columns cannot skip a row group that lacks them.",
    fix: "Write statistics (write_statistics in pyarrow, stats=True in fastparquet), at least for the columns that are filtered.",
};
pub const BOUNDS_TOO_LONG: Rule = Rule {
    code: "bounds_too_long",
    title: "Text is too long for the writer to keep its min and max",
    consequence: "Statistics are on, but this writer leaves out bounds of over 4 KiB, so a filter on this text skips nothing.",
    fix: SHORTEN_BOUNDS,
};
pub const NO_PAGE_INDEX: Rule = Rule {
    code: "no_page_index",
    title: "There is no page index",
    consequence: "A reader that wants a few rows must read whole chunks or walk their pages.",
    fix: "Write the page index (write_page_index=True in pyarrow).",
};
pub const INCONSISTENT: Rule = Rule {
    code: "inconsistent_footer",
    title: "The footer disagrees with itself",
    consequence: "Readers may fail, or return different row counts.",
    fix: "Verify the file, and write it again from its source.",
};
pub const UNTRUSTED: Rule = Rule {
    code: "untrusted_statistics",
    title: "Statistics cannot be trusted",
    consequence: "Careful readers ignore these bounds and skip nothing; careless ones may drop matching rows.",
    fix: REWRITE_BOUNDS,
};
pub const INT96: Rule = Rule {
    code: "int96",
    title: "Timestamps use the deprecated INT96",
    consequence: "They carry no time zone and no usable statistics, and pyarrow and polars misread years outside 1678 to 2261.",
    fix: "Write INT64 timestamps (in Spark, set spark.sql.parquet.outputTimestampType to TIMESTAMP_MICROS). Spark's own files are best rewritten by Spark, which knows their calendar.",
};
pub const LEGACY_CALENDAR: Rule = Rule {
    code: "legacy_calendar",
    title: "Dates use Spark's legacy calendar",
    consequence: "Spark shifts dates before 1582-10-15 and timestamps before 1900 when it reads them. Other readers, and this one, show them as stored, up to days apart.",
    fix: "Read the file with Spark, and write it with spark.sql.parquet.datetimeRebaseModeInWrite and int96RebaseModeInWrite set to CORRECTED.",
};
pub const NAMES_COLLIDE: Rule = Rule {
    code: "names_collide",
    title: "Column names collide",
    consequence: "Readers refuse the file, rename a column or drop one. Spark and DuckDB ignore case.",
    fix: "Rename the columns so that they differ by more than case or a dot.",
};
pub const IDENTIFIER_AS_FLOAT: Rule = Rule {
    code: "identifier_as_float",
    title: "An identifier seems to be stored as a float",
    consequence: "A DOUBLE rounds integers above 2^53 and a FLOAT above 2^24, so different identifiers can become one. pandas does this to integers with nulls.",
    fix: "Write them from their source as INT64 or text (in pandas, as the nullable Int64).",
};
pub const DAMAGED_PAGES: Rule = Rule {
    code: Finding::DAMAGED_PAGES,
    title: "Pages are damaged",
    consequence: "Their values are lost. A reader may fail on them, or give wrong ones.",
    fix: "Verify the file to see how much is lost, and copy or write it again from its source.",
};
