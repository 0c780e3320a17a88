//! Checks and decodes every page of a chunk, one at a time, so that a bad page spoils no other.

use super::tally::Tally;
use crate::engine::Result;
use crate::engine::decode::{DataPage, Dictionary, Values};
use crate::engine::format::{Annotation, Bloom, Header, PageKind, is_dictionary};
use crate::engine::io::length;
use crate::engine::pages::{Chunk, MAX_READ_THROUGH, PageStore, Walker};
use crate::model::{ChunkId, InspectError};

/// How many indices are counted at a time.
const STEP_INDICES: usize = 8192;

pub struct Scanner<'a> {
    chunk: Chunk<'a>,
    walker: Walker,
    bloom: Option<Bloom>,
}

impl<'a> Scanner<'a> {
    /// Every value should be in `bloom`.
    pub fn new(store: &'a PageStore, id: ChunkId, bloom: Option<Bloom>) -> Self {
        Self { chunk: Chunk::alone(store, id), walker: Walker::new(store, id), bloom }
    }

    /// How far it has come.
    pub fn walker(&self) -> &Walker {
        &self.walker
    }

    pub async fn next_header(&mut self) -> Result<Option<Header>> {
        self.walker.next(self.chunk.store()).await
    }

    /// Checks and decodes the page of the last header. Only a data page has a tally.
    ///
    /// `progress` is told about which offset of the file has been reached.
    pub async fn tally(&self, header: &Header, progress: &impl AsyncFn(u64)) -> Result<Option<Tally>> {
        let chunk = &self.chunk;
        let input = self.chunk.input();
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
