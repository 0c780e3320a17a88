//! The figures that need no memory of single values: counts, extremes and the mean.

use super::shown;
use crate::engine::format::Annotation;
use crate::engine::value::{Amount, Keying, Ordered, ValueKey, value_length};
use crate::model::OwnedCell;

/// The least and the greatest key so far.
#[derive(Clone, Default)]
pub struct Extremes(Option<[(u64, Vec<u8>); 2]>);

fn key_of((word, bytes): &(u64, Vec<u8>)) -> ValueKey<'_> {
    ValueKey { word: *word, bytes }
}

impl Extremes {
    #[inline(always)]
    pub fn widen(&mut self, keying: &Keying, key: ValueKey) {
        let (word, bytes) = match &mut self.0 {
            None => return self.0 = Some([(); 2].map(|()| (key.word, key.bytes.to_vec()))),
            Some([least, _]) if keying.compare(key, key_of(least)).is_lt() => least,
            Some([_, greatest]) if keying.compare(key, key_of(greatest)).is_gt() => greatest,
            Some(_) => return,
        };
        *word = key.word;
        key.bytes.clone_into(bytes);
    }

    pub fn words(&self) -> Option<[u64; 2]> {
        Some(self.0.as_ref()?.each_ref().map(|(word, _)| *word))
    }

    pub fn cells(&self, keying: &Keying) -> Option<[OwnedCell; 2]> {
        let ends = self.0.as_ref().filter(|_| keying.kind().order().is_some())?;
        Some(ends.each_ref().map(|end| shown(keying.kind(), &keying.value(key_of(end)))))
    }
}

/// A sum of doubles that carries its rounding errors along, so that the order of the values hardly matters.
#[derive(Default)]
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

pub struct Figures<'a> {
    keying: &'a Keying,
    pub values: u64,
    pub nans: u64,
    pub empty: u64,
    pub extremes: Extremes,
    /// Of floats and wide numbers: the least and the greatest that is finite.
    pub finite: [f64; 2],
    /// Of text and bytes: the least and the greatest length.
    pub lengths: [u64; 2],
    whole_sum: i128,
    real_sum: CarefulSum,
}

impl<'a> Figures<'a> {
    pub fn new(keying: &'a Keying) -> Self {
        Self {
            keying,
            values: 0,
            nans: 0,
            empty: 0,
            extremes: Extremes::default(),
            finite: [f64::INFINITY, f64::NEG_INFINITY],
            lengths: [u64::MAX, 0],
            whole_sum: 0,
            real_sum: CarefulSum::default(),
        }
    }

    #[inline(always)]
    pub fn add(&mut self, key: ValueKey, times: u64) {
        self.values += times;
        if self.keying.is_nan(key.word) {
            return self.nans += times;
        }
        self.extremes.widen(self.keying, key);
        match self.keying.amount(key.word) {
            Some(Amount::Whole(number)) if times == 1 => self.whole_sum += number,
            Some(Amount::Whole(number)) => self.whole_sum += number * i128::from(times),
            Some(Amount::Real(number)) => {
                self.real_sum.add(number * times as f64);
                if number.is_finite() && !(self.finite[0]..=self.finite[1]).contains(&number) {
                    self.finite = [self.finite[0].min(number), self.finite[1].max(number)];
                }
            }
            None => {
                let length = value_length(self.keying.kind(), key.bytes);
                self.lengths = [self.lengths[0].min(length), self.lengths[1].max(length)];
                self.empty += if key.bytes.is_empty() { times } else { 0 };
            }
        }
    }

    pub fn mean(&self) -> Option<f64> {
        let kind = self.keying.kind();
        let scale = if let Annotation::Decimal { scale, .. } = kind.annotation { scale } else { 0 };
        let sum = self.whole_sum as f64 + self.real_sum.sum + self.real_sum.lost;
        let mean = sum / (self.values - self.nans) as f64 / 10f64.powi(scale as i32);
        Some(mean).filter(|mean| kind.is_numeric() && mean.is_finite())
    }
}
