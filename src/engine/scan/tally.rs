//! What a page or a chunk really holds.

use std::cmp::Ordering;

use parquet::basic::Type as Physical;

use crate::engine::decode::Values;
use crate::engine::format::{Bloom, Leaf, ValueKind};
use crate::engine::value::{Ordered, may_hold};

/// The real content of a page or a chunk.
#[derive(Clone, Default)]
pub struct Tally {
    /// How often each level occurs.
    pub definitions: Vec<u64>,
    pub repetitions: Vec<u64>,
    /// Whether the first level continues a row of the page before.
    pub continues: bool,
    /// The least and greatest value, NaN aside.
    pub extremes: Option<[Vec<u8>; 2]>,
    pub nans: u64,
    pub value_bytes: u64,
    pub has_invalid_text: bool,
    /// A stored integer that is beyond its narrow type.
    pub too_wide: Option<i32>,
    pub misses_bloom: bool,
}

impl Tally {
    pub fn new(leaf: &Leaf) -> Self {
        let zeros = |max: i16| vec![0; max as usize + 1];
        Self { definitions: zeros(leaf.max_definition), repetitions: zeros(leaf.max_repetition), ..Self::default() }
    }

    pub fn levels(&self) -> u64 {
        self.definitions.iter().sum()
    }

    pub fn rows(&self) -> u64 {
        self.repetitions[0]
    }

    pub fn nulls(&self) -> u64 {
        self.definitions.iter().rev().skip(1).sum()
    }

    pub fn add(&mut self, kind: &ValueKind, page: &Self) {
        let sums = self
            .definitions
            .iter_mut()
            .zip(&page.definitions)
            .chain(self.repetitions.iter_mut().zip(&page.repetitions));
        sums.for_each(|(sum, count)| *sum += count);
        page.extremes.iter().flatten().for_each(|value| self.widen(kind, value));
        self.nans += page.nans;
        self.value_bytes += page.value_bytes;
        self.has_invalid_text |= page.has_invalid_text;
        self.misses_bloom |= page.misses_bloom;
    }

    fn widen(&mut self, kind: &ValueKind, value: &[u8]) {
        match &mut self.extremes {
            _ if kind.order().is_none() || kind.is_nan(value) => {}
            None => self.extremes = Some([value.to_vec(), value.to_vec()]),
            Some([min, _]) if kind.compare(value, min) == Some(Ordering::Less) => value.clone_into(min),
            Some([_, max]) if kind.compare(value, max) == Some(Ordering::Greater) => value.clone_into(max),
            Some(_) => {}
        }
    }

    fn count(&mut self, kind: &ValueKind, bloom: Option<&Bloom>, value: &[u8], times: u64) {
        self.widen(kind, value);
        self.nans += if kind.is_nan(value) { times } else { 0 };
        self.value_bytes += value.len() as u64 * times;
        self.has_invalid_text |= kind.is_text() && str::from_utf8(value).is_err();
        self.misses_bloom |= bloom.is_some_and(|bloom| !bloom.has_bytes(value) && !may_hold(bloom, kind, value));
    }

    /// Widens the extremes by numbers in their own type, which is many times faster than value by value.
    /// Gives how many are NaN, or `None` for other types.
    fn widen_by_numbers(&mut self, kind: &ValueKind, values: &Values) -> Option<u64> {
        let mut nans = 0;
        let Values::Fixed { data, .. } = values else { return None };
        macro_rules! extremes {
            ($type:ty $(, $is_nan:path)?) => {{
                let numbers = data.as_chunks().0.iter().map(|bytes| <$type>::from_le_bytes(*bytes));
                $(nans = numbers.clone().filter(|number| $is_nan(*number)).count() as u64;)?
                let first = numbers.clone().find(|number| number.partial_cmp(number).is_some());
                let widen = |[min, max]: [$type; 2], number| [if number < min { number } else { min }, if number > max { number } else { max }];
                for extreme in first.into_iter().flat_map(|first| numbers.clone().fold([first; 2], widen)) {
                    self.widen(kind, &extreme.to_le_bytes());
                }
            }};
        }
        match (kind.physical, kind.is_unsigned()) {
            _ if self.too_wide.is_some() => return None,
            (Physical::INT32, false) => extremes!(i32),
            (Physical::INT64, false) => extremes!(i64),
            (Physical::FLOAT, _) => extremes!(f32, f32::is_nan),
            (Physical::DOUBLE, _) => extremes!(f64, f64::is_nan),
            _ => return None,
        }
        Some(nans)
    }

    fn check_width(&mut self, kind: &ValueKind, values: &Values) {
        if let Some(range) = kind.narrow_range() {
            self.too_wide = self.too_wide.or_else(|| values.ints().find(|stored| !range.contains(&i64::from(*stored))));
        }
    }

    pub(super) fn count_values(&mut self, kind: &ValueKind, bloom: Option<&Bloom>, values: &Values) {
        self.check_width(kind, values);
        match bloom.is_none().then(|| self.widen_by_numbers(kind, values)).flatten() {
            Some(nans) => self.nans += nans,
            None => values.iter().for_each(|value| self.count(kind, bloom, value, 1)),
        }
    }

    /// `uses` says how often the page has each of `entries`.
    pub(super) fn count_entries(
        &mut self,
        kind: &ValueKind,
        bloom: Option<&Bloom>,
        entries: &Values,
        uses: impl Iterator<Item = u32>,
    ) {
        self.check_width(kind, entries);
        if bloom.is_none() && self.widen_by_numbers(kind, entries) == Some(0) {
            return;
        }
        entries.iter().zip(uses).for_each(|(entry, times)| self.count(kind, bloom, entry, times.into()));
    }
}
