//! What a grid shows. Its rows need not all be there.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use futures::future::LocalBoxFuture;
use gloo_file::ObjectUrl;
use parquet_inspector::model::{Cell, Column, Format, Table};
use send_wrapper::SendWrapper;

use super::cells::is_numeric;
use crate::client::Ending;
use crate::state::Run;
use crate::ui::media::{object_url, picture_in};

/// Its methods are tracked, so the grid follows what they read.
pub trait Sheet: Send + Sync {
    fn heads(&self) -> Arc<[Head]>;

    /// What the values of each column would need, in pixels.
    fn wanted_widths(&self) -> Vec<i32>;

    fn rows(&self) -> u64;

    fn gutter(&self) -> Gutter;

    /// `None` for a cell that has not been read.
    fn spot(&self, row: u64, column: usize) -> Option<Spot>;

    /// These cells for a spreadsheet, after a line of headers.
    fn tabbed_text(&self, rows: Range<u64>, columns: Range<usize>, job: Run)
    -> LocalBoxFuture<'static, Ending<String>>;

    /// Where a row is in the file, if that is known.
    fn position(&self, row: u64) -> Option<u64> {
        self.spot(row, 0)?.position()
    }

    fn is_tree(&self) -> bool {
        false
    }

    /// How many of the first columns stay in view.
    fn pinned(&self) -> usize {
        0
    }

    fn has_pictures(&self) -> bool {
        false
    }
}

#[derive(Clone, PartialEq)]
pub struct Head {
    pub name: String,
    pub type_label: String,
    pub is_numeric: bool,
}

impl Head {
    pub fn of(column: &Column) -> Self {
        Self { name: column.name.clone(), type_label: column.type_label.clone(), is_numeric: is_numeric(column) }
    }
}

/// The column that stays at the left.
#[derive(Clone, Copy, PartialEq)]
pub enum Gutter {
    None,
    /// Links to the rows of the file that each row is about.
    Jumps,
    /// Positions in a file, up to this one.
    Positions(u64),
}

/// Some rows that are held, and the addresses of their pictures, which last as long as they do.
pub struct Piece {
    pub table: Arc<Table>,
    pictures: Mutex<HashMap<(usize, usize), SendWrapper<ObjectUrl>>>,
}

impl Piece {
    pub fn new(table: Arc<Table>) -> Self {
        Self { table, pictures: Mutex::default() }
    }
}

/// One cell of a piece.
#[derive(Clone)]
pub struct Spot {
    pub piece: Arc<Piece>,
    pub row: usize,
    pub column: usize,
}

impl Spot {
    pub fn column(&self) -> &Column {
        &self.piece.table.columns[self.column]
    }

    pub fn cell(&self) -> Cell<'_> {
        self.column().cells.get(self.row)
    }

    pub fn position(&self) -> Option<u64> {
        self.piece.table.position(self.row)
    }

    pub fn picture_url(&self) -> Option<String> {
        let picture = picture_in(self.cell()).filter(|_| self.column().format == Format::Data)?;
        let mut urls = self.piece.pictures.lock().ok()?;
        Some(urls.entry((self.row, self.column)).or_insert_with(|| object_url(picture)).to_string())
    }
}
