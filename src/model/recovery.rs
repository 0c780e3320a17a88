//! What can be saved of a file without a usable footer.

use serde::{Deserialize, Serialize};

use super::units::{bytes, count, counted};

/// Why recovery gives no further rows. An offset is that of the first page that is left out for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RecoveryEnd {
    /// The file's own footer was found, so no row is lost.
    OwnFooter,
    /// Pages do not say which column they belong to.
    NeedsSchema,
    /// The file ends.
    Cut,
    /// What lies at this offset is no page, or cannot be decoded.
    Damaged(u64),
    /// The pages can be shared among the columns in more than one way.
    Ambiguous(u64),
    /// The pages are not those of this schema.
    Misfit(u64),
}

/// A whole Parquet file: the start of the original, and a new end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Repair {
    /// How many bytes of the original it starts with.
    pub kept_bytes: u64,
    /// The footer, its length and the closing marker.
    #[serde(with = "serde_bytes")]
    pub ending: Vec<u8>,
    /// Its rows.
    pub rows: u64,
    /// Its row groups.
    pub row_groups: u64,
}

/// What a walk through a file's pages has found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Recovery {
    /// The whole data pages.
    pub data_pages: u64,
    /// The whole dictionary pages.
    pub dictionary_pages: u64,
    /// The bytes of the original that the repair has no use for.
    pub left_over: u64,
    /// `None` if no row could be saved.
    pub repair: Option<Repair>,
    /// Why there are no more.
    pub end: RecoveryEnd,
}

impl Recovery {
    /// What was found, in sentences.
    pub fn account(&self) -> String {
        let found = match &self.repair {
            Some(repair) => {
                let (rows, groups) = (counted(repair.rows, "row"), counted(repair.row_groups, "row group"));
                format!("Found {rows} in {groups}, with {} left over.", bytes(self.left_over))
            }
            None => {
                let data = counted(self.data_pages, "whole data page");
                format!("Found {data} and {}, but no rows.", counted(self.dictionary_pages, "dictionary page"))
            }
        };
        let why = match self.end {
            RecoveryEnd::OwnFooter => "The file's own footer was found, so none of its rows is lost.".to_owned(),
            RecoveryEnd::NeedsSchema => {
                "Pages do not name their columns, so a healthy file of the same schema is needed.".to_owned()
            }
            RecoveryEnd::Cut if self.repair.is_none() => "The file ends before its first row group does.".to_owned(),
            RecoveryEnd::Cut => "How many rows followed is not known.".to_owned(),
            RecoveryEnd::Damaged(offset) => format!("What lies at byte {} cannot be decoded.", count(offset)),
            RecoveryEnd::Ambiguous(offset) => format!(
                "From byte {} on, the pages can be shared among the columns in more than one way, so they give no rows.",
                count(offset)
            ),
            RecoveryEnd::Misfit(offset) => {
                format!("From byte {} on, the pages do not fit the schema, so they give no rows.", count(offset))
            }
        };
        format!("{found} {why}")
    }
}
