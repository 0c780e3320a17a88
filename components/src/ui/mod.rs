//! The pieces that panels are made of.

mod blocks;
mod cell_value;
mod chart;
mod controls;
mod detail;
mod disclosure;
mod feedback;
mod frame;
mod grid;
mod look;
mod order;
mod scalar;
mod sketch;
mod strips;
mod table;
mod table_export;
mod tabs;
mod tree;

pub use blocks::{blocks, job_view, query_view};
pub use controls::{Picking, button, choice, count_field, file_button, menu, text_field, window_fields};
pub use disclosure::disclosure;
pub use feedback::{alert, job_status, note, status_with_cancel};
pub use frame::{Scope, frame, fresh, region};
pub use grid::{ColumnAction, DataTools, GridMemory, Sort};
pub use look::{cell_look, named, visible};
pub use sketch::{distinct_words, null_share, rounded_distinct};
pub use table::{PreviewExtras, data_table, preview_table, remembered_table};
pub use table_export::{guard_notice, table_exports};
pub use tabs::tabs;
