//! Buttons and fields.

use leptos::html::Input;
use leptos::prelude::*;
use parquet_inspector::model::{RowWindow, units};
use web_sys::File;

use crate::browser;

pub fn button(label: impl Into<String>, class: &'static str, act: impl Fn() + 'static) -> AnyView {
    boxed_button(label.into(), class, Box::new(act))
}

/// Not generic, so that the page has one copy of it.
fn boxed_button(label: String, class: &'static str, act: Box<dyn Fn()>) -> AnyView {
    view! { <button type="button" class=class on:click=move |_| act()>{label}</button> }.into_any()
}

/// What a file dialog lets the user choose.
#[derive(Clone, Copy, PartialEq)]
pub enum Picking {
    OneFile,
    Files,
    Folder,
}

/// A button that opens the browser's file dialog.
pub fn file_button(
    label: &'static str,
    class: &'static str,
    picking: Picking,
    on_intent: Callback<()>,
    on_files: impl Fn(Vec<(String, File)>) + 'static,
) -> AnyView {
    let input = NodeRef::<Input>::new();
    let on_files: Box<dyn Fn(_)> = Box::new(on_files);
    let chosen = move |event| {
        if let Some(files) = Some(browser::chosen_files(&event_target(&event))).filter(|files| !files.is_empty()) {
            on_files(files);
        }
    };
    let open = move || {
        on_intent.run(());
        input.get_untracked().inspect(|input| input.click());
    };
    let input = view! { <input type="file" hidden aria-label=label multiple=picking == Picking::Files node_ref=input on:change=chosen /> };
    (button(label, class, open), input.attr("webkitdirectory", picking == Picking::Folder)).into_any()
}

pub fn checkbox(label: &'static str, is_checked: Signal<bool>, on_change: Callback<bool>) -> AnyView {
    view! {
        <label class="pqi-option"><input type="checkbox" prop:checked=is_checked on:change=move |event| on_change.run(event_target_checked(&event)) /> {label}</label>
    }
    .into_any()
}

pub fn text_field(label: impl Into<String>, text: RwSignal<String>, placeholder: &'static str) -> AnyView {
    field(label.into(), text, placeholder, Signal::stored(None), Callback::new(|()| ()))
}

/// It is masked by the stylesheet, since a browser offers to save what is typed into a password field.
pub fn secret_field(label: String, text: RwSignal<String>, fault: Option<String>) -> AnyView {
    let field = field(label, text, "Hex, base64 or text", Signal::stored(fault), Callback::new(|()| ()));
    view! { <div class="pqi-secret">{field}</div> }.into_any()
}

fn field(
    label: String,
    text: RwSignal<String>,
    placeholder: &'static str,
    fault: Signal<Option<String>>,
    on_input: Callback<()>,
) -> AnyView {
    let typed = move |event| {
        text.set(event_target_value(&event));
        on_input.run(());
    };
    view! {
        <div class="pqi-field">
            <label>
                <span>{label}</span>
                <input type="text" autocomplete="off" autocapitalize="off" spellcheck="false" placeholder=placeholder prop:value=text on:input=typed
                    aria-invalid=move || fault.with(Option::is_some).then_some("true") />
            </label>
            <span class="pqi-fault" aria-live="polite">{fault}</span>
        </div>
    }
    .into_any()
}

/// A field for a row position or count, and what it holds: `None` while that makes no sense.
///
/// `check` refuses numbers with a sentence. The text follows `value` unless it means the same already, or is refused:
/// that must stay in sight until the user has corrected it.
pub fn count_field(
    label: &str,
    value: Signal<u64>,
    check: fn(u64) -> Result<u64, String>,
    on_input: Callback<Option<u64>>,
) -> (AnyView, Signal<Option<u64>>) {
    let text = RwSignal::new(value.get_untracked().to_string());
    let parsed = Signal::derive(move || text.with(|text| units::parse_count(text)).and_then(check));
    Effect::watch(
        move || value.get(),
        move |value, _, _| {
            if parsed.get_untracked().is_ok_and(|typed| typed != *value) {
                text.set(value.to_string())
            }
        },
        false,
    );
    let on_input = Callback::new(move |()| on_input.run(parsed.get_untracked().ok()));
    (
        field(label.to_owned(), text, "", Signal::derive(move || parsed.get().err()), on_input),
        Signal::derive(move || parsed.get().ok()),
    )
}

/// The two fields of a row window, and the window that they hold, if it is valid.
pub fn window_fields(
    window: Signal<RowWindow>,
    on_input: Callback<Option<RowWindow>>,
) -> (AnyView, Signal<Option<RowWindow>>) {
    let fields = StoredValue::new([Signal::stored(None::<u64>); 2]);
    let typed = Signal::derive(move || RowWindow::new(fields.get_value()[0].get()?, fields.get_value()[1].get()?).ok());
    let on_input = Callback::new(move |_| on_input.run(typed.get_untracked()));
    let in_range = |rows| RowWindow::new(0, rows).map(RowWindow::rows).map_err(|error| error.sentence());
    let (first_field, first) =
        count_field("First row (zero-based)", Signal::derive(move || window.get().first()), Ok, on_input);
    let (rows_field, rows) =
        count_field("Preview rows", Signal::derive(move || window.get().rows()), in_range, on_input);
    fields.set_value([first, rows]);
    ((first_field, rows_field).into_any(), typed)
}

/// A menu of a few values, each with its words.
pub fn choice<T>(label: &str, options: &'static [(T, &str)], chosen: RwSignal<T>) -> AnyView
where
    T: Copy + PartialEq + Send + Sync,
{
    let position = Signal::derive(move || options.iter().position(|(value, _)| *value == chosen.get()).unwrap_or(0));
    let words = options.iter().map(|(_, words)| (*words).to_owned()).collect();
    select(label, words, position, Callback::new(move |position: usize| chosen.set(options[position].0)))
}

/// A menu whose value is a position among `options`.
pub fn menu(label: &str, options: Vec<String>, chosen: RwSignal<usize>) -> AnyView {
    select(label, options, chosen.into(), Callback::new(move |position| chosen.set(position)))
}

/// A long one is filled when it is first used.
pub fn select(label: &str, options: Vec<String>, chosen: Signal<usize>, choose: Callback<usize>) -> AnyView {
    const FILLED_AT_ONCE: usize = 500;
    let label = label.to_owned();
    let is_filled = RwSignal::new(options.len() <= FILLED_AT_ONCE);
    let items = move || {
        let shown = options.iter().enumerate().filter(|(index, _)| {
            *index < FILLED_AT_ONCE
                || *index + 1 == options.len()
                || *index == chosen.get_untracked()
                || is_filled.get()
        });
        let current = chosen.get();
        shown
            .map(|(index, text)| view! { <option value=index prop:selected=index == current>{text.clone()}</option> })
            .collect_view()
    };
    view! {
        <div class="pqi-field">
            <label>
                <span>{label.clone()}</span>
                <select aria-label=label on:focus=move |_| is_filled.set(true) on:change=move |event| choose.run(event_target_value(&event).parse().unwrap_or(0))>{items}</select>
            </label>
        </div>
    }
    .into_any()
}
