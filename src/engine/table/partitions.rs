//! Hive partitions, read from folder names such as `day=2027-01-01`.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use super::dataset::Dataset;

const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// Any folder name with an equals sign looks like a key, so there could be one for each file.
const MOST_KEYS: usize = 32;

/// Keys and values, outermost first.
pub type Partition = Vec<(String, Option<String>)>;

pub fn partition_of(path: &str) -> Partition {
    let unescape = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let folders = path.rsplit_once('/').map_or("", |(folders, _)| folders).split('/');
    let pairs = folders.filter_map(|folder| folder.split_once('=')).filter(|(key, _)| !key.is_empty());
    pairs.map(|(key, value)| (unescape(key), (value != NULL_PARTITION).then(|| unescape(value)))).collect()
}

/// Numbers by value, before text, and null last.
fn compare_values(a: Option<&str>, b: Option<&str>) -> Ordering {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none().cmp(&b.is_none()) };
    let [first, second] =
        [a, b].map(|text| text.parse::<f64>().ok().filter(|number| number.is_finite()).unwrap_or(f64::INFINITY));
    first.total_cmp(&second).then(a.cmp(b))
}

fn compare_partitions(a: &Partition, b: &Partition) -> Ordering {
    let orders = a.iter().zip(b).map(|(a, b)| a.0.cmp(&b.0).then(compare_values(a.1.as_deref(), b.1.as_deref())));
    orders.fold(Ordering::Equal, Ordering::then).then(a.len().cmp(&b.len()))
}

#[derive(Default)]
pub struct PartitionTotals {
    pub files: u64,
    pub broken_files: u64,
    /// Of the files that can be read.
    pub rows: u64,
    pub bytes: u64,
}

pub struct Partitions {
    /// Outermost first.
    pub keys: Vec<String>,
    /// In the order of their values.
    pub totals: Vec<(Partition, PartitionTotals)>,
}

impl Partitions {
    /// `None` if no path has a key.
    pub fn of(dataset: &Dataset) -> Option<Self> {
        let partitions: Vec<_> = dataset.parts().iter().map(|part| partition_of(&part.name.path)).collect();
        let keys = Some(commonest_keys(&partitions)).filter(|keys| !keys.is_empty())?;
        let mut totals: BTreeMap<Partition, PartitionTotals> = BTreeMap::new();
        for (part, mut partition) in dataset.parts().iter().zip(partitions) {
            partition.retain(|(key, _)| keys.contains(key));
            let totals = totals.entry(partition).or_default();
            totals.files += 1;
            totals.bytes += part.size;
            match &part.facts {
                Ok(facts) => totals.rows = totals.rows.saturating_add(facts.rows),
                Err(_) => totals.broken_files += 1,
            }
        }
        let mut totals: Vec<_> = totals.into_iter().collect();
        totals.sort_by(|(a, _), (b, _)| compare_partitions(a, b));
        Some(Self { keys, totals })
    }
}

/// The keys that the most files have, outermost first.
pub fn commonest_keys(partitions: &[Partition]) -> Vec<String> {
    let mut found: BTreeMap<String, (Reverse<u64>, usize)> = BTreeMap::new();
    for (depth, (key, _)) in partitions.iter().flat_map(|partition| partition.iter().enumerate()) {
        found.entry(key.clone()).or_insert((Reverse(0), depth)).0.0 += 1;
    }
    let mut keys: Vec<_> = found.into_iter().collect();
    keys.sort_by_key(|(_, rank)| *rank);
    keys.truncate(MOST_KEYS);
    keys.sort_by_key(|(_, (_, depth))| *depth);
    keys.into_iter().map(|(key, _)| key).collect()
}
