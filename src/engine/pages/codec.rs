//! Decompression of a whole page, into a buffer of the declared size.

use std::cell::RefCell;
use std::io::Read;

use parquet::basic::CompressionCodec as Codec;
use structured_zstd::decoding::{ContentChecksum, FrameDecoder, MAXIMUM_ALLOWED_WINDOW_SIZE};

use crate::engine::Result;
use crate::engine::io::guard;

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
    guard(&part(codec), || {
        let written = match codec {
            Codec::UNCOMPRESSED => read_all(input, output),
            Codec::SNAPPY => snap::raw::Decoder::new().decompress(input, output).map_err(text),
            Codec::GZIP => read_all(flate2::bufread::MultiGzDecoder::new(input), output),
            Codec::BROTLI => {
                check_brotli_window(input)?;
                read_all(brotli_decompressor::Decompressor::new(input, 16 << 10), output)
            }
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
        if written == expected { Ok(()) } else { Err(wrong_length(written as u64, expected as u64)) }
    })
}

/// What an error calls the compressed bytes.
pub fn part(codec: Codec) -> String {
    format!("the {codec} data")
}

pub fn wrong_length(written: u64, expected: u64) -> String {
    format!("it gives {written} bytes, but the header declares {expected}")
}

/// The decoder would allocate up to 1 GiB for the large-window extension, which is no part of RFC 7932.
pub fn check_brotli_window(input: &[u8]) -> Result<(), String> {
    if input.first() == Some(&0x11) { Err("it declares an oversized window".to_owned()) } else { Ok(()) }
}

pub fn text(error: impl ToString) -> String {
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

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use std::io::Write;

    use super::*;

    fn whole(codec: Codec, input: &[u8], len: usize) -> Result<Vec<u8>> {
        let mut output = vec![0; len];
        decompress(codec, input, &mut output).map(|()| output)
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
