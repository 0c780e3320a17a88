//! What the page asks of the worker, and what it gets back.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Cells, ColumnOrigin, Condition, ExportFormat, FieldId, Finding, FooterNode, FooterPosition, InspectError, Part,
    Preview, PreviewRequest, RowWindow, Summary, View, Written,
};

/// A file on a server, read with Range requests.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UrlSource {
    /// The address.
    pub url: String,
    /// Headers to send with every request.
    pub headers: Vec<(String, String)>,
    /// Whether a large file may be downloaded whole from a server that ignores Range.
    pub allow_whole_download: bool,
}

impl UrlSource {
    /// The file at `url`, which may be relative to the page.
    pub fn new(url: impl Into<String>) -> Self {
        Self { url: url.into(), headers: Vec::new(), allow_whole_download: false }
    }

    /// Adds a header, such as `Authorization`.
    pub fn with_header(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }
}

/// Where a file's bytes are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// In the Blob that travels with the request.
    Blob,
    /// On a server.
    Url(UrlSource),
}

/// A question about the open file whose answer is a [`View`]. Positions count from 0.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Query {
    /// The schema as a tree and as message text.
    Schema,
    /// The row groups.
    RowGroups,
    /// The chunks of one row group, or of all.
    Chunks(Option<usize>),
    /// The writer, version, sizes and key/value entries.
    Metadata,
    /// One key/value entry, decoded.
    Entry(usize),
    /// Cumulative byte share against cumulative row share.
    Distribution,
    /// The stored columns, ranked by size.
    Columns,
    /// One stored column across the row groups.
    Column(usize),
    /// The statistics, levels and pages of the chunk at a row group and leaf.
    Chunk(usize, usize),
    /// The dictionary of the chunk at a row group and leaf.
    Dictionary(usize, usize),
    /// What each bloom filter of a leaf says of a typed value.
    Probe(usize, String),
    /// How a field is stored at a row.
    Cell(FieldId, u64),
    /// Bytes by kind of part.
    LayoutTotals,
    /// The magic markers and the footer's length.
    Footer,
    /// What a reader may skip under these conditions.
    Skipping(Vec<Condition>),
    /// What each measured reader makes of the file.
    Readers,
    /// Reads and checks every page.
    Verify,
    /// Re-encodes samples to estimate the smallest file.
    SizeTrial,
}

/// Any number of rows to export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportRequest {
    /// The columns.
    pub fields: Vec<FieldId>,
    /// Zero-based row positions. A range that passes the end gives the remaining rows.
    pub rows: Range<u64>,
    /// The format.
    pub format: ExportFormat,
}

/// The whole values of a table that holds only the starts of some.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnsExport {
    /// Each column's name, and where its values are.
    pub columns: Vec<(String, ColumnOrigin)>,
    /// Zero-based row positions.
    pub rows: Range<u64>,
    /// The format.
    pub format: ExportFormat,
}

/// What the report holds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ReportOptions {
    /// The rows to include.
    pub preview: Option<PreviewRequest>,
    /// Leaves out rows, bounds and metadata values, for sharing.
    pub omit_values: bool,
}

/// One job for the worker.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    /// Opens a file in place of the last. Gives [`Reply::Summary`].
    Open {
        /// The file's name.
        name: String,
        /// Where its bytes are.
        origin: Origin,
        /// The payload budget.
        budget: u64,
    },
    /// Lets one value or page of the open file, or of the two that are compared, take this much.
    /// Gives [`Reply::Done`].
    Allow(u64),
    /// Gives [`Reply::Preview`].
    Preview(PreviewRequest),
    /// Gives [`Reply::View`].
    View(Query),
    /// Gives [`Reply::Findings`].
    Findings,
    /// The parts within these bytes. Gives [`Reply::Parts`].
    Layout(Range<u64>),
    /// The children of a footer node, or of the root. Gives [`Reply::FooterNodes`].
    FooterNodes(Option<FooterPosition>),
    /// The rows of one row group. Gives [`Reply::Rows`].
    GroupRows(usize),
    /// The first matching row from this position on. Gives [`Reply::Rows`], empty for none.
    FindRow(Vec<Condition>, u64),
    /// Gives [`Reply::Written`].
    Export(ExportRequest),
    /// Of the open file, or of the two that are compared. Gives [`Reply::Written`].
    ExportColumns(ColumnsExport),
    /// The whole value of a column at a row, likewise. Gives [`Reply::Value`].
    Value(ColumnOrigin, u64),
    /// Gives [`Reply::Written`].
    Report(ReportOptions),
    /// Summarizes the attached files, whose positions and paths these are. Gives [`Reply::Done`].
    AddParts(Vec<(usize, String)>),
    /// The dataset so far, given the paths that were set aside. Gives [`Reply::View`].
    Dataset(Vec<String>),
    /// Lists the attached file with the error that it brought a worker down with. Gives [`Reply::Done`].
    AddFailedPart(usize, String, InspectError),
    /// The differences between the two attached files, given their names and each one's budget. Gives [`Reply::View`].
    Compare([String; 2], u64),
    /// The same rows of the two attached files, side by side. Gives [`Reply::View`].
    CompareRows(RowWindow),
}

/// The result of a [`Request`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    /// There is nothing to tell.
    Done,
    /// The file is open.
    Summary(Arc<Summary>),
    /// Decoded rows.
    Preview(Arc<Preview>),
    /// One value.
    Value(Arc<Cells>),
    /// Something to show.
    View(Arc<View>),
    /// Findings, worst first.
    Findings(Arc<Vec<Finding>>),
    /// Stretches of bytes, in order.
    Parts(Vec<Part>),
    /// Nodes of the raw footer.
    FooterNodes(Vec<FooterNode>),
    /// Row positions.
    Rows(Range<u64>),
    /// The attached Blob is complete.
    Written(Written),
}

/// How far a long job has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// The work done, in any unit.
    pub done: u64,
    /// All the work, in the same unit; 0 while unknown.
    pub total: u64,
}
