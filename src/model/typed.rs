//! Quotes and lists, as people type them or paste them from SQL, Python, JSON and spreadsheets.

use std::borrow::Cow;

use super::units;

const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('{', '}')];
const LINE_BREAKS: [char; 3] = ['\n', '\r', '\t'];

/// The text inside a pair of quotes, where a doubled or escaped quote is one. Other text only loses stray spaces.
pub fn unquote(typed: &str) -> Cow<'_, str> {
    let text = typed.trim();
    let inside = |&(open, close): &(char, char)| Some((text.strip_prefix(open)?.strip_suffix(close)?, close));
    let Some((inner, quote)) = QUOTES.iter().find_map(inside) else { return text.into() };
    let mut unquoted = String::new();
    let mut chars = inner.chars().peekable();
    while let Some(next) = chars.next() {
        let is_escape = (next == quote || next == '\\') && chars.next_if_eq(&quote).is_some();
        unquoted.push(if is_escape { quote } else { next });
    }
    unquoted.into()
}

/// Text that [`unquote`] gives back as it is.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for next in text.chars() {
        // After a backslash, a doubled quote would be read as an escaped one.
        if next == '"' {
            quoted.push(if quoted.ends_with('\\') { '\\' } else { '"' });
        }
        quoted.push(next);
    }
    quoted + "\""
}

/// The items on one line, such that [`split_list`] gives the same values.
pub fn join_list(items: &[String], is_numeric: bool) -> String {
    let item = |item: &String| if is_numeric { item.clone() } else { quote(&unquote(item)) };
    items.iter().map(item).collect::<Vec<_>>().join(if is_numeric { "; " } else { ", " })
}

/// Splits a typed list into items, which keep their quotes. A list that could be meant in two ways gets a message.
///
/// Line breaks and tabs separate if there are any, and otherwise semicolons or commas.
/// Among numbers, `1,000, 2,000` is two, and `100,200` could be one.
pub fn split_list(typed: &str, is_numeric: bool) -> Result<Vec<String>, String> {
    if let Ok(items) = serde_json::from_str::<Vec<String>>(typed) {
        return Ok(items.iter().map(|item| quote(item)).collect());
    }
    let text = without_brackets(typed.trim()).trim().trim_end_matches([',', ';', ' ']);
    if text.contains(LINE_BREAKS) {
        // A list that is wrapped for reading still has its commas.
        let is_wrapped = text.lines().rev().skip(1).all(|line| line.trim_end().ends_with(',')) && text.contains('\n');
        if !is_wrapped {
            return split_at(text, &LINE_BREAKS);
        }
    }
    let [by_commas, by_semicolons] = [',', ';'].map(|separator| split_at(text, &[separator]));
    let splits = |items: &Result<Vec<String>, String>| items.as_ref().is_ok_and(|items| items.len() > 1);
    match (splits(&by_commas), splits(&by_semicolons)) {
        (true, true) if !is_numeric && by_commas != by_semicolons && !has_only_quoted_semicolons(&by_commas) => {
            Err("The list has commas and semicolons; put each value in quotes.".to_owned())
        }
        (true, true) if !is_numeric => by_commas,
        (_, true) => by_semicolons,
        _ if is_numeric => split_numbers(text, by_commas),
        _ => by_commas,
    }
}

fn has_only_quoted_semicolons(items: &Result<Vec<String>, String>) -> bool {
    items.iter().flatten().all(|item| !item.contains(';') || unquote(item) != *item)
}

fn split_numbers(text: &str, by_commas: Result<Vec<String>, String>) -> Result<Vec<String>, String> {
    let spaced: Vec<_> = text.split_whitespace().collect();
    let unsigned = text.trim_start_matches(['-', '+']);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let is_one_number = units::ungroup(whole).is_some() && fraction.bytes().all(|digit| digit.is_ascii_digit());
    // Nobody lists a number as `000`.
    let has_groups =
        text.split(',').skip(1).any(|part| part.len() == 3 && part.starts_with('0') && !part.contains('.'));
    if (is_one_number || (has_groups && spaced.len() == 1)) && text.contains([',', ' ']) {
        return Err(format!("“{text}” could be one number or several; put a comma and a space between numbers."));
    }
    let ends_item = |word: &&str| word.ends_with(',');
    let are_all_separated = spaced.iter().rev().skip(1).all(ends_item);
    match () {
        () if spaced.len() > 1 && (are_all_separated || !text.contains(',')) => {
            Ok(spaced.iter().map(|word| word.trim_end_matches(',').to_owned()).collect())
        }
        () if text.contains(", ") => Ok(text.split(", ").map(|item| item.trim().to_owned()).collect()),
        () => by_commas,
    }
}

/// `(a), (b)` keeps its brackets, since the first does not close at the end.
fn without_brackets(text: &str) -> &str {
    let inside = |&(open, close): &(char, char)| {
        let inner = text.strip_prefix(open)?.strip_suffix(close)?;
        let is_quoted = QUOTES.iter().any(|(quote, _)| inner.trim_start().starts_with(*quote));
        let closes_early = inner.find(close).is_some_and(|at| !inner[..at].contains(open));
        (is_quoted || !closes_early).then_some(inner)
    };
    BRACKETS.iter().find_map(inside).unwrap_or(text)
}

/// A quote protects separators only where it starts an item, so that `12" pipe` is plain text.
fn split_at(text: &str, separators: &[char]) -> Result<Vec<String>, String> {
    let (mut items, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(|next: char| next.is_whitespace() || separators.contains(&next));
        let Some(first) = rest.chars().next() else { return Ok(items) };
        let len = match QUOTES.iter().find(|(open, _)| *open == first) {
            Some(&(open, close)) => quoted_len(rest, open, close, separators).ok_or_else(|| {
                format!("The quote that starts “{rest}” is not closed; put that value in double quotes.")
            })?,
            None => rest.find(separators).unwrap_or(rest.len()),
        };
        items.push(rest[..len].trim().to_owned());
        rest = &rest[len..];
    }
}

/// The length of a quoted item. It ends at a quote that the end, a separator or the next item's quote follows.
fn quoted_len(text: &str, open: char, close: char, separators: &[char]) -> Option<usize> {
    let mut chars = text.char_indices().skip(1).peekable();
    let mut escaped_end = None;
    while let Some((at, next)) = chars.next() {
        if next != close || chars.next_if(|(_, next)| *next == close).is_some() {
            continue;
        }
        let end = at + close.len_utf8();
        let after = text[end..].trim_start_matches(' ');
        let ends_item = after.is_empty() || after.starts_with(separators) || after.starts_with(open);
        match (ends_item, text[..at].ends_with('\\')) {
            (true, false) => return Some(end),
            // A path may end with a backslash.
            (true, true) => escaped_end = escaped_end.or(Some(end)),
            _ => {}
        }
        if escaped_end.is_some() && after.trim_start_matches(separators).trim_start().starts_with(open) {
            break;
        }
    }
    escaped_end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grouped_number_is_never_split() {
        for typed in ["1,234.5", "-1,234.5", "+1,000", "1 234.5", "1,000,2,000"] {
            assert!(split_list(typed, true).is_err(), "{typed}");
        }
        assert_eq!(split_list("1,234.5, 2", true).unwrap(), ["1,234.5", "2"]);
    }

    fn values(typed: &str, is_numeric: bool) -> Vec<String> {
        let items = split_list(typed, is_numeric).unwrap_or_else(|why| panic!("{typed}: {why}"));
        items.iter().map(|item| unquote(item).into_owned()).collect()
    }

    #[test]
    fn lists_of_text_are_split_as_people_paste_them() {
        for (typed, expected) in [
            ("'Lee, Ann', 'Lee, Bo'", &["Lee, Ann", "Lee, Bo"][..]),
            ("['z1']", &["z1"]),
            ("12\" pipe, z1", &["12\" pipe", "z1"]),
            ("('O''Neil', 'a;b', '')", &["O'Neil", "a;b", ""]),
            (r#"['O\'Neil', "it's", 'C:\', 'x']"#, &["O'Neil", "it's", r"C:\", "x"]),
            (r#"["a\\b", "\u00e9 \"q\""]"#, &[r"a\b", "é \"q\""]),
            ("['a' 'b c']", &["a", "b c"]),
            ("{“a, b”, ‘c’}", &["a, b", "c"]),
            ("Lee, Ann\r\nLee, Bo\r\n", &["Lee, Ann", "Lee, Bo"]),
            ("(\n  'a',\n  'b'\n)", &["a", "b"]),
            ("a; b c", &["a", "b c"]),
            ("(a), (b)", &["(a)", "(b)"]),
            ("a, \"b; c, d\",", &["a", "b; c, d"]),
        ] {
            assert_eq!(values(typed, false), expected, "{typed}");
            assert_eq!(values(&join_list(&split_list(typed, false).unwrap(), false), false), expected, "{typed}");
        }
    }

    #[test]
    fn any_text_comes_back_from_its_quotes() {
        const LETTERS: [char; 4] = ['"', '\\', ' ', 'a'];
        for code in 1..1usize << 13 {
            let text: String = (0..code.ilog2() / 2).map(|place| LETTERS[code >> (2 * place) & 3]).collect();
            assert_eq!(unquote(&quote(&text)), text);
        }
    }

    #[test]
    fn lists_of_numbers_keep_their_thousands() {
        for typed in ["1,000, 2,000,", "1,000; 2,000", "[1,000, 2,000]", "1,000\n2,000", "1,000,\n2,000"] {
            assert_eq!(values(typed, true), ["1,000", "2,000"], "{typed}");
        }
        for typed in ["(1,2,3)", "[1 2 3]", "1\t2\t3", "'1','2','3'"] {
            assert_eq!(values(typed, true), ["1", "2", "3"], "{typed}");
        }
    }

    #[test]
    fn a_list_that_could_be_meant_in_two_ways_gets_a_message() {
        for (typed, is_numeric) in [("100,200", true), ("100 200", true), ("a, b; c", false), ("'tis, b", false)] {
            assert!(split_list(typed, is_numeric).is_err(), "{typed}");
        }
    }
}
