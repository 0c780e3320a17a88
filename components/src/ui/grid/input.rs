//! What keys and the pointer do in the grid.

use leptos::ev::{KeyboardEvent, PointerEvent};
use leptos::prelude::*;
use web_sys::Element;

use super::geometry::{NARROWEST, ROW};
use super::{ColumnAction, Position, Sort, State};
use crate::ui::cell_value::CellValue;

/// The cell that an event happened in.
pub fn position_of(event: &web_sys::Event) -> Option<Position> {
    let cell = event_target::<Element>(event).closest("[data-column]").ok()??;
    let number = |element: &Element, name| element.get_attribute(name)?.parse().ok();
    Some(Position { row: number(&cell.parent_element()?, "data-row")?, column: number(&cell, "data-column")? })
}

impl State {
    /// The table's row at a position; `None` for the header.
    fn row_at(self, at: Position) -> Option<usize> {
        self.grid.order.with_untracked(|order| order.get(usize::try_from(at.row).ok()?).map(|row| *row as usize))
    }

    pub(super) fn can_sort(self, column: usize) -> bool {
        self.grid.tools.map_or(self.grid.is_sortable, |tools| tools.can_sort.run(column))
    }

    /// Ascending, then descending, then not at all. Gives whether the column can be sorted.
    fn sort_by(self, column: usize) -> bool {
        if !self.can_sort(column) {
            return false;
        }
        let next = match self.grid.memory.sort.get_untracked().filter(|sort| sort.column == column) {
            Some(sort) => (!sort.is_descending).then_some(Sort { column, is_descending: true }),
            None => Some(Sort { column, is_descending: false }),
        };
        match self.grid.tools {
            Some(tools) => tools.act.run((column, ColumnAction::Sort(next))),
            None => self.grid.memory.sort.set(next),
        }
        true
    }

    /// Gives whether there is such an action.
    fn act(self, at: Position, action: Option<ColumnAction>) -> bool {
        let subject = usize::try_from(at.column).ok().zip(action);
        self.grid.tools.zip(subject).inspect(|(tools, subject)| tools.act.run(*subject)).is_some()
    }

    pub(super) fn on_click(self, event: &web_sys::Event) {
        let Some(at) = position_of(event) else { return };
        let is_in = |selector| event_target::<Element>(event).closest(selector).is_ok_and(|found| found.is_some());
        let action = match () {
            () if is_in(".pqi-funnel") => Some(ColumnAction::Filter),
            () if is_in(".pqi-sketch[title]") => Some(ColumnAction::Profile),
            () => None,
        };
        if !self.act(at, action) {
            self.follow(at);
        }
    }

    fn action_of(self, key: &str, at: Position) -> Option<ColumnAction> {
        match key {
            "f" | "F" => Some(ColumnAction::Filter),
            "p" | "P" => Some(ColumnAction::Profile),
            "=" => self.row_at(at).map(ColumnAction::Only),
            "-" => self.row_at(at).map(ColumnAction::Except),
            _ => None,
        }
    }

    fn activate(self, at: Position) {
        self.active.set(at);
        self.grid.picked.set(self.value_at(at));
    }

    /// Sorts by a header or follows a link. Gives whether the cell had such an action.
    fn follow(self, at: Position) -> bool {
        let table = self.grid.table.get_value();
        let row = self.row_at(at);
        let place = match (row, usize::try_from(at.column)) {
            (None, Ok(column)) => return self.sort_by(column),
            (Some(row), Err(_)) => table.jumps.get(row).copied().flatten(),
            (Some(row), Ok(0)) => table.links.get(row).copied().flatten(),
            _ => None,
        };
        place.inspect(|place| self.grid.scope.go.run(*place)).is_some()
    }

    /// The row and column of a cell that has a value.
    fn value_at(self, at: Position) -> Option<(usize, usize)> {
        let column = usize::try_from(at.column)
            .ok()
            .filter(|column| self.grid.table.with_value(|table| table.columns[*column].failure.is_none()));
        self.row_at(at).zip(column)
    }

    pub(super) fn open(self, at: Position) {
        self.value_at(at).inspect(|cell| self.grid.opened.set(Some(*cell)));
    }

    fn copy(self, at: Position) {
        let Some((row, column)) = self.value_at(at) else { return };
        self.grid.table.with_value(|table| CellValue::of(table, row, column)).copy(self.copying, self.announcement);
    }

    fn width(self, column: usize) -> i32 {
        self.edges.with_untracked(|edges| edges[column + 1] - edges[column])
    }

    fn resize(self, column: usize, width: i32) {
        let name = self.grid.table.with_value(|table| table.columns[column].name.clone());
        self.grid.memory.widths.update(|widths| _ = widths.insert(name, width.clamp(NARROWEST, 4000)));
    }

    pub(super) fn on_key(self, event: KeyboardEvent) {
        let at = self.active.get_untracked();
        let is_far = event.ctrl_key() || event.meta_key();
        let key = event.key();
        let rows = self.rows.get_untracked().count as i32;
        let page = (self.rows.get_untracked().view / ROW - 1).max(1);
        let first = if self.gutter > 0 { -1 } else { 0 };
        let last = self.edges.with_untracked(Vec::len) as i32 - 2;
        let mut row = at.row;
        let mut column = at.column;
        match key.as_str() {
            "ArrowLeft" | "ArrowRight" if event.shift_key() && column >= 0 => {
                self.resize(column as usize, self.width(column as usize) + if key == "ArrowLeft" { -24 } else { 24 });
            }
            _ if event.alt_key() => return,
            "ArrowUp" => row -= 1,
            "ArrowDown" => row += 1,
            "ArrowLeft" => column -= 1,
            "ArrowRight" => column += 1,
            "PageUp" => row = (row - page).max(0),
            "PageDown" => row += page,
            "Home" => (row, column) = (if is_far { 0 } else { row }, 0),
            "End" => (row, column) = (if is_far { rows } else { row }, last),
            "Enter" if self.follow(at) => return event.prevent_default(),
            "Enter" | " " => self.open(at),
            "c" if is_far => self.copy(at),
            key if !is_far && self.act(at, self.action_of(key, at)) => return event.prevent_default(),
            _ => return,
        }
        event.prevent_default();
        self.move_to(Position { row: row.clamp(-1, rows - 1), column: column.min(last).max(first) });
    }

    fn move_to(self, at: Position) {
        self.activate(at);
        let Some(element) = self.element.get_untracked() else { return };
        if let Ok(row) = usize::try_from(at.row) {
            element.set_scroll_top(self.rows.get_untracked().scroll_to(row, element.scroll_top()));
        }
        if let Ok(column) = usize::try_from(at.column) {
            let [left, right] = self.edges.with_untracked(|edges| [edges[column], edges[column + 1]]);
            element.set_scroll_left(element.scroll_left().max(right - element.client_width()).min(left - self.gutter));
        }
        self.note_scroll();
    }

    pub(super) fn on_pointer_down(self, event: PointerEvent) {
        let (Some(at), target) = (position_of(&event), event_target::<Element>(&event)) else { return };
        self.activate(at);
        self.drag.set_value(None);
        if target.class_list().contains("pqi-grip") {
            _ = target.set_pointer_capture(event.pointer_id());
            self.drag.set_value(Some((at.column as usize, self.width(at.column as usize) - event.client_x())));
        }
    }

    pub(super) fn on_pointer_move(self, event: PointerEvent) {
        if let Some((column, origin)) = self.drag.get_value().filter(|_| event.buttons() == 1) {
            self.resize(column, origin + event.client_x());
        }
    }
}
