//! Prints rows as "Download JSON" does, with all columns: `rows FILE START COUNT`.

mod common;

use std::io::Write;
use std::process::ExitCode;

use futures::future::LocalBoxFuture;
use parquet_inspector::engine::{Result, Task};
use parquet_inspector::model::{ExportFormat, ExportRequest, InspectError, RowWindow, units};

/// Prints rows as they come, since a thousand pictures do not fit in memory.
struct Printer;

impl Task for Printer {
    fn progress(&self, _: u64, _: u64) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        std::io::stdout().write_all(bytes).map_err(|error| InspectError::Invalid(error.to_string()))
    }
}

fn main() -> ExitCode {
    common::run("rows FILE START COUNT", async |file, arguments| {
        let [start, count] = arguments else { return Err(common::Failure::Usage) };
        let window = RowWindow::new(units::parse_count(start)?, units::parse_count(count)?)?;
        let fields = file.summary().columns().map(|(id, _)| id).collect();
        let rows = window.first()..window.first().saturating_add(window.rows());
        file.export(&ExportRequest { fields, rows, format: ExportFormat::Json }, &Printer).await?;
        Ok(Vec::new())
    })
}
