//! The requests that a worker answers, each with the type of its answer.
//!
//! Those that are a [`Question`] can be put to an inspector's `ask`. Positions count from 0.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{
    Ask, ChunkId, ChunkStorage, ColumnStorage, ColumnsExport, Condition, ExportRequest, FieldId, Filter, Finding,
    FooterNode, FooterPosition, GroupSkipping, InspectError, Keys, Listing, MatchCount, OwnedCell, PageList, Part,
    Preview, PreviewRequest, Profile, Query, Question, ReaderVerdict, Recovery, ReportOptions, Role, RowHome,
    RowWindow, Summary, Verification, View, Written,
};

/// Pairs each request with its answer, under one role.
macro_rules! answers {
    (Question: $($request:ident => $answer:ty,)+) => {
        answers!(Asks: $($request => $answer,)+);
        $(impl Question for $request {})+
    };
    ($role:ident: $($request:ident => $answer:ty,)+) => {$(
        impl Ask for $request {
            type Answer = $answer;
            const NAME: &'static str = stringify!($request);
            const ROLE: Role = Role::$role;
        }
    )+};
}

answers! { Question:
    Columns => Vec<ColumnStorage>,
    Chunks => Vec<ChunkStorage>,
    Pages => PageList,
    Skipping => Vec<GroupSkipping>,
    Readers => Vec<ReaderVerdict>,
    Verify => Verification,
    Findings => Vec<Finding>,
    Layout => Vec<Part>,
    FooterNodes => Vec<FooterNode>,
    GroupRows => Range<u64>,
    CheckConditions => (),
    CountMatches => MatchCount,
    CountFurther => MatchCount,
    Positions => Vec<u64>,
    WholeValue => OwnedCell,
    HomeOf => RowHome,
}

answers! { Opens:
    Open => Summary,
    OpenWithKeys => Summary,
    OpenTable => Summary,
    OpenDifferences => Summary,
    OpenDataset => Vec<PartName>,
    Compare => Overview,
}

answers! { Prepares:
    Allow => (),
    AddParts => (),
    AddFailedPart => (),
}

answers! { Asks:
    Query => View,
    ExportRequest => Written,
    ColumnsExport => Written,
    PlainPreview => Preview,
    ProfileOf => Profile,
    TrySizes => View,
    Recover => Recovery,
    DatasetView => View,
    TableSchema => View,
    Versions => Vec<(i64, String)>,
    SuggestKey => Option<String>,
    WhyLarger => View,
}

impl Ask for PreviewRequest {
    type Answer = Preview;
    const NAME: &'static str = "Preview";

    fn leave_out(&mut self, field: FieldId, crash: &InspectError) -> bool {
        let is_news = self.crashed.iter().all(|(known, _)| *known != field);
        self.crashed.extend(is_news.then(|| (field, crash.clone())));
        is_news
    }
}

impl Question for PreviewRequest {}

impl Ask for ReportOptions {
    type Answer = Written;
    const NAME: &'static str = "Report";

    fn leave_out(&mut self, field: FieldId, crash: &InspectError) -> bool {
        self.preview.as_mut().is_some_and(|preview| preview.leave_out(field, crash))
    }
}

/// How each stored column is stored, largest first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Columns;

/// The chunks of one row group, or of all.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chunks(pub Option<usize>);

/// The pages of one chunk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pages(pub ChunkId);

/// What a reader may skip of each row group under these conditions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipping(pub Vec<Condition>);

/// What each measured reader makes of the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Readers;

/// Reads and checks every page.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verify;

/// What is worth changing in the file, worst first, and any damage that was met in reading it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings;

/// The parts within these bytes, in order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout(pub Range<u64>);

/// The children of a node of the raw footer, or of its root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FooterNodes(pub Option<FooterPosition>);

/// The rows of one row group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GroupRows(pub usize);

/// Fails, with a sentence, if a condition does not fit its column. It reads nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckConditions(pub Vec<Condition>);

/// How many rows meet a filter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountMatches(pub Filter);

/// As [`CountMatches`], but it gives what is known after one more short step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CountFurther(pub Filter);

/// Where the rows of a window are in the file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Positions(pub Listing, pub RowWindow);

/// A preview with no filter and no order, which takes far less code. A worker reads any such preview as this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlainPreview(pub PreviewRequest);

/// What the values of one stored column are like. It has a worker of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ProfileOf {
    /// A position in [`Summary::leaves`].
    pub leaf: usize,
    /// The rows to look at.
    pub filter: Filter,
    /// Whether somebody waits for it. If not, it takes only one core, and leaves the others to the grid.
    pub is_awaited: bool,
}

/// A value of which a table holds only the start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WholeValue {
    /// Its column.
    pub origin: FieldId,
    /// Its row in the file.
    pub row: u64,
}

/// Opens the attached file in place of the last.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Open {
    /// The file's name.
    pub name: String,
    /// The payload budget.
    pub budget: u64,
}

/// As [`Open`], for a file that may be encrypted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenWithKeys(pub Open, pub Keys);

/// Lets one value or page of the open file or table take this many bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allow(pub u64);

/// The size trial, which has a worker of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrySizes;

/// Walks the attached file, which has no usable footer. A second is a healthy file of the same schema.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recover;

/// One file of a dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PartName {
    /// Its position among the chosen files.
    pub position: usize,
    /// Its path inside the dataset's folder.
    pub path: String,
}

/// Adds the attached files to the dataset.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddParts(pub Vec<PartName>);

/// Lists the attached file, unread, with the error that it brought a worker down with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AddFailedPart(pub PartName, pub InspectError);

/// The dataset so far.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DatasetView;

/// A file or a folder. Its files are attached in the order of their paths here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chosen {
    /// Its name.
    pub name: String,
    /// Of its files, counted from the folder.
    pub paths: Vec<String>,
    /// If not, it is one file.
    pub is_folder: bool,
    /// Of a Delta or Iceberg table: a version or a snapshot id. `None` for the latest.
    pub version: Option<i64>,
}

impl Chosen {
    /// One file.
    pub fn file(name: String) -> Self {
        Self { paths: vec![name.clone()], name, is_folder: false, version: None }
    }

    /// A folder, as it is now.
    pub fn folder(name: String, paths: Vec<String>) -> Self {
        Self { name, paths, is_folder: true, version: None }
    }

    /// Its name, with its version.
    pub fn title(&self) -> String {
        self.version.map_or_else(|| self.name.clone(), |version| format!("{} at {version}", self.name))
    }
}

/// Opens the attached folder as one table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenTable {
    /// The folder.
    pub folder: Chosen,
    /// The payload budget.
    pub budget: u64,
}

/// The columns of the open table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableSchema;

/// The file that holds a row of the open table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HomeOf(pub u64);

/// The versions of the attached folder that can be opened, the latest first, each with a line for a menu.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Versions(pub Chosen);

/// Starts a dataset of the attached folder, and tells which files to add to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenDataset(pub Chosen);

/// Opens two attached files or folders.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Compare {
    /// The first and the second.
    pub sides: [Chosen; 2],
    /// The payload budget of both together.
    pub budget: u64,
}

/// What is known of two files or tables before their rows are read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    /// How their footers, or their schemas and totals, differ.
    pub view: View,
    /// The columns that can be part of a key.
    pub key_choices: Vec<String>,
    /// The bytes of both.
    pub size: u64,
}

/// A column that is unique in both that are compared, if one is found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuggestKey;

/// The causes of the difference in size between the two that are compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WhyLarger;

/// Compares all rows of two attached files or folders, and opens those that differ as a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenDifferences {
    /// The two.
    pub compare: Compare,
    /// The columns to match rows by. With none, they are matched by all their values.
    pub key: Vec<String>,
    /// How many bytes one value or page may take.
    pub allowance: u64,
}
