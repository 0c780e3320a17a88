//! Joins the preview's headers and cells to the filter, the order and the profiles.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Cell, Condition, Needle, Place, Preview, SortOrder, Summary};

use super::filter_bar::Edit;
use crate::ui::{ColumnAction, DataTools, Sort};
use crate::{Inspector, ProfileScope};

/// This many columns to the right of the view are profiled too.
const PROFILED_AHEAD: usize = 32;

/// The columns of one preview.
struct Columns {
    summary: Arc<Summary>,
    preview: Arc<Preview>,
}

impl Columns {
    fn leaves(&self, column: usize) -> Range<usize> {
        self.summary.fields[self.preview.fields[column].0].leaves.clone()
    }

    /// The stored column that holds all its values.
    fn only_leaf(&self, column: usize) -> Option<usize> {
        Some(self.leaves(column)).filter(|leaves| leaves.len() == 1).map(|leaves| leaves.start)
    }

    fn sort_leaf(&self, column: usize) -> Option<usize> {
        self.summary
            .sort_leaf(self.preview.fields[column])
            .filter(|_| self.preview.table.columns[column].failure.is_none())
    }

    /// There is none for a list, a struct, or a value that is too large to hold.
    fn condition(&self, row: usize, column: usize, make: fn(usize, Cell) -> Option<Condition>) -> Option<Condition> {
        let shown = &self.preview.table.columns[column];
        let cell = Some(shown.cells.get(row)).filter(|cell| !cell.is_nested() && shown.failure.is_none())?;
        make(self.only_leaf(column).filter(|leaf| !self.summary.leaves[*leaf].is_repeated)?, cell)
    }
}

/// Which of the preview's columns the rows are sorted by.
pub fn shown_sort(summary: &Summary, preview: &Preview, order: SortOrder) -> Option<Sort> {
    let column = preview.fields.iter().position(|field| summary.sort_leaf(*field) == Some(order.leaf))?;
    Some(Sort { column, is_descending: order.is_descending })
}

pub fn data_tools(
    inspector: Inspector,
    summary: Arc<Summary>,
    preview: Arc<Preview>,
    edit: RwSignal<Option<Edit>>,
) -> DataTools {
    let count = preview.fields.len();
    let columns = StoredValue::new(Columns { summary, preview });
    let offer_profiles = move |in_view: Range<usize>| {
        let columns = columns.read_value();
        let next = (in_view.end..count).take(PROFILED_AHEAD);
        inspector
            .offer_profiles(ProfileScope::File, in_view.chain(next).filter_map(|column| columns.only_leaf(column)));
    };
    let in_view = RwSignal::new(0..0);
    let may_profile = Memo::new(move |_| inspector.profiles_by_itself());
    Effect::watch(
        move || (in_view.get(), may_profile.get()),
        move |(in_view, _), _, _| offer_profiles(in_view.clone()),
        false,
    );
    let search = inspector.listing().get_untracked().filter.search;
    DataTools {
        act: Callback::new(move |(column, action)| act(inspector, &columns.read_value(), column, action, edit)),
        can_sort: Callback::new(move |column| columns.read_value().sort_leaf(column).is_some()),
        can_match: Callback::new(move |(row, column)| {
            columns.read_value().condition(row, column, Condition::only).is_some()
        }),
        profile: Callback::new(move |column| {
            inspector.profiles.get(ProfileScope::File, columns.read_value().only_leaf(column)?)?.ok()
        }),
        on_view: Callback::new(move |columns| in_view.set(columns)),
        needle: StoredValue::new(search.and_then(|search| Needle::new(&search.text))),
    }
}

fn act(inspector: Inspector, columns: &Columns, column: usize, action: ColumnAction, edit: RwSignal<Option<Edit>>) {
    let Some(leaf) = columns.leaves(column).next() else { return };
    let condition = match action {
        ColumnAction::Filter => return edit.set(Some(Edit::new_on(leaf))),
        ColumnAction::Profile => return inspector.show(Place::Profile(leaf)),
        ColumnAction::Sort(sort) => {
            inspector.set_order(sort.map(|sort| SortOrder { leaf, is_descending: sort.is_descending }));
            return inspector.preview();
        }
        ColumnAction::Only(row) => columns.condition(row, column, Condition::only),
        ColumnAction::Except(row) => columns.condition(row, column, Condition::except),
    };
    if let Some(condition) = condition {
        inspector.add_condition(condition);
        inspector.preview();
    }
}
