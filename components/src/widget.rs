//! The all-in-one widget. It arranges the public panels by the public handles, with plain markup between them.

use std::sync::Arc;
use std::time::Duration;

use leptos::html::Div;
use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Place, Preview, RowWindow, Summary};
use web_sys::File;

use crate::panels::*;
use crate::ui::{button, fresh, region, tabs};
use crate::{Comparison, Dataset, FileSource, Inspector, Options, PreviewState, Status, Theme, browser};

/// A part of [`ParquetInspector`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Panel {
    /// [`FilePicker`], and dropping files. Without it, the status and errors still show.
    Picker,
    /// [`FileSummary`].
    Summary,
    /// [`PreviewPanel`].
    Preview,
    /// [`SchemaCatalog`].
    Schema,
    /// [`Columns`].
    Columns,
    /// [`RowGroups`].
    RowGroups,
    /// [`ColumnChunks`].
    Chunks,
    /// [`FileMetadata`].
    Metadata,
    /// [`StorageDistribution`].
    Distribution,
    /// [`FileLayout`] and [`RawFooter`].
    Layout,
    /// [`Findings`].
    Findings,
    /// [`ProfilePanel`].
    Profile,
    /// [`Skipping`].
    Skipping,
    /// [`SizeTrial`].
    SizeTrial,
    /// [`ReaderVerdicts`].
    Readers,
    /// [`VerifyFile`].
    Verify,
    /// [`ExportPanel`].
    Export,
    /// [`DatasetPanel`], and "Open folder".
    Dataset,
    /// [`ComparePanel`].
    Compare,
}

const STRUCTURE: &[(Panel, &str)] = &[
    (Panel::Schema, "Schema catalog"),
    (Panel::Columns, "Columns"),
    (Panel::RowGroups, "Row groups"),
    (Panel::Chunks, "Column chunks"),
    (Panel::Metadata, "File metadata"),
    (Panel::Distribution, "Storage distribution"),
    (Panel::Layout, "Layout"),
];

const ANSWERS: &[(Panel, &str)] = &[
    (Panel::Findings, "Findings"),
    (Panel::Profile, "Profile"),
    (Panel::Skipping, "Skipping"),
    (Panel::SizeTrial, "Size trial"),
    (Panel::Readers, "Readers"),
    (Panel::Verify, "Verify"),
    (Panel::Export, "Export"),
];

impl Panel {
    /// The panel that shows a place.
    pub fn of(place: Place) -> Option<Self> {
        Some(match place {
            Place::Schema => Self::Schema,
            Place::Columns | Place::Column(_) => Self::Columns,
            Place::RowGroups => Self::RowGroups,
            Place::RowGroup(_) | Place::Chunk { .. } => Self::Chunks,
            Place::Metadata | Place::Entry(_) => Self::Metadata,
            Place::Footer => Self::Layout,
            Place::Findings => Self::Findings,
            Place::Profiles | Place::Profile(_) => Self::Profile,
            Place::Skipping => Self::Skipping,
            Place::Preview | Place::Rows(_) | Place::RowsOf { .. } => Self::Preview,
            _ => return None,
        })
    }

    fn view(self, inspector: Inspector) -> AnyView {
        match self {
            Self::Summary => view! { <FileSummary inspector /> }.into_any(),
            Self::Preview => view! { <PreviewPanel inspector /> }.into_any(),
            Self::Schema => view! { <SchemaCatalog inspector /> }.into_any(),
            Self::Columns => view! { <Columns inspector /> }.into_any(),
            Self::RowGroups => view! { <RowGroups inspector /> }.into_any(),
            Self::Chunks => view! { <ColumnChunks inspector /> }.into_any(),
            Self::Metadata => view! { <FileMetadata inspector /> }.into_any(),
            Self::Distribution => view! { <StorageDistribution inspector /> }.into_any(),
            Self::Layout => view! { <div class="pqi-stack"><FileLayout inspector /> <h3>"Footer"</h3> <RawFooter inspector /></div> }.into_any(),
            Self::Findings => view! { <Findings inspector /> }.into_any(),
            Self::Profile => view! { <ProfilePanel inspector /> }.into_any(),
            Self::Skipping => view! { <Skipping inspector /> }.into_any(),
            Self::SizeTrial => view! { <SizeTrial inspector /> }.into_any(),
            Self::Readers => view! { <ReaderVerdicts inspector /> }.into_any(),
            Self::Verify => view! { <VerifyFile inspector /> }.into_any(),
            Self::Export => view! { <ExportPanel inspector /> }.into_any(),
            Self::Picker | Self::Dataset | Self::Compare => ().into_any(),
        }
    }
}

/// The whole inspector.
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
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
    /// Called when a file's footer has been read.
    #[prop(optional, into)]
    on_inspected: Option<Callback<Arc<Summary>>>,
    /// Called with each preview.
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

    let content: Children = Box::new(move || {
        let is_comparing = RwSignal::new(false);
        let has_file = Memo::new(move |_| inspector.status().get() != Status::Empty);
        let has_dataset = Memo::new(move |_| dataset.is_some_and(|dataset| dataset.is_open().get()));
        Effect::watch(
            move || (inspector.source().track(), has_dataset.get()),
            move |_, _, _| is_comparing.set(false),
            false,
        );
        Effect::watch(
            move || is_comparing.get(),
            move |is_comparing, _, _| {
                if let Some(comparison) = comparison.filter(|_| !is_comparing) {
                    comparison.clear();
                }
            },
            false,
        );
        let compare = comparison.map(|comparison| {
            let start = move || {
                if let Some((name, blob)) = inspector
                    .source()
                    .get_untracked()
                    .and_then(|source| Some((source.name().to_owned(), source.blob()?)))
                {
                    comparison.set_first(name, blob);
                }
                is_comparing.set(true);
            };
            button("Compare", "pqi-button", start)
        });
        let comparing = fresh(move || {
            let comparison = comparison.filter(|_| is_comparing.get())?;
            Some(view! { <div>{button("‹ Close the comparison", "pqi-link", move || is_comparing.set(false))}</div> <ComparePanel comparison dataset /> }.into_any())
        });
        let open_part =
            Callback::new(move |(path, file): (String, File)| inspector.open(FileSource::from(file).with_name(path)));
        let overview = dataset.map(|dataset| view! { <div hidden=move || has_file.get() || !has_dataset.get()><DatasetPanel dataset on_open=open_part /></div> });
        let back = move || {
            (has_file.get() && has_dataset.get())
                .then(|| view! { <div>{button("‹ Back to the dataset", "pqi-link", move || inspector.clear())}</div> })
        };
        let results = view! { {comparing} <div class="pqi-stack" hidden=is_comparing>{overview} {back} {file_panels(inspector, shows)}</div> };
        view! { <FilePicker inspector dataset status_only=!shows(Panel::Picker)>{compare}</FilePicker> {results} }
            .into_any()
    });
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

fn file_panels(inspector: Inspector, shows: impl Fn(Panel) -> bool + Copy + Send + Sync + 'static) -> AnyView {
    let is_refused =
        Memo::new(move |_| inspector.summary().with(Option::is_none) && inspector.status().with(Status::has_footer));
    let refused = fresh(move || {
        (is_refused.get() && shows(Panel::Layout))
            .then(|| region("Footer", view! { <RawFooter inspector /> }.into_any()))
    });
    let inspected = fresh(move || {
        inspector.summary().get()?;
        let top = [Panel::Summary, Panel::Preview]
            .into_iter()
            .filter(|panel| shows(*panel))
            .map(|panel| untrack(|| panel.view(inspector)));
        let tabbed = [("Structure", STRUCTURE), ("Answers", ANSWERS)].map(|(title, all)| {
            untrack(|| tab_card(inspector, title, all.iter().copied().filter(|(panel, _)| shows(*panel)).collect()))
        });
        Some(top.chain(tabbed.into_iter().flatten()).collect_view().into_any())
    });
    (refused, inspected).into_any()
}

fn tab_card(inspector: Inspector, title: &'static str, entries: Vec<(Panel, &'static str)>) -> Option<AnyView> {
    let (panels, names): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
    panels.first()?;
    let current = RwSignal::new(0);
    let element = NodeRef::<Div>::new();
    let panels = StoredValue::new(panels);
    follow_places(inspector, move |place| {
        if let Some(index) =
            panels.with_value(|panels| panels.iter().position(|panel| Panel::of(place) == Some(*panel)))
        {
            current.set(index);
            if !matches!(place, Place::Entry(_)) {
                browser::reveal(element);
            }
        }
    });
    let tabs =
        tabs(title, names, current, Callback::new(move |index: usize| panels.read_value()[index].view(inspector)));
    Some(view! { <div class="pqi-card pqi-tabbed pqi-target" role="region" aria-label=title tabindex="-1" node_ref=element><h2 class="pqi-unseen">{title}</h2> {tabs}</div> }.into_any())
}
