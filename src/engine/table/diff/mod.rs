//! The differences between two tables, over all their rows and within the budget. A file is a table of one part.

mod growth;
mod key;
mod listed;
mod matcher;
mod pairing;
mod prints;
mod reordered;

pub use growth::{Cause, Growth, Portion, explain_growth};
pub use key::{key_choices, suggest_key};
pub use listed::DifferingRows;
use matcher::{Matcher, Rows};
use pairing::{LeafPair, Pairing};
use roaring::RoaringTreemap;

use super::joined::JoinedTable;
use crate::engine::Result;
use crate::engine::io::{Stage, Task};
use crate::engine::scan::{NullKeys, Pass, Relation, find_duplicates};
use crate::model::{Differences, InspectError};

/// The first and the second.
pub type Sides = [JoinedTable; 2];

/// Which rows differ.
struct Outcome {
    counts: Differences,
    /// On each side.
    changed: Rows,
    alone: Rows,
    unpaired: Rows,
}

/// Matches rows by the columns named in `key`, or by all their values if it is empty.
pub async fn differences(sides: Sides, key: &[String], task: &dyn Task) -> Result<DifferingRows> {
    let pairing = Pairing::of(&sides);
    if pairing.columns.is_empty() {
        return Err(InspectError::Invalid("the two have no column in common that can be compared".to_owned()));
    }
    let key: Vec<_> = key.iter().map(|name| pairing.key_leaf(name).cloned()).collect::<Result<_>>()?;
    let outcome = compare(&sides, &pairing, &key, task).await?;
    DifferingRows::new(sides, pairing, key, outcome)
}

async fn compare(sides: &Sides, pairing: &Pairing, key: &[LeafPair], task: &dyn Task) -> Result<Outcome> {
    let stage = |percents| Stage { task, percents };
    let mut all = Rows::default();
    all.iter_mut().zip(sides).for_each(|(rows, side)| _ = rows.insert_range(0..side.rows()));
    let content: Vec<_> = pairing.columns.iter().flat_map(|column| column.leaves.clone()).collect();
    let by_content = Matcher { sides, key: &content, values: Vec::new() };
    let mut counts = Differences { key: key.iter().map(|leaf| leaf.name.clone()).collect(), ..pairing.remarks(sides) };

    let (found, unpaired) = if key.is_empty() {
        (by_content.compare(all, task).await?, Rows::default())
    } else {
        let is_key = |leaves: &[LeafPair]| leaves.iter().all(|leaf| key.contains(leaf));
        let values = pairing.columns.iter().map(|column| if is_key(&column.leaves) { &[][..] } else { &column.leaves });
        let by_key = Matcher { sides, key, values: values.collect() };
        let repeated = repeated_rows(&by_key, &all, &mut counts, &stage(0..25)).await?;
        let single = [0, 1].map(|side| &all[side] - &repeated[side]);
        let equal = by_content.compare(repeated, &stage(25..30)).await?;
        counts.same += equal.same;
        (by_key.compare(single, &stage(30..100)).await?, equal.alone)
    };
    counts.changes.iter_mut().zip(found.changes).for_each(|((_, rows), changes)| *rows = changes);
    let counts = Differences {
        removed: found.alone[0].len(),
        added: found.alone[1].len(),
        changed: found.changed[0].len(),
        same: counts.same + found.same,
        unpaired: unpaired.each_ref().map(RoaringTreemap::len),
        ..counts
    };
    Ok(Outcome { counts, changed: found.changed, alone: found.alone, unpaired })
}

/// The rows whose key either side has more than once.
async fn repeated_rows(by_key: &Matcher<'_>, all: &Rows, counts: &mut Differences, task: &dyn Task) -> Result<Rows> {
    let mut own = Rows::default();
    for side in 0..2 {
        let stage = Stage { task, percents: [0..40, 40..80][side].clone() };
        let leaves: Vec<_> = by_key.key.iter().map(|leaf| leaf.leaves[side]).collect();
        let pass = Pass::new(&by_key.sides[side], None, &stage);
        let found = find_duplicates(pass, &leaves, NullKeys::Repeat).await?;
        counts.repeated_keys[side] = found.values;
        own[side] = found.rows;
    }
    let mut repeated = own.clone();
    for side in 0..2 {
        let stage = Stage { task, percents: [80..90, 90..100][side].clone() };
        let single = &all[side] - &own[side];
        repeated[side] |= by_key.sharing_keys(side, single, &own[1 - side], &stage).await?;
    }
    Ok(repeated)
}
