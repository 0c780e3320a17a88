//! Prints a repaired copy of a file without a usable footer. LIKE is a healthy file of the same schema.
//!
//! ```text
//! repair cut.parquet part-0.parquet > repaired.parquet
//! ```

mod common;

use std::io::{Read, Write};
use std::process::ExitCode;

use common::Failure;

fn main() -> ExitCode {
    common::run("repair FILE [LIKE] > COPY", async |arguments| {
        let ([path] | [path, _]) = arguments else { return Err(Failure::Usage) };
        let repair = common::opening::repair(path, arguments.get(1)).await?;
        let mut copy = common::source(path)?.take(repair.kept_bytes).chain(&repair.ending[..]);
        let mut output = std::io::stdout();
        Ok(std::io::copy(&mut copy, &mut output).and_then(|_| output.flush()).map_err(|error| error.to_string())?)
    })
}
