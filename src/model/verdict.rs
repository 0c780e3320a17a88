//! What other readers make of a file.

use serde::{Deserialize, Serialize};

/// From best to worst. What is unknown may be a refusal, so nothing less can hide it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Verdict {
    /// It gives the values that were written.
    Reads,
    /// It gives them in another type.
    ChangesType,
    /// It gives other values.
    ChangesValues,
    /// It was not measured.
    Unknown,
    /// It fails.
    Refuses,
}

/// A verdict that holds for the file, or that depends on its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Outcome {
    /// Whether it holds whatever the values are.
    pub is_sure: bool,
    /// What the reader does.
    pub verdict: Verdict,
}

/// What one measured reader makes of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReaderVerdict {
    /// Its Python package and version, such as `duckdb 2.0.1`.
    pub reader: String,
    /// The worst that is sure.
    pub verdict: Verdict,
    /// What else can happen, worst first.
    pub caveats: Vec<Outcome>,
    /// The stored columns that the verdict and the caveats are due to.
    pub leaves_at_fault: Vec<usize>,
    /// Each feature of the file that it does not simply read, the sure ones and the worst first.
    pub troubles: Vec<Trouble>,
}

/// A feature that a reader does not simply read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trouble {
    /// Such as `codec.brotli`.
    pub feature: String,
    /// What the reader does with it.
    pub outcome: Outcome,
    /// What was recorded when that was measured.
    pub measured: Option<String>,
    /// The stored columns that have the feature. Empty for one of the whole file.
    pub leaves: Vec<usize>,
}
