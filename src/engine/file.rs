//! One open file. Each method only joins the layers that answer it.

use std::cell::OnceCell;
use std::ops::{Deref, Range};
use std::rc::Rc;

use super::Result;
use super::analysis::{
    ByteLayout, Observation, SkipAnalysis, Surveyor, columns_by_size, judge_readers, list_chunks, list_pages, observe,
    try_sizes, verify,
};
use super::format::Metadata;
use super::io::{Budget, Collector, Input, Source, Task};
use super::keys::unlock_footer;
use super::pages::PageStore;
use super::present::{
    cell_view, chunk_view, chunks_view, column_view, columns_view, dictionary_view, distribution_view, entry_view,
    fault_as_error, finding, footer_view, groups_view, layout_parts, layout_totals_view, metadata_view, probe_view,
    readers_view, schema_view, skipping_view, summary, trial_view, verify_view, write_report,
};
use super::records::Records;
use crate::model::{
    ChunkId, ChunkStorage, ColumnStorage, Condition, Fault, Finding, GroupSkipping, InspectError, Keys, PageList, Part,
    Place, Preview, PreviewRequest, Query, ReaderVerdict, ReportOptions, Spelling, Summary, Verification, View,
};

/// A Parquet file whose footer has been read. What can be asked of its rows is in [`Records`].
///
/// Any number of its methods can be under way at once. To cancel one, drop its future.
pub struct ParquetFile {
    store: PageStore,
    surveyor: Surveyor,
    records: Records,
    layout: ByteLayout,
    /// The first damage that a preview or Verify has met.
    met_damage: Rc<OnceCell<Observation>>,
}

impl Deref for ParquetFile {
    type Target = Records;

    fn deref(&self) -> &Records {
        &self.records
    }
}

impl ParquetFile {
    /// Reads the footer. Later reads hold at most `budget` bytes of payload at a time.
    pub async fn open(name: &str, source: impl Source + 'static, budget: u64) -> Result<Self> {
        Ok(Self::new(PageStore::open(name, Input::new(Box::new(source)), Budget::new(budget)).await?))
    }

    /// As [`Self::open`], for a file that may be encrypted. A column whose key is missing or wrong stays locked.
    pub async fn open_with_keys(name: &str, source: impl Source + 'static, budget: u64, keys: &Keys) -> Result<Self> {
        let input = Input::new(Box::new(source));
        let metadata = Metadata::parse(name, unlock_footer(&input, keys).await?)?;
        Ok(Self::new(PageStore::new(metadata, input, Budget::new(budget))))
    }

    pub(super) fn new(store: PageStore) -> Self {
        Self {
            surveyor: Surveyor::new(store.clone()),
            records: Records::new(Rc::new(store.clone()), 0),
            store,
            layout: ByteLayout::default(),
            met_damage: Rc::default(),
        }
    }

    /// The same file, whose values are spelled this way. The two share their budget and all that they have read.
    /// This one must spell them as they are stored.
    pub fn spelled(&self, spelling: Spelling) -> Result<Self> {
        Ok(Self {
            records: self.records.spelled(spelling)?,
            met_damage: self.met_damage.clone(),
            ..Self::new(self.store.spelled(spelling)?)
        })
    }

    fn metadata(&self) -> &Metadata {
        self.store.metadata()
    }

    /// What the first screen needs.
    pub fn summary(&self) -> Summary {
        summary(self.metadata())
    }

    /// The rows of one row group.
    pub fn group_rows(&self, group: usize) -> Result<Range<u64>> {
        Ok(self.metadata().group_rows(self.metadata().checked_group(group)?))
    }

    /// As [`Records::preview`], and notes any damage that it meets for [`Self::findings_so_far`].
    pub async fn preview(&self, request: &PreviewRequest) -> Result<Preview> {
        self.preview_with(request, &Collector::default()).await
    }

    /// As [`Self::preview`], and tells `task` how its filter and its sort get on.
    pub async fn preview_with(&self, request: &PreviewRequest, task: &dyn Task) -> Result<Preview> {
        self.records.preview_with(request, task).await.inspect(|preview| self.note_failures(request, preview))
    }

    pub(super) fn note_failures(&self, request: &PreviewRequest, preview: &Preview) {
        for (field, column) in request.fields.iter().zip(&preview.table.columns) {
            if let Some(failure) = &column.failure {
                self.note_damage(failure, Place::Column(self.metadata().schema().fields[field.0].leaves.start));
            }
        }
    }

    /// How each stored column is stored, largest first.
    pub async fn columns(&self, task: &dyn Task) -> Result<Vec<ColumnStorage>> {
        columns_by_size(&self.surveyor, task).await
    }

    /// The chunks of one row group, or of all.
    pub fn chunks(&self, group: Option<usize>) -> Result<Vec<ChunkStorage>> {
        Ok(list_chunks(self.metadata(), group)?.collect())
    }

    /// The pages of one chunk.
    pub async fn pages(&self, chunk: ChunkId, task: &dyn Task) -> Result<PageList> {
        let (pages, _) = list_pages(&self.store, self.metadata().checked_chunk(chunk)?, task).await?;
        Ok(pages)
    }

    /// What a reader may skip of each row group under these conditions.
    pub async fn skipping(&self, conditions: &[Condition], task: &dyn Task) -> Result<Vec<GroupSkipping>> {
        Ok(SkipAnalysis::new(&self.store, conditions, task).await?.into_groups())
    }

    /// What each measured reader makes of the file.
    pub async fn readers(&self, task: &dyn Task) -> Result<Vec<ReaderVerdict>> {
        judge_readers(&self.surveyor, task).await
    }

    /// Reads every page, and holds what the file declares against what it contains.
    pub async fn verify(&self, task: &dyn Task) -> Result<Verification> {
        let found = verify(&self.store, task).await?;
        if let Some(loss @ Fault { spot: Some(spot), .. }) = &found.first_loss {
            self.note_damage(&fault_as_error(self.metadata(), loss, spot.chunk()), spot.chunk().into());
        }
        Ok(found)
    }

    /// The parts within these bytes, with those too small to see merged.
    pub async fn layout(&self, bytes: Range<u64>, task: &dyn Task) -> Result<Vec<Part>> {
        Ok(layout_parts(self.metadata(), self.layout.extents(&self.surveyor, task).await?, bytes))
    }

    /// What is worth changing in the file, worst first.
    pub async fn findings(&self, task: &dyn Task) -> Result<Vec<Finding>> {
        let observations = observe(&self.surveyor, task).await?;
        Ok(observations.iter().map(|observation| finding(self.metadata(), observation)).collect())
    }

    /// As [`Self::findings`], and led by the damage that was met in reading the file so far.
    pub async fn findings_so_far(&self, task: &dyn Task) -> Result<Vec<Finding>> {
        let findings = self.findings(task).await?;
        let damage = self.met_damage.get().map(|damage| finding(self.metadata(), damage));
        let is_news = |damage: &Finding| findings.iter().all(|finding| finding.code != damage.code);
        Ok(damage.filter(is_news).into_iter().chain(findings).collect())
    }

    fn note_damage(&self, error: &InspectError, place: Place) {
        if let Some(damage) = Observation::of_damage(error, place) {
            self.met_damage.get_or_init(|| damage);
        }
    }

    /// Writes the report to `task`. The same file and options give the same bytes.
    pub async fn report(&self, options: &ReportOptions, task: &dyn Task) -> Result<()> {
        let preview = match options.preview.as_ref().filter(|_| !options.omit_values) {
            Some(request) => self.preview_with(request, task).await?,
            None => Preview::default(),
        };
        write_report(&self.store, &preview, &self.findings(task).await?, options.omit_values, task).await
    }

    /// Estimates the size of each column under each encoding that fits, with Snappy and Zstandard.
    pub async fn size_trial(&self, task: &dyn Task) -> Result<View> {
        Ok(trial_view(self.metadata(), &try_sizes(&self.surveyor, task).await?))
    }

    /// What a panel shows. [`Query::SizeTrial`] has a method of its own, so that a program that never asks it
    /// links no encoder.
    pub async fn view(&self, query: &Query, task: &dyn Task) -> Result<View> {
        let Self { store, surveyor, .. } = self;
        let metadata = self.metadata();
        let chunk = |group, leaf| metadata.checked_chunk(ChunkId { group, leaf });
        Ok(match *query {
            Query::Schema => schema_view(metadata),
            Query::RowGroups => groups_view(metadata),
            Query::Chunks(group) => chunks_view(metadata, list_chunks(metadata, group)?),
            Query::Metadata => metadata_view(metadata),
            Query::Entry(index) => entry_view(metadata, index)?,
            Query::Distribution => distribution_view(metadata),
            Query::Columns => columns_view(surveyor, task).await?,
            Query::Column(leaf) => column_view(surveyor, metadata.checked_leaf(leaf)?, task).await?,
            Query::Chunk(group, leaf) => chunk_view(surveyor, chunk(group, leaf)?, task).await?,
            Query::Dictionary(group, leaf) => dictionary_view(surveyor, chunk(group, leaf)?, task).await?,
            Query::Probe(leaf, ref typed) => probe_view(store, metadata.checked_leaf(leaf)?, typed, task).await?,
            Query::Cell(field, row) => cell_view(store, field, row).await?,
            Query::LayoutTotals => layout_totals_view(metadata, self.layout.extents(surveyor, task).await?),
            Query::Footer => footer_view(metadata.footer()),
            Query::Skipping(ref conditions) => {
                skipping_view(metadata, &SkipAnalysis::new(store, conditions, task).await?)
            }
            Query::Readers => readers_view(metadata, &self.readers(task).await?),
            Query::Verify => verify_view(metadata, &self.verify(task).await?),
            Query::SizeTrial => {
                return Err(InspectError::Invalid("the size trial runs in a worker of its own".to_owned()));
            }
        })
    }
}
