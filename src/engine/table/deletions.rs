//! The rows of a file that its table has deleted.

use std::rc::Rc;

use roaring::{RoaringBitmap, RoaringTreemap};

use super::shelf::{FileId, Shelf};
use crate::engine::Result;
use crate::engine::scan::RowSet;

/// What a deletion vector starts with, in Delta and in Iceberg.
const PORTABLE_MAGIC: [u8; 4] = [0xD1, 0xD3, 0x39, 0x64];
/// Of Delta's earlier layout: a count, and each bitmap after its length.
const NATIVE_MAGIC: [u8; 4] = [0x64, 0x39, 0xD3, 0xD0];
/// A length before a stored vector, and a checksum after it.
pub const VECTOR_FRAME: u64 = 8;

#[derive(Clone)]
pub enum Deletions {
    Known(Rc<RoaringTreemap>),
    /// A deletion vector, which is read with its file.
    Stored {
        file: FileId,
        offset: u64,
        size: u64,
        rows: u64,
    },
}

impl Default for Deletions {
    fn default() -> Self {
        Self::Known(Rc::default())
    }
}

impl Deletions {
    pub fn len(&self) -> u64 {
        match self {
            Self::Known(rows) => rows.len(),
            Self::Stored { rows, .. } => *rows,
        }
    }

    pub fn file(&self) -> Option<FileId> {
        if let Self::Stored { file, .. } = self { Some(*file) } else { None }
    }

    pub async fn load(&self, shelf: &Shelf) -> Result<Rc<RoaringTreemap>> {
        let (file, offset, size) = match *self {
            Self::Known(ref rows) => return Ok(rows.clone()),
            Self::Stored { file, offset, size, .. } => (file, offset, size),
        };
        let framed = shelf.read(file, offset..offset.saturating_add(size)).await?;
        let vector = unframe(&framed).ok_or_else(|| shelf.damaged(file, "a deletion vector fails its checksum"))?;
        let rows = parse_vector(vector).filter(|rows| rows.len() == self.len());
        rows.map(Rc::new).ok_or_else(|| shelf.damaged(file, "a deletion vector is not what the log says"))
    }
}

fn unframe(framed: &[u8]) -> Option<&[u8]> {
    let (length, rest) = framed.split_first_chunk()?;
    let (vector, checksum) = rest.split_last_chunk()?;
    let is_whole = u32::from_be_bytes(*length) as usize == vector.len();
    (is_whole && crc32fast::hash(vector) == u32::from_be_bytes(*checksum)).then_some(vector)
}

pub fn parse_vector(vector: &[u8]) -> Option<RoaringTreemap> {
    let (magic, mut rest) = vector.split_first_chunk()?;
    match *magic {
        PORTABLE_MAGIC => RoaringTreemap::deserialize_from(rest).ok(),
        NATIVE_MAGIC => {
            let number = |rest: &mut &[u8]| Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?));
            let bitmaps = (0..number(&mut rest)?).map(|high| {
                let size = number(&mut rest)?;
                Some((high, RoaringBitmap::deserialize_from(rest.split_off(..size as usize)?).ok()?))
            });
            Some(RoaringTreemap::from_bitmaps(bitmaps.collect::<Option<Vec<_>>>()?))
        }
        _ => None,
    }
}

/// How many of the rows before this one are live.
pub fn live_before(deleted: &RoaringTreemap, row: u64) -> u64 {
    row - deleted.range_cardinality(0..row)
}

/// Where the live rows of these ranks are in their file.
pub fn stored_rows(deleted: &RoaringTreemap, ranks: &RowSet) -> RowSet {
    let Some(first) = ranks.first() else { return RowSet::default() };
    // How many deleted rows come before the present one.
    let mut shift = 0;
    for step in (0..u64::BITS - deleted.len().leading_zeros()).rev().map(|bit| 1 << bit) {
        if live_before(deleted, first + shift + step) <= first {
            shift += step;
        }
    }
    let mut gaps = deleted.iter();
    gaps.advance_to(first + shift);
    let mut gaps = gaps.peekable();
    let mut rows = RowSet::default();
    for run in ranks.runs() {
        let mut start = run.start + shift;
        while let Some(gap) = gaps.next_if(|gap| *gap < run.end + shift) {
            rows.push(start..gap.max(start));
            start = start.max(gap) + 1;
            shift += 1;
        }
        rows.push(start..run.end + shift);
    }
    rows
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn ranks_lead_to_the_rows_that_a_plain_loop_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let [deleted_share, wanted_share] = [rng.f32(), rng.f32()];
            let deleted: RoaringTreemap = (0..60).filter(|_| rng.f32() < deleted_share).collect();
            let live: Vec<u64> = (0..60).filter(|row| !deleted.contains(*row)).collect();
            let ranks: RowSet = (0..live.len() as u64).filter(|_| rng.f32() < wanted_share).collect();

            assert!(stored_rows(&deleted, &ranks).iter().eq(ranks.iter().map(|rank| live[rank as usize])));
        }
    }
}
