//! What the grid offers for rows of a file, beyond showing them.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Cell, Kind, Needle, Profile};

use super::Sort;
use super::cells::SHOWN_CHARS;
use crate::ui::look::visible;

pub const KEYS: &str = " M opens the menu of a column, F filters by it, and P shows its profile. Equals keeps only this value, and minus leaves it out. Space shows the row panel.";
/// A match that lies further in than this is brought forward, with this many characters before it.
const MOST_LEAD: usize = 24;
const KEPT_LEAD: usize = 10;

#[derive(Clone, Copy)]
pub enum ColumnAction {
    Sort(Option<Sort>),
    Filter,
    Profile,
    Pin(bool),
    Hide,
    /// With the row that has the value.
    Only(u64),
    Except(u64),
    ShowRow,
}

#[derive(Clone, Copy)]
pub struct DataTools {
    pub has_profiles: bool,
    /// Each of these three takes a column of the grid.
    pub act: Callback<(usize, ColumnAction)>,
    pub can_sort: Callback<usize, bool>,
    pub profile: Callback<usize, Option<Arc<Profile>>>,
    /// The rows that are marked, and that the view starts with.
    pub window: Signal<Range<u64>>,
    /// Hears of the first row that the user has scrolled to.
    pub on_scroll: Callback<u64>,
    /// Hears of the rows and columns that can be seen.
    pub on_view: Callback<(Range<u64>, Range<usize>)>,
    pub needle: Signal<Option<Needle>>,
}

/// The cell's text with each match marked, if it has any.
pub fn marked(cell: Cell, needle: &Needle) -> Option<AnyView> {
    let whole = if cell.kind() == Kind::Start { cell.start()?.1.into() } else { cell.text() };
    let first = needle.find(whole.as_bytes())?.start;
    let back = |chars: usize| whole[..first].char_indices().nth_back(chars).map(|(at, _)| at);
    let start = back(MOST_LEAD).and_then(|_| back(KEPT_LEAD)).unwrap_or(0);
    let text: String = whole[start..].chars().take(SHOWN_CHARS).collect();
    let mut parts = vec![(start > 0).then_some("…").into_any()];
    let mut end = 0;
    for found in needle.find_all(&text) {
        parts.push(visible(text[end..found.start].to_owned()).into_any());
        parts.push(view! { <mark>{visible(text[found.clone()].to_owned())}</mark> }.into_any());
        end = found.end;
    }
    parts.push(visible(text[end..].to_owned()).into_any());
    Some(parts.into_any())
}
