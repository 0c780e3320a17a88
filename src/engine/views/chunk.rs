//! One column chunk: its statistics, levels and pages.

use super::groups::STATISTICS_COLUMNS;
use super::levels::levels_table;
use super::{Ranged, strips};
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::io::length;
use crate::engine::pages::{PageKind, Walker};
use crate::engine::scan::{Scanner, Tally};
use crate::engine::spell::Spelled;
use crate::engine::{Result, Task};
use crate::model::Format::{Bound, Count, Plain};
use crate::model::{Block, InspectError, Place, Table, View, units};

/// Levels that the writer left uncounted are counted from the pages of a chunk up to this size.
const COUNTED_BYTES: u64 = 64 << 20;

/// Turns a fault of the file into a block, so that the rest of the view still shows.
fn or_shown<T>(result: Result<T>, view: &mut View) -> Result<Option<T>> {
    match result {
        Err(error) if !error.is_read_failure() => {
            let failure = Block::Failure(error);
            if !view.blocks.contains(&failure) {
                view.push(failure);
            }
            Ok(None)
        }
        result => result.map(Some),
    }
}

impl ParquetFile {
    pub(super) async fn chunk_view(&self, id: ChunkId, task: &dyn Task) -> Result<View> {
        self.survey([id].into_iter(), task).await?;
        let [stored, raw] = self.sizes([id]);
        let mut view = self.statistics_view();
        let bloom = or_shown(self.bloom_extent(id).await, &mut view)?.flatten();
        let facts = [
            ("Type", self.schema.leaves[id.leaf].kind.label()),
            ("Codec", self.codec_name(id)),
            ("Declared encodings", self.declared_encodings(id)),
            ("Size", format!("{} from {}", units::bytes(stored), units::bytes(raw))),
            ("Page index", self.page_index_label(id).to_owned()),
            ("Page statistics", self.page_statistics_source(id).unwrap_or("none").to_owned()),
            ("Bloom filter", bloom.map_or("none".to_owned(), |(_, len)| units::bytes(len))),
        ];
        view.facts(facts.into_iter().chain(self.sort_columns(id.group).map(|columns| ("Group sorted by", columns))));

        let mut statistics = Table::new("Statistics", &STATISTICS_COLUMNS);
        self.write_statistics(id, &mut statistics.row());
        let statistics = statistics.without_blank_columns_after(0);
        view.heading("Statistics");
        if statistics.columns.is_empty() {
            view.text(super::NOT_RECORDED)
        } else {
            view.table(statistics)
        };
        if or_shown(self.check_readable(id), &mut view)?.is_some() {
            self.add_pages(id, &mut view, task).await?;
            self.add_counted_levels(id, &mut view, task).await?;
        }
        Ok(view)
    }

    async fn add_pages(&self, id: ChunkId, view: &mut View, task: &dyn Task) -> Result<()> {
        view.heading("Pages");
        let (leaf, first_row) = (&self.schema.leaves[id.leaf], self.group_rows(id.group).start);
        let index = or_shown(self.column_index(id).await, view)?.flatten().unwrap_or_default();
        let entries = or_shown(self.pages_of(id, 0..self.rows_in(id.group)).await, view)?.unwrap_or_default();
        let columns = [
            ("Page", Count),
            ("Type", Plain),
            ("Encoding", Plain),
            ("Offset", Count),
            ("Header bytes", Count),
            ("Compressed bytes", Count),
            ("Uncompressed bytes", Count),
            ("Values", Count),
            ("First row", Count),
            ("Checksum", Plain),
            ("Nulls", Count),
            ("Min", Bound),
            ("Max", Bound),
        ];
        let (mut table, mut walker, mut ranges) = (Table::new("Pages", &columns), Walker::new(self, id), Vec::new());
        let bytes = walker.rest.clone();
        while let Some(header) = or_shown(walker.next(self).await, view)?.flatten() {
            task.progress(header.offset - bytes.start, length(&bytes)).await;
            let page = header.is_data().then(|| walker.data_pages - 1);
            let entry = entries
                .binary_search_by_key(&header.offset, |entry| entry.bytes.start)
                .ok()
                .map(|found| &entries[found]);
            let start = entry.map(|entry| first_row + entry.first_touched());
            let bounds = page.and_then(|page| index.get(page)).or(header.statistics.as_deref());
            let header_nulls = if let PageKind::DataV2 { nulls, .. } = header.kind { Some(nulls.into()) } else { None };
            let mut row = table.row();
            row.cell(page)
                .cell(header.type_label())
                .cell(header.encoding.to_string())
                .cell(header.offset)
                .cell(header.body.start - header.offset);
            row.cell(length(&header.body)).cell(header.uncompressed).cell(header.values).cell(start);
            row.cell(header.crc.map_or("none".to_owned(), |crc| format!("{crc:08x}")))
                .cell(bounds.and_then(|bounds| bounds.nulls).or(header_nulls));
            for limit in bounds.into_iter().flat_map(|bounds| [&bounds.min, &bounds.max]) {
                row.cell(limit.as_ref().map(|bytes| Spelled(&leaf.kind, bytes)));
            }
            let rows_from = |first| Place::RowsOf { leaf: id.leaf, first };
            row.jump(start.map(rows_from));
            if let Some((page, start)) = page.zip(start) {
                let range = bounds.and_then(|bounds| self.trusted_range(id.leaf, bounds));
                ranges.push(Ranged {
                    label: format!("Page {page}"),
                    range,
                    is_skipped: false,
                    place: rows_from(start),
                });
            }
        }
        view.table(table);
        if let Some(strips) =
            strips("Value ranges of the pages".to_owned(), &leaf.kind, &ranges, &[]).filter(|_| ranges.len() > 1)
        {
            view.push(Block::Strips(strips));
        }
        Ok(())
    }

    async fn add_counted_levels(&self, id: ChunkId, view: &mut View, task: &dyn Task) -> Result<()> {
        let (leaf, bytes) = (&self.schema.leaves[id.leaf], self.chunk_range(id));
        if !self.schema.is_nested(id.leaf)
            || self.detailed(id).definition_level_histogram().is_some()
            || length(&bytes) > COUNTED_BYTES
        {
            self.add_levels(id.leaf, [id].into_iter(), view);
            return Ok(());
        }
        let counted = async {
            let (mut scanner, mut total) = (Scanner::new(self, id), Tally::new(leaf));
            while let Some(header) = scanner.walker.next(self).await? {
                let progress = async |offset| task.progress(offset - bytes.start, length(&bytes)).await;
                scanner.tally(&header, &progress).await?.inspect(|page| total.add(&leaf.kind, page));
            }
            Ok::<_, InspectError>(total)
        };
        view.heading("Levels");
        if let Some(total) = or_shown(counted.await, view)? {
            view.table(levels_table(
                self.schema.level_names(id.leaf),
                [Some(total.definitions), Some(total.repetitions)],
            ));
            view.hint("The writer recorded no level histograms, so these are counted from the pages.");
        }
        Ok(())
    }
}
