//! A grid that renders only the rows and columns in view.

mod cells;
mod geometry;
mod input;
mod tools;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use geometry::{ROW, Rows};
use leptos::either::Either;
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{Table, units};

pub use tools::{ColumnAction, DataTools};

use super::order::Order;
use super::sketch::{distinct_words, null_share, sketch};
use super::{Scope, named};
use crate::browser;
use crate::state::Job;

const KEYS: &str = "Arrow keys move. Enter sorts, follows a link or shows the detail. Control C copies. Shift with left or right resizes.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub is_descending: bool,
}

/// What the user has arranged, which can outlive one table.
#[derive(Clone, Copy, Default)]
pub struct GridMemory {
    widths: RwSignal<BTreeMap<String, i32>>,
    scroll_left: StoredValue<i32>,
    /// The column that the next table opens at.
    pub wanted_column: StoredValue<Option<usize>>,
    /// Where the focus was, if the last grid was removed while it had it.
    focus: StoredValue<Option<Position>>,
    pub sort: RwSignal<Option<Sort>>,
    pub search: RwSignal<String>,
}

#[derive(Clone, Copy)]
pub struct Grid {
    pub scope: Scope,
    pub table: StoredValue<Arc<Table>>,
    pub order: Signal<Order>,
    /// Whether a header sorts the table's own rows.
    pub is_sortable: bool,
    /// For rows of a file, whose headers act on all of it.
    pub tools: Option<DataTools>,
    pub memory: GridMemory,
    /// The row and column whose detail is asked for.
    pub opened: RwSignal<Option<(usize, usize)>>,
    /// The row and column that the user has moved to.
    pub picked: RwSignal<Option<(usize, usize)>>,
}

/// A cell on the page. Row -1 is the header, and column -1 the gutter.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Position {
    row: i32,
    column: i32,
}

#[derive(Clone, Copy)]
struct State {
    grid: Grid,
    id: u32,
    element: NodeRef<Div>,
    gutter: i32,
    edges: Memo<Vec<i32>>,
    rows: Memo<Rows>,
    scroll: RwSignal<[i32; 2]>,
    active: RwSignal<Position>,
    /// The column being resized, and its width less the pointer's position.
    drag: StoredValue<Option<(usize, i32)>>,
    announcement: RwSignal<&'static str>,
    copying: Job<()>,
}

fn px(length: i32) -> String {
    format!("{length}px")
}

impl Grid {
    pub fn view(self) -> AnyView {
        static GRIDS: AtomicU32 = AtomicU32::new(0);
        let table = self.table.get_value();
        let element = NodeRef::<Div>::new();
        let size = browser::size_of(element);
        let gutter = geometry::gutter_width(&table);
        let header = geometry::header_height(&table) + self.tools.map_or(0, |_| geometry::SKETCH);
        let wanted = geometry::wanted_widths(&table, self.tools.is_some());
        let edges = Memo::new(move |_| {
            let fitted = geometry::fitted(&wanted, size.get()[0] - gutter);
            let table = self.table.get_value();
            self.memory.widths.with(|chosen| {
                geometry::edges(
                    gutter,
                    table
                        .columns
                        .iter()
                        .zip(fitted)
                        .map(|(column, fitted)| chosen.get(&column.name).copied().unwrap_or(fitted)),
                )
            })
        });
        let rows =
            Memo::new(move |_| Rows { count: self.order.with(|order| order.len()), view: size.get()[1] - header });
        let wanted_column = self.memory.wanted_column.try_update_value(Option::take).flatten();
        if let Some(column) = wanted_column {
            self.memory.scroll_left.set_value(edges.with_untracked(|edges| edges[column]) - gutter);
        }
        let scroll = RwSignal::new([self.memory.scroll_left.get_value(), 0]);
        let focus = self.memory.focus.try_update_value(Option::take).flatten();
        let focus =
            focus.map(|at| Position { row: at.row.min(0), column: at.column.min(table.columns.len() as i32 - 1) });
        let active = RwSignal::new(focus.unwrap_or(Position { row: 0, column: wanted_column.unwrap_or(0) as _ }));
        if focus.is_some() {
            browser::focus_if_lost(element);
        }
        on_cleanup(move || {
            let has_focus = element.try_get_untracked().flatten().is_some_and(|element| browser::has_focus(&element));
            self.memory.focus.try_set_value(active.try_get_untracked().filter(|_| has_focus));
        });
        let drag = StoredValue::new(None);
        let announcement = RwSignal::new("");
        let id = GRIDS.fetch_add(1, Ordering::Relaxed);
        let state = State {
            grid: self,
            id,
            element,
            gutter,
            edges,
            rows,
            scroll,
            active,
            drag,
            announcement,
            copying: Job::new(self.scope.remote),
        };

        let shown_columns = Memo::new(move |_| {
            edges.with(|edges| geometry::columns_in_view(edges, scroll.get()[0], size.get()[0].max(1300)))
        });
        if let Some(tools) = self.tools {
            let in_view = move || edges.with(|edges| geometry::columns_at(edges, scroll.get()[0], size.get()[0]));
            let in_view = Memo::new(move |_| in_view());
            Effect::new(move |_| tools.on_view.run(in_view.get()));
        }
        let shown_rows = Memo::new(move |_| rows.get().in_view(scroll.get()[1]));
        let top = move || {
            (shown_rows.get().start as i64 * i64::from(ROW) - rows.get().offset(scroll.get()[1])) as i32
                + scroll.get()[1]
        };
        Effect::new(move |_| {
            // Scrolling lays the page out at once, which is better left to the next frame.
            let left = Some(self.memory.scroll_left.get_value()).filter(|left| *left != 0);
            element.get().zip(left).map(|(element, left)| element.set_scroll_left(left))
        });
        let descendant = move || {
            let Position { row, column } = active.get();
            let is_shown = (row < 0 || shown_rows.get().contains(&(row as usize)))
                && (column < 0 || shown_columns.get().contains(&(column as usize)));
            is_shown.then(|| format!("pqi-cell-{id}"))
        };
        let clicked = move |event: leptos::ev::MouseEvent| {
            if drag.get_value().is_none() {
                state.on_click(&event);
            }
        };
        view! {
            <div class="pqi-grid" role="grid" tabindex="0" aria-label=table.title.clone() aria-description=[KEYS, self.tools.map_or("", |_| tools::KEYS)].concat() aria-activedescendant=descendant
                aria-rowcount=move || rows.get().count + 1 aria-colcount=table.columns.len() + usize::from(gutter > 0) node_ref=element
                on:scroll=move |_| state.note_scroll() on:keydown=move |event| state.on_key(event) on:click=clicked
                on:dblclick=move |event| { if let Some(at) = input::position_of(&event) { state.open(at); } }
                on:pointerdown=move |event| state.on_pointer_down(event) on:pointermove=move |event| state.on_pointer_move(event)>
                <div class="pqi-sheet" role="rowgroup" style:width=move || px(edges.with(|edges| edges[edges.len() - 1])) style:height=move || px(header + rows.get().height())>
                    <div class="pqi-head" role="row" aria-rowindex="1" data-row="-1" style:height=px(header)>{move || state.headers(shown_columns.get())}</div>
                    <div class="pqi-body" role="presentation" style:top=move || px(header + top())>{move || state.body(shown_rows.get(), shown_columns.get())}</div>
                </div>
            </div>
            <span class="pqi-unseen" aria-live="polite">{announcement}</span>
        }
        .into_any()
    }
}

/// What one element of the grid shows. Headers, gutter and values share it, so that the page has one copy of the markup.
#[derive(Default)]
struct Shown {
    role: &'static str,
    class: String,
    text_class: &'static str,
    text: String,
    /// The class and text of a second element: a type, or the size of a large value.
    extra: Option<(&'static str, String)>,
    /// What takes the place of the text, or follows the rest.
    marked: Option<AnyView>,
    tools: Option<AnyView>,
    description: Option<String>,
    tooltip: Option<String>,
    sort: Option<&'static str>,
    bar: Option<String>,
    indent: Option<String>,
}

impl State {
    fn note_scroll(self) {
        if let Some(element) = self.element.get_untracked() {
            self.scroll.set([element.scroll_left(), element.scroll_top()]);
            self.grid.memory.scroll_left.set_value(element.scroll_left());
        }
    }

    fn cell(self, at: Position, active: Position, edges: &[i32], shown: Shown) -> impl IntoView + use<> {
        let [left, right] =
            usize::try_from(at.column).map_or([0, self.gutter], |column| [edges[column], edges[column + 1]]);
        let is_active = at == active;
        let has_grip = at.row < 0 && at.column >= 0;
        view! {
            <div role=shown.role class=shown.class + if is_active { " pqi-active" } else { "" } id=is_active.then(|| format!("pqi-cell-{}", self.id))
                aria-colindex=at.column + 1 + i32::from(self.gutter > 0) aria-sort=shown.sort data-column=at.column title=shown.tooltip aria-description=shown.description
                style:left=px(left) style:width=px(right - left) style=("--pqi-bar", shown.bar) style:padding-left=shown.indent>
                <span class=shown.text_class>{shown.marked.map_or(Either::Left(shown.text), Either::Right)}</span>
                {shown.extra.map(|(class, text)| view! { <span class=class>{text}</span> })}
                {shown.tools}
                {has_grip.then(|| view! { <span class="pqi-grip" /> })}
            </div>
        }
    }

    fn headers(self, columns: Range<usize>) -> impl IntoView + use<> {
        let table = self.grid.table.get_value();
        let edges = self.edges.read();
        let active = self.active.get();
        let sort = self.grid.memory.sort.get();
        let header = |class: &str, text: &str| Shown {
            role: "columnheader",
            class: format!("pqi-cell {class}"),
            text: text.to_owned(),
            ..Shown::default()
        };
        let gutter = (self.gutter > 0)
            .then(|| (-1, header("pqi-gutter", if table.first_row.is_some() { "Row" } else { "Go to" })));
        let headers = columns.map(|index| {
            let column = &table.columns[index];
            let class = [
                if cells::is_numeric(column) { "pqi-number" } else { "" },
                if self.can_sort(index) { " pqi-sortable" } else { "" },
            ]
            .concat();
            let profile = self.grid.tools.and_then(|tools| tools.profile.run(index));
            let shown = Shown {
                tools: self.grid.tools.map(|_| {
                    let funnel = view! { <span class="pqi-funnel" title="Filter by this column" aria-hidden="true" /> };
                    (
                        profile.as_deref().map_or_else(|| view! { <span class="pqi-sketch" /> }.into_any(), sketch),
                        funnel,
                    )
                        .into_any()
                }),
                description: profile
                    .map(|profile| format!("{} distinct, {} null", distinct_words(&profile), null_share(&profile))),
                extra: (!column.type_label.is_empty()).then(|| ("pqi-type", column.type_label.clone())),
                sort: sort
                    .filter(|sort| sort.column == index)
                    .map(|sort| if sort.is_descending { "descending" } else { "ascending" }),
                tooltip: Some(column.name.clone()),
                text_class: if column.name.is_empty() {
                    "pqi-absent"
                } else if column.failure.as_ref().is_some_and(|error| !error.is_locked()) {
                    "pqi-failed"
                } else {
                    ""
                },
                ..header(&class, named(&column.name))
            };
            (index as i32, shown)
        });
        gutter
            .into_iter()
            .chain(headers)
            .map(|(column, shown)| self.cell(Position { row: -1, column }, active, &edges, shown))
            .collect_view()
    }

    fn body(self, rows: Range<usize>, columns: Range<usize>) -> impl IntoView + use<> {
        let table = self.grid.table.get_value();
        let order = self.grid.order.get();
        let edges = self.edges.read();
        let active = self.active.get();
        let are_numeric: Vec<_> = table.columns[columns.clone()].iter().map(cells::is_numeric).collect();
        // Indentation shows a tree only while its rows are all there and in order.
        let is_tree = order.len() == table.rows && self.grid.memory.sort.get().is_none();
        let needle = self.grid.tools.and_then(|tools| tools.needle.get_value());
        let line = |(position, row): (usize, usize)| {
            let gutter =
                (self.gutter > 0).then(|| match (table.position(row), table.jumps.get(row).copied().flatten()) {
                    (Some(position), _) => ("rowheader", "", units::count(position)),
                    (None, jump) => ("gridcell", "pqi-link", jump.map_or("", |_| "Preview rows").to_owned()),
                });
            let gutter = gutter.map(|(role, text_class, text)| {
                (-1, Shown { role, class: "pqi-cell pqi-gutter".to_owned(), text_class, text, ..Shown::default() })
            });
            let values = columns.clone().zip(&are_numeric).map(|(index, is_numeric)| {
                let cells::Look { cell_class, text_class, text, tooltip, bar, size } =
                    cells::look(&table.columns[index], row, *is_numeric, edges[index + 1] - edges[index]);
                let is_link = index == 0 && table.links.get(row).is_some_and(Option::is_some);
                let indent = table
                    .depths
                    .get(row)
                    .filter(|_| index == 0 && is_tree)
                    .map(|depth| px(10 + geometry::INDENT * i32::from(*depth)));
                let cell = table.columns[index].cells.get(row);
                let marked = needle.as_ref().and_then(|needle| tools::marked(cell, needle));
                let text_class = if is_link { "pqi-link" } else { text_class };
                let text = if is_link { named(&text).to_owned() } else { text };
                (
                    index as i32,
                    Shown {
                        role: "gridcell",
                        class: cell_class,
                        text_class,
                        text,
                        marked,
                        tooltip,
                        bar,
                        extra: size.map(|size| ("pqi-size", size)),
                        indent,
                        ..Shown::default()
                    },
                )
            });
            let cells = gutter
                .into_iter()
                .chain(values)
                .map(|(column, shown)| self.cell(Position { row: position as i32, column }, active, &edges, shown));
            view! { <div class="pqi-line" role="row" aria-rowindex=position + 2 data-row=position>{cells.collect_view()}</div> }
        };
        rows.filter_map(|position| Some((position, *order.get(position)? as usize))).map(line).collect_view()
    }
}
