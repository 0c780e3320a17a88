//! Trees whose branches are made when they are opened.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Cell, Kind, OwnedCell, units};

use super::disclosure;
use super::look::cell_look;
use super::media::media_type;
use super::scalar::scalar;

const ITEMS_AT_ONCE: usize = 100;

pub fn value_tree(value: Cell) -> AnyView {
    view! { <div class="pqi-tree" tabindex="0" role="group" aria-label="Value as a tree">{children(Arc::new(OwnedCell::from(value)), 0, 0)}</div> }.into_any()
}

fn children(parent: Arc<OwnedCell>, first: usize, depth: usize) -> AnyView {
    let value = parent.cell();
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
    let (class, text) = match media_type(value) {
        Some(kind) => ("pqi-soft", kind.to_owned()),
        None => cell_look(value, value.brief(BRIEF), true),
    };
    let line = view! { <span class="pqi-key">{label}</span> <span class=class>{text}</span> }.into_any();
    let has_more = if value.is_nested() {
        !value.bytes().is_empty()
    } else {
        value.kind() == Kind::Bytes || value.bytes().len() > BRIEF
    };
    if !has_more {
        return view! { <div class="pqi-leaf">{line}</div> }.into_any();
    }
    let is_open = media_type(value).is_some() || (value.is_nested() && depth == 0 && value.bytes().len() < 500);
    let value = Arc::new(OwnedCell::from(value));
    disclosure(
        "",
        line,
        is_open,
        Callback::new(move |()| {
            if value.cell().is_nested() { children(value.clone(), 0, depth + 1) } else { scalar(value.clone()) }
        }),
    )
}
