//! The page's end of one worker: started when needed, watched, and replaced when it dies.

mod spawn;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use futures::channel::oneshot;
use gloo_timers::callback::Timeout;
use gloo_worker::{Codec, WorkerBridge};
use js_sys::Reflect;
use parquet_inspector::model::{FieldId, InspectError, Progress, Reply, Request, VERSION};
use parquet_inspector::worker::{Bridge, Command, Envelope, Event, Notice, ObjectCodec};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent, Worker};

/// A reply, and the Blob that came with it.
pub type Outcome = Result<(Reply, Option<Blob>), InspectError>;

#[derive(Default)]
pub struct Client {
    url: String,
    watchdog_ms: u32,
    on_read: Option<Box<dyn Fn(u64)>>,
    link: RefCell<Option<Link>>,
    pending: RefCell<BTreeMap<u32, Pending>>,
    last_id: Cell<u32>,
    watchdog: Cell<Option<Timeout>>,
    /// The requests that bring a new worker to where the last one was.
    setup: RefCell<Vec<(Request, Vec<Blob>)>>,
    crashed_field: Cell<Option<FieldId>>,
    column_crashes: Cell<u32>,
    /// Runs from a request to cancel until the worker shows any sign of life.
    unanswered_cancel: Cell<Option<Timeout>>,
    silent_restarts: Cell<u32>,
    /// What opening gave at first, and the id under which a new worker opens the file again.
    opened: RefCell<Option<Reply>>,
    reopening: Cell<Option<u32>>,
}

struct Pending {
    done: oneshot::Sender<Outcome>,
    on_progress: Rc<dyn Fn(Progress)>,
}

struct Link {
    worker: Worker,
    bridge: WorkerBridge<Bridge<()>>,
    has_started: bool,
    listener: Closure<dyn Fn(web_sys::Event)>,
}

/// A worker that takes longer than this to hear of a cancel is stuck in one step, and is replaced.
const CANCEL_PATIENCE_MS: u32 = 2000;
const EVENTS: [&str; 2] = ["message", "error"];

impl Drop for Link {
    fn drop(&mut self) {
        self.worker.terminate();
        self.worker.set_onmessage(None);
        for event in EVENTS {
            _ = self.worker.remove_event_listener_with_callback(event, self.listener.as_ref().unchecked_ref());
        }
    }
}

/// Cancels its job in the worker if nobody waits for it any more.
struct Waiting<'a>(&'a Rc<Client>, u32);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.cancel(self.1);
    }
}

impl Client {
    pub fn new(url: String, watchdog_ms: u32, on_read: impl Fn(u64) + 'static) -> Rc<Self> {
        Rc::new(Self { url, watchdog_ms, on_read: Some(Box::new(on_read)), ..Self::default() })
    }

    /// Runs a request. Gives `None` if it was cancelled.
    pub async fn ask(
        self: &Rc<Self>,
        request: Request,
        blobs: Vec<Blob>,
        on_progress: impl Fn(Progress) + 'static,
    ) -> Option<Outcome> {
        let reads_rows =
            matches!(request, Request::Preview(_) | Request::Export(_) | Request::Report(_) | Request::CompareRows(_));
        let on_progress: Rc<dyn Fn(Progress)> = Rc::new(on_progress);
        loop {
            let (crashes, restarts) = (self.column_crashes.get(), self.silent_restarts.get());
            let outcome = self.ask_once(request.clone(), blobs.clone(), on_progress.clone()).await?;
            // A job that went down with a worker for the fault of another job is run again.
            let is_bystander =
                self.silent_restarts.get() != restarts || (!reads_rows && self.column_crashes.get() != crashes);
            if outcome.is_ok() || !is_bystander {
                return Some(outcome);
            }
        }
    }

    async fn ask_once(
        self: &Rc<Self>,
        request: Request,
        blobs: Vec<Blob>,
        on_progress: Rc<dyn Fn(Progress)>,
    ) -> Option<Outcome> {
        let is_opening = matches!(request, Request::Open { .. } | Request::Compare(..));
        if is_opening {
            self.forget();
        }
        if let Err(error) = self.start() {
            return Some(Err(error));
        }
        if is_opening || matches!(request, Request::Allow(_)) {
            self.setup.borrow_mut().push((request.clone(), blobs.clone()));
        }
        let (id, (done, outcome)) = (self.send(request, &blobs), oneshot::channel());
        self.pending.borrow_mut().insert(id, Pending { done, on_progress });
        if self.pending.borrow().len() == 1 {
            self.restart_watchdog();
        }
        let _waiting = Waiting(self, id);
        let outcome = outcome.await.ok()?;
        if is_opening {
            self.opened.replace(outcome.as_ref().ok().map(|(reply, _)| reply.clone()));
        }
        Some(outcome)
    }

    /// The column that was being read when the worker last panicked.
    pub fn take_crashed_field(&self) -> Option<FieldId> {
        self.crashed_field.take()
    }

    pub fn cancel_all(self: &Rc<Self>) {
        let ids: Vec<_> = self.pending.borrow().keys().copied().collect();
        ids.into_iter().for_each(|id| self.cancel(id));
    }

    /// Cancels all jobs, and sees to it that no new worker opens the present files.
    pub fn forget(self: &Rc<Self>) {
        self.cancel_all();
        drop((self.setup.take(), self.opened.take(), self.reopening.take()));
    }

    /// Ends the worker and forgets its files.
    pub fn shut_down(&self) {
        drop((
            self.link.take(),
            self.pending.take(),
            self.watchdog.take(),
            self.unanswered_cancel.take(),
            self.setup.take(),
            self.opened.take(),
        ));
    }

    fn cancel(self: &Rc<Self>, id: u32) {
        if self.pending.borrow_mut().remove(&id).is_some() {
            self.post(Envelope::new(id, &Command::Cancel, &[]));
            self.restart_watchdog();
            if self.has_started() {
                let replace = self.weakly(|client, ()| {
                    client.silent_restarts.update(|restarts| restarts + 1);
                    client.fail(InspectError::Timeout(CANCEL_PATIENCE_MS));
                });
                self.unanswered_cancel.set(Some(Timeout::new(CANCEL_PATIENCE_MS, move || replace(()))));
            }
        }
    }

    fn send(&self, request: Request, blobs: &[Blob]) -> u32 {
        self.last_id.update(|id| id + 1);
        self.post(Envelope::new(self.last_id.get(), &Command::Run(request), blobs));
        self.last_id.get()
    }

    fn post(&self, envelope: Envelope) {
        if let Some(link) = &*self.link.borrow() {
            link.bridge.send(envelope);
        }
    }

    /// Starts the worker, unless it runs.
    pub fn start(self: &Rc<Self>) -> Result<(), InspectError> {
        if self.link.borrow().is_some() {
            return Ok(());
        }
        let listener = Closure::<dyn Fn(web_sys::Event)>::new(self.weakly(Self::on_event));
        let function: js_sys::Function = listener.as_ref().clone().unchecked_into();
        let listen = move |worker: &Worker| {
            EVENTS.into_iter().for_each(|event| _ = worker.add_event_listener_with_callback(event, &function))
        };
        let (worker, bridge) =
            spawn::spawn(&self.url, listen, self.weakly(Self::on_envelope)).ok_or_else(|| self.load_failure())?;
        self.link.replace(Some(Link { worker, bridge, has_started: false, listener }));
        let ids: Vec<_> =
            self.setup.borrow().iter().map(|(request, blobs)| self.send(request.clone(), blobs)).collect();
        self.reopening.set(ids.first().copied());
        Ok(())
    }

    fn weakly<T>(self: &Rc<Self>, method: fn(&Rc<Self>, T)) -> impl Fn(T) + use<T> {
        let client = Rc::downgrade(self);
        move |argument| {
            if let Some(client) = Weak::upgrade(&client) {
                method(&client, argument);
            }
        }
    }

    fn has_started(&self) -> bool {
        self.link.borrow().as_ref().is_some_and(|link| link.has_started)
    }

    fn load_failure(&self) -> InspectError {
        InspectError::WorkerLoad(self.url.split('?').next().unwrap_or_default().to_owned())
    }

    fn restart_watchdog(self: &Rc<Self>) {
        let expire = self.weakly(|client, ()| client.fail(InspectError::Timeout(client.watchdog_ms)));
        self.watchdog
            .set((!self.pending.borrow().is_empty()).then(|| Timeout::new(self.watchdog_ms, move || expire(()))));
    }

    /// Ends the worker and all its jobs. The next request starts another.
    fn fail(&self, error: InspectError) {
        drop((self.link.take(), self.watchdog.take(), self.unanswered_cancel.take()));
        self.pending.take().into_values().for_each(|pending| _ = pending.done.send(Err(error.clone())));
    }

    fn on_envelope(self: &Rc<Self>, envelope: Envelope) {
        match envelope.message() {
            Some(Event::Progress(progress)) => {
                let report = self.pending.borrow().get(&envelope.id).map(|pending| pending.on_progress.clone());
                report.inspect(|report| report(progress));
            }
            Some(Event::Done(result)) if self.reopening.get() == Some(envelope.id) => {
                let opened = self.opened.borrow().clone();
                match (result, opened) {
                    (Ok(again), Some(first)) if again != first => self.fail(InspectError::FileChanged),
                    (Err(error), Some(_)) => self.fail(error),
                    _ => {}
                }
            }
            Some(Event::Done(result)) => {
                let pending = self.pending.borrow_mut().remove(&envelope.id);
                pending.map(|pending| pending.done.send(result.map(|reply| (reply, envelope.blobs().pop()))));
            }
            None => self.fail(InspectError::WorkerVersion {
                page: VERSION.to_owned(),
                worker: format!("another build of {VERSION}"),
            }),
        }
        self.restart_watchdog();
    }

    fn on_event(self: &Rc<Self>, event: web_sys::Event) {
        let Some(data) = event.dyn_ref::<MessageEvent>().map(MessageEvent::data) else {
            event.prevent_default();
            let message = event.dyn_ref::<web_sys::ErrorEvent>().map(web_sys::ErrorEvent::message);
            return self.fail(if self.has_started() {
                InspectError::Crashed(message.unwrap_or_default())
            } else {
                self.load_failure()
            });
        };
        self.unanswered_cancel.take();
        if !data.is_object() || Reflect::has(&data, &"notice".into()) != Ok(true) {
            return;
        }
        // gloo would fail to decode it.
        event.stop_immediate_propagation();
        let Notice { notice, text, number } = ObjectCodec::decode(data);
        match (notice.as_str(), text.unwrap_or_default()) {
            ("failed", _) => self.fail(self.load_failure()),
            ("version", worker) if worker != VERSION => {
                self.fail(InspectError::WorkerVersion { page: VERSION.to_owned(), worker })
            }
            ("version", _) => self.link.borrow_mut().iter_mut().for_each(|link| link.has_started = true),
            ("read", _) => self.on_read.iter().for_each(|on_read| on_read(number.unwrap_or_default() as u64)),
            ("panic", message) => {
                self.crashed_field.set(number.map(|field| FieldId(field as usize)));
                self.column_crashes.update(|crashes| crashes + u32::from(number.is_some()));
                leptos::logging::log!("parquet-inspector: {message}");
                self.fail(InspectError::Crashed(message));
            }
            _ => {}
        }
        self.restart_watchdog();
    }
}
