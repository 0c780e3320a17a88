//! The figures that need no memory of single values: counts, extremes, lengths and the mean.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::shown;
use crate::engine::format::Annotation;
use crate::engine::value::{Amount, Keying, Ordered, ValueKey, value_length};
use crate::model::{OwnedCell, Profile};

/// Lengths below this are counted in a list.
const SHORT: usize = 256;

/// The least and the greatest key so far.
#[derive(Clone, Serialize, Deserialize)]
pub struct Extremes {
    /// The first is above the second while there is no key.
    words: [u64; 2],
    bytes: [Vec<u8>; 2],
}

impl Default for Extremes {
    fn default() -> Self {
        Self { words: [u64::MAX, 0], bytes: Default::default() }
    }
}

impl Extremes {
    #[inline(always)]
    pub fn widen(&mut self, keying: &Keying, key: ValueKey) {
        let [least, greatest] = self.words;
        if keying.is_exact() {
            self.words = [least.min(key.word), greatest.max(key.word)];
        } else if key.word <= least || key.word >= greatest {
            self.widen_by_bytes(keying, key);
        }
    }

    fn widen_by_bytes(&mut self, keying: &Keying, key: ValueKey) {
        let is_first = self.words().is_none();
        for (end, beyond) in [std::cmp::Ordering::Less, std::cmp::Ordering::Greater].into_iter().enumerate() {
            if is_first || keying.compare(key, self.key(end)) == beyond {
                self.words[end] = key.word;
                key.bytes.clone_into(&mut self.bytes[end]);
            }
        }
    }

    pub fn merge(&mut self, keying: &Keying, other: &Self) {
        if other.words().is_some() {
            (0..2).for_each(|end| self.widen(keying, other.key(end)));
        }
    }

    fn key(&self, end: usize) -> ValueKey<'_> {
        ValueKey { word: self.words[end], bytes: &self.bytes[end] }
    }

    pub fn words(&self) -> Option<[u64; 2]> {
        Some(self.words).filter(|[least, greatest]| least <= greatest)
    }

    pub fn cells(&self, keying: &Keying) -> Option<[OwnedCell; 2]> {
        self.words().and(keying.kind().order())?;
        Some([0, 1].map(|end| shown(keying.kind(), &keying.value(self.key(end)))))
    }
}

/// A sum of doubles that carries its rounding errors along, so that the order of the values hardly matters.
#[derive(Default, Serialize, Deserialize)]
struct CarefulSum {
    sum: f64,
    lost: f64,
}

impl CarefulSum {
    #[inline(always)]
    fn add(&mut self, number: f64) {
        let sum = self.sum + number;
        self.lost += if self.sum.abs() >= number.abs() { self.sum - sum + number } else { number - sum + self.sum };
        self.sum = sum;
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Figures {
    pub values: u64,
    nans: u64,
    pub extremes: Extremes,
    /// Of floats and wide numbers: those of the finite ones. They have words only.
    pub finite: Option<[u64; 2]>,
    /// Of text and bytes: how many have each length.
    short_lengths: Vec<u64>,
    long_lengths: BTreeMap<u64, u64>,
    whole_sum: i128,
    real_sum: CarefulSum,
}

impl Figures {
    #[inline(always)]
    pub fn add(&mut self, keying: &Keying, key: ValueKey, times: u64) {
        self.values += times;
        if keying.is_nan(key.word) {
            return self.nans += times;
        }
        self.extremes.widen(keying, key);
        match keying.amount(key.word) {
            Some(Amount::Whole(number)) if times == 1 => self.whole_sum += number,
            Some(Amount::Whole(number)) => self.whole_sum += number * i128::from(times),
            Some(Amount::Real(number)) => {
                self.real_sum.add(number * times as f64);
                if number.is_finite() {
                    self.note_finite(key.word);
                }
            }
            None => self.note_length(value_length(keying.kind(), key.bytes), times),
        }
    }

    #[inline(always)]
    fn note_finite(&mut self, word: u64) {
        let [least, greatest] = self.finite.unwrap_or([word; 2]);
        self.finite = Some([least.min(word), greatest.max(word)]);
    }

    #[inline(always)]
    fn note_length(&mut self, length: u64, times: u64) {
        if self.short_lengths.is_empty() {
            self.short_lengths = vec![0; SHORT];
        }
        match self.short_lengths.get_mut(length as usize) {
            Some(count) => *count += times,
            None => *self.long_lengths.entry(length).or_default() += times,
        }
    }

    /// Each that occurs, in order, with its count.
    pub fn lengths(&self) -> impl Iterator<Item = (u64, u64)> {
        let short = (0..).zip(self.short_lengths.iter().copied()).filter(|(_, count)| *count > 0);
        short.chain(self.long_lengths.iter().map(|(length, count)| (*length, *count)))
    }

    pub fn merge(&mut self, keying: &Keying, other: &Self) {
        self.values += other.values;
        self.nans += other.nans;
        self.extremes.merge(keying, &other.extremes);
        other.finite.into_iter().flatten().for_each(|word| self.note_finite(word));
        other.lengths().for_each(|(length, times)| self.note_length(length, times));
        self.whole_sum += other.whole_sum;
        self.real_sum.add(other.real_sum.sum);
        self.real_sum.lost += other.real_sum.lost;
    }

    fn mean(&self, keying: &Keying) -> Option<f64> {
        let kind = keying.kind();
        let scale = if let Annotation::Decimal { scale, .. } = kind.annotation { scale } else { 0 };
        let sum = self.whole_sum as f64 + self.real_sum.sum + self.real_sum.lost;
        let mean = sum / (self.values - self.nans) as f64 / 10f64.powi(scale as i32);
        Some(mean).filter(|mean| kind.is_numeric() && mean.is_finite())
    }

    /// With only these figures.
    pub fn profile(&self, keying: &Keying) -> Profile {
        let [min, max] = self.extremes.cells(keying).map_or([None, None], |ends| ends.map(Some));
        let empty = self.short_lengths.first().copied().unwrap_or(0);
        Profile { values: self.values, nans: self.nans, empty, min, max, mean: self.mean(keying), ..Profile::default() }
    }
}
