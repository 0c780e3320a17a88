//! Decompression into a buffer of the declared size, which is never exceeded.

use std::cell::RefCell;
use std::io::Read;

use parquet::basic::CompressionCodec as Codec;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder, MAXIMUM_ALLOWED_WINDOW_SIZE, StreamingDecoder};

use crate::engine::{Result, guard};
use crate::model::InspectError;

/// Zstandard's largest block, and twice the longest literal of Snappy's compressors.
const BLOCK: usize = 128 << 10;
/// The window of all but the highest Zstandard levels, which writers declare however small the page.
const USUAL_WINDOW: usize = 8 << 20;

thread_local! {
    static ZSTD: RefCell<FrameDecoder> = RefCell::new(FrameDecoder::new());
}

/// Fills `output` exactly.
pub fn decompress(codec: Codec, input: &[u8], output: &mut [u8]) -> Result<()> {
    // A v2 page of nulls may have no compressed stream at all.
    if output.is_empty() {
        return Ok(());
    }
    let expected = output.len();
    guard(&format!("the {codec} data"), || {
        let written = match codec {
            Codec::UNCOMPRESSED => read_all(input, output),
            Codec::SNAPPY => snap::raw::Decoder::new().decompress(input, output).map_err(text),
            Codec::GZIP => read_all(flate2::bufread::MultiGzDecoder::new(input), output),
            // The decoder would allocate up to 1 GiB for this extension, which is no part of RFC 7932.
            Codec::BROTLI if input.first() == Some(&0x11) => Err("it declares an oversized window".to_owned()),
            Codec::BROTLI => read_all(brotli_decompressor::Decompressor::new(input, 16 << 10), output),
            Codec::ZSTD => ZSTD.with_borrow_mut(|decoder| {
                decoder.set_content_checksum(ContentChecksum::Verify);
                decoder.set_max_window_size(MAXIMUM_ALLOWED_WINDOW_SIZE).map_err(text)?;
                decoder.decode_all(input, output).map_err(text)
            }),
            Codec::LZ4_RAW => lz4_block(input, output),
            // Writers disagreed on what this codec meant.
            Codec::LZ4 => lz4_hadoop(input, output)
                .ok_or(())
                .or_else(|()| read_all(lz4_flex::frame::FrameDecoder::new(input), output))
                .or_else(|_| lz4_block(input, output)),
            Codec::LZO => Err("LZO is not supported".to_owned()),
        }?;
        if written == expected {
            Ok(())
        } else {
            Err(format!("it gives {written} bytes, but the header declares {expected}"))
        }
    })
}

/// How many stored bytes should give the first `wanted`, where the codec's library can stop early.
/// `ratio` is how well the whole page compressed; its start may do somewhat worse.
pub fn start_cost(codec: Codec, wanted: usize, ratio: f64) -> Option<usize> {
    let stored = |raw: usize| (raw as f64 * ratio * 1.1) as usize + BLOCK / 4;
    match codec {
        Codec::UNCOMPRESSED => Some(wanted),
        Codec::SNAPPY => Some(stored(wanted + BLOCK / 2)),
        Codec::ZSTD => Some(stored(wanted.next_multiple_of(BLOCK))),
        _ => None,
    }
}

/// At least the first `wanted` of `total` bytes, from the start of the input. `None` means: read it all.
pub fn decompress_start(codec: Codec, input: &[u8], wanted: usize, total: usize) -> Option<Vec<u8>> {
    let start = match codec {
        Codec::UNCOMPRESSED => input.get(..wanted)?.to_vec(),
        Codec::SNAPPY => snappy_start(input, (wanted + BLOCK / 2).min(total), total)?,
        // A frame with a checksum is read whole, so that it is checked.
        Codec::ZSTD if input.get(4)? & 0b100 == 0 => ZSTD.with_borrow_mut(|decoder| {
            // Streaming allocates the window that the frame declares. Reading it all needs none.
            decoder.set_max_window_size(total.max(USUAL_WINDOW) as u64).ok()?;
            let mut start = vec![0; wanted.next_multiple_of(BLOCK).min(total)];
            StreamingDecoder::new_with_decoder(input, decoder).read_exact(&mut start).ok().map(|()| start)
        })?,
        _ => return None,
    };
    (start.len() >= wanted).then_some(start)
}

/// Tells snap that the stream is shorter than it is. It stops at the first element that does not fit,
/// and its error says how much room was left.
fn snappy_start(input: &[u8], room: usize, total: usize) -> Option<Vec<u8>> {
    if snap::raw::decompress_len(input).ok()? != total {
        return None;
    }
    let elements = &input[input.iter().position(|byte| *byte < 0x80)? + 1..];
    let length = [0, 7, 14, 21, 28].map(|shift| (room >> shift) as u8 & 0x7F | if shift < 28 { 0x80 } else { 0 });
    let mut start = vec![0; room];
    let unused = match snap::raw::Decoder::new().decompress(&[&length, elements].concat(), &mut start) {
        Err(snap::Error::Literal { dst_len, .. } | snap::Error::CopyWrite { dst_len, .. }) => dst_len as usize,
        Err(snap::Error::HeaderMismatch { got_len, .. }) => room.checked_sub(got_len as usize)?,
        Ok(_) => 0,
        Err(_) => return None,
    };
    start.truncate(room.checked_sub(unused)?);
    Some(start)
}

fn text(error: impl ToString) -> String {
    error.to_string()
}

fn read_all(mut reader: impl Read, output: &mut [u8]) -> Result<usize, String> {
    reader.read_exact(output).map_err(text)?;
    // Reading on makes gzip check its CRC, and finds a stream longer than declared.
    Ok(output.len() + reader.read(&mut [0]).map_err(text)?)
}

fn lz4_block(input: &[u8], output: &mut [u8]) -> Result<usize, String> {
    lz4_flex::block::decompress_into(input, output).map_err(text)
}

/// Hadoop's framing: a big-endian raw length, then length-prefixed LZ4 blocks that add up to it, repeated.
fn lz4_hadoop(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    let length = |input: &mut &[u8]| Some(u32::from_be_bytes(input.split_off(..4)?.try_into().ok()?) as usize);
    let mut written = 0usize;
    while !input.is_empty() {
        let end = written.checked_add(length(&mut input)?)?;
        while written < end {
            let stored = length(&mut input)?;
            written += lz4_block(input.split_off(..stored)?, output.get_mut(written..end)?).ok()?;
        }
    }
    (written == output.len()).then_some(written)
}

pub fn check_crc(stored: Option<u32>, body: &[u8]) -> Result<()> {
    match stored.map(|stored| (stored, crc32fast::hash(body))) {
        Some((stored, computed)) if stored != computed => Err(InspectError::Checksum { stored, computed }),
        _ => Ok(()),
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use std::io::Write;

    use super::*;

    /// Runs of noise, text and zeros, so that every kind of literal and copy occurs.
    fn mixed(rng: &mut fastrand::Rng) -> Vec<u8> {
        let mut data = Vec::new();
        for _ in 0..rng.usize(1..12) {
            let (len, range) = (rng.usize(1..90_000), rng.choice([0, 3, 255]).unwrap());
            data.extend((0..len).map(|_| rng.u8(0..=range)));
        }
        data
    }

    fn whole(codec: Codec, input: &[u8], len: usize) -> Result<Vec<u8>> {
        let mut output = vec![0; len];
        decompress(codec, input, &mut output).map(|()| output)
    }

    #[test]
    fn whole_pages_and_their_starts_equal_what_the_reference_compressors_were_given() {
        let (mut rng, mut starts) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..40 {
            let data = mixed(&mut rng);
            let snappy = snap::raw::Encoder::new().compress_vec(&data).unwrap();
            let zstd = zstd::bulk::compress(&data, rng.i32(-3..12)).unwrap();
            for (codec, stored) in [(Codec::SNAPPY, snappy), (Codec::ZSTD, zstd)] {
                assert!(whole(codec, &stored, data.len()).unwrap() == data);
                let wanted = rng.usize(1..=data.len());
                let input = &stored[..start_cost(codec, wanted, 1.0).unwrap().min(stored.len())];
                if let Some(start) = decompress_start(codec, input, wanted, data.len()) {
                    assert!(start.len() >= wanted && data.starts_with(&start));
                    starts += 1;
                }
            }
        }
        assert!(starts > 70, "only {starts} of 80 pages could be read in part");
    }

    #[test]
    fn every_lz4_framing_and_several_gzip_members_are_read() {
        let block = lz4_flex::block::compress(b"abcd");
        let piece = [&(block.len() as u32).to_be_bytes()[..], &block].concat();
        let hadoop = [&8u32.to_be_bytes()[..], &piece, &piece].concat();
        let mut frame = lz4_flex::frame::FrameEncoder::new(Vec::new());
        frame.write_all(b"abcdabcd").unwrap();
        let mut member = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        member.write_all(b"abcd").unwrap();

        for stored in [hadoop, frame.finish().unwrap(), lz4_flex::block::compress(b"abcdabcd")] {
            assert_eq!(whole(Codec::LZ4, &stored, 8).unwrap(), b"abcdabcd");
        }
        let members = member.finish().unwrap().repeat(2);
        assert_eq!(whole(Codec::GZIP, &members, 8).unwrap(), b"abcdabcd");
        assert!(whole(Codec::GZIP, &members, 7).is_err());
    }
}
