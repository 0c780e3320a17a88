//! With the `split` feature, the code of the views is downloaded after that of the frame.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use leptos::wasm_split::{SplitLoaderError, wasm_split};
use parquet_inspector::model::InspectError;

use super::panel::Panel;
use super::workspace::Workspace;
use crate::state::Job;
use crate::ui::{fresh, job_status};
use crate::{Inspector, PreviewPanel};

type Content = fn(Workspace, Panel) -> AnyView;
type Loaded = Result<Content, SplitLoaderError>;

#[wasm_split(preview, fallible, wasm_split_path = leptos::wasm_split)]
fn preview() -> Loaded {
    Ok(|Workspace { inspector, .. }, _| view! { <PreviewPanel inspector /> }.into_any())
}

#[wasm_split(panels, fallible, wasm_split_path = leptos::wasm_split)]
fn panels() -> Loaded {
    Ok(Workspace::content)
}

#[derive(Clone, Copy)]
pub struct LaterCode {
    preview: Job<Content>,
    panels: Job<Content>,
}

impl LaterCode {
    /// The preview is asked for at once, so that it is there before a file is.
    pub fn new(inspector: Inspector) -> Self {
        // Not the inspector's own, whose work ends with each file.
        let remote = inspector.remote.another();
        let code = Self { preview: Job::new(remote), panels: Job::new(remote) };
        Effect::new(move || load(code.preview, || preview().boxed_local()));
        code
    }

    /// The other views are asked for along with the first.
    pub fn content(self, workspace: Workspace, panel: Panel) -> AnyView {
        load(self.panels, || panels().boxed_local());
        let job = if panel == Panel::Preview { self.preview } else { self.panels };
        let content = fresh(move || job.answer().map(|content| untrack(|| content(workspace, panel))));
        (job_status(workspace.inspector.into(), *job, "Loading"), content).into_any()
    }
}

fn load(job: Job<Content>, part: fn() -> LocalBoxFuture<'static, Loaded>) {
    if untrack(|| job.is_running() || job.is_done()) {
        return;
    }
    let failure =
        |_| InspectError::Unavailable("this view could not be downloaded; try again, or reload the page".to_owned());
    job.start_repeatable(move || part().map(move |loaded| Some(loaded.map_err(failure))));
}
