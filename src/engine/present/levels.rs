//! Level histograms, with each level named after the schema node where a value stopped.

use parquet::basic::Repetition;
use parquet::file::metadata::{ColumnChunkMetaData, LevelHistogram};

use crate::engine::format::{Annotation, Metadata, Schema, unsigned};
use crate::model::Format::{Count, Plain, Share};
use crate::model::{ChunkId, Table, View};

/// What each definition level of a leaf means, and each repetition level.
pub fn level_names(schema: &Schema, leaf: usize) -> [Vec<String>; 2] {
    let mut definitions = Vec::new();
    let mut repetitions = vec!["a new row".to_owned()];
    let collection = |node: usize| match schema.nodes[node].annotation {
        Annotation::List => Some("list"),
        Annotation::Map | Annotation::MapKeyValue => Some("map"),
        _ => None,
    };
    for index in schema.lineage(schema.leaves[leaf].node) {
        let node = &schema.nodes[index];
        let path = |node| schema.names(node).join(".");
        let parent = node.parent.unwrap_or(0);
        match node.repetition {
            Repetition::REQUIRED => {}
            Repetition::OPTIONAL => {
                let is_element =
                    schema.nodes[parent].repetition == Repetition::REPEATED && schema.nodes[parent].children.len() == 1;
                let noun = collection(index).unwrap_or(if is_element {
                    "element"
                } else if node.is_leaf {
                    "value"
                } else {
                    "struct"
                });
                definitions.push(format!("null {noun}: {}", path(index)));
            }
            Repetition::REPEATED => {
                let (owner, noun) = collection(parent).map_or((index, "list"), |noun| (parent, noun));
                definitions.push(format!("empty {noun}: {}", path(owner)));
                repetitions.push(format!("a further item of {}", path(owner)));
            }
        }
    }
    definitions.push("present value".to_owned());
    [definitions, repetitions]
}

/// Adds the histograms of a nested column over these chunks.
pub fn add_levels(metadata: &Metadata, leaf: usize, chunks: impl Iterator<Item = ChunkId> + Clone, view: &mut View) {
    if !metadata.schema().is_nested(leaf) {
        return;
    }
    let total = |histogram: fn(&ColumnChunkMetaData) -> Option<&LevelHistogram>, levels: usize| {
        chunks.clone().try_fold(vec![0u64; levels], |sums, id| {
            let counts = histogram(metadata.detailed(id)).filter(|counts| counts.len() == levels)?;
            Some(sums.iter().zip(counts.values()).map(|(sum, count)| sum.saturating_add(unsigned(*count))).collect())
        })
    };
    let names = level_names(metadata.schema(), leaf);
    let counts = [
        total(ColumnChunkMetaData::definition_level_histogram, names[0].len()),
        total(ColumnChunkMetaData::repetition_level_histogram, names[1].len()),
    ];
    view.heading("Levels");
    if counts[0].is_none() {
        view.hint(
            "The writer recorded no level histograms. The view of a chunk of up to 64 MiB counts them from its pages.",
        );
    }
    view.table(levels_table(names, counts));
}

pub fn levels_table(names: [Vec<String>; 2], counts: [Option<Vec<u64>>; 2]) -> Table {
    let mut table = Table::new(
        "Levels",
        &[("Meaning", Plain), ("Kind", Plain), ("Level", Count), ("Count", Count), ("Share", Share)],
    );
    for ((kind, names), counts) in
        ["definition", "repetition"].into_iter().zip(names).zip(counts).filter(|((_, names), _)| names.len() > 1)
    {
        let total = counts.iter().flatten().fold(0, |sum: u64, count| sum.saturating_add(*count));
        for (level, name) in names.iter().enumerate() {
            let count = counts.as_ref().map(|counts| counts[level]);
            table.row().cell(name).cell(kind).cell(level).cell(count).share(count.unwrap_or(0), total);
        }
    }
    table.without_blank_columns_after(3)
}
