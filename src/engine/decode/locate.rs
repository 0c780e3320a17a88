//! Finds the pages of many chunks at once, so that their reads share batches.

use std::cell::Cell;
use std::ops::Range;

use super::page::DataPage;
use super::slice::Slice;
use crate::engine::Result;
use crate::engine::format::Header;
use crate::engine::io::{Step, length};
use crate::engine::pages::{
    Chunk, HEADER_GUESS, MAX_READ_THROUGH, Missing, PageEntry, PageStore, RowCount, first_reads,
};
use crate::model::ChunkId;

/// The pages that hold each chunk's rows.
pub async fn locate(store: &PageStore, wanted: &[(ChunkId, Range<u64>)]) -> Result<Vec<Result<Vec<PageEntry>>>> {
    store.maps().forget_if_full();
    let foresight = Foresight::default();
    let mut needed = Vec::new();
    let mut found = Vec::new();
    for (id, rows) in wanted.iter().cloned() {
        let is_new_walk = !store.maps().has(id) && store.offset_index_range(id).is_none();
        if is_new_walk && store.metadata().check_readable(id).is_ok() {
            needed.extend(first_reads(store, id, &rows));
            continue;
        }
        match step_towards(store, id, &rows, &foresight).await {
            Step::Need(range) => needed.push(range),
            Step::Ready(pages) => found.extend(pages.map(|pages| Slice::new(id, rows, pages))),
        }
    }
    needed.dedup();
    if !needed.is_empty() {
        // Pages that are found already come along, unless they would crowd the rest out.
        let pages: Vec<_> = found.iter().flat_map(|slice| slice.early_reads(store)).collect();
        let is_light = pages.iter().map(length).sum::<u64>() <= MAX_READ_THROUGH;
        store.input().prefetch_some(needed.into_iter().chain(pages.into_iter().filter(|_| is_light))).await?;
    }
    store.input().gather(wanted, async |(id, rows)| step_towards(store, *id, rows, &foresight).await).await
}

pub async fn pages_of(store: &PageStore, id: ChunkId, rows: Range<u64>) -> Result<Vec<PageEntry>> {
    locate(store, &[(id, rows)]).await?.swap_remove(0)
}

async fn step_towards(
    store: &PageStore,
    id: ChunkId,
    rows: &Range<u64>,
    foresight: &Foresight,
) -> Step<Result<Vec<PageEntry>>> {
    let is_flat = store.metadata().leaf(id.leaf).max_repetition == 0;
    loop {
        let (header, walker, ahead) = match store.maps().find(store, id, rows) {
            Ok(pages) => return Step::Ready(pages),
            Err(Missing::Bytes(range)) if is_flat && foresight.brings(store, id, rows.end, &range).await => continue,
            Err(Missing::Bytes(range)) => return Step::Need(range),
            Err(Missing::RowCount { header, walker, ahead }) => (*header, walker, ahead),
        };
        let chunk = Chunk::alone(store, id);
        let levels = chunk.reads_for(&header, 0.0);
        // More than this is left to the page, which first holds it against the budget.
        let is_missing = length(&levels) <= MAX_READ_THROUGH && store.input().held_range(&levels).is_none();
        if is_missing && !foresight.brings(store, id, rows.end, &levels).await {
            return Step::Need(walker.widen(store, levels.start..levels.end + HEADER_GUESS, ahead));
        }
        match count_rows(&chunk, walker.data_pages, &header).await {
            // Another try, or a larger budget, may let the walk go on.
            Err(error) if error.is_read_failure() || error.needed_budget().is_some() => {
                return Step::Ready(Err(walker.locate(store, error)));
            }
            count => store.maps().note_rows(store, id, &header, count),
        }
    }
}

/// Reads by guesses. One that fails is tried again without the guesses, and then reported.
#[derive(Default)]
struct Foresight {
    /// A server that is down takes long to give up on, and so is not tried for each chunk.
    has_failed: Cell<bool>,
}

impl Foresight {
    /// Reads the likely starts of many pages, each as long as `next`. Gives whether that has brought `next`.
    async fn brings(&self, store: &PageStore, id: ChunkId, end: u64, next: &Range<u64>) -> bool {
        let starts = store.maps().likely_starts(store, id, end, length(next) + HEADER_GUESS);
        if self.has_failed.get() || starts.first().is_none_or(|first| first.start != next.start) {
            return false;
        }
        self.has_failed.set(store.input().prefetch_some(starts).await.is_err());
        store.input().held_range(next).is_some()
    }
}

async fn count_rows(chunk: &Chunk<'_>, page: usize, header: &Header) -> Result<RowCount> {
    let mut page = DataPage::open(chunk, page, header.offset, 0.0).await?;
    let count = page.count_rows()?;
    page.keep(chunk);
    Ok(count)
}
