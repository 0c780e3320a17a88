//! One cell in full.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use gloo_file::{Blob, ObjectUrl};
use leptos::html::Dialog;
use leptos::prelude::*;
use parquet_inspector::model::{Cell, Cells, Kind, Place, Query, spell_bytes, units};
use send_wrapper::SendWrapper;

use super::grid::cell_look;
use super::tree::value_tree;
use super::{Scope, button, choice, note, query_view};
use crate::browser;

/// Longer values are cut on the page; copying gives all of them.
const SHOWN_BYTES: usize = 48_000;

fn picture_type(value: Cell) -> Option<&'static str> {
    let signatures = [(&b"\x89PNG\r\n\x1a\n"[..], "image/png"), (b"\xff\xd8\xff", "image/jpeg")];
    signatures
        .iter()
        .find(|(signature, _)| value.kind() == Kind::Bytes && value.bytes().starts_with(signature))
        .map(|(_, kind)| *kind)
}

pub fn is_picture(value: Cell) -> bool {
    picture_type(value).is_some()
}

fn picture(value: Cell) -> Option<AnyView> {
    let url = SendWrapper::new(ObjectUrl::from(Blob::new_with_options(value.bytes(), Some(picture_type(value)?))));
    let image = view! { <img class="pqi-picture" alt="The value as a picture" src=url.to_string() /> };
    on_cleanup(move || drop(url));
    Some(image.into_any())
}

fn copy_button(text: impl Fn() -> String + 'static) -> AnyView {
    let outcome = RwSignal::new("");
    let copy = move || browser::copy_and_tell(text(), outcome);
    view! { {button("Copy value", "pqi-button", copy)} <span class="pqi-hint" aria-live="polite">{outcome}</span> }
        .into_any()
}

/// Text as it is, or bytes in the form that the user picks.
pub fn scalar(cells: Arc<Cells>) -> AnyView {
    let (value, form) = (cells.get(0), RwSignal::new(0));
    let (is_bytes, len) = (value.kind() == Kind::Bytes, value.bytes().len());
    let picture = picture(value);
    let spell = move |limit: usize| {
        let value = cells.get(0);
        let bytes = &value.bytes()[..len.min(limit)];
        match form.get() {
            _ if !is_bytes => String::from_utf8_lossy(bytes).into_owned(),
            0 => spell_bytes(bytes),
            1 => bytes
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .filter_map(|nibble| char::from_digit(nibble.into(), 16))
                .collect(),
            _ => BASE64_STANDARD.encode(bytes),
        }
    };
    let all = spell.clone();
    view! {
        {picture}
        <pre class="pqi-value" tabindex="0" role="group" aria-label="Value">{move || spell(SHOWN_BYTES)}</pre>
        {(len > SHOWN_BYTES).then(|| note("pqi-hint", format!("This is the start of {}. Copying gives all of it.", units::bytes(len as u64))))}
        <div class="pqi-row pqi-fields">
            {is_bytes.then(|| choice("Show bytes as", ["Text", "Hex", "Base64"].map(str::to_owned).into(), form))}
            {copy_button(move || untrack(|| all(usize::MAX)))}
        </div>
    }
    .into_any()
}

/// A dialog with the value, and beside it the answer to `stored`.
pub fn cell_dialog(
    scope: Scope,
    title: String,
    cells: Arc<Cells>,
    stored: Option<Query>,
    on_close: Callback<()>,
) -> AnyView {
    let dialog = NodeRef::<Dialog>::new();
    Effect::new(move |_| dialog.get().map(|dialog| dialog.show_modal()));
    let close = move || {
        if let Some(dialog) = dialog.get_untracked() {
            dialog.close();
        }
    };
    let go = Callback::new(move |place: Place| {
        close();
        scope.go.run(place);
    });
    let value = cells.get(0);
    let content = match value.kind() {
        _ if value.bytes().is_empty() => {
            let (class, text) = cell_look(value, value.brief(2), true);
            view! { <p><span class=class>{text}</span></p> }.into_any()
        }
        Kind::List | Kind::Object => {
            let (tree, cells) = (value_tree(value), cells.clone());
            view! { {tree} <div class="pqi-row">{copy_button(move || cells.get(0).json())}</div> }.into_any()
        }
        _ => scalar(cells.clone()),
    };
    view! {
        <dialog class="pqi-dialog" aria-label="Cell detail" node_ref=dialog on:close=move |_| on_close.run(())>
            <div class="pqi-stack">
                <div class="pqi-row"><h2>{title}</h2> {button("Close", "pqi-button pqi-end", close)}</div>
                {content}
                {stored.map(|query| view! { <h3>"As stored"</h3> {query_view(Scope { go, ..scope }, query)} })}
            </div>
        </dialog>
    }
    .into_any()
}
