//! A chunk's dictionary, decoded only as far as the indices in use reach.

use std::ops::Range;

use parquet::basic::{Encoding, Type as Physical};

use super::{Cursor, Header, Page, PageKind, Values};
use crate::engine::Result;
use crate::engine::budget::{Cached, Charge};
use crate::engine::file::{ChunkId, ParquetFile};
use crate::model::InspectError;

/// Decoded beyond the last entry asked for, so that the next windows find theirs.
const SPARE_ENTRIES: usize = 2048;

pub struct Dictionary {
    chunk: ChunkId,
    pub header: Header,
    /// The first entries, or all.
    pub entries: Values,
}

fn planned_entries(header: &Header, needed: usize) -> usize {
    needed.saturating_add(SPARE_ENTRIES).min(header.values as usize)
}

fn share(header: &Header, entries: usize) -> f64 {
    entries as f64 / f64::from(header.values.max(1))
}

impl Dictionary {
    pub fn entry(&self, index: i32) -> Result<&[u8]> {
        self.entries
            .get(index as usize)
            .ok_or_else(|| InspectError::undecodable("the page", format!("the dictionary has no entry {index}")))
    }

    /// The bytes that [`Self::expand`] will add, which must be charged first.
    pub fn expanded_size(&self, indices: &Values) -> Result<u64> {
        indices.ints().map(|index| self.entry(index).map(|entry| self.entries.cost(entry.len()))).sum()
    }

    /// Appends the entries at `indices`.
    pub fn expand(&self, indices: &Values, values: &mut Values) -> Result<()> {
        indices.ints().try_for_each(|index| self.entry(index).map(|entry| values.push(entry)))
    }
}

impl ParquetFile {
    fn cached_dictionary(&self, id: ChunkId) -> Option<(Header, usize)> {
        self.budget.peek((id, self.chunk_range(id).start), |cached| match cached {
            Cached::Dictionary(dictionary) => Some((dictionary.header.clone(), dictionary.entries.len())),
            Cached::Page(_) => None,
        })
    }

    pub(crate) fn has_cached_dictionary(&self, id: ChunkId) -> bool {
        self.cached_dictionary(id).is_some()
    }

    /// The header of the chunk's first page, if that is a dictionary.
    pub(crate) async fn dictionary_header(&self, id: ChunkId) -> Result<Option<Header>> {
        let offset = self.chunk_range(id).start;
        let header = match self.cached_dictionary(id) {
            Some((header, _)) => header,
            None => self.header(offset).await?,
        };
        if header.kind != PageKind::Dictionary {
            return Ok(None);
        }
        let kind = &self.schema.leaves[id.leaf].kind;
        let least_bits = if kind.physical == Physical::BOOLEAN { 1 } else { 8 * kind.width().unwrap_or(4) as u64 };
        if u64::from(header.values).saturating_mul(least_bits) > 8 * u64::from(header.uncompressed) {
            let (entries, bytes) = (header.values, header.uncompressed);
            return Err(InspectError::Inconsistent(format!(
                "the dictionary claims {entries} entries in {bytes} bytes"
            )));
        }
        Ok(Some(header))
    }

    /// The bytes that [`Self::dictionary`] would read for the first `needed` entries.
    pub(crate) fn dictionary_range(&self, id: ChunkId, header: &Header, needed: usize) -> Option<Range<u64>> {
        let is_cached = self.cached_dictionary(id).is_some_and(|(_, len)| len >= needed.min(header.values as usize));
        (!is_cached).then(|| self.stored_range(id, header, share(header, planned_entries(header, needed))))
    }

    /// At least the first `needed` entries, or all that there are.
    pub(crate) async fn dictionary(
        &self,
        id: ChunkId,
        header: &Header,
        needed: usize,
    ) -> Result<(Dictionary, Charge<'_>)> {
        let mut count = planned_entries(header, needed);
        if let Some(Cached::Dictionary(dictionary)) = self.budget.take((id, header.offset)) {
            if dictionary.entries.len() >= needed.min(count) {
                return self.budget.charge(dictionary.entries.size()).map(|charge| (dictionary, charge));
            }
            // Growing by doubling keeps a long export from decoding the start again and again.
            count = planned_entries(header, needed.max(2 * dictionary.entries.len()));
        }
        let decoded = async |share| {
            let (page, _held) = self.page(id, header.offset, share).await?;
            match self.decode_dictionary(id, &page, count) {
                Err(_) if !page.is_whole() => Ok(None),
                result => result.map(Some),
            }
        };
        let loaded = match decoded(share(header, count)).await {
            Ok(None) => decoded(1.0).await,
            first => first,
        };
        let loaded = loaded.and_then(|loaded| loaded.ok_or(InspectError::FileChanged));
        loaded.map_err(|error| error.at(|| self.place(id, None) + ", dictionary page"))
    }

    pub(crate) fn decode_dictionary(&self, id: ChunkId, page: &Page, count: usize) -> Result<(Dictionary, Charge<'_>)> {
        let kind = &self.schema.leaves[id.leaf].kind;
        if !matches!(page.header.encoding, Encoding::PLAIN | Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY) {
            return Err(InspectError::Unsupported(format!("its entries are encoded as {}", page.header.encoding)));
        }
        let data = match kind.width() {
            Some(width) if kind.is_bytes() && count < page.header.values as usize => {
                page.data.slice(..page.data.len().min(width.saturating_mul(count)))
            }
            _ => page.data.clone(),
        };
        let (mut entries, mut charge) = (Values::new(kind), self.budget.open());
        Cursor::required(kind, Encoding::PLAIN, data, count as u32, &self.budget)?.read(
            count,
            &mut Vec::new(),
            &mut entries,
            &mut charge,
        )?;
        Ok((Dictionary { chunk: id, header: page.header.clone(), entries }, charge))
    }

    pub(crate) fn keep_dictionary(&self, dictionary: Dictionary, charge: Charge) {
        drop(charge);
        let (key, bytes) = ((dictionary.chunk, dictionary.header.offset), dictionary.entries.size());
        self.budget.keep(key, Cached::Dictionary(dictionary), bytes);
    }
}
