//! A cell's whole value, or how to get it.

use parquet_inspector::model::{Kind, OwnedCell, Table, ask};

pub enum CellValue {
    Held(OwnedCell),
    InFile(ask::WholeValue),
}

impl CellValue {
    pub fn of(table: &Table, row: usize, column: usize) -> Self {
        let column = &table.columns[column];
        let cell = column.cells.get(row);
        match column.origin.zip(table.position(row)) {
            Some((origin, row)) if cell.kind() == Kind::Start => Self::InFile(ask::WholeValue { origin, row }),
            _ => Self::Held(cell.into()),
        }
    }
}
