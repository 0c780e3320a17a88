//! Copying and downloading a table. One that holds only the starts of large values is written by the worker.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use parquet_inspector::model::{
    ExportFormat, Formulas, InspectError, Table, TableWriter, Written, markdown_text, units,
};
use web_sys::Blob;

use super::order::{Order, slices};
use super::{Scope, button, job_status, note};
use crate::browser;
use crate::client::Ending;
use crate::state::{Job, Run};

/// More text than this brings a browser or a spreadsheet to a halt when pasted.
const MOST_COPIED: u64 = 64 << 20;

pub async fn write_on_page(table: &Table, rows: &[u32], format: ExportFormat) -> (Vec<u8>, u64) {
    let mut text = Vec::new();
    let mut writer = TableWriter::begin(table, format, &mut text);
    for (index, slice) in slices(table, rows).enumerate() {
        if index > 0 {
            browser::breathe().await;
        }
        writer.write_rows(table, slice, &mut text);
    }
    let guarded = writer.end(&mut text);
    (text, guarded)
}

/// A file that a worker has written, as text for the clipboard.
pub async fn copied_text(file: Blob) -> Ending<String> {
    if file.size() as u64 > MOST_COPIED {
        let size = units::bytes(file.size() as u64);
        let limit = units::bytes(MOST_COPIED);
        let why = format!("these rows are {size} of text, and at most {limit} is copied; download them instead");
        return Some(Err(InspectError::Invalid(why)));
    }
    gloo_file::futures::read_as_text(&file.into()).await.ok().map(Ok)
}

fn under_file_name(scope: Scope, markdown: &str) -> String {
    let name = scope
        .inspector
        .and_then(|inspector| inspector.summary().get_untracked())
        .map(|summary| markdown_text(&summary.name));
    name.map_or(markdown.to_owned(), |name| format!("From {name}:\n\n{markdown}"))
}

/// Copies some Markdown under the file's name. `subject` tells the button from others of its kind.
pub fn markdown_button(scope: Scope, subject: &str, markdown: Callback<(), String>) -> AnyView {
    let outcome = RwSignal::new("");
    let copy = move |_| browser::copy_and_tell(under_file_name(scope, &markdown.run(())), outcome);
    view! {
        <span class="pqi-hint" aria-live="polite">{outcome}</span>
        <button type="button" class="pqi-quiet" aria-label=format!("{subject}: copy as Markdown") on:click=copy>"Markdown"</button>
    }
    .into_any()
}

/// Gives a table, and its rows that are on show. It may have to ask a worker.
pub type RowSource = Callback<Run, LocalBoxFuture<'static, Ending<(Arc<Table>, Order)>>>;

/// One table's exports, and how the last one went.
#[derive(Clone, Copy)]
struct Exports {
    scope: Scope,
    source: RowSource,
    job: Job<Written>,
    format: RwSignal<ExportFormat>,
    outcome: RwSignal<&'static str>,
}

impl Exports {
    /// Without a format, it copies Markdown.
    fn run(self, format: Option<ExportFormat>) {
        format.inspect(|format| self.format.set(*format));
        self.outcome.set("");
        self.job.start_repeatable(move || async move {
            let (table, order) = match self.source.try_run(*self.job)?.await? {
                Ok(rows) => rows,
                Err(error) => return Some(Err(error)),
            };
            if let Some(failure) = table
                .columns
                .iter()
                .map(|column| column.failure.clone())
                .collect::<Option<Vec<_>>>()
                .and_then(|mut all| all.pop())
            {
                return Some(Err(failure));
            }
            let Some(format) = format else {
                let markdown = table.to_markdown(order.iter().map(|row| *row as usize));
                self.outcome.try_set(browser::copy(&under_file_name(self.scope, &markdown)).await);
                return Some(Ok(Written::default()));
            };
            self.export(&table, &order, format).await
        });
    }

    async fn export(self, table: &Table, order: &Order, format: ExportFormat) -> Ending<Written> {
        let is_copy = matches!(format, ExportFormat::Tsv(_));
        let Some(export) = table.whole_export(format).filter(|_| !table.is_whole()) else {
            let (text, guarded) = write_on_page(table, order, format).await;
            if is_copy {
                self.outcome.try_set(browser::copy(&String::from_utf8_lossy(&text)).await);
            } else {
                self.download(table, format, gloo_file::Blob::new(&text[..]).into());
            }
            return Some(Ok(Written { guarded, ..Written::default() }));
        };
        let (written, blob) = match self.job.ask_for_file(export).await? {
            Ok(written) => written,
            Err(error) => return Some(Err(error)),
        };
        if !is_copy {
            self.download(table, format, blob);
            return Some(Ok(written));
        }
        let text = copied_text(blob).await?;
        if let Ok(text) = &text {
            self.outcome.try_set(browser::copy(text).await);
        }
        Some(text.map(|_| written))
    }

    fn download(self, table: &Table, format: ExportFormat, text: Blob) {
        browser::download(&self.scope.download_name(&table.title, format.suffix()), format.media_type(), &text);
    }
}

/// The buttons for copy and download, and what there is to say after one was used.
pub fn table_exports(scope: Scope, table: Arc<Table>, order: Signal<Order>) -> [AnyView; 2] {
    let title = table.title.clone();
    let source =
        Callback::new(move |_| std::future::ready(Some(Ok((table.clone(), order.get_untracked())))).boxed_local());
    exports(scope, source, Some(title), Signal::stored(()))
}

/// The same for rows of the file. What was said of the last export goes when `rows` changes.
pub fn file_exports(scope: Scope, source: RowSource, rows: Signal<()>) -> [AnyView; 2] {
    exports(scope, source, None, rows)
}

fn exports(scope: Scope, source: RowSource, title: Option<String>, rows: Signal<()>) -> [AnyView; 2] {
    let job = Job::new(scope.remote);
    let exports = Exports { scope, source, job, format: RwSignal::new(ExportFormat::Json), outcome: RwSignal::new("") };
    let forget = move || {
        if !untrack(|| job.is_running()) {
            job.reset();
            exports.outcome.set("");
        }
    };
    Effect::watch(move || rows.get(), move |_, _, _| forget(), false);
    let action = |label: &'static str, short: &'static str, spoken: &'static str, format| {
        let name = title.as_ref().map(|title| format!("{title}: {spoken}"));
        let text = if title.is_none() { label } else { short };
        view! { <button type="button" class="pqi-quiet" aria-label=name on:click=move |_| exports.run(format)>{text}</button> }
    };
    let actions = [
        action("Copy", "Copy", "copy", Some(ExportFormat::Tsv(Formulas::Guard))),
        action("Markdown", "Markdown", "copy as Markdown", None),
        action("Download CSV", "CSV", "save as CSV", Some(ExportFormat::Csv(Formulas::Guard))),
        action("Download JSON", "JSON", "save as JSON", Some(ExportFormat::Json)),
    ];
    let buttons = view! {
        <div class="pqi-row pqi-end pqi-exports"><span class="pqi-hint" aria-live="polite">{exports.outcome}</span> {actions}</div>
    };
    let notice = move || {
        let guarded = exports.job.answer().map(|written| written.guarded).filter(|guarded| *guarded > 0)?;
        let (label, unguarded) = match exports.format.get_untracked() {
            ExportFormat::Tsv(_) => ("Copy unguarded", ExportFormat::Tsv(Formulas::Keep)),
            _ => ("Download unguarded CSV", ExportFormat::Csv(Formulas::Keep)),
        };
        let offer = button(label, "pqi-button", move || exports.run(Some(unguarded)));
        Some(view! { <div class="pqi-alert pqi-note">{guard_notice(guarded)} {offer}</div> })
    };
    let status = job_status(scope, *exports.job, "Reading whole values");
    [
        buttons.into_any(),
        view! { <div class="pqi-late">{status}</div> <div class="pqi-live" aria-live="polite">{notice}</div> }
            .into_any(),
    ]
}

pub fn guard_notice(fields: u64) -> AnyView {
    let fields = units::counted(fields, "field");
    note("pqi-text", format!("{fields} that a spreadsheet would run as a formula got an apostrophe."))
}
