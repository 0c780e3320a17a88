//! The dictionary indices of a page.

use super::runs::{LONGEST_STEP, MAX_WIDTH, Runs};
use super::{ensure_present, too_few_values};
use crate::engine::Result;
use crate::engine::pages::{Body, Chunk};
use crate::model::InspectError;

pub struct Indices {
    /// Where the runs start in the body.
    start: u64,
    width: u8,
    runs: Runs,
    /// The position of the first of `ahead`.
    next: usize,
    /// Decoded, but not yet used. How many fit a batch is known only when their entries are.
    ahead: Vec<u32>,
    /// The most that `ahead` has held, which stays charged.
    reserved: usize,
}

impl Indices {
    pub async fn new(body: &mut Body, chunk: &Chunk<'_>) -> Result<Self> {
        body.fill(chunk, 1).await?;
        let width = *body.held().first().ok_or_else(too_few_values)?;
        if width > MAX_WIDTH {
            return Err(InspectError::undecodable("the page", format!("its indices are {width} bits wide")));
        }
        body.consume(1);
        Ok(Self { start: body.position(), width, runs: Runs::new(width), next: 0, ahead: Vec::new(), reserved: 0 })
    }

    /// Moves to the index of the value at `position`.
    pub async fn seek(&mut self, body: &mut Body, chunk: &Chunk<'_>, position: usize) -> Result<()> {
        if position < self.next {
            body.seek(chunk, self.start).await?;
            self.runs = Runs::new(self.width);
            self.ahead.clear();
            self.next = 0;
        }
        self.consume(self.ahead.len().min(position - self.next));
        while self.next < position {
            let most = position - self.next;
            self.next += Self::step(body, chunk, |input, is_last| self.runs.skip(input, is_last, most)).await?;
        }
        Ok(())
    }

    /// The next `count` indices, without passing them.
    pub async fn peek(&mut self, body: &mut Body, chunk: &Chunk<'_>, count: usize) -> Result<&[u32]> {
        body.reserve(count.saturating_sub(self.reserved) as u64 * size_of::<u32>() as u64)?;
        self.reserved = self.reserved.max(count);
        self.ahead.reserve_exact(count.saturating_sub(self.ahead.len()));
        while self.ahead.len() < count {
            Self::step(body, chunk, |input, is_last| self.decode_held(input, is_last, count)).await?;
        }
        Ok(&self.ahead[..count])
    }

    /// Passes some of what [`Self::peek`] gave.
    pub fn consume(&mut self, count: usize) {
        self.ahead.drain(..count);
        self.next += count;
    }

    #[inline(never)]
    fn decode_held(&mut self, input: &mut &[u8], is_last_input: bool, count: usize) -> usize {
        let before = self.ahead.len();
        while self.ahead.len() < count
            && let Some(run) = self.runs.peek(input, is_last_input)
        {
            let run = run.start(count - self.ahead.len());
            run.append_to(&mut self.ahead, |index| index);
            let len = run.len();
            self.runs.consume(len);
        }
        self.ahead.len() - before
    }

    /// Runs `decode` on the bytes at hand, and gives how many indices it got through.
    async fn step(body: &mut Body, chunk: &Chunk<'_>, decode: impl FnOnce(&mut &[u8], bool) -> usize) -> Result<usize> {
        body.fill(chunk, LONGEST_STEP).await?;
        let mut input = body.held();
        let is_last = body.position() + input.len() as u64 == body.len();
        let count = decode(&mut input, is_last);
        let read = body.held().len() - input.len();
        body.consume(read);
        ensure_present(count + read > 0).map(|()| count)
    }
}
