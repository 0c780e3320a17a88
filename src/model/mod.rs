//! Plain data: summaries, tables, values, errors, requests and their answers.

mod append;
pub mod ask;
mod cells;
pub mod dataset;
mod encryption;
mod error;
mod escape;
mod export;
mod filter;
mod finding;
mod json;
mod location;
mod markdown;
mod needle;
mod origin;
mod preview;
mod profile;
mod protocol;
mod query;
mod recovery;
mod skipping;
mod spelling;
mod storage;
mod structure;
mod summary;
mod table;
mod typed;
pub mod units;
mod url;
mod verdict;
mod verification;
mod view;

pub(crate) use append::append;
pub use cells::{Cell, Cells, Kind, OwnedCell};
pub use encryption::{Encryption, Key, KeyState, Keys, WantedKey};
pub use error::{ErrorKind, InspectError};
pub use escape::{spell_bytes, text_or_bytes};
pub use export::{ColumnsExport, ExportFormat, ExportRequest, Formulas, ReportOptions, TableWriter, Written};
pub use filter::{Condition, Filter, Listing, MatchCount, Operator, Search, SortOrder};
pub use finding::{Finding, Severity};
pub use json::json_tree;
pub use location::{ChunkId, Location, Spot};
pub use markdown::markdown_text;
pub use needle::{Needle, folded};
pub use origin::{Differences, Origin, RowHome, TableFacts, TableFormat};
pub use preview::{Preview, PreviewRequest, RowWindow};
pub use profile::{Bin, Histogram, Profile, Remark, ValueCount};
pub use protocol::{Ask, Progress, Question, Role};
pub use query::Query;
pub use recovery::{Recovery, RecoveryEnd, Repair};
pub use skipping::{GroupSkipping, PageSkipping, SkipReason};
pub use spelling::Spelling;
pub use storage::{
    AxisRange, Cardinality, ChunkStorage, ColumnStorage, DictionaryUse, Distrust, PageList, PageStorage, PageType,
    Statistics,
};
pub use structure::{Curve, FooterNode, FooterPosition, Part, PartKind, Strip, Strips};
pub use summary::{Field, FieldId, Leaf, Summary};
pub use table::{Column, Format, IntoCell, RowWriter, Table, unique_names};
pub use typed::{join_list, quote, split_list, unquote};
pub use url::UrlSource;
pub use verdict::{Outcome, ReaderVerdict, Trouble, Verdict};
pub use verification::{
    Claimant, Coverage, End, Fault, FaultCounts, FaultKind, Figure, Gap, GapReason, Harm, Verification,
};
pub use view::{Block, Place, View};

/// The payload budget unless a host or the user allows more.
pub const DEFAULT_BUDGET: u64 = 32 << 20;
/// The largest budget that a 32-bit worker can honour.
pub const MAX_BUDGET: u64 = 2 << 30;
/// The page and its worker must agree on this.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
