use leptos::prelude::*;
use parquet_inspector::model::{Place, units};
use web_sys::File;

use crate::state::Phase;
use crate::ui::{Scope, blocks, frame, fresh, status_with_cancel};
use crate::{Dataset, FileSource};

/// A dataset's totals, history, schema drift, files, partitions and columns, as its footers are read.
///
/// On the server, and until the dataset has files, it is empty.
#[component]
pub fn DatasetPanel(
    /// The state to show.
    dataset: Dataset,
    /// Called with the path and file that the user chooses to open.
    #[prop(optional, into)]
    on_open: Option<Callback<(String, File)>>,
    /// Called with the folder, at the version of its table that the user chooses to open.
    #[prop(optional, into)]
    on_version: Option<Callback<FileSource>>,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
) -> impl IntoView {
    let go = Callback::new(move |place| match place {
        Place::File(position) => _ = on_open.zip(dataset.file(position)).map(|(on_open, file)| on_open.run(file)),
        Place::Version(version) => {
            dataset.show_version(version);
            if let Some((on_version, folder)) = on_version.zip(dataset.folder().get_untracked()) {
                on_version.run(folder);
            }
        }
        _ => {}
    });
    let scope = Scope { remote: dataset.scan.remote, go, inspector: None };
    let counts = move || {
        let progress = Some(dataset.scan.progress.get()).filter(|progress| {
            dataset.view().with(Option::is_some)
                && progress.done < progress.total
                && !matches!(dataset.scan.phase(), Phase::Done | Phase::Idle)
        })?;
        Some(
            view! { <p class="pqi-text">{format!("{} of {} read; the figures below are incomplete.", units::count(progress.done), units::counted(progress.total, "file"))}</p> },
        )
    };
    let results = move || {
        dataset.view().get().map(|view| {
            view! { <div class="pqi-stack pqi-dataset">{untrack(|| blocks(scope, &view, None))}</div> }.into_any()
        })
    };
    frame(scope.remote, class, move || {
        (
            status_with_cancel(scope, *dataset.scan, "Reading footers", Callback::new(move |()| dataset.cancel())),
            counts,
            fresh(results),
        )
            .into_any()
    })
}
