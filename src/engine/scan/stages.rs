//! Scattered rows whose pages are too many to read ahead at once. Each column then reads its own, a stage at a time,
//! and tells the source of the stages to come.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use super::bulk::{AHEAD_BYTES, EXPECTED_READS, SCATTERED_RUNS, unmapped_start};
use super::row_set::RowSet;
use crate::engine::Result;
use crate::engine::decode::{Slice, locate};
use crate::engine::io::{READ_AHEAD, fits_in, length};
use crate::engine::pages::PageStore;
use crate::model::ChunkId;

/// What most writers aim at.
const USUAL_PAGE_BYTES: u64 = 1 << 20;

/// Some rows of a chunk, counted from the row group's first.
pub type ChunkRows = (ChunkId, Range<u64>);

/// For each of these stored columns, whether to read it in stages.
pub fn need_stages(store: &PageStore, leaves: &[usize], rows: &RowSet) -> Vec<bool> {
    if rows.runs().count() < SCATTERED_RUNS {
        return vec![false; leaves.len()];
    }
    let metadata = store.metadata();
    let groups: Vec<_> = rows.runs().flat_map(|run| metadata.groups_of(run)).map(|(group, _)| group).collect();
    let likely_bytes = |&leaf: &usize| {
        let in_group = |runs: &[usize]| {
            length(&metadata.chunk_range(ChunkId { group: runs[0], leaf })).min(runs.len() as u64 * USUAL_PAGE_BYTES)
        };
        groups.chunk_by(PartialEq::eq).map(in_group).sum::<u64>()
    };
    let bytes: Vec<_> = leaves.iter().map(likely_bytes).collect();
    let are_too_many = bytes.iter().sum::<u64>() > READ_AHEAD / 2;
    bytes.into_iter().map(|bytes| are_too_many && bytes > USUAL_PAGE_BYTES).collect()
}

#[derive(Default)]
struct Stage {
    pieces: Vec<ChunkRows>,
    /// What they will likely take of the file: the end of each read, by its start.
    reads: BTreeMap<u64, u64>,
    bytes: u64,
}

impl Stage {
    /// Neighbouring pieces share a page and a dictionary, which count once.
    fn add(&mut self, piece: ChunkRows, reads: Vec<Range<u64>>) {
        self.pieces.push(piece);
        for read in reads {
            let end = self.reads.entry(read.start).or_insert(read.start);
            self.bytes += read.end.saturating_sub(*end);
            *end = read.end.max(*end);
        }
    }

    /// A full stage still takes rows that lie in the pages which it has.
    fn takes(&self, reads: &[Range<u64>]) -> bool {
        self.bytes < AHEAD_BYTES || reads.iter().all(|read| self.reads.contains_key(&read.start))
    }

    fn reads(&self) -> impl Iterator<Item = Range<u64>> {
        self.reads.iter().map(|(start, end)| *start..*end)
    }
}

/// Those of one column that are left.
#[derive(Default)]
pub struct Stages {
    /// Until the first is asked for, so that one column's search for pages does not push out another's.
    undivided: Vec<ChunkRows>,
    stages: VecDeque<Stage>,
}

impl Stages {
    pub fn new(pieces: Vec<ChunkRows>) -> Self {
        Self { undivided: pieces, stages: VecDeque::new() }
    }

    pub fn are_done(&self) -> bool {
        self.undivided.is_empty() && self.stages.is_empty()
    }

    /// Reads ahead for the next stage, and gives its slices.
    pub async fn next(&mut self, store: &PageStore) -> Result<VecDeque<Slice>> {
        if !self.undivided.is_empty() {
            self.stages = divide(store, std::mem::take(&mut self.undivided)).await?;
        }
        let stage = self.stages.pop_front().unwrap_or_default();
        // A long run of rows can take more, and reads the rest as it is decoded.
        let (reads, mut later): (Vec<_>, Vec<_>) = stage.reads().partition(fits_in(READ_AHEAD));
        later.extend(self.stages.iter().take(EXPECTED_READS).flat_map(Stage::reads));
        store.input().prefetch_before(reads, later).await?;
        let slices: VecDeque<_> = slices_of(store, stage.pieces).await?.into_iter().collect::<Result<_>>()?;
        Slice::prefetch(store, &slices.iter().collect::<Vec<_>>()).await?;
        Ok(slices)
    }
}

/// Finds the pages of all pieces together.
pub async fn slices_of(store: &PageStore, pieces: Vec<ChunkRows>) -> Result<Vec<Result<Slice>>> {
    let located = locate(store, &pieces).await?;
    Ok(pieces.into_iter().zip(located).map(|((id, rows), pages)| Ok(Slice::new(id, rows, pages?))).collect())
}

async fn divide(store: &PageStore, pieces: Vec<ChunkRows>) -> Result<VecDeque<Stage>> {
    // Where the search for pages would read as much as they take, it waits for their stage.
    let starts: Vec<_> = pieces.iter().map(|(id, rows)| unmapped_start(store, *id, rows.end)).collect();
    let sought = pieces.iter().zip(&starts).filter(|(_, start)| start.is_none()).map(|(piece, _)| piece.clone());
    let mut slices = slices_of(store, sought.collect()).await?.into_iter();
    let mut stages = VecDeque::new();
    let mut stage = Stage::default();
    for (piece, start) in pieces.into_iter().zip(starts) {
        let reads = match start {
            Some(start) => vec![start],
            None => slices.next().transpose()?.map(|slice| slice.early_reads(store)).unwrap_or_default(),
        };
        if !stage.takes(&reads) {
            stages.push_back(std::mem::take(&mut stage));
        }
        stage.add(piece, reads);
    }
    stages.push_back(stage);
    Ok(stages)
}
