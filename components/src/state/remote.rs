use std::rc::Rc;
use std::sync::Arc;

use futures::future::{AbortHandle, abortable};
use leptos::prelude::*;
use parquet_inspector::model::Request;
use send_wrapper::SendWrapper;

use super::Options;
use crate::browser;
use crate::client::Client;

/// A worker that belongs to the current reactive owner. Nothing of the browser is touched until it is used,
/// so it can be made and dropped on a server.
#[derive(Clone, Copy)]
pub struct Remote {
    pub options: StoredValue<Options>,
    worker: &'static str,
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
    pub fn reader(options: Options) -> Self {
        Self::new(StoredValue::new(options), "reader")
    }

    pub fn for_datasets(options: Options) -> Self {
        Self::new(StoredValue::new(options), "dataset")
    }

    /// A second worker, with the encoders.
    pub fn for_trials(self) -> Self {
        Self::new(self.options, "trial")
    }

    fn new(options: StoredValue<Options>, worker: &'static str) -> Self {
        let remote = Self {
            options,
            worker,
            client: StoredValue::new(None),
            bytes_read: RwSignal::new(0),
            running: RwSignal::default(),
        };
        on_cleanup(move || {
            remote.abort_all();
            remote.shut_down();
        });
        remote
    }

    pub fn asset(self, file: &str) -> String {
        self.options.try_with_value(|options| options.asset(file)).unwrap_or_default()
    }

    /// `None` once the owner is gone.
    pub fn client(self) -> Option<Rc<Client>> {
        let watchdog_ms =
            self.options.try_with_value(|options| options.watchdog.as_millis().min(i32::MAX as u128) as u32)?;
        let create = || {
            let url = browser::absolute(&format!("{}&worker={}", self.asset("loader.js"), self.worker));
            SendWrapper::new(Client::new(url, watchdog_ms, move |bytes| _ = self.bytes_read.try_set(bytes)))
        };
        self.client.try_update_value(|client| Rc::clone(client.get_or_insert_with(create)))
    }

    fn if_started(self, act: fn(&Rc<Client>)) {
        let client = self.client.try_with_value(|client| client.as_deref().cloned());
        client.flatten().inspect(act);
    }

    /// Lets one value or page of the worker's files take this many bytes, in all later requests.
    pub fn allow(self, bytes: u64) {
        let Some(client) = self.client() else { return };
        wasm_bindgen_futures::spawn_local(
            async move { _ = client.ask(Request::Allow(bytes), Vec::new(), |_| ()).await },
        );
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

    fn abort_all(self) {
        self.running.try_with_untracked(|running| running.iter().for_each(|work| work.abort()));
    }

    pub fn cancel_all(self) {
        self.abort_all();
        self.if_started(Client::cancel_all);
    }

    pub fn forget(self) {
        self.abort_all();
        self.if_started(Client::forget);
    }

    pub fn shut_down(self) {
        self.if_started(|client| client.shut_down());
    }
}
