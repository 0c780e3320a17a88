//! One condition as it is typed and as it is told. The filter and Skipping share it.

use leptos::ev::{on, paste};
use leptos::prelude::*;
use parquet_inspector::model::{Condition, Operator, Summary, join_list, split_list};
use web_sys::{ClipboardEvent, Event, EventInit, HtmlInputElement};

use crate::ui::{fresh, menu, named, text_field, visible};

const TOLD_VALUES: usize = 3;
const TOLD_CHARS: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Draft {
    leaf: RwSignal<usize>,
    /// A position in [`Operator::ALL`].
    operator: RwSignal<usize>,
    values: [RwSignal<String>; 2],
}

fn is_numeric(summary: &Summary, leaf: usize) -> bool {
    summary.leaves.get(leaf).is_some_and(|leaf| leaf.is_numeric)
}

impl Draft {
    pub fn new(summary: &Summary, Condition { leaf, operator, values }: &Condition) -> Self {
        let texts = match operator.arity() {
            Some(_) => values.clone(),
            None => vec![join_list(values, is_numeric(summary, *leaf))],
        };
        Self {
            leaf: RwSignal::new(*leaf),
            operator: RwSignal::new(Operator::ALL.iter().position(|other| other == operator).unwrap_or(0)),
            values: [0, 1].map(|index| RwSignal::new(texts.get(index).cloned().unwrap_or_default())),
        }
    }

    fn operator(self) -> Operator {
        Operator::ALL[self.operator.get()]
    }

    /// Fails, with a sentence, on a list that could be meant in two ways.
    pub fn condition(self, summary: &Summary) -> Result<Condition, String> {
        let leaf = self.leaf.get();
        let operator = self.operator();
        let values = match operator.arity() {
            Some(count) => self.values[..count].iter().map(|value| value.get()).collect(),
            None => split_list(&self.values[0].get(), is_numeric(summary, leaf))?,
        };
        Ok(Condition { leaf, operator, values })
    }

    pub fn fields(self, summary: &Summary) -> AnyView {
        let numeric = StoredValue::new(summary.leaves.iter().map(|leaf| leaf.is_numeric).collect::<Vec<_>>());
        let arity = Memo::new(move |_| self.operator().arity());
        let values = fresh(move || match arity.get() {
            Some(0) => None,
            Some(1) => Some(text_field("Value", self.values[0], "")),
            Some(_) => Some((text_field("From", self.values[0], ""), text_field("To", self.values[1], "")).into_any()),
            None => {
                let pasted = move |event| paste_list(&event, numeric.read_value()[self.leaf.get_untracked()]);
                Some(text_field("Values", self.values[0], "a, b, c").add_any_attr(on(paste, pasted)).into_any())
            }
        });
        let columns = (0..summary.leaves.len()).map(|leaf| column_label(summary, leaf)).collect();
        let operators = Operator::ALL.map(|operator| operator.label().to_owned()).into();
        (menu("Column", columns, self.leaf), menu("Operator", operators, self.operator), values).into_any()
    }
}

pub fn column_label(summary: &Summary, leaf: usize) -> String {
    format!("{} · {}", named(summary.leaf_name(leaf)), summary.leaves[leaf].type_label)
}

/// Such as `status in paid, sent, lost and 2 more`.
pub fn condition_words(summary: &Summary, condition: &Condition) -> String {
    let cut = |value: &String| match value.char_indices().nth(TOLD_CHARS) {
        Some((end, _)) => format!("{}…", &value[..end]),
        None if value.is_empty() => "\"\"".to_owned(),
        None => value.clone(),
    };
    let separator = if condition.operator.arity() == Some(2) { " and " } else { ", " };
    let values = condition.values.iter().take(TOLD_VALUES).map(cut).collect::<Vec<_>>().join(separator);
    let more = match condition.values.len().saturating_sub(TOLD_VALUES) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let name = named(summary.leaf_name(condition.leaf));
    visible(format!("{name} {} {values}{more}", condition.operator.label()).trim_end().to_owned())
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
