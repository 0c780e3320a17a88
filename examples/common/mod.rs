//! What the command-line examples share: opening the file, and how they fail.

use std::fs::File;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::ExitCode;

use parquet_inspector::engine::ParquetFile;
use parquet_inspector::model::{DEFAULT_BUDGET, InspectError};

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

/// Opens the first argument and prints what `command` makes of it and the others.
/// A fault of the file exits with 1 and starts with its kind; a wrong argument exits with 2.
pub fn run(usage: &str, command: impl AsyncFnOnce(&ParquetFile, &[String]) -> Result<Vec<u8>, Failure>) -> ExitCode {
    // The engine reports a decoder's panic as damage, and that must be the first thing printed.
    std::panic::set_hook(Box::new(|_| ()));
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let job = async {
        let (path, rest) = arguments.split_first().ok_or(Failure::Usage)?;
        let source = File::open(path).map_err(|error| format!("{path}: {error}"))?;
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let output = command(&ParquetFile::open(&name, source, DEFAULT_BUDGET).await?, rest).await?;
        std::io::stdout().write_all(&output).map_err(|error| Failure::Argument(error.to_string()))
    };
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
