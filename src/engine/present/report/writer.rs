//! Writes the report a record at a time, so that its size costs no memory.

use crate::engine::Result;
use crate::engine::io::Task;
use crate::model::{Cell, Cells, IntoCell, Kind};

/// The members of a JSON object, in the order given.
pub struct Object<'a>(&'a mut Cells);

impl Object<'_> {
    pub fn build(cells: &mut Cells, fill: impl FnOnce(&mut Object)) {
        cells.nest(Kind::Object, |cells| fill(&mut Object(cells)));
    }

    pub fn put(&mut self, key: &str, value: impl IntoCell) -> &mut Self {
        self.0.push_text(key);
        value.push_to(self.0);
        self
    }

    pub fn object(&mut self, key: &str, fill: impl FnOnce(&mut Object)) {
        self.0.push_text(key);
        Self::build(self.0, fill);
    }

    pub fn list(&mut self, key: &str, items: impl IntoIterator<Item = impl IntoCell>) -> &mut Self {
        self.0.push_text(key);
        self.0.nest(Kind::List, |cells| items.into_iter().for_each(|item| item.push_to(cells)));
        self
    }

    pub fn objects<T>(&mut self, key: &str, items: &[T], fill: impl Fn(&mut Object, &T)) {
        self.0.push_text(key);
        self.0.nest(Kind::List, |cells| items.iter().for_each(|item| Self::build(cells, |object| fill(object, item))));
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

pub struct RecordList<'a> {
    task: &'a dyn Task,
    source_file: &'a str,
    order: u64,
    cells: Cells,
    json: Vec<u8>,
}

impl<'a> RecordList<'a> {
    /// `head` is the report without its `content`.
    pub fn begin(head: Cell, source_file: &'a str, task: &'a dyn Task) -> Self {
        let mut json = Vec::new();
        head.write_json(&mut json);
        json.pop();
        json.extend(b",\"content\":[");
        Self { task, source_file, order: 0, cells: Cells::default(), json }
    }

    pub fn add(&mut self, record: Record, attributes: impl FnOnce(&mut Object)) -> Result<()> {
        let id = format!("{}:{}", record.kind, record.position);
        self.order += 1;
        self.cells.clear();
        Object::build(&mut self.cells, |object| {
            object.put("id", &id).put("type", record.kind).put("order", self.order).list("path", record.path);
            object.put("parent_id", record.parent).put("depth", record.depth);
            object.object("source_ref", |source| {
                _ = source.put("record_id", &id).put("record_type", record.kind).put("source_file", self.source_file)
            });
            object.put("is_inferred", record.is_inferred).list("warnings", record.warnings).put("text", record.text);
            object.object("attributes", attributes);
        });
        self.json.extend(if self.order == 1 { &b"\n"[..] } else { b",\n" });
        self.cells.get(0).write_json(&mut self.json);
        if self.json.len() > 256 << 10 {
            self.task.write(&self.json)?;
            self.json.clear();
        }
        Ok(())
    }

    pub fn end(mut self) -> Result<()> {
        self.json.extend(b"\n]}\n");
        self.task.write(&self.json)
    }
}
