//! Finds the next matching row, reading only the pages that statistics cannot rule out.

use super::plan::SkipPlanner;
use super::predicate::Predicate;
use super::row_set::RowSet;
use super::stream::BatchStream;
use crate::engine::Result;
use crate::engine::io::{Task, length};
use crate::engine::pages::PageStore;
use crate::model::Condition;

/// The match is often near, so the steps start small and double.
const FIRST_STEP: u64 = 4 << 10;
const LONGEST_STEP: u64 = 256 << 10;

/// The first row from `from` on that meets all conditions.
pub async fn find_row(store: &PageStore, conditions: &[Condition], from: u64, task: &dyn Task) -> Result<Option<u64>> {
    let predicates = Predicate::all(store.metadata(), conditions)?;
    let mut planner = SkipPlanner::new(store, &predicates);
    let wanted = from.min(store.metadata().rows())..store.metadata().rows();
    let mut step = FIRST_STEP;
    for (group, _) in store.metadata().groups_of(wanted.clone()) {
        let mut rows: RowSet = planner.plan(group).await?.rows.within(wanted.clone()).collect();
        while let Some(next) = rows.first() {
            task.progress(next - from, length(&wanted)).await;
            if let Some(row) = first_match(store, &predicates, rows.take(step)).await? {
                return Ok(Some(row));
            }
            step = LONGEST_STEP.min(step * 2);
        }
    }
    Ok(None)
}

async fn first_match(store: &PageStore, predicates: &[Predicate<'_>], rows: RowSet) -> Result<Option<u64>> {
    let mut matching = vec![true; rows.len() as usize];
    for predicate in predicates {
        if !matching.contains(&true) {
            break;
        }
        let present = store.metadata().leaf(predicate.leaf()).max_definition;
        let mut stream = BatchStream::new(store, predicate.leaf(), rows.clone());
        let mut verdicts = matching.iter_mut();
        while let Some((batch, _)) = stream.next().await? {
            for ((_, value), is_match) in batch.entries(present).zip(&mut verdicts) {
                *is_match = *is_match && predicate.matches(value);
            }
        }
    }
    Ok(rows.iter().zip(matching).find(|(_, is_match)| *is_match).map(|(row, _)| row))
}
