//! How a value or a name looks, in the grid and elsewhere.

use parquet_inspector::model::{Cell, Kind};

/// The class and the text for a value. With `is_data`, null and empty text are named.
pub fn cell_look(cell: Cell, text: String, is_data: bool) -> (&'static str, String) {
    match cell.kind() {
        Kind::Null if is_data => ("pqi-absent", "NULL".to_owned()),
        Kind::Text if is_data && text.is_empty() => ("pqi-absent", "Empty string".to_owned()),
        Kind::Bytes if text.is_empty() => ("pqi-absent", "Empty bytes".to_owned()),
        Kind::NotFinite => ("pqi-marker", text),
        Kind::Text if is_data && text.trim().len() != text.len() => ("", with_outer_spaces(&visible(text))),
        _ => ("", visible(text)),
    }
}

fn with_outer_spaces(text: &str) -> String {
    let inner = text.trim();
    let before = text.len() - text.trim_start().len();
    let marks = |spaces: &str| "␣".repeat(spaces.chars().count());
    [&marks(&text[..before]), inner, &marks(&text[before + inner.len()..])].concat()
}

/// Those that take no room, or turn the text around. Joiners are left alone, since scripts and emoji need them.
fn is_unseen(letter: char) -> bool {
    letter.is_control()
        || matches!(letter, '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

fn push_visible(letter: char, shown: &mut String) {
    const CONTROL_PICTURES: u32 = 0x2400;
    match letter {
        ..' ' => shown.extend(char::from_u32(CONTROL_PICTURES + letter as u32)),
        _ if is_unseen(letter) => shown.push_str(&format!("‹U+{:04X}›", letter as u32)),
        _ => shown.push(letter),
    }
}

/// Control characters and direction overrides as marks, so that they take no effect and can be seen.
pub fn visible(text: String) -> String {
    if !text.contains(is_unseen) {
        return text;
    }
    let mut shown = String::new();
    text.chars().for_each(|letter| push_visible(letter, &mut shown));
    shown
}

/// As [`visible`], for text that keeps its lines and tabs.
pub fn visible_in_lines(text: &str) -> String {
    let mut shown = String::new();
    for letter in text.chars() {
        if matches!(letter, '\n' | '\t') { shown.push(letter) } else { push_visible(letter, &mut shown) }
    }
    shown
}

/// A column's name, or words for the empty one.
pub fn named(name: &str) -> &str {
    if name.is_empty() { "(empty name)" } else { name }
}
