//! Hive partitions, read from folder names such as `day=2027-01-01`.

use std::cmp::Reverse;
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

impl Dataset {
    /// The keys that the most files have, outermost first.
    fn partition_keys(&self) -> Vec<String> {
        let mut found: BTreeMap<String, (Reverse<u64>, usize)> = BTreeMap::new();
        for (depth, (key, _)) in self.readable().flat_map(|(part, _)| partition_of(&part.path).into_iter().enumerate())
        {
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
        let mut totals: BTreeMap<Partition, [u64; 3]> = BTreeMap::new();
        for (part, facts) in self.readable() {
            let mut partition = partition_of(&part.path);
            partition.retain(|(key, _)| keys.contains(key));
            let [files, rows, size] = totals.entry(partition).or_default();
            (*files, *rows, *size) = (*files + 1, rows.saturating_add(facts.rows), *size + part.size);
        }
        keys.first()?;
        let figures = [("Files", Count), ("Rows", Count), ("Bytes", Size), ("Share of bytes", Share)];
        let headers = unique_names(figures.iter().map(|(header, _)| *header).chain(keys.iter().map(String::as_str)));
        let columns: Vec<_> = headers[figures.len()..].iter().map(|key| (key.as_str(), Data)).chain(figures).collect();
        let (mut table, all) = (Table::new("Partitions", &columns), totals.values().map(|[.., size]| size).sum());
        for (partition, [files, rows, size]) in &totals {
            let mut row = table.row();
            for key in &keys {
                row.cell(
                    partition
                        .iter()
                        .find(|(own, _)| own == key)
                        .map_or(Some("(not in the path)"), |(_, value)| value.as_deref()),
                );
            }
            row.cell(*files).cell(*rows).cell(*size).share(*size, all);
        }
        let mut sizes: Vec<_> = totals.values().map(|[.., size]| [1, *size]).collect();
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        let (largest, median) = (sizes[0][1], sizes[sizes.len() / 2][1]);
        let mut view = View::default();
        view.text(format!(
            "{}. The largest takes {}, and the median {}.",
            counted(sizes.len() as u64, "partition"),
            bytes(largest),
            bytes(median)
        ))
        .table(table);
        let axes = ["Share of partitions, largest first", "Cumulative byte share"];
        view.push(curve("Partition skew", axes, "Partitions", cumulative_shares(&sizes)));
        view.hint("The further the curve is above the diagonal, the more of the bytes lie in a few partitions.");
        Some(view)
    }
}
