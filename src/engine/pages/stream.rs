//! Reads and decompresses a page a piece at a time, from wherever its codec can start.

use std::ops::Range;

use bytes::Bytes;
use parquet::basic::CompressionCodec as Codec;

use super::inflate::{Inflater, Outcome};
use super::walker::MAX_READ_THROUGH;
use super::{codec, snappy};
use crate::engine::Result;
use crate::engine::io::{Input, guard, length};
use crate::model::InspectError;

/// How much is decompressed at a time.
pub const PIECE: usize = snappy::BLOCK;
/// Part of a page may have compressed this much worse than the whole.
const RATIO_MARGIN: f64 = 1.1;
/// A guess of what to read adds this, for the parts that have compressed far worse.
const SPARE_READ: u64 = 32 << 10;

/// The compressed part of a page.
#[derive(Clone)]
pub struct Packed {
    pub codec: Codec,
    /// Where it lies in the file.
    pub stored: Range<u64>,
    /// Its length when decompressed.
    pub len: u64,
}

impl Packed {
    /// How many stored bytes should give `wanted` decompressed ones.
    pub fn stored_for(&self, wanted: u64) -> u64 {
        let block = if self.codec == Codec::ZSTD { 2 * PIECE } else { PIECE };
        let ratio = length(&self.stored) as f64 / self.len.max(1) as f64;
        let guess = match self.codec {
            Codec::UNCOMPRESSED => wanted,
            _ => (wanted.next_multiple_of(block as u64) as f64 * ratio * RATIO_MARGIN) as u64,
        };
        guess.saturating_add(SPARE_READ)
    }

    fn damage(&self, detail: String) -> InspectError {
        InspectError::undecodable(&codec::part(self.codec), detail)
    }
}

/// A place from which decompressing can go on.
#[derive(Clone, Copy)]
struct Restart {
    decompressed: u64,
    stored: u64,
}

pub struct Stream {
    packed: Packed,
    inflater: Inflater,
    largest_window: u64,
    next: Restart,
    /// Where each Snappy block so far starts, from the first stored byte.
    blocks: Vec<u32>,
    /// The least that the next read asks for. It grows as long as reading goes on.
    read_ahead: u64,
}

impl Stream {
    /// `None` if the page can be decompressed only all at once.
    pub fn new(packed: Packed, largest_window: u64) -> Option<Self> {
        if packed.codec == Codec::UNCOMPRESSED && length(&packed.stored) != packed.len {
            return None;
        }
        let inflater = Inflater::new(packed.codec, largest_window)?;
        let next = Restart { decompressed: 0, stored: packed.stored.start };
        Some(Self { packed, inflater, largest_window, next, blocks: Vec::new(), read_ahead: 0 })
    }

    pub fn memory(&self) -> u64 {
        self.inflater.memory() + size_of_val(&self.blocks[..]) as u64
    }

    /// The decompressed position of the next piece.
    pub fn position(&self) -> u64 {
        self.next.decompressed
    }

    /// Forgets how fast it was being read.
    pub fn rest(&mut self) {
        self.read_ahead = 0;
    }

    /// The nearest known place at or before `target`.
    fn restart_before(&self, target: u64) -> Restart {
        let first = self.packed.stored.start;
        let restart = match self.packed.codec {
            Codec::UNCOMPRESSED => Restart { decompressed: target, stored: first + target },
            _ if self.blocks.is_empty() => Restart { decompressed: 0, stored: first },
            _ => {
                let block = (target as usize / PIECE).min(self.blocks.len() - 1);
                Restart { decompressed: (block * PIECE) as u64, stored: first + u64::from(self.blocks[block]) }
            }
        };
        if (restart.decompressed..=target).contains(&self.next.decompressed) { self.next } else { restart }
    }

    /// The stored bytes that should give these decompressed ones.
    pub fn reads_for(&self, wanted: Range<u64>) -> Range<u64> {
        let from = self.restart_before(wanted.start);
        let len = self.packed.stored_for(wanted.end.saturating_sub(from.decompressed));
        from.stored..self.packed.stored.end.min(from.stored + len.min(MAX_READ_THROUGH))
    }

    /// Moves to `target`, or to the nearest place before it.
    pub fn approach(&mut self, target: u64) {
        let restart = self.restart_before(target);
        if restart.decompressed < self.next.decompressed
            && let Some(fresh) = Inflater::new(self.packed.codec, self.largest_window)
        {
            self.inflater = fresh;
        }
        self.next = restart;
    }

    /// Appends the next piece to `buffer`, on the way to the decompressed position `goal`.
    /// Gives `false` if the page turns out to need decompressing all at once.
    pub async fn append_piece(&mut self, input: &Input, goal: u64, buffer: &mut Vec<u8>) -> Result<bool> {
        input.pulse().await;
        if self.packed.codec == Codec::SNAPPY && !self.note_block(input, goal).await? {
            return Ok(false);
        }
        let start = buffer.len();
        let room = (self.packed.len - self.position()).min(PIECE as u64) as usize;
        buffer.resize(start + room, 0);
        let written = loop {
            match self.inflate(input, goal, &mut buffer[start..]).await? {
                Outcome::Moved { written: 0, .. } => {}
                Outcome::Moved { written, .. } => break written,
                Outcome::Starved => {
                    return Err(self.packed.damage(codec::wrong_length(self.position(), self.packed.len)));
                }
                Outcome::NeedsWhole => return Ok(false),
            }
        };
        buffer.truncate(start + written);
        if self.position() == self.packed.len { self.finish(input).await } else { Ok(true) }
    }

    /// Remembers where the next Snappy block starts. Gives `false` if the stream declares another length.
    async fn note_block(&mut self, input: &Input, goal: u64) -> Result<bool> {
        const LONGEST_PREAMBLE: usize = 5;
        if self.blocks.is_empty() {
            let start = self.input_of_at_least(input, LONGEST_PREAMBLE, goal).await?;
            let Some(preamble) = snappy::preamble(&start, self.packed.len) else { return Ok(false) };
            self.next.stored += preamble as u64;
        }
        if self.position() == (self.blocks.len() * PIECE) as u64 {
            self.blocks.push((self.next.stored - self.packed.stored.start) as u32);
        }
        Ok(true)
    }

    /// Reads on to the data's end, which checks its checksum and finds data longer than declared.
    async fn finish(&mut self, input: &Input) -> Result<bool> {
        while !self.inflater.is_at_rest() || self.next.stored < self.packed.stored.end {
            if self.packed.codec == Codec::SNAPPY {
                return Err(self.packed.damage("it is longer than the header declares".to_owned()));
            }
            match self.inflate(input, self.packed.len, &mut [0]).await? {
                Outcome::Moved { written: 0, .. } => {}
                Outcome::Moved { .. } => {
                    return Err(self.packed.damage("it is longer than the header declares".to_owned()));
                }
                Outcome::Starved if self.inflater.is_at_rest() => break,
                Outcome::Starved => return Err(self.packed.damage("it ends too soon".to_owned())),
                Outcome::NeedsWhole => return Ok(false),
            }
        }
        Ok(true)
    }

    /// One step, with as much input as that takes. It starves only at the end of the stored bytes.
    async fn inflate(&mut self, input: &Input, goal: u64, output: &mut [u8]) -> Result<Outcome> {
        let mut least = 1;
        loop {
            let stored = self.input_of_at_least(input, least, goal).await?;
            let is_last = self.next.stored + stored.len() as u64 == self.packed.stored.end;
            let outcome =
                guard("", || self.inflater.inflate(&stored, is_last, output)).map_err(|error| match error {
                    InspectError::Undecodable { detail, .. } => self.packed.damage(detail),
                    crash => crash,
                })?;
            match outcome {
                Outcome::Starved if !is_last => least = stored.len() + PIECE,
                Outcome::Moved { read, written } => {
                    self.next.stored += read as u64;
                    self.next.decompressed += written as u64;
                    return Ok(outcome);
                }
                _ => return Ok(outcome),
            }
        }
    }

    /// The next stored bytes: `least` of them, or all that are left, and any more that are at hand.
    async fn input_of_at_least(&mut self, input: &Input, least: usize, goal: u64) -> Result<Bytes> {
        let start = self.next.stored;
        let left = self.packed.stored.end - start;
        let held = input.held(start);
        if held.len() as u64 >= left.min(least as u64) {
            return Ok(held.slice(..left.min(held.len() as u64) as usize));
        }
        let guess = self.packed.stored_for(goal.saturating_sub(self.position()));
        let len = guess.max(self.read_ahead).min(MAX_READ_THROUGH).max(least as u64);
        self.read_ahead = 2 * len;
        input.read(start..start + len.min(left)).await
    }
}
