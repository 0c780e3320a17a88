//! Joins the grid's headers and cells to the filter, the order and the profiles.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Cell, Condition, Needle, Place, Query, SortOrder};

use super::home::row_home;
use super::sheet::FileSheet;
use super::{Workbench, shows_differences};
use crate::ProfileScope;
use crate::panels::filter_bar::Edit;
use crate::ui::{ColumnAction, DataTools, Grid, GridMemory, Scope, Sheet, Sort, button, query_view};

/// This many columns on each side of the view are read too, and this many to its right are profiled.
const READ_BESIDE: usize = 6;
const PROFILED_AHEAD: usize = 32;

impl Workbench {
    fn sort_leaf(self, column: usize) -> Option<usize> {
        let field = self.sheet.field(column)?;
        let summary = self.sheet.summary.read_value();
        summary.sort_leaf(field).filter(|_| summary.is_supported(field))
    }

    /// There is none for a list, a struct, or a value that is too large to hold.
    fn condition(self, row: u64, column: usize, make: fn(usize, Cell) -> Option<Condition>) -> Option<Condition> {
        let spot =
            self.sheet.spot(row, column).filter(|spot| spot.column().failure.is_none() && !spot.cell().is_nested())?;
        make(
            self.sheet.only_leaf(column).filter(|leaf| !self.sheet.summary.read_value().leaves[*leaf].is_repeated)?,
            spot.cell(),
        )
    }

    pub(super) fn grid(self) -> Grid {
        let FileSheet { inspector, pieces, fields, .. } = self.sheet;
        let memory = GridMemory::default();
        Effect::new(move |_| {
            let sort = pieces.listing.get().order.and_then(|order| {
                let column = (0..fields.read().len()).find(|column| self.sort_leaf(*column) == Some(order.leaf))?;
                Some(Sort { column, is_descending: order.is_descending })
            });
            memory.sort.set(sort);
        });
        Effect::new(move |_| {
            let linked = inspector.linked_column.get()?;
            inspector.linked_column.set(None);
            memory.wanted_column.set(fields.read_untracked().iter().position(|field| *field == linked));
            Some(())
        });
        let in_view = RwSignal::new((0..0, 0..0));
        self.follow_view(in_view);
        let tools = DataTools {
            act: Callback::new(move |(column, action)| _ = untrack(|| self.act(column, action))),
            has_profiles: !shows_differences(&self.sheet.summary.read_value()),
            can_sort: Callback::new(move |column| self.sort_leaf(column).is_some()),
            profile: Callback::new(move |column| {
                inspector.profiles.get(ProfileScope::File, self.sheet.only_leaf(column)?)?.ok()
            }),
            window: Memo::new(move |_| inspector.window().get().range()).into(),
            on_scroll: Callback::new(move |first| {
                self.scrolled_to.set(Some(first));
                inspector.move_to(first);
            }),
            on_view: Callback::new(move |view| in_view.set(view)),
            needle: Memo::new(move |_| Needle::new(&pieces.listing.get().filter.search?.text)).into(),
        };
        let grid = Grid { tools: Some(tools), ..Grid::new(self.scope, Arc::new(self.sheet), memory) };
        // The same place now holds another cell.
        Effect::watch(move || (pieces.listing.track(), fields.track()), move |_, _, _| grid.picked.set(None), false);
        grid
    }

    /// Has the columns near the view read and profiled.
    fn follow_view(self, in_view: RwSignal<(Range<u64>, Range<usize>)>) {
        let FileSheet { inspector, pieces, .. } = self.sheet;
        let columns = Memo::new(move |_| in_view.get().1);
        let near = Memo::new(move |_| {
            let near = columns.get().start.saturating_sub(READ_BESIDE)..columns.get().end + READ_BESIDE;
            let mut fields: Vec<_> =
                (0..self.sheet.pinned()).chain(near).filter_map(|column| self.sheet.field(column)).collect();
            fields.sort_unstable();
            fields.dedup();
            fields
        });
        Effect::new(move |_| pieces.view.set((in_view.get().0, near.get())));
        // Profiles wait for the first rows, which must have the machine to themselves.
        let may_profile = Memo::new(move |_| inspector.profiles_by_itself() && !pieces.widths.read().is_empty());
        Effect::new(move |_| {
            inspector.remote.spelling.track();
            let wanted = columns.get().start..columns.get().end + PROFILED_AHEAD;
            if may_profile.get() {
                inspector.offer_profiles(
                    ProfileScope::File,
                    wanted.filter_map(|column| self.sheet.only_leaf(column)).collect::<Vec<_>>(),
                );
            }
        });
    }

    fn act(self, column: usize, action: ColumnAction) -> Option<()> {
        let FileSheet { inspector, pins, .. } = self.sheet;
        let field = self.sheet.field(column)?;
        let leaf = self.sheet.summary.read_value().fields[field.0].leaves.clone().next();
        match action {
            ColumnAction::Filter => self.edit.set(Some(Edit::new_on(leaf?))),
            ColumnAction::Profile => inspector.show(Place::Profile(leaf?)),
            ColumnAction::ShowRow => self.shows_row.update(|shows| *shows = !*shows),
            ColumnAction::Pin(true) => pins.write().push(field),
            ColumnAction::Pin(false) => pins.write().retain(|pin| *pin != field),
            ColumnAction::Hide => {
                inspector.select(inspector.selection().get().into_iter().filter(|other| *other != field))
            }
            ColumnAction::Sort(sort) => inspector
                .set_order(sort.zip(leaf).map(|(sort, leaf)| SortOrder { leaf, is_descending: sort.is_descending })),
            ColumnAction::Only(row) => inspector.add_condition(self.condition(row, column, Condition::only)?),
            ColumnAction::Except(row) => inspector.add_condition(self.condition(row, column, Condition::except)?),
        }
        if matches!(action, ColumnAction::Sort(_) | ColumnAction::Only(_) | ColumnAction::Except(_)) {
            inspector.refresh();
        }
        Some(())
    }

    pub(super) fn can_filter_to(self, (row, column): (u64, usize)) -> bool {
        self.condition(row, column, Condition::only).is_some()
    }

    /// The two filters for a cell's value, if it can be filtered to.
    pub(super) fn value_filters(self, grid: Grid, (row, column): (u64, usize), class: &'static str) -> Option<AnyView> {
        self.condition(row, column, Condition::only)?;
        let offer = |label, action| {
            button(label, class, move || {
                untrack(|| self.act(column, action));
                grid.opened.set(None);
            })
        };
        Some(
            (offer("Only this value", ColumnAction::Only(row)), offer("Not this value", ColumnAction::Except(row)))
                .into_any(),
        )
    }

    pub(super) fn cell_detail(self, grid: Grid, (row, column): (u64, usize)) -> Option<AnyView> {
        let spot = self.sheet.spot(row, column)?;
        let field = self.sheet.field(column)?;
        let position = spot.position()?;
        let summary = self.sheet.summary.get_value();
        let below = Callback::new(move |scope: Scope| {
            let filters = self
                .value_filters(grid, (row, column), "pqi-button")
                .map(|filters| view! { <div class="pqi-row">{filters}</div> });
            let stored = summary
                .is_file()
                .then(|| view! { <h3>"As stored"</h3> {query_view(scope, Query::Cell(field, position))} });
            let home = summary.table().map(|_| row_home(scope, self.sheet.inspector, position));
            (filters, stored, home).into_any()
        });
        Some(grid.detail(&spot, Some(below)))
    }
}
