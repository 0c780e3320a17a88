//! Some of a file's rows.

use std::collections::VecDeque;
use std::ops::Range;

use roaring::RoaringTreemap;

use crate::engine::io::length;

/// Runs of row positions, in order, of which no two touch.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RowSet {
    runs: VecDeque<Range<u64>>,
    len: u64,
}

impl RowSet {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn first(&self) -> Option<u64> {
        self.runs.front().map(|run| run.start)
    }

    pub fn runs(&self) -> impl Iterator<Item = Range<u64>> + Clone {
        self.runs.iter().cloned()
    }

    pub fn iter(&self) -> impl Iterator<Item = u64> + Clone {
        self.runs().flatten()
    }

    /// Adds rows that come after all the others.
    pub fn push(&mut self, rows: Range<u64>) {
        self.len += length(&rows);
        match self.runs.back_mut() {
            _ if rows.is_empty() => {}
            Some(last) if last.end == rows.start => last.end = rows.end,
            _ => self.runs.push_back(rows),
        }
    }

    /// Its first `count` rows, or all.
    pub fn start_of(&self, count: u64) -> Self {
        let mut start = Self::default();
        for run in self.runs() {
            if start.len == count {
                break;
            }
            start.push(run.start..run.end.min(run.start.saturating_add(count - start.len)));
        }
        start
    }

    /// Removes its first `count` rows, or all, and gives them.
    pub fn take(&mut self, count: u64) -> Self {
        let taken = self.start_of(count);
        if let Some(last) = taken.runs.back() {
            self.runs.drain(..taken.runs.len() - 1);
            self.runs[0].start = last.end;
            self.runs.drain(..usize::from(self.runs[0].is_empty()));
        }
        self.len -= taken.len;
        taken
    }

    /// Its first `count` runs, or all.
    pub fn first_runs(&self, count: usize) -> Self {
        self.runs().take(count).collect()
    }

    /// The rows whose verdict, in their order, is yes.
    pub fn keeping(&self, verdicts: &[bool]) -> Self {
        self.keeping_up_to(verdicts, usize::MAX).unwrap_or_default()
    }

    /// As [`Self::keeping`], but `None` if those have more runs than `most_runs`.
    pub fn keeping_up_to(&self, verdicts: &[bool], most_runs: usize) -> Option<Self> {
        let mut verdicts: &[u8] = bytemuck::cast_slice(verdicts);
        let mut kept = Self::default();
        for run in self.runs() {
            let own = verdicts.split_off(..length(&run) as usize).unwrap_or_default();
            let mut end = 0;
            while let Some(start) = memchr::memchr(1, &own[end..]).map(|start| end + start) {
                end = memchr::memchr(0, &own[start..]).map_or(own.len(), |len| start + len);
                kept.push(run.start + start as u64..run.start + end as u64);
                if kept.runs.len() > most_runs {
                    return None;
                }
            }
        }
        Some(kept)
    }

    /// With the gaps of up to this many rows filled.
    pub fn bridging(&self, gap: u64) -> Self {
        let mut bridged = Self::default();
        for run in self.runs() {
            let near_end = bridged.runs.back().map(|last| last.end).filter(|end| run.start - end <= gap);
            bridged.push(near_end.unwrap_or(run.start)..run.end);
        }
        bridged
    }

    /// Removes those of its first rows that are in `start`, which must not lack any of them.
    /// Gives their runs as places among the rows of `start`.
    pub fn take_within(&mut self, start: &Self) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        let mut passed = 0;
        for outer in start.runs() {
            let place = |row: u64| (passed + row - outer.start) as usize;
            places.extend(self.within(outer.clone()).map(|run| place(run.start)..place(run.end)));
            passed += length(&outer);
        }
        self.take(places.iter().map(|run| run.len() as u64).sum());
        places
    }

    /// Its runs as far as they lie within `rows`.
    pub fn within(&self, rows: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let first = self.runs.partition_point(|run| run.end <= rows.start);
        let touching = self.runs.range(first..).take_while(move |run| run.start < rows.end);
        touching.map(move |run| run.start.max(rows.start)..run.end.min(rows.end))
    }

    /// Adds its rows to others that all come before them.
    pub fn append_to(&self, bitmap: &mut RoaringTreemap) {
        /// Shorter runs are quicker to add row by row, and take less room that way.
        const LONG_RUN: u64 = 64;
        for run in self.runs() {
            if length(&run) >= LONG_RUN {
                bitmap.insert_range(run);
            } else {
                run.for_each(|row| _ = bitmap.try_push(row));
            }
        }
    }

    pub fn touches(&self, rows: Range<u64>) -> bool {
        self.within(rows).next().is_some()
    }
}

impl From<Range<u64>> for RowSet {
    fn from(rows: Range<u64>) -> Self {
        std::iter::once(rows).collect()
    }
}

/// From runs that are in order.
impl FromIterator<Range<u64>> for RowSet {
    fn from_iter<Runs: IntoIterator<Item = Range<u64>>>(runs: Runs) -> Self {
        let mut set = Self::default();
        runs.into_iter().for_each(|run| set.push(run));
        set
    }
}

/// From rows that are in order.
impl FromIterator<u64> for RowSet {
    fn from_iter<Rows: IntoIterator<Item = u64>>(rows: Rows) -> Self {
        rows.into_iter().map(|row| row..row + 1).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_that_touch_are_joined_and_can_be_taken_in_any_steps() {
        let mut rows: RowSet = [0..2, 2..4, 6..6, 7..10].into_iter().collect();

        assert!(rows.runs().eq([0..4, 7..10]));
        assert!(rows.within(3..8).eq([3..4, 7..8]));
        assert!(!rows.touches(4..7));
        assert!(rows.take(5).iter().eq([0, 1, 2, 3, 7]));
        assert_eq!(rows.take(u64::MAX), RowSet::from(8..10));
        assert!(rows.is_empty());
    }
}
