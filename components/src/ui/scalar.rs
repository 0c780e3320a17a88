//! Text, bytes, a picture or a sound in full.

use std::net::IpAddr;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use leptos::prelude::*;
use parquet_inspector::model::{Kind, OwnedCell, spell_bytes, units};

use super::look::visible_in_lines;
use super::media::media;
use super::{button, choice, disclosure, note};
use crate::browser;

/// Longer values are cut on the page; copying gives all of them.
const SHOWN_BYTES: usize = 48_000;

#[derive(Clone, Copy, PartialEq)]
enum ByteForm {
    Text,
    Hex,
    Base64,
    Address,
    Uuid,
}

/// The last two need a value of the right length.
const BYTE_FORMS: [(ByteForm, &str); 5] = [
    (ByteForm::Text, "Text"),
    (ByteForm::Hex, "Hex"),
    (ByteForm::Base64, "Base64"),
    (ByteForm::Address, "IP address"),
    (ByteForm::Uuid, "UUID"),
];

fn forms_for(len: usize) -> &'static [(ByteForm, &'static str)] {
    match len {
        16 => &BYTE_FORMS,
        4 => &BYTE_FORMS[..4],
        _ => &BYTE_FORMS[..3],
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|nibble| char::from_digit(nibble.into(), 16))
        .collect()
}

fn address(bytes: &[u8]) -> Option<IpAddr> {
    <[u8; 4]>::try_from(bytes).map(IpAddr::from).or(<[u8; 16]>::try_from(bytes).map(IpAddr::from)).ok()
}

pub fn copy_button(text: impl Fn() -> String + 'static) -> AnyView {
    let outcome = RwSignal::new("");
    let copy = move || browser::copy_and_tell(text(), outcome);
    view! { {button("Copy value", "pqi-button", copy)} <span class="pqi-hint" aria-live="polite">{outcome}</span> }
        .into_any()
}

pub fn scalar(whole: Arc<OwnedCell>) -> AnyView {
    let Some(media) = media(whole.cell()) else { return spelled(whole) };
    let size = units::bytes(whole.cell().bytes().len() as u64);
    (
        media,
        disclosure(
            "pqi-aside",
            format!("Its {size}").into_any(),
            false,
            Callback::new(move |()| spelled(whole.clone())),
        ),
    )
        .into_any()
}

/// Text as it is, or bytes in the form that the user picks.
fn spelled(whole: Arc<OwnedCell>) -> AnyView {
    let value = whole.cell();
    let form = RwSignal::new(ByteForm::Text);
    let is_bytes = value.kind() == Kind::Bytes;
    let len = value.bytes().len();
    let spell = move |limit: usize| {
        let value = whole.cell();
        let bytes = &value.bytes()[..len.min(limit)];
        match form.get() {
            _ if !is_bytes => String::from_utf8_lossy(bytes).into_owned(),
            ByteForm::Text => spell_bytes(bytes),
            ByteForm::Hex => hex(bytes),
            ByteForm::Address => address(bytes).map(|address| address.to_string()).unwrap_or_default(),
            ByteForm::Uuid => [0..4, 4..6, 6..8, 8..10, 10..16].map(|part| hex(&bytes[part])).join("-"),
            ByteForm::Base64 => BASE64_STANDARD.encode(bytes),
        }
    };
    let all = spell.clone();
    view! {
        <pre class="pqi-value" tabindex="0" role="group" aria-label="Value">{move || visible_in_lines(&spell(SHOWN_BYTES))}</pre>
        {(len > SHOWN_BYTES).then(|| note("pqi-hint", format!("This is the start of {}. Copying gives all of it.", units::bytes(len as u64))))}
        <div class="pqi-row pqi-fields">
            {is_bytes.then(|| choice("Show bytes as", forms_for(len), form))}
            {copy_button(move || untrack(|| all(usize::MAX)))}
        </div>
    }
    .into_any()
}
