//! The selected cells, and copying them.

use std::ops::Range;

use leptos::prelude::*;
use parquet_inspector::model::{ExportFormat, Format, Formulas, InspectError, Table, TableWriter, units};

use super::{Position, State};
use crate::browser;
use crate::client::Ending;
use crate::ui::cell_value::CellValue;

const MOST_COPIED_CELLS: u64 = 2_000_000;

impl State {
    /// Makes a cell the active one. With `extends`, the selection reaches to it from where it began.
    pub(super) fn activate(self, at: Position, extends: bool) {
        let anchor = self.anchor.get_untracked().unwrap_or(self.active.get_untracked());
        self.anchor.set(Some(anchor).filter(|_| extends));
        self.active.set(at);
        self.grid.picked.set(at.of_value());
    }

    /// The rows and columns, if more than one cell is selected.
    pub(super) fn selection(self) -> Option<(Range<u64>, Range<usize>)> {
        let (row, column) = self.anchor.get().filter(|anchor| *anchor != self.active.get())?.of_value()?;
        let Position { row: other_row, column: other_column } = self.active.get();
        let (other_row, other_column) = (other_row.max(0) as u64, other_column.max(0) as usize);
        let rows = row.min(other_row)..(row.max(other_row) + 1).min(self.rows.get().count);
        let columns = column.min(other_column)..(column.max(other_column) + 1).min(self.heads.read().len());
        (!rows.is_empty() && !columns.is_empty()).then_some((rows, columns))
    }

    pub(super) fn copy(self) {
        self.copying.start(async move {
            let (text, cells) = match untrack(|| self.selection()) {
                Some((rows, columns)) => (
                    (self.range_text(rows.clone(), columns.clone()).await?),
                    (rows.end - rows.start) * columns.len() as u64,
                ),
                None => (self.cell_text().await?, 1),
            };
            self.announcement.set(match text {
                Ok(text) => match browser::copy(&text).await {
                    browser::COPIED if cells > 1 => format!("Copied {}.", units::counted(cells, "cell")),
                    outcome => outcome.to_owned(),
                },
                Err(error) => error.sentence(),
            });
            Some(Ok(()))
        });
    }

    async fn cell_text(self) -> Ending<String> {
        let spot = self.value_at(self.active.get_untracked())?;
        let value = match CellValue::of(&spot.piece.table, spot.row, spot.column) {
            CellValue::Held(value) => Ok(value),
            CellValue::InFile(request) => self.copying.ask(request).await?,
        };
        Some(value.map(|value| value.cell().text().into_owned()))
    }

    async fn range_text(self, rows: Range<u64>, columns: Range<usize>) -> Ending<String> {
        if (rows.end - rows.start).saturating_mul(columns.len() as u64) > MOST_COPIED_CELLS {
            let why =
                format!("at most {} cells are copied; the Export tab writes more", units::count(MOST_COPIED_CELLS));
            return Some(Err(InspectError::Invalid(why)));
        }
        let heads = self.heads.get_untracked();
        let names: Vec<_> = heads[columns.clone()].iter().map(|head| (head.name.as_str(), Format::Data)).collect();
        let mut header = Vec::new();
        TableWriter::begin(&Table::new("", &names), ExportFormat::Tsv(Formulas::Guard), &mut header);
        let text = untrack(|| self.grid.sheet.read_value().tabbed_text(rows, columns, *self.copying)).await?;
        Some(text.map(|text| text.strip_prefix(&*String::from_utf8_lossy(&header)).unwrap_or(&text).to_owned()))
    }
}
