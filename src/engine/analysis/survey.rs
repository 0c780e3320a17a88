//! What the pages of a column really are: from the footer where it says, else from their headers.

use std::cell::{Ref, RefCell};
use std::collections::HashMap;

use crate::engine::Result;
use crate::engine::format::{Header, Metadata, PageCounts, PageStyle, Sizes, is_dictionary, unsigned};
use crate::engine::io::{Step, Task, length};
use crate::engine::pages::{PageStore, Walker};
use crate::model::{ChunkId, DictionaryUse, ErrorKind, InspectError, PageType};

/// Page headers are read from about this many chunks, in row groups spread over the file.
const SURVEYED_CHUNKS: usize = 512;
const CHUNKS_AT_ONCE: usize = 128;
/// A survey gives up on counting pages after reading this much.
const SURVEY_BYTES: u64 = 64 << 20;
/// A column has not shrunk if its codec saves less than this part, which is 3%.
const LEAST_SAVING: u64 = 33;
/// Below this size, that says nothing.
const SMALLEST_UNSHRUNK: u64 = 16 << 10;
/// Values count as all distinct if no more than this part of them repeats.
const MOST_REPEATS: u64 = 20;

/// What a chunk's page headers said.
#[derive(Clone, Debug, Default)]
pub struct ChunkSurvey {
    pub dictionary: Option<Header>,
    pub has_inline_statistics: bool,
    pub has_checksums: bool,
    /// Why a header could not be read.
    pub damage: Option<InspectError>,
    pages: PageCounts,
    is_complete: bool,
}

impl ChunkSurvey {
    fn add(&mut self, header: Header) {
        self.has_checksums |= header.crc.is_some();
        self.has_inline_statistics |= header.statistics.as_ref().is_some_and(|bounds| bounds.min.is_some());
        match header.page_type() {
            PageType::Dictionary => self.dictionary = Some(header),
            PageType::Other => {}
            data => self.pages.add(PageStyle { encoding: header.encoding, is_v2: data == PageType::DataV2 }, 1),
        }
    }
}

/// One stored column over all row groups.
#[derive(Default)]
pub struct ColumnSurvey {
    pub leaf: usize,
    pub stored: u64,
    pub raw: u64,
    pub nulls: Option<u64>,
    /// Of the chunks whose pages are known.
    pub pages: PageCounts,
    pub unknown_chunks: u64,
    pub dictionary_chunks: u64,
    pub abandoned_chunks: u64,
    /// The chunks with values, and how many of those the footer gives a dictionary.
    filled_chunks: u64,
    declared_dictionaries: u64,
    /// The present values of the surveyed chunks whose dictionary holds them all.
    pub complete_dictionary_values: u64,
    /// These four are of the surveyed chunks that have a dictionary.
    pub entries: u64,
    pub dictionary_values: u64,
    pub dictionary_bytes: u64,
    pub dictionary_chunk_bytes: u64,
}

impl ColumnSurvey {
    pub fn dictionary_use(&self) -> DictionaryUse {
        match (self.dictionary_chunks, self.abandoned_chunks) {
            (0, _) if self.entries == 0 && self.pages.total() == 0 && self.unknown_chunks > 0 => DictionaryUse::Unknown,
            (0, _) if self.entries == 0 => DictionaryUse::Absent,
            (_, 0) if (1..self.filled_chunks).contains(&self.declared_dictionaries) => {
                DictionaryUse::Partial { chunks: self.declared_dictionaries, of: self.filled_chunks }
            }
            (_, 0) if self.is_all_distinct() => DictionaryUse::AllDistinct,
            (0, _) => DictionaryUse::Present,
            (_, 0) => DictionaryUse::Healthy,
            (of, chunks) => DictionaryUse::Abandoned { chunks, of },
        }
    }

    pub fn is_unshrunk(&self) -> bool {
        self.stored >= self.raw - self.raw / LEAST_SAVING && self.stored >= SMALLEST_UNSHRUNK
    }

    pub fn is_all_distinct(&self) -> bool {
        self.entries > 1 && self.entries >= self.dictionary_values - self.dictionary_values / MOST_REPEATS
    }
}

/// At most `most` of the numbers below `len`, from the middles of equal strata.
pub fn spread(len: u64, most: u64) -> impl Iterator<Item = u64> + Clone {
    let picks = u128::from(len.min(most));
    (0..picks).map(move |pick| ((2 * pick + 1) * u128::from(len) / (2 * picks)) as u64)
}

/// The survey of one chunk, while it is under way.
struct Walk {
    walker: Walker,
    survey: ChunkSurvey,
    /// Whether the footer counts the pages, so that the first data page is enough.
    is_declared: bool,
    /// Where the last read started, so that asking again for it costs nothing.
    asked: u64,
}

impl Walk {
    /// Goes as far as the bytes at hand, and pays for more out of `allowance`.
    fn advance(&mut self, store: &PageStore, allowance: &mut u64) -> Step<(ChunkId, ChunkSurvey)> {
        let walker = &mut self.walker;
        while walker.data_pages == 0 || !self.is_declared && (*allowance > 0 || walker.rest.is_empty()) {
            let ahead = if walker.data_pages == 0 { 0 } else { length(&walker.rest) };
            match walker.peek(store, ahead) {
                Ok(Step::Ready(Some(header))) => {
                    walker.pass(&header);
                    self.survey.add(header);
                }
                Ok(Step::Need(range)) => {
                    if std::mem::replace(&mut self.asked, range.start) != range.start {
                        *allowance = allowance.saturating_sub(length(&range).max(store.input().range_cost() / 4));
                    }
                    return Step::Need(range);
                }
                end => {
                    self.survey.is_complete = end.is_ok();
                    self.survey.damage = end.err().filter(|error| error.kind() == ErrorKind::Damaged);
                    break;
                }
            }
        }
        Step::Ready((walker.id, std::mem::take(&mut self.survey)))
    }
}

/// Reads page headers, and remembers what they said.
pub struct Surveyor {
    store: PageStore,
    surveys: RefCell<HashMap<ChunkId, ChunkSurvey>>,
}

impl Surveyor {
    pub fn new(store: PageStore) -> Self {
        Self { store, surveys: RefCell::default() }
    }

    pub fn store(&self) -> &PageStore {
        &self.store
    }

    pub fn metadata(&self) -> &Metadata {
        self.store.metadata()
    }

    /// `None` until the chunk has been surveyed.
    pub fn chunk_survey(&self, id: ChunkId) -> Option<Ref<'_, ChunkSurvey>> {
        Ref::filter_map(self.surveys.borrow(), |surveys| surveys.get(&id)).ok()
    }

    pub fn has_seen_checksums(&self) -> bool {
        self.surveys.borrow().values().any(|survey| survey.has_checksums)
    }

    /// The chunk's data pages, if the footer or a survey has counted them.
    pub fn page_counts(&self, id: ChunkId) -> Option<PageCounts> {
        match (self.metadata().declared_pages(id), self.chunk_survey(id)) {
            (Some(declared), Some(survey)) => Some(declared.with_version_of(&survey.pages)),
            (Some(declared), None) => Some(declared),
            (None, Some(survey)) if survey.is_complete => Some(survey.pages.clone()),
            (None, _) => (self.metadata().chunk(id).num_values() == 0).then(PageCounts::default),
        }
    }

    /// Reads each chunk's first headers, and the rest where the footer does not count its pages.
    pub async fn survey(&self, chunks: impl Iterator<Item = ChunkId>, task: &dyn Task) -> Result<()> {
        let is_new = |id: &ChunkId| self.chunk_survey(*id).is_none() && self.metadata().check_readable(*id).is_ok();
        let chunks: Vec<_> = chunks.filter(is_new).collect();
        let mut allowance = SURVEY_BYTES;
        for (index, batch) in chunks.chunks(CHUNKS_AT_ONCE).enumerate() {
            task.progress((index * CHUNKS_AT_ONCE) as u64, chunks.len() as u64).await;
            let walks = batch.iter().map(|id| Walk {
                walker: Walker::new(&self.store, *id),
                survey: ChunkSurvey::default(),
                is_declared: self.metadata().declared_pages(*id).is_some(),
                asked: 0,
            });
            let surveys =
                self.store.input().gather(walks, async |walk| walk.advance(&self.store, &mut allowance)).await?;
            self.surveys.borrow_mut().extend(surveys);
        }
        Ok(())
    }

    /// The row groups whose page headers stand for the file's, when this many columns are surveyed together.
    pub fn surveyed_groups(&self, leaves: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        let groups = (SURVEYED_CHUNKS / leaves.max(1)).max(1);
        spread(self.metadata().groups() as u64, groups as u64).map(|group| group as usize)
    }

    pub async fn survey_columns(&self, task: &dyn Task) -> Result<Vec<ColumnSurvey>> {
        let leaves = self.metadata().leaves().len();
        self.survey(self.surveyed_groups(leaves).flat_map(|group| self.metadata().chunks_in(group)), task).await?;
        Ok((0..leaves).map(|leaf| self.sum_up(leaf, leaves)).collect())
    }

    /// One column alone, and so in more row groups.
    pub async fn survey_column(&self, leaf: usize, task: &dyn Task) -> Result<ColumnSurvey> {
        self.survey(self.surveyed_groups(1).map(|group| ChunkId { group, leaf }), task).await?;
        Ok(self.sum_up(leaf, 1))
    }

    /// Uses only the groups that a survey of `leaves` columns reads, so that the result does not depend on what else was read.
    fn sum_up(&self, leaf: usize, leaves: usize) -> ColumnSurvey {
        let metadata = self.metadata();
        let Sizes { stored, raw } = metadata.sizes(metadata.chunks_of(leaf));
        let nulls = metadata.total(leaf, Metadata::null_count);
        let mut column = ColumnSurvey { leaf, stored, raw, nulls, ..ColumnSurvey::default() };
        let mut surveyed = self.surveyed_groups(leaves).peekable();
        let first_seen =
            surveyed.peek().and_then(|&group| self.page_counts(ChunkId { group, leaf })).unwrap_or_default();
        for id in metadata.chunks_of(leaf) {
            if metadata.may_have_values(id) {
                column.filled_chunks += 1;
                column.declared_dictionaries += u64::from(metadata.chunk(id).encodings().any(is_dictionary));
            }
            let counts = if surveyed.next_if_eq(&id.group).is_some() {
                self.add_dictionary(id, &mut column);
                self.page_counts(id)
            } else {
                metadata.declared_pages(id).map(|counts| counts.with_version_of(&first_seen))
            };
            match counts {
                Some(counts) => {
                    column.dictionary_chunks += u64::from(counts.uses_dictionary());
                    column.abandoned_chunks += u64::from(counts.abandons_dictionary());
                    column.pages.add_all(&counts);
                }
                None => column.unknown_chunks += 1,
            }
        }
        column
    }

    fn add_dictionary(&self, id: ChunkId, column: &mut ColumnSurvey) {
        let survey = self.chunk_survey(id);
        let Some(header) = survey.as_ref().and_then(|survey| survey.dictionary.as_ref()) else { return };
        let metadata = self.metadata();
        let values = metadata.present_values(id).unwrap_or(unsigned(metadata.chunk(id).num_values()));
        if self.page_counts(id).is_some_and(|pages| !pages.abandons_dictionary()) {
            column.complete_dictionary_values = column.complete_dictionary_values.saturating_add(values);
        }
        column.entries += u64::from(header.values);
        column.dictionary_values = column.dictionary_values.saturating_add(values);
        column.dictionary_bytes += length(&header.range());
        column.dictionary_chunk_bytes += length(&metadata.chunk_range(id));
    }
}
