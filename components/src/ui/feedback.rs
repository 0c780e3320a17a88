//! Errors, progress and small print.

use leptos::prelude::*;
use parquet_inspector::model::{ErrorKind, InspectError, MAX_BUDGET, units};

use super::{Scope, button};
use crate::state::{Phase, Run};

pub fn note(class: &'static str, text: impl Into<String>) -> AnyView {
    view! { <p class=class>{text.into()}</p> }.into_any()
}

/// A hint behind a small marker.
pub fn tip(text: impl Into<String>) -> AnyView {
    let text = text.into();
    view! { <details class="pqi-tip"><summary aria-label="Note" title=text.clone() /> <p class="pqi-hint">{text.clone()}</p></details> }.into_any()
}

/// An error, with the one action that would get past it. `retry` runs after the budget is raised.
pub fn alert(scope: Scope, error: &InspectError, retry: Option<Run>) -> AnyView {
    if matches!(error, InspectError::Invalid(_)) {
        return view! { <p class="pqi-fault" role="alert">{error.sentence()}</p> }.into_any();
    }
    let allow = move || {
        match scope.inspector {
            Some(inspector) => inspector.allow_most(),
            None => scope.remote.allow(MAX_BUDGET),
        }
        retry.into_iter().for_each(Run::repeat);
    };
    let remedy = match (error.cause(), scope.inspector) {
        (&InspectError::OverBudget { needed, .. }, inspector) if needed <= MAX_BUDGET => {
            let files = if inspector.is_some() { "this file" } else { "these files" };
            Some(button(format!("Allow up to {} for {files}", units::bytes(MAX_BUDGET)), "pqi-button", allow))
        }
        (InspectError::WholeDownload(_), Some(inspector)) => {
            Some(button("Download the whole file", "pqi-button", move || inspector.allow_whole_download()))
        }
        _ => None,
    };
    let is_refusal = matches!(
        error.cause(),
        InspectError::Unsupported(_)
            | InspectError::Locked
            | InspectError::OverLimit { .. }
            | InspectError::OverBudget { .. }
    );
    let budget = if error.needed_budget().is_some() {
        " Allowing more takes only what one such value or page needs; the budget is no cap on browser memory."
    } else {
        ""
    };
    let hint =
        is_refusal.then(|| note("pqi-hint", format!("A refusal need not mean that the file is invalid.{budget}")));
    let is_severe = matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotParquet);
    view! {
        <div class=if is_severe { "pqi-alert pqi-problem" } else { "pqi-alert pqi-warning" } role="alert">
            <div><p><strong>{error.kind().title()} ": "</strong> {error.sentence()}</p> {hint}</div>
            {remedy}
        </div>
    }
    .into_any()
}

/// All of a job but its result: progress with Cancel, its error, or that it was cancelled.
pub fn job_status(scope: Scope, job: Run, activity: &'static str) -> AnyView {
    status_with_cancel(scope, job, activity, Callback::new(move |()| job.cancel()))
}

/// For a job that takes more to cancel than ending it.
pub fn status_with_cancel(scope: Scope, job: Run, activity: &'static str, cancel: Callback<()>) -> AnyView {
    let again = move || job.can_repeat().then(|| button("Try again", "pqi-button", move || job.repeat()));
    let status = move || match job.phase() {
        Phase::Running => {
            let fraction = move || {
                Some(job.progress.get())
                    .filter(|progress| progress.total > 0)
                    .map(|progress| progress.done as f64 / progress.total as f64)
            };
            view! {
                <div class="pqi-row pqi-busy">
                    <progress aria-label=activity value=fraction />
                    <span>{activity} "…"</span>
                    <button type="button" class="pqi-button" aria-label=format!("Cancel: {activity}") on:click=move |_| cancel.run(())>"Cancel"</button>
                </div>
            }
            .into_any()
        }
        Phase::Cancelled => view! { <div class="pqi-row">{note("pqi-hint", "Cancelled.")} {again()}</div> }.into_any(),
        Phase::Failed(error @ InspectError::Invalid(_)) => alert(scope, &error, None),
        Phase::Failed(error) => {
            view! { {alert(scope, &error, Some(job))} <div class="pqi-row">{again()}</div> }.into_any()
        }
        Phase::Idle | Phase::Done => ().into_any(),
    };
    status.into_any()
}
