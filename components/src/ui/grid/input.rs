//! What keys and the pointer do in the grid.

use leptos::ev::{KeyboardEvent, MouseEvent, PointerEvent};
use leptos::prelude::*;
use web_sys::Element;

use super::geometry::NARROWEST;
use super::{ColumnAction, Position, Sort, Spot, State};

const RESIZE_STEP: i32 = 24;
const WIDEST: i32 = 4000;

/// The cell that an event happened in.
pub fn position_of(event: &web_sys::Event) -> Option<Position> {
    let cell = event_target::<Element>(event).closest("[data-column]").ok()??;
    let row = cell.parent_element()?.get_attribute("data-row")?.parse().ok()?;
    Some(Position { row, column: cell.get_attribute("data-column")?.parse().ok()? })
}

impl State {
    pub(super) fn can_sort(self, column: usize) -> bool {
        self.grid.tools.map_or(self.grid.is_sortable, |tools| tools.can_sort.run(column))
    }

    /// Ascending, then descending, then not at all. Gives whether the column can be sorted.
    fn sort_by(self, column: usize) -> bool {
        if !untrack(|| self.can_sort(column)) {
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

    fn column_at(self, at: Position) -> Option<usize> {
        usize::try_from(at.column).ok().filter(|column| *column < self.heads.read_untracked().len())
    }

    /// Gives whether there is such an action.
    fn act(self, at: Position, action: Option<ColumnAction>) -> bool {
        let subject = self.column_at(at).zip(action);
        self.grid.tools.zip(subject).inspect(|(tools, subject)| tools.act.run(*subject)).is_some()
    }

    pub(super) fn on_click(self, event: &MouseEvent) {
        let Some(at) = position_of(event).filter(|_| self.drag.get_value().is_none() && !event.shift_key()) else {
            return;
        };
        let is_in = |selector| event_target::<Element>(event).closest(selector).is_ok_and(|found| found.is_some());
        if is_in(".pqi-more-actions") {
            self.menu.set(self.column_at(at));
        } else if !self.act(at, is_in(".pqi-sketch[title]").then_some(ColumnAction::Profile)) {
            self.follow(at);
        }
    }

    /// Sorts by a header or follows a link. Gives whether the cell had such an action.
    fn follow(self, at: Position) -> bool {
        let Ok(row) = u64::try_from(at.row) else {
            return self.column_at(at).is_some_and(|column| self.sort_by(column));
        };
        let place = untrack(|| self.grid.sheet.read_value().spot(row, 0)).and_then(|spot| match at.column {
            -1 => *spot.piece.table.jumps.get(spot.row)?,
            0 => *spot.piece.table.links.get(spot.row)?,
            _ => None,
        });
        place.inspect(|place| self.grid.scope.go.run(*place)).is_some()
    }

    /// A cell that has a value.
    pub(super) fn value_at(self, at: Position) -> Option<Spot> {
        let (row, column) = (at.row.try_into().ok()?, self.column_at(at)?);
        untrack(|| self.grid.sheet.read_value().spot(row, column)).filter(|spot| spot.column().failure.is_none())
    }

    pub(super) fn open(self, at: Position) {
        if self.value_at(at).is_some() {
            self.grid.opened.set(at.of_value());
        }
    }

    fn width(self, column: usize) -> i32 {
        self.edges.with_untracked(|edges| edges[column + 1] - edges[column])
    }

    fn resize(self, column: usize, width: i32) {
        let Some(name) = self.heads.read_untracked().get(column).map(|head| head.name.clone()) else { return };
        self.grid.memory.widths.update(|widths| _ = widths.insert(name, width.clamp(NARROWEST, WIDEST)));
    }

    pub(super) fn on_key(self, event: KeyboardEvent) {
        let at = self.present_cell();
        let is_far = event.ctrl_key() || event.meta_key();
        // Caps Lock must make no difference.
        let key = event.key().to_lowercase();
        let row = u64::try_from(at.row).ok();
        let action = match key.as_str() {
            _ if is_far => None,
            "f" => Some(ColumnAction::Filter),
            "p" => Some(ColumnAction::Profile),
            "=" => row.map(ColumnAction::Only),
            "-" => row.map(ColumnAction::Except),
            " " => row.map(|_| ColumnAction::ShowRow),
            _ => None,
        };
        match (key.as_str(), self.column_at(at)) {
            _ if event.alt_key() => return,
            ("arrowleft", Some(column)) if event.shift_key() && row.is_none() => {
                self.resize(column, self.width(column) - RESIZE_STEP)
            }
            ("arrowright", Some(column)) if event.shift_key() && row.is_none() => {
                self.resize(column, self.width(column) + RESIZE_STEP)
            }
            ("c", _) if is_far => self.copy(),
            ("m" | "contextmenu", column) if !is_far => self.menu.set(column),
            _ if self.act(at, action) => self.activate(at, false),
            ("enter", _) if self.follow(at) => {}
            ("enter" | " ", _) => self.open(at),
            _ => {
                let Some(next) = self.step(at, &key, is_far) else { return };
                self.activate(next, event.shift_key());
                self.reveal(next);
            }
        }
        event.prevent_default();
    }

    /// The active cell. If the view has left it behind, the keys go on from the view.
    fn present_cell(self) -> Position {
        let at = self.active.get_untracked();
        let rows = self.rows.get_untracked();
        let offset = self.offset.get_untracked();
        let is_seen =
            at.row < 0 || rows.in_view(offset).contains(&(at.row as u64)) || self.anchor.get_untracked().is_some();
        if !is_seen {
            self.active.set(Position { row: rows.top_row(offset) as i64, ..at });
        }
        self.active.get_untracked()
    }

    fn step(self, at: Position, key: &str, is_far: bool) -> Option<Position> {
        let rows = self.rows.get_untracked();
        let page = i64::from(rows.view / rows.each - 1).max(1);
        let Position { mut row, mut column } = at;
        match key {
            "arrowup" => row -= 1,
            "arrowdown" => row += 1,
            "arrowleft" => column -= 1,
            "arrowright" => column += 1,
            "pageup" => row = (row - page).max(0),
            "pagedown" => row = row.saturating_add(page),
            "home" => (row, column) = (if is_far { 0 } else { row }, 0),
            "end" => (row, column) = (if is_far { i64::MAX } else { row }, i32::MAX),
            _ => return None,
        }
        let first_column = if self.gutter > 0 { -1 } else { 0 };
        let last_column = self.heads.read_untracked().len() as i32 - 1;
        Some(Position { row: row.clamp(-1, rows.count as i64 - 1), column: column.min(last_column).max(first_column) })
    }

    pub(super) fn on_pointer_down(self, event: PointerEvent) {
        self.drag.set_value(None);
        let Some(at) = position_of(&event) else { return };
        let target = event_target::<Element>(&event);
        self.activate(at, event.shift_key());
        if target.class_list().contains("pqi-grip") {
            _ = target.set_pointer_capture(event.pointer_id());
            self.drag.set_value(Some((at.column as usize, self.width(at.column as usize) - event.client_x())));
        }
    }

    pub(super) fn on_pointer_move(self, event: PointerEvent) {
        let active = self.active.get_untracked();
        match (self.drag.get_value(), position_of(&event)) {
            _ if event.buttons() != 1 => self.drag.set_value(None),
            (Some((column, origin)), _) => self.resize(column, origin + event.client_x()),
            (None, Some(at)) if at != active && active.of_value().is_some() && event.pointer_type() == "mouse" => {
                self.activate(at, true)
            }
            (None, _) => {}
        }
    }
}
