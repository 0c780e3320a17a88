//! A dataset's partitions, and how evenly they share its bytes.

use super::chart::{cumulative_shares, curve};
use crate::engine::table::Partitions;
use crate::model::Format::{Count, Data, Share, Size};
use crate::model::units::{bytes, counted};
use crate::model::{Table, View, unique_names};

pub fn partitions_view(Partitions { keys, totals }: Partitions) -> View {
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
    let largest = sizes[0][1];
    let median = sizes[sizes.len() / 2][1];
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
    view
}
