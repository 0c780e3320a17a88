//! JSON text as cells.

use serde_json::value::RawValue;

use super::{Cells, Kind};

/// Each level takes some of the stack.
const MAX_NESTING: usize = 250;

/// An object or array as a tree. Numbers keep the digits that were written.
pub fn json_tree(json: &[u8]) -> Option<Cells> {
    let raw: &RawValue = serde_json::from_slice(json).ok()?;
    let mut cells = Cells::default();
    push_json(raw.get(), 0, &mut cells).filter(|()| cells.get(0).is_nested()).map(|()| cells)
}

fn push_json(json: &str, depth: usize, cells: &mut Cells) -> Option<()> {
    match json.as_bytes().first().filter(|_| depth <= MAX_NESTING)? {
        b'{' => {
            let members: indexmap::IndexMap<String, &RawValue> = serde_json::from_str(json).ok()?;
            cells.nest(Kind::Object, |cells| {
                members.iter().try_for_each(|(key, value)| {
                    cells.push_text(key);
                    push_json(value.get(), depth + 1, cells)
                })
            })?;
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            cells
                .nest(Kind::List, |cells| items.iter().try_for_each(|item| push_json(item.get(), depth + 1, cells)))?;
        }
        b'"' => cells.push_text(&serde_json::from_str::<String>(json).ok()?),
        b'n' => cells.push_null(),
        b't' | b'f' => cells.push(Kind::Bool, json.as_bytes()),
        _ => cells.push(Kind::Number, json.as_bytes()),
    }
    Some(())
}
