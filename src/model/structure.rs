//! Data for the pictures and trees that a table cannot carry.

use serde::{Deserialize, Serialize};

use super::Place;

/// Cumulative shares, to be drawn beside the diagonal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// The accessible name.
    pub title: String,
    /// Percentages of x and y.
    pub points: Vec<[f64; 2]>,
    /// The chart as ECharts options, in JSON.
    pub options: String,
}

/// The range of values in one row group or page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strip {
    /// Such as `Group 3`.
    pub label: String,
    /// The bounds in words, or why there are none.
    pub description: String,
    /// Where the bounds lie, from 0 to 1.
    pub span: Option<[f32; 2]>,
    /// Whether a reader can skip it.
    pub is_skipped: bool,
    /// Where it leads.
    pub place: Place,
}

/// Value ranges on one axis.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strips {
    /// The accessible name.
    pub title: String,
    /// The values at the two ends of the axis.
    pub ends: [String; 2],
    /// The ranges, in file order.
    pub strips: Vec<Strip>,
    /// Where the values that were asked for lie, from 0 to 1.
    pub marks: Vec<f32>,
}

/// What a stretch of the file's bytes holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PartKind {
    /// The data pages of a column chunk.
    Data,
    /// A dictionary page.
    Dictionary,
    /// A column index or an offset index.
    Index,
    /// A bloom filter.
    Bloom,
    /// The footer, its length and the magic markers.
    Footer,
    /// Bytes that nothing refers to.
    Gap,
}

impl PartKind {
    /// Every kind, in legend order.
    pub const ALL: [Self; 6] = [Self::Data, Self::Dictionary, Self::Index, Self::Bloom, Self::Footer, Self::Gap];

    /// The words for it.
    pub fn label(self) -> &'static str {
        ["Data pages", "Dictionaries", "Page indexes", "Bloom filters", "Footer and markers", "Gaps"][self as usize]
    }
}

/// A stretch of the file's bytes. Parts too small to see are merged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// The offset of the first byte.
    pub start: u64,
    /// The offset after the last byte.
    pub end: u64,
    /// What most of it holds.
    pub kind: PartKind,
    /// What it is, in words.
    pub label: String,
    /// Where it leads; nowhere for gaps and merged parts.
    pub place: Option<Place>,
}

/// A struct or list in the raw footer, to ask for its children.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FooterPosition {
    /// Its offset in the footer.
    pub offset: usize,
    /// The name in `parquet.thrift` of the struct, or of the list's items.
    pub type_name: String,
    /// For a list, the first item to give.
    pub first_item: Option<usize>,
}

/// One field or item of the raw footer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FooterNode {
    /// Such as `3: num_rows` or `[0]`.
    pub label: String,
    /// The value, or the type and size of a container.
    pub value: String,
    /// Where its children are, if it has any.
    pub children: Option<FooterPosition>,
}
