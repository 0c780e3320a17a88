//! Looks for a column that tells the rows of both sides apart.

use std::rc::Rc;

use parquet::basic::Type as Physical;

use super::Sides;
use super::pairing::{LeafPair, Pairing};
use crate::engine::Result;
use crate::engine::format::Annotation;
use crate::engine::io::Task;
use crate::engine::scan::{NullKeys, Pass, Relation, find_duplicates};

/// Most columns repeat themselves within this many rows, and so are ruled out at little cost.
const FIRST_ROWS: u64 = 10_000;
/// At most this many columns are looked at, and this many of them read to their ends.
const MOST_TRIED: usize = 32;
const MOST_READ_WHOLE: usize = 3;
/// Longer values are content, which is unique too but is what changes.
const LONGEST_KEY: u64 = 512;

/// The columns that can be part of a key.
pub fn key_choices(sides: &Sides) -> Vec<String> {
    Pairing::of(sides).key_leaves().map(|leaf| leaf.name.clone()).collect()
}

/// Less is likelier. A measurement is often unique too, but is what changes.
fn unlikeliness(leaf: &LeafPair) -> Option<u8> {
    let name = leaf.name.to_lowercase();
    let kind = &leaf.kinds[0];
    let is_measured = kind.is_float() || matches!(kind.annotation, Annotation::Decimal { scale: 1.., .. });
    match () {
        () if ["id", "key", "uuid"].contains(&name.as_str()) => Some(0),
        () if ["_id", "key", "uuid"].iter().any(|end| name.ends_with(end)) || leaf.name.ends_with("Id") => Some(1),
        () if is_measured || kind.physical == Physical::BOOLEAN || kind.annotation == Annotation::Null => None,
        () if kind.is_temporal() => Some(3),
        () => Some(2),
    }
}

async fn is_unique(sides: &Sides, leaf: &LeafPair, most_rows: u64, task: &dyn Task) -> Result<bool> {
    for (table, leaf) in sides.iter().zip(leaf.leaves) {
        let rows = (most_rows < table.rows()).then(|| Rc::new((0..most_rows).collect()));
        match find_duplicates(Pass::new(table, rows, task), &[leaf], NullKeys::Repeat).await {
            Ok(found) if found.rows.is_empty() => {}
            Err(error) if error.is_read_failure() => return Err(error),
            _ => return Ok(false),
        }
    }
    Ok(true)
}

/// One that is unique on both sides, if such is found among the likeliest.
pub async fn suggest_key(sides: &Sides, task: &dyn Task) -> Result<Option<String>> {
    let pairing = Pairing::of(sides);
    let is_short = |leaf: &&LeafPair| sides[0].rows() == 0 || sides[0].row_bytes(leaf.leaves[0], 0) <= LONGEST_KEY;
    let mut leaves: Vec<_> =
        pairing.key_leaves().filter(is_short).filter_map(|leaf| Some((unlikeliness(leaf)?, leaf))).collect();
    leaves.sort_by_key(|(unlikeliness, _)| *unlikeliness);
    let mut read_whole = 0;
    for (_, leaf) in leaves.into_iter().take(MOST_TRIED) {
        if read_whole < MOST_READ_WHOLE && is_unique(sides, leaf, FIRST_ROWS, task).await? {
            read_whole += 1;
            if is_unique(sides, leaf, u64::MAX, task).await? {
                return Ok(Some(leaf.name.clone()));
            }
        }
    }
    Ok(None)
}
