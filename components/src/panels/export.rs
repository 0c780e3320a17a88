use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use parquet_inspector::model::{ExportFormat, Formulas, InspectError, Reply, Request, Summary, units};

use super::file_panel;
use crate::state::{Job, JobState};
use crate::ui::{Scope, button, choice, count_field, guard_notice, job_status, note};
use crate::{Inspector, browser};

file_panel! {
    /// Exports a row range, a row group or all rows of the selected columns, and the JSON report.
    ExportPanel, |scope, inspector, summary| (rows(scope, inspector, summary), report(scope, inspector)).into_any()
}

/// Downloads what a request wrote, once all of it is there.
async fn save(job: Job, request: Request, name: String, format: ExportFormat) -> Option<Result<Reply, InspectError>> {
    Some(job.ask(request, Vec::new()).await?.map(|(reply, blob)| {
        if let Some(blob) = blob {
            browser::download(&name, format.media_type(), &blob);
        }
        reply
    }))
}

fn rows(scope: Scope, inspector: Inspector, summary: &Summary) -> AnyView {
    let (job, extent, format, total) = (Job::new(scope.remote), RwSignal::new(0), RwSignal::new(0), summary.rows);
    let field = |label, value| count_field(label, Signal::stored(value), Ok, Callback::new(|_| ()));
    let [(group_field, group), (first_field, first), (last_field, last)] =
        [field("Row group to export", 0), field("From row", 0), field("To row (included)", total.saturating_sub(1))];
    let refusal = |why: &str| Some(Err(InspectError::Invalid(why.to_owned())));
    let export = move |formulas| {
        let format = if format.get_untracked() == 0 { ExportFormat::Csv(formulas) } else { ExportFormat::JsonLines };
        job.start_repeatable(move || async move {
            let rows = match (
                extent.get_untracked(),
                group.get_untracked(),
                first.get_untracked().zip(last.get_untracked()),
            ) {
                (0, ..) => 0..total,
                (1, Some(group), _) => {
                    match job.reply(Request::GroupRows(group.try_into().unwrap_or(usize::MAX)), Vec::new()).await? {
                        Ok(Reply::Rows(rows)) => rows,
                        other => return Some(other),
                    }
                }
                (2, _, Some((first, last))) if first <= last => first..last.saturating_add(1),
                (2, _, Some(_)) => return refusal("the last row is before the first"),
                _ => return refusal("correct the marked field first"),
            };
            let name = scope.download_name(
                &format!("rows {} to {}", rows.start, rows.end.min(total).saturating_sub(1)),
                format.suffix(),
            );
            save(job, inspector.export_request(rows, format), name, format).await
        });
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        export(Formulas::Guard);
    };
    // The offer of the unguarded form is for the export that was made, so any change withdraws it.
    let settings = move || {
        (extent.get(), format.get(), [group, first, last].map(|field| field.get()), inspector.selection().get())
    };
    Effect::watch(
        settings,
        move |_, _, _| {
            if !untrack(|| job.is_running()) {
                job.reset()
            }
        },
        false,
    );
    let outcome = move || {
        match job.state.get() {
        JobState::Done(Reply::Written(0)) => Some(note("pqi-hint", "The export is complete.")),
        JobState::Done(Reply::Written(guarded)) => {
            Some(view! { <div class="pqi-alert pqi-note">{guard_notice(guarded)} {button("Export unguarded CSV", "pqi-button", move || export(Formulas::Keep))}</div> }.into_any())
        }
        _ => None,
    }
    };
    let options = |labels: &[&str]| labels.iter().map(|label| (*label).to_owned()).collect();
    view! {
        <h3>"Rows"</h3>
        <p class="pqi-text">{move || format!("Any number of rows of the {}.", units::counted(inspector.selection().with(Vec::len) as u64, "selected column"))}</p>
        <form class="pqi-row pqi-fields" on:submit=submit>
            {choice("Rows to export", options(&["All rows", "One row group", "A row range"]), extent)}
            <div class="pqi-contents" hidden=move || extent.get() != 1>{group_field}</div>
            <div class="pqi-contents" hidden=move || extent.get() != 2>{first_field} {last_field}</div>
            {choice("Format", options(&["CSV", "JSON Lines"]), format)}
            <button class="pqi-button pqi-primary">"Export rows"</button>
        </form>
        {job_status(scope, job, "Exporting", move || job.cancel())}
        <div class="pqi-live" aria-live="polite">{outcome}</div>
    }
    .into_any()
}

fn report(scope: Scope, inspector: Inspector) -> AnyView {
    let (job, omits_values) = (Job::new(scope.remote), RwSignal::new(false));
    let download = move || {
        job.start_repeatable(move || {
            let request = inspector.report_request(omits_values.get_untracked());
            save(job, request, scope.download_name("report", "json"), ExportFormat::Json)
        })
    };
    view! {
        <h3>"Report"</h3>
        {note("pqi-text", "The schema, row groups, chunks, statistics, findings and the present preview as one JSON document.")}
        <div class="pqi-row">
            {button("Download report", "pqi-button", download)}
            <label class="pqi-option">
                <input type="checkbox" on:change=move |event| omits_values.set(event_target_checked(&event)) />
                "Leave out data values (rows, bounds and metadata values)"
            </label>
        </div>
        {job_status(scope, job, "Writing the report", move || job.cancel())}
    }
    .into_any()
}
