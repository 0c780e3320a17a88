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

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use common::Failure;
use parquet_inspector::engine::{Collector, ParquetFile, Respond, Session, Source};
use parquet_inspector::model::dataset::Aside;
use parquet_inspector::model::{
    Block, Cell, DEFAULT_BUDGET, Finding, InspectError, Query, RowWindow, Table, View, ask,
};
use serde_json::{Value, json};

const USAGE: &str = "ask FILE QUESTION... [--json] | ask FILE --compare FILE [--json] | ask FOLDER [--json]";
/// Far below any limit on open files.
const PARTS_AT_ONCE: usize = 100;

fn main() -> ExitCode {
    let path = std::env::args().nth(1).unwrap_or_default();
    let print = if std::env::args().any(|argument| argument == "--json") { json_line } else { text };
    if Path::new(&path).is_dir() {
        let shown = futures::executor::block_on(dataset(Path::new(&path)));
        let printed = shown.and_then(|view| io::stdout().write_all(print(&view).as_bytes()));
        return printed.inspect_err(|error| eprintln!("{path}: {error}")).map_or(2, |()| 0).into();
    }
    common::run(USAGE, async |file, arguments| {
        let arguments: Vec<_> = arguments.iter().map(String::as_str).filter(|word| *word != "--json").collect();
        let mut output = String::new();
        match arguments[..] {
            [] => return Err(Failure::Usage),
            ["--compare", other] => output.extend(compare([&path, other]).await?.iter().map(print)),
            _ => {
                for question in arguments {
                    output += &print(&answer(file, question).await?);
                }
            }
        }
        Ok(output.into_bytes())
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

async fn shown(session: &Session, request: impl Respond<Answer = View>, sources: Vec<Box<dyn Source>>) -> View {
    session.ask(request, sources, &Collector::default()).await.unwrap_or_else(failed)
}

fn open(path: &Path) -> io::Result<Box<dyn Source>> {
    Ok(Box::new(File::open(path)?))
}

async fn compare(paths: [&str; 2]) -> Result<[View; 2], String> {
    let sources = paths.iter().map(|path| open(Path::new(path)).map_err(|error| format!("{path}: {error}")));
    let session = Session::default();
    let footers = shown(
        &session,
        ask::Compare { names: paths.map(str::to_owned), budget: DEFAULT_BUDGET },
        sources.collect::<Result<_, _>>()?,
    )
    .await;
    Ok([footers, shown(&session, ask::CompareRows(RowWindow::default()), Vec::new()).await])
}

fn list(folder: &Path, prefix: &str, paths: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() { list(&entry.path(), &(path + "/"), paths)? } else { paths.push(path) }
    }
    Ok(())
}

async fn dataset(folder: &Path) -> io::Result<View> {
    let session = Session::default();
    let mut paths = Vec::new();
    list(folder, "", &mut paths)?;
    paths.sort();
    let (aside, parts): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| Aside::of(path).is_some());
    let parts: Vec<_> =
        parts.into_iter().enumerate().map(|(position, path)| ask::PartName { position, path }).collect();
    for batch in parts.chunks(PARTS_AT_ONCE) {
        let sources = batch.iter().map(|part| open(&folder.join(&part.path))).collect::<io::Result<_>>()?;
        session.ask(ask::AddParts(batch.to_vec()), sources, &Collector::default()).await.map_err(io::Error::other)?;
    }
    Ok(shown(&session, ask::DatasetView { aside }, Vec::new()).await)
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
