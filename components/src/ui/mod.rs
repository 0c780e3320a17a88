//! The pieces that panels are made of.

mod blocks;
mod chart;
mod controls;
mod detail;
mod feedback;
mod frame;
mod grid;
mod strips;
mod table;
mod table_export;
mod tabs;
mod tree;

pub use blocks::{blocks, job_result, job_view, query_view};
pub use controls::{button, choice, count_field, file_button, text_field, window_fields};
pub use feedback::{alert, job_status, note};
pub use frame::{Scope, frame, fresh, region};
pub use grid::GridMemory;
pub use table::data_table;
pub use table_export::{guard_notice, table_exports};
pub use tabs::tabs;
pub use tree::disclosure;

/// A column's name, or words for the empty one.
pub fn named(name: &str) -> &str {
    if name.is_empty() { "(empty name)" } else { name }
}
