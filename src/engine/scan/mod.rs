//! Streams of typed batches over a set of rows, and what consumes them: windows, exports, searches and tallies.

mod column;
mod export;
mod field;
mod plan;
mod predicate;
mod row_set;
mod rows;
mod scanner;
mod search;
mod stream;
mod tally;
mod window;

pub use column::ColumnReader;
pub use export::{export, export_columns, whole_value};
pub use plan::{PagePlan, SkipPlanner, usable};
pub use predicate::Predicate;
pub use row_set::RowSet;
pub use rows::RowReader;
pub use scanner::Scanner;
pub use search::find_row;
pub use stream::BatchStream;
pub use tally::Tally;
pub use window::{Window, read_window, window_rows};
