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
mod media;
mod order;
mod plots;
mod rich;
mod scalar;
mod sketch;
mod strips;
mod table;
mod table_export;
mod tree;

pub use blocks::{blocks, fact_list, job_view, query_view};
pub use controls::{
    Picking, button, checkbox, choice, count_field, file_button, menu, secret_field, select, text_field, window_fields,
};
pub use disclosure::disclosure;
pub use feedback::{alert, job_status, note, status_with_cancel, tip};
pub use frame::{Scope, frame, fresh, region};
pub use grid::{ColumnAction, DataTools, Grid, GridMemory, Gutter, Head, Piece, Sheet, Sort, Spot, wanted_width};
pub use look::{cell_look, named, visible};
pub use media::picture_in;
pub use order::all_rows;
pub use rich::rich_value;
pub use sketch::{distinct_words, null_share, rounded_distinct};
pub use table::{data_table, remembered_table};
pub use table_export::{copied_text, file_exports, guard_notice, markdown_button, table_exports};
