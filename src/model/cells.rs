//! Spelled values, packed so that a column crosses to the page as two byte buffers.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::append::{append, has_any};
use super::escape::{JSON_ESCAPES, escape_bytes};
use super::{spell_bytes, units};

/// How a value is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// A missing value.
    Null,
    /// `true` or `false`.
    Bool,
    /// A number that JSON can hold exactly.
    Number,
    /// A 64-bit integer or a decimal: a number that JSON holds as text.
    Digits,
    /// `[NaN]`, `[+Infinity]` or `[-Infinity]`.
    NotFinite,
    /// Text, or a date, UUID or geometry spelled as text.
    Text,
    /// Bytes, kept as they are until they are shown.
    Bytes,
    /// Values in order.
    List,
    /// Keys, each followed by its value.
    Object,
    /// In place of a value that is too large to hold: its size, and how it starts. See [`Cell::start`].
    Start,
}

const KINDS: [Kind; 10] = {
    use Kind::*;
    [Null, Bool, Number, Digits, NotFinite, Text, Bytes, List, Object, Start]
};
/// In place of a one-byte length: four bytes of length follow.
const LONG: u8 = u8::MAX;
/// A value of more bytes than this is large.
const LARGE: usize = 512;
/// How many characters of a large value make its start, which is as many as a cell shows.
const START_CHARS: usize = 160;
const AFTER_SIZE: &str = " · ";

/// A column of values. Each is a kind, a length and a payload; containers hold more of the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cells {
    #[serde(with = "serde_bytes")]
    tape: Vec<u8>,
    /// Where each top-level value starts, as little-endian `u32`s.
    #[serde(with = "serde_bytes")]
    starts: Vec<u8>,
    has_starts: bool,
    #[serde(skip)]
    depth: u32,
}

impl Cells {
    /// The number of values.
    pub fn len(&self) -> usize {
        self.starts.len() / 4
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.starts.is_empty()
    }

    /// Whether every value is whole, and none is a [`Kind::Start`].
    pub fn are_whole(&self) -> bool {
        !self.has_starts
    }

    /// The bytes held.
    pub fn size(&self) -> usize {
        self.tape.len() + self.starts.len()
    }

    /// The value at `index`, or null past the end.
    #[inline]
    pub fn get(&self, index: usize) -> Cell<'_> {
        let start = self.starts.as_chunks().0.get(index).map(|start| u32::from_le_bytes(*start));
        let cell = start.and_then(|start| Cell::split(self.tape.get(start as usize..)?));
        cell.map_or(Cell::NULL, |(cell, _)| cell)
    }

    /// The values in order.
    pub fn iter(&self) -> impl Iterator<Item = Cell<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Removes all values and keeps the memory.
    pub fn clear(&mut self) {
        self.tape.clear();
        self.starts.clear();
        self.has_starts = false;
        self.depth = 0;
    }

    /// Adds a value. The payload of all kinds but [`Kind::Bytes`] is its UTF-8 spelling.
    pub fn push(&mut self, kind: Kind, payload: &[u8]) {
        self.push_inline(kind, payload);
    }

    /// As [`Self::push`], for the loops where a call would take as long.
    #[inline(always)]
    pub(crate) fn push_inline(&mut self, kind: Kind, payload: &[u8]) {
        self.begin(kind);
        match u8::try_from(payload.len()) {
            Ok(len) if len != LONG => self.tape.push(len),
            _ => {
                self.tape.push(LONG);
                self.tape.extend((payload.len() as u32).to_le_bytes());
            }
        }
        append(&mut self.tape, payload);
    }

    /// As [`Self::push`], for a payload that `write` appends. It is quickest for a short one.
    #[cfg(any(feature = "engine", test))]
    #[inline(always)]
    pub(crate) fn push_written(&mut self, kind: Kind, write: impl FnOnce(&mut Vec<u8>)) {
        self.begin(kind);
        self.tape.push(LONG);
        let start = self.tape.len();
        write(&mut self.tape);
        match self.tape.len() - start {
            len if len < LONG.into() => self.tape[start - 1] = len as u8,
            len => drop(self.tape.splice(start..start, (len as u32).to_le_bytes())),
        }
    }

    /// Adds a missing value.
    pub fn push_null(&mut self) {
        self.push(Kind::Null, &[]);
    }

    /// Adds text, or an object's key.
    pub fn push_text(&mut self, text: &str) {
        self.push(Kind::Text, text.as_bytes());
    }

    /// Adds a copy of another value.
    pub fn push_cell(&mut self, cell: Cell) {
        self.push(cell.kind, cell.payload);
    }

    /// Adds a copy of a small value, or the start of a large one.
    pub fn push_start(&mut self, cell: Cell) {
        if cell.payload.len() <= LARGE || cell.kind == Kind::Start {
            return self.push_cell(cell);
        }
        let size = match cell.kind {
            Kind::List => units::counted(cell.items().count() as u64, "item"),
            _ => units::bytes(cell.scalar_bytes()),
        };
        self.push(Kind::Start, [&size, AFTER_SIZE, &cell.brief(START_CHARS)].concat().as_bytes());
    }

    /// Adds a list or an object whose content is whatever `fill` pushes.
    pub fn nest<T>(&mut self, kind: Kind, fill: impl FnOnce(&mut Self) -> T) -> T {
        self.begin(kind);
        self.tape.extend([LONG, 0, 0, 0, 0]);
        let start = self.tape.len();
        self.depth += 1;
        let filled = fill(self);
        self.depth -= 1;
        let len = (self.tape.len() - start) as u32;
        self.tape[start - 4..start].copy_from_slice(&len.to_le_bytes());
        filled
    }

    /// Has the last value share the bytes of the one before, if they are equal.
    pub(super) fn share_repeat(&mut self) {
        let [.., before, last] = self.starts.as_chunks_mut::<4>().0 else { return };
        let [from, to] = [*before, *last].map(|start| u32::from_le_bytes(start) as usize);
        if self.tape[from..to] == self.tape[to..] {
            self.tape.truncate(to);
            *last = *before;
        }
    }

    #[inline(always)]
    fn begin(&mut self, kind: Kind) {
        if self.depth == 0 {
            append(&mut self.starts, &(self.tape.len() as u32).to_le_bytes());
        }
        self.has_starts |= kind == Kind::Start;
        self.tape.push(kind as u8);
    }
}

/// One value. Two are equal when they have the same kind and spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell<'a> {
    kind: Kind,
    payload: &'a [u8],
}

impl<'a> Cell<'a> {
    /// A missing value.
    pub const NULL: Self = Self { kind: Kind::Null, payload: &[] };

    #[inline(always)]
    fn split(tape: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let ([kind, len], rest) = tape.split_first_chunk()?;
        let (len, rest) = match *len {
            LONG => rest.split_first_chunk().map(|(len, rest)| (u32::from_le_bytes(*len), rest))?,
            len => (len.into(), rest),
        };
        let (payload, rest) = rest.split_at_checked(len as usize)?;
        Some((Self { kind: *KINDS.get(usize::from(*kind))?, payload }, rest))
    }

    /// How the value is spelled.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// Whether the value is missing.
    pub fn is_null(self) -> bool {
        self.kind == Kind::Null
    }

    /// Whether the value is a finite number of any width.
    pub fn is_number(self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Digits)
    }

    /// Whether the value is a list or an object.
    pub fn is_nested(self) -> bool {
        matches!(self.kind, Kind::List | Kind::Object)
    }

    /// The bytes of [`Kind::Bytes`], or the UTF-8 of another scalar.
    pub fn bytes(self) -> &'a [u8] {
        self.payload
    }

    /// A number of any width as the nearest double, NaN and the infinities too.
    pub fn as_f64(self) -> Option<f64> {
        match self.kind {
            Kind::Number | Kind::Digits | Kind::NotFinite => self.spelling().trim_matches(['[', ']']).parse().ok(),
            _ => None,
        }
    }

    /// A whole number, exactly. `None` for one that is spelled with a point or an exponent.
    pub fn as_i128(self) -> Option<i128> {
        self.spelling().parse().ok().filter(|_| self.is_number())
    }

    /// A boolean.
    pub fn as_bool(self) -> Option<bool> {
        (self.kind == Kind::Bool).then(|| self.payload == b"true")
    }

    /// Of a [`Kind::Start`]: the value's size in words, and the start of its text.
    pub fn start(self) -> Option<(&'a str, &'a str)> {
        (self.kind == Kind::Start).then(|| self.spelling().split_once(AFTER_SIZE))?
    }

    /// The bytes of the value, or of all that it holds.
    fn scalar_bytes(self) -> u64 {
        match self.kind {
            Kind::List => self.items().map(Self::scalar_bytes).sum(),
            Kind::Object => self.entries().map(|(_, value)| value.scalar_bytes()).sum(),
            _ => self.payload.len() as u64,
        }
    }

    /// The items of a list.
    pub fn items(self) -> impl Iterator<Item = Cell<'a>> {
        let mut rest = if self.is_nested() { self.payload } else { &[] };
        std::iter::from_fn(move || {
            let item;
            (item, rest) = Self::split(rest)?;
            Some(item)
        })
    }

    /// The keys and values of an object.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, Cell<'a>)> {
        let mut items = self.items();
        std::iter::from_fn(move || Some((items.next()?.spelling(), items.next()?)))
    }

    fn spelling(self) -> &'a str {
        str::from_utf8(self.payload).unwrap_or_default()
    }

    /// The whole value as text: empty for null, and JSON for lists and objects.
    pub fn text(self) -> Cow<'a, str> {
        match self.kind {
            Kind::Bytes => spell_bytes(self.payload).into(),
            Kind::List | Kind::Object => self.json().into(),
            _ => self.spelling().into(),
        }
    }

    /// The start of [`Self::text`], at a cost that does not grow with the value.
    pub fn brief(self, limit: usize) -> String {
        let mut text = Vec::new();
        match self.kind {
            Kind::List | Kind::Object => self.write_json_within(&mut text, limit),
            _ => text.extend(self.cut(limit).text().bytes()),
        }
        let text = String::from_utf8_lossy(&text);
        match text.char_indices().nth(limit) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.into_owned(),
        }
    }

    /// Keeps more than `chars` characters of a scalar, and few more.
    fn cut(self, chars: usize) -> Self {
        let mut end = chars.saturating_add(2).saturating_mul(4).min(self.payload.len());
        while self.kind != Kind::Bytes && self.payload.get(end).is_some_and(|byte| byte & 0xC0 == 0x80) {
            end -= 1;
        }
        Self { payload: &self.payload[..end], ..self }
    }

    /// The value as JSON.
    pub fn json(self) -> String {
        let mut json = Vec::new();
        self.write_json(&mut json);
        String::from_utf8(json).unwrap_or_default()
    }

    /// Appends the value as JSON.
    pub fn write_json(self, out: &mut Vec<u8>) {
        self.write_json_within(out, usize::MAX);
    }

    fn write_json_within(self, out: &mut Vec<u8>, chars: usize) {
        match self.kind {
            Kind::Null => append(out, b"null"),
            Kind::Bool | Kind::Number => append(out, self.payload),
            Kind::List | Kind::Object => {
                let [open, close] = if self.kind == Kind::List { *b"[]" } else { *b"{}" };
                out.push(open);
                for (index, item) in self.items().enumerate() {
                    if out.len() / 4 > chars {
                        return;
                    }
                    if index > 0 {
                        out.push(if self.kind == Kind::Object && index % 2 == 1 { b':' } else { b',' });
                    }
                    item.write_json_within(out, chars);
                }
                out.push(close);
            }
            Kind::Bytes => {
                out.push(b'"');
                escape_bytes(self.cut(chars).payload, &JSON_ESCAPES, out);
                out.push(b'"');
            }
            _ if self.payload.len() <= chars && needs_no_escape(self.payload) => {
                out.push(b'"');
                append(out, self.payload);
                out.push(b'"');
            }
            _ => write_json_text(out, self.cut(chars).spelling()),
        }
    }
}

/// One value that owns its bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnedCell {
    kind: Kind,
    #[serde(with = "serde_bytes")]
    payload: Vec<u8>,
}

impl OwnedCell {
    /// The value.
    pub fn cell(&self) -> Cell<'_> {
        Cell { kind: self.kind, payload: &self.payload }
    }
}

impl From<Cell<'_>> for OwnedCell {
    fn from(cell: Cell) -> Self {
        Self { kind: cell.kind, payload: cell.payload.to_vec() }
    }
}

/// Most text is plain, and is quicker copied than written.
fn needs_no_escape(text: &[u8]) -> bool {
    !has_any(text, |byte| !matches!(byte, b' '..=b'~') | (byte == b'"') | (byte == b'\\'))
}

pub(super) fn write_json_text(out: &mut Vec<u8>, text: &str) {
    serde_json::to_writer(out, text).expect("a vector takes every write");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_can_be_had_as_numbers_and_text_cannot() {
        let cell = |kind, text: &'static str| Cell { kind, payload: text.as_bytes() };

        assert_eq!(cell(Kind::Digits, "18446744073709551615").as_i128(), Some(u64::MAX.into()));
        assert_eq!(cell(Kind::Digits, "-1.50").as_f64(), Some(-1.5));
        assert_eq!(cell(Kind::Digits, "-1.50").as_i128(), None);
        assert_eq!(cell(Kind::NotFinite, "[-Infinity]").as_f64(), Some(f64::NEG_INFINITY));
        assert!(cell(Kind::NotFinite, "[NaN]").as_f64().is_some_and(f64::is_nan));
        assert_eq!(cell(Kind::Bool, "false").as_bool(), Some(false));
        assert_eq!((cell(Kind::Text, "7").as_f64(), cell(Kind::Text, "7").as_i128()), (None, None));
    }

    #[test]
    fn nested_values_keep_their_shape() {
        let mut cells = Cells::default();
        cells.nest(Kind::Object, |cells| {
            cells.push_text("a\"");
            cells.nest(Kind::List, |cells| {
                cells.push(Kind::Digits, b"9007199254740993");
                cells.push_null();
                cells.push(Kind::Bytes, b"\\\xff");
            });
        });
        cells.push_written(Kind::Text, |text| text.extend("é".repeat(255).bytes()));

        assert_eq!(cells.len(), 2);
        assert_eq!(cells.get(0).json(), r#"{"a\"":["9007199254740993",null,"\\x5C\\xFF"]}"#);
        assert_eq!(cells.get(0).brief(8), r#"{"a\"":[…"#);
        assert_eq!(cells.get(1).brief(3), "ééé…");
        assert_eq!(cells.get(1).brief(255), "é".repeat(255));
    }
}
