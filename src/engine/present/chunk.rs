//! One column chunk: its statistics, levels and pages.

use super::levels::{add_levels, level_names, levels_table};
use super::ranges::{Ranged, strips};
use super::statistics::{
    STATISTICS_COLUMNS, page_index_words, page_statistics_source, statistics_view, write_statistics,
};
use super::words::{NOT_RECORDED, sort_columns};
use crate::engine::Result;
use crate::engine::analysis::{Surveyor, chunk_storage, count_levels, has_countable_levels, list_pages, set_aside};
use crate::engine::format::{Metadata, Sizes};
use crate::engine::io::{Task, length};
use crate::engine::pages::PageStore;
use crate::engine::value::ValueRange;
use crate::model::Format::{Bound, Count, Plain};
use crate::model::{Block, ChunkId, InspectError, PageStorage, Place, Strips, Table, View, units};

/// Shows each fault of the file once, so that the rest of the view still shows.
fn show_failures(failures: impl IntoIterator<Item = InspectError>, view: &mut View) {
    for failure in failures.into_iter().map(Block::Failure) {
        if !view.blocks.contains(&failure) {
            view.push(failure);
        }
    }
}

fn or_shown<T>(result: Result<T>, view: &mut View) -> Result<Option<T>> {
    let mut failures = Vec::new();
    set_aside(result, &mut failures).inspect(|_| show_failures(failures, view))
}

pub async fn chunk_view(surveyor: &Surveyor, id: ChunkId, task: &dyn Task) -> Result<View> {
    let store = surveyor.store();
    let metadata = surveyor.metadata();
    surveyor.survey([id].into_iter(), task).await?;
    let chunk = chunk_storage(metadata, id);
    let Sizes { stored, raw } = metadata.sizes([id]);
    let mut view = statistics_view(metadata);
    let bloom = or_shown(store.bloom_extent(id).await, &mut view)?.flatten();
    let facts = [
        ("Type", metadata.leaf(id.leaf).kind.label()),
        ("Codec", chunk.codec.clone()),
        ("Declared encodings", chunk.encodings.join(", ")),
        ("Size", format!("{} from {}", units::bytes(stored), units::bytes(raw))),
        ("Page index", page_index_words(&chunk).to_owned()),
        ("Page statistics", page_statistics_source(surveyor, id).unwrap_or("none").to_owned()),
        ("Bloom filter", bloom.map_or("none".to_owned(), |bit_set| units::bytes(length(&bit_set)))),
    ];
    view.facts(facts.into_iter().chain(sort_columns(metadata, id.group).map(|columns| ("Group sorted by", columns))));

    let mut statistics = Table::new("Statistics", &STATISTICS_COLUMNS);
    write_statistics(&chunk.statistics, &mut statistics.row());
    let statistics = statistics.without_blank_columns_after(0);
    view.heading("Statistics");
    if statistics.columns.is_empty() {
        view.text(NOT_RECORDED)
    } else {
        view.table(statistics)
    };
    if let Some((list, ranges)) = or_shown(list_pages(store, id, task).await, &mut view)? {
        view.heading("Pages");
        show_failures(list.failures, &mut view);
        view.table(pages_table(id.leaf, &list.pages));
        view.blocks.extend(page_strips(metadata, id.leaf, &list.pages, ranges).map(Block::Strips));
        add_chunk_levels(store, id, &mut view, task).await?;
    }
    Ok(view)
}

fn pages_table(leaf: usize, pages: &[PageStorage]) -> Table {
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
    let mut table = Table::new("Pages", &columns);
    for page in pages {
        let mut row = table.row();
        row.cell(page.number).cell(page.page_type.label()).cell(&page.encoding).cell(page.offset);
        row.cell(page.header_bytes).cell(page.compressed_bytes).cell(page.uncompressed_bytes);
        row.cell(page.values).cell(page.first_row);
        row.cell(page.checksum.map_or("none".to_owned(), |crc| format!("{crc:08x}")));
        row.cell(page.nulls).cell(page.min.as_ref()).cell(page.max.as_ref());
        row.jump(page.first_row.map(|first| Place::RowsOf { leaf, first }));
    }
    table
}

fn page_strips(
    metadata: &Metadata,
    leaf: usize,
    pages: &[PageStorage],
    ranges: Vec<Option<ValueRange>>,
) -> Option<Strips> {
    let ranged = |(page, range): (&PageStorage, _)| {
        let place = Place::RowsOf { leaf, first: page.first_row? };
        Some(Ranged { label: format!("Page {}", page.number?), range, is_skipped: false, place })
    };
    let ranges: Vec<_> = pages.iter().zip(ranges).filter_map(ranged).collect();
    strips("Value ranges of the pages".to_owned(), &metadata.leaf(leaf).kind, &ranges, &[]).filter(|_| ranges.len() > 1)
}

async fn add_chunk_levels(store: &PageStore, id: ChunkId, view: &mut View, task: &dyn Task) -> Result<()> {
    let metadata = store.metadata();
    if !has_countable_levels(metadata, id) {
        add_levels(metadata, id.leaf, [id].into_iter(), view);
        return Ok(());
    }
    view.heading("Levels");
    if let Some(total) = or_shown(count_levels(store, id, task).await, view)? {
        let counts = [Some(total.definitions), Some(total.repetitions)];
        view.table(levels_table(level_names(metadata.schema(), id.leaf), counts));
        view.hint("The writer recorded no level histograms, so these are counted from the pages.");
    }
    Ok(())
}
