//! Prints what the page would show, as text or as one line of JSON for each answer.
//!
//! ```text
//! ask orders.parquet Findings Columns SizeTrial '{"Chunk":[0,2]}'
//! ask orders.parquet --compare other.parquet --json
//! ask folder
//! ```
//!
//! A question is `Findings`, or a `Query` as JSON. One that fails is answered with its error.

mod common;

use std::path::Path;
use std::process::ExitCode;

use common::{Failure, Printer};
use parquet_inspector::engine::{Collector, Files, Pair, ParquetFile, Session, Task};
use parquet_inspector::model::{Block, Cell, DEFAULT_BUDGET, Finding, InspectError, Origin, Query, Table, View, ask};
use serde_json::{Value, json};

const USAGE: &str = "ask FILE QUESTION... [--json] | ask A --compare B [--json] | ask FOLDER [--json]";

fn main() -> ExitCode {
    common::run(USAGE, async |arguments| {
        let print = if arguments.iter().any(|argument| argument == "--json") { json_line } else { text };
        let arguments: Vec<_> = arguments.iter().map(String::as_str).filter(|word| *word != "--json").collect();
        let views = match arguments[..] {
            [folder] if Path::new(folder).is_dir() => vec![dataset(folder).await?],
            [] | [_] => return Err(Failure::Usage),
            [first, "--compare", second] => compare([common::files(first)?, common::files(second)?]).await?,
            [path, ref questions @ ..] => {
                let file = common::open_file(path).await?;
                let mut views = Vec::new();
                for question in questions {
                    views.push(answer(&file, question).await?);
                }
                views
            }
        };
        Ok(Printer.write(views.iter().map(print).collect::<String>().as_bytes())?)
    })
}

fn failed(error: InspectError) -> View {
    View { blocks: vec![Block::Failure(error)] }
}

async fn answer(file: &ParquetFile, question: &str) -> Result<View, String> {
    let task = Collector::default();
    if question == "Findings" {
        return Ok(file.findings_so_far(&task).await.map_or_else(failed, |findings| Finding::table(&findings).into()));
    }
    let query = serde_json::from_value(serde_json::from_str(question).unwrap_or_else(|_| json!(question)));
    let answered = match query.map_err(|error| format!("{question}: {error}"))? {
        Query::SizeTrial => file.size_trial(&task).await,
        query => file.view(&query, &task).await,
    };
    Ok(answered.unwrap_or_else(failed))
}

/// What the footers tell, how the rows differ by the suggested key, and why one is larger.
async fn compare(sides: [Files; 2]) -> Result<Vec<View>, Failure> {
    let pair = Pair::open(sides, DEFAULT_BUDGET, &Printer).await?;
    let key = Vec::from_iter(pair.suggest_key(&Printer).await?);
    let rows = pair.differences(&key, &Printer).await.map(|(summary, _)| match summary.origin {
        Origin::Differences(_, view) => view,
        _ => View::default(),
    });
    let views = [pair.overview().await.map(|overview| overview.view), rows, pair.why_larger(&Printer).await];
    Ok(views.map(|view| view.unwrap_or_else(failed)).into())
}

async fn dataset(folder: &str) -> Result<View, Failure> {
    let session = Session::default();
    let Files { chosen, sources } = common::files(folder)?;
    let parts = session.ask(ask::OpenDataset(chosen), sources, &Printer).await?;
    let sources = parts.iter().map(|part| Box::new(Path::new(folder).join(&part.path)) as _).collect();
    session.ask(ask::AddParts(parts), sources, &Printer).await?;
    Ok(session.ask(ask::DatasetView, Vec::new(), &Printer).await?)
}

/// Tells a question that does not fit from a fault of the file.
fn kind(error: &InspectError) -> &'static str {
    if matches!(error, InspectError::Invalid(_)) { "invalid" } else { error.kind().code() }
}

fn cell_json(cell: Cell) -> Value {
    let mut json = Vec::new();
    cell.write_json(&mut json);
    serde_json::from_slice(&json).unwrap_or_else(|_| json!(cell.text()))
}

/// Blocks as serde spells them, but with plain values in tables and trees.
fn blocks_json(view: &View) -> Value {
    let block = |block: &Block| match block {
        Block::Table(table) => {
            let row = |row| {
                let cells = table.readable().map(|column| (column.name.clone(), cell_json(column.cells.get(row))));
                Value::Object(cells.collect())
            };
            json!({ "Table": [table.title, (0..table.rows).map(row).collect::<Value>()] })
        }
        Block::Tree(cells) => json!({ "Tree": cell_json(cells.get(0)) }),
        Block::Region(title, view) => json!({ "Region": [title, blocks_json(view)] }),
        Block::Failure(error) => json!({ "Failure": [kind(error), error.sentence()] }),
        other => json!(other),
    };
    view.blocks.iter().map(block).collect()
}

fn json_line(view: &View) -> String {
    format!("{}\n", blocks_json(view))
}

fn table_text(table: &Table) -> String {
    let header = table.readable().map(|column| column.name.clone()).collect::<Vec<_>>();
    let rows = (0..table.rows).map(|row| table.readable().map(|column| column.display(row, 200)).collect());
    [header].into_iter().chain(rows).map(|cells| cells.join(" | ") + "\n").collect()
}

fn text(view: &View) -> String {
    let block = |block: &Block| match block {
        Block::Heading(title) => format!("## {title}\n"),
        Block::Verdict(text) | Block::Text(text) | Block::Hint(text) => format!("{text}\n"),
        Block::Failure(error) => format!("{}: {error}\n", kind(error)),
        Block::Facts(facts) => facts.iter().map(|(label, value)| format!("{label}: {value}\n")).collect(),
        Block::Table(table) => table_text(table),
        Block::Strips(strips) => {
            strips.strips.iter().map(|strip| format!("{}: {}\n", strip.label, strip.description)).collect()
        }
        Block::Code(title, code) => format!("{title}:\n{code}\n"),
        Block::Tree(cells) => format!("{}\n", cells.get(0).text()),
        Block::Region(title, view) => format!("# {title}\n{}", text(view)),
        // A curve repeats its table, and a link leads nowhere here.
        _ => String::new(),
    };
    view.blocks.iter().map(block).filter(|text| !text.is_empty()).map(|text| text + "\n").collect()
}
