//! What lies where in the file's bytes.

use std::ops::Range;

use crate::engine::file::{ChunkId, ParquetFile, unsigned};
use crate::engine::io::length;
use crate::engine::pages::is_dictionary;
use crate::engine::{Result, Task};
use crate::model::Format::{Count, Plain, Share};
use crate::model::{Part, PartKind, Place, Table, View, units};

/// Parts smaller than this fraction of the range on show are merged.
const FINEST: u64 = 400;

pub struct Extent {
    bytes: Range<u64>,
    kind: PartKind,
    name: &'static str,
    chunk: Option<ChunkId>,
}

impl ParquetFile {
    /// Every byte of the file, once and in order.
    async fn extents(&self, task: &dyn Task) -> Result<&[Extent]> {
        if self.extents.get().is_none() {
            self.survey(self.chunks().filter(|id| self.hides_dictionary(*id)), task).await?;
        }
        Ok(self.extents.get_or_init(|| self.find_extents()))
    }

    /// Whether the footer lists a dictionary, but does not say where that ends and the data pages start.
    fn hides_dictionary(&self, id: ChunkId) -> bool {
        self.data_range(id) == self.chunk_range(id) && self.chunk(id).encodings().any(is_dictionary)
    }

    fn first_data_page(&self, id: ChunkId) -> u64 {
        let declared = self.data_range(id);
        let surveyed = || Some(self.surveys.borrow().get(&id)?.dictionary.as_ref()?.body.end.min(declared.end));
        self.hides_dictionary(id).then(surveyed).flatten().unwrap_or(declared.start)
    }

    /// The parts that the footer says a chunk has in this file.
    fn claims_of(&self, id: ChunkId) -> impl Iterator<Item = Extent> {
        let (chunk, bytes, footer) = (self.chunk(id), self.chunk_range(id), self.footer.start);
        let data = self.first_data_page(id);
        // Older writers give no length for a bloom filter; it then reaches to the next part.
        let sized = |offset: Option<i64>, len: Option<i32>| {
            offset.map(unsigned).map(|start| start..len.map_or(footer, |len| start + unsigned(len.into())))
        };
        let parts = [
            (Some(bytes.start..data), PartKind::Dictionary, "Dictionary"),
            (Some(data..bytes.end), PartKind::Data, "Data pages"),
            (sized(chunk.column_index_offset(), chunk.column_index_length()), PartKind::Index, "Column index"),
            (sized(chunk.offset_index_offset(), chunk.offset_index_length()), PartKind::Index, "Offset index"),
            (sized(chunk.bloom_filter_offset(), chunk.bloom_filter_length()), PartKind::Bloom, "Bloom filter"),
        ];
        let is_here = chunk.file_path().is_none_or(str::is_empty);
        parts.into_iter().filter_map(move |(bytes, kind, name)| {
            let bytes = bytes.filter(|bytes| is_here && !bytes.is_empty() && bytes.start < footer)?;
            Some(Extent { bytes, kind, name, chunk: Some(id) })
        })
    }

    fn find_extents(&self) -> Vec<Extent> {
        let whole = |bytes, kind, name| Extent { bytes, kind, name, chunk: None };
        // Row groups are alike, and growing would copy it all.
        let in_one_group = self.chunks().take(self.schema.leaves.len()).flat_map(|id| self.claims_of(id)).count();
        let mut extents = Vec::with_capacity(2 + in_one_group * self.groups());
        extents.push(whole(0..4, PartKind::Footer, "Opening marker"));
        extents.extend(self.chunks().flat_map(|id| self.claims_of(id)));
        extents.push(whole(self.footer.start..self.input().size, PartKind::Footer, "Footer and closing marker"));
        extents.sort_by_key(|extent| extent.bytes.start);

        for index in 1..extents.len() {
            let (end, next) = (extents[index - 1].bytes.end, extents[index].bytes.start);
            extents[index - 1].bytes.end = end.min(next);
            extents.extend((end < next).then(|| whole(end..next, PartKind::Gap, "Gap")));
        }
        extents.retain(|extent| !extent.bytes.is_empty());
        extents.sort_by_key(|extent| extent.bytes.start);
        extents
    }

    /// The parts within `shown`, with those too small to see merged.
    pub(crate) async fn layout(&self, shown: Range<u64>, task: &dyn Task) -> Result<Vec<Part>> {
        let (extents, finest) = (self.extents(task).await?, length(&shown) / FINEST);
        let mut rest = &extents[extents.partition_point(|extent| extent.bytes.end <= shown.start)..];
        let mut parts = Vec::new();
        while let Some(first) = rest.first().filter(|first| first.bytes.start < shown.end) {
            let is_small =
                |extent: &&Extent| length(&extent.bytes) < finest && extent.bytes.start - first.bytes.start < finest;
            let run;
            (run, rest) = rest.split_at(rest.iter().take_while(is_small).count().max(1));
            let bytes = |kind: &PartKind| {
                run.iter().filter(|extent| extent.kind == *kind).map(|extent| length(&extent.bytes)).sum::<u64>()
            };
            let (label, place) = match (run.len(), first.chunk) {
                (1, Some(id)) => (
                    format!("{} of {}", first.name, self.place(id, None)),
                    Some(Place::Chunk { group: id.group, leaf: id.leaf }),
                ),
                (1, None) => (first.name.to_owned(), (first.kind == PartKind::Footer).then_some(Place::Footer)),
                (merged, _) => (units::counted(merged as u64, "small part"), None),
            };
            let kind = PartKind::ALL.into_iter().max_by_key(bytes).unwrap_or(first.kind);
            parts.push(Part { start: first.bytes.start, end: run[run.len() - 1].bytes.end, kind, label, place });
        }
        Ok(parts)
    }

    pub(super) async fn layout_totals_view(&self, task: &dyn Task) -> Result<View> {
        let columns = [("Kind", Plain), ("Parts", Count), ("Bytes", Count), ("Share of the file", Share)];
        let mut table = Table::new("Layout totals", &columns);
        let extents = self.extents(task).await?;
        for kind in PartKind::ALL {
            let parts = extents.iter().filter(|extent| extent.kind == kind);
            let bytes: u64 = parts.clone().map(|extent| length(&extent.bytes)).sum();
            table.row().cell(kind.label()).cell(parts.count()).cell(bytes).share(bytes, self.input().size);
        }
        let mut view = View::default();
        view.table(table);
        Ok(view)
    }
}
