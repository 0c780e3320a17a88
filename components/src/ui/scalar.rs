//! Text, bytes or a picture in full.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use gloo_file::{Blob, ObjectUrl};
use leptos::prelude::*;
use parquet_inspector::model::{Cell, Kind, OwnedCell, spell_bytes, units};
use send_wrapper::SendWrapper;

use super::{button, choice, note};
use crate::browser;

/// Longer values are cut on the page; copying gives all of them.
const SHOWN_BYTES: usize = 48_000;

#[derive(Clone, Copy, PartialEq)]
enum ByteForm {
    Text,
    Hex,
    Base64,
}

const BYTE_FORMS: [(ByteForm, &str); 3] =
    [(ByteForm::Text, "Text"), (ByteForm::Hex, "Hex"), (ByteForm::Base64, "Base64")];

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

pub fn copy_button(text: impl Fn() -> String + 'static) -> AnyView {
    let outcome = RwSignal::new("");
    let copy = move || browser::copy_and_tell(text(), outcome);
    view! { {button("Copy value", "pqi-button", copy)} <span class="pqi-hint" aria-live="polite">{outcome}</span> }
        .into_any()
}

/// Text as it is, or bytes in the form that the user picks.
pub fn scalar(whole: Arc<OwnedCell>) -> AnyView {
    let value = whole.cell();
    let form = RwSignal::new(ByteForm::Text);
    let is_bytes = value.kind() == Kind::Bytes;
    let len = value.bytes().len();
    let picture = picture(value);
    let spell = move |limit: usize| {
        let value = whole.cell();
        let bytes = &value.bytes()[..len.min(limit)];
        match form.get() {
            _ if !is_bytes => String::from_utf8_lossy(bytes).into_owned(),
            ByteForm::Text => spell_bytes(bytes),
            ByteForm::Hex => bytes
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .filter_map(|nibble| char::from_digit(nibble.into(), 16))
                .collect(),
            ByteForm::Base64 => BASE64_STANDARD.encode(bytes),
        }
    };
    let all = spell.clone();
    view! {
        {picture}
        <pre class="pqi-value" tabindex="0" role="group" aria-label="Value">{move || spell(SHOWN_BYTES)}</pre>
        {(len > SHOWN_BYTES).then(|| note("pqi-hint", format!("This is the start of {}. Copying gives all of it.", units::bytes(len as u64))))}
        <div class="pqi-row pqi-fields">
            {is_bytes.then(|| choice("Show bytes as", &BYTE_FORMS, form))}
            {copy_button(move || untrack(|| all(usize::MAX)))}
        </div>
    }
    .into_any()
}
