//! How one cell looks.

use parquet_inspector::model::{Column, Format, Kind};

use crate::ui::look::{cell_look, visible};

pub const SHOWN_CHARS: usize = 160;

pub fn is_numeric(column: &Column) -> bool {
    let first = (0..column.cells.len().min(200)).map(|row| column.cells.get(row)).find(|cell| !cell.is_null());
    matches!(column.format, Format::Count | Format::Size | Format::Share)
        || first.is_some_and(|cell| cell.is_number() || cell.kind() == Kind::NotFinite)
}

pub struct Look {
    pub cell_class: String,
    pub text_class: &'static str,
    pub text: String,
    /// The exact figure behind a rounded one, or text that may not fit.
    pub tooltip: Option<String>,
    pub bar: Option<String>,
    /// Of a value whose start is all there is.
    pub size: Option<String>,
}

pub fn look(column: &Column, row: usize, is_numeric: bool, width: i32) -> Look {
    let cell = column.cells.get(row);
    let is_data = column.format == Format::Data || (column.format == Format::Bound && !cell.is_null());
    let (text_class, text) = match &column.failure {
        Some(error) if error.is_locked() => ("pqi-absent", "Locked".to_owned()),
        Some(_) => ("pqi-absent pqi-failed", "Not read".to_owned()),
        None => match cell.start() {
            Some((_, start)) => ("", visible(start.to_owned())),
            None => cell_look(cell, column.display(row, SHOWN_CHARS), is_data),
        },
    };
    let classes = [
        (true, "pqi-cell"),
        (is_data, " pqi-data"),
        (cell.is_number() || cell.kind() == Kind::NotFinite || (cell.is_null() && is_numeric), " pqi-number"),
        (column.marked.binary_search(&(row as u32)).is_ok(), " pqi-changed"),
        (column.format == Format::Share, " pqi-share"),
        (cell.kind() == Kind::Start, " pqi-start"),
    ];
    Look {
        cell_class: classes.iter().filter(|(applies, _)| *applies).map(|(_, class)| *class).collect(),
        tooltip: match column.format {
            Format::Size if cell.is_number() => Some(format!("{} bytes", cell.text())),
            _ => (text.len() as i32 * 8 > width).then(|| text.clone()),
        },
        bar: (column.format == Format::Share && cell.is_number()).then(|| format!("{}%", cell.text())),
        size: cell.start().map(|(size, _)| size.to_owned()),
        text_class,
        text,
    }
}
