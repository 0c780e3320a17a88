//! Claims of sort order: of a row group's rows, and of a chunk's pages.

use std::cmp::Ordering;
use std::ops::Range;

use parquet::basic::BoundaryOrder;
use parquet::file::metadata::SortingColumn;

use super::Verifier;
use super::ledger::{Harm, Spot};
use crate::engine::Result;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::length;
use crate::engine::scan::ColumnReader;
use crate::engine::schema::ValueKind;
use crate::engine::statistics::Bounds;
use crate::model::units::count;

const ROWS_AT_ONCE: u64 = 1 << 18;

impl Verifier<'_> {
    /// The column index may say that the bounds of the pages ascend or descend, and readers then search them.
    pub(super) async fn page_order(&mut self, id: ChunkId, pages: &[Bounds]) -> Result<()> {
        let (name, wrong) = match self.file.boundary_order(id).await? {
            Some(BoundaryOrder::ASCENDING) => ("ascend", Ordering::Greater),
            Some(BoundaryOrder::DESCENDING) => ("descend", Ordering::Less),
            _ => return Ok(()),
        };
        let kind = &self.file.schema.leaves[id.leaf].kind;
        let ranges = pages.iter().enumerate().filter_map(|(page, bounds)| Some((page, bounds.range(kind)?)));
        let ranges: Vec<_> =
            ranges.filter(|(page, _)| self.file.undefined_order(id.leaf, &pages[*page]).is_none()).collect();
        self.ledger.coverage.orders += u64::from(ranges.len() > 1);
        let breaks = |pair: &&[(usize, [&[u8]; 2])]| {
            (0..2).any(|end| kind.compare(pair[0].1[end], pair[1].1[end]) == Some(wrong))
        };
        if let Some([_, (page, _)]) = ranges.windows(2).find(breaks) {
            let text = format!("By the column index, the bounds of the pages {name}, but this page breaks that order.");
            self.ledger.fault(Spot::Page(id, *page), Harm::Claim, text);
        }
        Ok(())
    }

    pub(super) async fn row_order(&mut self, group: usize) -> Result<()> {
        let file = self.file;
        let claimed = file.outline.row_group(group).sorting_columns().map_or(&[][..], Vec::as_slice);
        let Some(first) = claimed.first().filter(|_| !file.schema.leaves.is_empty()) else { return Ok(()) };
        let spot = |leaf: usize| Spot::Chunk(ChunkId { group, leaf: leaf.min(file.schema.leaves.len() - 1) });
        let mut keys: Vec<_> = claimed.iter().map_while(|column| Key::new(file, column)).collect();
        if keys.len() < claimed.len() {
            let why = "The row group claims an order by a column that is repeated, has no order, or does not exist.";
            self.ledger.gap(spot(claimed[keys.len()].column_idx as usize), false, why);
        }
        match first_disorder(file, &mut keys, file.group_rows(group)).await {
            Ok(None) => self.ledger.coverage.orders += u64::from(!keys.is_empty()),
            Ok(Some((row, leaf))) => {
                self.ledger.coverage.orders += 1;
                let order = file.sort_columns(group).unwrap_or_default();
                let text =
                    format!("By the footer, the rows are sorted by {order}, but row {} is out of order.", count(row));
                self.ledger.fault(spot(leaf), Harm::Claim, text);
            }
            Err(error) if error.is_read_failure() => return Err(error),
            // Why they cannot be read is listed already.
            Err(_) => {
                let why = "The claim of sort order depends on values that could not be read.";
                self.ledger.gap(spot(first.column_idx as usize), false, why);
            }
        }
        Ok(())
    }
}

/// One column of a sort order, and its value in the last row.
struct Key<'a> {
    leaf: usize,
    kind: &'a ValueKind,
    claim: &'a SortingColumn,
    /// `None` before the first row.
    last: Option<Option<Vec<u8>>>,
}

impl<'a> Key<'a> {
    fn new(file: &'a ParquetFile, claim: &'a SortingColumn) -> Option<Self> {
        let leaf = usize::try_from(claim.column_idx).ok()?;
        let column = file.schema.leaves.get(leaf).filter(|column| column.max_repetition == 0)?;
        column.kind.order().map(|_| Self { leaf, kind: &column.kind, claim, last: None })
    }

    /// How the last row stands to one with this value. Writers put NaN at either end, and some put -0
    /// before 0, so neither breaks an order.
    fn advance(&mut self, value: Option<&[u8]>) -> Ordering {
        let order = match (&self.last, value) {
            (None, _) => Ordering::Less,
            (Some(Some(last)), Some(value)) => match self.kind.compare(last, value) {
                Some(Ordering::Equal) if self.kind.is_float() && last != value => Ordering::Less,
                Some(order) if self.claim.descending => order.reverse(),
                order => order.unwrap_or(Ordering::Less),
            },
            (Some(last), _) if self.claim.nulls_first => last.is_some().cmp(&value.is_some()),
            (Some(last), _) => value.is_some().cmp(&last.is_some()),
        };
        match (&mut self.last, value) {
            (Some(Some(last)), Some(value)) => value.clone_into(last),
            (last, _) => *last = Some(value.map(<[u8]>::to_vec)),
        }
        order
    }
}

/// A row that belongs before the one above it, and the column that shows it.
async fn first_disorder(file: &ParquetFile, keys: &mut [Key<'_>], rows: Range<u64>) -> Result<Option<(u64, usize)>> {
    for start in rows.clone().step_by(ROWS_AT_ONCE as usize) {
        let step = start..rows.end.min(start + ROWS_AT_ONCE);
        // Whether each row equals the one above in all columns so far.
        let mut ties = vec![true; length(&step) as usize];
        for key in &mut *keys {
            let present = file.schema.leaves[key.leaf].max_definition;
            let mut reader = ColumnReader::open(file, key.leaf, step.clone()).await?;
            let mut positions = step.clone().zip(&mut ties);
            while let Some((batch, _)) = reader.next(file.budget.batch()).await? {
                for ((_, value), (row, is_tied)) in batch.entries(present).zip(&mut positions) {
                    let order = key.advance(value);
                    if *is_tied && order.is_gt() {
                        return Ok(Some((row, key.leaf)));
                    }
                    *is_tied &= order.is_eq();
                }
            }
        }
        file.input().pulse().await;
    }
    Ok(None)
}
