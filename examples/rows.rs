//! Prints rows as "Download JSON" does, with all columns: `rows FILE START COUNT`.

mod common;

use std::process::ExitCode;

use parquet_inspector::model::{PreviewRequest, RowWindow, units};

fn main() -> ExitCode {
    common::run("rows FILE START COUNT", async |file, arguments| {
        let [start, count] = arguments else { return Err(common::Failure::Usage) };
        let window = RowWindow::new(units::parse_count(start)?, units::parse_count(count)?)?;
        let preview = file.preview(&PreviewRequest::new(file.summary().columns().map(|(id, _)| id), window)).await?;
        if let Some(failure) = preview.failures().next() {
            return Err(failure.clone().into());
        }
        Ok(preview.table.to_json().into_bytes())
    })
}
