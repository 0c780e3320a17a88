//! Where a stream of several ranges of a file stands, and which reads it can serve.

use std::collections::VecDeque;
use std::ops::Range;

use bytes::Bytes;

use super::input::{READ_AHEAD, length};

/// To pass more than this takes longer than to start another stream.
const MOST_SKIPPED: u64 = 2 << 20;

/// For a [`Source`](super::Source) that streams what it is told to expect.
pub struct Course {
    /// What the stream has yet to give, in order.
    ahead: VecDeque<Range<u64>>,
    /// The last read, which ends where the stream stands. The next often starts a little before that.
    last: Bytes,
    last_start: u64,
}

impl Course {
    /// That of a stream which has the bytes of these ranges, end to end. They are in order, and do not overlap.
    pub fn new(ranges: &[Range<u64>]) -> Self {
        let mut joined = ranges.to_vec();
        joined.dedup_by(|next, last| {
            let touches = last.end == next.start;
            if touches {
                last.end = next.end;
            }
            touches
        });
        Self { ahead: joined.into(), last: Bytes::new(), last_start: 0 }
    }

    /// Whether the stream has nothing more to give.
    pub fn is_spent(&self) -> bool {
        self.ahead.is_empty()
    }

    /// The start of `range` that the last read had too, and how many bytes of the stream come before its rest.
    /// `None` if the stream does not have that rest, or not soon.
    pub fn way_to(&self, range: &Range<u64>) -> Option<(Bytes, u64)> {
        let within_last = range.start.checked_sub(self.last_start).filter(|offset| *offset < self.last.len() as u64);
        let repeated = within_last.map_or_else(Bytes::new, |offset| self.last.slice(offset as usize..));
        let start = range.start + repeated.len() as u64;
        let place = self.ahead.iter().position(|ahead| ahead.contains(&start) && range.end <= ahead.end)?;
        let skipped = self.ahead.range(..place).map(length).sum::<u64>() + start - self.ahead[place].start;
        (start < range.end && skipped <= MOST_SKIPPED).then_some((repeated, skipped))
    }

    /// Moves past a read that took the way which [`Self::way_to`] gave.
    pub fn pass(&mut self, start: u64, bytes: Bytes) {
        let end = start + bytes.len() as u64;
        self.ahead.retain(|ahead| ahead.end > end);
        if let Some(next) = self.ahead.front_mut() {
            next.start = next.start.max(end);
        }
        // A larger one must be freed as soon as its reader is done.
        self.last = if bytes.len() as u64 <= READ_AHEAD { bytes } else { Bytes::new() };
        self.last_start = start;
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn every_read_that_it_serves_gets_the_bytes_of_the_file() {
        let mut rng = fastrand::Rng::with_seed(1);
        let file: Bytes = (0..2000).map(|_| rng.u8(..)).collect();
        let bytes_of = |range: &Range<u64>| file.slice(range.start as usize..range.end as usize);
        let (mut served, mut repeating) = (0, 0);
        for _ in 0..500 {
            let ranges: Vec<_> = (0..8).map(|part| part * 200..part * 200 + rng.u64(100..=200)).collect();
            let mut stream = ranges.iter().flat_map(bytes_of);
            let mut course = Course::new(&ranges);
            for near in (0..1600).step_by(40) {
                let start = near + rng.u64(..80);
                let range = start..start + rng.u64(1..80);
                let Some((repeated, skipped)) = course.way_to(&range) else { continue };
                repeating += usize::from(!repeated.is_empty());
                let rest = stream.by_ref().skip(skipped as usize).take(length(&range) as usize - repeated.len());
                let bytes: Bytes = repeated.into_iter().chain(rest).collect();
                assert_eq!(bytes, bytes_of(&range));
                course.pass(start, bytes);
                served += 1;
            }
        }
        assert!(served > 5000 && repeating > 1000, "{served} {repeating}");
    }
}
