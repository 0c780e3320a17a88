//! Keeps the offset, the scroll bars and the row window together.
//!
//! The offset is the truth. Among billions of rows, one pixel of the scroll bar is thousands of them.

use leptos::prelude::*;
use web_sys::WheelEvent;

use super::tools::DataTools;
use super::{Position, State, geometry};

/// Browsers round scroll positions, so a smaller difference is none.
const SLACK: i32 = 1;

impl State {
    /// Moves the view on the user's word.
    fn scroll_to(self, offset: i64) {
        let rows = self.rows.get_untracked();
        let before = rows.top_row(self.offset.get_untracked());
        let offset = rows.clamped(offset);
        self.grid.memory.offset.set(offset);
        if let Some(tools) = self.grid.tools.filter(|_| rows.top_row(offset) != before) {
            tools.on_scroll.run(rows.top_row(offset));
        }
    }

    fn scroll_top(self) -> i32 {
        self.rows.get().scroll_at(self.offset.get())
    }

    pub(super) fn on_scroll(self) {
        let Some(element) = self.element.get_untracked().filter(|element| element.client_height() > 0) else { return };
        if self.is_jumping.get_value() {
            return;
        }
        if (element.scroll_left() - self.grid.memory.left.get_untracked()).abs() > SLACK {
            self.revealed.set_value(None);
        }
        self.grid.memory.left.set(element.scroll_left());
        let rows = self.rows.get_untracked();
        // The browser scrolls too, to keep a grid that has changed its size within its rows. The window must stay.
        let is_resized = element.client_height() - self.header != rows.view;
        let is_at_end = element.scroll_top() + element.client_height() + SLACK >= element.scroll_height();
        if is_resized || (is_at_end && self.offset.get_untracked() == rows.clamped(i64::MAX)) {
            return;
        }
        let slack = if rows.is_scaled() { SLACK } else { 0 };
        if (element.scroll_top() - untrack(|| self.scroll_top())).abs() > slack {
            self.scroll_to(rows.offset_at(element.scroll_top()));
        }
    }

    pub(super) fn on_wheel(self, event: &WheelEvent) {
        let rows = self.rows.get_untracked();
        if !rows.is_scaled() || event.ctrl_key() || event.shift_key() || event.delta_x().abs() > event.delta_y().abs() {
            return;
        }
        event.prevent_default();
        let unit = match event.delta_mode() {
            WheelEvent::DOM_DELTA_LINE => rows.each,
            WheelEvent::DOM_DELTA_PAGE => rows.view,
            _ => 1,
        };
        self.scroll_to(self.offset.get_untracked().saturating_add((event.delta_y() * f64::from(unit)).round() as i64));
    }

    pub(super) fn reveal(self, at: Position) {
        if let Ok(row) = u64::try_from(at.row) {
            self.scroll_to(self.rows.get_untracked().revealing(row, self.offset.get_untracked()));
        }
        self.reveal_column(at.column);
    }

    fn reveal_column(self, column: i32) -> Option<()> {
        self.revealed.set_value(Some(column));
        let pinned = untrack(|| self.grid.sheet.read_value().pinned());
        let column = usize::try_from(column).ok().filter(|column| *column >= pinned)?;
        let edges = self.edges.read_untracked();
        let earliest = edges.get(column + 1)? - self.element.get_untracked()?.client_width();
        let latest = edges[column] - edges[pinned];
        self.grid.memory.left.update(|left| *left = (*left).max(earliest).min(latest));
        Some(())
    }

    /// Has the scroll bars follow every move that they did not make themselves.
    pub(super) fn keep_scroll_bars(self, size: Signal<[i32; 2]>) {
        let memory = self.grid.memory;
        // Columns get their widths only once they have been read.
        let reveal_again =
            move || self.reveal_column(self.revealed.get_value().filter(|_| self.drag.get_value().is_none())?);
        Effect::watch(move || self.edges.track(), move |_, _, _| reveal_again(), false);
        Effect::new(move |_| {
            let column = memory.wanted_column.get().filter(|_| size.get()[0] > 0)?;
            memory.wanted_column.set(None);
            self.active.update(|at| at.column = column as i32);
            self.reveal_column(column as i32)
        });
        Effect::new(move |_| {
            let element = self.element.get().filter(|_| size.get()[0] > 0)?;
            let is_off = (element.scroll_top() - self.scroll_top()).abs() > 0
                || (element.scroll_left() - memory.left.get()).abs() > SLACK;
            memory.left.track();
            if is_off && !std::mem::replace(&mut *self.is_jumping.write_value(), true) {
                // By then the sheet has its new size.
                request_animation_frame(move || {
                    if self.is_jumping.try_set_value(false).is_none() {
                        element.set_scroll_top(untrack(|| self.scroll_top()));
                        element.set_scroll_left(memory.left.get_untracked());
                    }
                });
            }
            Some(())
        });
    }

    /// Has the view start where the window does, and tells what is in it.
    pub(super) fn follow_window(self, tools: DataTools, size: Memo<[i32; 2]>) {
        let memory = self.grid.memory;
        Effect::new(move |_| {
            let rows = self.rows.get();
            let first = tools.window.get().start;
            let target = rows.clamped(rows.offset_of(first));
            if rows.top_row(target) != rows.top_row(self.offset.get_untracked())
                || memory.offset.get_untracked() != self.offset.get_untracked()
            {
                memory.offset.set(target);
            }
        });
        let in_view = Memo::new(move |_| {
            (
                self.rows.get().in_view(self.offset.get()),
                geometry::columns_at(&self.edges.read(), memory.left.get(), size.get()[0]),
            )
        });
        Effect::watch(move || in_view.get(), move |in_view, _, _| tools.on_view.run(in_view.clone()), true);
    }
}
