//! Streams of rows and values, in batches sized by bytes: windows, exports and tallies.

mod column;
mod export;
mod field;
mod rows;
mod tally;
mod window;

pub use column::ColumnReader;
pub use export::export_columns;
pub use rows::RowReader;
pub use tally::{Scanner, Tally};
