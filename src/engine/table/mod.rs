//! Many files as one: a folder with its partitions and schema drift, Delta and Iceberg, and the differences between two.

mod adapt;
mod compare;
mod convert;
mod dataset;
mod deletions;
mod delta;
mod diff;
mod drift;
mod iceberg;
mod inventory;
mod joined;
mod open;
mod outline;
mod partitions;
mod plain;
mod shelf;
mod shredding;
mod snapshot;
mod streaming;
mod supply;
mod types;
mod widen;

pub use compare::{Aspect, Contrast, FooterComparison, Reading};
pub use dataset::{Dataset, PartFacts, SmallFiles, add_parts};
pub use diff::{Cause, DifferingRows, Growth, Portion, Sides, differences, explain_growth, key_choices, suggest_key};
pub use drift::{SchemaGroup, schema_groups};
pub use inventory::{Inventory, LoggedTable, Standing};
pub use joined::JoinedTable;
pub use open::{open_folder, open_single, read_history, table_format};
pub use outline::Change;
pub use partitions::Partitions;
pub use shelf::Shelf;
pub use snapshot::{History, Version};
pub use types::Member;
