//! What the command-line examples share: opening a file or a folder, printing, and how they fail.

#![allow(dead_code, reason = "each example uses only some of it")]

pub mod opening;

use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use futures::future::LocalBoxFuture;
use parquet_inspector::engine::{Files, ParquetFile, Task};
use parquet_inspector::model::{DEFAULT_BUDGET, InspectError, Summary};

pub enum Failure {
    Usage,
    Argument(String),
    File(InspectError),
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self::Argument(message)
    }
}

impl From<InspectError> for Failure {
    fn from(error: InspectError) -> Self {
        if matches!(error, InspectError::Invalid(_)) { Self::Argument(error.sentence()) } else { Self::File(error) }
    }
}

/// Prints output as it comes, since a thousand pictures do not fit in memory.
pub struct Printer;

impl Task for Printer {
    fn progress(&self, _: u64, _: u64) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn write(&self, bytes: &[u8]) -> Result<(), InspectError> {
        std::io::stdout().write_all(bytes).map_err(|error| InspectError::Invalid(error.to_string()))
    }
}

pub fn print_json(value: &impl serde::Serialize) -> Result<(), Failure> {
    let text = serde_json::to_string_pretty(value).map_err(|error| error.to_string())?;
    Ok(Printer.write((text + "\n").as_bytes())?)
}

pub fn files(path: &str) -> Result<Files, Failure> {
    Ok(Files::on_disk(Path::new(path)).map_err(|error| format!("{path}: {error}"))?)
}

pub fn version(argument: Option<&String>) -> Result<i64, Failure> {
    let typed = argument.ok_or(Failure::Usage)?;
    Ok(typed.parse().map_err(|_| format!("“{typed}” is no version."))?)
}

pub fn source(path: &str) -> Result<File, Failure> {
    Ok(File::open(path).map_err(|error| format!("{path}: {error}"))?)
}

pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub async fn open_file(path: &str) -> Result<ParquetFile, Failure> {
    Ok(ParquetFile::open(&file_name(path), source(path)?, DEFAULT_BUDGET).await?)
}

/// For after an answer has been printed.
pub fn check_complete(summary: &Summary) -> Result<(), Failure> {
    summary.incompleteness().map_or(Ok(()), Err)?;
    summary.problems.iter().filter(|_| !summary.is_file()).for_each(|doubt| eprintln!("warning: {doubt}"));
    Ok(())
}

/// Runs `command` on the arguments.
/// A fault of a file exits with 1 and starts with its kind; a wrong argument exits with 2.
pub fn run(usage: &str, command: impl AsyncFnOnce(&[String]) -> Result<(), Failure>) -> ExitCode {
    // The engine reports a decoder's panic as damage, and that must be the first thing printed.
    std::panic::set_hook(Box::new(|_| ()));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let job = command(&arguments);
    let crashed = |_| Err(InspectError::Crashed("a panic".to_owned()).into());
    let outcome = catch_unwind(AssertUnwindSafe(|| futures::executor::block_on(job))).unwrap_or_else(crashed);
    let (code, message) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::File(error)) => (1, format!("{}: {error}", error.kind().code())),
        Err(Failure::Argument(message)) => (2, message),
        Err(Failure::Usage) => (2, format!("usage: {usage}")),
    };
    eprintln!("{message}");
    ExitCode::from(code)
}
