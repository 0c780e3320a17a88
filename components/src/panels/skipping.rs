use std::sync::Arc;

use leptos::ev::{SubmitEvent, on, paste};
use leptos::prelude::*;
use parquet_inspector::model::{
    Condition, InspectError, Leaf, Operator, Place, Query, ask, join_list, split_list, units,
};
use web_sys::{ClipboardEvent, Event, EventInit, HtmlInputElement};

use super::{file_panel, fresh};
use crate::Inspector;
use crate::state::Job;
use crate::ui::{Scope, button, job_result, job_status, menu, note, text_field};

/// The columns that a condition can test, with their positions among all stored columns.
type Testable = Arc<Vec<(usize, Leaf)>>;

/// One condition as it is being typed.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Draft {
    column: RwSignal<usize>,
    operator: RwSignal<usize>,
    values: [RwSignal<String>; 2],
}

impl Draft {
    fn operator(self) -> Operator {
        Operator::ALL[self.operator.get()]
    }

    fn condition(self, columns: &Testable) -> Result<Condition, String> {
        let (leaf, column) = &columns[self.column.get()];
        let operator = self.operator();
        let values = match operator.arity() {
            Some(count) => self.values[..count].iter().map(|value| value.get()).collect(),
            None => split_list(&self.values[0].get(), column.is_numeric)?,
        };
        Ok(Condition { leaf: *leaf, operator, values })
    }

    fn view(self, columns: &Testable, drafts: RwSignal<Vec<Self>>) -> AnyView {
        let numeric: Arc<[bool]> = columns.iter().map(|(_, leaf)| leaf.is_numeric).collect();
        let values = fresh(move || match self.operator().arity() {
            Some(0) => None,
            Some(1) => Some(text_field("Value", self.values[0], "")),
            Some(_) => Some((text_field("From", self.values[0], ""), text_field("To", self.values[1], "")).into_any()),
            None => {
                let numeric = numeric.clone();
                let is_numeric = move || numeric[self.column.get_untracked()];
                Some(
                    text_field("Values", self.values[0], "a, b, c")
                        .add_any_attr(on(paste, move |event| paste_list(&event, is_numeric())))
                        .into_any(),
                )
            }
        });
        let remove = move || {
            (drafts.with(Vec::len) > 1).then(|| {
                button("Remove", "pqi-button", move || drafts.update(|drafts| drafts.retain(|draft| *draft != self)))
            })
        };
        view! {
            <div class="pqi-row pqi-fields" role="group" aria-label="Condition">
                {menu("Column", columns.iter().map(|(_, leaf)| format!("{} · {}", crate::ui::named(&leaf.path), leaf.type_label)).collect(), self.column)}
                {menu("Operator", Operator::ALL.map(|operator| operator.label().to_owned()).into(), self.operator)}
                {values}
                {remove}
            </div>
        }
        .into_any()
    }
}

/// A field of one line would join the lines of a pasted column with spaces, as if they were one value.
fn paste_list(event: &ClipboardEvent, is_numeric: bool) {
    let pasted = event.clipboard_data().and_then(|data| data.get_data("text").ok()).unwrap_or_default();
    let (true, Ok(items)) = (pasted.contains(['\n', '\r']), split_list(&pasted, is_numeric)) else { return };
    event.prevent_default();
    let input = event_target::<HtmlInputElement>(event);
    let [start, end] = [input.selection_start(), input.selection_end()].map(|at| at.ok().flatten().unwrap_or(0));
    let list = join_list(&items, is_numeric);
    let caret = start + list.encode_utf16().count() as u32;
    _ = input
        .set_range_text_with_start_and_end(&list, start, end)
        .and_then(|()| input.set_selection_range(caret, caret));
    let init = EventInit::new();
    init.set_bubbles(true);
    _ = Event::new_with_event_init_dict("input", &init).map(|typed| input.dispatch_event(&typed));
}

file_panel! {
    /// Takes conditions, shows which row groups and pages they let a reader skip and why, and finds matching rows.
    Skipping, |scope, inspector, summary| {
        let columns: Testable = Arc::new(summary.leaves.iter().cloned().enumerate().filter(|(_, leaf)| !leaf.is_repeated).collect());
        if columns.is_empty() { note("pqi-text", "Every column is repeated, so no condition selects rows.") } else { form(scope, inspector, columns) }
    }
}

fn form(scope: Scope, inspector: Inspector, columns: Testable) -> AnyView {
    let drafts = RwSignal::new(vec![Draft::default()]);
    let explaining = Job::new(scope.remote);
    let finding = Job::new(scope.remote);
    let owner = StoredValue::new(Owner::new());
    let columns = StoredValue::new(columns);
    let last_match = StoredValue::new(None);
    let conditions = Memo::new(move |_| {
        drafts.get().into_iter().map(|draft| draft.condition(&columns.read_value())).collect::<Result<Vec<_>, _>>()
    });
    let forget = move || {
        explaining.reset();
        finding.reset();
        last_match.set_value(None);
    };
    Effect::watch(move || conditions.get(), move |_, _, _| forget(), false);
    let explain = move |event: SubmitEvent| {
        event.prevent_default();
        match conditions.get_untracked() {
            Ok(conditions) => explaining.request(Query::Skipping(conditions)),
            Err(why) => explaining.fail(InspectError::Invalid(why.trim_end_matches('.').to_owned())),
        }
    };
    let find_next = move || {
        let (Ok(conditions), shown) = (conditions.get_untracked(), inspector.window().get_untracked().first()) else {
            return;
        };
        // The search goes on after the match on show, or from wherever the user has moved the preview since.
        let from = last_match.get_value().map_or(0, |found| shown + u64::from(found == shown));
        let tested: Vec<_> = conditions.iter().map(|condition| condition.leaf).collect();
        let request = ask::FindRow { conditions, from };
        finding.start_repeatable(move || {
            let request = request.clone();
            let tested = tested.clone();
            async move {
                let reply = finding.ask(request).await?;
                if let Ok(found) = reply {
                    last_match.set_value(found);
                    if let Some(row) = found {
                        tested.into_iter().for_each(|leaf| inspector.include(leaf));
                        inspector.show(Place::Rows(row));
                    }
                }
                Some(reply)
            }
        });
    };
    let found = move || match finding.answer().as_deref() {
        Some(None) => "No further row matches. The next search starts from row 0.".to_owned(),
        Some(Some(row)) => format!("Row {} matches; the preview starts there.", units::count(*row)),
        None => String::new(),
    };
    let is_explained = move || explaining.is_done();
    view! {
        {note("pqi-text", "Why is nothing skipped? Give the conditions of a query, joined by AND, to see what a reader may leave out.")}
        <form class="pqi-stack" on:submit=explain>
            <For each=move || drafts.get() key=|draft| *draft let:draft>{draft.view(&columns.read_value(), drafts)}</For>
            <div class="pqi-row">
                <button class="pqi-button pqi-primary">"Explain skipping"</button>
                {button("Add condition", "pqi-button", move || drafts.update(|drafts| drafts.push(owner.read_value().with(Draft::default))))}
                {move || is_explained().then(|| button("Find next matching row", "pqi-button", find_next))}
                <span class="pqi-text" aria-live="polite">{found}</span>
            </div>
        </form>
        {job_status(scope, *finding, "Searching")}
        {job_status(scope, *explaining, "Reading indexes")}
        {job_result(scope, explaining)}
    }
    .into_any()
}
