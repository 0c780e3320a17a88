//! Row groups, their chunks, and how bytes spread over them.

use super::chart::{cumulative_shares, curve};
use super::statistics::{STATISTICS_COLUMNS, page_index_words, statistics_view, write_bloom_size, write_statistics};
use super::words::sort_columns;
use crate::engine::format::{Metadata, Sizes};
use crate::model::Format::{Count, Plain, Share, Size};
use crate::model::{ChunkStorage, Place, Table, View};

pub fn groups_view(metadata: &Metadata) -> View {
    let columns = [
        ("Row group", Count),
        ("First row", Count),
        ("Last row", Count),
        ("Rows", Count),
        ("Compressed bytes", Count),
        ("Uncompressed bytes", Count),
        ("Share of bytes", Share),
        ("Sorted by", Plain),
    ];
    let mut table = Table::new("Row groups", &columns);
    let total = metadata.sizes(metadata.chunks()).stored;
    for group in 0..metadata.groups() {
        let Sizes { stored, raw } = metadata.sizes(metadata.chunks_in(group));
        let rows = Some(metadata.group_rows(group)).filter(|rows| !rows.is_empty());
        let mut row = table.row();
        row.cell(group)
            .cell(rows.as_ref().map(|rows| rows.start))
            .cell(rows.as_ref().map(|rows| rows.end - 1))
            .cell(metadata.rows_in(group));
        row.cell(stored).cell(raw).share(stored, total).cell(sort_columns(metadata, group));
        row.link(Place::RowGroup(group)).jump(rows.map(|rows| Place::Rows(rows.start)));
    }
    let mut view = View::default();
    view.table(table.without_blank_columns_after(7))
        .hint("Uncompressed size is the encoded pages before the codec, not memory use.");
    view
}

pub fn chunks_view(metadata: &Metadata, chunks: impl Iterator<Item = ChunkStorage>) -> View {
    let columns = [
        ("Column", Plain),
        ("Row group", Count),
        ("Codec", Plain),
        ("Encodings", Plain),
        ("Values", Count),
        ("Compressed bytes", Count),
        ("Uncompressed bytes", Count),
        ("Data offset", Count),
        ("Dictionary offset", Count),
        ("Page index", Plain),
        ("Bloom filter", Size),
    ];
    let mut table = Table::new("Column chunks", &[&columns[..], &STATISTICS_COLUMNS].concat());
    for chunk in chunks {
        let mut row = table.row();
        row.cell(&metadata.leaf(chunk.id.leaf).path)
            .cell(chunk.id.group)
            .cell(&chunk.codec)
            .cell(chunk.encodings.join(", "));
        row.cell(chunk.values).cell(chunk.compressed_bytes).cell(chunk.uncompressed_bytes);
        row.cell(chunk.data_offset).cell(chunk.dictionary_offset).cell(page_index_words(&chunk));
        write_bloom_size(&chunk, &mut row);
        write_statistics(&chunk.statistics, &mut row);
        row.link(Place::from(chunk.id));
    }
    let mut view = statistics_view(metadata);
    view.table(table.without_blank_columns_after(columns.len()));
    if metadata.leaves().iter().any(|leaf| leaf.max_repetition > 0) {
        view.hint("A nested column's value count is not a row count: it counts items, nulls and empty lists.");
    }
    view
}

pub fn distribution_view(metadata: &Metadata) -> View {
    let groups: Vec<_> = (0..metadata.groups())
        .map(|group| [metadata.rows_in(group), metadata.sizes(metadata.chunks_in(group)).stored])
        .collect();
    let mut view = View::default();
    if metadata.rows() == 0 || groups.iter().all(|[_, bytes]| *bytes == 0) {
        let lack = if metadata.rows() == 0 { "the file has no rows" } else { "the file's chunks take no bytes" };
        view.text(format!("There is no curve, because {lack}, so there are no shares to add up."));
        return view;
    }
    let axes = ["Cumulative row share", "Cumulative byte share"];
    let mut table = Table::new(
        "Storage distribution",
        &[("Row group", Count), ("Rows", Count), ("Compressed bytes", Count), (axes[0], Share), (axes[1], Share)],
    );
    let points = cumulative_shares(&groups);
    for (group, ([rows, bytes], [x, y])) in groups.iter().zip(&points).enumerate() {
        table.row().cell(group).cell(*rows).cell(*bytes).cell(*x).cell(*y).link(Place::RowGroup(group));
    }
    view.push(curve("Cumulative byte share against cumulative row share", axes, "Row groups", points));
    view.hint(
        "Above the diagonal, the groups so far hold more than their share of bytes, which says nothing of health.",
    )
    .table(table);
    view
}
