//! Estimates how many values differ: HyperLogLog, with Ertl's estimator, which needs no corrections for few values.

use serde::{Deserialize, Serialize};

/// The standard error is 1.04 over the root of the registers, here 0.3%. That leaves 2% far out of reach.
const INDEX_BITS: u32 = 17;
const REGISTERS: usize = 1 << INDEX_BITS;

#[derive(Serialize, Deserialize)]
pub struct DistinctSketch {
    /// For the hashes that start with its index: the latest place of their next set bit.
    #[serde(with = "serde_bytes")]
    registers: Vec<u8>,
}

impl Default for DistinctSketch {
    fn default() -> Self {
        Self { registers: vec![0; REGISTERS] }
    }
}

impl DistinctSketch {
    #[inline(always)]
    pub fn add(&mut self, hash: u64) {
        let register = &mut self.registers[(hash >> (u64::BITS - INDEX_BITS)) as usize];
        *register = (*register).max((hash << INDEX_BITS).leading_zeros() as u8 + 1);
    }

    pub fn merge(&mut self, other: &Self) {
        self.registers.iter_mut().zip(&other.registers).for_each(|(own, other)| *own = (*own).max(*other));
    }

    pub fn estimate(&self) -> u64 {
        let all = REGISTERS as f64;
        let used = self.registers.iter().filter(|register| **register > 0);
        let unused = all - used.clone().count() as f64;
        // Two to the power of minus each.
        let weights: f64 = used.map(|register| f64::from_bits((1023 - u64::from(*register)) << 52)).sum();
        (all * all / (2.0 * std::f64::consts::LN_2) / (all * weight_of_unused(unused / all) + weights)).round() as u64
    }
}

/// x + x² + 2x⁴ + 4x⁸ + …
fn weight_of_unused(share: f64) -> f64 {
    let powers = std::iter::successors(Some(share * share), |power| Some(power * power));
    share + (0..64).zip(powers).map(|(step, power)| power * 2f64.powi(step)).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::scan::Identity;

    #[test]
    fn every_size_is_estimated_within_one_percent() {
        let mut sketch = DistinctSketch::default();
        for values in 1..=3_000_000u64 {
            sketch.add(Identity::Word(values << 20).hash(1));
            if values.is_power_of_two() || values % 250_000 == 0 {
                assert!(sketch.estimate().abs_diff(values) <= values / 100, "{values}: {}", sketch.estimate());
            }
        }
    }
}
