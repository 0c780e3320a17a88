//! Whether stored bytes would shrink, from a few samples. Advice about codecs is a guess without it.

use std::collections::HashMap;

use crate::engine::Result;
use crate::engine::analysis::survey::spread;
use crate::engine::format::Metadata;
use crate::engine::io::length;
use crate::engine::pages::PageStore;

const SAMPLE_BYTES: u64 = 16 << 10;
const SAMPLES: u64 = 4;

/// The share of `bytes` that Zstandard would leave at most: it codes common bytes shortly, and finds repeats.
fn share_left(bytes: &[u8]) -> f64 {
    let mut counts = [0u32; 256];
    bytes.iter().for_each(|byte| counts[usize::from(*byte)] += 1);
    let shares = counts.iter().filter(|count| **count > 0).map(|count| f64::from(*count) / bytes.len() as f64);
    let bits: f64 = shares.map(|share| -share * share.log2()).sum();
    let without_repeats = snap::raw::Encoder::new().compress_vec(bytes).map_or(bytes.len(), |packed| packed.len());
    (bits / 8.0).min(without_repeats as f64 / bytes.len() as f64)
}

/// For each of these columns, about the share of its stored bytes that Zstandard would leave.
pub async fn compressibility(store: &PageStore, leaves: &[usize]) -> Result<HashMap<usize, f64>> {
    let samples: Vec<Vec<_>> = leaves.iter().map(|leaf| sample_ranges(store.metadata(), *leaf)).collect();
    store.input().prefetch_some(samples.iter().flatten().cloned()).await?;
    let mut shares = HashMap::new();
    for (leaf, ranges) in leaves.iter().zip(samples).filter(|(_, ranges)| !ranges.is_empty()) {
        let mut sum = 0.0;
        for range in &ranges {
            sum += share_left(&store.input().read(range.clone()).await?);
        }
        shares.insert(*leaf, sum / ranges.len() as f64);
    }
    Ok(shares)
}

/// Spread evenly over the column's bytes.
fn sample_ranges(metadata: &Metadata, leaf: usize) -> Vec<std::ops::Range<u64>> {
    let readable = metadata.chunks_of(leaf).filter(|id| metadata.check_readable(*id).is_ok());
    let chunks: Vec<_> =
        readable.map(|id| metadata.chunk_range(id)).filter(|chunk| chunk.end <= metadata.footer().start()).collect();
    let sample = |mut offset: u64| {
        let chunk =
            chunks.iter().find(|chunk| offset.checked_sub(length(chunk)).map(|rest| offset = rest).is_none())?;
        let start = (chunk.start + offset).min(chunk.end.saturating_sub(SAMPLE_BYTES)).max(chunk.start);
        Some(start..chunk.end.min(start + SAMPLE_BYTES))
    };
    spread(chunks.iter().map(length).sum(), SAMPLES).filter_map(sample).collect()
}
