//! How small could the file be? Samples are re-encoded and measured, since rules of thumb fail.

mod column;
mod dictionary;
mod encoder;
mod kept;
mod overhead;
mod plan;

use std::collections::{BTreeSet, HashMap};

use column::{ColumnTrial, Estimator, chosen_chunks, declared_weight, written_kind};
pub use encoder::ZSTD_LEVEL;
pub use kept::{BLOOM_BITS_PER_VALUE, Kept, Loss, Lost};
use parquet::basic::Encoding;
pub use plan::{Choice, Plan};
use plan::{Planner, encodings_for};

use super::readers::judge_readers;
use super::survey::Surveyor;
use crate::engine::Result;
use crate::engine::format::Metadata;
use crate::engine::io::{Task, batches, length};
use crate::engine::pages::PageStore;
use crate::model::{InspectError, Verdict};

/// About how many decoded bytes are encoded. Each column gets its share by size, and no less than an equal one.
const SAMPLED_BYTES: f64 = (24 << 20) as f64;
/// The steps of progress within one column.
const STEPS: u64 = 1000;

/// What the size trial has found.
pub struct SizeTrial {
    /// The smallest plan that breaks no reader that reads the file now.
    pub safe: Plan,
    pub smallest: Plan,
    /// `None` for a column that could not be tried.
    pub trials: Vec<Option<ColumnTrial>>,
    /// Why those could not.
    pub failures: Vec<InspectError>,
    pub kept: Kept,
    pub is_read_by_pyarrow: bool,
}

/// Estimates the size of each column under each encoding that fits, with Snappy and Zstandard.
pub async fn try_sizes(surveyor: &Surveyor, task: &dyn Task) -> Result<SizeTrial> {
    let metadata = surveyor.metadata();
    if metadata.rows() == 0 || metadata.leaves().is_empty() {
        return Err(InspectError::Invalid("the file has no rows to try".to_owned()));
    }
    let mut readers = judge_readers(surveyor, task).await?;
    readers.retain(|reader| reader.verdict != Verdict::Refuses);
    let kept = Kept::of(surveyor);
    let shared = leaves_with_shared_paths(metadata);
    let mut trials = Vec::new();
    let mut failures = Vec::new();
    for outcome in try_columns(surveyor.store(), &kept, &shared, task).await? {
        trials.push(outcome.map_err(|error| failures.push(error)).ok());
    }
    if let Some(error) = failures.first().filter(|_| failures.len() == trials.len()) {
        return Err(error.clone());
    }
    let planner = Planner { metadata, kept: &kept, trials: &trials, shared: &shared, readers: &readers };
    Ok(SizeTrial {
        safe: planner.safe(),
        smallest: planner.smallest(),
        is_read_by_pyarrow: readers.iter().any(|reader| reader.reader.starts_with("pyarrow")),
        trials,
        failures,
        kept,
    })
}

fn leaves_with_shared_paths(metadata: &Metadata) -> BTreeSet<usize> {
    let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
    for (index, leaf) in metadata.leaves().iter().enumerate() {
        by_path.entry(metadata.schema().names(leaf.node).join(".")).or_default().push(index);
    }
    by_path.into_values().filter(|leaves| leaves.len() > 1).flatten().collect()
}

async fn try_columns(
    store: &PageStore,
    kept: &Kept,
    shared: &BTreeSet<usize>,
    task: &dyn Task,
) -> Result<Vec<Result<ColumnTrial>>> {
    let metadata = store.metadata();
    let leaves: Vec<_> = (0..store.metadata().leaves().len()).collect();
    let total_weight: f64 = leaves.iter().map(|leaf| declared_weight(metadata, *leaf)).sum();
    let small_chunks = |leaf: usize| {
        let chunks = chosen_chunks(metadata, leaf).into_iter().map(|(id, _)| metadata.chunk_range(id));
        chunks.filter(|chunk| length(chunk) <= store.input().range_cost())
    };
    let mut outcomes = Vec::new();
    // The gaps between the chunks are read too, so only half of a batch is planned.
    for run in batches(&leaves, |leaf| small_chunks(*leaf).map(|chunk| 2 * length(&chunk)).sum()) {
        store.input().prefetch_some(run.iter().flat_map(|leaf| small_chunks(*leaf))).await?;
        for &leaf in run {
            let kind = written_kind(&metadata.leaf(leaf).kind, kept);
            let encodings = match () {
                () if shared.contains(&leaf) => vec![Encoding::PLAIN],
                // The dictionary holds the categories, in their order.
                () if kept.hints.is_categorical(leaf) && kind.is_bytes() => vec![Encoding::RLE_DICTIONARY],
                () => encodings_for(&kind),
            };
            let share = (declared_weight(metadata, leaf) / total_weight).max(1.0 / leaves.len() as f64);
            let progress = async |done: f64| {
                task.progress(leaf as u64 * STEPS + (done * STEPS as f64) as u64, leaves.len() as u64 * STEPS).await
            };
            match Estimator::new(store, kept, leaf, &encodings, SAMPLED_BYTES * share).run(&progress).await {
                Err(error) if error.is_read_failure() => return Err(error),
                outcome => outcomes.push(outcome),
            }
        }
    }
    Ok(outcomes)
}
