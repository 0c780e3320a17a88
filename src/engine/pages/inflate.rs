//! Decompressors that take their input in pieces, and do no reading of their own.

use brotli_decompressor::{BrotliDecompressStream, BrotliResult, BrotliState, StandardAlloc};
use flate2::{Decompress, FlushDecompress, Status};
use parquet::basic::CompressionCodec as Codec;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder};

use super::codec::{check_brotli_window, text};
use super::snappy;

/// Zstandard's largest block, with the headers before it.
const LONGEST_ZSTD_BLOCK: usize = (128 << 10) + 32;
const DEFLATE_WINDOW_BITS: u8 = 15;
/// The window and the tables.
const DEFLATE_MEMORY: u64 = 48 << 10;

type Brotli = BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>;

pub enum Inflater {
    Stored,
    Snappy,
    Zstd(Box<FrameDecoder>),
    /// `None` between two members.
    Gzip(Option<Decompress>),
    Brotli {
        state: Option<Box<Brotli>>,
        has_ended: bool,
    },
}

pub enum Outcome {
    Moved {
        read: usize,
        written: usize,
    },
    /// It needs more input than it was given.
    Starved,
    /// This data can be decompressed only all at once, if at all.
    NeedsWhole,
}

fn moved(read: usize, written: usize) -> Outcome {
    if read + written == 0 { Outcome::Starved } else { Outcome::Moved { read, written } }
}

impl Inflater {
    pub fn supports(codec: Codec) -> bool {
        matches!(codec, Codec::UNCOMPRESSED | Codec::SNAPPY | Codec::ZSTD | Codec::GZIP | Codec::BROTLI)
    }

    /// `None` for a codec that cannot be streamed. A Zstandard frame may ask for a window of up to `window` bytes.
    pub fn new(codec: Codec, window: u64) -> Option<Self> {
        Some(match codec {
            Codec::UNCOMPRESSED => Self::Stored,
            Codec::SNAPPY => Self::Snappy,
            Codec::ZSTD => {
                let mut decoder = Box::new(FrameDecoder::new());
                decoder.set_content_checksum(ContentChecksum::Verify);
                decoder.set_max_window_size(window).ok()?;
                Self::Zstd(decoder)
            }
            Codec::GZIP => Self::Gzip(None),
            Codec::BROTLI => Self::Brotli { state: None, has_ended: false },
            _ => return None,
        })
    }

    /// Whether data that starts with `input` ends with a checksum.
    pub fn has_checksum(codec: Codec, input: &[u8]) -> bool {
        const ZSTD_CHECKSUM_FLAG: u8 = 0b100;
        match codec {
            Codec::ZSTD => input.get(4).is_some_and(|descriptor| descriptor & ZSTD_CHECKSUM_FLAG != 0),
            other => other == Codec::GZIP,
        }
    }

    /// The bytes that it holds.
    pub fn memory(&self) -> u64 {
        match self {
            Self::Stored | Self::Snappy => 0,
            Self::Zstd(decoder) => decoder.workspace_size() as u64,
            Self::Gzip(_) => DEFLATE_MEMORY,
            Self::Brotli { state, .. } => state.as_ref().map_or(0, |state| state.ringbuffer_size as u64),
        }
    }

    /// Whether the data could end here.
    pub fn is_at_rest(&self) -> bool {
        match self {
            Self::Stored | Self::Snappy => true,
            Self::Zstd(decoder) => decoder.is_finished() && decoder.can_collect() == 0,
            Self::Gzip(member) => member.is_none(),
            Self::Brotli { has_ended, .. } => *has_ended,
        }
    }

    /// Decompresses the start of `input`. For Snappy, `output` must be one block.
    pub fn inflate(&mut self, input: &[u8], is_last_input: bool, output: &mut [u8]) -> Result<Outcome, String> {
        let is_at_rest = self.is_at_rest();
        Ok(match self {
            Self::Stored => {
                let len = input.len().min(output.len());
                output[..len].copy_from_slice(&input[..len]);
                moved(len, len)
            }
            Self::Snappy => match snappy::decompress_block(input, output) {
                Some(read) => moved(read, output.len()),
                None if is_last_input || input.len() >= snappy::LONGEST_STORED_BLOCK => Outcome::NeedsWhole,
                None => Outcome::Starved,
            },
            Self::Zstd(decoder) if is_at_rest => {
                let mut rest = input;
                match decoder.reset(&mut rest) {
                    Ok(()) => moved(input.len() - rest.len(), 0),
                    // Decompressing into the whole page needs no window, and passes over skippable frames.
                    Err(_) if is_last_input || input.len() >= LONGEST_ZSTD_BLOCK => Outcome::NeedsWhole,
                    Err(_) => Outcome::Starved,
                }
            }
            Self::Zstd(decoder) => {
                let (read, written) = decoder.decode_from_to(input, output).map_err(text)?;
                moved(read, written)
            }
            Self::Gzip(member) => inflate_gzip(member, input, output)?,
            Self::Brotli { has_ended: true, .. } => Outcome::Starved,
            Self::Brotli { state, has_ended } => {
                if state.is_none() {
                    check_brotli_window(input)?;
                }
                let new =
                    || Brotli::new_strict(StandardAlloc::default(), StandardAlloc::default(), StandardAlloc::default());
                inflate_brotli(state.get_or_insert_with(|| Box::new(new())), has_ended, input, output)?
            }
        })
    }
}

fn inflate_gzip(member: &mut Option<Decompress>, input: &[u8], output: &mut [u8]) -> Result<Outcome, String> {
    let decoder = member.get_or_insert_with(|| Decompress::new_gzip(DEFLATE_WINDOW_BITS));
    let (read_before, written_before) = (decoder.total_in(), decoder.total_out());
    let status = decoder.decompress(input, output, FlushDecompress::None).map_err(text)?;
    let outcome = moved((decoder.total_in() - read_before) as usize, (decoder.total_out() - written_before) as usize);
    if status == Status::StreamEnd {
        *member = None;
    }
    Ok(outcome)
}

fn inflate_brotli(
    state: &mut Brotli,
    has_ended: &mut bool,
    input: &[u8],
    output: &mut [u8],
) -> Result<Outcome, String> {
    let (mut read, mut written) = (0, 0);
    let result = BrotliDecompressStream(
        &mut input.len(),
        &mut read,
        input,
        &mut output.len(),
        &mut written,
        output,
        &mut 0,
        state,
    );
    match result {
        BrotliResult::ResultFailure => return Err("the stream is invalid".to_owned()),
        BrotliResult::ResultSuccess => *has_ended = true,
        BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => {}
    }
    Ok(if *has_ended { Outcome::Moved { read, written } } else { moved(read, written) })
}
