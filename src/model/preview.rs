use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FieldId, InspectError, Listing, Table, units};

/// Which rows to preview.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowWindow {
    first: u64,
    rows: u32,
}

impl RowWindow {
    /// The most rows in one preview.
    pub const MAX_ROWS: u32 = 1000;

    /// `rows` rows from the zero-based position `first`. Fails unless `rows` is 1 to 1,000.
    pub fn new(first: u64, rows: u64) -> Result<Self, InspectError> {
        match u32::try_from(rows) {
            Ok(rows @ 1..=Self::MAX_ROWS) => Ok(Self { first, rows }),
            _ => Err(InspectError::Invalid(format!("a preview holds 1 to 1,000 rows, not {}", units::count(rows)))),
        }
    }

    /// The zero-based position of the first row.
    pub fn first(self) -> u64 {
        self.first
    }

    /// The number of rows asked for. A window that passes the end gives fewer.
    pub fn rows(self) -> u64 {
        self.rows.into()
    }

    /// Its positions.
    pub fn range(self) -> std::ops::Range<u64> {
        self.first..self.first.saturating_add(self.rows())
    }

    /// A window of the same size that starts at `first`.
    pub fn at(self, first: u64) -> Self {
        Self { first, ..self }
    }
}

impl Default for RowWindow {
    fn default() -> Self {
        Self { first: 0, rows: 100 }
    }
}

/// The columns and rows to decode.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PreviewRequest {
    /// The columns, in the order to show.
    pub fields: Vec<FieldId>,
    /// The rows, counted among those of the listing.
    pub window: RowWindow,
    /// Which rows there are, and in which order.
    pub listing: Listing,
    /// Gives the window's matches as soon as it has one, and so maybe not all of them.
    pub takes_first_matches: bool,
    /// Columns that crashed an earlier worker, and are marked without being read again.
    pub crashed: Vec<(FieldId, InspectError)>,
}

impl PreviewRequest {
    /// Asks for these columns and rows of the file.
    pub fn new(fields: impl IntoIterator<Item = FieldId>, window: RowWindow) -> Self {
        Self {
            fields: fields.into_iter().collect(),
            window,
            listing: Listing::default(),
            takes_first_matches: false,
            crashed: Vec::new(),
        }
    }
}

/// Decoded rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// The field behind each column of the table.
    pub fields: Vec<FieldId>,
    /// The values. A column that failed holds its error.
    pub table: Arc<Table>,
    /// Sentences about values that are not shown as their type promises.
    pub warnings: Vec<String>,
}

impl Preview {
    /// The zero-based file position of the first row.
    pub fn first_row(&self) -> u64 {
        self.table.first_row.unwrap_or(0)
    }

    /// The errors of the columns that failed.
    pub fn failures(&self) -> impl Iterator<Item = &InspectError> {
        self.table.columns.iter().filter_map(|column| column.failure.as_ref())
    }
}
