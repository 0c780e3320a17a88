//! DELTA_LENGTH_BYTE_ARRAY and DELTA_BYTE_ARRAY: all lengths first, and then the bytes, which can be streamed.

use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};

use super::delta::{DeltaStream, measure_deltas};
use super::ensure_present;
use super::library::Library;
use super::values::{Sink, Values};
use crate::engine::Result;
use crate::engine::format::ValueKind;
use crate::engine::pages::{Body, Chunk};
use crate::model::InspectError;

fn malformed() -> InspectError {
    InspectError::undecodable("the page", "its delta-coded lengths do not match its header")
}

pub struct DeltaStrings {
    /// How much of the value before each value repeats. Empty for DELTA_LENGTH_BYTE_ARRAY.
    prefixes: Vec<u32>,
    /// How many bytes each value has in the page.
    lengths: Vec<u32>,
    /// Where those bytes start in the body.
    start: u64,
    next: usize,
    /// As much of the last value as the next repeats.
    repeated: Vec<u8>,
}

/// Takes one stream of at most `most` lengths from the body.
async fn take_lengths(body: &mut Body, chunk: &Chunk<'_>, most: usize) -> Result<Vec<u32>> {
    let mut wanted = 1 << 10;
    let DeltaStream { values: count, len, .. } = loop {
        let is_whole = !body.fill(chunk, wanted).await?;
        match measure_deltas(body.held(), is_whole) {
            Some(stream) => break stream,
            None if is_whole => return Err(malformed()),
            None => wanted = 2 * body.held().len(),
        }
    };
    let count = usize::try_from(count).ok().filter(|count| *count <= most).ok_or_else(malformed)?;
    body.reserve(count as u64 * size_of::<u32>() as u64)?;
    let kind = ValueKind::plain(Physical::INT32);
    let mut lengths = Values::new(&kind);
    let stream = Bytes::copy_from_slice(&body.held()[..len]);
    let mut decoder = Library::new(&kind, Encoding::DELTA_BINARY_PACKED, stream, count)?;
    decoder.read(count, &mut Sink::unlimited(&mut lengths, &mut chunk.account().open()))?;
    body.consume(len);
    lengths.ints().map(|len| u32::try_from(len).map_err(|_| malformed())).collect()
}

impl DeltaStrings {
    /// For a page of at most `most` values.
    pub async fn new(body: &mut Body, chunk: &Chunk<'_>, encoding: Encoding, most: usize) -> Result<Self> {
        let has_prefixes = encoding == Encoding::DELTA_BYTE_ARRAY;
        let prefixes = if has_prefixes { take_lengths(body, chunk, most).await? } else { Vec::new() };
        let lengths = take_lengths(body, chunk, most).await?;
        let mut last_len = 0;
        for (prefix, len) in prefixes.iter().zip(&lengths) {
            if u64::from(*prefix) > last_len {
                return Err(malformed());
            }
            last_len = u64::from(*prefix) + u64::from(*len);
        }
        if has_prefixes && prefixes.len() != lengths.len() {
            return Err(malformed());
        }
        let strings = Self { prefixes, lengths, start: body.position(), next: 0, repeated: Vec::new() };
        ensure_present(strings.stored_bytes(0..strings.lengths.len()) <= body.len() - body.position())?;
        body.reserve(strings.prefixes.iter().max().map_or(0, |longest| (*longest).into()))?;
        Ok(strings)
    }

    pub fn prefixes(&self) -> &[u32] {
        &self.prefixes
    }

    fn prefix(&self, index: usize) -> usize {
        self.prefixes.get(index).map_or(0, |prefix| *prefix as usize)
    }

    fn stored_bytes(&self, values: std::ops::Range<usize>) -> u64 {
        self.lengths[values].iter().map(|len| u64::from(*len)).sum()
    }

    /// Moves to the value at `index`, by way of the last one before it that repeats nothing.
    pub async fn seek(&mut self, body: &mut Body, chunk: &Chunk<'_>, index: usize) -> Result<()> {
        ensure_present(index <= self.lengths.len())?;
        let (from, position) = if index < self.next { (0, self.start) } else { (self.next, body.position()) };
        if let Some(fresh) = (from..=index).rev().find(|index| self.prefix(*index) == 0) {
            body.seek(chunk, position + self.stored_bytes(from..fresh)).await?;
            self.next = fresh;
            self.repeated.clear();
        }
        while self.next < index {
            self.pass(body, chunk, |_| ()).await?;
        }
        Ok(())
    }

    /// Reads up to `count` values, and gives how many the sink had room for.
    pub async fn read(
        &mut self,
        body: &mut Body,
        chunk: &Chunk<'_>,
        count: usize,
        sink: &mut Sink<'_>,
    ) -> Result<usize> {
        ensure_present(count <= self.lengths.len() - self.next)?;
        let width = chunk.leaf().kind.width();
        for done in 0..count {
            let len = self.prefix(self.next) + self.lengths[self.next] as usize;
            if let Some(width) = width.filter(|width| *width != len) {
                return Err(InspectError::undecodable("the page", format!("a value is not {width} bytes long")));
            }
            if !sink.admit(len)? {
                return Ok(done);
            }
            sink.values.push_piece(&self.repeated);
            self.pass(body, chunk, |piece| sink.values.push_piece(piece)).await?;
            sink.values.end_values(1);
        }
        Ok(count)
    }

    /// Hands the next value's own bytes to `take`.
    async fn pass(&mut self, body: &mut Body, chunk: &Chunk<'_>, mut take: impl FnMut(&[u8])) -> Result<()> {
        let len = self.lengths[self.next];
        self.next += 1;
        let kept = self.prefix(self.next);
        self.repeated.truncate(kept);
        let take_and_keep = |piece: &[u8]| {
            take(piece);
            self.repeated.extend_from_slice(&piece[..piece.len().min(kept - self.repeated.len())]);
        };
        body.read(chunk, len.into(), take_and_keep).await.map(drop)
    }
}
