//! Places in a file. Row groups, stored columns and data pages are numbered from 0.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

/// One stored column in one row group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ChunkId {
    /// The row group.
    pub group: usize,
    /// A position in [`Summary::leaves`](super::Summary::leaves).
    pub leaf: usize,
}

/// A column chunk, or one page of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spot {
    /// The whole chunk.
    Chunk(ChunkId),
    /// Its dictionary page.
    Dictionary(ChunkId),
    /// One of its data pages.
    Page(ChunkId, usize),
}

impl Spot {
    /// The chunk that it is, or is in.
    pub fn chunk(self) -> ChunkId {
        let (Self::Chunk(id) | Self::Dictionary(id) | Self::Page(id, _)) = self;
        id
    }
}

impl From<ChunkId> for Spot {
    fn from(id: ChunkId) -> Self {
        Self::Chunk(id)
    }
}

/// Where an error happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Location {
    /// In a chunk.
    Stored {
        /// The path of its stored column.
        path: String,
        /// Where in which chunk.
        spot: Spot,
    },
    /// In the column or field of this name.
    Column(String),
    /// In the file of this name, which is one of several.
    File(String),
    /// In the footer's statistics, without which all else can be read.
    Statistics,
}

impl Display for Location {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::Stored { path, spot } => {
                write!(out, "column “{path}”, row group {}", spot.chunk().group)?;
                match spot {
                    Spot::Chunk(_) => Ok(()),
                    Spot::Dictionary(_) => write!(out, ", dictionary page"),
                    Spot::Page(_, page) => write!(out, ", page {page}"),
                }
            }
            Self::Column(name) => write!(out, "column “{name}”"),
            Self::File(name) => write!(out, "in “{name}”"),
            Self::Statistics => write!(out, "statistics are left out"),
        }
    }
}
