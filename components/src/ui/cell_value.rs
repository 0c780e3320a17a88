//! A cell's whole value, or how to get it.

use leptos::prelude::*;
use parquet_inspector::model::{Kind, OwnedCell, Table, ask};

use crate::browser;
use crate::state::Job;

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

    /// Copies it, and puts how that went in `outcome`.
    pub fn copy(self, job: Job<()>, outcome: RwSignal<&'static str>) {
        match self {
            Self::Held(value) => browser::copy_and_tell(value.cell().text().into_owned(), outcome),
            Self::InFile(request) => job.start(async move {
                let value = job.ask(request).await?;
                match &value {
                    Ok(value) => outcome.try_set(browser::copy(&value.cell().text()).await),
                    Err(_) => outcome.try_set("The value could not be read."),
                };
                Some(value.map(drop))
            }),
        }
    }
}
