//! The versions of a table, and what its log makes of each file.

use crate::engine::format::Unit;
use crate::engine::table::{History, Inventory, LoggedTable, Standing, Version};
use crate::engine::value::timestamp;
use crate::model::Format::{Count, Plain, Size};
use crate::model::units::{bytes, counted};
use crate::model::{Place, Table, TableFormat, View};

fn time_words(version: &Version) -> Option<String> {
    let time = timestamp(version.time?.into(), Unit::Millis, false);
    Some(format!("{} UTC", time.split('.').next()?.replace('T', " ")))
}

/// Those that can be opened, the latest first, each with a line for a menu.
pub fn version_choices(history: &History) -> Vec<(i64, String)> {
    let choice = |version: &Version| {
        let words = [Some(version.id.to_string()), time_words(version), version.operation.clone()];
        (version.id, words.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    };
    history.versions.iter().rev().filter(|version| version.obstacle.is_none()).map(choice).collect()
}

pub fn history_view(format: TableFormat, history: &History, shown: Option<i64>) -> View {
    let columns = [
        (format.version_word(), Plain),
        ("Time", Plain),
        ("Operation", Plain),
        ("Files", Count),
        ("Size", Size),
        ("Rows", Count),
        ("State", Plain),
    ];
    let mut table = Table::new("History", &columns);
    for version in history.versions.iter().rev() {
        let state = match &version.obstacle {
            Some(error) => format!("Cannot be opened: {error}"),
            None if shown == Some(version.id) => "Open now".to_owned(),
            None => "Whole".to_owned(),
        };
        let mut row = table.row();
        // As text, since a snapshot's id is past what JSON holds exactly.
        row.cell(version.id.to_string()).cell(time_words(version)).cell(version.operation.as_ref());
        row.cell(version.size.map(|size| size.files)).cell(version.size.map(|size| size.bytes));
        row.cell(version.size.and_then(|size| size.rows)).cell(state);
        row.link(version.obstacle.is_none().then_some(Place::Version(version.id)));
    }
    let mut view = View::default();
    view.table(table).hint("Rows are left blank where only reading the files would tell them.");
    view
}

pub fn standing_words(standing: Standing, is_latest: bool) -> &'static str {
    match standing {
        Standing::Live(_) => "live",
        Standing::Deletes => "live deletes",
        Standing::Kept => "in a branch or tag",
        Standing::Removed if is_latest => "removed",
        Standing::Removed => "in other versions",
        Standing::NeverListed => "never listed",
    }
}

/// `None` for an older version, or where a part of the log cannot be read: neither tells what can go.
pub fn clean_up_view(inventory: &Inventory, table: &LoggedTable) -> Option<View> {
    inventory.history.as_ref()?.as_ref().ok().filter(|_| table.is_latest)?;
    let total = |wanted: Standing| {
        let sizes = table.standings.iter().filter(|(_, standing, _)| *standing == wanted).map(|(.., size)| *size);
        (sizes.clone().count() as u64, sizes.sum::<u64>())
    };
    let [(removed, removed_bytes), (unlisted, unlisted_bytes)] = [Standing::Removed, Standing::NeverListed].map(total);
    let mut view = View::default();
    if removed + unlisted == 0 {
        view.verdict("Every file is in use, so a clean-up would free nothing.");
        return Some(view);
    }
    view.verdict(format!("A clean-up would free {}.", bytes(removed_bytes + unlisted_bytes)));
    view.hint("A file counts as never listed if what is left of the log does not name it. It may belong to a write that is still under way.");
    view.facts([
        ("Removed", format!("{}, {}", counted(removed, "file"), bytes(removed_bytes))),
        ("Never listed", format!("{}, {}", counted(unlisted, "file"), bytes(unlisted_bytes))),
    ]);
    if removed > 0 {
        view.text("The versions that need the removed files could then no longer be opened.");
    }
    Some(view)
}
