//! What the pages of a column really are: from the footer where it says, else from their headers.

use parquet::basic::{Encoding, PageType, Type as Physical};

use super::file::{ChunkId, ParquetFile, unsigned};
use super::io::{Step, length};
use super::pages::{Header, PageKind, Walker, is_dictionary};
use super::{Result, Task};
use crate::model::{ErrorKind, InspectError, units};

/// Page headers are read from about this many chunks, in row groups spread over the file.
const SURVEYED_CHUNKS: usize = 512;
/// A survey gives up on counting pages after reading this much.
const SURVEY_BYTES: u64 = 64 << 20;

/// How a data page is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PageStyle {
    pub encoding: Encoding,
    pub is_v2: bool,
}

/// The data pages of a chunk, counted by style.
#[derive(Clone, Debug, Default)]
pub struct PageCounts(pub Vec<(PageStyle, u64)>);

impl PageCounts {
    fn add(&mut self, style: PageStyle, pages: u64) {
        match self.0.iter_mut().find(|(known, _)| *known == style) {
            Some((_, count)) => *count += pages,
            None => self.0.push((style, pages)),
        }
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|(_, pages)| pages).sum()
    }

    pub fn uses_dictionary(&self) -> bool {
        self.0.iter().any(|(style, _)| is_dictionary(style.encoding))
    }

    pub fn abandons_dictionary(&self) -> bool {
        self.uses_dictionary() && self.0.iter().any(|(style, _)| !is_dictionary(style.encoding))
    }

    pub fn encodings(&self) -> Vec<Encoding> {
        let mut encodings: Vec<_> = self.0.iter().map(|(style, _)| style.encoding).collect();
        encodings.sort_by_key(|encoding| (!is_dictionary(*encoding), *encoding));
        encodings.dedup();
        encodings
    }
}

/// What a chunk's page headers said.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub dictionary: Option<Header>,
    pub has_inline_statistics: bool,
    pub has_checksums: bool,
    /// Why a header could not be read.
    pub damage: Option<InspectError>,
    pages: PageCounts,
    is_complete: bool,
}

/// One stored column over all row groups.
#[derive(Default)]
pub struct Profile {
    pub leaf: usize,
    pub stored: u64,
    pub raw: u64,
    pub unencoded: Option<u64>,
    pub nulls: Option<u64>,
    /// Of the chunks whose pages are known.
    pub pages: PageCounts,
    pub unknown_chunks: u64,
    pub dictionary_chunks: u64,
    pub abandoned_chunks: u64,
    /// The chunks with values, and how many of those the footer gives a dictionary.
    pub filled_chunks: u64,
    pub declared_dictionaries: u64,
    /// The present values of the surveyed chunks whose dictionary holds them all.
    pub complete_dictionary_values: u64,
    /// These four are of the surveyed chunks that have a dictionary.
    pub entries: u64,
    pub dictionary_values: u64,
    pub dictionary_bytes: u64,
    pub dictionary_chunk_bytes: u64,
}

impl Profile {
    pub fn dictionary_state(&self) -> String {
        match (self.dictionary_chunks, self.abandoned_chunks) {
            (0, _) if self.entries == 0 && self.pages.total() == 0 && self.unknown_chunks > 0 => "unknown".to_owned(),
            (0, _) if self.entries == 0 => "none".to_owned(),
            (_, 0) if (1..self.filled_chunks).contains(&self.declared_dictionaries) => {
                format!(
                    "in {} of {} groups",
                    units::count(self.declared_dictionaries),
                    units::count(self.filled_chunks)
                )
            }
            (_, 0) if self.is_all_distinct() => "all distinct".to_owned(),
            (0, _) => "present".to_owned(),
            (_, 0) => "healthy".to_owned(),
            (all, abandoned) if all == abandoned => "abandoned".to_owned(),
            (all, abandoned) => format!("abandoned in {} of {}", units::count(abandoned), units::count(all)),
        }
    }

    /// Whether it is of some size, and any codec has saved less than 3% of it.
    pub fn is_unshrunk(&self) -> bool {
        self.stored >= self.raw - self.raw / 33 && self.stored >= 16 << 10
    }

    pub fn is_all_distinct(&self) -> bool {
        self.entries > 1 && self.entries >= self.dictionary_values - self.dictionary_values / 20
    }
}

/// At most `most` of the numbers below `len`, from the middles of equal strata.
pub fn spread(len: u64, most: u64) -> impl Iterator<Item = u64> + Clone {
    let picks = u128::from(len.min(most));
    (0..picks).map(move |pick| ((2 * pick + 1) * u128::from(len) / (2 * picks)) as u64)
}

pub fn join(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl ParquetFile {
    pub(crate) fn declared_pages(&self, id: ChunkId) -> Option<PageCounts> {
        let mut counts = PageCounts::default();
        for stats in self.detailed(id).page_encoding_stats()?.iter().filter(|stats| stats.count > 0) {
            if let PageType::DATA_PAGE | PageType::DATA_PAGE_V2 = stats.page_type {
                counts.add(
                    PageStyle { encoding: stats.encoding, is_v2: stats.page_type == PageType::DATA_PAGE_V2 },
                    stats.count as u64,
                );
            }
        }
        Some(counts).filter(|counts| counts.total() > 0)
    }

    /// The chunk's data pages, if the footer or a survey has counted them.
    pub(crate) fn page_counts(&self, id: ChunkId) -> Option<PageCounts> {
        let surveys = self.surveys.borrow();
        let (mut counts, survey) = (self.declared_pages(id), surveys.get(&id));
        // parquet-cpp lists v2 pages as DATA_PAGE, so a header that was seen decides the version.
        if let Some((counts, (seen, _))) = counts.as_mut().zip(survey.and_then(|survey| survey.pages.0.first())) {
            counts.0.iter_mut().for_each(|(style, _)| style.is_v2 = seen.is_v2);
        }
        let empty = || (self.chunk(id).num_values() == 0).then(PageCounts::default);
        counts.or_else(|| survey.filter(|survey| survey.is_complete).map(|survey| survey.pages.clone())).or_else(empty)
    }

    /// Reads each chunk's first headers, and the rest where the footer does not count its pages.
    pub(crate) async fn survey(&self, chunks: impl Iterator<Item = ChunkId>, task: &dyn Task) -> Result<()> {
        let is_new = |id: &ChunkId| !self.surveys.borrow().contains_key(id) && self.check_readable(*id).is_ok();
        let chunks: Vec<_> = chunks.filter(is_new).collect();
        let mut allowance = SURVEY_BYTES;
        for (index, batch) in chunks.chunks(128).enumerate() {
            task.progress(128 * index as u64, chunks.len() as u64).await;
            let jobs = batch
                .iter()
                .map(|id| (Walker::new(self, *id), Survey::default(), self.declared_pages(*id).is_some(), 0));
            let surveys = self.input().gather(jobs, async |(walker, survey, is_declared, asked)| {
                while walker.data_pages == 0 || !*is_declared && (allowance > 0 || walker.rest.is_empty()) {
                    let header = match walker.peek(self, if walker.data_pages == 0 { 0 } else { length(&walker.rest) })
                    {
                        Ok(Step::Ready(Some(header))) => header,
                        Ok(Step::Need(range)) => {
                            if std::mem::replace(asked, range.start) != range.start {
                                allowance = allowance.saturating_sub(length(&range).max(self.input().range_cost() / 4));
                            }
                            return Step::Need(range);
                        }
                        end => {
                            survey.is_complete = end.is_ok();
                            survey.damage = end.err().filter(|error| error.kind() == ErrorKind::Damaged);
                            break;
                        }
                    };
                    walker.pass(&header);
                    survey.has_checksums |= header.crc.is_some();
                    survey.has_inline_statistics |=
                        header.statistics.as_ref().is_some_and(|bounds| bounds.min.is_some());
                    match header.kind {
                        PageKind::Dictionary => survey.dictionary = Some(header),
                        PageKind::Other => {}
                        kind => survey.pages.add(
                            PageStyle { encoding: header.encoding, is_v2: matches!(kind, PageKind::DataV2 { .. }) },
                            1,
                        ),
                    }
                }
                Step::Ready((walker.id, std::mem::take(survey)))
            });
            let surveys = surveys.await?;
            self.surveys.borrow_mut().extend(surveys);
        }
        Ok(())
    }

    /// The row groups whose page headers stand for the file's.
    pub(crate) fn surveyed_groups(&self, leaves: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        spread(self.groups() as u64, (SURVEYED_CHUNKS / leaves.max(1)).max(1) as u64).map(|group| group as usize)
    }

    pub(crate) async fn profiles(&self, task: &dyn Task) -> Result<Vec<Profile>> {
        let leaves = self.schema.leaves.len();
        self.survey(self.surveyed_groups(leaves).flat_map(|group| self.chunks_in(group)), task).await?;
        Ok((0..leaves).map(|leaf| self.profile(leaf, leaves)).collect())
    }

    /// The bytes of the present values alone, from size statistics or their width.
    pub(crate) fn unencoded_size(&self, id: ChunkId) -> Option<u64> {
        let kind = &self.schema.leaves[id.leaf].kind;
        match kind.width() {
            None => self.detailed(id).unencoded_byte_array_data_bytes().map(unsigned),
            Some(_) if kind.physical == Physical::BOOLEAN => Some(self.present_values(id)?.div_ceil(8)),
            Some(width) => self.present_values(id)?.checked_mul(width as u64),
        }
    }

    pub(crate) fn null_count(&self, id: ChunkId) -> Option<u64> {
        unsigned(self.chunk(id).num_values()).checked_sub(self.present_values(id)?)
    }

    /// Uses only the groups that a survey of `leaves` columns reads, so that the result does not depend on what else was read.
    pub(crate) fn profile(&self, leaf: usize, leaves: usize) -> Profile {
        let [stored, raw] = self.sizes(self.chunks_of(leaf));
        let total = |figure: fn(&Self, ChunkId) -> Option<u64>| {
            self.chunks_of(leaf).try_fold(0u64, |sum, id| sum.checked_add(figure(self, id)?))
        };
        let mut profile = Profile {
            leaf,
            stored,
            raw,
            unencoded: total(Self::unencoded_size),
            nulls: total(Self::null_count),
            ..Profile::default()
        };
        let mut surveyed = self.surveyed_groups(leaves).peekable();
        let version =
            surveyed.peek().and_then(|&group| Some(self.page_counts(ChunkId { group, leaf })?.0.first()?.0.is_v2));
        for id in self.chunks_of(leaf) {
            let is_surveyed = surveyed.next_if_eq(&id.group).is_some();
            if self.chunk(id).num_values() > 0 && self.present_values(id) != Some(0) {
                profile.filled_chunks += 1;
                profile.declared_dictionaries += u64::from(self.chunk(id).encodings().any(is_dictionary));
            }
            match if is_surveyed { self.page_counts(id) } else { self.declared_pages(id) } {
                Some(counts) => {
                    profile.dictionary_chunks += u64::from(counts.uses_dictionary());
                    profile.abandoned_chunks += u64::from(counts.abandons_dictionary());
                    for (style, pages) in counts.0 {
                        profile.pages.add(
                            PageStyle { is_v2: version.filter(|_| !is_surveyed).unwrap_or(style.is_v2), ..style },
                            pages,
                        );
                    }
                }
                None => profile.unknown_chunks += 1,
            }
            if is_surveyed && let Some(Survey { dictionary: Some(header), .. }) = self.surveys.borrow().get(&id) {
                let values = self.present_values(id).unwrap_or(unsigned(self.chunk(id).num_values()));
                if self.page_counts(id).is_some_and(|pages| !pages.abandons_dictionary()) {
                    profile.complete_dictionary_values = profile.complete_dictionary_values.saturating_add(values);
                }
                profile.entries += u64::from(header.values);
                profile.dictionary_values = profile.dictionary_values.saturating_add(values);
                profile.dictionary_bytes += length(&header.range());
                profile.dictionary_chunk_bytes += length(&self.chunk_range(id));
            }
        }
        profile
    }
}
