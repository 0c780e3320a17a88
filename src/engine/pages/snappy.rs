//! Snappy a block at a time.
//!
//! The format has no blocks, but the usual encoders start afresh every 64 KiB. `snap` is told that the stream is
//! one block long. It fills that, and then fails on the next block's first literal, with an error that says where.

use snap::Error;
use snap::raw::{Decoder, decompress_len};

pub const BLOCK: usize = 64 << 10;
/// The most that the usual encoders make of a block, and the first tag of the next.
pub const LONGEST_STORED_BLOCK: usize = BLOCK + BLOCK / 6 + 40;

/// The bytes of the length at a stream's start, if it says `expected`.
pub fn preamble(input: &[u8], expected: u64) -> Option<usize> {
    let declared = decompress_len(input).ok()?;
    let last = input.iter().position(|byte| *byte < 0x80)?;
    (declared as u64 == expected).then_some(last + 1)
}

/// Fills `output` from the elements at the start of `input`, and gives how many bytes they take.
///
/// `None` if `input` is too short or damaged, or if the block does not stand alone.
pub fn decompress_block(input: &[u8], output: &mut [u8]) -> Option<usize> {
    let input = &input[..input.len().min(LONGEST_STORED_BLOCK)];
    let len = output.len();
    let preamble = [len as u8 | 0x80, (len >> 7) as u8 | 0x80, (len >> 14) as u8];
    match Decoder::new().decompress(&[&preamble, input].concat(), output) {
        Ok(_) => Some(input.len()),
        Err(Error::Literal { len, src_len, dst_len: 0 }) => {
            let through_tag = &input[..input.len().checked_sub(src_len as usize)?];
            through_tag.strip_suffix(&literal_tag(len)[..]).map(<[u8]>::len)
        }
        Err(_) => None,
    }
}

/// The shortest tag of a literal of `len` bytes.
fn literal_tag(len: u64) -> Vec<u8> {
    const LONGEST_IN_TAG: u64 = 60;
    let stored = len - 1;
    if len <= LONGEST_IN_TAG {
        return vec![(stored as u8) << 2];
    }
    let bytes = stored.ilog2() as usize / 8 + 1;
    let tag = (LONGEST_IN_TAG as u8 - 1 + bytes as u8) << 2;
    [&[tag], &stored.to_le_bytes()[..bytes]].concat()
}
