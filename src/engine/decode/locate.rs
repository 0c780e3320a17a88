//! Finds the pages of many chunks at once, so that their reads share batches.

use std::ops::Range;

use super::{DataPage, Slice};
use crate::engine::Result;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::{Step, length};
use crate::engine::pages::{Chunk, HEADER_GUESS, Header, MAX_READ_THROUGH, Missing, PageEntry, RowCount};

impl ParquetFile {
    /// The pages that hold each chunk's rows.
    pub(crate) async fn locate(&self, wanted: &[(ChunkId, Range<u64>)]) -> Result<Vec<Result<Vec<PageEntry>>>> {
        self.maps.forget_if_full();
        let (mut needed, mut found) = (Vec::new(), Vec::new());
        for (id, rows) in wanted.iter().cloned() {
            let is_new_walk = !self.maps.has(id) && self.offset_index_range(id).is_none();
            if is_new_walk && self.check_readable(id).is_ok() {
                needed.extend(self.first_reads(id, &rows));
                continue;
            }
            match self.step_towards(id, &rows).await {
                Step::Need(range) => needed.push(range),
                Step::Ready(pages) => found.extend(pages.map(|pages| Slice { id, rows, pages })),
            }
        }
        if !needed.is_empty() {
            // Pages that are found already come along, unless they would crowd the rest out.
            let pages: Vec<_> = found.iter().flat_map(|slice| slice.first_reads(self)).collect();
            let is_light = pages.iter().map(length).sum::<u64>() <= MAX_READ_THROUGH;
            self.input().prefetch_some(needed.into_iter().chain(pages.into_iter().filter(|_| is_light))).await?;
        }
        self.input().gather(wanted, async |(id, rows)| self.step_towards(*id, rows).await).await
    }

    pub(crate) async fn pages_of(&self, id: ChunkId, rows: Range<u64>) -> Result<Vec<PageEntry>> {
        self.locate(&[(id, rows)]).await?.swap_remove(0)
    }

    async fn step_towards(&self, id: ChunkId, rows: &Range<u64>) -> Step<Result<Vec<PageEntry>>> {
        loop {
            let (header, walker, ahead) = match self.maps.find(self, id, rows) {
                Ok(pages) => return Step::Ready(pages),
                Err(Missing::Bytes(range)) => return Step::Need(range),
                Err(Missing::RowCount { header, walker, ahead }) => (*header, walker, ahead),
            };
            let chunk = Chunk::alone(self, id);
            let levels = chunk.reads_for(&header, 0.0);
            // More than this is left to the page, which first holds it against the budget.
            if length(&levels) <= MAX_READ_THROUGH && self.input().held_range(&levels).is_none() {
                return Step::Need(walker.widen(self, levels.start..levels.end + HEADER_GUESS, ahead));
            }
            match count_rows(&chunk, &header).await {
                // Another try, or a larger budget, may let the walk go on.
                Err(error) if error.is_read_failure() || error.needed_budget().is_some() => {
                    return Step::Ready(Err(walker.locate(self, error)));
                }
                count => self.maps.note_rows(self, id, &header, count),
            }
        }
    }
}

async fn count_rows(chunk: &Chunk<'_>, header: &Header) -> Result<RowCount> {
    let mut page = DataPage::open(chunk, header.offset, 0.0).await?;
    let count = page.count_rows()?;
    page.keep(chunk);
    Ok(count)
}
