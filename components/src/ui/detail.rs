//! One cell in full.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use gloo_file::{Blob, ObjectUrl};
use leptos::html::Dialog;
use leptos::prelude::*;
use parquet_inspector::model::{Cell, Cells, Kind, Place, Query, Reply, Request, Table, spell_bytes, units};
use send_wrapper::SendWrapper;

use super::grid::cell_look;
use super::tree::{owned, value_tree};
use super::{Scope, button, choice, fresh, job_status, note, query_view};
use crate::browser;
use crate::state::{Job, JobState};

/// Longer values are cut on the page; copying gives all of them.
const SHOWN_BYTES: usize = 48_000;

/// A cell's whole value, or how to get it.
pub enum CellValue {
    Held(Arc<Cells>),
    InFile(Request),
}

impl CellValue {
    pub fn of(table: &Table, row: usize, column: usize) -> Self {
        let column = &table.columns[column];
        let cell = column.cells.get(row);
        match column.origin.zip(table.first_row) {
            Some((origin, first)) if cell.kind() == Kind::Start => {
                Self::InFile(Request::Value(origin, first + row as u64))
            }
            _ => Self::Held(owned(cell)),
        }
    }

    /// Copies it, and puts how that went in `outcome`.
    pub fn copy(self, job: Job, outcome: RwSignal<&'static str>) {
        match self {
            Self::Held(cells) => browser::copy_and_tell(cells.get(0).text().into_owned(), outcome),
            Self::InFile(request) => job.start(async move {
                let reply = job.reply(request, Vec::new()).await?;
                match &reply {
                    Ok(Reply::Value(cells)) => outcome.try_set(browser::copy(&cells.get(0).text()).await),
                    _ => outcome.try_set("The value could not be read."),
                };
                Some(reply.map(|_| Reply::Done))
            }),
        }
    }
}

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

fn whole_value(cells: Arc<Cells>) -> AnyView {
    let value = cells.get(0);
    match value.kind() {
        _ if value.bytes().is_empty() => {
            let (class, text) = cell_look(value, value.brief(2), true);
            view! { <p><span class=class>{text}</span></p> }.into_any()
        }
        Kind::List | Kind::Object => {
            let tree = value_tree(value);
            view! { {tree} <div class="pqi-row">{copy_button(move || cells.get(0).json())}</div> }.into_any()
        }
        _ => scalar(cells),
    }
}

/// A dialog with the value, and beside it the answer to `stored`.
pub fn cell_dialog(
    scope: Scope,
    title: String,
    value: CellValue,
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
    let job = Job::new(scope.remote);
    match value {
        CellValue::Held(cells) => job.set(JobState::Done(Reply::Value(cells))),
        CellValue::InFile(request) => job.request(request),
    }
    // The second question comes after the first, and so finds the page open at this value.
    let content = fresh(move || {
        let JobState::Done(Reply::Value(cells)) = job.state.get() else { return None };
        let as_stored = |query| view! { <h3>"As stored"</h3> {query_view(Scope { go, ..scope }, query)} };
        Some(untrack(|| (whole_value(cells), stored.clone().map(as_stored)).into_any()))
    });
    view! {
        <dialog class="pqi-dialog" aria-label="Cell detail" node_ref=dialog on:close=move |_| on_close.run(())>
            <div class="pqi-stack">
                <div class="pqi-row"><h2>{title}</h2> {button("Close", "pqi-button pqi-end", close)}</div>
                {job_status(scope, job, "Reading the whole value", move || job.cancel())}
                {content}
            </div>
        </dialog>
    }
    .into_any()
}
