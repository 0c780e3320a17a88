//! The extent of a DELTA_BINARY_PACKED stream, whose counts arrow-rs allocates by without looking.

use super::runs::varint;

pub struct DeltaStream {
    pub values: u64,
    pub len: usize,
    /// The most bits that a delta takes.
    pub widest: u8,
}

/// Of the stream at the start of `data`. `None` if `data` ends first.
///
/// The last miniblock's padding may be missing where the page ends, which `is_whole` says that `data` does.
pub fn measure_deltas(data: &[u8], is_whole: bool) -> Option<DeltaStream> {
    let rest = &mut &data[..];
    let [block, miniblocks, count, _first] = [varint(rest)?, varint(rest)?, varint(rest)?, varint(rest)?];
    let per_miniblock = block.checked_div(miniblocks).filter(|values| *values > 0)?;
    let (mut left, mut widest) = (count.saturating_sub(1), 0);
    while left > 0 {
        let _minimum_delta = varint(rest)?;
        for width in rest.split_off(..usize::try_from(miniblocks).ok()?)? {
            if left > 0 {
                widest = widest.max(*width);
                let packed = usize::try_from(u64::from(*width).checked_mul(per_miniblock)? / 8).ok()?;
                rest.split_off(..if is_whole { packed.min(rest.len()) } else { packed })?;
            }
            left = left.saturating_sub(per_miniblock);
        }
    }
    Some(DeltaStream { values: count, len: data.len() - rest.len(), widest })
}

/// The minimum delta of a stream's first block, which follows four header fields.
pub fn first_minimum_delta(mut data: &[u8]) -> Option<i64> {
    let zigzag = std::iter::from_fn(|| varint(&mut data)).nth(4)?;
    Some((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
}
