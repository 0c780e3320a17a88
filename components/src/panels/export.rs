use std::ops::Range;
use std::sync::Arc;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use parquet_inspector::model::{
    Ask, ExportFormat, ExportRequest, FieldId, Formulas, InspectError, Listing, Summary, Written, ask, units,
};

use super::rows_panel;
use crate::client::Ending;
use crate::state::{Job, Run};
use crate::ui::{Scope, button, choice, count_field, fresh, guard_notice, job_status, named, note};
use crate::{Inspector, browser};

rows_panel! {
    /// Exports the filtered and sorted rows, a row range, a row group or all rows, and the JSON report.
    ExportPanel, |scope, inspector, summary| (rows(scope, inspector, summary.clone()), summary.is_file().then(|| report(scope, inspector))).into_any()
}

#[derive(Clone, Copy, PartialEq)]
enum ExtentKind {
    Listed,
    All,
    Group,
    Range,
}

#[derive(Clone, Copy, PartialEq)]
enum ColumnSet {
    All,
    Previewed,
}

#[derive(Clone, Copy, PartialEq)]
enum FileKind {
    Csv,
    ExcelCsv,
    JsonLines,
}

impl FileKind {
    fn format(self, formulas: Formulas) -> ExportFormat {
        match self {
            Self::Csv => ExportFormat::Csv(formulas),
            Self::ExcelCsv => ExportFormat::ExcelCsv(formulas),
            Self::JsonLines => ExportFormat::JsonLines,
        }
    }
}

/// The first is offered only while there is a filter or an order, and the last only for a file.
const EXTENTS: [(ExtentKind, &str); 4] = [
    (ExtentKind::Listed, "The rows as filtered and sorted"),
    (ExtentKind::All, "All rows"),
    (ExtentKind::Range, "A row range"),
    (ExtentKind::Group, "One row group"),
];
const COLUMN_SETS: [(ColumnSet, &str); 2] =
    [(ColumnSet::All, "All columns"), (ColumnSet::Previewed, "The preview’s columns")];
const FILE_KINDS: [(FileKind, &str); 3] =
    [(FileKind::Csv, "CSV"), (FileKind::ExcelCsv, "CSV for Excel"), (FileKind::JsonLines, "JSON Lines")];
const NAMED_COLUMNS: usize = 8;

/// Which rows to export.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    All,
    Group(u64),
    Range {
        first: u64,
        last: u64,
    },
    /// A field makes no sense.
    Faulty,
}

impl Extent {
    async fn rows(self, job: Run, total: u64) -> Ending<Range<u64>> {
        let refusal = |why: &str| Err(InspectError::Invalid(why.to_owned()));
        Some(match self {
            Self::All => Ok(0..total),
            Self::Group(group) => job.ask(ask::GroupRows(group.try_into().unwrap_or(usize::MAX))).await?,
            Self::Range { first, last } if first <= last => Ok(first..last.saturating_add(1)),
            Self::Range { .. } => refusal("the last row is before the first"),
            Self::Faulty => refusal("correct the marked field first"),
        })
    }
}

/// All that the form says about an export.
#[derive(Clone, PartialEq)]
struct Settings {
    extent: Extent,
    listing: Listing,
    fields: Vec<FieldId>,
    format: FileKind,
}

/// Downloads what a request wrote, once all of it is there.
async fn save(job: Run, request: impl Ask<Answer = Written>, name: String, format: ExportFormat) -> Ending<Written> {
    Some(job.ask_for_file(request).await?.map(|(written, file)| {
        browser::download(&name, format.media_type(), &file);
        written
    }))
}

/// The fields of the form, and what they hold.
fn form_fields(inspector: Inspector, summary: Arc<Summary>, job: Run) -> (AnyView, Memo<Settings>) {
    let extent = RwSignal::new(ExtentKind::All);
    let columns = RwSignal::new(ColumnSet::All);
    let format = RwSignal::new(FileKind::Csv);
    // Picking columns to look at must not end an export of all columns.
    Effect::new(move |_| {
        if inspector.has_picked.get() && !untrack(|| job.is_running()) {
            columns.set(ColumnSet::Previewed);
        }
    });
    let has_listing = Memo::new(move |_| !inspector.listing().read().is_whole_file());
    // Nor must a filter end an export of all rows.
    Effect::new(move |_| match has_listing.get() {
        true if !untrack(|| job.is_running()) => extent.set(ExtentKind::Listed),
        false if extent.get_untracked() == ExtentKind::Listed => extent.set(ExtentKind::All),
        _ => {}
    });
    let end = EXTENTS.len() - usize::from(!summary.is_file());
    let extents = fresh(move || Some(choice("Rows to export", &EXTENTS[usize::from(!has_listing.get())..end], extent)));
    let field = |label, value| count_field(label, Signal::stored(value), Ok, Callback::new(|_| ()));
    let (group_field, group) = field("Row group to export", 0);
    let (first_field, first) = field("From row", 0);
    let (last_field, last) = field("To row (included)", summary.rows.saturating_sub(1));
    let settings = Memo::new(move |_| {
        let listing = if extent.get() == ExtentKind::Listed { inspector.listing().get() } else { Listing::default() };
        let extent = match extent.get() {
            ExtentKind::Listed | ExtentKind::All => Some(Extent::All),
            ExtentKind::Group => group.get().map(Extent::Group),
            ExtentKind::Range => first.get().zip(last.get()).map(|(first, last)| Extent::Range { first, last }),
        };
        let mut fields = if columns.get() == ColumnSet::All {
            summary.eligible_columns().collect()
        } else {
            inspector.selection().get()
        };
        fields.retain(|field| summary.is_supported(*field));
        Settings { extent: extent.unwrap_or(Extent::Faulty), listing, fields, format: format.get() }
    });
    let fields = view! {
        {extents}
        <div class="pqi-contents" hidden=move || extent.get() != ExtentKind::Group>{group_field}</div>
        <div class="pqi-contents" hidden=move || extent.get() != ExtentKind::Range>{first_field} {last_field}</div>
        {choice("Columns to export", &COLUMN_SETS, columns)}
        {choice("Format", &FILE_KINDS, format)}
    };
    (fields.into_any(), settings)
}

fn rows(scope: Scope, inspector: Inspector, summary: Arc<Summary>) -> AnyView {
    let job = Job::new(scope.remote);
    let (fields, settings) = form_fields(inspector, summary.clone(), *job);
    let total = summary.rows;
    let summary = StoredValue::new(summary);
    // The columns that failed, and that the user chose to go without.
    let left_out = RwSignal::new(Vec::<FieldId>::new());
    let exported =
        move || settings.get().fields.into_iter().filter(|field| !left_out.read().contains(field)).collect::<Vec<_>>();
    let export = move |formulas| {
        job.start_repeatable(move || async move {
            let Settings { extent, listing, format, .. } = settings.get_untracked();
            let fields = untrack(exported);
            let rows = match extent.rows(*job, total).await? {
                Ok(rows) => rows,
                Err(error) => return Some(Err(error)),
            };
            let format = format.format(formulas);
            let title = match &listing {
                listing if listing.is_whole_file() => {
                    format!("rows {} to {}", rows.start, rows.end.min(total).saturating_sub(1))
                }
                listing if listing.filter.is_empty() => "sorted".to_owned(),
                _ => "matches".to_owned(),
            };
            let name = scope.download_name(&title, format.suffix());
            save(*job, ExportRequest { fields, rows, listing, format }, name, format).await
        });
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        export(Formulas::Guard);
    };
    // A running export, and the notice of a finished one, belong to the settings that it was started with.
    let withdraw = move || {
        if untrack(|| job.is_running()) {
            job.cancel()
        } else {
            job.reset()
        }
        left_out.set(Vec::new());
    };
    Effect::watch(move || settings.track(), move |_, _, _| withdraw(), false);

    let name =
        move |field: FieldId| summary.with_value(|summary| format!("“{}”", named(&summary.fields[field.0].name)));
    let way_on = move || {
        let field = job.error()?.field().filter(|_| exported().len() > 1)?;
        let go_without = move || {
            left_out.write().push(field);
            export(Formulas::Guard);
        };
        Some(
            view! { <div>{button(format!("Export without {}", name(field)), "pqi-button pqi-primary", go_without)}</div> },
        )
    };
    let outcome = move || job.answer().map(|written| notices(&written, move || export(Formulas::Keep)));
    let columns = move || summary.with_value(|summary| about_columns(summary, &exported(), &left_out.read()));
    view! {
        <h3>"Rows"</h3>
        <form class="pqi-row pqi-fields" on:submit=submit>
            {fields}
            <button class="pqi-button pqi-primary">"Export rows"</button>
        </form>
        <p class="pqi-text" aria-live="polite">{columns}</p>
        {job_status(scope, *job, "Exporting")}
        {way_on}
        <div class="pqi-live pqi-stack" aria-live="polite">{outcome}</div>
    }
    .into_any()
}

fn listed<'a>(names: impl ExactSizeIterator<Item = &'a str>) -> String {
    let more = names.len().saturating_sub(NAMED_COLUMNS);
    let list = names.take(NAMED_COLUMNS).map(|name| format!("“{name}”")).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{list} and {more} more") } else { list }
}

fn about_columns(summary: &Summary, exported: &[FieldId], failed: &[FieldId]) -> String {
    let all = units::counted(summary.columns().count() as u64, "column");
    let is_missing = |id: &FieldId| !summary.is_supported(*id) || failed.contains(id);
    let missing: Vec<_> = (0..summary.fields.len())
        .map(FieldId)
        .filter(|id| summary.fields[id.0].depth == 0 || failed.contains(id))
        .filter(is_missing)
        .collect();
    let count = format!("{} of {all}.", units::count(exported.len() as u64));
    match missing.is_empty() {
        true => count,
        false => format!("{count} Left out: {}.", listed(missing.iter().map(|id| summary.fields[id.0].name.as_str()))),
    }
}

fn notices(written: &Written, export_unguarded: impl Fn() + 'static) -> AnyView {
    let as_bytes = (!written.as_bytes.is_empty()).then(|| {
        let columns = listed(written.as_bytes.iter().map(String::as_str));
        note(
            "pqi-alert pqi-note",
            format!("Values of {columns} that are not valid for their type were written as bytes. Text must be UTF-8."),
        )
    });
    let guarded = (written.guarded > 0).then(|| {
        let offer = button("Export unguarded CSV", "pqi-button", export_unguarded);
        view! { <div class="pqi-alert pqi-note">{guard_notice(written.guarded)} {offer}</div> }
    });
    let outcome = match written.unreadable_files {
        0 => note("pqi-hint", "The export is complete."),
        files => note(
            "pqi-alert pqi-warning",
            format!(
                "The export is incomplete: it lacks the rows of {} that cannot be read.",
                units::counted(files, "file")
            ),
        ),
    };
    (outcome, as_bytes, guarded).into_any()
}

fn report(scope: Scope, inspector: Inspector) -> AnyView {
    let job = Job::new(scope.remote);
    let offer = move |label: &'static str, title: &'static str, omits_values: bool, content: &'static str| {
        let request = move || {
            save(*job, inspector.report_request(omits_values), scope.download_name(title, "json"), ExportFormat::Json)
        };
        view! { <div class="pqi-row">{button(label, "pqi-button", move || job.start_repeatable(request))} {note("pqi-hint", content)}</div> }
    };
    view! {
        <h3>"Report"</h3>
        {note("pqi-text", "The schema, row groups, chunks and findings as one JSON document.")}
        {offer("Download report with values", "report", false, "It holds the previewed rows, the bounds and the metadata values.")}
        {offer("Download report for sharing", "report without values", true, "It holds none of those. Column names and sizes stay.")}
        {job_status(scope, *job, "Writing the report")}
    }
    .into_any()
}
