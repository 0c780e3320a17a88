//! Claims of sort order: of a row group's rows, and of a chunk's pages.

use std::cmp::Ordering;
use std::ops::Range;

use parquet::basic::BoundaryOrder;
use parquet::file::metadata::SortingColumn;

use super::Verifier;
use crate::engine::Result;
use crate::engine::format::{PageBounds, ValueKind};
use crate::engine::io::length;
use crate::engine::pages::PageStore;
use crate::engine::scan::BatchStream;
use crate::engine::value::{Ordered, Trust};
use crate::model::{ChunkId, FaultKind, GapReason, Harm, Spot};

const ROWS_AT_ONCE: u64 = 1 << 18;

impl Verifier<'_> {
    /// The column index may say that the bounds of the pages ascend or descend, and readers then search them.
    pub(super) fn page_order(&mut self, id: ChunkId, index: &PageBounds) {
        let wrong = match index.order {
            Some(BoundaryOrder::ASCENDING) => Ordering::Greater,
            Some(BoundaryOrder::DESCENDING) => Ordering::Less,
            _ => return,
        };
        let kind = &self.store.metadata().leaf(id.leaf).kind;
        let trust = Trust::new(self.store.metadata(), id.leaf);
        let ordered = index.pages.iter().enumerate().filter(|(_, bounds)| trust.undefined_order(bounds).is_none());
        let ranges: Vec<_> = ordered.filter_map(|(page, bounds)| Some((page, trust.declared_range(bounds)?))).collect();
        self.ledger.coverage().orders += u64::from(ranges.len() > 1);
        let breaks = |pair: &&[(usize, [&[u8]; 2])]| {
            (0..2).any(|end| kind.compare(pair[0].1[end], pair[1].1[end]) == Some(wrong))
        };
        if let Some([_, (page, _)]) = ranges.windows(2).find(breaks) {
            let fault = FaultKind::PageOutOfOrder { is_ascending: wrong.is_gt() };
            self.ledger.fault(Spot::Page(id, *page), Harm::Claim, fault);
        }
    }

    pub(super) async fn row_order(&mut self, group: usize) -> Result<()> {
        let metadata = self.store.metadata();
        let claimed = metadata.sorting_columns(group);
        let Some(first) = claimed.first().filter(|_| !metadata.leaves().is_empty()) else { return Ok(()) };
        let spot = |leaf: usize| Spot::Chunk(ChunkId { group, leaf: leaf.min(metadata.leaves().len() - 1) });
        let mut keys: Vec<_> = claimed.iter().map_while(|column| SortKey::new(self.store, column)).collect();
        if keys.len() < claimed.len() {
            self.ledger.gap(spot(claimed[keys.len()].column_idx as usize), GapReason::UnsortableColumn);
        }
        match first_disorder(self.store, &mut keys, metadata.group_rows(group)).await {
            Ok(None) => self.ledger.coverage().orders += u64::from(!keys.is_empty()),
            Ok(Some((row, leaf))) => {
                self.ledger.coverage().orders += 1;
                self.ledger.fault(spot(leaf), Harm::Claim, FaultKind::RowOutOfOrder(row));
            }
            Err(error) if error.is_read_failure() => return Err(error),
            // Why they cannot be read is listed already.
            Err(_) => self.ledger.gap(spot(first.column_idx as usize), GapReason::UnreadSortKey),
        }
        Ok(())
    }
}

/// One column of a sort order, and its value in the last row.
struct SortKey<'a> {
    leaf: usize,
    kind: &'a ValueKind,
    claim: &'a SortingColumn,
    /// `None` before the first row.
    last: Option<Option<Vec<u8>>>,
}

impl<'a> SortKey<'a> {
    fn new(store: &'a PageStore, claim: &'a SortingColumn) -> Option<Self> {
        let leaf = usize::try_from(claim.column_idx).ok()?;
        let column = store.metadata().leaves().get(leaf).filter(|column| column.max_repetition == 0)?;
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
async fn first_disorder(store: &PageStore, keys: &mut [SortKey<'_>], rows: Range<u64>) -> Result<Option<(u64, usize)>> {
    for start in rows.clone().step_by(ROWS_AT_ONCE as usize) {
        let step = start..rows.end.min(start + ROWS_AT_ONCE);
        // Whether each row equals the one above in all columns so far.
        let mut ties = vec![true; length(&step) as usize];
        for key in &mut *keys {
            let present = store.metadata().leaf(key.leaf).max_definition;
            let mut stream = BatchStream::new(store, key.leaf, step.clone().into());
            let mut positions = step.clone().zip(&mut ties);
            while let Some((batch, _)) = stream.next().await? {
                for ((_, value), (row, is_tied)) in batch.entries(present).zip(&mut positions) {
                    let order = key.advance(value);
                    if *is_tied && order.is_gt() {
                        return Ok(Some((row, key.leaf)));
                    }
                    *is_tied &= order.is_eq();
                }
            }
        }
    }
    Ok(None)
}
