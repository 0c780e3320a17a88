//! Words that several views share.

use crate::engine::format::{Metadata, ValueKind};
use crate::engine::value::{LABEL_CHARS, Order, Ordered};
use crate::model::units::join;
use crate::model::{Distrust, End, OwnedCell};

pub const NOT_RECORDED: &str = "Not recorded";
pub const REWRITE_BOUNDS: &str =
    "Write the file again with pyarrow, polars or DuckDB, which record bounds in the order of the type.";
pub const SHORTEN_BOUNDS: &str =
    "If it is filtered by range, use a writer that shortens long bounds, such as DuckDB or arrow-rs.";

pub fn yes_no(flag: bool) -> &'static str {
    if flag { "yes" } else { "no" }
}

pub fn end_words(end: End) -> &'static str {
    match end {
        End::Min => "minimum",
        End::Max => "maximum",
    }
}

/// A value for a sentence: text is in quotes, so that its spaces and commas can be seen.
pub fn quoted(kind: &ValueKind, value: &OwnedCell) -> String {
    match value.cell().brief(LABEL_CHARS) {
        text if kind.order() != Some(Order::Bytes) => text,
        text if text.is_empty() => "the empty string".to_owned(),
        text => format!("“{text}”"),
    }
}

pub fn paths(metadata: &Metadata, leaves: &[usize]) -> String {
    join(leaves.iter().map(|leaf| &metadata.leaf(*leaf).path))
}

/// The columns that the writer says a group is sorted by.
pub fn sort_columns(metadata: &Metadata, group: usize) -> Option<String> {
    let columns = Some(metadata.sorting_columns(group)).filter(|columns| !columns.is_empty())?;
    Some(join(columns.iter().map(|column| {
        let path = metadata.leaves().get(column.column_idx as usize).map_or("(no such column)", |leaf| &leaf.path);
        let direction = if column.descending { "descending" } else { "ascending" };
        format!("{path} {direction} (nulls {})", if column.nulls_first { "first" } else { "last" })
    })))
}

pub fn distrust_words(distrust: Distrust) -> &'static str {
    match distrust {
        Distrust::Inverted => "the minimum exceeds the maximum",
        Distrust::Unordered => "the type has no sort order",
        Distrust::UnknownOrder => "the column's sort order is unknown here",
        Distrust::UndeclaredOrder => "the file declares no column orders, which leaves these bounds undefined",
        Distrust::Int96 => "writers disagree on the order of INT96",
        Distrust::CorruptByOldJava => "parquet-mr before 1.8.0 wrote corrupt bounds for bytes",
        Distrust::UnnamedWriter => "the file names no writer, and early ones wrote corrupt bounds for bytes",
        Distrust::SignedByOldJava => "parquet-mr before 1.10.0 compared this type as signed",
        Distrust::SignedByOldCpp => "parquet-cpp before 1.3.0 compared this type as signed",
        Distrust::SignedAsDeprecated => {
            "the deprecated min and max were compared as signed, which is wrong for this type"
        }
        Distrust::DecimalByOldCpp => "parquet-cpp before 4.0.0 compared decimal bytes wrongly",
    }
}
