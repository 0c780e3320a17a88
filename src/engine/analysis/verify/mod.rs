//! Reads every page, and holds what the file declares against what it contains.

mod claims;
mod ledger;
mod order;

use ledger::Ledger;

use crate::engine::Result;
use crate::engine::format::{Bounds, PageKind, unsigned};
use crate::engine::io::{Task, length};
use crate::engine::pages::{PageEntry, PageStore};
use crate::engine::scan::{Scanner, Tally};
use crate::model::{ChunkId, Claimant, FaultKind, Figure, GapReason, Harm, Spot, Verification};

/// Small chunks lie side by side, and so do indexes, so one read of this much serves many.
const AHEAD: u64 = 1 << 20;

pub(super) struct Verifier<'a> {
    store: &'a PageStore,
    ledger: Ledger<'a>,
}

/// What a chunk's page index says of each data page.
struct PageIndex {
    offsets: Option<Vec<PageEntry>>,
    bounds: Option<Vec<Bounds>>,
}

pub async fn verify(store: &PageStore, task: &dyn Task) -> Result<Verification> {
    let metadata = store.metadata();
    let mut verifier = Verifier { store, ledger: Ledger::new(metadata) };
    // A misplaced chunk is listed when its turn comes.
    for problem in metadata.row_count_problem().into_iter().chain(metadata.statistics_failure()) {
        verifier.ledger.fault(None, Harm::Claim, FaultKind::Error(problem));
    }
    let total = metadata.sizes(metadata.chunks()).stored;
    let mut done = 0u64;
    for group in 0..metadata.groups() {
        for id in metadata.chunks_in(group) {
            let start = metadata.chunk_range(id).start;
            let progress = async |offset| task.progress(done.saturating_add(offset - start), total).await;
            let outcome = verifier.chunk(id, &progress).await;
            verifier.ledger.record(Spot::Chunk(id), Harm::Lost, outcome)?;
            done = done.saturating_add(metadata.sizes([id]).stored);
        }
        verifier.row_order(group).await?;
    }
    Ok(verifier.ledger.close())
}

impl Verifier<'_> {
    async fn chunk(&mut self, id: ChunkId, progress: &impl AsyncFn(u64)) -> Result<()> {
        let metadata = self.store.metadata();
        let whole = Spot::Chunk(id);
        let leaf = &metadata.leaf(id.leaf);
        metadata.check_readable(id)?;
        let index = self.page_index(id).await?;
        let bloom = self.ledger.record(whole, Harm::Claim, self.store.bloom(id).await)?.flatten();
        self.ledger.coverage().blooms += u64::from(bloom.is_some());
        let mut scanner = Scanner::new(self.store, id, bloom);

        let mut total = Tally::new(leaf);
        let mut is_complete = true;
        loop {
            let is_at_dictionary = scanner.walker().rest.start < metadata.data_range(id).start;
            let next =
                if is_at_dictionary { Spot::Dictionary(id) } else { Spot::Page(id, scanner.walker().data_pages) };
            let header = match self.ledger.record(next, Harm::Lost, scanner.next_header().await)? {
                Some(Some(header)) => header,
                Some(None) => break,
                None => {
                    self.ledger.unread(whole, GapReason::AfterBadHeader(length(&scanner.walker().rest)));
                    return Ok(());
                }
            };
            self.ledger.coverage().pages += 1;
            self.ledger.coverage().checksums += u64::from(header.crc.is_some());
            let spot = match header.kind {
                PageKind::Dictionary => Spot::Dictionary(id),
                PageKind::Other => whole,
                _ => Spot::Page(id, scanner.walker().data_pages - 1),
            };
            match (self.ledger.record(spot, Harm::Lost, scanner.tally(&header, progress).await)?, spot) {
                (None, Spot::Dictionary(_)) => {
                    self.ledger.unread(whole, GapReason::NeedsDictionary);
                    return Ok(());
                }
                (None, _) => is_complete = false,
                (Some(Some(tally)), Spot::Page(_, page)) => {
                    self.ledger.coverage().values += tally.levels();
                    self.page(spot, &header, &tally, index.bounds.as_ref().and_then(|bounds| bounds.get(page)));
                    if let Some(entry) = index.offsets.as_ref().and_then(|entries| entries.get(page)) {
                        self.location(spot, entry, &header, &tally);
                    }
                    total.add(&leaf.kind, &tally);
                }
                _ => {}
            }
        }
        let pages = scanner.walker().data_pages as u64;
        self.expect(
            whole,
            Claimant::OffsetIndex,
            Figure::Pages,
            index.offsets.map(|entries| entries.len() as u64),
            pages,
        );
        self.expect(whole, Claimant::ColumnIndex, Figure::Pages, index.bounds.map(|bounds| bounds.len() as u64), pages);
        if is_complete {
            self.totals(id, &total);
        }
        Ok(())
    }

    async fn page_index(&mut self, id: ChunkId) -> Result<PageIndex> {
        let whole = Spot::Chunk(id);
        let parts = [
            Some(self.store.metadata().chunk_range(id)),
            self.store.offset_index_range(id),
            self.store.column_index_range(id),
        ];
        let unread = parts
            .into_iter()
            .flatten()
            .filter(|part| !part.is_empty() && self.store.input().held(part.start).is_empty());
        self.store.input().prefetch(unread.map(|part| part.start..part.start + AHEAD).collect::<Vec<_>>()).await?;

        let offsets = self.ledger.record(whole, Harm::Claim, self.store.checked_offset_index(id).await)?.flatten();
        let bounds = self.ledger.record(whole, Harm::Claim, self.store.column_index(id).await)?.flatten();
        self.ledger.coverage().indexes += u64::from(offsets.is_some()) + u64::from(bounds.is_some());
        self.index_places(id);
        if let Some(bounds) = &bounds {
            self.page_order(id, bounds);
        }
        Ok(PageIndex { offsets, bounds: bounds.map(|index| index.pages) })
    }

    /// Readers here treat an index that they cannot reach as none, which must not pass for a check.
    fn index_places(&mut self, id: ChunkId) {
        let metadata = self.store.metadata();
        let chunk = metadata.chunk(id);
        for (index, offset, len) in [
            (Claimant::OffsetIndex, chunk.offset_index_offset(), chunk.offset_index_length()),
            (Claimant::ColumnIndex, chunk.column_index_offset(), chunk.column_index_length()),
        ] {
            let Some((start, len)) = offset.zip(len).filter(|_| self.store.index_range(offset, len).is_none()) else {
                continue;
            };
            if start >= 0 && len > 0 && unsigned(start) + unsigned(len.into()) <= metadata.footer().start() {
                self.ledger.gap(Spot::Chunk(id), GapReason::LargeIndex(index));
            } else {
                self.ledger.fault(Spot::Chunk(id), Harm::Claim, FaultKind::MisplacedIndex(index));
            }
        }
    }
}
