//! What the footers of many files add up to.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use futures::StreamExt;
use parquet::basic::Encoding;

use super::inventory::Inventory;
use super::outline::Outline;
use super::shelf::CONCURRENT_READS;
use crate::engine::Result;
use crate::engine::format::{Footer, Metadata, Sizes};
use crate::engine::io::{Input, Source};
use crate::model::ask::PartName;
use crate::model::dataset::is_other_kind;

/// Footers are read this many at a time.
const SMALL_FILE: u64 = 4 << 20;
const MANY_FILES: usize = 20;

/// All that is kept of one file.
pub struct DatasetPart {
    pub name: PartName,
    pub size: u64,
    pub facts: Result<PartFacts>,
}

pub struct PartFacts {
    /// Without those that a table has deleted.
    pub rows: u64,
    pub groups: usize,
    pub writer: Option<String>,
    pub codecs: Vec<String>,
    /// Shared by all parts with the same schema.
    pub outline: Rc<Outline>,
}

#[derive(Default)]
pub struct ColumnTotals {
    pub stored: u64,
    pub raw: u64,
    pub files: u64,
    pub codecs: BTreeSet<String>,
    pub encodings: BTreeSet<Encoding>,
}

/// The files that are smaller than `limit`.
pub struct SmallFiles {
    pub limit: u64,
    pub files: u64,
    pub bytes: u64,
}

pub struct Dataset {
    pub inventory: Inventory,
    parts: Vec<DatasetPart>,
    outlines: HashSet<Rc<Outline>>,
    columns: HashMap<String, ColumnTotals>,
    /// How many files turned out not to be meant as Parquet.
    pub other_files: u64,
}

/// A part that cannot be read is kept with its error, and stops nothing.
pub async fn add_parts(dataset: &RefCell<Dataset>, names: Vec<PartName>, sources: Vec<Box<dyn Source>>) {
    let reads = names.into_iter().zip(sources).map(async |(name, source)| {
        let input = Input::new(source);
        (name, input.size(), Footer::read(&input).await)
    });
    let mut footers = futures::stream::iter(reads).buffered(CONCURRENT_READS);
    while let Some((name, size, footer)) = footers.next().await {
        let metadata = footer.and_then(|footer| Metadata::parse(&name.path, footer));
        dataset.borrow_mut().add(name, size, metadata);
    }
}

impl Dataset {
    pub fn new(inventory: Inventory) -> Self {
        Self { inventory, parts: Vec::new(), outlines: HashSet::new(), columns: HashMap::new(), other_files: 0 }
    }

    pub fn add(&mut self, name: PartName, size: u64, metadata: Result<Metadata>) {
        let facts = metadata.and_then(|metadata| match metadata.problems().into_iter().next() {
            Some(problem) => Err(problem),
            None => Ok(self.summarize(&metadata)),
        });
        let live_rows = self.inventory.live_rows(name.position);
        match facts {
            Err(error) if live_rows.is_none() && is_other_kind(&name.path, &error) => self.other_files += 1,
            facts => {
                let facts = facts.map(|facts| PartFacts { rows: live_rows.unwrap_or(facts.rows), ..facts });
                self.parts.push(DatasetPart { name, size, facts });
            }
        }
    }

    fn summarize(&mut self, metadata: &Metadata) -> PartFacts {
        let outline = Outline::of(metadata.schema());
        for (path, leaf) in outline.leaves() {
            let Sizes { stored, raw } = metadata.sizes(metadata.chunks_of(leaf));
            let totals = self.columns.entry(path.to_owned()).or_default();
            totals.stored = totals.stored.saturating_add(stored);
            totals.raw = totals.raw.saturating_add(raw);
            totals.files += 1;
            totals.codecs.extend(metadata.codecs(metadata.chunks_of(leaf)));
            totals.encodings.extend(metadata.chunks_of(leaf).flat_map(|id| metadata.chunk(id).encodings()));
        }
        let outline = self.outlines.get(&outline).cloned().unwrap_or_else(|| Rc::new(outline));
        self.outlines.insert(outline.clone());
        PartFacts {
            rows: metadata.rows(),
            groups: metadata.groups(),
            writer: metadata.created_by(),
            codecs: metadata.codecs(metadata.chunks()),
            outline,
        }
    }

    pub fn parts(&self) -> &[DatasetPart] {
        &self.parts
    }

    pub fn readable(&self) -> impl Iterator<Item = (&DatasetPart, &PartFacts)> + Clone {
        self.parts.iter().filter_map(|part| Some((part, part.facts.as_ref().ok()?)))
    }

    /// Each stored column by its path, largest first.
    pub fn columns(&self) -> Vec<(&String, &ColumnTotals)> {
        let mut ranked: Vec<_> = self.columns.iter().collect();
        ranked.sort_by_key(|(path, totals)| (Reverse(totals.stored), *path));
        ranked
    }

    /// `None` unless there are many, and they are most of the files.
    pub fn small_files(&self) -> Option<SmallFiles> {
        let small: Vec<_> = self.readable().map(|(part, _)| part.size).filter(|size| *size < SMALL_FILE).collect();
        let are_too_many = small.len() >= MANY_FILES && 2 * small.len() > self.readable().count();
        are_too_many.then(|| SmallFiles { limit: SMALL_FILE, files: small.len() as u64, bytes: small.iter().sum() })
    }
}
