//! A refusal knows only the step that failed. This finds a budget that should let the whole window through,
//! so that allowing it once is enough. Figures are floats, since a damaged file may declare anything.

use super::leaf::Slice;
use super::{Header, Walker};
use crate::engine::file::ParquetFile;
use crate::engine::schema::Annotation;
use crate::engine::source::length;
use crate::model::MAX_BUDGET;

/// The headers read for one slice. Further pages are taken to be like these.
const SAMPLED_PAGES: usize = 32;

/// The bytes that reading one column holds.
#[derive(Default)]
pub struct Need {
    decoded: f64,
    spelled: f64,
    /// A page or a dictionary, held only while it is decoded.
    passing: f64,
}

impl ParquetFile {
    pub(super) async fn need_of(&self, slices: &[Slice]) -> Need {
        let mut need = Need::default();
        for slices in slices.chunk_by(|a, b| a.id.leaf == b.id.leaf) {
            let expansion = slices.iter().map(|slice| slice.expansion.get()).fold(0.0, f64::max);
            for slice in slices {
                self.add_need(slice, expansion, &mut need).await;
            }
        }
        need
    }

    /// A budget for these columns beside those already read. It is never below what was `refused`.
    pub(super) fn enough_for(&self, needs: &[Need], refused: u64) -> u64 {
        let results = self.budget.charged() as f64 + needs.iter().map(|need| need.spelled).sum::<f64>();
        let work = needs.iter().map(|need| need.decoded + (need.passing - need.spelled).max(0.0)).fold(0.0, f64::max);
        let guess = ((results + work) * 1.125).max(self.budget.limit() as f64 * 1.5) as u64;
        // A guess alone must not put a column beyond what can be allowed.
        let enough = guess.min(MAX_BUDGET).max(refused);
        enough.checked_next_multiple_of(1 << 20).unwrap_or(enough)
    }

    async fn add_need(&self, slice: &Slice, expansion: f64, need: &mut Need) {
        let (leaf, chunk) = (&self.schema.leaves[slice.id.leaf], self.detailed(slice.id));
        let (rows, headers) = (length(&slice.rows) as f64, self.sample_headers(slice).await);
        let share = rows / self.rows_in(slice.id.group) as f64;
        let largest = |measure: fn(&Header) -> u32| f64::from(headers.iter().map(measure).max().unwrap_or(0));
        // One row may be nearly all of its page, so pages count whole.
        let of_pages = |measure: fn(&Header) -> u32, of_chunk: i64| match slice.pages.len() {
            0 => largest(measure).max(of_chunk as f64 * share),
            pages => {
                headers.iter().map(measure).map(f64::from).sum::<f64>() * pages as f64 / headers.len().max(1) as f64
            }
        };
        let levels = if leaf.max_repetition == 0 { rows } else { of_pages(|page| page.values, chunk.num_values()) };
        let dictionary = self.dictionary_header(slice.id).await.ok().flatten();
        let [entries, dictionary] =
            dictionary.map_or([0.0; 2], |header| [header.values, header.uncompressed].map(f64::from));
        let bytes = match leaf.kind.width() {
            Some(width) => levels * width as f64,
            None => (of_pages(|page| page.uncompressed, chunk.uncompressed_size()) + dictionary)
                .max(chunk.unencoded_byte_array_data_bytes().unwrap_or(0) as f64 * share)
                .max(levels * expansion),
        };
        let lineage = self.schema.lineage(leaf.node).into_iter().map(|node| &self.schema.nodes[node]);
        let is_variant = lineage.clone().any(|node| node.annotation == Annotation::Variant);
        let is_kept_as_is = leaf.kind.is_text() || leaf.kind.is_bytes() && leaf.kind.annotation == Annotation::None;
        let keys: usize = lineage.map(|node| node.name.len() + 8).sum();

        need.decoded += bytes + 8.0 * levels;
        need.spelled += bytes * if is_kept_as_is && !is_variant { 1.0 } else { 4.0 } + levels * keys as f64;
        need.passing = need.passing.max(largest(|page| page.uncompressed) + 2.0 * dictionary + 4.0 * entries);
    }

    /// The headers of the slice's pages, or of the chunk's first where finding those was itself refused.
    async fn sample_headers(&self, slice: &Slice) -> Vec<Header> {
        let mut headers = Vec::new();
        for page in slice.pages.iter().take(SAMPLED_PAGES) {
            headers.extend(self.header(page.bytes.start).await);
        }
        let mut walker = Walker::new(self, slice.id);
        while slice.pages.is_empty()
            && headers.len() < SAMPLED_PAGES
            && let Ok(Some(header)) = walker.next(self).await
        {
            headers.push(header);
        }
        headers
    }
}
