//! Writes the report as it is made, so that neither its size nor that of one value costs memory.

use std::io::{self, Write};

use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{Cells, IntoCell, append};

/// Text is handed on in pieces of about this size.
const PIECE: usize = 256 << 10;

/// JSON text on its way to a task.
pub struct Json<'a> {
    task: &'a dyn Task,
    unsent: Vec<u8>,
    /// Whether the next member or item is the first of its container, and so needs no comma.
    is_first: bool,
    value: Cells,
    /// After a failure, nothing more is sent.
    outcome: Result<()>,
}

impl<'a> Json<'a> {
    /// Starts the outermost object.
    pub fn new(task: &'a dyn Task) -> Self {
        Self { task, unsent: b"{".into(), is_first: true, value: Cells::default(), outcome: Ok(()) }
    }

    /// Keys are the schema's own, and so need no escapes.
    pub fn put(&mut self, key: &'static str, value: impl IntoCell) -> &mut Self {
        self.key(key).value(value)
    }

    /// For a key from the file.
    pub fn put_named(&mut self, key: &str, value: impl IntoCell) {
        self.separate().text(key);
        self.unsent.push(b':');
        self.value(value);
    }

    /// For text of any length, which is never copied whole.
    pub fn put_text(&mut self, key: &'static str, text: Option<&str>) -> &mut Self {
        self.key(key);
        match text {
            Some(text) => self.text(text),
            None => self.unsent.extend(b"null"),
        }
        self
    }

    pub fn object(&mut self, key: &'static str, fill: impl FnOnce(&mut Self)) {
        self.key(key).nest(*b"{}", fill);
    }

    pub fn list(&mut self, key: &'static str, items: impl IntoIterator<Item = impl IntoCell>) -> &mut Self {
        self.key(key).nest(*b"[]", |list| items.into_iter().for_each(|item| _ = list.separate().value(item)))
    }

    pub fn objects<T>(&mut self, key: &'static str, items: &[T], fill: impl Fn(&mut Self, &T)) {
        let add = |list: &mut Self, item| _ = list.separate().nest(*b"{}", |object| fill(object, item));
        self.key(key).nest(*b"[]", |list| items.iter().for_each(|item| add(list, item)));
    }

    fn separate(&mut self) -> &mut Self {
        if !std::mem::take(&mut self.is_first) {
            self.unsent.push(b',');
        }
        self
    }

    fn key(&mut self, key: &str) -> &mut Self {
        self.separate().unsent.push(b'"');
        append(&mut self.unsent, key.as_bytes());
        append(&mut self.unsent, b"\":");
        self
    }

    fn value(&mut self, value: impl IntoCell) -> &mut Self {
        self.value.clear();
        value.push_to(&mut self.value);
        self.value.get(0).write_json(&mut self.unsent);
        self
    }

    fn text(&mut self, text: &str) {
        serde_json::to_writer(self, text).expect("a failure to send is kept for later");
    }

    fn nest(&mut self, [open, close]: [u8; 2], fill: impl FnOnce(&mut Self)) -> &mut Self {
        self.unsent.push(open);
        self.is_first = true;
        fill(self);
        self.is_first = false;
        self.unsent.push(close);
        self
    }

    fn send_at(&mut self, least: usize) {
        if self.unsent.len() >= least {
            if self.outcome.is_ok() {
                self.outcome = self.task.write(&self.unsent);
            }
            self.unsent.clear();
        }
    }
}

impl Write for Json<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE)];
        self.unsent.extend_from_slice(piece);
        self.send_at(PIECE);
        Ok(piece.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// What every record has.
#[derive(Default)]
pub struct Record {
    pub kind: &'static str,
    /// With the kind, this makes the id.
    pub position: String,
    pub path: Vec<String>,
    pub parent: Option<String>,
    pub depth: usize,
    pub text: String,
    pub is_inferred: bool,
    pub warnings: Vec<String>,
}

/// The report's `content`, which is its last member.
pub struct RecordList<'a> {
    json: Json<'a>,
    source_file: &'a str,
    order: u64,
}

impl<'a> RecordList<'a> {
    pub fn begin(mut json: Json<'a>, source_file: &'a str) -> Self {
        json.key("content").unsent.push(b'[');
        json.is_first = true;
        Self { json, source_file, order: 0 }
    }

    pub fn add(&mut self, record: Record, attributes: impl FnOnce(&mut Json)) -> Result<()> {
        let id = [record.kind, ":", &record.position].concat();
        self.order += 1;
        self.json.separate().unsent.push(b'\n');
        self.json.nest(*b"{}", |object| {
            object.put("id", &id).put("type", record.kind).put("order", self.order);
            object.list("path", record.path).put("parent_id", record.parent).put("depth", record.depth);
            object.object("source_ref", |source| {
                _ = source.put("record_id", &id).put("record_type", record.kind).put("source_file", self.source_file)
            });
            object.put("is_inferred", record.is_inferred).list("warnings", record.warnings).put("text", record.text);
            object.object("attributes", attributes);
        });
        self.json.send_at(PIECE);
        self.json.outcome.clone()
    }

    pub fn end(mut self) -> Result<()> {
        self.json.unsent.extend(b"\n]}\n");
        self.json.send_at(0);
        self.json.outcome
    }
}
