//! PLAIN values, straight from a page's bytes.

use super::values::{Sink, Values};
use super::{ensure_present, too_few_values};
use crate::engine::Result;
use crate::engine::pages::{Body, Chunk};
use crate::model::append;

const LENGTH: usize = size_of::<u32>();
/// Strings are marked about this many bytes apart.
const MARK_SPACING: u64 = 32 << 10;

/// Any type but BOOLEAN.
pub enum Plain {
    Fixed { start: u64, width: usize },
    Strings(Strings),
}

impl Plain {
    /// For values that start at the body's position.
    pub fn new(body: &Body, width: Option<usize>) -> Self {
        let start = body.position();
        match width {
            Some(width) => Self::Fixed { start, width },
            None => Self::Strings(Strings { next: 0, marks: vec![Mark { index: 0, position: start }] }),
        }
    }

    /// Moves to the value at `index`.
    pub async fn seek(&mut self, body: &mut Body, chunk: &Chunk<'_>, index: usize) -> Result<()> {
        match self {
            Self::Fixed { start, width } => {
                ensure_present(body.seek(chunk, *start + index as u64 * *width as u64).await?)
            }
            Self::Strings(strings) => strings.seek(body, chunk, index).await,
        }
    }

    /// Reads up to `count` values, and gives how many the sink had room for.
    pub async fn read(
        &mut self,
        body: &mut Body,
        chunk: &Chunk<'_>,
        count: usize,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        match self {
            Self::Fixed { width, .. } => {
                let width = *width as u64;
                let count = sink.room().checked_div(width).unwrap_or(u64::MAX).min(count as u64);
                ensure_present(count * width <= body.len() - body.position())?;
                sink.charge.add(count * width)?;
                body.read(chunk, count * width, |piece| sink.values.push_piece(piece)).await?;
                sink.values.end_values(count as usize);
                Ok(count as usize)
            }
            Self::Strings(strings) => strings.read(body, chunk, count, sink).await,
        }
    }
}

/// Where a string starts.
#[derive(Clone, Copy)]
struct Mark {
    index: usize,
    position: u64,
}

/// Strings that each follow their length. Only marks tell where one starts without hopping over those before.
pub struct Strings {
    next: usize,
    marks: Vec<Mark>,
}

/// The whole strings at the start of `bytes`.
fn strings_in(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    std::iter::from_fn(move || {
        let (len, rest) = bytes.split_first_chunk()?;
        let string;
        (string, bytes) = rest.split_at_checked(u32::from_le_bytes(*len) as usize)?;
        Some(string)
    })
}

/// Passes up to `most` strings that are at hand, and gives how many.
#[inline(never)]
fn hop(body: &mut Body, most: usize) -> usize {
    let (mut count, mut bytes) = (0, 0);
    for string in strings_in(body.held()).take(most) {
        count += 1;
        bytes += LENGTH + string.len();
    }
    body.consume(bytes);
    count
}

#[inline(never)]
fn copy_held(body: &mut Body, most: usize, sink: &mut Sink) -> Result<usize> {
    let held = body.held();
    let Values::Variable { data, edges } = &mut *sink.values else { return Ok(0) };
    // A value takes as many bytes in the sink as in the page.
    let room = sink.limit.saturating_sub((data.len() + LENGTH * (edges.len() - 1)) as u64);
    let (mut count, mut bytes) = (0, 0);
    for string in strings_in(&held[..room.min(held.len() as u64) as usize]).take(most) {
        append(data, string);
        edges.push(data.len() as u32);
        count += 1;
        bytes += LENGTH + string.len();
    }
    sink.charge.add(bytes as u64)?;
    body.consume(bytes);
    Ok(count)
}

impl Strings {
    async fn seek(&mut self, body: &mut Body, chunk: &Chunk<'_>, index: usize) -> Result<()> {
        let mark = self.marks[self.marks.partition_point(|mark| mark.index <= index) - 1];
        if !(mark.index..=index).contains(&self.next) {
            ensure_present(body.seek(chunk, mark.position).await?)?;
            self.next = mark.index;
        }
        loop {
            self.next += hop(body, index - self.next);
            if self.next == index {
                return Ok(());
            }
            let len = self.next_length(body, chunk).await?;
            body.seek(chunk, body.position() + (LENGTH + len) as u64).await?;
            self.next += 1;
        }
    }

    async fn read(&mut self, body: &mut Body, chunk: &Chunk<'_>, count: usize, sink: &mut Sink<'_>) -> Result<usize> {
        let first = self.next;
        loop {
            self.next += copy_held(body, first + count - self.next, sink)?;
            if self.next == first + count {
                return Ok(count);
            }
            let len = self.next_length(body, chunk).await?;
            if !sink.admit(len)? {
                return Ok(self.next - first);
            }
            body.consume(LENGTH);
            body.read(chunk, len as u64, |piece| sink.values.push_piece(piece)).await?;
            sink.values.end_values(1);
            self.next += 1;
        }
    }

    /// The length of a string that is not wholly at hand. It lies within the page.
    async fn next_length(&mut self, body: &mut Body, chunk: &Chunk<'_>) -> Result<usize> {
        let position = body.position();
        if self.marks.last().is_some_and(|last| position >= last.position + MARK_SPACING) {
            body.reserve(size_of::<Mark>() as u64)?;
            self.marks.push(Mark { index: self.next, position });
        }
        body.fill(chunk, LENGTH).await?;
        let len = u32::from_le_bytes(*body.held().first_chunk().ok_or_else(too_few_values)?);
        ensure_present(position + LENGTH as u64 + u64::from(len) <= body.len())?;
        Ok(len as usize)
    }
}
