use std::sync::Arc;

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Progress, Reply, Request};
use web_sys::Blob;

use super::Remote;
use crate::client::Outcome;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum JobState {
    #[default]
    Idle,
    Running,
    Cancelled,
    Done(Reply),
    Failed(InspectError),
}

/// One thing that is asked of the worker. Starting again drops the earlier run, so a late reply never shows.
#[derive(Clone, Copy)]
pub struct Job {
    pub remote: Remote,
    pub state: RwSignal<JobState>,
    pub progress: RwSignal<Progress>,
    run: StoredValue<Option<AbortHandle>>,
    /// Starts the last run again.
    again: StoredValue<Option<Arc<dyn Fn() + Send + Sync>>>,
}

impl Job {
    pub fn new(remote: Remote) -> Self {
        let (state, progress, run, again) = Default::default();
        let job = Self { remote, state, progress, run, again };
        on_cleanup(move || job.abort());
        job
    }

    /// One request, with its progress shown as this job's. `None` if it was cancelled.
    pub async fn ask(self, request: Request, blobs: Vec<Blob>) -> Option<Outcome> {
        self.remote.client()?.ask(request, blobs, move |progress| _ = self.progress.try_set(progress)).await
    }

    /// As [`Self::ask`], for a request whose reply is all there is.
    pub async fn reply(self, request: Request, blobs: Vec<Blob>) -> Option<Result<Reply, InspectError>> {
        Some(self.ask(request, blobs).await?.map(|(reply, _)| reply))
    }

    /// Runs one request.
    pub fn request(self, request: Request) {
        self.request_after(0, request);
    }

    pub fn request_after(self, pause_ms: u32, request: Request) {
        self.start_repeatable(move || {
            let request = request.clone();
            async move {
                if pause_ms > 0 {
                    gloo_timers::future::TimeoutFuture::new(pause_ms).await;
                }
                self.reply(request, Vec::new()).await
            }
        });
    }

    /// As [`Self::start`], for steps that "Try again" and "Allow" can run anew.
    pub fn start_repeatable<Steps>(self, steps: impl Fn() -> Steps + Send + Sync + 'static)
    where
        Steps: Future<Output = Option<Result<Reply, InspectError>>> + 'static,
    {
        self.again.set_value(Some(Arc::new(move || self.start(steps()))));
        self.repeat();
    }

    pub fn can_repeat(self) -> bool {
        self.again.with_value(Option::is_some)
    }

    pub fn repeat(self) {
        self.again.get_value().inspect(|again| again());
    }

    /// Runs any steps. They give `None` if they were cancelled.
    pub fn start(self, steps: impl Future<Output = Option<Result<Reply, InspectError>>> + 'static) {
        self.start_boxed(steps.boxed_local());
    }

    fn start_boxed(self, steps: LocalBoxFuture<'static, Option<Result<Reply, InspectError>>>) {
        self.abort();
        self.progress.set(Progress::default());
        self.state.set(JobState::Running);
        let (steps, handle) = abortable(steps);
        let steps = self.remote.attend(steps.map(Result::ok));
        self.run.set_value(Some(handle.clone()));
        wasm_bindgen_futures::spawn_local(async move {
            let outcome = steps.await.flatten();
            if !handle.is_aborted() {
                self.state.try_set(
                    outcome.map_or(JobState::Cancelled, |result| result.map_or_else(JobState::Failed, JobState::Done)),
                );
            }
        });
    }

    fn abort(self) {
        self.run.try_update_value(Option::take).flatten().inspect(AbortHandle::abort);
    }

    pub fn is_running(self) -> bool {
        self.state.with(|state| *state == JobState::Running)
    }

    pub fn cancel(self) {
        if untrack(|| self.is_running()) {
            self.set(JobState::Cancelled);
        }
    }

    pub fn reset(self) {
        self.set(JobState::Idle);
    }

    /// Ends any run with this state.
    pub fn set(self, state: JobState) {
        self.abort();
        self.state.maybe_update(|known| std::mem::replace(known, state) != *known);
    }
}
