//! Compares all rows of two files or folders, and prints the counts as a JSON object.
//!
//! ```text
//! diff monday.parquet tuesday.parquet --key id
//! diff orders orders --versions 3 7 --key id --rows
//! ```
//!
//! With `--rows`, it prints the rows that differ instead.

mod common;

use std::process::ExitCode;

use common::{Failure, Printer};
use parquet_inspector::engine::Pair;
use parquet_inspector::model::{DEFAULT_BUDGET, ExportFormat, ExportRequest, Origin};

const USAGE: &str = "diff A B [--key COLUMN]... [--versions A B] [--rows]";

fn main() -> ExitCode {
    common::run(USAGE, async |arguments| {
        let [first, second, options @ ..] = arguments else { return Err(Failure::Usage) };
        let mut sides = [common::files(first)?, common::files(second)?];
        let mut options = options.iter();
        let mut key = Vec::new();
        let mut prints_rows = false;
        while let Some(flag) = options.next() {
            match flag.as_str() {
                "--key" => key.push(options.next().ok_or(Failure::Usage)?.clone()),
                "--versions" => {
                    for side in &mut sides {
                        side.chosen.version = Some(common::version(options.next())?);
                    }
                }
                "--rows" => prints_rows = true,
                _ => return Err(Failure::Usage),
            }
        }
        let (summary, rows) = Pair::open(sides, DEFAULT_BUDGET, &Printer).await?.differences(&key, &Printer).await?;
        if prints_rows {
            let request = ExportRequest::new(summary.eligible_columns().collect(), 0..summary.rows, ExportFormat::Json);
            rows.export(&request, &Printer).await?;
        } else if let Origin::Differences(counts, _) = &summary.origin {
            common::print_json(counts)?;
        }
        common::check_complete(&summary)
    })
}
