//! Hive partitions, read from folder names such as `day=2027-01-01`.

use std::cmp::{Ordering, Reverse};
use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;

use super::Dataset;
use crate::engine::views::{cumulative_shares, curve};
use crate::model::Format::{Count, Data, Share, Size};
use crate::model::units::{bytes, counted};
use crate::model::{Table, View, unique_names};

const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// Any folder name with an equals sign looks like a key, so there could be one for each file.
const MOST_KEYS: usize = 32;

/// Keys and values, outermost first.
type Partition = Vec<(String, Option<String>)>;

fn partition_of(path: &str) -> Partition {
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
struct Totals {
    files: u64,
    broken_files: u64,
    /// Of the files that can be read.
    rows: u64,
    bytes: u64,
}

impl Dataset {
    /// The keys that the most files have, outermost first.
    fn partition_keys(&self) -> Vec<String> {
        let mut found: BTreeMap<String, (Reverse<u64>, usize)> = BTreeMap::new();
        for (depth, (key, _)) in self.parts.iter().flat_map(|part| partition_of(&part.path).into_iter().enumerate()) {
            found.entry(key).or_insert((Reverse(0), depth)).0.0 += 1;
        }
        let mut keys: Vec<_> = found.into_iter().collect();
        keys.sort_by_key(|(_, rank)| *rank);
        keys.truncate(MOST_KEYS);
        keys.sort_by_key(|(_, (_, depth))| *depth);
        keys.into_iter().map(|(key, _)| key).collect()
    }

    pub(super) fn partitions_view(&self) -> Option<View> {
        let keys = self.partition_keys();
        keys.first()?;
        let mut totals: BTreeMap<Partition, Totals> = BTreeMap::new();
        for part in &self.parts {
            let mut partition = partition_of(&part.path);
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
        let figures =
            [("Files", Count), ("Rows", Count), ("Bytes", Size), ("Share of bytes", Share), ("Broken files", Count)];
        let headers = unique_names(figures.iter().map(|(header, _)| *header).chain(keys.iter().map(String::as_str)));
        let columns: Vec<_> = headers[figures.len()..].iter().map(|key| (key.as_str(), Data)).chain(figures).collect();
        let mut table = Table::new("Partitions", &columns);
        let all = totals.iter().map(|(_, totals)| totals.bytes).sum();
        for (partition, totals) in &totals {
            let mut row = table.row();
            for key in &keys {
                row.cell(
                    partition
                        .iter()
                        .find(|(own, _)| own == key)
                        .map_or(Some("(not in the path)"), |(_, value)| value.as_deref()),
                );
            }
            // The rows of a broken file are not known.
            let is_intact = totals.broken_files == 0;
            row.cell(totals.files).cell(is_intact.then_some(totals.rows)).cell(totals.bytes).share(totals.bytes, all);
            row.cell((!is_intact).then_some(totals.broken_files));
        }
        let mut sizes: Vec<_> = totals.iter().map(|(_, totals)| [1, totals.bytes]).collect();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        let (largest, median) = (sizes[0][1], sizes[sizes.len() / 2][1]);
        let mut view = View::default();
        view.text(format!(
            "{}. The largest takes {}, and the median {}.",
            counted(sizes.len() as u64, "partition"),
            bytes(largest),
            bytes(median)
        ))
        .table(table.without_blank_columns_after(columns.len() - 1));
        let axes = ["Share of partitions, largest first", "Cumulative byte share"];
        view.push(curve("Partition skew", axes, "Partitions", cumulative_shares(&sizes)));
        view.hint("The further the curve is above the diagonal, the more of the bytes lie in a few partitions.");
        Some(view)
    }
}
