use futures::FutureExt;
use leptos::ev::DragEvent;
use leptos::prelude::*;
use web_sys::{Element, EventTarget};

use crate::browser::Dropped;
use crate::ui::frame;
use crate::{Dataset, FileSource, Inspector};

/// Opens files that are dropped anywhere on its children. A [`FilePicker`](crate::FilePicker) alone takes
/// only those dropped on itself.
#[component]
pub fn DropZone(
    /// The inspector to open files in.
    inspector: Inspector,
    /// With it, folders and several files are taken too, and the inspector opens them as one table.
    #[prop(optional_no_strip, into)]
    dataset: Option<Dataset>,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
    /// The panels, and any markup of your own.
    children: Children,
) -> impl IntoView {
    frame(inspector.remote, class, move || Opener { inspector, dataset }.drop_zone(children()))
}

/// Stacks panels under one stylesheet link and one theme. Panels outside of one each bring their own.
#[component]
pub fn PanelStack(
    /// The inspector whose options give the asset folder and the theme.
    inspector: Inspector,
    /// Extra classes for the root element.
    #[prop(optional, into)]
    class: MaybeProp<String>,
    /// The panels, and any markup of your own.
    children: Children,
) -> impl IntoView {
    frame(inspector.remote, class, children)
}

/// Sends what the user picks or drops to the inspector, and a folder to the dataset too.
#[derive(Clone, Copy)]
pub(super) struct Opener {
    pub inspector: Inspector,
    pub dataset: Option<Dataset>,
}

impl Opener {
    pub fn has_dataset(self) -> bool {
        self.dataset.is_some_and(|dataset| dataset.is_open().get())
    }

    pub fn clear(self) {
        self.inspector.clear();
        if let Some(dataset) = self.dataset {
            dataset.clear();
        }
    }

    pub fn open(self, dropped: Dropped, is_folder: bool) {
        match (dropped, self.dataset) {
            (Dropped::Files(files), _) if files.is_empty() => {}
            (Dropped::Files(mut files), dataset) if dataset.is_none() || (files.len() == 1 && !is_folder) => {
                if let Some(dataset) = dataset {
                    dataset.clear();
                }
                self.inspector.open(files.swap_remove(0).1);
            }
            (dropped, Some(dataset)) => {
                let name = dropped.name();
                let named = |folder: FileSource| name.into_iter().fold(folder, FileSource::with_name);
                let folder = dropped.list().map(FileSource::folder).map(named).boxed_local().shared();
                self.inspector.open_when_listed(folder.clone());
                dataset.open_when_listed(folder);
            }
            (_, None) => self.inspector.refuse("this is a folder; drop one file"),
        }
    }

    /// Takes files that are dropped anywhere on `content`, except on another zone inside it.
    pub fn drop_zone(self, content: AnyView) -> AnyView {
        let depth = RwSignal::new(0);
        let has_files = |event: &DragEvent| {
            event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0))
        };
        let entered = move |event: DragEvent| {
            if has_files(&event) {
                self.inspector.prepare();
                depth.update(|depth| *depth += 1);
            }
        };
        let dropped = move |event: DragEvent| {
            depth.set(0);
            if let Some(transfer) = event.data_transfer().filter(|_| has_files(&event)) {
                event.prevent_default();
                let nearest = event_target::<Element>(&event).closest(".pqi-drop").ok().flatten();
                if nearest.map(EventTarget::from) == event.current_target() {
                    self.open(Dropped::of(&transfer), false);
                }
            }
        };
        view! {
            <div class="pqi-stack pqi-drop" class:pqi-dragging=move || { depth.get() > 0 } on:dragenter=entered on:drop=dropped
                on:dragleave=move |_| depth.update(|depth| *depth = (*depth - 1).max(0))
                on:dragover=move |event| if has_files(&event) { event.prevent_default() }>{content}</div>
        }
        .into_any()
    }
}
