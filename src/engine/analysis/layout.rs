//! What lies where in the file's bytes.

use std::cell::OnceCell;
use std::ops::Range;

use super::survey::Surveyor;
use crate::engine::Result;
use crate::engine::format::{MAGIC, Metadata, is_dictionary, unsigned};
use crate::engine::io::Task;
use crate::model::{ChunkId, PartKind};

/// What a stretch of bytes is.
#[derive(Clone, Copy)]
pub enum Content {
    OpeningMarker,
    Dictionary(ChunkId),
    DataPages(ChunkId),
    ColumnIndex(ChunkId),
    OffsetIndex(ChunkId),
    BloomFilter(ChunkId),
    Footer,
    Gap,
}

pub struct Extent {
    pub bytes: Range<u64>,
    pub content: Content,
}

impl Extent {
    pub fn kind(&self) -> PartKind {
        match self.content {
            Content::Dictionary(_) => PartKind::Dictionary,
            Content::DataPages(_) => PartKind::Data,
            Content::ColumnIndex(_) | Content::OffsetIndex(_) => PartKind::Index,
            Content::BloomFilter(_) => PartKind::Bloom,
            Content::OpeningMarker | Content::Footer => PartKind::Footer,
            Content::Gap => PartKind::Gap,
        }
    }
}

/// Every byte of the file, once and in order. It is worked out on first use.
#[derive(Default)]
pub struct ByteLayout(OnceCell<Vec<Extent>>);

impl ByteLayout {
    pub async fn extents(&self, surveyor: &Surveyor, task: &dyn Task) -> Result<&[Extent]> {
        let metadata = surveyor.metadata();
        if self.0.get().is_none() {
            surveyor.survey(metadata.chunks().filter(|id| hides_dictionary(metadata, *id)), task).await?;
        }
        Ok(self.0.get_or_init(|| find_extents(surveyor)))
    }
}

/// Whether the footer lists a dictionary, but does not say where that ends and the data pages start.
fn hides_dictionary(metadata: &Metadata, id: ChunkId) -> bool {
    metadata.data_range(id) == metadata.chunk_range(id) && metadata.chunk(id).encodings().any(is_dictionary)
}

fn first_data_page(surveyor: &Surveyor, id: ChunkId) -> u64 {
    let declared = surveyor.metadata().data_range(id);
    let surveyed = || Some(surveyor.chunk_survey(id)?.dictionary.as_ref()?.body.end.min(declared.end));
    hides_dictionary(surveyor.metadata(), id).then(surveyed).flatten().unwrap_or(declared.start)
}

/// The parts that the footer says a chunk has in this file.
fn claims_of(surveyor: &Surveyor, id: ChunkId) -> impl Iterator<Item = Extent> {
    let metadata = surveyor.metadata();
    let chunk = metadata.chunk(id);
    let bytes = metadata.chunk_range(id);
    let footer = metadata.footer().start();
    let data = first_data_page(surveyor, id);
    // Older writers give no length for a bloom filter; it then reaches to the next part.
    let sized = |offset: Option<i64>, len: Option<i32>| {
        offset.map(unsigned).map(|start| start..len.map_or(footer, |len| start + unsigned(len.into())))
    };
    let parts = [
        (Some(bytes.start..data), Content::Dictionary(id)),
        (Some(data..bytes.end), Content::DataPages(id)),
        (sized(chunk.column_index_offset(), chunk.column_index_length()), Content::ColumnIndex(id)),
        (sized(chunk.offset_index_offset(), chunk.offset_index_length()), Content::OffsetIndex(id)),
        (sized(chunk.bloom_filter_offset(), chunk.bloom_filter_length()), Content::BloomFilter(id)),
    ];
    let is_here = chunk.file_path().is_none_or(str::is_empty);
    parts.into_iter().filter_map(move |(bytes, content)| {
        Some(Extent { bytes: bytes.filter(|bytes| is_here && !bytes.is_empty() && bytes.start < footer)?, content })
    })
}

fn find_extents(surveyor: &Surveyor) -> Vec<Extent> {
    let metadata = surveyor.metadata();
    // Row groups are alike, and growing would copy it all.
    let in_one_group = metadata.chunks().take(metadata.leaves().len()).flat_map(|id| claims_of(surveyor, id)).count();
    let mut extents = Vec::with_capacity(2 + in_one_group * metadata.groups());
    extents.push(Extent { bytes: 0..MAGIC.len() as u64, content: Content::OpeningMarker });
    extents.extend(metadata.chunks().flat_map(|id| claims_of(surveyor, id)));
    extents.push(Extent { bytes: metadata.footer().start()..metadata.file_size(), content: Content::Footer });
    extents.sort_by_key(|extent| extent.bytes.start);

    for index in 1..extents.len() {
        let end = extents[index - 1].bytes.end;
        let next = extents[index].bytes.start;
        extents[index - 1].bytes.end = end.min(next);
        extents.extend((end < next).then_some(Extent { bytes: end..next, content: Content::Gap }));
    }
    extents.retain(|extent| !extent.bytes.is_empty());
    extents.sort_by_key(|extent| extent.bytes.start);
    extents
}
