//! Tries each page as every kind of column in the schema.
//!
//! To let a page fit too many kinds only makes the outcome ambiguous. To rule out its own kind could make it wrong.

use std::rc::Rc;

use indexmap::IndexMap;
use parquet::basic::{CompressionCodec as Codec, Encoding, Type as Physical};

use super::repaired::Repaired;
use super::template::{NewGroup, Template};
use super::walk::Walk;
use crate::engine::Result;
use crate::engine::decode::Levels;
use crate::engine::format::{Header, Leaf, NewChunk, PageKind, is_dictionary};
use crate::engine::io::{Source, Task};
use crate::engine::pages::{Body, Chunk, MAX_READ_THROUGH, PageStore, RowCount};
use crate::engine::scan::usable;
use crate::model::{ChunkId, InspectError};

/// In the order in which they are tried. Any bytes of the right length pass for the last.
const CODECS: [Codec; 7] =
    [Codec::SNAPPY, Codec::ZSTD, Codec::GZIP, Codec::LZ4_RAW, Codec::LZ4, Codec::BROTLI, Codec::UNCOMPRESSED];
/// fastparquet puts this many zeros after the values.
const FASTPARQUET_PADDING: u64 = 8;
const MOST_INDEX_BITS: u8 = 32;

pub struct PageFit {
    /// `None` if nothing in it is compressed.
    pub codec: Option<Codec>,
    /// The rows that it would hold in each class.
    pub rows: Vec<Option<RowCount>>,
}

pub struct Fits {
    /// That of each stored column. Columns whose pages look alike are of one class.
    pub classes: Vec<usize>,
    pub pages: Vec<PageFit>,
}

/// Ends the walk before the first page that no codec can decompress.
pub async fn fit_pages(source: &Rc<dyn Source>, template: &Template, walk: &mut Walk, task: &dyn Task) -> Result<Fits> {
    let mut examples = IndexMap::new();
    let class_of = |(position, leaf): (usize, &Leaf)| {
        let entry = examples.entry((leaf.kind.physical, leaf.kind.width(), leaf.max_repetition, leaf.max_definition));
        let class = entry.index();
        entry.or_insert(position);
        class
    };
    let classes = template.schema.leaves.iter().enumerate().map(class_of).collect();
    let mut fitter = Fitter {
        store: store_of_all_codecs(source, template).await?,
        examples: examples.into_values().collect(),
        padding: if template.is_written_by(&["fastparquet"]) { FASTPARQUET_PADDING } else { 0 },
        last_codec: 0,
    };
    let mut pages = Vec::new();
    for page in &walk.pages {
        task.progress(page.header.offset, source.size()).await;
        let Some(fit) = fitter.fit(&page.header).await? else { break };
        pages.push(fit);
    }
    if pages.len() < walk.pages.len() {
        walk.end_before(pages.len());
    }
    Ok(Fits { classes, pages })
}

/// The file under a footer that has one row group for each codec, so that a page can be opened as any chunk.
async fn store_of_all_codecs(source: &Rc<dyn Source>, template: &Template) -> Result<PageStore> {
    let group = |codec| {
        let chunk = NewChunk { codec: Some(codec), ..NewChunk::default() };
        NewGroup { bytes: 0..source.size(), rows: 0, chunks: vec![chunk; template.schema.leaves.len()] }
    };
    let repair = template.repair(&CODECS.map(group)).filter(|_| !template.schema.leaves.is_empty());
    let repair = repair.ok_or_else(|| InspectError::Invalid("the schema has no columns".to_owned()))?;
    Repaired::new(source.clone(), &repair).open().await
}

struct Fitter {
    store: PageStore,
    /// One stored column of each class.
    examples: Vec<usize>,
    padding: u64,
    /// The position in [`CODECS`] of the last that decompressed a page.
    last_codec: usize,
}

impl Fitter {
    async fn fit(&mut self, header: &Header) -> Result<Option<PageFit>> {
        if self.store.input().held_range(&header.body).is_none() {
            self.store.input().prefetch(std::iter::once(header.offset..header.offset + MAX_READ_THROUGH)).await?;
        }
        let Some((group, mut body)) = self.decompress(header).await? else { return Ok(None) };
        let is_compressed = body.len() > 0 && !matches!(header.kind, PageKind::DataV2 { is_compressed: false, .. });
        if CODECS[group] != Codec::UNCOMPRESSED {
            self.last_codec = group;
        }
        let mut rows = Vec::new();
        for &leaf in &self.examples {
            let chunk = Chunk::alone(&self.store, ChunkId { group, leaf });
            rows.push(usable(self.rows_in(&chunk, header, &mut body).await)?);
        }
        Ok(Some(PageFit { codec: is_compressed.then_some(CODECS[group]), rows }))
    }

    async fn decompress(&self, header: &Header) -> Result<Option<(usize, Body)>> {
        let others = (0..CODECS.len()).filter(|codec| *codec != self.last_codec);
        for group in [self.last_codec].into_iter().chain(others) {
            let chunk = Chunk::alone(&self.store, ChunkId { group, leaf: 0 });
            let Some(mut body) = usable(chunk.open(header, 1.0).await.map(Some))? else { continue };
            if usable(body.check_rest(&chunk).await.map(Some))?.is_some() {
                return Ok(Some((group, body)));
            }
        }
        Ok(None)
    }

    async fn rows_in(&self, chunk: &Chunk<'_>, header: &Header, body: &mut Body) -> Result<Option<RowCount>> {
        body.seek(chunk, 0).await?;
        let (rows, values, encoding) = if header.is_data() {
            let levels = Levels::open(chunk, header, body).await?;
            (levels.count_rows()?, levels.count_values()? as u64, header.encoding)
        } else {
            (RowCount { rows: 0, continues: false }, header.values.into(), Encoding::PLAIN)
        };
        Ok(self.holds(chunk, body, values, encoding).await?.then_some(rows))
    }

    /// Whether the rest of the body can be this many values of the chunk's type.
    async fn holds(&self, chunk: &Chunk<'_>, body: &mut Body, values: u64, encoding: Encoding) -> Result<bool> {
        let kind = &chunk.leaf().kind;
        let rest = body.len() - body.position();
        let is_exactly = |len: u64| rest == len || rest == len + self.padding;
        Ok(match (encoding, kind.physical, kind.width()) {
            _ if is_dictionary(encoding) => {
                values == 0 || (body.fill(chunk, 1).await? && body.held()[0] <= MOST_INDEX_BITS)
            }
            // Writers differ on the last byte.
            (Encoding::PLAIN, Physical::BOOLEAN, _) => is_exactly(values.div_ceil(8)) || is_exactly(values / 8 + 1),
            (Encoding::PLAIN | Encoding::BYTE_STREAM_SPLIT, _, Some(width)) => is_exactly(values * width as u64),
            (Encoding::PLAIN, ..) => {
                let start = body.position();
                pass_strings(chunk, body, values).await? && is_exactly(body.position() - start)
            }
            (Encoding::RLE, physical, _) => physical == Physical::BOOLEAN,
            (Encoding::DELTA_BINARY_PACKED, physical, _) => matches!(physical, Physical::INT32 | Physical::INT64),
            (Encoding::DELTA_LENGTH_BYTE_ARRAY | Encoding::DELTA_BYTE_ARRAY, physical, _) => {
                matches!(physical, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY)
            }
            _ => true,
        })
    }
}

/// Gives `false` if the body ends first.
async fn pass_strings(chunk: &Chunk<'_>, body: &mut Body, count: u64) -> Result<bool> {
    const LENGTH: usize = size_of::<u32>();
    for _ in 0..count {
        body.fill(chunk, LENGTH).await?;
        let Some(length) = body.held().first_chunk() else { return Ok(false) };
        let end = body.position() + LENGTH as u64 + u64::from(u32::from_le_bytes(*length));
        if !body.seek(chunk, end).await? {
            return Ok(false);
        }
    }
    Ok(true)
}
