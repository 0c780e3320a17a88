//! The files of a dataset, grouped by their schemas.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::rc::Rc;

use super::dataset::{Dataset, DatasetPart};
use super::outline::Outline;

/// The files that have one schema.
pub struct SchemaGroup<'a> {
    pub outline: &'a Outline,
    pub parts: Vec<&'a DatasetPart>,
    rows: u64,
}

/// The majority comes first: the most files, then the most rows, then the first path.
pub fn schema_groups(dataset: &Dataset) -> Vec<SchemaGroup<'_>> {
    let mut groups: HashMap<*const Outline, SchemaGroup> = HashMap::new();
    for (part, facts) in dataset.readable() {
        let empty = SchemaGroup { outline: &facts.outline, parts: Vec::new(), rows: 0 };
        let group = groups.entry(Rc::as_ptr(&facts.outline)).or_insert(empty);
        group.parts.push(part);
        group.rows = group.rows.saturating_add(facts.rows);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (Reverse((group.parts.len(), group.rows)), &group.parts[0].name.path));
    groups
}
