use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use crate::ui::{Picking, Scope, file_button, frame, fresh, job_view, note, region, text_field, window_fields};
use crate::{Comparison, Dataset};

/// Picks two files, sorts their differences into meaning, storage and writer noise, and shows rows side by side.
///
/// On the server it renders as it is before files are chosen.
#[component]
pub fn ComparePanel(
    /// The state to show.
    comparison: Comparison,
    /// A dataset whose files can be picked by path.
    #[prop(optional_no_strip, into)]
    dataset: Option<Dataset>,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
) -> impl IntoView {
    let scope = Scope { remote: comparison.footers.remote, go: Callback::new(|_| ()), inspector: None };
    let is_compared = move || comparison.footers.is_done();
    frame(scope.remote, class, move || {
        let sides = view! { <div class="pqi-sides">{[0, 1].map(|side| side_picker(comparison, dataset, side))}</div> };
        let rows =
            fresh(move || is_compared().then(|| untrack(|| region("Rows side by side", rows(scope, comparison)))));
        (region("Compare two files", sides.into_any()), job_view(scope, comparison.footers, "Comparing"), rows)
            .into_any()
    })
}

fn side_picker(comparison: Comparison, dataset: Option<Dataset>, side: usize) -> AnyView {
    const LISTED: usize = 6;
    let label = ["Choose first file", "Choose second file"][side];
    let choose = file_button(label, "pqi-button", Picking::OneFile, Callback::new(|()| ()), move |mut files| {
        let (path, file) = files.swap_remove(0);
        comparison.set(side, path, file.into());
    });
    let from_dataset = move || {
        let dataset = dataset.filter(|dataset| dataset.view().with(Option::is_some))?;
        let search = RwSignal::new(String::new());
        let matches = move || {
            let pick = |(path, file): (String, web_sys::File)| {
                crate::ui::button(path.clone(), "pqi-link", move || {
                    comparison.set(side, path.clone(), file.clone().into())
                })
            };
            dataset.files_matching(search.get().trim(), LISTED).into_iter().map(pick).collect_view()
        };
        Some(
            view! { {text_field(["Or find the first in the dataset", "Or find the second in the dataset"][side], search, "Part of its path")} <div class="pqi-matches">{matches}</div> },
        )
    };
    let name = move || {
        comparison.names().get()[side]
            .clone()
            .map_or_else(|| note("pqi-hint", "None chosen"), |name| note("pqi-lead", name))
    };
    view! { <div class="pqi-stack" role="group" aria-label=["First file", "Second file"][side]><div class="pqi-row">{choose} {name}</div> {from_dataset}</div> }.into_any()
}

fn rows(scope: Scope, comparison: Comparison) -> AnyView {
    let (fields, window) = window_fields(comparison.window(), Callback::new(move |_| comparison.rows.reset()));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(window) = window.get_untracked() {
            comparison.compare_rows(window);
        }
    };
    view! {
        <form class="pqi-row pqi-fields" on:submit=submit>{fields} <button class="pqi-button pqi-primary">"Compare rows"</button></form>
        {job_view(scope, comparison.rows, "Reading rows")}
    }
    .into_any()
}
