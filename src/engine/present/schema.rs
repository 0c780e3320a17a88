//! The schema catalog, and the schema as message text.

use std::fmt::Write;

use parquet::basic::Type as Physical;

use crate::engine::format::{Metadata, Schema};
use crate::model::Format::Plain;
use crate::model::{Block, Place, Table, View};

pub fn schema_view(metadata: &Metadata) -> View {
    let schema = metadata.schema();
    let obstacles = metadata.obstacles();
    let headers = ["Name", "Physical type", "Logical type", "Repetition", "Support", "Field id", "Path"];
    let mut table = Table::new("Schema catalog", &headers.map(|header| (header, Plain)));
    for (index, node) in schema.nodes.iter().enumerate().skip(1) {
        let leaf = node.is_leaf.then_some(node.leaves.start);
        let support = match obstacles[node.leaves.clone()].iter().flatten().next() {
            Some(reason) => format!("Unsupported: {reason}"),
            None => leaf
                .and_then(|leaf| ignored_annotation(schema, leaf))
                .map_or("Supported".to_owned(), |why| format!("Supported; {why}")),
        };
        table.depths.push(node.depth as u8 - 1);
        let mut row = table.row();
        row.cell(&node.name).cell(leaf.map_or("group".to_owned(), |leaf| schema.leaves[leaf].kind.physical_label()));
        row.cell(node.annotation.label()).cell(node.repetition.to_string().to_lowercase()).cell(support);
        row.cell(node.field_id).cell(schema.names(index).join(".")).link(leaf.map(Place::Column));
    }
    table.columns.retain(|column| column.name != "Field id" || column.cells.iter().any(|cell| !cell.is_null()));
    let mut view = View::default();
    view.table(table)
        .hint("“Supported” speaks of the footer: the type and codecs can be decoded, but a page may still fail.");
    view.push(Block::Code("Schema as message text".to_owned(), message(schema)));
    view
}

/// Why a column is not shown as its annotation says, if it is not.
pub fn ignored_annotation(schema: &Schema, index: usize) -> Option<String> {
    let leaf = &schema.leaves[index];
    let label = schema.nodes[leaf.node].annotation.label().filter(|_| schema.ignores_annotation(index))?;
    Some(format!("{label} is not valid on {}, so the stored values are shown", leaf.kind.physical_label()))
}

fn message(schema: &Schema) -> String {
    let mut text = format!("message {} {{\n", schema.nodes[0].name);
    schema.nodes[0].children.iter().for_each(|child| write_node(schema, *child, &mut text));
    text + "}\n"
}

fn write_node(schema: &Schema, index: usize, text: &mut String) {
    let node = &schema.nodes[index];
    let indent = "  ".repeat(node.depth);
    let kind = match node.is_leaf.then(|| &schema.leaves[node.leaves.start].kind) {
        None => "group".to_owned(),
        Some(kind) if kind.physical == Physical::BYTE_ARRAY => "binary".to_owned(),
        Some(kind) => kind.physical_label().to_lowercase(),
    };
    let annotation = node.annotation.message_label().map_or(String::new(), |label| format!(" ({label})"));
    let id = node.field_id.map_or(String::new(), |id| format!(" = {id}"));
    let (repetition, end) = (node.repetition.to_string().to_lowercase(), if node.is_leaf { ";" } else { " {" });
    _ = writeln!(text, "{indent}{repetition} {kind} {}{annotation}{id}{end}", node.name);
    if !node.is_leaf {
        node.children.iter().for_each(|child| write_node(schema, *child, text));
        _ = writeln!(text, "{indent}}}");
    }
}
