//! How small could the file be? Samples are re-encoded and measured, since rules of thumb fail.

mod code;
mod column;
mod dictionary;
mod encoder;
mod kept;
mod overhead;
mod plan;
mod view;

use std::collections::{BTreeSet, HashMap};

use column::{ColumnTrial, Estimator, chosen_chunks, declared_weight, written_kind};
use kept::Kept;
use parquet::basic::Encoding;
use plan::{Planner, encodings_for};

use crate::engine::file::ParquetFile;
use crate::engine::io::{batches, length};
use crate::engine::{Result, Task};
use crate::model::{InspectError, View};

/// About how many decoded bytes are encoded. Each column gets its share by size, and no less than an equal one.
const SAMPLED_BYTES: f64 = (24 << 20) as f64;
/// The steps of progress within one column.
const STEPS: u64 = 1000;

impl ParquetFile {
    /// Estimates the size of each column under each encoding that fits, with Snappy and Zstandard.
    pub async fn size_trial(&self, task: &dyn Task) -> Result<View> {
        if self.rows() == 0 || self.schema.leaves.is_empty() {
            return Err(InspectError::Invalid("the file has no rows to try".to_owned()));
        }
        let readers = self.present_readers(task).await?;
        let (kept, shared) = (Kept::of(self), self.leaves_with_shared_paths());
        let (mut trials, mut failures) = (Vec::new(), Vec::new());
        for outcome in self.try_columns(&kept, &shared, task).await? {
            trials.push(outcome.map_err(|error| failures.push(error)).ok());
        }
        if let Some(error) = failures.first().filter(|_| failures.len() == trials.len()) {
            return Err(error.clone());
        }
        Ok(view::tell(
            &Planner { file: self, kept: &kept, trials: &trials, shared: &shared, readers: &readers },
            failures,
        ))
    }

    fn leaves_with_shared_paths(&self) -> BTreeSet<usize> {
        let mut by_path: HashMap<_, Vec<_>> = HashMap::new();
        for (index, leaf) in self.schema.leaves.iter().enumerate() {
            by_path.entry(self.schema.names(leaf.node).join(".")).or_default().push(index);
        }
        by_path.into_values().filter(|leaves| leaves.len() > 1).flatten().collect()
    }

    async fn try_columns(
        &self,
        kept: &Kept,
        shared: &BTreeSet<usize>,
        task: &dyn Task,
    ) -> Result<Vec<Result<ColumnTrial>>> {
        let leaves: Vec<_> = (0..self.schema.leaves.len()).collect();
        let total_weight: f64 = leaves.iter().map(|leaf| declared_weight(self, *leaf)).sum();
        let small_chunks = |leaf: usize| {
            let chunks = chosen_chunks(self, leaf).into_iter().map(|(id, _)| self.chunk_range(id));
            chunks.filter(|chunk| length(chunk) <= self.input().range_cost())
        };
        let mut outcomes = Vec::new();
        // The gaps between the chunks are read too, so only half of a batch is planned.
        for run in batches(&leaves, |leaf| small_chunks(*leaf).map(|chunk| 2 * length(&chunk)).sum()) {
            self.input().prefetch_some(run.iter().flat_map(|leaf| small_chunks(*leaf))).await?;
            for &leaf in run {
                let kind = written_kind(&self.schema.leaves[leaf].kind, kept);
                let encodings = match () {
                    () if shared.contains(&leaf) => vec![Encoding::PLAIN],
                    // The dictionary holds the categories, in their order.
                    () if kept.categoricals.contains(&leaf) && kind.is_bytes() => vec![Encoding::RLE_DICTIONARY],
                    () => encodings_for(&kind),
                };
                let share = (declared_weight(self, leaf) / total_weight).max(1.0 / leaves.len() as f64);
                let progress = async |done: f64| {
                    task.progress(leaf as u64 * STEPS + (done * STEPS as f64) as u64, leaves.len() as u64 * STEPS).await
                };
                match Estimator::new(self, kept, leaf, &encodings, SAMPLED_BYTES * share).run(&progress).await {
                    Err(error) if error.is_read_failure() => return Err(error),
                    outcome => outcomes.push(outcome),
                }
            }
        }
        Ok(outcomes)
    }
}
