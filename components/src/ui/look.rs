//! How a value or a name looks, in the grid and elsewhere.

use parquet_inspector::model::{Cell, Kind};

/// The class and the text for a value. With `is_data`, null and empty text are named.
pub fn cell_look(cell: Cell, text: String, is_data: bool) -> (&'static str, String) {
    match cell.kind() {
        Kind::Null if is_data => ("pqi-absent", "NULL".to_owned()),
        Kind::Text if is_data && text.is_empty() => ("pqi-absent", "Empty string".to_owned()),
        Kind::Bytes if text.is_empty() => ("pqi-absent", "Empty bytes".to_owned()),
        Kind::NotFinite => ("pqi-marker", text),
        Kind::Text if is_data && text.trim_matches(' ').len() != text.len() => ("pqi-spaced", visible(text)),
        _ => ("", visible(text)),
    }
}

/// Control characters as their pictures, so that they take no effect and can be seen.
pub fn visible(text: String) -> String {
    let is_control = |c: char| c < ' ';
    let picture = |c: char| if is_control(c) { char::from_u32(0x2400 + c as u32).unwrap_or(c) } else { c };
    if text.contains(is_control) { text.chars().map(picture).collect() } else { text }
}

/// A column's name, or words for the empty one.
pub fn named(name: &str) -> &str {
    if name.is_empty() { "(empty name)" } else { name }
}
