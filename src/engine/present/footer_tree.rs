//! The footer as raw Thrift, a level at a time. It needs nothing from arrow-rs, so it shows what that refuses.

use crate::engine::format::thrift::{Reader, TType, Value};
use crate::engine::format::{Footer, idl, thrift};
use crate::model::{FooterNode, FooterPosition, View, spell_bytes, units};

const ITEMS_AT_ONCE: usize = 100;
const SHOWN_BYTES: usize = 200;

fn enum_name(type_name: &str, number: i64) -> Option<String> {
    use parquet::basic::{CompressionCodec, ConvertedType, Encoding, PageType, Repetition, Type};
    macro_rules! name_in {
        ($type:ty) => {
            <$type>::VARIANTS.iter().find(|variant| **variant as i64 == number).map(ToString::to_string)
        };
    }
    match type_name {
        "Type" => name_in!(Type),
        "Repetition" => name_in!(Repetition),
        "ConvertedType" => name_in!(ConvertedType),
        "Encoding" => name_in!(Encoding),
        "Codec" => name_in!(CompressionCodec),
        "PageType" => name_in!(PageType),
        _ => None,
    }
}

pub fn footer_view(footer: &Footer) -> View {
    let mut view = View::default();
    view.facts([
        ("Opening marker", spell_bytes(footer.opening_marker())),
        ("Closing marker", spell_bytes(footer.closing_marker())),
        ("Footer length", units::counted(footer.stored_len(), "byte")),
        ("Footer offset", units::count(footer.start())),
    ]);
    if footer.keys().is_some() {
        view.hint("This is the footer as the keys open it, so its offsets are not those in the file.");
    }
    view
}

/// The children of a node, or of the root. Where decoding fails, the last one says so.
pub fn footer_nodes(footer: &Footer, position: Option<FooterPosition>) -> Vec<FooterNode> {
    let at = position.unwrap_or(FooterPosition { offset: 0, type_name: "FileMetaData".to_owned(), first_item: None });
    let mut nodes = Vec::new();
    let read = thrift::with_reader(footer.bytes().get(at.offset..).unwrap_or_default(), |reader| {
        let Some(first) = at.first_item else {
            return reader.fields(|reader, id, kind| {
                let field = idl::field(&at.type_name, id);
                let (name, type_name) = field.map_or(("(unknown)", ""), |field| (field.name, field.type_name));
                add_node(reader, at.offset, format!("{id}: {name}"), kind, type_name, &mut nodes)
                    .map(|()| nodes.len() < 10 * ITEMS_AT_ONCE)
            });
        };
        let (kind, len) = reader.list()?;
        let end = len.min(first.saturating_add(ITEMS_AT_ONCE));
        for index in 0..end {
            if index < first {
                reader.skip(kind)
            } else {
                add_node(reader, at.offset, format!("[{index}]"), kind, &at.type_name, &mut nodes)
            }?;
        }
        if end < len {
            let children = Some(FooterPosition { first_item: Some(end), ..at.clone() });
            nodes.push(FooterNode {
                label: format!("[{end}…]"),
                value: units::counted((len - end) as u64, "more item"),
                children,
            });
        }
        Ok(())
    });
    nodes.extend(read.err().map(|error| FooterNode {
        label: "Decoding stops here".to_owned(),
        value: thrift::describe(&error),
        children: None,
    }));
    nodes
}

/// A container is listed before it is skipped, so that a fault inside it can be followed down.
fn add_node(
    reader: &mut Reader,
    base: usize,
    label: String,
    kind: TType,
    type_name: &str,
    nodes: &mut Vec<FooterNode>,
) -> thrift::Result<()> {
    let offset = base + reader.position();
    let children = |first_item| Some(FooterPosition { offset, type_name: type_name.to_owned(), first_item });
    match kind {
        TType::Struct => {
            nodes.push(FooterNode {
                label,
                value: if type_name.is_empty() { "struct" } else { type_name }.to_owned(),
                children: children(None),
            });
            reader.skip(kind)
        }
        TType::List => {
            let (item, len) = reader.list()?;
            nodes.push(FooterNode {
                label,
                value: units::counted(len as u64, "item"),
                children: children(Some(0)).filter(|_| len > 0),
            });
            (0..len).try_for_each(|_| reader.skip(item))
        }
        _ => {
            let value = match reader.value(kind)? {
                Value::Bool(flag) => flag.to_string(),
                Value::Int(number) => {
                    enum_name(type_name, number).map_or(number.to_string(), |name| format!("{name} ({number})"))
                }
                Value::Double(number) => number.to_string(),
                Value::Bytes(bytes) => {
                    let shown = &bytes[..bytes.len().min(SHOWN_BYTES)];
                    let text = str::from_utf8(shown)
                        .ok()
                        .filter(|text| !text.contains(char::is_control))
                        .map_or_else(|| spell_bytes(shown), str::to_owned);
                    if shown.len() < bytes.len() {
                        format!("\"{text}…\" ({} bytes)", units::count(bytes.len() as u64))
                    } else {
                        format!("\"{text}\"")
                    }
                }
                _ => format!("a {kind}"),
            };
            nodes.push(FooterNode { label, value, children: None });
            Ok(())
        }
    }
}
