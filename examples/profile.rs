//! Prints what the values of each stored column are like, as a JSON array: `profile FILE`.

mod common;

use std::process::ExitCode;

use common::Failure;
use common::opening::{OPTIONS, Opening};
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{Filter, OwnedCell, Profile};
use serde::Serialize;
use serde_json::value::RawValue;

/// As `rows` prints it.
type Json = Box<RawValue>;

#[derive(Serialize)]
struct Counted {
    value: Json,
    count: u64,
}

#[derive(Serialize)]
struct Column<'a> {
    path: &'a str,
    values: u64,
    nulls: u64,
    nans: u64,
    empty: u64,
    distinct: u64,
    distinct_is_exact: bool,
    min: Option<Json>,
    max: Option<Json>,
    mean: Option<f64>,
    top: Vec<Counted>,
}

fn json(value: OwnedCell) -> Json {
    RawValue::from_string(value.cell().json()).expect("a cell is spelled as valid JSON")
}

fn column(path: &str, profile: Profile) -> Column<'_> {
    let Profile { values, nulls, nans, empty, distinct, distinct_is_exact, min, max, mean, top, .. } = profile;
    let top = top.into_iter().map(|common| Counted { value: json(common.value), count: common.count }).collect();
    Column {
        path,
        values,
        nulls,
        nans,
        empty,
        distinct,
        distinct_is_exact,
        min: min.map(json),
        max: max.map(json),
        mean,
        top,
    }
}

fn main() -> ExitCode {
    common::run(&format!("profile FILE|FOLDER {OPTIONS}"), async |arguments| {
        let [path, options @ ..] = arguments else { return Err(Failure::Usage) };
        let (opening, others) = Opening::split_off(options)?;
        if !others.is_empty() {
            return Err(Failure::Usage);
        }
        let (summary, rows) = opening.open(path).await?;
        let mut columns = Vec::new();
        for (index, leaf) in summary.leaves.iter().enumerate() {
            columns.push(column(&leaf.path, rows.profile(index, &Filter::default(), &Collector::default()).await?));
        }
        common::print_json(&columns)?;
        common::check_complete(&summary)
    })
}
