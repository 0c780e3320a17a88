//! Many files as one: a dataset with its partitions and schema drift, and the differences between two files.

mod compare;
mod compare_rows;
mod dataset;
mod drift;
mod outline;
mod partitions;

pub use compare::{Aspect, Contrast, FooterComparison, Reading};
pub use compare_rows::{MOST_COMPARED_COLUMNS, RowComparison, compare_rows};
pub use dataset::{Dataset, PartFacts, SmallFiles, add_parts};
pub use drift::{SchemaGroup, schema_groups};
pub use outline::Change;
pub use partitions::Partitions;
