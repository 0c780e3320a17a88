use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Cells, ChunkId, Curve, InspectError, Strips, Table};

/// Somewhere to go in the inspector. Leaves, groups and pages are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Place {
    /// The schema catalog.
    Schema,
    /// All stored columns.
    Columns,
    /// One stored column.
    Column(usize),
    /// All row groups.
    RowGroups,
    /// The chunks of one row group.
    RowGroup(usize),
    /// One column chunk.
    Chunk {
        /// Its row group.
        group: usize,
        /// Its stored column.
        leaf: usize,
    },
    /// The file's metadata.
    Metadata,
    /// One key/value entry.
    Entry(usize),
    /// The raw footer.
    Footer,
    /// The findings.
    Findings,
    /// What a filter could skip, with the inspector's conditions.
    Skipping,
    /// The profiles of all stored columns.
    Profiles,
    /// The profile of one stored column.
    Profile(usize),
    /// The preview, as it is.
    Preview,
    /// The preview, from this row of the file.
    Rows(u64),
    /// The preview, with a column that may not be selected yet.
    RowsOf {
        /// The stored column.
        leaf: usize,
        /// The row to start from.
        first: u64,
    },
    /// One file of a dataset, by its position among the chosen files.
    File(usize),
    /// One version of a table.
    Version(i64),
}

impl From<ChunkId> for Place {
    fn from(ChunkId { group, leaf }: ChunkId) -> Self {
        Self::Chunk { group, leaf }
    }
}

/// One element of a [`View`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Block {
    /// The title of what follows.
    Heading(String),
    /// The answer, in a sentence.
    Verdict(String),
    /// A paragraph.
    Text(String),
    /// A caveat, in small print.
    Hint(String),
    /// Why a part of the view is missing.
    Failure(InspectError),
    /// Labelled figures.
    Facts(Vec<(String, String)>),
    /// A table.
    Table(Arc<Table>),
    /// Value ranges.
    Strips(Strips),
    /// A chart of cumulative shares.
    Curve(Curve),
    /// A title, and text to copy.
    Code(String, String),
    /// One nested value.
    Tree(Cells),
    /// A view with a name, which is a region of the page.
    Region(String, View),
}

/// The engine's answer to a question, ready to show.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The elements, from top to bottom.
    pub blocks: Vec<Block>,
}

impl From<Table> for View {
    fn from(table: Table) -> Self {
        Self { blocks: vec![Block::Table(Arc::new(table))] }
    }
}

impl View {
    /// Adds any block.
    pub fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    /// Adds a [`Block::Heading`].
    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    /// Adds a [`Block::Verdict`].
    pub fn verdict(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Verdict(text.into()))
    }

    /// Adds a [`Block::Text`].
    pub fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Text(text.into()))
    }

    /// Adds a [`Block::Hint`].
    pub fn hint(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Hint(text.into()))
    }

    /// Adds a [`Block::Table`].
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(Arc::new(table)))
    }

    /// Adds a [`Block::Facts`].
    pub fn facts<'a>(&mut self, facts: impl IntoIterator<Item = (&'a str, String)>) -> &mut Self {
        self.push(Block::Facts(facts.into_iter().map(|(label, value)| (label.to_owned(), value)).collect()))
    }

    /// The table with this title, in any region.
    pub fn find_table(&self, title: &str) -> Option<&Table> {
        self.blocks.iter().find_map(|block| match block {
            Block::Table(table) if table.title == title => Some(&**table),
            Block::Region(_, view) => view.find_table(title),
            _ => None,
        })
    }
}
