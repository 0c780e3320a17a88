//! How the file is stored, level by level, as views for the page.

mod cell;
mod chart;
mod chunk;
mod columns;
mod dictionary;
mod encodings;
mod footer_tree;
mod groups;
mod layout;
mod levels;
mod metadata;
mod probe;
mod ranges;
mod schema;

pub use chart::curve;
pub use groups::cumulative_shares;
pub use layout::Extent;
pub use ranges::{Arrangement, Ranged, strips};

use super::file::ChunkId;
use super::{ParquetFile, Result, Task};
use crate::model::{Block, Query, View};

impl ParquetFile {
    /// Answers a question about the file. [`Query::SizeTrial`] has a method of its own, so that
    /// a program that never asks it links no encoder.
    pub async fn view(&self, query: &Query, task: &dyn Task) -> Result<View> {
        let chunk = |group, leaf| self.check(Some(group), Some(leaf)).map(|()| ChunkId { group, leaf });
        let column = |leaf| self.check(None, Some(leaf)).map(|()| leaf);
        match *query {
            Query::Schema => Ok(self.schema_view()),
            Query::RowGroups => Ok(self.groups_view()),
            Query::Chunks(group) => self.check(group, None).map(|()| self.chunks_view(group)),
            Query::Metadata => Ok(self.metadata_view()),
            Query::Entry(index) => self.entry_view(index),
            Query::Distribution => Ok(self.distribution_view()),
            Query::Columns => self.columns_view(task).await,
            Query::Column(leaf) => self.column_view(column(leaf)?, task).await,
            Query::Chunk(group, leaf) => self.chunk_view(chunk(group, leaf)?, task).await,
            Query::Dictionary(group, leaf) => self.dictionary_view(chunk(group, leaf)?, task).await,
            Query::Probe(leaf, ref typed) => self.probe_view(column(leaf)?, typed, task).await,
            Query::Cell(field, row) => self.cell_view(field, row).await,
            Query::LayoutTotals => self.layout_totals_view(task).await,
            Query::Footer => Ok(self.footer.view()),
            Query::Skipping(ref conditions) => self.skipping_view(conditions, task).await,
            Query::Readers => self.readers_view(task).await,
            Query::Verify => self.verify(task).await,
            Query::SizeTrial => {
                Err(crate::model::InspectError::Invalid("the size trial runs in a worker of its own".to_owned()))
            }
        }
    }

    /// Starts a view that shows statistics, with the reason if they could not be parsed.
    pub(crate) fn statistics_view(&self) -> View {
        let failure = self.detail().err().map(|error| error.clone().at(|| "statistics are left out".to_owned()));
        View { blocks: failure.map(Block::Failure).into_iter().collect() }
    }
}

const NOT_RECORDED: &str = "Not recorded";

fn yes_no(flag: bool) -> &'static str {
    if flag { "yes" } else { "no" }
}

/// Compressed ÷ uncompressed, to two places.
fn ratio(stored: u64, raw: u64) -> Option<f64> {
    (raw > 0).then(|| (100.0 * stored as f64 / raw as f64).round() / 100.0)
}
