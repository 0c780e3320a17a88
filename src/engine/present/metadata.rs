//! Who wrote the file, and its key/value entries.

use arrow_schema::{DataType, Field};

use super::words::{NOT_RECORDED, yes_no};
use crate::engine::Result;
use crate::engine::analysis::decode_hint;
use crate::engine::format::{Metadata, Sizes};
use crate::engine::value::HINT_KEY;
use crate::model::Format::{Bound, Count, Plain};
use crate::model::{Block, InspectError, Place, Table, View, json_tree, text_or_bytes, units};

pub fn metadata_view(metadata: &Metadata) -> View {
    let size = |bytes| format!("{} ({} bytes)", units::bytes(bytes), units::count(bytes));
    let Sizes { stored, raw } = metadata.sizes(metadata.chunks());
    let mut facts = Table::new("File metadata", &[("Property", Plain), ("Value", Plain)]);
    for (property, value) in [
        ("File name", metadata.name().to_owned()),
        ("Created by", metadata.created_by().filter(|name| !name.is_empty()).unwrap_or(NOT_RECORDED.to_owned())),
        ("Format version", metadata.format_version().to_string()),
        ("File size", size(metadata.file_size())),
        ("Compressed data", size(stored)),
        ("Uncompressed data", size(raw)),
        ("Footer", size(metadata.footer().stored_len())),
        ("Rows", units::count(metadata.rows())),
        ("Row groups", units::count(metadata.groups() as u64)),
        ("Stored columns", units::count(metadata.leaves().len() as u64)),
    ] {
        facts.row().cell(property).cell(value);
    }
    let mut view = View::default();
    view.table(facts).hint("The producer is only the file's own claim.").heading("Key/value metadata");
    let mut entries = Table::new("Key/value metadata", &[("Key", Bound), ("Bytes", Count), ("Value", Bound)]);
    for (index, entry) in metadata.entries().iter().enumerate() {
        let value = entry.value.as_deref();
        let mut row = entries.row();
        row.cell(text_or_bytes(&entry.key))
            .cell(value.map(<[u8]>::len))
            .cell(value.map_or(NOT_RECORDED.into(), text_or_bytes));
        row.link(Place::Entry(index));
    }
    if entries.rows == 0 {
        view.text(NOT_RECORDED)
    } else {
        view.table(entries)
    };
    view
}

pub fn entry_view(metadata: &Metadata, index: usize) -> Result<View> {
    let entry =
        metadata.entries().get(index).ok_or_else(|| InspectError::Invalid(format!("there is no entry {index}")))?;
    let mut view = View::default();
    view.heading(text_or_bytes(&entry.key));
    let Some(value) = &entry.value else {
        view.text(NOT_RECORDED);
        return Ok(view);
    };
    if entry.key == HINT_KEY.as_bytes() {
        match arrow_schema(value) {
            Ok(table) => view.table(table),
            Err(error) => view.push(Block::Failure(error)),
        };
        view.hint("This is a hint for Arrow readers. It never blocks a value here.");
    } else if let Some(tree) = json_tree(value) {
        view.push(Block::Tree(tree));
    }
    view.push(Block::Code(
        format!("Stored value, {}", units::counted(value.len() as u64, "byte")),
        text_or_bytes(value).into_owned(),
    ));
    Ok(view)
}

fn arrow_schema(encoded: &[u8]) -> Result<Table> {
    let schema = decode_hint(encoded)?;
    let mut table = Table::new(
        "Arrow schema",
        &[("Field", Plain), ("Arrow type", Plain), ("Nullable", Plain), ("Metadata", Plain)],
    );
    schema.fields().iter().for_each(|field| add_field(field, 0, &mut table));
    Ok(table.without_blank_columns_after(3))
}

fn add_field(field: &Field, depth: u8, table: &mut Table) {
    let (label, children) = match field.data_type() {
        DataType::Struct(fields) => ("Struct".to_owned(), &fields[..]),
        DataType::List(item) => ("List".to_owned(), std::slice::from_ref(item)),
        DataType::LargeList(item) => ("LargeList".to_owned(), std::slice::from_ref(item)),
        DataType::FixedSizeList(item, len) => (format!("FixedSizeList({len})"), std::slice::from_ref(item)),
        DataType::Map(entries, _) => ("Map".to_owned(), std::slice::from_ref(entries)),
        other => (other.to_string(), &[][..]),
    };
    let mut metadata: Vec<_> = field.metadata().iter().map(|(key, value)| format!("{key}={value}")).collect();
    metadata.sort();
    table.depths.push(depth);
    let metadata = (!metadata.is_empty()).then(|| metadata.join(", "));
    table.row().cell(field.name()).cell(label).cell(yes_no(field.is_nullable())).cell(metadata);
    children.iter().for_each(|child| add_field(child, depth + 1, table));
}
