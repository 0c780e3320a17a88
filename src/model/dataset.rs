//! Which files of a folder are data.

/// The most Parquet files in one dataset.
pub const MAX_FILES: usize = 20_000;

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
                && (name.contains(".metadata.json") || name.ends_with(".avro") || name == "version-hint.text") =>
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
        ["_delta_log", "Iceberg metadata", "_SUCCESS", ".crc", "_metadata", "hidden"][self as usize]
    }
}
