//! A whole value, in the form that suits what it holds.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Cell, Kind, OwnedCell, json_tree, units};

use super::disclosure;
use super::look::{cell_look, visible, visible_in_lines};
use super::plots::{geometry_sketch, vector_plot};
use super::scalar::scalar;
use super::tree::value_tree;

const SHORTEST_VECTOR: usize = 8;
const SHOWN_CHARS: usize = 4000;
const MOST_TURNS: usize = 200;

pub fn rich_value(value: Cell, is_geometry: bool) -> AnyView {
    match value.kind() {
        Kind::List | Kind::Object => nested(value),
        Kind::Bytes if !value.bytes().is_empty() => scalar(Arc::new(value.into())),
        Kind::Text if is_geometry => (geometry_sketch(&value.text()), text(value)).into_any(),
        Kind::Text => json_tree(value.bytes())
            .map_or_else(|| text(value), |tree| (nested(tree.get(0)), folded("As text", value, text)).into_any()),
        _ => text(value),
    }
}

fn text(value: Cell) -> AnyView {
    let brief = value.brief(SHOWN_CHARS);
    let more =
        (value.bytes().len() > brief.len()).then(|| folded("More", value, |value| scalar(Arc::new(value.into()))));
    let (class, shown) =
        if brief.trim().contains('\n') { ("", visible_in_lines(&brief)) } else { cell_look(value, brief, true) };
    view! { <p class="pqi-wrapped"><span class=class>{shown}</span></p> {more} }.into_any()
}

fn folded(label: &'static str, value: Cell, show: fn(Cell) -> AnyView) -> AnyView {
    let value = OwnedCell::from(value);
    disclosure("pqi-aside", label.into_any(), false, Callback::new(move |()| show(value.cell())))
}

fn nested(value: Cell) -> AnyView {
    match vector(value).or_else(|| turns(value)) {
        Some(view) => (view, folded("As a tree", value, value_tree)).into_any(),
        None if value.bytes().is_empty() => view! { <p class="pqi-wrapped">{value.json()}</p> }.into_any(),
        None => value_tree(value),
    }
}

fn vector(value: Cell) -> Option<AnyView> {
    let numbers = value
        .items()
        .map(Cell::as_f64)
        .collect::<Option<Vec<_>>>()
        .filter(|numbers| numbers.len() >= SHORTEST_VECTOR)?;
    let norm = numbers.iter().fold(0.0, |norm: f64, number| norm.hypot(*number));
    let words = format!(
        "Length {} · norm {}",
        units::count(numbers.len() as u64),
        format!("{norm:.5e}").parse().unwrap_or(norm)
    );
    Some(view! { <p>{words}</p> {vector_plot(&numbers)} }.into_any())
}

fn member<'a>(object: Cell<'a>, names: [&str; 2]) -> Option<Cell<'a>> {
    object.entries().find(|(name, _)| object.kind() == Kind::Object && names.contains(name)).map(|(_, value)| value)
}

/// A conversation, as chat models are trained on.
fn turns(value: Cell) -> Option<AnyView> {
    let turn = |item| {
        member(item, ["role", "from"]).filter(|role| role.kind() == Kind::Text).zip(member(item, ["content", "value"]))
    };
    let turns =
        value.items().map(turn).collect::<Option<Vec<_>>>().filter(|turns| (1..=MOST_TURNS).contains(&turns.len()))?;
    let show = |(role, content): (Cell, Cell)| {
        let content = if content.is_nested() { value_tree(content) } else { text(content) };
        view! { <li><strong>{visible(role.brief(40))}</strong> {content}</li> }
    };
    Some(view! { <ol class="pqi-turns">{turns.into_iter().map(show).collect_view()}</ol> }.into_any())
}
