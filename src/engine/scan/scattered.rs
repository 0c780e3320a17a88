//! A window of rows that lie anywhere in the file, as those of a filter or an order do.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

use super::errand::{Chore, Errand, helpers_for, run_together};
use super::gather::in_file_order;
use super::pass::{PAGE_ROWS, Pass};
use super::relation::{Pending, Relation};
use super::row_set::RowSet;
use super::window::{Window, empty_table, read_window};
use crate::engine::Result;
use crate::engine::io::Collector;
use crate::model::{FieldId, InspectError, Table};

/// As [`read_window`], for rows in any order.
pub async fn read_positions(
    relation: &dyn Relation,
    fields: &[FieldId],
    positions: &[u64],
    crashed: &[(FieldId, InspectError)],
) -> Result<Window> {
    let (rows, places) = in_file_order(positions);
    let row_bytes = row_bytes(relation, fields)?;
    // Each scattered row costs a good part of a page in each column, unless it lies close to the last.
    let gaps = rows.runs().zip(rows.runs().skip(1)).map(|(run, next)| next.start - run.start);
    let decoded_rows: u64 = gaps.map(|gap| gap.min(PAGE_ROWS)).sum();
    let can_share = crashed.is_empty() && row_bytes.saturating_mul(rows.len()) <= relation.budget().batch();
    let helpers = if can_share { helpers_for(relation, decoded_rows.saturating_mul(row_bytes)) } else { 0 };
    let window = match helpers.min(fields.len().saturating_sub(1)) {
        0 => read_window(relation, fields, &rows, crashed).await?,
        helpers => read_together(relation, fields, &rows, helpers).await?,
    };
    let table = Table { positions: rows.iter().collect(), ..window.table };
    Ok(Window { table: table.pick(&places), ..window })
}

/// About how much is decoded for one row of these fields.
pub fn row_bytes(relation: &dyn Relation, fields: &[FieldId]) -> Result<u64> {
    let leaf_bytes = |leaf| relation.row_bytes(leaf, 0).min(relation.budget().size());
    fields.iter().map(|field| Ok(relation.schema().field(*field)?.leaves.clone().map(leaf_bytes).sum::<u64>())).sum()
}

/// Each worker reads some of the fields, so that no page is read twice.
async fn read_together(relation: &dyn Relation, fields: &[FieldId], rows: &RowSet, helpers: usize) -> Result<Window> {
    let mut places: Vec<_> = (0..fields.len()).collect();
    places.sort_by_cached_key(|place| Reverse(row_bytes(relation, &[fields[*place]]).unwrap_or(0)));
    let hands: Vec<Vec<_>> = (0..=helpers).map(|hand| places[hand..].iter().step_by(helpers + 1).collect()).collect();
    let mut bitmap = RoaringTreemap::new();
    rows.append_to(&mut bitmap);
    let bitmap = Rc::new(bitmap);
    let errand = |hand: &Vec<&usize>| Errand {
        chore: ReadFields(hand.iter().map(|place| fields[**place]).collect()),
        span: 0..relation.rows(),
        rows: Some(bitmap.clone()),
    };
    let parts = run_together(relation, hands.iter().map(errand).collect(), &Collector::default()).await?;
    let mut columns = BTreeMap::new();
    for (hand, part) in hands.iter().zip(parts) {
        columns.extend(hand.iter().zip(part.table.columns.into_iter().zip(part.demoted)));
    }
    let (columns, demoted) = columns.into_values().unzip();
    Ok(Window { table: Table { columns, ..empty_table(rows) }, demoted })
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReadFields(Vec<FieldId>);

impl Chore for ReadFields {
    const NAME: &'static str = "ReadFields";

    type Outcome = Window;

    fn run<'a>(&'a self, pass: &'a Pass) -> Pending<'a, Window> {
        let mut rows = RowSet::default();
        pass.steps().for_each(|step| step.runs().for_each(|run| rows.push(run)));
        Box::pin(async move { read_window(pass.relation(), &self.0, &rows, &[]).await })
    }
}
