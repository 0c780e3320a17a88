//! What to read of a chunk before any of its pages is known. A wrong guess costs time, never a value.

use std::ops::Range;

use parquet::basic::CompressionCodec as Codec;

use super::audit;
use super::stream::{PIECE, Packed};
use super::walker::{HEADER_GUESS, MAX_READ_THROUGH};
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::length;

impl ParquetFile {
    /// The mean bytes of a data page, if the footer counts them and has been parsed that far.
    pub(super) fn mean_page(&self, id: ChunkId) -> Option<u64> {
        let pages = self.has_detail().then(|| self.declared_pages(id))??;
        Some(length(&self.data_range(id)) / pages.total())
    }

    /// The stored bytes that should hold the first rows of a page.
    pub(crate) fn page_start(&self, id: ChunkId) -> u64 {
        let codec = self.chunk(id).compression_codec();
        let [stored, raw] = self.sizes([id]);
        match codec {
            Codec::UNCOMPRESSED | Codec::SNAPPY | Codec::ZSTD => {
                Packed { codec, stored: 0..stored.min(raw), len: raw }.stored_for(PIECE as u64)
            }
            _ => self.input().range_cost() / 2,
        }
    }

    /// What a new walk will want first: the dictionary's header, or all of a small one, and the first data pages.
    /// Reading both at once saves a round.
    #[inline(never)]
    pub(crate) fn first_reads(&self, id: ChunkId, rows: &Range<u64>) -> [Range<u64>; 2] {
        let (start, data, total) = (self.chunk_range(id).start, self.data_range(id), self.rows_in(id.group));
        let (cost, ahead) = (self.input().range_cost(), (length(&data) as f64 * rows.end as f64 / total as f64) as u64);
        if ahead > 2 * cost {
            self.parse_detail_if_small();
        }
        let stretch = if audit::is_cheap(self, &data) { length(&data) } else { self.first_stretch(id, ahead) };
        let pages = data.start..data.end.min(data.start + stretch);
        let dictionary = match data.start - start {
            len if len <= cost => len,
            // A large one serves early rows from its start. Further on, it has most likely been abandoned.
            _ if ahead > 2 * cost => HEADER_GUESS,
            _ => self.page_start(id),
        };
        [start..start + dictionary, pages]
    }

    /// How much to read from the first data page on, for rows that end about `ahead` bytes after it.
    fn first_stretch(&self, id: ChunkId, ahead: u64) -> u64 {
        let cost = self.input().range_cost();
        // A repeated column is read through in any case, and often has one large page.
        if self.schema.leaves[id.leaf].max_repetition > 0 && ahead <= MAX_READ_THROUGH {
            return ahead + ahead / 4 + cost;
        }
        if ahead <= 2 * cost {
            return ahead + ahead / 8 + self.page_start(id);
        }
        // Large pages are hopped over. Where the footer does not tell their size, the first header will.
        let small_page = self.mean_page(id).filter(|page| *page <= cost);
        small_page.map_or(HEADER_GUESS, |page| ahead.saturating_add(2 * page).min(MAX_READ_THROUGH))
    }
}
