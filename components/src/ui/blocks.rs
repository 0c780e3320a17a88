//! Shows the engine's views.

use leptos::prelude::*;
use parquet_inspector::model::{Block, Query, View};

use super::chart::chart;
use super::strips::strips;
use super::tree::value_tree;
use super::{Scope, alert, data_table, fresh, job_status, note, region, tip};
use crate::browser;
use crate::state::{Job, Run};

/// Longer text is cut on the page; copying gives all of it.
const SHOWN_CODE: usize = 100_000;

pub fn blocks(scope: Scope, view: &View, job: Option<Run>) -> AnyView {
    let show = |block: &Block| match block.clone() {
        Block::Heading(text) => view! { <h3>{text}</h3> }.into_any(),
        Block::Verdict(text) => note("pqi-verdict", text),
        Block::Text(text) => note("pqi-text", text),
        Block::Hint(text) => tip(text),
        Block::Failure(error) => alert(scope, &error, job),
        Block::Facts(facts) => fact_list(facts),
        Block::Table(table) => data_table(scope, table),
        Block::Strips(ranges) => strips(scope, ranges),
        Block::Curve(curve) => chart(scope, curve),
        Block::Code(title, text) => code(title, text),
        Block::Tree(cells) => value_tree(cells.get(0)),
        Block::Region(title, view) => region(title, blocks(scope, &view, job)),
        _ => ().into_any(),
    };
    let is_hint = |block: &Block| matches!(block, Block::Hint(_));
    let with_its_hints = |blocks: &[Block]| match blocks {
        [Block::Heading(_) | Block::Verdict(_) | Block::Text(_) | Block::Facts(_), _, ..] => {
            view! { <div class="pqi-noted">{blocks.iter().map(show).collect_view()}</div> }.into_any()
        }
        _ => blocks.iter().map(show).collect_view().into_any(),
    };
    view.blocks.chunk_by(|_, next| is_hint(next)).map(with_its_hints).collect_view().into_any()
}

pub fn fact_list(facts: Vec<(String, String)>) -> AnyView {
    let fact = |(label, value): (String, String)| {
        view! { <div title=format!("{label}: {value}")><dt>{label.clone()}</dt><dd>{value.clone()}</dd></div> }
    };
    view! { <dl class="pqi-facts">{facts.into_iter().map(fact).collect_view()}</dl> }.into_any()
}

fn code(title: String, text: String) -> AnyView {
    let shown = match text.char_indices().nth(SHOWN_CODE) {
        Some((end, _)) => format!("{}\n… (copy for the rest)", &text[..end]),
        None => text.clone(),
    };
    let outcome = RwSignal::new("");
    let copy = move |_| browser::copy_and_tell(text.clone(), outcome);
    view! {
        <div class="pqi-code">
            <div class="pqi-row">
                <strong>{title.clone()}</strong>
                <span class="pqi-hint pqi-end" aria-live="polite">{outcome}</span>
                <button type="button" class="pqi-quiet" aria-label=format!("Copy {title}") on:click=copy>"Copy"</button>
            </div>
            <pre tabindex="0" role="group" aria-label=title>{shown}</pre>
        </div>
    }
    .into_any()
}

fn job_result(scope: Scope, job: Job<View>) -> AnyView {
    fresh(move || job.answer().map(|view| untrack(|| blocks(scope, &view, Some(*job)))))
}

/// A job's progress, and then its view.
pub fn job_view(scope: Scope, job: Job<View>, activity: &'static str) -> AnyView {
    (job_status(scope, *job, activity), job_result(scope, job)).into_any()
}

/// Asks a question at once, and shows the answer.
pub fn query_view(scope: Scope, query: Query) -> AnyView {
    let job = Job::new(scope.remote);
    job.request(query);
    Effect::watch(move || scope.remote.spelling.get(), move |_, _, _| job.repeat(), false);
    job_view(scope, job, "Reading")
}
