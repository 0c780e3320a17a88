use leptos::prelude::*;
use parquet_inspector::model::{Place, Query};

use super::columns::{leaf_path, trail};
use super::{file_panel, follow_places, fresh};
use crate::ui::{disclosure, menu, note, query_view};

file_panel! {
    /// The column chunks of one row group, or of all, with their statistics. Each opens to its pages and dictionary.
    ColumnChunks, |scope, inspector, summary| {
        let groups = summary.row_groups;
        if groups == 0 {
            return note("pqi-text", "The file has no row groups, and so no chunks.");
        }
        let picked = RwSignal::new(0);
        let opened = RwSignal::new(None);
        follow_places(inspector, move |place| {
            let (Place::RowGroup(group) | Place::Chunk { group, .. }) = place else { return };
            let leaf = if let Place::Chunk { leaf, .. } = place { Some(leaf) } else { None };
            // Opening a chunk from the table of all groups keeps that table to come back to.
            if leaf.is_none() || picked.get_untracked() < groups {
                picked.set(group);
            }
            opened.set(leaf.map(|leaf| (group, leaf)));
        });
        let group = Memo::new(move |_| Some(picked.get()).filter(|group| *group < groups));
        let menu = menu("Column-chunk detail group", (0..groups).map(|group| group.to_string()).chain(["All groups".to_owned()]).collect(), picked);
        let detail = fresh(move || {
            let (group, leaf) = opened.get()?;
            let steps = [(format!("Row group {group}"), Place::RowGroup(group)), (leaf_path(inspector, leaf)?, Place::Column(leaf))];
            let dictionary = disclosure("pqi-fold", "Dictionary".into_any(), false, Callback::new(move |()| query_view(scope, Query::Dictionary(group, leaf))));
            Some((trail(scope, steps, "Chunk".to_owned()), query_view(scope, Query::Chunk(group, leaf)), dictionary).into_any())
        });
        let list = fresh(move || Some(query_view(scope, Query::Chunks(group.get()))));
        view! { <div class="pqi-stack" hidden=move || opened.get().is_some()><div class="pqi-row">{menu}</div> {list}</div> {detail} }.into_any()
    }
}
