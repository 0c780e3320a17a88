//! Stored columns: all by size, and one across its row groups.

use std::collections::BTreeSet;

use super::encodings::add_encodings;
use super::levels::add_levels;
use super::ranges::{arrangement_words, ranged_group, strips};
use super::statistics::{
    STATISTICS_COLUMNS, page_statistics_source, statistics_view, write_bloom_size, write_statistics,
};
use crate::engine::Result;
use crate::engine::analysis::{Arrangement, ArrowHints, Surveyor, chunk_storage, column_storage, columns_by_size};
use crate::engine::format::{PageCounts, Sizes};
use crate::engine::io::Task;
use crate::model::Format::{Count, Plain, Share, Size};
use crate::model::units::{bytes, count, join, percent};
use crate::model::{Block, Cardinality, ColumnStorage, DictionaryUse, Place, Table, View};

/// Compressed ÷ uncompressed, to two places.
fn ratio(stored: u64, raw: u64) -> Option<f64> {
    (raw > 0).then(|| (100.0 * stored as f64 / raw as f64).round() / 100.0)
}

fn dictionary_words(dictionary: DictionaryUse) -> String {
    match dictionary {
        DictionaryUse::Unknown => "unknown".to_owned(),
        DictionaryUse::Absent => "none".to_owned(),
        DictionaryUse::Present => "present".to_owned(),
        DictionaryUse::Healthy => "healthy".to_owned(),
        DictionaryUse::AllDistinct => "all distinct".to_owned(),
        DictionaryUse::Partial { chunks, of } => format!("in {} of {} groups", count(chunks), count(of)),
        DictionaryUse::Abandoned { chunks, of } if chunks == of => "abandoned".to_owned(),
        DictionaryUse::Abandoned { chunks, of } => format!("abandoned in {} of {}", count(chunks), count(of)),
    }
}

pub async fn columns_view(surveyor: &Surveyor, task: &dyn Task) -> Result<View> {
    let metadata = surveyor.metadata();
    let headers = [
        ("Column", Plain),
        ("Share of bytes", Share),
        ("Compressed", Size),
        ("Ratio", Plain),
        ("Unencoded", Size),
        ("Codec", Plain),
        ("Data page encodings", Plain),
        ("Dictionary", Plain),
        ("Cardinality", Share),
        ("Pages", Count),
        ("Nulls", Count),
        ("Type", Plain),
    ];
    let mut table = Table::new("Columns", &headers);
    let total = metadata.sizes(metadata.chunks()).stored;
    for column in columns_by_size(surveyor, task).await? {
        let Cardinality { distinct, present } = column.cardinality.unwrap_or_default();
        let mut row = table.row();
        row.cell(&column.path).share(column.compressed_bytes, total).cell(column.compressed_bytes);
        row.cell(ratio(column.compressed_bytes, column.uncompressed_bytes)).cell(column.unencoded_bytes);
        row.cell(join(column.codecs)).cell(join(column.encodings)).cell(dictionary_words(column.dictionary));
        row.share(distinct, present).cell(column.pages).cell(column.nulls);
        row.cell(metadata.leaf(column.leaf).kind.label()).link(Place::Column(column.leaf));
    }
    let mut view = statistics_view(metadata);
    view.table(table).hint("Ratio is compressed ÷ uncompressed. Cardinality is distinct ÷ present values, where dictionaries show it: they hold every value, and no two row groups can share one. A blank is unknown.");
    note_sampling(surveyor, metadata.leaves().len(), &mut view);
    Ok(view)
}

fn note_sampling(surveyor: &Surveyor, leaves: usize, view: &mut View) {
    let surveyed = surveyor.surveyed_groups(leaves).count();
    let groups = surveyor.metadata().groups();
    if surveyed < groups {
        let groups = count(groups as u64);
        view.hint(format!(
            "What only page headers tell, such as the size of dictionaries, comes from {surveyed} of the {groups} row groups."
        ));
    }
}

pub async fn column_view(surveyor: &Surveyor, leaf: usize, task: &dyn Task) -> Result<View> {
    let metadata = surveyor.metadata();
    let survey = surveyor.survey_column(leaf, task).await?;
    let column = column_storage(metadata, &survey, &ArrowHints::of(metadata));
    let chunks = metadata.chunks_of(leaf);
    let mut view = statistics_view(metadata);
    view.blocks.extend(chunks.clone().find_map(|id| metadata.check_readable(id).err()).map(Block::Failure));
    view.facts(column_facts(surveyor, &column));
    note_sampling(surveyor, 1, &mut view);

    let kind = &metadata.leaf(leaf).kind;
    let ranges: Vec<_> = chunks.clone().map(|id| ranged_group(metadata, id)).collect();
    if let Some(strips) = strips(format!("Value ranges of {}", column.path), kind, &ranges, &[]) {
        view.heading("Value ranges");
        let ranges: Vec<_> = ranges.into_iter().map(|group| group.range).collect();
        if let Some(arrangement) = Arrangement::of(kind, &ranges) {
            view.text(arrangement_words(arrangement));
        }
        view.push(Block::Strips(strips));
    }
    view.heading("Row groups").table(column_groups_table(surveyor, leaf));
    add_levels(metadata, leaf, chunks.clone(), &mut view);
    if let Some(first) =
        chunks.clone().find(|id| metadata.present_values(*id) != Some(0) && metadata.rows_in(id.group) > 0)
    {
        add_encodings(surveyor, first, &survey.pages.encodings(), &mut view).await?;
    }
    Ok(view)
}

fn column_facts(surveyor: &Surveyor, column: &ColumnStorage) -> [(&'static str, String); 7] {
    let metadata = surveyor.metadata();
    let kind = &metadata.leaf(column.leaf).kind;
    let chunks = metadata.chunks_of(column.leaf);
    let sources: BTreeSet<_> = chunks.clone().filter_map(|id| page_statistics_source(surveyor, id)).collect();
    let source = match &Vec::from_iter(sources)[..] {
        [] => "unknown".to_owned(),
        [source] => (*source).to_owned(),
        sources => format!("mixed across groups: {}", sources.join("; ")),
    };
    let cardinality =
        column.cardinality.map(|known| format!(", cardinality {}", percent(known.distinct, known.present)));
    let blooms = match chunks.filter(|id| metadata.chunk(*id).bloom_filter_offset().is_some()).count() {
        0 => "none".to_owned(),
        blooms => format!("in {blooms} of {} groups", metadata.groups()),
    };
    let share = percent(column.compressed_bytes, metadata.sizes(metadata.chunks()).stored);
    [
        ("Type", kind.label()),
        ("Stored as", kind.physical_label()),
        ("Compressed", format!("{}, {share} of the data", bytes(column.compressed_bytes))),
        ("Uncompressed", bytes(column.uncompressed_bytes)),
        ("Dictionary", dictionary_words(column.dictionary) + &cardinality.unwrap_or_default()),
        ("Page statistics", source),
        ("Bloom filters", blooms),
    ]
}

fn column_groups_table(surveyor: &Surveyor, leaf: usize) -> Table {
    let metadata = surveyor.metadata();
    let columns = [
        ("Row group", Count),
        ("Compressed", Size),
        ("Ratio", Plain),
        ("Pages", Count),
        ("Data page encodings", Plain),
        ("Bloom filter", Size),
    ];
    let mut table = Table::new("Row groups of the column", &[&columns[..], &STATISTICS_COLUMNS].concat());
    for id in metadata.chunks_of(leaf) {
        let chunk = chunk_storage(metadata, id);
        let Sizes { stored, raw } = metadata.sizes([id]);
        let pages = surveyor.page_counts(id);
        let mut row = table.row();
        row.cell(id.group).cell(stored).cell(ratio(stored, raw));
        row.cell(pages.as_ref().map(PageCounts::total)).cell(pages.map(|pages| join(pages.encodings())));
        write_bloom_size(&chunk, &mut row);
        write_statistics(&chunk.statistics, &mut row);
        row.link(Place::from(id));
    }
    table.without_blank_columns_after(columns.len())
}
