use std::rc::Rc;
use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use parquet_inspector::model::{Ask, InspectError, Progress, Spelling, Written, ask};
use send_wrapper::SendWrapper;
use web_sys::Blob;

use super::Options;
use crate::browser;
use crate::client::{Attached, Client, Ending};

/// A worker that belongs to the current reactive owner. Nothing of the browser is touched until it is used,
/// so it can be made and dropped on a server.
#[derive(Clone, Copy)]
pub struct Remote {
    pub options: StoredValue<Options>,
    /// How the values in its answers are spelled.
    pub spelling: Signal<Spelling>,
    client: StoredValue<Option<SendWrapper<Rc<Client>>>>,
    pub bytes_read: RwSignal<u64>,
    /// One for each piece of work that has not ended.
    running: RwSignal<Vec<Arc<AbortHandle>>>,
}

/// Lists a piece of work as running for as long as it lives.
struct Attended(Remote, Arc<AbortHandle>);

impl Drop for Attended {
    fn drop(&mut self) {
        self.0.running.try_update(|running| running.retain(|other| !Arc::ptr_eq(other, &self.1)));
    }
}

impl Remote {
    pub fn new(options: Options) -> Self {
        Self::with_options(StoredValue::new(options))
    }

    /// A second worker, so that this one is free for the grid.
    pub fn another(self) -> Self {
        Self::with_options(self.options)
    }

    fn with_options(options: StoredValue<Options>) -> Self {
        let remote = Self {
            options,
            spelling: Signal::stored(Spelling::Stored),
            client: StoredValue::new(None),
            bytes_read: RwSignal::new(0),
            running: RwSignal::default(),
        };
        on_cleanup(move || {
            remote.cancel_all();
            remote.shut_down();
        });
        remote
    }

    /// The same worker, asked for another spelling.
    pub fn spelled(self, spelling: Signal<Spelling>) -> Self {
        Self { spelling, ..self }
    }

    pub fn asset(self, file: &str) -> String {
        self.options.try_with_value(|options| options.asset(file)).unwrap_or_default()
    }

    /// `None` once the owner is gone.
    pub fn client(self) -> Option<Rc<Client>> {
        let watchdog_ms =
            self.options.try_with_value(|options| options.watchdog.as_millis().min(i32::MAX as u128) as u32)?;
        let create = || {
            let url = browser::absolute(&self.asset("loader.js"));
            SendWrapper::new(Rc::new(Client::new(url, watchdog_ms, move |bytes| _ = self.bytes_read.try_set(bytes))))
        };
        self.client.try_update_value(|client| Rc::clone(client.get_or_insert_with(create)))
    }

    fn if_started(self, act: fn(&Client)) {
        let client = self.client.try_with_value(|client| client.as_deref().cloned());
        client.flatten().inspect(|client| act(client));
    }

    async fn exchange<R: Ask>(
        self,
        request: R,
        attached: Attached,
        progress: Option<RwSignal<Progress>>,
    ) -> Ending<(R::Answer, Option<Blob>)> {
        let report = move |now| _ = progress.map(|progress| progress.try_set(now));
        let attached = Attached { spelling: self.spelling.try_get_untracked()?, ..attached };
        self.client()?.ask(request, attached, Rc::new(report)).await
    }

    pub async fn ask<R: Ask>(
        self,
        request: R,
        attached: Attached,
        progress: Option<RwSignal<Progress>>,
    ) -> Ending<R::Answer> {
        Some(self.exchange(request, attached, progress).await?.map(|(answer, _)| answer))
    }

    /// For a request that writes a file.
    pub async fn ask_for_file(
        self,
        request: impl Ask<Answer = Written>,
        progress: Option<RwSignal<Progress>>,
    ) -> Ending<(Written, Blob)> {
        let missing = || InspectError::Unavailable("the worker sent no file".to_owned());
        let answered = self.exchange(request, Attached::default(), progress).await?;
        Some(answered.and_then(|(written, file)| Ok((written, file.ok_or_else(missing)?))))
    }

    /// Lets one value or page of the worker's files take this many bytes, in all later requests.
    pub fn allow(self, bytes: u64) {
        let Some(client) = self.client() else { return };
        wasm_bindgen_futures::spawn_local(async move { _ = client.prepare(ask::Allow(bytes), Vec::new()).await });
    }

    /// Counts `work` as running from now on, and lets [`Self::cancel_all`] end it with `None`.
    pub fn attend<T>(self, work: impl Future<Output = Option<T>>) -> impl Future<Output = Option<T>> {
        let (work, handle) = abortable(work);
        let attended = Attended(self, Arc::new(handle));
        self.running.try_update(|running| running.push(attended.1.clone()));
        async move {
            let _attended = attended;
            work.await.ok()?
        }
    }

    pub fn is_busy(self) -> bool {
        self.running.with(|running| !running.is_empty())
    }

    pub fn cancel_all(self) {
        self.running.try_with_untracked(|running| running.iter().for_each(|work| work.abort()));
    }

    pub fn forget(self) {
        self.cancel_all();
        self.if_started(Client::forget);
    }

    pub fn shut_down(self) {
        self.if_started(Client::shut_down);
    }
}
