//! Going from a table to one of its files, and back.

use leptos::prelude::*;
use parquet_inspector::model::{Condition, FieldId, SortOrder};

use super::{FileSource, Inspector};

/// A table, as the user left it.
#[derive(Clone)]
pub struct LeftTable {
    source: FileSource,
    selection: Vec<FieldId>,
    conditions: Vec<Condition>,
    search: String,
    duplicates: Vec<usize>,
    order: Option<SortOrder>,
    first: u64,
}

impl Inspector {
    /// Opens a file of the open table at one of its rows. [`Self::return_to_table`] leads back.
    pub fn open_part(self, file: FileSource, row: u64) {
        let left = untrack(|| self.left_table.get().or_else(|| self.as_it_is()));
        self.open_and(file, move || self.move_to(row));
        self.left_table.set(left);
    }

    /// Opens another form of the same file, which still leads back to its table.
    pub(crate) fn reopen(self, file: FileSource) {
        let left = self.left_table.get_untracked();
        self.open(file);
        self.left_table.set(left);
    }

    fn as_it_is(self) -> Option<LeftTable> {
        self.summary().get()?.table()?;
        Some(LeftTable {
            source: self.source().get()?,
            selection: self.selection().get(),
            conditions: self.conditions().get(),
            search: self.search().get(),
            duplicates: self.duplicates().get(),
            order: self.order().get(),
            first: self.window().get().first(),
        })
    }

    /// Whether the open file was reached from its table.
    pub fn can_return_to_table(self) -> Signal<bool> {
        Signal::derive(move || self.left_table.with(Option::is_some))
    }

    /// Opens that table again, with its columns, filter, order and window as they were.
    pub fn return_to_table(self) {
        let Some(left) = self.left_table.get_untracked() else { return };
        self.open_and(left.source, move || {
            self.set_selection(left.selection);
            self.set_conditions(left.conditions);
            self.set_search(left.search);
            self.set_duplicates(left.duplicates);
            self.set_order(left.order);
            self.move_to(left.first);
        });
    }
}
