use leptos::prelude::*;
use parquet_inspector::model::{InspectError, units};

use super::drop_zone::Opener;
use super::keys::keys_section;
use super::rescue::recovery_section;
use crate::browser::Dropped;
use crate::ui::{Picking, Scope, alert, button, file_button, frame, note, tip};
use crate::{Dataset, FileSource, Inspector, Status};

/// "Browse file", drag and drop, "Inspect sample", the status, "Cancel" and "Clear".
///
/// On the server it renders as it is before a file is chosen.
#[component]
pub fn FilePicker(
    /// The inspector to open files in.
    inspector: Inspector,
    /// Where folders and several files go. Without it, there is no "Open folder".
    #[prop(optional_no_strip, into)]
    dataset: Option<Dataset>,
    /// Leaves only the status, errors and "Cancel", for a host that opens files itself.
    #[prop(optional)]
    status_only: bool,
    /// Further buttons, shown after ours.
    #[prop(optional)]
    children: Option<Children>,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
) -> impl IntoView {
    let opener = Opener { inspector, dataset };
    frame(inspector.remote, class, move || {
        let content = picker(opener, !status_only, children.map(|children| children()));
        if status_only { content } else { opener.drop_zone(content) }
    })
}

fn picker(opener: Opener, can_open: bool, more: Option<AnyView>) -> AnyView {
    let Opener { inspector, dataset } = opener;
    let scope = Scope::from(inspector);
    let status = inspector.status();
    let is_blank = Memo::new(move |_| can_open && status.get() == Status::Empty && !opener.has_dataset());
    let name = move || {
        let of_file = inspector.source().with(|source| source.as_ref().map(|source| source.name().to_owned()));
        of_file.or_else(|| Some(dataset?.folder().get()?.name().to_owned()))
    };
    let is_folder = move || inspector.source().with(|source| source.as_ref().is_some_and(FileSource::is_folder));
    let said = move || match status.get() {
        Status::Empty if opener.has_dataset() => "Dataset open",
        Status::Empty => "No file open",
        Status::Opening => "Reading metadata…",
        Status::Cancelled => "Opening was cancelled",
        Status::Inspected(summary) if !summary.is_file() => "Table open",
        Status::Inspected(_) if inspector.recovery().with(Option::is_some) => "Rows recovered",
        Status::Inspected(_) => "File inspected",
        Status::Failed(_) if is_folder() => "Its rows cannot be shown",
        Status::Failed(_) => "The file could not be opened",
    };
    let fetched = move || {
        let is_url = inspector.source().with(|source| source.as_ref().is_some_and(FileSource::is_url));
        is_url.then(|| format!("{} fetched.", units::bytes(inspector.bytes_read().get())))
    };
    let opening = move || {
        let progress = Some(inspector.opening.progress.get())
            .filter(|progress| progress.total > 0 && status.get() == Status::Opening)?;
        Some(view! { <progress aria-label="Opening" value=progress.done as f64 / progress.total as f64 /> })
    };
    let caveat = match can_open {
        true => {
            "Opening checks only the footer; pages may still fail. Clearing does not reach the clipboard or downloads."
        }
        false => "Opening checks only the footer; pages may still fail.",
    };
    let sample = move || {
        if let Some(dataset) = dataset {
            dataset.clear();
        }
        inspector.open_sample();
    };
    let can_retry = move || match status.get() {
        Status::Failed(error) => {
            error.is_read_failure() || matches!(error, InspectError::Timeout(_) | InspectError::WorkerLoad(_))
        }
        other => other == Status::Cancelled,
    };
    let retry = move || {
        let source = inspector.source().get().filter(|_| can_retry())?;
        Some(view! { <div>{button("Try again", "pqi-button", move || inspector.open(source.clone()))}</div> })
    };
    let is_busy = move || inspector.is_busy().get() || dataset.is_some_and(|dataset| dataset.scan.is_running());
    let cancel = move |_| {
        inspector.cancel();
        if let Some(dataset) = dataset.filter(|dataset| untrack(|| dataset.scan.is_running())) {
            dataset.cancel();
        }
    };
    let browse = file_button(
        "Browse file",
        "pqi-button pqi-browse",
        if dataset.is_some() { Picking::Files } else { Picking::OneFile },
        Callback::new(move |()| inspector.prepare()),
        move |files| opener.open(Dropped::Files(files), false),
    );
    let folder = dataset.map(|_| {
        file_button("Open folder", "pqi-button", Picking::Folder, Callback::new(|()| ()), move |files| {
            opener.open(Dropped::Files(files), true)
        })
    });
    view! {
        <div class="pqi-picker" class:pqi-blank=is_blank>
            <div class="pqi-invitation">
                <h2>"Drop a Parquet file here"</h2>
                {dataset.map(|_| note("pqi-text", "Or a folder, or a Delta or Iceberg table."))}
                {note("pqi-text", "See its exact values, how it is stored, and why it is large, slow or refused. Any size; it never leaves this browser.")}
            </div>
            <div class="pqi-title">
                <strong title=name>{name}</strong>
                <span role="status" class:pqi-good=move || inspector.summary().with(Option::is_some)>{said}</span>
                {move || inspector.is_file().then(|| tip(caveat))}
                <span>{fetched}</span>
                {opening}
                {move || inspector.can_return_to_table().get().then(|| button("‹ Back to the table", "pqi-link", move || inspector.return_to_table()))}
            </div>
            <div class="pqi-row pqi-tight pqi-actions">
                {can_open.then(|| (browse, button("Inspect sample", "pqi-button", sample), folder))} {more}
                <button type="button" class="pqi-button pqi-when-open" aria-disabled=move || (!is_busy()).then_some("true") on:click=cancel>"Cancel"</button>
                {can_open.then(|| button("Clear", "pqi-button pqi-when-open", move || opener.clear()))}
            </div>
            <a class="pqi-link pqi-invitation" href=inspector.remote.asset("sample.parquet") download="sample.parquet">"Download the sample"</a>
        </div>
        {move || if let Status::Failed(error) = status.get() { Some(alert(scope, &error, None)) } else { None }}
        {retry}
        {keys_section(inspector)}
        {recovery_section(inspector, dataset)}
    }
    .into_any()
}
