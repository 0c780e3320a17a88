use std::sync::Arc;

use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use parquet_inspector::model::{Condition, InspectError, Place, Query, Summary};

use super::condition_editor::Draft;
use super::{file_panel, follow_places};
use crate::Inspector;
use crate::state::Job;
use crate::ui::{Scope, button, job_view, note};

file_panel! {
    /// Takes conditions, and shows which row groups and pages they let a reader skip, and why.
    Skipping, |scope, inspector, summary| match summary.leaves.is_empty() {
        true => note("pqi-text", "This file has no columns to test."),
        false => form(scope, inspector, StoredValue::new(summary.clone())),
    }
}

fn form(scope: Scope, inspector: Inspector, summary: StoredValue<Arc<Summary>>) -> AnyView {
    // A draft must outlive the click or the effect that makes it.
    let owner = StoredValue::new(Owner::new());
    let draft = move |condition: &Condition| owner.read_value().with(|| Draft::new(&summary.read_value(), condition));
    let drafts = RwSignal::new(vec![draft(&Condition::default())]);
    let conditions = Memo::new(move |_| {
        drafts.get().into_iter().map(|draft| draft.condition(&summary.read_value())).collect::<Result<Vec<_>, _>>()
    });
    let job = Job::new(scope.remote);
    let explained = StoredValue::new(None);
    let explain = move || {
        explained.set_value(Some(conditions.get_untracked()));
        match conditions.get_untracked() {
            Ok(conditions) => job.request(Query::Skipping(conditions)),
            Err(why) => job.fail(InspectError::Invalid(why.trim_end_matches('.').to_owned())),
        }
    };
    Effect::new(move |_| {
        if Some(conditions.get()) != explained.get_value() {
            job.reset();
        }
    });
    Effect::watch(move || scope.remote.spelling.get(), move |_, _, _| job.reset(), false);
    follow_places(inspector, move |place| {
        let conditions = inspector.conditions().get_untracked();
        if place == Place::Skipping && !conditions.is_empty() {
            drafts.set(conditions.iter().map(draft).collect());
            explain();
        }
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        explain();
    };
    let show_rows = move || {
        inspector.set_conditions(conditions.get_untracked().unwrap_or_default());
        inspector.refresh();
        inspector.show(Place::Preview);
    };
    let line = move |draft: Draft| {
        let remove = move || drafts.write().retain(|other| *other != draft);
        let remove = move || (drafts.with(Vec::len) > 1).then(|| button("Remove", "pqi-button", remove));
        view! { <div class="pqi-row pqi-fields" role="group" aria-label="Condition">{draft.fields(&summary.read_value())} {remove}</div> }
    };
    view! {
        {note("pqi-text", "Why is nothing skipped? Give the conditions of a query, joined by AND, to see what a reader may leave out.")}
        <form class="pqi-stack" on:submit=submit>
            <For each=move || drafts.get() key=|draft| *draft children=line />
            <div class="pqi-row">
                <button class="pqi-button pqi-primary">"Explain skipping"</button>
                {button("Add condition", "pqi-button", move || drafts.write().push(draft(&Condition::default())))}
                {move || job.is_done().then(|| button("Show matching rows", "pqi-button", show_rows))}
            </div>
        </form>
        {job_view(scope, job, "Reading indexes")}
    }
    .into_any()
}
