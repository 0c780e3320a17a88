use leptos::prelude::*;

/// A `<details>` whose content is made when it is first opened.
pub fn disclosure(class: &'static str, summary: AnyView, is_open: bool, content: Callback<(), AnyView>) -> AnyView {
    let was_opened = RwSignal::new(is_open);
    let opened = move |_| was_opened.maybe_update(|was| !std::mem::replace(was, true));
    view! {
        <details class=class open=is_open on:toggle=opened>
            <summary>{summary}</summary>
            <div class="pqi-inside">{move || was_opened.get().then(|| untrack(|| content.run(())))}</div>
        </details>
    }
    .into_any()
}
