//! Copying and downloading a table. One that holds only the starts of large values is written by the worker.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{ExportFormat, Formulas, InspectError, Table, TableWriter, Written, units};
use web_sys::Blob;

use super::order::{Order, slices};
use super::{Scope, button, job_status, note};
use crate::browser;
use crate::client::Ending;
use crate::state::Job;

/// More text than this brings a browser or a spreadsheet to a halt when pasted.
const MOST_COPIED: u64 = 64 << 20;

async fn write_on_page(table: &Table, rows: &[u32], format: ExportFormat) -> (Vec<u8>, u64) {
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

/// One table's exports, and how the last one went.
#[derive(Clone, Copy)]
struct Exports {
    scope: Scope,
    table: StoredValue<Arc<Table>>,
    order: Signal<Order>,
    job: Job<Written>,
    format: RwSignal<ExportFormat>,
    outcome: RwSignal<&'static str>,
}

impl Exports {
    fn run(self, format: ExportFormat) {
        self.format.set(format);
        self.outcome.set("");
        self.job.start_repeatable(move || self.export(format));
    }

    async fn export(self, format: ExportFormat) -> Ending<Written> {
        let table = self.table.try_get_value()?;
        let is_copy = matches!(format, ExportFormat::Tsv(_));
        let Some(export) = table.whole_export(format).filter(|_| !table.is_whole()) else {
            let (text, guarded) = write_on_page(&table, &self.order.get_untracked(), format).await;
            if is_copy {
                self.outcome.try_set(browser::copy(&String::from_utf8_lossy(&text)).await);
            } else {
                self.download(&table, format, gloo_file::Blob::new(&text[..]).into());
            }
            return Some(Ok(Written { guarded, ..Written::default() }));
        };
        let (written, blob) = match self.job.ask_for_file(export).await? {
            Ok(written) => written,
            Err(error) => return Some(Err(error)),
        };
        if !is_copy {
            self.download(&table, format, blob);
        } else if blob.size() as u64 <= MOST_COPIED {
            let text = gloo_file::futures::read_as_text(&blob.into()).await.ok()?;
            self.outcome.try_set(browser::copy(&text).await);
        } else {
            let size = units::bytes(blob.size() as u64);
            let limit = units::bytes(MOST_COPIED);
            let why = format!("these rows are {size} of text, and at most {limit} is copied; download them instead");
            return Some(Err(InspectError::Invalid(why)));
        }
        Some(Ok(written))
    }

    fn download(self, table: &Table, format: ExportFormat, text: Blob) {
        browser::download(&self.scope.download_name(&table.title, format.suffix()), format.media_type(), &text);
    }
}

/// The buttons for copy and download, and what there is to say after one was used.
pub fn table_exports(scope: Scope, table: Arc<Table>, order: Signal<Order>, is_preview: bool) -> [AnyView; 2] {
    let title = table.title.clone();
    let is_empty = table.columns.iter().all(|column| column.failure.is_some());
    let is_whole = table.is_whole();
    let exports = Exports {
        scope,
        table: StoredValue::new(table),
        order,
        job: Job::new(scope.remote),
        format: RwSignal::new(ExportFormat::Json),
        outcome: RwSignal::new(""),
    };
    let action = |label: &'static str, short: &'static str, spoken: &'static str, format| {
        let name = (!is_preview).then(|| format!("{title}: {spoken}"));
        let text = if is_preview { label } else { short };
        view! { <button type="button" class="pqi-quiet" aria-label=name disabled=is_empty on:click=move |_| exports.run(format)>{text}</button> }
    };
    let actions = [
        action("Copy", "Copy", "copy", ExportFormat::Tsv(Formulas::Guard)),
        action("Download CSV", "CSV", "save as CSV", ExportFormat::Csv(Formulas::Guard)),
        action("Download JSON", "JSON", "save as JSON", ExportFormat::Json),
    ];
    let buttons = view! {
        <div class="pqi-row pqi-end pqi-tight"><span class="pqi-hint" aria-live="polite">{exports.outcome}</span> {actions}</div>
    };
    let notice = move || {
        let guarded = exports.job.answer().map(|written| written.guarded).filter(|guarded| *guarded > 0)?;
        let (label, unguarded) = match exports.format.get_untracked() {
            ExportFormat::Tsv(_) => ("Copy unguarded", ExportFormat::Tsv(Formulas::Keep)),
            _ => ("Download unguarded CSV", ExportFormat::Csv(Formulas::Keep)),
        };
        let offer = button(label, "pqi-button", move || exports.run(unguarded));
        Some(view! { <div class="pqi-alert pqi-note">{guard_notice(guarded)} {offer}</div> })
    };
    let status = (!is_whole).then(|| job_status(scope, *exports.job, "Reading whole values"));
    [buttons.into_any(), view! { {status} <div class="pqi-live" aria-live="polite">{notice}</div> }.into_any()]
}

pub fn guard_notice(fields: u64) -> AnyView {
    let fields = units::counted(fields, "field");
    note("pqi-text", format!("{fields} that a spreadsheet would run as a formula got an apostrophe."))
}
