//! Prints rows as "Download JSON" does, with all columns. START counts among the matches, in their order.
//! With `--meant`, values are spelled as the page shows them by default. A folder is read as one table.
//!
//! ```text
//! rows orders.parquet 0 10 --where status = returned --where total between 100 200 --sort total --descending
//! ```

mod common;

use std::process::ExitCode;

use common::opening::{OPTIONS, Opening};
use common::{Failure, Printer};
use parquet_inspector::model::{
    Condition, ExportFormat, ExportRequest, Listing, Operator, RowWindow, Search, SortOrder, Spelling, Summary, quote,
    split_list, units,
};

const USAGE: &str = "rows FILE|FOLDER START COUNT [--where COLUMN OPERATOR VALUE]... [--search TEXT] [--sort COLUMN [--descending]] [--meant]";

fn leaf(summary: &Summary, name: &str) -> Result<usize, String> {
    summary.find_leaf(name).ok_or_else(|| format!("No stored column is named “{name}”. `profile` lists their paths."))
}

/// Takes one condition from the start of `arguments`. Text is taken as it is, since the shell has had its quotes.
fn condition(summary: &Summary, arguments: &mut &[String]) -> Result<Condition, Failure> {
    let [column, operator] = arguments.split_off(..2).ok_or(Failure::Usage)? else { return Err(Failure::Usage) };
    let leaf = leaf(summary, column)?;
    let operator = Operator::parse(operator).ok_or_else(|| format!("There is no operator “{operator}”."))?;
    let typed = arguments.split_off(..operator.arity().unwrap_or(1)).ok_or(Failure::Usage)?;
    let label = &summary.leaves[leaf].type_label;
    let is_text = matches!(operator, Operator::Contains | Operator::StartsWith)
        || ["STRING", "ENUM", "JSON", "BYTE_ARRAY"].iter().any(|word| label.contains(word));
    let values = match operator.arity() {
        Some(_) => typed.iter().map(|value| if is_text { quote(value) } else { value.clone() }).collect(),
        None => split_list(&typed[0], summary.leaves[leaf].is_numeric)?,
    };
    Ok(Condition { leaf, operator, values })
}

fn listing(summary: &Summary, mut arguments: &[String]) -> Result<Listing, Failure> {
    let mut listing = Listing::default();
    let mut is_descending = false;
    while let Some(flag) = arguments.split_off_first() {
        match flag.as_str() {
            "--where" => listing.filter.conditions.push(condition(summary, &mut arguments)?),
            "--search" => {
                let text = arguments.split_off_first().ok_or(Failure::Usage)?.clone();
                listing.filter.search = Some(Search { text, fields: summary.eligible_columns().collect() });
            }
            "--sort" => {
                let leaf = leaf(summary, arguments.split_off_first().ok_or(Failure::Usage)?)?;
                listing.order = Some(SortOrder { leaf, is_descending: false });
            }
            "--meant" => listing.filter.spelling = Spelling::Meant,
            "--descending" => is_descending = true,
            _ => return Err(Failure::Usage),
        }
    }
    if is_descending {
        listing.order.as_mut().ok_or(Failure::Usage)?.is_descending = true;
    }
    Ok(listing)
}

fn main() -> ExitCode {
    common::run(&format!("{USAGE} {OPTIONS}"), async |arguments| {
        let [path, start, count, options @ ..] = arguments else { return Err(Failure::Usage) };
        let window = RowWindow::new(units::parse_count(start)?, units::parse_count(count)?)?;
        let (opening, options) = Opening::split_off(options)?;
        let (summary, rows) = opening.open(path).await?;
        let request = ExportRequest {
            fields: summary.columns().map(|(id, _)| id).collect(),
            rows: window.range(),
            listing: listing(&summary, &options)?,
            format: ExportFormat::Json,
        };
        rows.spelled(request.listing.filter.spelling)?.export(&request, &Printer).await?;
        common::check_complete(&summary)
    })
}
