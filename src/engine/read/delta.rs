//! Checks the counts inside delta-coded strings, which arrow-rs allocates by without looking.

use bytes::Bytes;
use parquet::basic::{Encoding, Type as Physical};

use super::{Cursor, Values};
use crate::engine::Result;
use crate::engine::budget::Budget;
use crate::engine::schema::ValueKind;
use crate::model::InspectError;

fn malformed() -> InspectError {
    InspectError::undecodable("the page", "its delta-coded lengths do not match its header")
}

fn varint(data: &mut &[u8]) -> Option<u64> {
    let len = data.iter().take(10).position(|byte| *byte < 0x80)? + 1;
    Some(data.split_off(..len)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7F)))
}

/// The number of values in the DELTA_BINARY_PACKED stream at the start of `data`, and the bytes after it.
fn measure(mut data: &[u8]) -> Option<(u64, &[u8])> {
    let data = &mut data;
    let [block, miniblocks, count, _first] = [varint(data)?, varint(data)?, varint(data)?, varint(data)?];
    let per_miniblock = block.checked_div(miniblocks).filter(|values| *values > 0)?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        varint(data)?;
        for width in data.split_off(..usize::try_from(miniblocks).ok()?)? {
            if left > 0 {
                // The last miniblock's padding may be missing at the end of a page.
                let packed = u64::from(*width).checked_mul(per_miniblock)? / 8;
                data.split_off(..packed.min(data.len() as u64) as usize)?;
            }
            left = left.saturating_sub(per_miniblock);
        }
    }
    Some((count, data))
}

/// The number of lengths that a DELTA_LENGTH_BYTE_ARRAY stream declares, at most `levels`.
pub fn length_count(values: &[u8], levels: u32) -> Result<u32> {
    let count = measure(values).and_then(|(count, _)| u32::try_from(count).ok());
    count.filter(|count| *count <= levels).ok_or_else(malformed)
}

/// The two streams of lengths at the start of a DELTA_BYTE_ARRAY page.
pub fn prefix_and_suffix_lengths(values: &Bytes, levels: u32, budget: &Budget) -> Result<[Values; 2]> {
    let count = length_count(values, levels)?;
    let suffixes = values.slice_ref(measure(values).ok_or_else(malformed)?.1);
    if length_count(&suffixes, levels)? != count {
        return Err(malformed());
    }
    let (kind, mut charge) = (ValueKind::plain(Physical::INT32), budget.open());
    let mut decode = |stream: Bytes| {
        let mut lengths = Values::new(&kind);
        let mut cursor = Cursor::required(&kind, Encoding::DELTA_BINARY_PACKED, stream, count, budget)?;
        cursor.read(count as usize, &mut Vec::new(), &mut lengths, &mut charge).map(|()| lengths)
    };
    Ok([decode(values.clone())?, decode(suffixes)?])
}

/// The minimum delta of the first block of a DELTA_BINARY_PACKED stream, which follows four header fields.
pub fn first_minimum_delta(mut values: &[u8]) -> Option<i64> {
    let zigzag = std::iter::from_fn(|| varint(&mut values)).nth(4)?;
    Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}
