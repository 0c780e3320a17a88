//! One cell in full.

use std::sync::Arc;

use leptos::html::Dialog;
use leptos::prelude::*;
use parquet_inspector::model::{Kind, OwnedCell, Place};

use super::cell_value::CellValue;
use super::look::cell_look;
use super::scalar::{copy_button, scalar};
use super::tree::value_tree;
use super::{Scope, button, fresh, job_status};
use crate::state::Job;

fn whole_value(whole: Arc<OwnedCell>) -> AnyView {
    let value = whole.cell();
    match value.kind() {
        _ if value.bytes().is_empty() => {
            let (class, text) = cell_look(value, value.brief(2), true);
            view! { <p><span class=class>{text}</span></p> }.into_any()
        }
        Kind::List | Kind::Object => {
            let tree = value_tree(value);
            view! { {tree} <div class="pqi-row">{copy_button(move || whole.cell().json())}</div> }.into_any()
        }
        _ => scalar(whole),
    }
}

/// A dialog with the value, and then what `below` shows.
pub fn cell_dialog(
    scope: Scope,
    title: String,
    value: CellValue,
    below: Option<Callback<Scope, AnyView>>,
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
        CellValue::Held(whole) => job.finish(whole),
        CellValue::InFile(request) => job.request(request),
    }
    // The second question comes after the first, and so finds the page open at this value.
    let content = fresh(move || {
        let whole = job.answer()?;
        Some(untrack(|| (whole_value(whole), below.map(|below| below.run(Scope { go, ..scope }))).into_any()))
    });
    view! {
        <dialog class="pqi-dialog" aria-label="Cell detail" node_ref=dialog on:close=move |_| _ = on_close.try_run(())>
            <div class="pqi-stack">
                <div class="pqi-row"><h2>{title}</h2> {button("Close", "pqi-button pqi-end", close)}</div>
                {job_status(scope, *job, "Reading the whole value")}
                {content}
            </div>
        </dialog>
    }
    .into_any()
}
