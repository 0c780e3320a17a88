//! One thing that is asked of a worker, as signals.

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use futures::FutureExt;
use futures::future::{AbortHandle, LocalBoxFuture, abortable};
use leptos::prelude::*;
use parquet_inspector::model::{Ask, InspectError, Progress, Written};
use web_sys::Blob;

use super::remote::Remote;
use crate::client::{Attached, Ending};

type AnyAnswer = Arc<dyn Any + Send + Sync>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Idle,
    Running,
    Cancelled,
    Done,
    Failed(InspectError),
}

/// All of a [`Job`] but the type of its answer, so that the page has one copy of its code.
#[derive(Clone, Copy)]
pub struct Run {
    pub remote: Remote,
    /// With the answer, exactly while the phase is [`Phase::Done`].
    state: RwSignal<(Phase, Option<AnyAnswer>)>,
    pub progress: RwSignal<Progress>,
    handle: StoredValue<Option<AbortHandle>>,
    /// Starts the last run again.
    again: StoredValue<Option<Arc<dyn Fn() + Send + Sync>>>,
}

/// Work that gives a `T`. Starting again drops the earlier run, so a late answer never shows.
pub struct Job<T>(Run, PhantomData<fn() -> T>);

impl<T> Clone for Job<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Job<T> {}

impl<T> Deref for Job<T> {
    type Target = Run;

    fn deref(&self) -> &Run {
        &self.0
    }
}

impl<T: Send + Sync + 'static> Job<T> {
    pub fn new(remote: Remote) -> Self {
        Self(Run::new(remote), PhantomData)
    }

    pub fn answer(self) -> Option<Arc<T>> {
        self.state.with(|(_, answer)| answer.clone())?.downcast().ok()
    }

    /// `None` until it has given an answer or failed.
    pub fn result(self) -> Option<Result<Arc<T>, InspectError>> {
        self.answer().map(Ok).or_else(|| self.error().map(Err))
    }

    /// Ends any run with this answer.
    pub fn finish(self, answer: T) {
        self.abort();
        self.state.set((Phase::Done, Some(Arc::new(answer))));
    }

    /// Runs one request.
    pub fn request(self, request: impl Ask<Answer = T> + Send + Sync) {
        self.start_repeatable(move || self.0.ask(request.clone()));
    }

    /// Runs any steps.
    pub fn start(self, steps: impl Future<Output = Ending<T>> + 'static) {
        self.0.start(steps.map(|ending| Some(ending?.map(|answer| Arc::new(answer) as AnyAnswer))).boxed_local());
    }

    /// As [`Self::start`], for steps that "Try again" and "Allow" can run anew.
    pub fn start_repeatable<Steps>(self, steps: impl Fn() -> Steps + Send + Sync + 'static)
    where
        Steps: Future<Output = Ending<T>> + 'static,
    {
        self.repeat_by(move || self.start(steps()));
        self.repeat();
    }
}

impl Run {
    fn new(remote: Remote) -> Self {
        let run = Self {
            remote,
            state: RwSignal::default(),
            progress: RwSignal::default(),
            handle: StoredValue::default(),
            again: StoredValue::default(),
        };
        on_cleanup(move || run.abort());
        run
    }

    /// One request, with its progress shown as this job's.
    pub async fn ask<R: Ask>(self, request: R) -> Ending<R::Answer> {
        self.ask_with(request, Attached::default()).await
    }

    pub async fn ask_with<R: Ask>(self, request: R, attached: Attached) -> Ending<R::Answer> {
        self.remote.ask(request, attached, Some(self.progress)).await
    }

    pub async fn ask_for_file(self, request: impl Ask<Answer = Written>) -> Ending<(Written, Blob)> {
        self.remote.ask_for_file(request, Some(self.progress)).await
    }

    fn start(self, steps: LocalBoxFuture<'static, Ending<AnyAnswer>>) {
        self.abort();
        self.progress.set(Progress::default());
        self.state.set((Phase::Running, None));
        let (steps, handle) = abortable(steps);
        let steps = self.remote.attend(steps.map(Result::ok));
        self.handle.set_value(Some(handle.clone()));
        wasm_bindgen_futures::spawn_local(async move {
            let state = match steps.await.flatten() {
                _ if handle.is_aborted() => return,
                Some(Ok(answer)) => (Phase::Done, Some(answer)),
                Some(Err(error)) => (Phase::Failed(error), None),
                None => (Phase::Cancelled, None),
            };
            self.state.try_set(state);
        });
    }

    pub fn phase(self) -> Phase {
        self.state.with(|(phase, _)| phase.clone())
    }

    pub fn is_running(self) -> bool {
        self.phase() == Phase::Running
    }

    pub fn is_done(self) -> bool {
        self.phase() == Phase::Done
    }

    pub fn error(self) -> Option<InspectError> {
        if let Phase::Failed(error) = self.phase() { Some(error) } else { None }
    }

    /// Sets what "Try again" and "Allow" do.
    pub fn repeat_by(self, again: impl Fn() + Send + Sync + 'static) {
        self.again.set_value(Some(Arc::new(again)));
    }

    pub fn can_repeat(self) -> bool {
        self.again.with_value(Option::is_some)
    }

    pub fn repeat(self) {
        self.again.get_value().inspect(|again| again());
    }

    pub fn cancel(self) {
        if untrack(|| self.is_running()) {
            self.stop(Phase::Cancelled);
        }
    }

    /// As [`Self::cancel`], also for work that was only about to start.
    pub fn call_off(self) {
        self.stop(Phase::Cancelled);
    }

    pub fn reset(self) {
        self.stop(Phase::Idle);
    }

    pub fn fail(self, error: InspectError) {
        self.stop(Phase::Failed(error));
    }

    fn stop(self, phase: Phase) {
        self.abort();
        self.state.maybe_update(|state| std::mem::replace(state, (phase, None)).0 != state.0);
    }

    fn abort(self) {
        self.handle.try_update_value(Option::take).flatten().inspect(AbortHandle::abort);
    }
}
