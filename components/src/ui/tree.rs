//! Trees whose branches are made when they are opened.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Cell, Cells, Kind, units};

use super::detail::{is_picture, scalar};
use super::grid::cell_look;

const ITEMS_AT_ONCE: usize = 100;

/// A `<details>` whose content is made when it is first opened.
pub fn disclosure(class: &'static str, summary: AnyView, is_open: bool, content: Callback<(), AnyView>) -> AnyView {
    let was_opened = RwSignal::new(is_open);
    let opened = move |_| was_opened.maybe_update(|was| !std::mem::replace(was, true));
    view! {
        <details class=class open=is_open on:toggle=opened>
            <summary>{summary}</summary>
            <div class="pqi-inside">{move || was_opened.get().then(|| untrack(|| content.run(())))}</div>
        </details>
    }
    .into_any()
}

pub fn owned(cell: Cell) -> Arc<Cells> {
    let mut cells = Cells::default();
    cells.push_cell(cell);
    Arc::new(cells)
}

pub fn value_tree(value: Cell) -> AnyView {
    view! { <div class="pqi-tree" tabindex="0" role="group" aria-label="Value as a tree">{children(owned(value), 0, 0)}</div> }.into_any()
}

fn children(parent: Arc<Cells>, first: usize, depth: usize) -> AnyView {
    let value = parent.get(0);
    let mut labelled: Box<dyn Iterator<Item = (String, Cell)>> = match value.kind() {
        Kind::Object => Box::new(value.entries().skip(first).map(|(key, value)| (key.to_owned(), value))),
        _ => Box::new(value.items().enumerate().skip(first).map(|(index, item)| (index.to_string(), item))),
    };
    let mut nodes: Vec<_> =
        labelled.by_ref().take(ITEMS_AT_ONCE).map(|(label, value)| node(label, value, depth)).collect();
    if let more @ 1.. = labelled.count() {
        let parent = parent.clone();
        nodes.push(disclosure(
            "pqi-more",
            format!("{} more", units::count(more as u64)).into_any(),
            false,
            Callback::new(move |()| children(parent.clone(), first + ITEMS_AT_ONCE, depth)),
        ));
    }
    nodes.into_any()
}

fn node(label: String, value: Cell, depth: usize) -> AnyView {
    const BRIEF: usize = 80;
    let (class, text) = cell_look(value, value.brief(BRIEF), true);
    let line = view! { <span class="pqi-key">{label}</span> <span class=class>{text}</span> }.into_any();
    let has_more = if value.is_nested() {
        !value.bytes().is_empty()
    } else {
        value.kind() == Kind::Bytes || value.bytes().len() > BRIEF
    };
    if !has_more {
        return view! { <div class="pqi-leaf">{line}</div> }.into_any();
    }
    let (is_open, value) =
        (is_picture(value) || (value.is_nested() && depth == 0 && value.bytes().len() < 500), owned(value));
    disclosure(
        "",
        line,
        is_open,
        Callback::new(move |()| {
            if value.get(0).is_nested() { children(value.clone(), 0, depth + 1) } else { scalar(value.clone()) }
        }),
    )
}
