//! The all-in-one widget. It arranges the public panels by the public handles, with plain markup between them.

#[cfg(feature = "split")]
mod later;
mod panel;
mod trail;
mod workspace;

use std::sync::Arc;
use std::time::Duration;

use leptos::prelude::*;
pub use panel::Panel;
use parquet_inspector::model::{InspectError, Preview, RowWindow, Summary};
use trail::Trail;
use workspace::Workspace;

use crate::panels::*;
use crate::{Comparison, Dataset, FileSource, Inspector, KeyProvider, Options, PreviewState, Status, Theme};

/// The whole inspector. It fills the height of its parent, if that has one.
///
/// On the server it renders the picker, and starts work once hydrated.
///
/// ```no_run
/// use leptos::prelude::*;
/// use leptos_parquet_inspector::model::UrlSource;
/// use leptos_parquet_inspector::{FileSource, Panel, ParquetInspector, Theme};
///
/// #[component]
/// fn Orders() -> impl IntoView {
///     let file = FileSource::from(UrlSource::new("/data/orders.parquet"));
///     view! {
///         <ParquetInspector assets="/parquet-inspector" file theme=Theme::Light panels=[Panel::Summary, Panel::Preview] />
///     }
/// }
/// ```
#[component]
pub fn ParquetInspector(
    /// The URL of the asset folder. The default is `parquet-inspector`, relative to the document's base URL.
    #[prop(optional, into)]
    assets: Option<String>,
    /// A file from the host. Each new value is opened, and going back to `None` clears it.
    #[prop(optional, into)]
    file: MaybeProp<FileSource>,
    /// The panels to show. The default is all.
    #[prop(optional, into)]
    panels: Option<Vec<Panel>>,
    /// The first row window. The default is the first 100 rows.
    #[prop(optional)]
    window: RowWindow,
    /// The most payload bytes to hold at a time. The default is 32 MiB.
    #[prop(optional)]
    budget: Option<u64>,
    /// How long work may go without progress. The default is seven seconds.
    #[prop(optional)]
    watchdog: Option<Duration>,
    /// The colours. The default follows the user's system.
    #[prop(optional, into)]
    theme: Signal<Theme>,
    /// Whether the browser's Back and Forward move between views. Each entry holds only a number. It suits one
    /// widget on a page whose router leaves the history alone.
    #[prop(optional)]
    history: bool,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
    /// Asked for the keys of an encrypted file before the user is.
    #[prop(optional)]
    key_provider: Option<KeyProvider>,
    /// Called when a file's footer has been read.
    #[prop(optional, into)]
    on_inspected: Option<Callback<Arc<Summary>>>,
    /// Called with each preview, whose values are spelled as they are stored.
    #[prop(optional, into)]
    on_previewed: Option<Callback<Arc<Preview>>>,
    /// Called when opening fails, when a preview fails, and for each column that fails in a preview.
    #[prop(optional, into)]
    on_failed: Option<Callback<InspectError>>,
) -> impl IntoView {
    let defaults = Options::default();
    let options = Options {
        assets: assets.unwrap_or(defaults.assets),
        window,
        budget: budget.unwrap_or(defaults.budget),
        watchdog: watchdog.unwrap_or(defaults.watchdog),
        theme,
    };
    let inspector = Inspector::new(options.clone());
    key_provider.into_iter().for_each(|provider| inspector.provide_keys(provider));
    let panels = StoredValue::new(panels);
    let shows = move |panel| panels.with_value(|panels| panels.as_ref().is_none_or(|panels| panels.contains(&panel)));
    let dataset = shows(Panel::Dataset).then(|| Dataset::new(options.clone()));
    let comparison = shows(Panel::Compare).then(|| Comparison::new(options));

    Effect::new(move |had_file: Option<bool>| match file.get() {
        Some(file) => {
            untrack(|| inspector.open(file));
            true
        }
        None => {
            if had_file == Some(true) {
                untrack(|| inspector.clear());
            }
            false
        }
    });
    report_to_host(inspector, on_inspected, on_previewed, on_failed);

    // Unless the host takes previews, the grid's own spelling saves reading each window twice.
    if on_previewed.is_none() {
        inspector.set_answer_spelling(None);
    }

    let trail = Trail::new(inspector, history);
    let workspace = Workspace {
        inspector,
        dataset,
        comparison,
        panels,
        trail,
        is_comparing: RwSignal::new(false),
        #[cfg(feature = "split")]
        later: later::LaterCode::new(inspector),
    };
    let content: Children = Box::new(move || workspace.view());
    let class = Signal::derive(move || format!("pqi-fill {}", class.get().unwrap_or_default()));
    if shows(Panel::Picker) {
        view! { <DropZone inspector dataset class children=content /> }.into_any()
    } else {
        view! { <PanelStack inspector class children=content /> }.into_any()
    }
}

fn report_to_host(
    inspector: Inspector,
    on_inspected: Option<Callback<Arc<Summary>>>,
    on_previewed: Option<Callback<Arc<Preview>>>,
    on_failed: Option<Callback<InspectError>>,
) {
    let fail = move |error: &InspectError| {
        if let Some(callback) = on_failed {
            callback.run(error.clone());
        }
    };
    Effect::watch(
        move || inspector.summary().get(),
        move |summary, _, _| {
            if let Some((callback, summary)) = on_inspected.zip(summary.clone()) {
                callback.run(summary);
            }
        },
        false,
    );
    Effect::watch(
        move || inspector.status().get(),
        move |status, _, _| {
            if let Status::Failed(error) = status {
                fail(error)
            }
        },
        false,
    );
    let previewed = move |state: &PreviewState, _: Option<&_>, _| match state {
        PreviewState::Ready(preview) => {
            if let Some(callback) = on_previewed {
                callback.run(preview.clone());
            }
            preview.failures().filter(|error| !error.is_locked()).for_each(fail);
        }
        PreviewState::Failed(error) => fail(error),
        _ => {}
    };
    Effect::watch(move || inspector.preview_state().get(), previewed, false);
}
