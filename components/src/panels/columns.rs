use leptos::prelude::*;
use parquet_inspector::model::{Place, Query};

use super::{file_panel, follow_places, fresh};
use crate::Inspector;
use crate::state::Job;
use crate::ui::{Scope, button, job_view, named, query_view, text_field};

file_panel! {
    /// The stored columns ranked by size. Each opens to its row groups, value ranges, levels, encodings and bloom filters.
    Columns, |scope, inspector, _| {
        let column = RwSignal::new(None);
        follow_places(inspector, move |place| match place {
            Place::Column(leaf) => column.set(Some(leaf)),
            Place::Columns => column.set(None),
            _ => {}
        });
        let detail = fresh(move || {
            let (leaf, path) = column.get().and_then(|leaf| Some((leaf, leaf_path(inspector, leaf)?)))?;
            Some((trail(scope, [("All columns".to_owned(), Place::Columns)], path), query_view(scope, Query::Column(leaf)), bloom_probe(scope, leaf)).into_any())
        });
        view! { <div class="pqi-stack" hidden=move || column.get().is_some()>{query_view(scope, Query::Columns)}</div> {detail} }.into_any()
    }
}

pub(super) fn leaf_path(inspector: Inspector, leaf: usize) -> Option<String> {
    Some(named(&inspector.summary().get_untracked()?.leaves.get(leaf)?.path).to_owned())
}

/// The way back up, and the name of what is shown.
pub(super) fn trail(scope: Scope, steps: impl IntoIterator<Item = (String, Place)>, here: String) -> AnyView {
    let step = |(label, place)| view! { {button(label, "pqi-link", move || scope.go.run(place))} <span aria-hidden="true">"›"</span> };
    view! { <div class="pqi-row pqi-trail">{steps.into_iter().map(step).collect_view()} <h3>{here}</h3></div> }
        .into_any()
}

fn bloom_probe(scope: Scope, leaf: usize) -> AnyView {
    let value = RwSignal::new(String::new());
    let job = Job::new(scope.remote);
    Effect::watch(move || scope.remote.spelling.get(), move |_, _, _| job.reset(), false);
    let probe = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        job.request(Query::Probe(leaf, value.get_untracked()));
    };
    view! {
        <h3>"Bloom filter probe"</h3>
        <form class="pqi-row pqi-fields" on:submit=probe on:input=move |_| job.reset()>
            {text_field("Value to probe", value, "")}
            <button class="pqi-button">"Probe"</button>
        </form>
        {job_view(scope, job, "Probing")}
    }
    .into_any()
}
