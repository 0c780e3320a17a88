//! Which files of a folder are data.

use super::{InspectError, units};

/// The most Parquet files in one dataset.
pub const MAX_FILES: usize = 20_000;

/// Fails past [`MAX_FILES`].
pub fn check_file_count(data_files: usize) -> Result<(), InspectError> {
    if data_files <= MAX_FILES {
        return Ok(());
    }
    let found = format!("the dataset has {} or more data files", units::count(data_files as u64));
    Err(InspectError::OverLimit { found, limit: units::counted(MAX_FILES as u64, "file") })
}

/// Whether a file that could not be opened was never meant as a part: it is no Parquet, and its suffix says so.
pub fn is_other_kind(path: &str, error: &InspectError) -> bool {
    let suffix = path.rsplit_once('.').map(|(_, suffix)| suffix.to_lowercase());
    let is_other = |suffix: String| {
        suffix.chars().all(|letter| letter.is_ascii_alphabetic())
            && !["parquet", "parq", "pq", "pqt", "snappy"].contains(&&*suffix)
    };
    matches!(error, InspectError::NotParquet(_)) && suffix.is_some_and(is_other)
}

/// Why a file is not part of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aside {
    /// Under `_delta_log`.
    DeltaLog,
    /// Iceberg's manifests and table metadata.
    IcebergLog,
    /// `_SUCCESS`.
    Success,
    /// Hadoop's `.crc` files.
    Checksum,
    /// `_metadata` and `_common_metadata`.
    Summary,
    /// Any other name that starts with a dot or an underscore.
    Hidden,
    /// One that was found to be [of another kind](is_other_kind).
    NotParquet,
}

impl Aside {
    /// Why to set aside the file at this path within the dataset's folder; `None` for data.
    pub fn of(path: &str) -> Option<Self> {
        let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
        let is_under = |folder| folders.split('/').any(|part| part == folder);
        // As in Spark, a partition folder may start with an underscore.
        let is_hidden = |part: &str| part.starts_with('.') || (part.starts_with('_') && !part.contains('='));
        Some(match name {
            _ if name.ends_with(".crc") => Self::Checksum,
            _ if is_under("_delta_log") => Self::DeltaLog,
            _ if is_under("metadata")
                && (name.contains(".metadata.json")
                    || [".avro", ".stats"].iter().any(|end| name.ends_with(end))
                    || name == "version-hint.text") =>
            {
                Self::IcebergLog
            }
            "_SUCCESS" => Self::Success,
            "_metadata" | "_common_metadata" => Self::Summary,
            _ if path.split('/').any(is_hidden) => Self::Hidden,
            _ => return None,
        })
    }

    /// The words for such files.
    pub fn label(self) -> &'static str {
        ["_delta_log", "Iceberg metadata", "_SUCCESS", ".crc", "_metadata", "hidden", "not Parquet"][self as usize]
    }
}
