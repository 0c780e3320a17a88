//! Reads every page, and holds what the file declares against what it contains.

mod claims;
mod ledger;
mod order;

use ledger::{Harm, Ledger, Spot};

use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::engine::io::length;
use crate::engine::pages::{PageEntry, PageKind};
use crate::engine::scan::{Scanner, Tally};
use crate::engine::statistics::Bounds;
use crate::engine::{Result, Task};
use crate::model::View;
use crate::model::units::bytes;

/// Small chunks lie side by side, and so do indexes, so one read of this much serves many.
const AHEAD: u64 = 1 << 20;

struct Verifier<'a> {
    file: &'a ParquetFile,
    ledger: Ledger<'a>,
}

/// What a chunk's page index says of each data page.
struct PageIndex {
    offsets: Option<Vec<PageEntry>>,
    bounds: Option<Vec<Bounds>>,
}

impl ParquetFile {
    pub(crate) async fn verify(&self, task: &dyn Task) -> Result<View> {
        let mut verifier = Verifier { file: self, ledger: Ledger::new(self) };
        // A misplaced chunk is listed when its turn comes.
        for problem in self.row_count_problem().into_iter().chain(self.detail().err().cloned()) {
            verifier.ledger.fault(None, Harm::Claim, problem.sentence());
        }
        let [total, _] = self.sizes(self.chunks());
        let mut done = 0u64;
        for group in 0..self.groups() {
            for id in self.chunks_in(group) {
                let start = self.chunk_range(id).start;
                let progress = async |offset| task.progress(done.saturating_add(offset - start), total).await;
                let outcome = verifier.chunk(id, &progress).await;
                verifier.ledger.record(Spot::Chunk(id), Harm::Lost, outcome)?;
                done = done.saturating_add(self.sizes([id])[0]);
            }
            verifier.row_order(group).await?;
        }
        Ok(verifier.ledger.into_view())
    }
}

impl Verifier<'_> {
    async fn chunk(&mut self, id: ChunkId, progress: &impl AsyncFn(u64)) -> Result<()> {
        let (file, whole) = (self.file, Spot::Chunk(id));
        let leaf = &file.schema.leaves[id.leaf];
        file.check_readable(id)?;
        let index = self.page_index(id).await?;
        let mut scanner = Scanner::new(file, id);
        scanner.bloom = self.ledger.record(whole, Harm::Claim, file.bloom(id).await)?.flatten();
        self.ledger.coverage.blooms += u64::from(scanner.bloom.is_some());

        let (mut total, mut is_complete) = (Tally::new(leaf), true);
        loop {
            let is_at_dictionary = scanner.walker.rest.start < file.data_range(id).start;
            let next = if is_at_dictionary { Spot::Dictionary(id) } else { Spot::Page(id, scanner.walker.data_pages) };
            let header = match self.ledger.record(next, Harm::Lost, scanner.walker.next(file).await)? {
                Some(Some(header)) => header,
                Some(None) => break,
                None => {
                    let rest = bytes(length(&scanner.walker.rest));
                    let why = format!("The pages after a header that cannot be read ({rest}) cannot be found.");
                    self.ledger.gap(whole, true, &why);
                    return Ok(());
                }
            };
            self.ledger.coverage.pages += 1;
            self.ledger.coverage.checksums += u64::from(header.crc.is_some());
            let spot = match header.kind {
                PageKind::Dictionary => Spot::Dictionary(id),
                PageKind::Other => whole,
                _ => Spot::Page(id, scanner.walker.data_pages - 1),
            };
            match (self.ledger.record(spot, Harm::Lost, scanner.tally(&header, progress).await)?, spot) {
                (None, Spot::Dictionary(_)) => {
                    self.ledger.gap(whole, true, "The data pages depend on a dictionary that could not be read.");
                    return Ok(());
                }
                (None, _) => is_complete = false,
                (Some(Some(tally)), Spot::Page(_, page)) => {
                    self.ledger.coverage.values += tally.levels();
                    self.page(spot, &header, &tally, index.bounds.as_ref().and_then(|bounds| bounds.get(page)));
                    if let Some(entry) = index.offsets.as_ref().and_then(|entries| entries.get(page)) {
                        self.location(spot, entry, &header, &tally);
                    }
                    total.add(&leaf.kind, &tally);
                }
                _ => {}
            }
        }
        let pages = scanner.walker.data_pages as u64;
        self.expect(whole, "the offset index", "page count", index.offsets.map(|entries| entries.len() as u64), pages);
        self.expect(whole, "the column index", "page count", index.bounds.map(|bounds| bounds.len() as u64), pages);
        if is_complete {
            self.totals(id, &total);
        }
        Ok(())
    }

    async fn page_index(&mut self, id: ChunkId) -> Result<PageIndex> {
        let (file, whole) = (self.file, Spot::Chunk(id));
        let parts = [Some(file.chunk_range(id)), file.offset_index_range(id), file.column_index_range(id)];
        let unread =
            parts.into_iter().flatten().filter(|part| !part.is_empty() && file.input().held(part.start).is_empty());
        file.input().prefetch(unread.map(|part| part.start..part.start + AHEAD).collect::<Vec<_>>()).await?;

        let offsets = self.ledger.record(whole, Harm::Claim, file.checked_offset_index(id).await)?.flatten();
        let bounds = self.ledger.record(whole, Harm::Claim, file.column_index(id).await)?.flatten();
        self.ledger.coverage.indexes += u64::from(offsets.is_some()) + u64::from(bounds.is_some());
        self.index_places(id);
        if let Some(bounds) = &bounds {
            self.page_order(id, bounds).await?;
        }
        Ok(PageIndex { offsets, bounds })
    }

    /// Readers here treat an index that they cannot reach as none, which must not pass for a check.
    fn index_places(&mut self, id: ChunkId) {
        let (file, chunk) = (self.file, self.file.chunk(id));
        for (name, offset, len) in [
            ("offset", chunk.offset_index_offset(), chunk.offset_index_length()),
            ("column", chunk.column_index_offset(), chunk.column_index_length()),
        ] {
            let Some((start, len)) = offset.zip(len).filter(|_| file.index_range(offset, len).is_none()) else {
                continue;
            };
            if start >= 0 && len > 0 && unsigned(start) + unsigned(len.into()) <= file.footer.start {
                self.ledger.gap(Spot::Chunk(id), false, &format!("The {name} index is over the budget."));
            } else {
                let text = format!("The {name} index is empty or lies outside the file's data.");
                self.ledger.fault(Spot::Chunk(id), Harm::Claim, text);
            }
        }
    }
}
