//! The few things that are asked of the browser itself.

mod files;
pub mod history;

use gloo_file::ObjectUrl;
use gloo_timers::callback::Timeout;
use leptos::html::Div;
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, Element, Event, FocusOptions, HtmlAnchorElement, HtmlElement, ResizeObserver, Response,
    ScrollIntoViewOptions, ScrollLogicalPosition, Url,
};

pub use files::{Dropped, chosen_files, folder_of};

/// Resolves a URL against the document's base, since a worker would resolve it against its own.
pub fn absolute(url: &str) -> String {
    let base = document().base_uri().ok().flatten().unwrap_or_default();
    Url::new_with_base(url, &base).map_or_else(|_| url.to_owned(), |url| url.href())
}

pub async fn fetch(url: &str) -> Option<Blob> {
    let response: Response = JsFuture::from(window().fetch_with_str(url)).await.ok()?.unchecked_into();
    Some(JsFuture::from(response.ok().then(|| response.blob())?.ok()?).await.ok()?.unchecked_into())
}

pub fn download(name: &str, media_type: &str, content: &Blob) {
    /// Some browsers read the Blob only after the user has chosen where to save it.
    const KEEP_MS: u32 = 60_000;
    let typed = content.slice_with_f64_and_f64_and_content_type(0.0, content.size(), media_type);
    let url = ObjectUrl::from(typed.unwrap_or_else(|_| content.clone()));
    let link: HtmlAnchorElement = document().create_element("a").expect("a is a valid tag").unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Timeout::new(KEEP_MS, move || drop(url)).forget();
}

pub const COPIED: &str = "Copied.";

/// Says in words how it went, since a browser may refuse.
pub async fn copy(text: &str) -> &'static str {
    let clipboard = window().navigator().clipboard();
    if !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok() {
        COPIED
    } else {
        "The browser refused to copy."
    }
}

/// Copies in the background, and puts how it went in `outcome`.
pub fn copy_and_tell(text: String, outcome: RwSignal<&'static str>) {
    wasm_bindgen_futures::spawn_local(async move { _ = outcome.try_set(copy(&text).await) });
}

/// Lets the browser paint and take input during long work on the page.
pub async fn breathe() {
    gloo_timers::future::TimeoutFuture::new(0).await;
}

/// The inner width and height of an element; zeros until it is shown.
pub fn size_of(element: NodeRef<Div>) -> Signal<[i32; 2]> {
    let size = RwSignal::new([0, 0]);
    Effect::new(move |_| {
        let element = element.get()?;
        let target = element.clone();
        let measure = move || {
            _ = size.try_maybe_update(|size| {
                (std::mem::replace(size, [target.client_width(), target.client_height()]) != *size, ())
            })
        };
        let callback = Closure::<dyn Fn()>::new(measure);
        let observer = ResizeObserver::new(callback.as_ref().unchecked_ref()).ok()?;
        observer.observe(&element);
        let watching = SendWrapper::new((observer, callback));
        on_cleanup(move || watching.0.disconnect());
        Some(())
    });
    size.into()
}

/// Scrolls to an element and moves the focus there, once it has been laid out.
pub fn reveal(element: NodeRef<Div>) {
    request_animation_frame(move || {
        if let Some(element) = element.try_get_untracked().flatten() {
            let options = ScrollIntoViewOptions::new();
            options.set_block(ScrollLogicalPosition::Nearest);
            element.scroll_into_view_with_scroll_into_view_options(&options);
            focus_in_place(&element);
        }
    });
}

pub fn has_focus(element: &Element) -> bool {
    document().active_element().is_some_and(|focused| focused == *element)
}

fn focus_in_place(element: &HtmlElement) {
    let options = FocusOptions::new();
    options.set_prevent_scroll(true);
    _ = element.focus_with_options(&options);
}

/// Gives an element the focus once it is there, unless the user has put it elsewhere.
pub fn focus_if_lost(element: NodeRef<Div>) {
    Effect::new(move |_| {
        let is_lost = document().active_element().is_none_or(|focused| focused.tag_name() == "BODY");
        element.get().filter(|_| is_lost).inspect(|element| focus_in_place(element));
    });
}

/// Moves the focus to the first element inside another that fits a selector, once that is laid out.
pub fn focus_inside(element: NodeRef<Div>, selector: &'static str) {
    request_animation_frame(move || {
        let found = element.try_get_untracked().flatten().and_then(|element| element.query_selector(selector).ok()?);
        found.map(|found| found.unchecked_into::<HtmlElement>().focus());
    });
}

/// Has the strip around an element show the first one inside it that fits a selector. The page stays where it is.
pub fn scroll_sideways_to(element: NodeRef<Div>, selector: &'static str) {
    request_animation_frame(move || {
        let list = element.try_get_untracked().flatten();
        let found = list.as_ref().and_then(|list| list.query_selector(selector).ok()?);
        if let Some((strip, found)) = list.and_then(|list| list.parent_element()).zip(found) {
            let middle =
                |element: &Element| element.get_bounding_client_rect().left() + f64::from(element.client_width()) / 2.0;
            strip.set_scroll_left(strip.scroll_left() + (middle(&found) - middle(&strip)) as i32);
        }
    });
}

/// If a click removes or hides its own button, moves the focus to the nearest element around it that is left,
/// within the one that listens.
pub fn keep_focus(click: &Event) {
    let path = click.composed_path();
    let path = path.slice(0, (path.index_of(&click.current_target().into(), 0) + 1) as u32);
    request_animation_frame(move || {
        let is_shown = |element: &Element| element.get_client_rects().length() > 0;
        let mut around = path.iter().filter_map(|target| target.dyn_into::<HtmlElement>().ok());
        if !document().active_element().is_some_and(|focused| focused.tag_name() != "BODY" && is_shown(&focused))
            && around.next().is_some_and(|button| button.tag_name() == "BUTTON" && !is_shown(&button))
            && let Some(element) = around.find(|element| is_shown(element))
        {
            element.set_tab_index(element.tab_index());
            focus_in_place(&element);
        }
    });
}
