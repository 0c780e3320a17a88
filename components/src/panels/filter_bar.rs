use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{Condition, InspectError, Summary, ask, units};

use super::condition_editor::{Draft, condition_words};
use super::match_count::match_count;
use super::rows_panel;
use crate::state::Job;
use crate::ui::{Scope, alert, button, fresh, named};
use crate::{Inspector, browser};

/// A search starts once the typing has paused this long.
const TYPING_MS: u32 = 250;

rows_panel! {
    /// The search box, the conditions and the order as chips, and the count of matches.
    /// [`PreviewPanel`](crate::PreviewPanel) has one of its own.
    FilterBar, |scope, inspector, summary| filter_bar(scope, inspector, summary, RwSignal::default())
}

/// What the editor is open for.
#[derive(Clone, PartialEq)]
pub struct Edit {
    start: Condition,
    is_new: bool,
}

impl Edit {
    pub fn new_on(leaf: usize) -> Self {
        Self { start: Condition { leaf, ..Condition::default() }, is_new: true }
    }
}

pub fn filter_bar(scope: Scope, inspector: Inspector, summary: &Arc<Summary>, edit: RwSignal<Option<Edit>>) -> AnyView {
    let has_columns = !summary.leaves.is_empty();
    let summary = StoredValue::new(summary.clone());
    let bar = NodeRef::<Div>::new();
    let close = Callback::new(move |()| {
        edit.set(None);
        browser::focus_inside(bar, ".pqi-add");
    });
    let editor =
        fresh(move || edit.get().map(|edit| untrack(|| editor(scope, inspector, summary.get_value(), edit, close))));
    let chips = fresh(move || Some(chips(inspector, &summary.read_value(), edit)));
    view! {
        <div class="pqi-row pqi-tight pqi-filters" role="group" aria-label="Filter" hidden=!has_columns node_ref=bar>
            {search_box(inspector)}
            {button("Add filter", "pqi-button pqi-add", move || edit.set(Some(Edit::new_on(0))))}
        </div>
        {editor}
        <div class="pqi-row pqi-tight pqi-applied">{chips} {match_count(scope, inspector)}</div>
    }
    .into_any()
}

fn search_box(inspector: Inspector) -> AnyView {
    let waiting = Job::<()>::new(inspector.remote);
    let search = move |text: String| {
        waiting.reset();
        if text != inspector.search().get_untracked() {
            inspector.set_search(text);
            inspector.refresh();
        }
    };
    let typed = move |event| {
        let text = event_target_value(&event);
        waiting.start(async move {
            TimeoutFuture::new(TYPING_MS).await;
            search(text);
            None
        });
    };
    let pressed = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            search(event_target_value(&event));
        }
    };
    view! {
        <input type="search" class="pqi-search" placeholder="Search all rows" aria-label="Search all rows" spellcheck="false"
            prop:value=inspector.search() on:input=typed on:keydown=pressed />
    }
    .into_any()
}

fn chip(words: String, edit: Option<Box<dyn Fn()>>, remove: Box<dyn Fn()>) -> AnyView {
    let label = format!("Remove: {words}");
    let body = match edit {
        Some(edit) => view! { <button type="button" title="Edit" on:click=move |_| edit()>{words}</button> }.into_any(),
        None => view! { <span>{words}</span> }.into_any(),
    };
    view! { <span class="pqi-chip">{body} <button type="button" class="pqi-remove" aria-label=label on:click=move |_| remove()>"×"</button></span> }
        .into_any()
}

fn chips(inspector: Inspector, summary: &Summary, edit: RwSignal<Option<Edit>>) -> AnyView {
    let and_preview = move |change: Box<dyn Fn()>| -> Box<dyn Fn()> {
        Box::new(move || {
            change();
            inspector.refresh();
        })
    };
    let name = |leaf: usize| named(summary.leaf_name(leaf)).to_owned();
    let conditions = inspector.conditions().get();
    let mut chips = Vec::new();
    for (index, condition) in conditions.iter().enumerate() {
        let mut others = conditions.clone();
        let start = others.remove(index);
        let open = move || edit.set(Some(Edit { start: start.clone(), is_new: false }));
        let remove = and_preview(Box::new(move || inspector.set_conditions(others.clone())));
        chips.push(chip(condition_words(summary, condition), Some(Box::new(open)), remove));
    }
    let duplicates = inspector.duplicates().get();
    if !duplicates.is_empty() {
        let words = format!("Duplicates of {}", units::join(duplicates.into_iter().map(name)));
        chips.push(chip(words, None, and_preview(Box::new(move || inspector.set_duplicates([])))));
    }
    if let Some(order) = inspector.order().get() {
        let words =
            format!("Sorted by {}, {}", name(order.leaf), if order.is_descending { "descending" } else { "ascending" });
        chips.push(chip(words, None, and_preview(Box::new(move || inspector.set_order(None)))));
    }
    let clear = and_preview(Box::new(move || {
        inspector.set_conditions([]);
        inspector.set_search("");
        inspector.set_duplicates([]);
        inspector.set_order(None);
    }));
    let clear = (chips.len() > 1).then(|| button("Remove all", "pqi-quiet", clear));
    view! { <div class="pqi-contents" class:pqi-paused=inspector.is_filter_paused()>{chips} {clear}</div> }.into_any()
}

fn editor(scope: Scope, inspector: Inspector, summary: Arc<Summary>, edit: Edit, close: Callback<()>) -> AnyView {
    let draft = Draft::new(&summary, &edit.start);
    let fields = draft.fields(&summary);
    let checking = Job::<()>::new(scope.remote);
    let element = NodeRef::<Div>::new();
    browser::focus_inside(element, "input, .pqi-primary");
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let condition = match untrack(|| draft.condition(&summary)) {
            Ok(condition) => condition,
            Err(why) => return checking.fail(InspectError::Invalid(why.trim_end_matches('.').to_owned())),
        };
        let edit = edit.clone();
        checking.start(async move {
            let checked = checking.ask(ask::CheckConditions(vec![condition.clone()])).await?;
            if checked.is_ok() {
                apply(inspector, &edit, condition);
                close.run(());
            }
            Some(checked)
        });
    };
    let pressed = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            close.run(());
        }
    };
    view! {
        <div class="pqi-editor pqi-stack" node_ref=element on:keydown=pressed>
            <form class="pqi-row pqi-fields" aria-label="Filter condition" on:submit=submit on:input=move |_| checking.reset()>
                {fields}
                <button class="pqi-button pqi-primary">"Apply"</button>
                {button("Discard", "pqi-button", move || close.run(()))}
            </form>
            {move || checking.error().map(|error| alert(scope, &error, None))}
        </div>
    }
    .into_any()
}

fn apply(inspector: Inspector, edit: &Edit, condition: Condition) {
    let mut conditions = inspector.conditions().get_untracked();
    match conditions.iter_mut().find(|known| !edit.is_new && **known == edit.start) {
        Some(known) => {
            *known = condition;
            inspector.set_conditions(conditions);
        }
        None => inspector.add_condition(condition),
    }
    inspector.refresh();
}
