//! The records of each type.

use super::has_statistics;
use super::writer::{Json, Record, RecordList};
use crate::engine::Result;
use crate::engine::analysis::{chunk_statistics, tag};
use crate::engine::format::{Metadata, Sizes};
use crate::engine::present::schema::ignored_annotation;
use crate::engine::present::statistics::area_words;
use crate::engine::present::words::sort_columns;
use crate::model::units::join;
use crate::model::{ChunkId, Finding, Table, text_or_bytes};

fn record(kind: &'static str, position: impl ToString, path: Vec<String>, text: String) -> Record {
    Record { kind, position: position.to_string(), path, text, ..Record::default() }
}

fn node_path(metadata: &Metadata, node: usize) -> Vec<String> {
    metadata.schema().names(node).into_iter().map(str::to_owned).collect()
}

pub fn schema_records(metadata: &Metadata, records: &mut RecordList) -> Result<()> {
    let schema = metadata.schema();
    let obstacles = metadata.obstacles();
    for (index, node) in schema.nodes.iter().enumerate() {
        let physical = node.is_leaf.then(|| &schema.leaves[node.leaves.start].kind);
        let text = format!("{} {}", node.name, physical.map_or("group".to_owned(), |kind| kind.label()));
        let parent = node.parent.map(|parent| format!("schema_node:{parent}"));
        records.add(
            Record { parent, depth: node.depth, ..record("schema_node", index, node_path(metadata, index), text) },
            |attributes| {
                attributes.put("name", &node.name).put("repetition", node.parent.map(|_| node.repetition.to_string()));
                attributes
                    .put("physical_type", physical.map(|kind| kind.physical.to_string()))
                    .put("type_length", physical.map(|kind| kind.length).filter(|length| *length > 0));
                attributes
                    .put("logical_type", node.annotation.label())
                    .put("field_id", node.field_id)
                    .put("num_children", node.children.len());
            },
        )?;
    }
    for (index, leaf) in schema.leaves.iter().enumerate() {
        let parent = Some(format!("schema_node:{}", leaf.node));
        let depth = schema.nodes[leaf.node].depth + 1;
        let warnings = ignored_annotation(schema, index).map(|why| why + ".").into_iter().collect();
        let column =
            record("column", index, node_path(metadata, leaf.node), format!("{} {}", leaf.path, leaf.kind.label()));
        let Sizes { stored, raw } = metadata.sizes(metadata.chunks_of(index));
        records.add(Record { parent, depth, warnings, ..column }, |attributes| {
            attributes.put("column_id", index).put("name", &leaf.path).put("type", leaf.kind.label());
            attributes
                .put("max_definition_level", leaf.max_definition)
                .put("max_repetition_level", leaf.max_repetition);
            attributes
                .put("total_compressed_size", stored)
                .put("total_uncompressed_size", raw)
                .list("compression", metadata.codecs(metadata.chunks_of(index)));
            attributes.put("is_supported", obstacles[index].is_none());
        })?;
    }
    Ok(())
}

pub fn group_records(metadata: &Metadata, group: usize, omit_values: bool, records: &mut RecordList) -> Result<()> {
    let Sizes { stored, raw } = metadata.sizes(metadata.chunks_in(group));
    let rows = metadata.rows_in(group);
    let path = vec!["row_groups".to_owned(), group.to_string()];
    records.add(
        record("row_group", group, path.clone(), format!("row group {group}: {rows} rows, {stored} bytes")),
        |attributes| {
            attributes
                .put("row_group_id", group)
                .put("first_row", metadata.group_rows(group).start)
                .put("num_rows", rows);
            attributes
                .put("total_compressed_size", stored)
                .put("total_uncompressed_size", raw)
                .put("sorted_by", sort_columns(metadata, group));
        },
    )?;
    for id in metadata.chunks_in(group) {
        let position = format!("{group}.{}", id.leaf);
        let place = metadata.location(id);
        let path = [&path[..], &node_path(metadata, metadata.leaf(id.leaf).node)].concat();
        let chunk = record("column_chunk", &position, path.clone(), format!("{place}: {}", metadata.codec_name(id)));
        let warnings = metadata.misplacement(id).map(|problem| problem.sentence()).into_iter().collect();
        records
            .add(Record { parent: Some(format!("row_group:{group}")), depth: 1, warnings, ..chunk }, |attributes| {
                chunk_attributes(metadata, id, attributes)
            })?;
        if has_statistics(metadata, id) {
            let statistics = record("statistics", &position, path, format!("statistics of {place}"));
            let parent = Some(format!("column_chunk:{position}"));
            records.add(Record { parent, depth: 2, ..statistics }, |attributes| {
                statistics_attributes(metadata, id, omit_values, attributes)
            })?;
        }
    }
    Ok(())
}

/// Named as in DuckDB's `parquet_metadata`.
fn chunk_attributes(metadata: &Metadata, id: ChunkId, attributes: &mut Json) {
    let chunk = metadata.chunk(id);
    let leaf = &metadata.leaf(id.leaf);
    attributes
        .put("row_group_id", id.group)
        .put("row_group_num_rows", metadata.rows_in(id.group))
        .put("column_id", id.leaf);
    attributes
        .put("path_in_schema", metadata.schema().names(leaf.node).join(", "))
        .put("type", leaf.kind.physical.to_string());
    attributes.put("compression", metadata.codec_name(id)).put("encodings", metadata.declared_encodings(id).join(", "));
    attributes
        .put("num_values", chunk.num_values())
        .put("file_offset", chunk.file_offset())
        .put("index_page_offset", chunk.index_page_offset());
    attributes
        .put("dictionary_page_offset", chunk.dictionary_page_offset())
        .put("data_page_offset", chunk.data_page_offset());
    attributes
        .put("total_compressed_size", chunk.compressed_size())
        .put("total_uncompressed_size", chunk.uncompressed_size());
    attributes
        .put("bloom_filter_offset", chunk.bloom_filter_offset())
        .put("bloom_filter_length", chunk.bloom_filter_length());
    attributes
        .put("column_index_offset", chunk.column_index_offset())
        .put("offset_index_offset", chunk.offset_index_offset());
}

fn statistics_attributes(metadata: &Metadata, id: ChunkId, omit_values: bool, attributes: &mut Json) {
    let statistics = chunk_statistics(metadata, id);
    attributes.put("row_group_id", id.group).put("column_id", id.leaf);
    if !omit_values {
        attributes.put("min", statistics.min.as_ref()).put("max", statistics.max.as_ref());
        attributes.put("geospatial_bounds", area_words(&statistics.area));
    }
    attributes.put("min_is_exact", statistics.is_min_exact).put("max_is_exact", statistics.is_max_exact);
    attributes.put("null_count", statistics.nulls).put("distinct_count", statistics.distinct);
    attributes.put("nan_count", statistics.nans).put("is_deprecated", statistics.is_deprecated);
    attributes.put("is_trusted", statistics.min.map(|_| statistics.distrust.is_none()));
}

pub fn entry_records(metadata: &Metadata, omit_values: bool, records: &mut RecordList) -> Result<()> {
    metadata.entries().iter().enumerate().try_for_each(|(index, entry)| {
        let key = text_or_bytes(&entry.key).into_owned();
        records.add(
            record("key_value_metadata", index, vec!["metadata".to_owned(), key.clone()], key.clone()),
            |attributes| {
                attributes.put("key", &key).put("value_size", entry.value.as_deref().map(<[u8]>::len));
                if !omit_values {
                    attributes.put_text("value", entry.value.as_deref().map(text_or_bytes).as_deref());
                }
            },
        )
    })
}

pub fn row_records(metadata: &Metadata, table: &Table, records: &mut RecordList) -> Result<()> {
    (0..table.rows).try_for_each(|row| {
        let position = table.position(row).unwrap_or(0);
        let text =
            join(table.readable().map(|column| format!("{}: {}", column.name, column.cells.get(row).brief(200))));
        let parent = metadata.groups_of(position..position + 1).next().map(|(group, _)| format!("row_group:{group}"));
        records.add(
            Record { parent, depth: 1, ..record("row", position, vec!["rows".to_owned(), position.to_string()], text) },
            |attributes| {
                attributes.put("row", position);
                attributes.object("values", |values| {
                    table.readable().for_each(|column| values.put_named(&column.name, column.cells.get(row)))
                });
            },
        )
    })
}

pub fn tag_records(metadata: &Metadata, records: &mut RecordList) -> Result<()> {
    metadata
        .leaves()
        .iter()
        .enumerate()
        .filter_map(|(index, leaf)| Some((index, leaf, tag(metadata, index)?)))
        .try_for_each(|(index, leaf, tag)| {
            let tagged =
                record("semantic_tag", index, node_path(metadata, leaf.node), format!("{}: {}", leaf.path, tag.name));
            let parent = Some(format!("column:{index}"));
            let depth = metadata.schema().nodes[leaf.node].depth + 2;
            records.add(Record { parent, depth, is_inferred: tag.is_inferred, ..tagged }, |attributes| {
                attributes.put("tag", tag.name).put("column_id", index).put("column", &leaf.path);
            })
        })
}

pub fn diagnostics(findings: &[Finding], records: &mut RecordList) -> Result<()> {
    findings.iter().try_for_each(|finding| {
        let path = vec!["diagnostics".to_owned(), finding.code.clone()];
        let text = format!("{}. {}", finding.title, finding.evidence);
        records.add(
            Record { is_inferred: finding.is_inferred, ..record("diagnostic", &finding.code, path, text) },
            |attributes| {
                attributes
                    .put("code", &finding.code)
                    .put("severity", finding.severity.label())
                    .list("columns", &finding.columns);
                attributes
                    .put("title", &finding.title)
                    .put("evidence", &finding.evidence)
                    .put("consequence", &finding.consequence)
                    .put("fix", &finding.fix);
            },
        )
    })
}
