//! The offer to recover rows, and the mark of a file that was recovered.

use leptos::prelude::*;
use parquet_inspector::model::Recovery;

use crate::ui::{Picking, button, file_button, fresh, job_status, note};
use crate::{Dataset, Inspector, Status, browser};

pub fn recovery_section(inspector: Inspector, dataset: Option<Dataset>) -> AnyView {
    fresh(move || {
        let source = inspector.source().get()?;
        if let Some(recovery) = source.recovery() {
            return Some(mark(inspector, &recovery));
        }
        let may_be_recovered = matches!(inspector.status().get(), Status::Failed(error) if error.may_be_recovered());
        (may_be_recovered && !source.is_folder() && !source.is_url()).then(|| untrack(|| offer(inspector, dataset)))
    })
}

fn mark(inspector: Inspector, recovery: &Recovery) -> AnyView {
    let download = move || {
        if let Some(copy) = inspector.source().get_untracked().and_then(|source| source.blob()) {
            browser::download(&(inspector.stem() + ".parquet"), "application/vnd.apache.parquet", &copy);
        }
    };
    view! {
        <div class="pqi-alert pqi-warning" role="group" aria-label="Recovery">
            <p><strong>"Recovered: "</strong> {recovery.account()} " The original is untouched."</p>
            {button("Download a repaired copy", "pqi-button", download)}
        </div>
    }
    .into_any()
}

fn offer(inspector: Inspector, dataset: Option<Dataset>) -> AnyView {
    let job = inspector.recovering;
    let steps = move || {
        if job.is_running() {
            return ().into_any();
        }
        if job.result().is_none() {
            let start = button("Recover rows", "pqi-button pqi-primary", move || inspector.recover(None));
            return view! { <div class="pqi-row">{start}</div> }.into_any();
        }
        let choose = file_button(
            "Choose a healthy file",
            "pqi-button",
            Picking::OneFile,
            Callback::new(|()| ()),
            move |mut files| inspector.recover(Some(files.swap_remove(0).1.into())),
        );
        let folder = dataset.and_then(|dataset| dataset.folder().get());
        let neighbours = folder.zip(inspector.source().get()).map(|(folder, part)| folder.neighbours(part.name()));
        let neighbours = neighbours.into_iter().flatten().map(|part| {
            button(format!("Use {}", part.name()), "pqi-button", move || inspector.recover(Some(part.clone())))
        });
        let account = job.answer().map(|recovery| note("pqi-text", recovery.account()));
        view! { {account} <div class="pqi-row">{neighbours.collect_view()} {choose}</div> }.into_any()
    };
    let status = job_status(inspector.into(), *job, "Walking the pages");
    view! { <div class="pqi-rescue" role="group" aria-label="Recovery">{status} {steps}</div> }.into_any()
}
