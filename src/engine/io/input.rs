//! Reads in batches, and remembers the latest bytes.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;

use super::crew::Crew;
use super::source::Source;
use crate::engine::Result;
use crate::model::InspectError;

/// How many recently read bytes are kept, and so how many one batch should ask for.
pub const READ_AHEAD: u64 = 16 << 20;

/// Of a range that is held to less than this part, all is read again.
const LEAST_HELD_SHARE: u64 = 8;

/// A read of this length may be part of a run, which is then expected to go on for this many.
const LEAST_RUNNING_READ: u64 = 512 << 10;
const RUNNING_READS: u64 = 8;

/// Something that is known, or the bytes to read before asking again.
pub enum Step<T> {
    Ready(T),
    Need(Range<u64>),
}

/// The latest bytes of any number of files. Each file has a stretch of addresses of its own.
#[derive(Clone, Default)]
pub struct Memory {
    recent: Rc<RefCell<Recent>>,
    next_address: Rc<Cell<u64>>,
}

/// A source with neighbouring reads merged and the latest ones remembered.
pub struct Input {
    source: Rc<dyn Source>,
    size: u64,
    recent: Rc<RefCell<Recent>>,
    /// That of its first byte.
    address: u64,
}

impl Input {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self::sharing(source.into(), &Memory::default())
    }

    pub fn sharing(source: Rc<dyn Source>, memory: &Memory) -> Self {
        let size = source.size();
        let address = memory.next_address.get();
        memory.next_address.set(address + size + 1);
        Self { source, size, recent: memory.recent.clone(), address }
    }

    /// No other input that shares its memory has the same.
    pub fn id(&self) -> u64 {
        self.address
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn crew(&self) -> Option<&dyn Crew> {
        self.source.crew()
    }

    pub fn range_cost(&self) -> u64 {
        self.source.range_cost()
    }

    /// Shows that long work is alive, and lets a request to cancel it through.
    pub async fn pulse(&self) {
        self.source.pulse().await;
    }

    /// All that is remembered from `offset` on, without a gap.
    pub fn held(&self, offset: u64) -> Bytes {
        let address = self.address + offset.min(self.size);
        let recent = self.recent.borrow();
        let block = recent.blocks.range(..=address).next_back();
        let block = block.filter(|(start, bytes)| address - **start < bytes.len() as u64);
        block.map_or_else(Bytes::new, |(start, bytes)| bytes.slice((address - start) as usize..))
    }

    pub fn held_range(&self, range: &Range<u64>) -> Option<Bytes> {
        let (held, len) = (self.held(range.start), range.end.checked_sub(range.start)?);
        (held.len() as u64 >= len).then(|| held.slice(..len as usize))
    }

    /// Reads the ranges in one batch.
    ///
    /// Another job's reads may push them out whenever the caller awaits. So [`Self::held`] can come back empty, and
    /// its callers must then ask again, as [`Self::read`] and [`Self::gather`] do.
    pub async fn prefetch(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> Result<()> {
        self.prefetch_before(ranges.into_iter().collect(), Vec::new()).await
    }

    /// As [`Self::prefetch`], where the next batches will likely be of the `later` ranges, in order.
    pub async fn prefetch_before(&self, ranges: Vec<Range<u64>>, later: Vec<Range<u64>>) -> Result<()> {
        let (mut batch, mut missing) = (Vec::new(), Vec::new());
        for range in self.within_file(ranges) {
            match self.held_range(&range) {
                Some(_) => batch.extend(self.recent.borrow().block_at(self.address + range.start)),
                None => missing.push(range),
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let missing = merge(missing, self.range_cost());
        // Where much of a range is held, only its rest is read. Joining them is a copy, so not of a large one.
        let held_start = |range: &Range<u64>| {
            let start = self.held(range.start);
            let is_worthwhile = length(range) <= (LEAST_HELD_SHARE * start.len() as u64).min(READ_AHEAD / 4);
            if is_worthwhile { start } else { Bytes::new() }
        };
        let starts: Vec<_> = missing.iter().map(held_start).collect();
        let rests = missing.iter().zip(&starts).map(|(range, start)| range.start + start.len() as u64..range.end);
        let rests: Vec<_> = rests.collect();
        self.announce(&rests, later);
        let blocks = self.source.read(&rests).await?;
        // Callers ask again until they hold their bytes, so a short read would never end.
        if !blocks.iter().map(|block| block.len() as u64).eq(rests.iter().map(length)) {
            return Err(InspectError::FileChanged);
        }
        let joined =
            |(start, rest): (Bytes, Bytes)| if start.is_empty() { rest } else { [start, rest].concat().into() };
        let addresses = missing.iter().map(|range| self.address + range.start);
        batch.extend(addresses.zip(starts.into_iter().zip(blocks).map(joined)));
        self.recent.borrow_mut().remember(batch);
        Ok(())
    }

    /// Tells the source what is to follow `reads`: `later`, or else more of a run that they go on with.
    fn announce(&self, reads: &[Range<u64>], mut later: Vec<Range<u64>>) {
        let Some(last) = reads.last() else { return };
        later.retain(|range| range.start >= last.end);
        let is_run = reads.len() == 1 && length(last) >= LEAST_RUNNING_READ && self.follows_held(last.start);
        if later.is_empty() && is_run {
            later.push(last.end..last.end + RUNNING_READS * length(last));
        }
        let later = merge(self.within_file(later).collect(), self.range_cost());
        if !later.is_empty() {
            self.source.expect(&[reads, &later].concat());
        }
    }

    fn follows_held(&self, offset: u64) -> bool {
        offset.checked_sub(1).is_some_and(|before| !self.held(before).is_empty())
    }

    fn within_file(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> impl Iterator<Item = Range<u64>> {
        ranges.into_iter().map(|range| range.start..range.end.min(self.size)).filter(|range| !range.is_empty())
    }

    /// Reads ahead as many of the ranges as fit one batch.
    pub async fn prefetch_some(&self, ranges: impl IntoIterator<Item = Range<u64>>) -> Result<()> {
        self.prefetch(ranges.into_iter().filter(fits_in(READ_AHEAD))).await
    }

    /// Steps all jobs in rounds until each is ready, so that their reads share batches.
    pub async fn gather<J, T>(
        &self,
        jobs: impl IntoIterator<Item = J>,
        mut step: impl AsyncFnMut(&mut J) -> Step<T>,
    ) -> Result<Vec<T>> {
        let mut waiting: Vec<_> = jobs.into_iter().enumerate().collect();
        let mut results: Vec<_> = waiting.iter().map(|_| None).collect();
        loop {
            let (mut batch, mut batch_bytes) = (Vec::new(), 0);
            for (index, job) in &mut waiting {
                match step(job).await {
                    Step::Ready(result) => results[*index] = Some(result),
                    Step::Need(range) if batch.last() == Some(&range) => {}
                    Step::Need(range) if batch.is_empty() || batch_bytes + length(&range) <= READ_AHEAD => {
                        batch_bytes += length(&range);
                        batch.push(range);
                    }
                    Step::Need(_) => {}
                }
            }
            waiting.retain(|(index, _)| results[*index].is_none());
            if waiting.is_empty() {
                return Ok(results.into_iter().flatten().collect());
            }
            self.prefetch(batch).await?;
        }
    }

    pub async fn read(&self, range: Range<u64>) -> Result<Bytes> {
        if range.end > self.size || range.start > range.end {
            let (start, end, size) = (range.start, range.end, self.size);
            return Err(InspectError::Inconsistent(format!("bytes {start} to {end} lie outside the file's {size}")));
        }
        self.prefetch([range.clone()]).await?;
        let bytes = self.held_range(&range).ok_or(InspectError::FileChanged)?;
        if bytes.len() as u64 > READ_AHEAD {
            self.recent.take();
        }
        Ok(bytes)
    }
}

/// Joins ranges that overlap or lie within `gap` of each other, reading at most a quarter of a batch for nothing.
fn merge(mut ranges: Vec<Range<u64>>, gap: u64) -> Vec<Range<u64>> {
    ranges.sort_unstable_by_key(|range| range.start);
    let mut spare = READ_AHEAD / 4;
    ranges.dedup_by(|next, last| {
        let between = next.start.saturating_sub(last.end);
        let joins = between <= gap.min(spare);
        if joins {
            spare -= between;
            last.end = last.end.max(next.end);
        }
        joins
    });
    ranges
}

/// No block lies inside another, so the last one that starts before an offset reaches furthest.
#[derive(Default)]
struct Recent {
    blocks: BTreeMap<u64, Bytes>,
    /// The start and length of each block, oldest first.
    ages: VecDeque<(u64, u64)>,
    /// The sum of the lengths in `ages`.
    bytes: u64,
}

impl Recent {
    fn block_at(&self, offset: u64) -> Option<(u64, Bytes)> {
        self.blocks.range(..=offset).next_back().map(|(start, bytes)| (*start, bytes.clone()))
    }

    fn remember(&mut self, mut batch: Vec<(u64, Bytes)>) {
        batch.sort_unstable_by_key(|(start, bytes)| (*start, std::cmp::Reverse(bytes.len())));
        batch.dedup_by_key(|(start, _)| *start);
        let incoming: u64 = batch.iter().map(|(_, bytes)| bytes.len() as u64).sum();
        while self.bytes + incoming > READ_AHEAD
            && let Some((start, len)) = self.ages.pop_front()
        {
            self.blocks.remove(&start);
            self.bytes -= len;
        }
        for (start, bytes) in batch {
            let end = start + bytes.len() as u64;
            if self.block_at(start).is_some_and(|(at, block)| at + block.len() as u64 >= end) {
                continue;
            }
            while let Some((&at, _)) =
                self.blocks.range(start..).next().filter(|(at, inner)| **at + inner.len() as u64 <= end)
            {
                self.blocks.remove(&at);
            }
            self.ages.push_back((start, end - start));
            self.bytes += end - start;
            self.blocks.insert(start, bytes);
        }
    }
}

/// Splits jobs into runs whose bytes fit one batch. A larger job is a run of its own.
pub fn batches<T>(jobs: &[T], bytes: impl Fn(&T) -> u64) -> Vec<&[T]> {
    let (mut runs, mut start, mut total) = (Vec::new(), 0, 0u64);
    for (index, job) in jobs.iter().enumerate() {
        let size = bytes(job);
        total = total.saturating_add(size);
        if total > READ_AHEAD && index > start {
            runs.push(&jobs[start..index]);
            (start, total) = (index, size);
        }
    }
    runs.extend(Some(&jobs[start..]).filter(|run| !run.is_empty()));
    runs
}

/// Tests whether a range fits what is left of `room`. Each that does takes its part.
pub fn fits_in(mut room: u64) -> impl FnMut(&Range<u64>) -> bool {
    move |range| room.checked_sub(length(range)).map(|left| room = left).is_some()
}

pub fn length(range: &Range<u64>) -> u64 {
    range.end.saturating_sub(range.start)
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use futures::executor::block_on;
    use futures::future::LocalBoxFuture;

    use super::*;

    struct Logged(Bytes, Rc<RefCell<Vec<Range<u64>>>>);

    impl Source for Logged {
        fn size(&self) -> u64 {
            self.0.size()
        }

        fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
            self.1.borrow_mut().extend_from_slice(ranges);
            self.0.read(ranges)
        }

        fn range_cost(&self) -> u64 {
            8
        }
    }

    #[test]
    fn a_range_that_is_mostly_held_is_completed_and_not_read_again() {
        let log = Rc::default();
        let input = Input::new(Box::new(Logged((0..=255).collect(), Rc::clone(&log))));

        block_on(input.read(10..100)).unwrap();

        assert!(block_on(input.read(20..120)).unwrap().into_iter().eq(20..120));
        assert_eq!(*log.borrow(), [10..100, 100..120]);
    }

    #[test]
    fn every_range_of_a_batch_is_held_with_its_own_bytes() {
        let mut rng = fastrand::Rng::with_seed(1);
        let bytes: Bytes = (0..2000).map(|_| rng.u8(..)).collect();
        for _ in 0..200 {
            let input = Input::new(Box::new(Logged(bytes.clone(), Rc::default())));
            for _ in 0..10 {
                let starts: Vec<_> = (0..4).map(|_| rng.u64(..1800)).collect();
                let ranges: Vec<_> = starts.into_iter().map(|start| start..start + rng.u64(1..200)).collect();
                block_on(input.prefetch(ranges.clone())).unwrap();
                for range in ranges {
                    assert_eq!(input.held_range(&range).unwrap(), bytes[range.start as usize..range.end as usize]);
                }
            }
        }
    }
}
