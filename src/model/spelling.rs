use serde::{Deserialize, Serialize};

/// How values are written out, and how typed ones are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Spelling {
    /// By the Parquet schema alone.
    #[default]
    Stored,
    /// As the writer meant them, by its Arrow, pandas, GeoParquet, Spark or Hugging Face metadata.
    Meant,
}
