//! Streams every page of a chunk, and tallies what each really holds.

use std::cmp::Ordering;

use parquet::basic::Type as Physical;

use crate::engine::Result;
use crate::engine::bloom::Bloom;
use crate::engine::decode::{DataPage, Dictionary, Values};
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::length;
use crate::engine::pages::{Chunk, Header, MAX_READ_THROUGH, PageKind, Walker, is_dictionary};
use crate::engine::schema::{Annotation, Leaf, ValueKind};
use crate::model::InspectError;

/// How many indices are counted at a time.
const STEP_INDICES: usize = 8192;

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
        self.misses_bloom |= bloom.is_some_and(|bloom| !bloom.has_bytes(value) && !bloom.may_hold(kind, value));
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

    fn count_values(&mut self, kind: &ValueKind, bloom: Option<&Bloom>, values: &Values) {
        self.check_width(kind, values);
        match bloom.is_none().then(|| self.widen_by_numbers(kind, values)).flatten() {
            Some(nans) => self.nans += nans,
            None => values.iter().for_each(|value| self.count(kind, bloom, value, 1)),
        }
    }

    /// `uses` says how often the page has each of `entries`.
    fn count_entries(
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

pub struct Scanner<'a> {
    chunk: Chunk<'a>,
    pub walker: Walker,
    /// A filter that every value should be in.
    pub bloom: Option<Bloom>,
}

impl<'a> Scanner<'a> {
    pub fn new(file: &'a ParquetFile, id: ChunkId) -> Self {
        Self { chunk: Chunk::alone(file, id), walker: Walker::new(file, id), bloom: None }
    }

    /// Checks and decodes the page that the walker has just passed. Only a data page has a tally.
    ///
    /// `progress` is told about which offset of the file has been reached.
    pub async fn tally(&self, header: &Header, progress: &impl AsyncFn(u64)) -> Result<Option<Tally>> {
        let (chunk, input) = (&self.chunk, self.chunk.input());
        progress(header.offset).await;
        if input.held_range(&header.body).is_none() {
            let end = self.walker.rest.end.max(header.body.end).min(header.offset + MAX_READ_THROUGH);
            input.prefetch(std::iter::once(header.offset..end)).await?;
        }
        match header.kind {
            PageKind::Other => chunk.open(header, 1.0).await?.check_rest(chunk).await?,
            PageKind::Dictionary if header.offset != chunk.dictionary_key().offset => {
                return Err(InspectError::Inconsistent("a dictionary page is not the first of its chunk".to_owned()));
            }
            PageKind::Dictionary => {
                let mut dictionary = Dictionary::open(chunk, header.values as usize).await?;
                dictionary.check(chunk).await?;
                dictionary.keep(chunk);
            }
            _ => {
                let advance =
                    async |share: f64| progress(header.offset + (length(&header.body) as f64 * share) as u64).await;
                return self.tally_data(header, &advance).await.map(Some);
            }
        }
        Ok(None)
    }

    async fn tally_data(&self, header: &Header, progress: &impl AsyncFn(f64)) -> Result<Tally> {
        let mut page = DataPage::read(&self.chunk, header.clone(), 1.0).await?;
        let [repetitions, definitions] = page.histograms()?;
        let mut tally = Tally { repetitions, definitions, continues: page.begins_inside_row()?, ..Tally::default() };
        let is_null_type = self.chunk.leaf().kind.annotation == Annotation::Null;
        let present = if is_null_type { 0 } else { (tally.levels() - tally.nulls()) as usize };
        if present > 0 && is_dictionary(header.encoding) {
            self.tally_entries(&mut page, present, &mut tally, progress).await?;
        } else {
            self.tally_values(&mut page, present, &mut tally, progress).await?;
        }
        page.check_rest(&self.chunk).await.map(|()| tally)
    }

    async fn tally_values(
        &self,
        page: &mut DataPage,
        present: usize,
        tally: &mut Tally,
        progress: &impl AsyncFn(f64),
    ) -> Result<()> {
        let mut done = 0;
        while done < present {
            let values = Values::read_some(&self.chunk, present - done, async |most, sink| {
                page.read_values(&self.chunk, done, most, sink).await
            })
            .await?;
            tally.count_values(&self.chunk.leaf().kind, self.bloom.as_ref(), &values);
            done += values.len();
            progress(done as f64 / present as f64).await;
        }
        Ok(())
    }

    /// Counts the uses of each entry, so that each is looked at once.
    async fn tally_entries(
        &self,
        page: &mut DataPage,
        present: usize,
        tally: &mut Tally,
        progress: &impl AsyncFn(f64),
    ) -> Result<()> {
        let chunk = &self.chunk;
        let mut dictionary = Dictionary::open(chunk, usize::MAX).await?;
        let _held = chunk.account().charge(2 * dictionary.len() as u64 * size_of::<u32>() as u64)?;
        let mut uses = vec![0u32; dictionary.len()];
        for first in (0..present).step_by(STEP_INDICES) {
            for &index in page.indices(chunk, first, STEP_INDICES.min(present - first)).await? {
                *uses.get_mut(index as usize).ok_or_else(|| Dictionary::no_entry(index))? += 1;
            }
        }
        let used: Vec<u32> = (0..).zip(&uses).filter(|(_, times)| **times > 0).map(|(index, _)| index).collect();
        let mut rest = &used[..];
        while !rest.is_empty() {
            let most = rest.len().min(STEP_INDICES);
            let entries =
                Values::read_some(chunk, most, async |most, sink| dictionary.expand(chunk, &rest[..most], sink).await)
                    .await?;
            let times = rest.iter().map(|index| uses[*index as usize]);
            tally.count_entries(&chunk.leaf().kind, self.bloom.as_ref(), &entries, times);
            rest = &rest[entries.len()..];
            progress(1.0 - rest.len() as f64 / used.len() as f64).await;
        }
        dictionary.keep(chunk);
        Ok(())
    }
}
