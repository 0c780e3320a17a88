//! The markup of the header and of the rows.

use std::ops::Range;

use leptos::either::Either;
use leptos::prelude::*;
use parquet_inspector::model::units;

use super::sheet::{Gutter, Sheet, Spot};
use super::{Position, State, cells, geometry, px, tools};
use crate::ui::sketch::{distinct_words, null_share, sketch};
use crate::ui::{named, visible};

/// What one element of the grid shows. Headers, gutter and values share it, so that the page has one copy of the markup.
#[derive(Default)]
struct Shown {
    role: &'static str,
    class: String,
    text_class: &'static str,
    text: String,
    /// What takes the place of the text.
    content: Option<AnyView>,
    /// The class and text of a second element: a type, or the size of a large value.
    extra: Option<(&'static str, String)>,
    tools: Option<AnyView>,
    description: Option<String>,
    tooltip: Option<String>,
    sort: Option<&'static str>,
    bar: Option<String>,
    indent: Option<String>,
}

/// What all cells of one rendering need.
struct Canvas {
    edges: Vec<i32>,
    pinned: usize,
    active: Position,
    selection: Option<(Range<u64>, Range<usize>)>,
}

impl State {
    fn canvas(self) -> Canvas {
        let pinned = self.grid.sheet.read_value().pinned();
        Canvas { edges: self.edges.get(), pinned, active: self.active.get(), selection: self.selection() }
    }

    fn cell(self, at: Position, canvas: &Canvas, shown: Shown) -> impl IntoView + use<> {
        let [left, right] = usize::try_from(at.column)
            .map_or([0, self.gutter], |column| [canvas.edges[column], canvas.edges[column + 1]]);
        let is_active = at == canvas.active;
        let is_in = |((rows, columns), (row, column)): (&(Range<u64>, Range<usize>), _)| {
            rows.contains(&row) && columns.contains(&column)
        };
        let is_selected = canvas.selection.as_ref().zip(at.of_value()).is_some_and(is_in);
        let has_grip = at.row < 0 && at.column >= 0;
        let is_pinned = at.column < canvas.pinned as i32;
        let class = [
            shown.class.as_str(),
            if is_active { " pqi-active" } else { "" },
            if is_pinned { " pqi-pinned" } else { "" },
        ]
        .concat();
        view! {
            <div role=shown.role class=class id=is_active.then(|| format!("pqi-cell-{}", self.id)) aria-selected=is_selected.then_some("true")
                aria-colindex=at.column + 1 + i32::from(self.gutter > 0) aria-sort=shown.sort aria-description=shown.description
                data-column=at.column title=shown.tooltip
                style:left=px(left) style:width=px(right - left) style=("--pqi-bar", shown.bar) style:padding-left=shown.indent>
                <span class=shown.text_class>{shown.content.map_or(Either::Left(shown.text), Either::Right)}</span>
                {shown.extra.map(|(class, text)| view! { <span class=class>{text}</span> })}
                {shown.tools}
                {has_grip.then(|| view! { <span class="pqi-grip" /> })}
            </div>
        }
    }

    fn line(
        self,
        row: i64,
        canvas: &Canvas,
        gutter: Option<Shown>,
        cells: Vec<(usize, Shown)>,
    ) -> impl IntoView + use<> {
        let cells = gutter
            .map(|shown| (-1, shown))
            .into_iter()
            .chain(cells.into_iter().map(|(column, shown)| (column as i32, shown)));
        cells.map(|(column, shown)| self.cell(Position { row, column }, canvas, shown)).collect_view()
    }

    pub(super) fn headers(self, columns: &[usize]) -> impl IntoView + use<> {
        let gutter = match self.grid.sheet.read_value().gutter() {
            Gutter::None => None,
            Gutter::Jumps => Some("Go to"),
            Gutter::Positions(_) => Some("Row"),
        };
        let gutter = gutter.map(|text| Shown {
            role: "columnheader",
            class: "pqi-cell pqi-gutter".to_owned(),
            text: text.to_owned(),
            ..Shown::default()
        });
        self.line(-1, &self.canvas(), gutter, columns.iter().map(|column| (*column, self.header(*column))).collect())
    }

    fn header(self, column: usize) -> Shown {
        let head = self.heads.read()[column].clone();
        let profile = self.grid.tools.and_then(|tools| tools.profile.run(column));
        let tools = self.grid.tools.map(|_| {
            let sketch = profile.as_deref().map_or_else(|| view! { <span class="pqi-sketch" /> }.into_any(), sketch);
            view! { {sketch} <span class="pqi-more-actions" title="Filter, sort, pin or hide" aria-hidden="true" /> }
                .into_any()
        });
        let sort = self.grid.memory.sort.get().filter(|sort| sort.column == column);
        let classes = [
            "pqi-cell",
            if head.is_numeric { " pqi-number" } else { "" },
            if self.can_sort(column) { " pqi-sortable" } else { "" },
        ];
        Shown {
            role: "columnheader",
            class: classes.concat(),
            text_class: if head.name.is_empty() { "pqi-absent" } else { "" },
            text: visible(named(&head.name).to_owned()),
            extra: (!head.type_label.is_empty()).then(|| ("pqi-type", head.type_label.clone())),
            tools,
            description: profile
                .map(|profile| format!("{} distinct, {} null", distinct_words(&profile), null_share(&profile))),
            tooltip: Some(format!("{} {}", head.name, head.type_label).trim_end().to_owned()),
            sort: sort.map(|sort| if sort.is_descending { "descending" } else { "ascending" }),
            ..Shown::default()
        }
    }

    pub(super) fn body(self, rows: Range<u64>, columns: &[usize]) -> impl IntoView + use<> {
        let sheet = self.grid.sheet.get_value();
        let canvas = self.canvas();
        let heads = self.heads.get();
        let needle = self.grid.tools.and_then(|tools| tools.needle.get());
        let is_tree = sheet.is_tree();
        let value = |row, column: usize| {
            let Some(spot) = sheet.spot(row, column) else {
                return Shown {
                    role: "gridcell",
                    class: "pqi-cell".to_owned(),
                    text_class: "pqi-unread",
                    ..Shown::default()
                };
            };
            let shown =
                value(&spot, heads[column].is_numeric, canvas.edges[column + 1] - canvas.edges[column], is_tree);
            let content = shown.content.or_else(|| tools::marked(spot.cell(), needle.as_ref()?));
            Shown { content, ..shown }
        };
        let line = |row: u64| {
            let cells = self.line(
                row as i64,
                &canvas,
                gutter(&*sheet, row),
                columns.iter().map(|column| (*column, value(row, *column))).collect(),
            );
            let is_in_window = move || self.grid.tools.is_some_and(|tools| tools.window.get().contains(&row));
            view! { <div class="pqi-line" class:pqi-in-window=is_in_window role="row" aria-rowindex=row + 2 data-row=row>{cells}</div> }
        };
        rows.map(line).collect_view()
    }
}

fn gutter(sheet: &dyn Sheet, row: u64) -> Option<Shown> {
    let (role, text_class, text) = match sheet.gutter() {
        Gutter::None => return None,
        Gutter::Positions(_) => ("rowheader", "", sheet.position(row).map_or("…".to_owned(), units::count)),
        Gutter::Jumps => {
            let jump = sheet.spot(row, 0).and_then(|spot| *spot.piece.table.jumps.get(spot.row)?);
            ("gridcell", "pqi-link", jump.map_or("", |_| "Preview rows").to_owned())
        }
    };
    Some(Shown { role, class: "pqi-cell pqi-gutter".to_owned(), text_class, text, ..Shown::default() })
}

fn value(spot: &Spot, is_numeric: bool, width: i32, is_tree: bool) -> Shown {
    if let Some(url) = spot.picture_url() {
        let content = Some(
            view! { <img class="pqi-thumbnail" alt="A picture" decoding="async" draggable="false" src=url /> }
                .into_any(),
        );
        return Shown { role: "gridcell", class: "pqi-cell".to_owned(), content, ..Shown::default() };
    }
    let table = &spot.piece.table;
    let cells::Look { cell_class, text_class, text, tooltip, bar, size } =
        cells::look(spot.column(), spot.row, is_numeric, width);
    let is_link = spot.column == 0 && table.links.get(spot.row).is_some_and(Option::is_some);
    let depth = table.depths.get(spot.row).filter(|_| spot.column == 0 && is_tree);
    Shown {
        role: "gridcell",
        class: cell_class,
        text_class: if is_link { "pqi-link" } else { text_class },
        text: if is_link { named(&text).to_owned() } else { text },
        tooltip,
        bar,
        extra: size.map(|size| ("pqi-size", size)),
        indent: depth.map(|depth| px(10 + geometry::INDENT * i32::from(*depth))),
        ..Shown::default()
    }
}
