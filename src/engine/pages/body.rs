//! A page's decompressed bytes, to be read in order with an occasional jump. Only what is held is charged.

use std::ops::Range;

use bytes::Bytes;

use super::chunk::Chunk;
use super::codec;
use super::stream::{PIECE, Packed, Stream};
use crate::engine::Result;
use crate::engine::format::Header;
use crate::engine::io::{Charge, length};
use crate::model::InspectError;

/// What a codec may add to a page, however short that is.
const SWELLING_OF_TINY_PAGES: u64 = 1 << 10;

pub struct Body {
    packed: Packed,
    /// `None` when the buffer is the whole body.
    stream: Option<Stream>,
    buffer: Vec<u8>,
    /// Those of a v2 page that was decrypted, until they are taken.
    raw_levels: Option<Bytes>,
    /// The position of the buffer's first byte in the body.
    buffer_start: u64,
    /// How many bytes of the buffer have been passed.
    passed: usize,
    /// What its decoders hold.
    reserved: u64,
    charge: Charge,
}

impl Body {
    pub(super) async fn new(chunk: &Chunk<'_>, packed: Packed, stream: Option<Stream>) -> Result<Self> {
        let mut body = Self::empty(chunk, packed, stream);
        if body.stream.is_none() {
            body.hold_whole(chunk).await?;
        }
        Ok(body)
    }

    /// Of a page that was decrypted. `stored` starts with its raw levels.
    pub(super) fn of_plain(chunk: &Chunk<'_>, packed: Packed, header: &Header, stored: &[u8]) -> Result<Self> {
        let (levels, compressed) = stored
            .split_at_checked(header.raw_levels() as usize)
            .ok_or_else(|| InspectError::undecodable("the page", "its levels are longer than the page"))?;
        let mut body = Self { raw_levels: Some(Bytes::copy_from_slice(levels)), ..Self::empty(chunk, packed, None) };
        body.charge.set(body.len())?;
        body.decompress(compressed).map(|()| body)
    }

    fn empty(chunk: &Chunk<'_>, packed: Packed, stream: Option<Stream>) -> Self {
        let charge = chunk.account().open();
        Self { packed, stream, buffer: Vec::new(), raw_levels: None, buffer_start: 0, passed: 0, reserved: 0, charge }
    }

    /// The levels of a v2 page, which lie before what is compressed.
    pub async fn take_raw_levels(&mut self, chunk: &Chunk<'_>, header: &Header) -> Result<Bytes> {
        if let Some(levels) = self.raw_levels.take() {
            return Ok(levels);
        }
        let stored = chunk.input().read(header.body.start..header.body.start + header.raw_levels()).await?;
        // A copy, so that the cache does not keep a whole read alive.
        Ok(Bytes::copy_from_slice(&stored))
    }

    pub fn len(&self) -> u64 {
        self.packed.len
    }

    pub fn position(&self) -> u64 {
        self.buffer_start + self.passed as u64
    }

    pub fn is_whole(&self) -> bool {
        self.stream.is_none()
    }

    /// The bytes from the position on that are at hand.
    pub fn held(&self) -> &[u8] {
        &self.buffer[self.passed..]
    }

    /// Passes some of [`Self::held`].
    pub fn consume(&mut self, len: usize) {
        self.passed += len;
    }

    /// Charges what a decoder of this page is about to hold, for as long as the page is open.
    pub fn reserve(&mut self, bytes: u64) -> Result<()> {
        self.charge.add(bytes)?;
        self.reserved += bytes;
        Ok(())
    }

    /// Takes the page off its reader's account, and gives how many bytes it holds.
    pub fn suspend(&mut self) -> u64 {
        self.charge.suspend()
    }

    /// Forgets how fast it was being read.
    pub fn rest(&mut self) {
        self.stream.iter_mut().for_each(Stream::rest);
    }

    pub fn resume(&mut self, chunk: &Chunk) -> Result<()> {
        self.charge.resume(chunk.account())
    }

    /// What would have to be read of the file for these decompressed bytes.
    pub fn reads_for(&self, wanted: Range<u64>) -> Option<Range<u64>> {
        let stream = self.stream.as_ref()?;
        let has_start = (self.buffer_start..=stream.position()).contains(&wanted.start);
        let missing = if has_start { stream.position() } else { wanted.start }..wanted.end.min(self.len());
        (!missing.is_empty()).then(|| stream.reads_for(missing))
    }

    /// Brings `least` bytes to hand. Gives `false` if the body ends first.
    pub async fn fill(&mut self, chunk: &Chunk<'_>, least: usize) -> Result<bool> {
        let goal = self.position() + least as u64;
        while self.held().len() < least && self.buffer_end() < self.len() {
            self.advance(chunk, goal).await?;
        }
        Ok(self.held().len() >= least)
    }

    /// Moves to any position. Gives `false` if the body ends first.
    pub async fn seek(&mut self, chunk: &Chunk<'_>, target: u64) -> Result<bool> {
        if target > self.len() {
            return Ok(false);
        }
        if !(self.buffer_start..=self.buffer_end()).contains(&target)
            && let Some(stream) = &mut self.stream
        {
            stream.approach(target);
            self.buffer.clear();
            self.buffer_start = stream.position();
        }
        while self.buffer_end() < target {
            self.passed = self.buffer.len();
            self.advance(chunk, target).await?;
        }
        self.passed = (target - self.buffer_start) as usize;
        Ok(true)
    }

    /// Hands the next `len` bytes to `take`, in pieces. Gives `false` if the body ends first.
    pub async fn read(&mut self, chunk: &Chunk<'_>, len: u64, mut take: impl FnMut(&[u8])) -> Result<bool> {
        let goal = self.position().saturating_add(len);
        if goal > self.len() {
            return Ok(false);
        }
        loop {
            let piece = (goal - self.position()).min(self.held().len() as u64) as usize;
            take(&self.held()[..piece]);
            self.consume(piece);
            if self.position() == goal {
                return Ok(true);
            }
            self.advance(chunk, goal).await?;
        }
    }

    /// The next `len` bytes, charged until the page is closed. `None` if the body ends first.
    pub async fn take(&mut self, chunk: &Chunk<'_>, len: u64) -> Result<Option<Bytes>> {
        if len > self.len() - self.position() {
            return Ok(None);
        }
        self.reserve(len)?;
        let mut bytes = Vec::with_capacity(len as usize);
        self.read(chunk, len, |piece| bytes.extend_from_slice(piece)).await?;
        Ok(Some(bytes.into()))
    }

    /// All that follows the position, for a decoder that needs it at once. The body then has nothing more to give.
    pub async fn take_rest(&mut self, chunk: &Chunk<'_>) -> Result<Bytes> {
        if !self.is_whole() {
            self.hold_whole(chunk).await?;
        }
        self.reserved += self.len();
        self.buffer_start = self.len();
        Ok(Bytes::from(std::mem::take(&mut self.buffer)).slice(std::mem::take(&mut self.passed)..))
    }

    /// Decompresses what is left, so that any damage in it is found.
    pub async fn check_rest(&mut self, chunk: &Chunk<'_>) -> Result<()> {
        self.read(chunk, self.len() - self.position(), |_| ()).await.map(drop)
    }

    fn buffer_end(&self) -> u64 {
        self.buffer_start + self.buffer.len() as u64
    }

    /// Drops what has been passed, and decompresses one more piece.
    async fn advance(&mut self, chunk: &Chunk<'_>, goal: u64) -> Result<()> {
        let Some(stream) = &mut self.stream else {
            return Err(InspectError::undecodable("the page", "it ends too soon"));
        };
        self.buffer.drain(..self.passed);
        self.buffer_start += std::mem::take(&mut self.passed) as u64;
        let held = self.reserved + (self.buffer.len() + PIECE) as u64;
        self.charge.set(held + stream.memory())?;
        self.buffer.reserve_exact(PIECE);
        if stream.append_piece(chunk.input(), goal, &mut self.buffer).await? {
            self.charge.set(held + stream.memory())
        } else {
            self.hold_whole(chunk).await
        }
    }

    /// Decompresses all of the body at once, and stays at the same position.
    async fn hold_whole(&mut self, chunk: &Chunk<'_>) -> Result<()> {
        let Packed { ref stored, len, .. } = self.packed;
        self.passed = self.position() as usize;
        self.buffer_start = 0;
        self.buffer = Vec::new();
        self.stream = None;
        // No codec swells its input by a quarter, so beyond that the stored size is what counts.
        let is_swollen = length(stored) > len + len / 4 + SWELLING_OF_TINY_PAGES;
        self.charge.set(self.reserved + if is_swollen { length(stored) } else { len })?;
        let input = chunk.input().read(stored.clone()).await?;
        self.decompress(&input)
    }

    fn decompress(&mut self, compressed: &[u8]) -> Result<()> {
        self.buffer = vec![0; self.len() as usize];
        codec::decompress(self.packed.codec, compressed, &mut self.buffer)
    }
}
