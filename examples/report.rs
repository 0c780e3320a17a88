//! Prints the JSON report: `report FILE [--omit-values] [--rows START COUNT]`.

mod common;

use std::process::ExitCode;

use parquet_inspector::engine::{Collector, Task};
use parquet_inspector::model::{PreviewRequest, ReportOptions, RowWindow, units};

fn main() -> ExitCode {
    common::run("report FILE [--omit-values] [--rows START COUNT]", async |mut arguments| {
        let file = common::open_file(arguments.split_off_first().ok_or(common::Failure::Usage)?).await?;
        let mut options = ReportOptions::default();
        loop {
            arguments = match arguments {
                [] => break,
                [flag, rest @ ..] if flag == "--omit-values" => {
                    options.omit_values = true;
                    rest
                }
                [flag, start, count, rest @ ..] if flag == "--rows" => {
                    let window = RowWindow::new(units::parse_count(start)?, units::parse_count(count)?)?;
                    options.preview = Some(PreviewRequest::new(file.summary().columns().map(|(id, _)| id), window));
                    rest
                }
                _ => return Err(common::Failure::Usage),
            };
        }
        let output = Collector::default();
        file.report(&options, &output).await?;
        Ok(common::Printer.write(&output.into_bytes())?)
    })
}
