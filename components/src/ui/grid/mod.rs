//! A grid that renders only the rows and columns in view.

mod cells;
mod geometry;
mod input;
mod lines;
mod menu;
mod scrolling;
mod selection;
mod sheet;
mod tools;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use geometry::Rows;
pub use geometry::wanted_width;
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::units;
pub use sheet::{Gutter, Head, Piece, Sheet, Spot};
pub use tools::{ColumnAction, DataTools};

use super::cell_value::CellValue;
use super::detail::cell_dialog;
use super::{Scope, fresh};
use crate::browser;
use crate::state::Job;

const KEYS: &str = "Arrow keys move, and select with Shift. Enter sorts, follows a link or shows the detail. Control C copies. In a header, Shift with left or right resizes.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub is_descending: bool,
}

/// What the user has arranged, which can outlive one table.
#[derive(Clone, Copy, Default)]
pub struct GridMemory {
    widths: RwSignal<BTreeMap<String, i32>>,
    left: RwSignal<i32>,
    /// How far into the rows the view starts.
    offset: RwSignal<i64>,
    active: RwSignal<Position>,
    /// Whether the last grid was removed while it had the focus.
    had_focus: StoredValue<bool>,
    /// A column to bring into view.
    pub wanted_column: RwSignal<Option<usize>>,
    pub sort: RwSignal<Option<Sort>>,
    pub search: RwSignal<String>,
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub scope: Scope,
    pub sheet: StoredValue<Arc<dyn Sheet>>,
    /// Whether a header sorts the table's own rows.
    pub is_sortable: bool,
    /// For rows of a file, whose headers act on all of it.
    pub tools: Option<DataTools>,
    pub memory: GridMemory,
    /// The row and column whose detail is asked for.
    pub opened: RwSignal<Option<(u64, usize)>>,
    /// The row and column that the user has moved to.
    pub picked: RwSignal<Option<(u64, usize)>>,
}

/// A cell on the page. Row -1 is the header, and column -1 the gutter.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Position {
    row: i64,
    column: i32,
}

impl Position {
    /// Its row and column, if it holds a value.
    fn of_value(self) -> Option<(u64, usize)> {
        self.row.try_into().ok().zip(self.column.try_into().ok())
    }
}

#[derive(Clone, Copy)]
struct State {
    grid: Grid,
    id: u32,
    element: NodeRef<Div>,
    gutter: i32,
    header: i32,
    heads: Memo<Arc<[Head]>>,
    edges: Memo<Vec<i32>>,
    rows: Memo<Rows>,
    /// Kept within the rows, however many there are now.
    offset: Memo<i64>,
    /// Whether the scroll bar is yet to follow a jump.
    is_jumping: StoredValue<bool>,
    /// The column that was last brought into view, until the user scrolls sideways.
    revealed: StoredValue<Option<i32>>,
    active: RwSignal<Position>,
    /// The other corner of the selected cells.
    anchor: RwSignal<Option<Position>>,
    /// The column being resized, and its width less the pointer's position.
    drag: StoredValue<Option<(usize, i32)>>,
    /// The column whose menu is open.
    menu: RwSignal<Option<usize>>,
    announcement: RwSignal<String>,
    copying: Job<()>,
}

fn px(length: i32) -> String {
    format!("{length}px")
}

impl Grid {
    pub fn new(scope: Scope, sheet: Arc<dyn Sheet>, memory: GridMemory) -> Self {
        let sheet = StoredValue::new(sheet);
        Self {
            scope,
            sheet,
            is_sortable: false,
            tools: None,
            memory,
            opened: RwSignal::default(),
            picked: RwSignal::default(),
        }
    }

    /// The dialog for a cell, with what `below` shows after the value.
    pub fn detail(self, spot: &Spot, below: Option<Callback<Scope, AnyView>>) -> AnyView {
        let name = &spot.column().name;
        let title = spot.position().map_or(name.clone(), |position| format!("{name}, row {}", units::count(position)));
        let close = Callback::new(move |()| _ = self.opened.try_set(None));
        cell_dialog(self.scope, title, CellValue::of(&spot.piece.table, spot.row, spot.column), below, close)
    }

    fn state(self, element: NodeRef<Div>, size: Memo<[i32; 2]>, header: i32) -> State {
        static GRIDS: AtomicU32 = AtomicU32::new(0);
        let sheet = move || self.sheet.get_value();
        let gutter = geometry::gutter_width(untrack(|| sheet().gutter()));
        let heads = Memo::new(move |_| sheet().heads());
        let wanted = Memo::new(move |_| {
            let width = |(head, values)| geometry::column_width(head, values, self.tools.is_some());
            heads.get().iter().zip(sheet().wanted_widths()).map(width).collect::<Vec<_>>()
        });
        let edges = Memo::new(move |_| {
            let fitted = geometry::fitted(&wanted.read(), size.get()[0] - gutter);
            let chosen = self.memory.widths.read();
            let width = |(head, fitted): (&Head, i32)| chosen.get(&head.name).copied().unwrap_or(fitted);
            geometry::edges(gutter, heads.get().iter().zip(fitted).map(width))
        });
        let rows = Memo::new(move |_| {
            let each = if sheet().has_pictures() { geometry::PICTURE_ROW } else { geometry::ROW };
            Rows { count: sheet().rows(), each, view: (size.get()[1] - header).max(0) }
        });
        State {
            grid: self,
            id: GRIDS.fetch_add(1, Ordering::Relaxed),
            element,
            gutter,
            header,
            heads,
            edges,
            rows,
            offset: Memo::new(move |_| rows.get().clamped(self.memory.offset.get())),
            is_jumping: StoredValue::default(),
            revealed: StoredValue::default(),
            active: self.memory.active,
            anchor: RwSignal::default(),
            drag: StoredValue::default(),
            menu: RwSignal::default(),
            announcement: RwSignal::default(),
            copying: Job::new(self.scope.remote),
        }
    }

    pub fn view(self, title: String) -> AnyView {
        let element = NodeRef::<Div>::new();
        let measured = browser::size_of(element);
        // A grid that is hidden keeps its shape.
        let size = Memo::new(move |last| {
            Some(measured.get()).filter(|size| size[0] > 0).or(last.copied()).unwrap_or_default()
        });
        let header = geometry::header_height(&untrack(|| self.sheet.read_value().heads()), self.tools.is_some());
        let state = self.state(element, size, header);
        let State { heads, edges, rows, offset, active, .. } = state;
        state.keep_scroll_bars(measured);
        self.tools.inspect(|tools| state.follow_window(*tools, size));
        if self.memory.had_focus.get_value() {
            browser::focus_if_lost(element);
        }
        on_cleanup(move || {
            let has_focus = element.try_get_untracked().flatten().is_some_and(|element| browser::has_focus(&element));
            self.memory.had_focus.try_set_value(has_focus);
        });

        let shown_columns = Memo::new(move |_| {
            let near = geometry::columns_in_view(&edges.read(), self.memory.left.get(), size.get()[0].max(1300));
            let pinned = self.sheet.read_value().pinned();
            (0..pinned).chain(near.start.max(pinned)..near.end).collect::<Vec<_>>()
        });
        let shown_rows = Memo::new(move |_| rows.get().rendered(offset.get()));
        let top = move || {
            (rows.get().offset_of(shown_rows.get().start) - offset.get()) as i32 + rows.get().scroll_at(offset.get())
        };
        let descendant = move || {
            let Position { row, column } = active.get();
            let is_shown = (row < 0 || shown_rows.get().contains(&(row as u64)))
                && (column < 0 || shown_columns.read().contains(&(column as usize)));
            is_shown.then(|| format!("pqi-cell-{}", state.id))
        };
        let said = fresh(move || {
            Some(state.announcement.get())
                .filter(|said| !said.is_empty())
                .map(|said| view! { <span>{said}</span> }.into_any())
        });
        view! {
            <div class="pqi-frame">
                <div class="pqi-grid" role="grid" tabindex="0" aria-label=title aria-multiselectable="true" aria-activedescendant=descendant
                    aria-description=[KEYS, self.tools.map_or("", |_| tools::KEYS)].concat() node_ref=element
                    aria-rowcount=move || rows.get().count + 1 aria-colcount=move || heads.read().len() + usize::from(state.gutter > 0)
                    style=("--_pqi-row", move || px(rows.get().each))
                    on:scroll=move |_| state.on_scroll() on:wheel=move |event| state.on_wheel(&event) on:keydown=move |event| state.on_key(event)
                    on:click=move |event| state.on_click(&event) on:dblclick=move |event| _ = input::position_of(&event).map(|at| state.open(at))
                    on:pointerdown=move |event| state.on_pointer_down(event) on:pointermove=move |event| state.on_pointer_move(event)>
                    <div class="pqi-sheet" role="rowgroup" style:width=move || px(edges.with(|edges| edges[edges.len() - 1])) style:height=move || px(header + rows.get().height())>
                        <div class="pqi-head" role="row" aria-rowindex="1" data-row="-1" style:height=px(header)>{move || state.headers(&shown_columns.get())}</div>
                        <div class="pqi-body" role="presentation" style:top=move || px(header + top())>{move || state.body(shown_rows.get(), &shown_columns.get())}</div>
                    </div>
                </div>
                <div class="pqi-toast" aria-live="polite">{said}</div>
                {fresh(move || state.menu.get().and_then(|column| untrack(|| state.column_menu(column))))}
            </div>
        }
        .into_any()
    }
}
