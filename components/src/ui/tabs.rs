use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;

/// Tabs whose panels are made when first shown, and then kept, so that their results stay.
pub fn tabs(
    label: &'static str,
    names: Vec<&'static str>,
    current: RwSignal<usize>,
    panel: Callback<usize, AnyView>,
) -> AnyView {
    let count = names.len();
    let on_key = move |event: KeyboardEvent| {
        let next = match event.key().as_str() {
            "ArrowRight" => (current.get_untracked() + 1) % count,
            "ArrowLeft" => (current.get_untracked() + count - 1) % count,
            "Home" => 0,
            "End" => count - 1,
            _ => return,
        };
        event.prevent_default();
        current.set(next);
        let tab =
            event_target::<HtmlElement>(&event).parent_element().and_then(|list| list.children().item(next as u32));
        tab.map(|tab| tab.unchecked_into::<HtmlElement>().focus());
    };
    let tab = |(index, name): (usize, &&'static str)| {
        let is_current = move || current.get() == index;
        view! {
            <button type="button" role="tab" aria-selected=move || is_current().to_string() tabindex=move || if is_current() { 0 } else { -1 }
                on:click=move |_| current.set(index)>{*name}</button>
        }
    };
    let page = |(index, name): (usize, &&'static str)| {
        let was_shown = Memo::new(move |was| was == Some(&true) || current.get() == index);
        let content = move || was_shown.get().then(|| untrack(|| panel.run(index)));
        view! { <div role="tabpanel" aria-label=*name hidden=move || current.get() != index>{content}</div> }
    };
    view! {
        <div class="pqi-tabs" role="tablist" aria-label=label on:keydown=on_key>{names.iter().enumerate().map(tab).collect_view()}</div>
        {names.iter().enumerate().map(page).collect_view()}
    }
    .into_any()
}
