//! Counts values, or their lengths, in steps of one width.
//!
//! Each step is told by the least and the greatest value that it has. So a filter between those keeps exactly its
//! values, however the edges were rounded.

use parquet::basic::Type as Physical;
use serde::{Deserialize, Serialize};

use super::figures::{Extremes, Figures};
use crate::engine::format::{Annotation, ValueKind};
use crate::engine::value::{Amount, Keying, ValueKey};
use crate::model::{Bin, Histogram};

const MOST_BINS: u64 = 20;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
enum Scale {
    #[default]
    None,
    /// On words, which stay exact where doubles would not.
    Whole { least: u64, width: u64 },
    /// On halves, whose difference cannot overflow.
    Real { half_least: f64, half_width: f64 },
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Binner {
    scale: Scale,
    bins: Vec<(u64, Extremes)>,
}

impl Binner {
    /// For values from one word to another. It has no steps for a type whose values have no histogram.
    pub fn between(keying: &Keying, [least, greatest]: [u64; 2]) -> Self {
        let (scale, bins) = match [least, greatest].map(|word| keying.amount(word)) {
            _ if keying.kind().physical == Physical::BOOLEAN || least > greatest => return Self::default(),
            [Some(Amount::Real(least)), Some(Amount::Real(greatest))] => {
                let half_width = (greatest / 2.0 - least / 2.0) / MOST_BINS as f64;
                (Scale::Real { half_least: least / 2.0, half_width }, if half_width > 0.0 { MOST_BINS } else { 1 })
            }
            [Some(_), _] => {
                let width = (greatest - least) / MOST_BINS + 1;
                (Scale::Whole { least, width }, (greatest - least) / width + 1)
            }
            [None, _] => return Self::default(),
        };
        Self { scale, bins: vec![Default::default(); bins as usize] }
    }

    pub fn of(keying: &Keying, figures: &Figures) -> Self {
        figures.finite.or(figures.extremes.words()).map(|ends| Self::between(keying, ends)).unwrap_or_default()
    }

    pub fn has_steps(&self) -> bool {
        !self.bins.is_empty()
    }

    pub fn has_steps_of(&self, other: &Self) -> bool {
        self.scale == other.scale && self.bins.len() == other.bins.len()
    }

    #[inline(always)]
    pub fn add(&mut self, keying: &Keying, key: ValueKey, times: u64) {
        let bin = match (&self.scale, keying.amount(key.word)) {
            (Scale::Whole { least, width }, _) => key.word.saturating_sub(*least) / width,
            (Scale::Real { half_least, half_width }, Some(Amount::Real(number))) if !number.is_nan() => {
                ((number / 2.0 - half_least) / half_width) as u64
            }
            _ => return,
        };
        let last = self.bins.len() as u64 - 1;
        let (count, extremes) = &mut self.bins[bin.min(last) as usize];
        *count += times;
        extremes.widen(keying, key);
    }

    /// Both must have the same steps.
    pub fn merge(&mut self, keying: &Keying, other: &Self) {
        for ((count, extremes), (more, others)) in self.bins.iter_mut().zip(&other.bins) {
            *count += more;
            extremes.merge(keying, others);
        }
    }

    /// Text and bytes have that of their lengths instead.
    pub fn finish(self, keying: &Keying, figures: &Figures) -> Option<Histogram> {
        if keying.amount(0).is_some() || keying.kind().width().is_some() {
            return self.histogram(keying, false);
        }
        let annotation = Annotation::Integer { bits: 64, signed: false };
        let keying = Keying::of(&ValueKind { annotation, ..ValueKind::plain(Physical::INT64) });
        let mut binner = Self::between(&keying, [figures.lengths().next()?.0, figures.lengths().last()?.0]);
        figures.lengths().for_each(|(word, times)| binner.add(&keying, ValueKey { word, bytes: &[] }, times));
        binner.histogram(&keying, true)
    }

    fn histogram(&self, keying: &Keying, is_of_lengths: bool) -> Option<Histogram> {
        let bins = self.bins.iter().map(|(count, extremes)| Bin { count: *count, ends: extremes.cells(keying) });
        self.has_steps().then(|| Histogram { is_of_lengths, bins: bins.collect() })
    }
}
