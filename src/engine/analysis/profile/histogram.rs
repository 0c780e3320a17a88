//! Counts values, or their lengths, in steps of one width.
//!
//! Each step is told by the least and the greatest value that it has. So a filter between those keeps exactly its
//! values, however the edges were rounded.

use parquet::basic::Type as Physical;

use super::figures::{Extremes, Figures};
use crate::engine::format::{Annotation, ValueKind};
use crate::engine::value::{Amount, Keying, ValueKey, value_length};
use crate::model::{Bin, Histogram};

const MOST_BINS: u64 = 20;

enum Scale {
    /// On words, which stay exact where doubles would not.
    Whole { least: u64, width: u64 },
    /// On halves, whose difference cannot overflow.
    Real { half_least: f64, half_width: f64 },
}

pub struct Binner {
    /// Of what is counted.
    keying: Keying,
    /// The column's type, if that is lengths.
    lengths_of: Option<ValueKind>,
    scale: Scale,
    bins: Vec<(u64, Extremes)>,
}

fn whole_scale([least, greatest]: [u64; 2]) -> (Scale, u64) {
    let width = (greatest - least) / MOST_BINS + 1;
    (Scale::Whole { least, width }, (greatest - least) / width + 1)
}

fn real_scale([least, greatest]: [f64; 2]) -> (Scale, u64) {
    let half_width = (greatest / 2.0 - least / 2.0) / MOST_BINS as f64;
    (Scale::Real { half_least: least / 2.0, half_width }, if half_width > 0.0 { MOST_BINS } else { 1 })
}

impl Binner {
    /// It has no steps for a type that has no histogram.
    pub fn new(keying: &Keying, figures: &Figures) -> Self {
        let kind = keying.kind();
        let lengths = Keying::of(&ValueKind {
            annotation: Annotation::Integer { bits: 64, signed: false },
            ..ValueKind::plain(Physical::INT64)
        });
        let words = figures.extremes.words().filter(|_| kind.physical != Physical::BOOLEAN);
        let (scale, bins) = match words.map(|words| (words, keying.amount(words[0]))) {
            Some((words, Some(Amount::Whole(_)))) => whole_scale(words),
            Some((_, Some(Amount::Real(_)))) => real_scale(figures.finite),
            Some((_, None)) if kind.width().is_none() => whole_scale(figures.lengths),
            _ => (Scale::Whole { least: 0, width: 1 }, 0),
        };
        let lengths_of = keying.amount(0).is_none().then(|| kind.clone());
        let keying = if lengths_of.is_some() { lengths } else { keying.clone() };
        Self { keying, lengths_of, scale, bins: vec![Default::default(); bins as usize] }
    }

    #[inline(always)]
    pub fn add(&mut self, key: ValueKey, times: u64) {
        let Some(last) = self.bins.len().checked_sub(1).filter(|_| !self.keying.is_nan(key.word)) else { return };
        let key =
            self.lengths_of.as_ref().map_or(key, |kind| ValueKey { word: value_length(kind, key.bytes), bytes: &[] });
        let bin = match (&self.scale, self.keying.amount(key.word)) {
            (Scale::Whole { least, width }, _) => (key.word.saturating_sub(*least) / width) as usize,
            (Scale::Real { half_least, half_width }, Some(Amount::Real(number))) => {
                ((number / 2.0 - half_least) / half_width) as usize
            }
            (Scale::Real { .. }, _) => 0,
        };
        let (count, extremes) = &mut self.bins[bin.min(last)];
        *count += times;
        extremes.widen(&self.keying, key);
    }

    pub fn finish(self) -> Option<Histogram> {
        let bins = self.bins.iter().map(|(count, extremes)| Bin { count: *count, ends: extremes.cells(&self.keying) });
        (!self.bins.is_empty()).then(|| Histogram { is_of_lengths: self.lengths_of.is_some(), bins: bins.collect() })
    }
}
