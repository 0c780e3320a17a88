use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Finding, ask, units};

use super::file_panel;
use crate::state::Phase;
use crate::ui::{Scope, all_rows, button, job_status, markdown_button, note, table_exports, tip};

const NAMED_COLUMNS: usize = 8;

file_panel! {
    /// What is worth changing in the file, worst first, each with its figures, its consequence and a fix.
    Findings, |scope, inspector, _| {
        let job = inspector.finding;
        let list = move || {
            let findings = inspector.findings().get()?;
            if findings.is_empty() {
                return Some(note("pqi-verdict", "Nothing stands out in how this file is stored."));
            }
            let order = Signal::stored(all_rows(findings.len()));
            let [buttons, notice] = table_exports(scope, Arc::new(Finding::table(&findings)), order);
            let cards = findings.iter().map(|finding| card(scope, finding.clone())).collect_view();
            Some(view! { <div class="pqi-row"><p class="pqi-verdict">{units::counted(findings.len() as u64, "finding")}</p> {tip("Ranked by severity, then by the bytes concerned.")} {buttons}</div> {notice} <ol class="pqi-findings">{cards}</ol> }.into_any())
        };
        // They follow the first preview, which may have been cancelled.
        let is_stalled = move || job.phase() == Phase::Idle && !inspector.previews.main.is_running();
        let start = move || is_stalled().then(|| view! { <div>{button("Look for findings", "pqi-button", move || job.request(ask::Findings))}</div> });
        (job_status(scope, *job, "Looking for findings"), start, list).into_any()
    }
}

fn card(scope: Scope, finding: Finding) -> impl IntoView {
    let markdown = finding.to_markdown();
    let markdown = markdown_button(scope, &finding.title, Callback::new(move |()| markdown.clone()));
    let more = finding.columns.len().saturating_sub(NAMED_COLUMNS);
    let columns =
        finding.columns.into_iter().take(NAMED_COLUMNS).map(|path| view! { <code>{path}</code> }).collect_view();
    let place = finding.place;
    let severity = finding.severity.label();
    view! {
        <li class=format!("pqi-finding pqi-{severity}")>
            <div class="pqi-row">
                <span class=format!("pqi-badge pqi-{severity}")>{severity}</span>
                <h3>{finding.title.clone()}</h3>
                {finding.is_inferred.then(|| view! { <span class="pqi-badge">"inferred"</span> })}
                {columns}
                {(more > 0).then(|| note("pqi-hint", format!("and {more} more")))}
                <div class="pqi-row pqi-end pqi-exports">
                    {markdown}
                    <button type="button" class="pqi-quiet" aria-label=format!("Show where: {}", finding.title) on:click=move |_| scope.go.run(place)>"Show where"</button>
                </div>
            </div>
            <p>{finding.evidence} " " <span class="pqi-soft">{finding.consequence}</span></p>
            <p><strong>"Fix: "</strong> {finding.fix}</p>
        </li>
    }
}
