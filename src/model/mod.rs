//! Plain data: summaries, tables, values, errors, requests and replies.

mod cells;
pub mod dataset;
mod error;
mod escape;
mod export;
mod filter;
mod finding;
mod preview;
mod protocol;
mod structure;
mod summary;
mod table;
mod typed;
pub mod units;
mod view;

pub use cells::{Cell, Cells, Kind};
pub use error::{ErrorKind, InspectError};
pub use escape::spell_bytes;
pub use export::{ExportFormat, Formulas, TableWriter, Written};
pub use filter::{Condition, Operator};
pub use finding::{Finding, Severity};
pub use preview::{Preview, PreviewRequest, RowWindow};
pub use protocol::{ColumnsExport, ExportRequest, Origin, Progress, Query, Reply, ReportOptions, Request, UrlSource};
pub use structure::{Curve, FooterNode, FooterPosition, Part, PartKind, Strip, Strips};
pub use summary::{Field, FieldId, Leaf, Summary};
pub use table::{Column, ColumnOrigin, Format, IntoCell, RowWriter, Table, unique_names};
pub use typed::{join_list, split_list, unquote};
pub use view::{Block, Place, View};

/// The payload budget unless a host or the user allows more.
pub const DEFAULT_BUDGET: u64 = 32 << 20;
/// The largest budget that a 32-bit worker can honour.
pub const MAX_BUDGET: u64 = 2 << 30;
/// The page and its worker must agree on this.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
