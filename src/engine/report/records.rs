//! The records of each type.

use super::writer::{Object, Record, Records};
use crate::engine::Result;
use crate::engine::file::{ChunkId, ParquetFile};
use crate::engine::profile::join;
use crate::engine::spell::{Spelled, text_or_bytes};
use crate::model::{Finding, Table};

fn record(kind: &'static str, position: impl ToString, path: Vec<String>, text: String) -> Record {
    Record { kind, position: position.to_string(), path, text, ..Record::default() }
}

impl ParquetFile {
    fn node_path(&self, node: usize) -> Vec<String> {
        self.schema.names(node).into_iter().map(str::to_owned).collect()
    }

    pub(super) fn schema_records(&self, records: &mut Records) -> Result<()> {
        let (schema, obstacles) = (&self.schema, self.obstacles());
        for (index, node) in schema.nodes.iter().enumerate() {
            let physical = node.is_leaf.then(|| &schema.leaves[node.leaves.start].kind);
            let text = format!("{} {}", node.name, physical.map_or("group".to_owned(), |kind| kind.label()));
            let parent = node.parent.map(|parent| format!("schema_node:{parent}"));
            records.add(
                Record { parent, depth: node.depth, ..record("schema_node", index, self.node_path(index), text) },
                |attributes| {
                    attributes
                        .put("name", &node.name)
                        .put("repetition", node.parent.map(|_| node.repetition.to_string()));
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
            let (parent, depth) = (Some(format!("schema_node:{}", leaf.node)), schema.nodes[leaf.node].depth + 1);
            let warnings = schema.ignored_annotation(index).map(|why| why + ".").into_iter().collect();
            let column =
                record("column", index, self.node_path(leaf.node), format!("{} {}", leaf.path, leaf.kind.label()));
            let [stored, raw] = self.sizes(self.chunks_of(index));
            records.add(Record { parent, depth, warnings, ..column }, |attributes| {
                attributes.put("column_id", index).put("name", &leaf.path).put("type", leaf.kind.label());
                attributes
                    .put("max_definition_level", leaf.max_definition)
                    .put("max_repetition_level", leaf.max_repetition);
                attributes
                    .put("total_compressed_size", stored)
                    .put("total_uncompressed_size", raw)
                    .list("compression", self.codecs(self.chunks_of(index)));
                attributes.put("is_supported", obstacles[index].is_none());
            })?;
        }
        Ok(())
    }

    pub(super) fn group_records(&self, group: usize, omit_values: bool, records: &mut Records) -> Result<()> {
        let ([stored, raw], rows) = (self.sizes(self.chunks_in(group)), self.rows_in(group));
        let path = vec!["row_groups".to_owned(), group.to_string()];
        records.add(
            record("row_group", group, path.clone(), format!("row group {group}: {rows} rows, {stored} bytes")),
            |attributes| {
                attributes
                    .put("row_group_id", group)
                    .put("first_row", self.group_rows(group).start)
                    .put("num_rows", rows);
                attributes
                    .put("total_compressed_size", stored)
                    .put("total_uncompressed_size", raw)
                    .put("sorted_by", self.sort_columns(group));
            },
        )?;
        for id in self.chunks_in(group) {
            let (position, place) = (format!("{group}.{}", id.leaf), self.place(id, None));
            let path = [&path[..], &self.node_path(self.schema.leaves[id.leaf].node)].concat();
            let chunk = record("column_chunk", &position, path.clone(), format!("{place}: {}", self.codec_name(id)));
            let warnings = self.misplacement(id).map(|problem| problem.sentence()).into_iter().collect();
            records.add(
                Record { parent: Some(format!("row_group:{group}")), depth: 1, warnings, ..chunk },
                |attributes| self.chunk_attributes(id, attributes),
            )?;
            if self.has_statistics(id) {
                let statistics = record("statistics", &position, path, format!("statistics of {place}"));
                let parent = Some(format!("column_chunk:{position}"));
                records.add(Record { parent, depth: 2, ..statistics }, |attributes| {
                    self.statistics_attributes(id, omit_values, attributes)
                })?;
            }
        }
        Ok(())
    }

    /// Named as in DuckDB's `parquet_metadata`.
    fn chunk_attributes(&self, id: ChunkId, attributes: &mut Object) {
        let (chunk, leaf) = (self.chunk(id), &self.schema.leaves[id.leaf]);
        attributes
            .put("row_group_id", id.group)
            .put("row_group_num_rows", self.rows_in(id.group))
            .put("column_id", id.leaf);
        attributes
            .put("path_in_schema", self.schema.names(leaf.node).join(", "))
            .put("type", leaf.kind.physical.to_string());
        attributes.put("compression", self.codec_name(id)).put("encodings", self.declared_encodings(id));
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

    fn statistics_attributes(&self, id: ChunkId, omit_values: bool, attributes: &mut Object) {
        let (bounds, kind) = (self.bounds(id).unwrap_or_default(), &self.schema.leaves[id.leaf].kind);
        attributes.put("row_group_id", id.group).put("column_id", id.leaf);
        if !omit_values {
            let [min, max] = [&bounds.min, &bounds.max].map(|bound| bound.as_ref().map(|bytes| Spelled(kind, bytes)));
            attributes.put("min", min).put("max", max).put("geospatial_bounds", self.geospatial_bounds(id));
        }
        attributes.put("min_is_exact", self.exactness(id)[0]).put("max_is_exact", self.exactness(id)[1]);
        attributes.put("null_count", bounds.nulls).put("distinct_count", bounds.distinct).put("nan_count", bounds.nans);
        attributes
            .put("is_deprecated", bounds.is_deprecated)
            .put("is_trusted", bounds.min.as_ref().map(|_| self.distrust(id.leaf, &bounds).is_none()));
    }

    pub(super) fn entry_records(&self, omit_values: bool, records: &mut Records) -> Result<()> {
        self.extras.entries.iter().enumerate().try_for_each(|(index, entry)| {
            let key = text_or_bytes(&entry.key).into_owned();
            records.add(
                record("key_value_metadata", index, vec!["metadata".to_owned(), key.clone()], key.clone()),
                |attributes| {
                    attributes.put("key", &key).put("value_size", entry.value.as_ref().map(Vec::len));
                    if !omit_values {
                        attributes.put("value", entry.value.as_deref().map(text_or_bytes));
                    }
                },
            )
        })
    }

    pub(super) fn row_records(&self, table: &Table, records: &mut Records) -> Result<()> {
        (table.first_row.unwrap_or(0)..).zip(0..table.rows).try_for_each(|(position, row)| {
            let text =
                join(table.readable().map(|column| format!("{}: {}", column.name, column.cells.get(row).brief(200))));
            let parent = self.groups_of(position..position + 1).next().map(|(group, _)| format!("row_group:{group}"));
            records.add(
                Record {
                    parent,
                    depth: 1,
                    ..record("row", position, vec!["rows".to_owned(), position.to_string()], text)
                },
                |attributes| {
                    attributes.put("row", position);
                    attributes.object("values", |values| {
                        table.readable().for_each(|column| _ = values.put(&column.name, column.cells.get(row)))
                    });
                },
            )
        })
    }

    pub(super) fn tag_records(&self, records: &mut Records) -> Result<()> {
        self.schema
            .leaves
            .iter()
            .enumerate()
            .filter_map(|(index, leaf)| Some((index, leaf, self.tag(index)?)))
            .try_for_each(|(index, leaf, tag)| {
                let tagged =
                    record("semantic_tag", index, self.node_path(leaf.node), format!("{}: {}", leaf.path, tag.name));
                let (parent, depth) = (Some(format!("column:{index}")), self.schema.nodes[leaf.node].depth + 2);
                records.add(Record { parent, depth, is_inferred: tag.is_inferred, ..tagged }, |attributes| {
                    attributes.put("tag", tag.name).put("column_id", index).put("column", &leaf.path);
                })
            })
    }
}

pub fn diagnostics(findings: &[Finding], records: &mut Records) -> Result<()> {
    findings.iter().try_for_each(|finding| {
        let (path, text) =
            (vec!["diagnostics".to_owned(), finding.code.clone()], format!("{}. {}", finding.title, finding.evidence));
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
