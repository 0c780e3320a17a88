use leptos::ev::MouseEvent;
use leptos::prelude::*;
use leptos::tachys::reactive_graph::OwnedView;
use leptos::tachys::view::keyed::keyed;
use parquet_inspector::model::Place;

use crate::state::Remote;
use crate::{Inspector, Theme, browser};

/// What the pieces inside a panel may ask of it.
#[derive(Clone, Copy)]
pub struct Scope {
    pub remote: Remote,
    /// Follows a link.
    pub go: Callback<Place>,
    /// For a panel that is about one file.
    pub inspector: Option<Inspector>,
}

impl From<Inspector> for Scope {
    fn from(inspector: Inspector) -> Self {
        Self {
            remote: inspector.remote,
            go: Callback::new(move |place| inspector.show(place)),
            inspector: Some(inspector),
        }
    }
}

impl Scope {
    /// Such as `orders-row-groups.csv`.
    pub fn download_name(self, title: &str, suffix: &str) -> String {
        let words =
            title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_ascii_lowercase);
        format!(
            "{}.{suffix}",
            self.inspector.map(Inspector::stem).into_iter().chain(words).collect::<Vec<_>>().join("-")
        )
    }
}

#[derive(Clone)]
struct IsFramed;

/// The root element of a public component. The outermost one brings the stylesheet and the theme.
pub fn frame(remote: Remote, class: MaybeProp<String>, content: impl FnOnce() -> AnyView) -> AnyView {
    let is_outermost = use_context::<IsFramed>().is_none();
    let theme = remote.options.with_value(|options| options.theme);
    let theme = move || match theme.get() {
        Theme::Light if is_outermost => Some("light"),
        Theme::Dark if is_outermost => Some("dark"),
        _ => None,
    };
    let class = move || {
        format!("{} {}", if is_outermost { "pqi pqi-stack" } else { "pqi-stack" }, class.get().unwrap_or_default())
    };
    let stylesheet = is_outermost.then(|| view! { <link rel="stylesheet" href=remote.asset("inspector.css") /> });
    let clicked = move |event: MouseEvent| {
        if is_outermost {
            browser::keep_focus(&event);
        }
    };
    let owner = Owner::new();
    let content = owner.with(|| {
        provide_context(IsFramed);
        content()
    });
    view! { <div class=class data-pqi-theme=theme on:click=clicked>{stylesheet} {OwnedView::new_with_owner(content, owner)}</div> }
        .into_any()
}

/// A card with a title, which is a named region of the page.
pub fn region(title: impl Into<String>, content: AnyView) -> AnyView {
    let title = title.into();
    view! { <section class="pqi-card pqi-stack" aria-label=title.clone()><h2>{title.clone()}</h2> {content}</section> }
        .into_any()
}

/// Replaces the content on each change. Left to itself, Leptos would patch the old elements, and keep their state.
pub fn fresh(content: impl Fn() -> Option<AnyView> + Send + Sync + 'static) -> AnyView {
    boxed_fresh(Box::new(content))
}

fn boxed_fresh(content: Box<dyn Fn() -> Option<AnyView> + Send + Sync>) -> AnyView {
    // Not the effect's own owner, which would dispose of the old content before it could be paused.
    let parent = Owner::new();
    let mut last: Option<Owner> = None;
    let mut version = 0u32;
    let keyed_by_version = move || {
        let owner = parent.child();
        // The change may have woken effects of the old content too. They must not run once what they read is gone.
        if let Some(old) = last.replace(owner.clone()) {
            old.pause();
            old.cleanup();
        }
        version += 1;
        let view = owner.with(&content).map(|view| (version, OwnedView::new_with_owner(view, owner)));
        keyed(view, |(version, _)| *version, |_, (_, view)| (|_| (), view))
    };
    keyed_by_version.into_any()
}
