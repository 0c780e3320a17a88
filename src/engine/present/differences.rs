//! How the rows of two sides differ, and why one is larger.

use crate::engine::table::{Cause, Growth, Portion};
use crate::model::Format::{Count, Plain, Share};
use crate::model::units::{bytes, count, counted, join};
use crate::model::{Differences, Table, View};

const NAMED_COLUMNS: usize = 6;

fn quoted_names<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = names.len().saturating_sub(NAMED_COLUMNS);
    let named = join(names.take(NAMED_COLUMNS).map(|name| format!("“{name}”")));
    if more > 0 { format!("{named} and {} more", count(more as u64)) } else { named }
}

fn verdict(found: &Differences) -> String {
    let differing = found.added + found.removed + found.changed + found.unpaired.iter().sum::<u64>();
    let has_all_columns = found.uncompared.is_empty() && found.own_columns.iter().all(Vec::is_empty);
    let rows = counted(found.same, "row");
    match differing {
        0 if found.unreadable_files > 0 => format!("Incomplete: the {rows} that could be read are equal."),
        0 if has_all_columns => format!("No differences, in all {rows}."),
        0 => format!(
            "All {rows} are equal in {}, but the columns differ.",
            counted(found.changes.len() as u64, "shared column")
        ),
        1 => "1 row differs.".to_owned(),
        _ => format!("{} rows differ.", count(differing)),
    }
}

pub fn differences_view(found: &Differences) -> View {
    let mut view = View::default();
    view.verdict(verdict(found));
    view.hint(match found.key.is_empty() {
        true => "Without a key, rows are matched by all their values, in any order. A changed row counts as removed and added.".to_owned(),
        false => format!("Rows are matched by {}, in any order.", quoted_names(found.key.iter())),
    });
    let unpaired = Some(found.unpaired.iter().sum()).filter(|rows| *rows > 0);
    let changed = Some(found.changed).filter(|_| !found.key.is_empty());
    let figures = [
        ("Added", Some(found.added)),
        ("Removed", Some(found.removed)),
        ("Changed", changed),
        ("Equal", Some(found.same)),
        ("Not paired", unpaired),
    ];
    view.facts(figures.into_iter().filter_map(|(label, rows)| Some((label, count(rows?)))));
    if found.unreadable_files > 0 {
        view.text(format!("This is incomplete: {} cannot be read.", counted(found.unreadable_files, "file")));
    }
    if found.repeated_keys != [0, 0] {
        view.text(format!(
            "The key is not unique: the first repeats {}, and the second {}. Rows with such a key count as equal where \
             all their values are, and are otherwise not paired. Add a column to the key.",
            counted(found.repeated_keys[0], "key"),
            count(found.repeated_keys[1])
        ));
    }
    for (names, side) in found.own_columns.iter().zip(["first", "second"]).filter(|(names, _)| !names.is_empty()) {
        view.text(format!("Only the {side} has {}, which is not compared.", quoted_names(names.iter())));
    }
    for (name, why) in &found.uncompared {
        view.text(format!("“{name}” is not compared: {why}."));
    }
    let mut changes: Vec<_> = found.changes.iter().filter(|(_, rows)| *rows > 0).collect();
    changes.sort_by_key(|(_, rows)| std::cmp::Reverse(*rows));
    let mut table = Table::new(
        "Changes by column",
        &[("Column", Plain), ("Rows changed", Count), ("Share of changed rows", Share)],
    );
    for (name, rows) in changes {
        table.row().cell(name).cell(*rows).share(*rows, found.changed);
    }
    if table.rows > 0 {
        view.table(table);
    }
    view
}

fn signed_bytes(number: i64) -> String {
    format!("{}{}", if number < 0 { "−" } else { "+" }, bytes(number.unsigned_abs()))
}

fn cause_words(cause: Cause, is_more: bool, growth: &Growth) -> String {
    let either = |more: &str, less: &str| if is_more { more } else { less }.to_owned();
    let change = |figures: [u64; 2]| format!("{} to {}", count(figures[0]), count(figures[1]));
    match cause {
        Cause::Rows => format!("{} rows: {}", either("More", "Fewer"), change(growth.rows)),
        Cause::DeletedRows => "Deleted rows that files still hold".to_owned(),
        Cause::NewColumns => "New columns".to_owned(),
        Cause::DroppedColumns => "Dropped columns".to_owned(),
        Cause::Codec => format!("Codec: {} to {}", join(&growth.codecs[0]), join(&growth.codecs[1])),
        Cause::Encoding => "Other encodings".to_owned(),
        Cause::SortOrder => either("A lost sort order", "A better sort order"),
        Cause::GroupSize => format!("Row group size: {} rows", change(growth.rows_in_group)),
        Cause::Values => "Other values, or another level of the codec".to_owned(),
        Cause::Overhead => "Footers, indexes and bloom filters".to_owned(),
    }
}

pub fn growth_view(growth: &Growth) -> View {
    let [first, second] = growth.sizes;
    let mut view = View::default();
    view.verdict(match second.cmp(&first) {
        std::cmp::Ordering::Equal => format!("Both take {}.", bytes(first)),
        order => format!(
            "The second is {} {}: {} against {}.",
            bytes(first.abs_diff(second)),
            if order.is_gt() { "larger" } else { "smaller" },
            bytes(second),
            bytes(first)
        ),
    });
    view.hint(
        "The bytes add up to the difference. Where several things changed in one column, their shares are estimates.",
    );
    let mut table = Table::new("Causes", &[("Cause", Plain), ("Change", Plain), ("Columns", Plain), ("Bytes", Plain)]);
    for Portion { cause, total, columns } in &growth.causes {
        let named = columns.iter().take(NAMED_COLUMNS).map(|(name, bytes)| format!("{name} {}", signed_bytes(*bytes)));
        let more = Some(columns.len().saturating_sub(NAMED_COLUMNS)).filter(|more| *more > 0);
        let columns = join(named.chain(more.map(|more| format!("and {more} more"))));
        table.row().cell(cause_words(*cause, *total > 0, growth)).cell(signed_bytes(*total)).cell(columns).cell(*total);
    }
    if table.rows > 0 {
        view.table(table);
    }
    view
}
