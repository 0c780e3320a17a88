//! All Parquet logic. It knows nothing of the browser, and is tested natively.
//!
//! ```no_run
//! use parquet_inspector::engine::ParquetFile;
//! use parquet_inspector::model::{DEFAULT_BUDGET, PreviewRequest, RowWindow};
//!
//! # async fn first_rows() -> Result<(), Box<dyn std::error::Error>> {
//! let file = ParquetFile::open("orders", std::fs::File::open("orders.parquet")?, DEFAULT_BUDGET).await?;
//! let request = PreviewRequest::new(file.summary().eligible_columns(), RowWindow::default());
//! println!("{}", file.preview(&request).await?.table.to_json());
//! # Ok(())
//! # }
//! ```

mod analysis;
mod decode;
mod file;
mod format;
mod io;
mod keys;
mod pages;
mod present;
mod records;
mod recovery;
mod scan;
mod session;
mod table;
mod tables;
mod value;

#[cfg(feature = "worker")]
pub(crate) use analysis::{FirstLook, SecondLook};
pub use file::ParquetFile;
pub use io::{Brought, Collector, Course, Crew, Source, Task, field_being_read};
pub use records::Records;
pub use recovery::{Repaired, recover};
#[cfg(feature = "worker")]
pub(crate) use scan::{Errand, FindMatches, FirstRows, ReadFields, WriteRows};
#[cfg(feature = "worker")]
pub(crate) use session::nothing_open;
pub use session::{Context, Respond, Session};
pub use tables::{Files, Pair, ParquetTable};
pub use value::{ZoneRules, fixed_offset, use_zone_rules};

/// The result of anything that reads a file.
pub type Result<T, E = crate::model::InspectError> = std::result::Result<T, E>;
