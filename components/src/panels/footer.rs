use leptos::prelude::*;
use parquet_inspector::model::{FooterNode, FooterPosition, Query, ask};

use crate::state::Job;
use crate::ui::{Scope, disclosure, frame, fresh, job_status, query_view};
use crate::{Inspector, Status};

/// The magic markers, the footer's length, and its raw Thrift tree.
///
/// It also works for a file whose footer was found but refused. On the server, and without a footer, it is empty.
#[component]
pub fn RawFooter(
    /// The state to show. Several panels can share one.
    inspector: Inspector,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
) -> impl IntoView {
    let scope = Scope::from(inspector);
    let content = move || {
        inspector.status().with(Status::has_footer).then(|| {
            view! { {query_view(scope, Query::Footer)} <div class="pqi-tree" tabindex="0" role="group" aria-label="Raw footer">{branch(scope, None)}</div> }.into_any()
        })
    };
    frame(inspector.remote, class, move || fresh(content))
}

fn branch(scope: Scope, position: Option<FooterPosition>) -> AnyView {
    let job = Job::new(scope.remote);
    job.request(ask::FooterNodes(position));
    let node = move |FooterNode { label, value, children }| {
        let line = view! { <span class="pqi-key">{label}</span> <span>{value}</span> }.into_any();
        match children {
            Some(FooterPosition { first_item: Some(1..), .. }) => {
                disclosure("pqi-more", line, false, Callback::new(move |()| branch(scope, children.clone())))
            }
            Some(_) => disclosure("", line, false, Callback::new(move |()| branch(scope, children.clone()))),
            None => view! { <div class="pqi-leaf">{line}</div> }.into_any(),
        }
    };
    let nodes = move || job.answer().map(|nodes| nodes.iter().cloned().map(node).collect_view());
    (job_status(scope, *job, "Reading"), nodes).into_any()
}
