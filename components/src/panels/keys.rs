//! The keys that an encrypted file wants.

use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use parquet_inspector::model::{Encryption, Key, KeyState, WantedKey, text_or_bytes, units};

use crate::Inspector;
use crate::ui::{button, disclosure, fresh, note, secret_field, text_field};

/// A label names this many columns, and shows this many characters of key metadata.
const NAMED_COLUMNS: usize = 4;
const SHOWN_METADATA: usize = 2_000;

pub fn keys_section(inspector: Inspector) -> AnyView {
    fresh(move || {
        let encryption = inspector.encryption().get()?;
        let missing = encryption.keys().filter(|wanted| wanted.state != KeyState::Right).count() as u64;
        let state = if missing == 0 { "all keys fit".to_owned() } else { units::counted(missing, "key") + " wanted" };

        let content = Callback::new(move |()| form(inspector, &encryption));
        let section =
            untrack(|| disclosure("pqi-fold", format!("Encrypted · {state}").into_any(), missing > 0, content));
        Some(view! { <div class="pqi-rescue" role="group" aria-label="Keys">{section}</div> }.into_any())
    })
}

fn label(wanted: &WantedKey) -> String {
    let named = units::join(wanted.columns.iter().take(NAMED_COLUMNS).cloned());
    match wanted.columns.len() {
        0 => "Footer key".to_owned(),
        1..=NAMED_COLUMNS => format!("Key for {named}"),
        all => format!("Key for {named} and {} more", all - NAMED_COLUMNS),
    }
}

fn key_row(wanted: &WantedKey, typed: RwSignal<String>) -> AnyView {
    let entry = match wanted.state {
        KeyState::Right => note("pqi-text", format!("{}: it fits.", label(wanted))),
        state => secret_field(label(wanted), typed, state.fault().map(|fault| format!("That key {fault}."))),
    };
    let metadata: String = text_or_bytes(&wanted.metadata).chars().take(SHOWN_METADATA).collect();
    let metadata = (!metadata.is_empty() && wanted.state != KeyState::Right)
        .then(|| view! { <p class="pqi-hint">"Key metadata: " <code>{metadata}</code></p> });
    view! { <div class="pqi-key-field">{entry} {metadata}</div> }.into_any()
}

fn remarks(encryption: &Encryption) -> String {
    let is_missing = |wanted: &&WantedKey| wanted.state != KeyState::Right;
    let has_locked_columns = encryption.columns.iter().any(|wanted| is_missing(&wanted));
    let has_footer_key = encryption.footer.state == KeyState::Right;
    let is_signed = !encryption.has_encrypted_footer;
    let remarks = [
        (
            encryption.keys().filter(is_missing).any(WantedKey::is_wrapped),
            "These keys are wrapped by a key service. What is needed here is each unwrapped data key, not the master key.",
        ),
        (is_signed && has_footer_key, "The footer is plain, and its signature is right."),
        (is_signed && !has_footer_key, "The footer is plain. Its signature is checked when its key is given."),
        (!is_signed && has_locked_columns, "The sizes of locked columns are hidden too, and count as 0."),
        (
            encryption.has_ctr_pages,
            "Its pages are in AES-CTR, which is not authenticated: changed bytes may go unnoticed.",
        ),
        (true, "Keys stay in memory, until Clear or another file."),
    ];
    remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| *remark).collect::<Vec<_>>().join(" ")
}

/// It is no `<form>` and has no password field, since browsers offer to save those.
fn form(inspector: Inspector, encryption: &Encryption) -> AnyView {
    let fields: Vec<_> = encryption.keys().map(|wanted| (wanted.clone(), RwSignal::new(String::new()))).collect();
    let rows = fields.iter().map(|(wanted, typed)| key_row(wanted, *typed)).collect_view();
    let is_unlocked = encryption.keys().all(|wanted| wanted.state == KeyState::Right);
    let has_prefix = encryption.keys().any(|wanted| wanted.state == KeyState::Right);
    let prefix = RwSignal::new(String::new());
    let prefix_field = (encryption.needs_aad_prefix && !has_prefix).then(|| text_field("AAD prefix", prefix, "Text"));
    let unlock = Callback::new(move |()| {
        let Some(source) = inspector.source().get_untracked() else { return };
        let given = |typed: &RwSignal<String>| Some(typed.get_untracked()).filter(|typed| !typed.is_empty());
        let mut keys = source.keys().clone();
        for (wanted, typed) in &fields {
            given(typed).into_iter().for_each(|typed| keys.set(wanted, Key::Typed(typed)));
        }
        keys.aad_prefix = given(&prefix).map(String::into_bytes).or(keys.aad_prefix);
        inspector.reopen(source.with_keys(keys));
    });
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            unlock.run(());
        }
    };
    view! {
        <div class="pqi-key-fields" on:keydown=on_key>{rows} {prefix_field}</div>
        <div class="pqi-row">
            {(!is_unlocked).then(|| button("Unlock", "pqi-button pqi-primary", move || unlock.run(())))}
            {note("pqi-hint", remarks(encryption))}
        </div>
    }
    .into_any()
}
