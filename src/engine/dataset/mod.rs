//! Many files as one dataset, and two files side by side.

mod compare;
mod compare_rows;
mod drift;
mod outline;
mod partitions;
mod view;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

pub use compare::compare;
pub use compare_rows::compare_rows;
use futures::StreamExt;
use outline::Outline;
use parquet::basic::Encoding;

use super::footer::Footer;
use super::{ParquetFile, Result, Source};
use crate::model::{InspectError, Reply};

/// Footers are read this many at a time.
const CONCURRENT_READS: usize = 8;

/// All that is kept of one file.
struct Part {
    /// Its position among the files that were chosen.
    position: usize,
    path: String,
    size: u64,
    facts: Result<Facts>,
}

struct Facts {
    rows: u64,
    groups: usize,
    writer: Option<String>,
    codecs: String,
    /// Shared by all parts with the same schema.
    outline: Rc<Outline>,
}

#[derive(Default)]
struct ColumnTotals {
    stored: u64,
    raw: u64,
    files: u64,
    codecs: BTreeSet<String>,
    encodings: BTreeSet<Encoding>,
}

#[derive(Default)]
pub struct Dataset {
    parts: Vec<Part>,
    outlines: std::collections::HashSet<Rc<Outline>>,
    columns: HashMap<String, ColumnTotals>,
}

/// A part that cannot be read is kept with its error, and stops nothing.
pub async fn add_parts(
    dataset: &RefCell<Dataset>,
    paths: Vec<(usize, String)>,
    sources: Vec<Box<dyn Source>>,
) -> Reply {
    let reads = paths
        .into_iter()
        .zip(sources)
        .map(async |((position, path), source)| (position, path, source.size(), Footer::read(source).await));
    let mut footers = futures::stream::iter(reads).buffered(CONCURRENT_READS);
    while let Some((position, path, size, footer)) = footers.next().await {
        let mut dataset = dataset.borrow_mut();
        let file = footer.and_then(|footer| ParquetFile::from_footer(&path, footer, 0));
        let facts =
            file.and_then(|file| file.problems().into_iter().next().map_or_else(|| Ok(dataset.summarize(&file)), Err));
        dataset.parts.push(Part { position, path, size, facts });
    }
    Reply::Done
}

impl Dataset {
    pub fn add_failed(&mut self, position: usize, path: String, size: u64, error: InspectError) {
        self.parts.push(Part { position, path, size, facts: Err(error) });
    }

    fn summarize(&mut self, file: &ParquetFile) -> Facts {
        let outline = Outline::of(&file.schema);
        for (path, leaf) in outline.leaves() {
            let (totals, [stored, raw]) =
                (self.columns.entry(path.to_owned()).or_default(), file.sizes(file.chunks_of(leaf)));
            (totals.stored, totals.raw) = (totals.stored.saturating_add(stored), totals.raw.saturating_add(raw));
            totals.files += 1;
            totals.codecs.extend(file.codecs(file.chunks_of(leaf)));
            totals.encodings.extend(file.chunks_of(leaf).flat_map(|id| file.chunk(id).encodings()));
        }
        let outline = self.outlines.get(&outline).cloned().unwrap_or_else(|| Rc::new(outline));
        self.outlines.insert(outline.clone());
        Facts {
            rows: file.rows(),
            groups: file.groups(),
            writer: file.created_by(),
            codecs: file.codecs(file.chunks()).join(", "),
            outline,
        }
    }

    fn readable(&self) -> impl Iterator<Item = (&Part, &Facts)> + Clone {
        self.parts.iter().filter_map(|part| Some((part, part.facts.as_ref().ok()?)))
    }
}
