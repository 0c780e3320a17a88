//! Carries requests to a worker and its answers back, and ends a worker that falls silent or crashes.
//!
//! It tells each job whose fault that was. What to do about it is for its owner.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use super::{Bridge, ByteBuf, Command, Envelope, Event, Notice, pack};
use crate::model::{Ask, FieldId, InspectError, Progress, Role, Spelling, UrlSource, VERSION};
use futures::channel::oneshot;
use gloo_timers::callback::Timeout;
use gloo_worker::WorkerBridge;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessageEvent, Worker};

use super::outbox::Outbox;
use super::spawn::spawn;

/// A worker that takes longer than this to hear of a cancel is stuck in one step, and is replaced.
const CANCEL_PATIENCE_MS: u32 = 2000;
const EVENTS: [&str; 2] = ["message", "error"];

/// How work ended. `None` if it was cancelled.
pub type Ending<T> = Option<Result<T, InspectError>>;

/// What goes with a request.
#[derive(Clone, Default)]
pub struct Attached {
    /// Its local files.
    pub blobs: Vec<Blob>,
    /// Its file on a server.
    pub url: Option<UrlSource>,
    /// That of its answer.
    pub spelling: Spelling,
}

impl From<Vec<Blob>> for Attached {
    fn from(blobs: Vec<Blob>) -> Self {
        Self { blobs, ..Self::default() }
    }
}

/// A request of any type, ready to be sent.
pub struct Message {
    /// That of its request.
    pub role: Role,
    command: Command,
    blobs: Vec<Blob>,
}

impl Message {
    /// Packs the request.
    pub fn new<R: Ask>(request: &R, attached: Attached) -> Self {
        Self::packed(R::NAME, R::ROLE, pack(request), attached)
    }

    pub(super) fn packed(
        name: &str,
        role: Role,
        request: ByteBuf,
        Attached { blobs, url, spelling }: Attached,
    ) -> Self {
        Self { role, command: Command::Run { name: name.to_owned(), request, spelling, url }, blobs }
    }
}

/// What became of a message.
pub enum Fate {
    /// The packed answer, with the file that was written for it.
    Answered(Result<ByteBuf, InspectError>, Option<Blob>),
    /// The worker went down, and this job may be why. Holds the column that it was reading.
    Downfall(InspectError, Option<FieldId>),
    /// The worker went down for the fault of another job.
    Bystander,
}

/// Whose fault it is that a worker goes down.
#[derive(Clone, Copy)]
enum Culprit {
    Unknown,
    Job(u32, Option<FieldId>),
    /// A job that nobody waits for any more.
    Cancelled,
}

/// Looks at what a replayed request gives. An error ends the worker.
pub type Check = Box<dyn FnOnce(Result<ByteBuf, InspectError>) -> Result<(), InspectError>>;

/// One worker at a time, and the requests that it is at.
pub struct Connection {
    url: String,
    watchdog_ms: u32,
    on_read: Box<dyn Fn(u64)>,
    link: RefCell<Option<Link>>,
    pending: RefCell<BTreeMap<u32, Pending>>,
    last_id: Cell<u32>,
    watchdog: Cell<Option<Timeout>>,
    /// Runs from a request to cancel until the worker shows any sign of life.
    unanswered_cancel: Cell<Option<Timeout>>,
}

struct Pending {
    done: oneshot::Sender<Fate>,
    on_progress: Rc<dyn Fn(Progress)>,
}

struct Link {
    worker: Worker,
    bridge: WorkerBridge<Bridge<()>>,
    outbox: Outbox,
    has_started: bool,
    listener: Closure<dyn Fn(web_sys::Event)>,
    replays: BTreeMap<u32, Check>,
}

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
struct Waiting<'a>(&'a Rc<Connection>, u32);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.cancel(self.1);
    }
}

/// For a message that cannot be unpacked.
pub fn other_build() -> InspectError {
    InspectError::WorkerVersion { page: VERSION.to_owned(), worker: format!("another build of {VERSION}") }
}

impl Connection {
    /// `on_read` hears how many bytes of its file the worker has read.
    pub fn new(url: String, watchdog_ms: u32, on_read: Box<dyn Fn(u64)>) -> Rc<Self> {
        Rc::new(Self {
            url,
            watchdog_ms,
            on_read,
            link: RefCell::default(),
            pending: RefCell::default(),
            last_id: Cell::default(),
            watchdog: Cell::default(),
            unanswered_cancel: Cell::default(),
        })
    }

    /// Whether one runs, or is being loaded.
    pub fn has_worker(&self) -> bool {
        self.link.borrow().is_some()
    }

    /// It replaces any other.
    pub fn start_worker(self: &Rc<Self>) -> Result<(), InspectError> {
        let listener = Closure::<dyn Fn(web_sys::Event)>::new(self.weakly(Self::on_event));
        let function: js_sys::Function = listener.as_ref().clone().unchecked_into();
        let listen = move |worker: &Worker| {
            EVENTS.into_iter().for_each(|event| _ = worker.add_event_listener_with_callback(event, &function))
        };
        let (worker, bridge) =
            spawn(&self.url, listen, self.weakly(Self::on_envelope)).ok_or_else(|| self.load_failure())?;
        self.link.replace(Some(Link {
            worker,
            bridge,
            outbox: Outbox::default(),
            has_started: false,
            listener,
            replays: BTreeMap::new(),
        }));
        Ok(())
    }

    /// `None` if it was cancelled. Dropping the future cancels it too.
    pub async fn send(self: &Rc<Self>, message: &Message, on_progress: Rc<dyn Fn(Progress)>) -> Option<Fate> {
        let id = self.post_message(message);
        let (done, fate) = oneshot::channel();
        self.pending.borrow_mut().insert(id, Pending { done, on_progress });
        if self.pending.borrow().len() == 1 {
            self.restart_watchdog();
        }
        let _waiting = Waiting(self, id);
        fate.await.ok()
    }

    /// Sends a message that no job waits for, but that all later ones depend on.
    pub fn replay(&self, message: &Message, check: Check) {
        let id = self.post_message(message);
        if let Some(link) = &mut *self.link.borrow_mut() {
            link.replays.insert(id, check);
        }
    }

    /// The worker stays.
    pub fn cancel_all(self: &Rc<Self>) {
        if let Some(Link { replays, outbox, .. }) = &mut *self.link.borrow_mut() {
            std::mem::take(replays).into_keys().for_each(|id| outbox.withdraw(id));
        }
        let ids: Vec<_> = self.pending.borrow().keys().copied().collect();
        ids.into_iter().for_each(|id| self.cancel(id));
    }

    /// Ends the worker. Its jobs count as cancelled.
    pub fn shut_down(&self) {
        self.link.take();
        self.watchdog.take();
        self.unanswered_cancel.take();
        self.pending.take();
    }

    fn cancel(self: &Rc<Self>, id: u32) {
        if self.pending.borrow_mut().remove(&id).is_none() {
            return;
        }
        self.post(|outbox| {
            outbox.withdraw(id);
            outbox.push(id, &Command::Cancel, &[]);
        });
        self.restart_watchdog();
        if self.has_started() {
            let replace =
                self.weakly(|this, ()| this.fail(InspectError::Timeout(CANCEL_PATIENCE_MS), Culprit::Cancelled));
            self.unanswered_cancel.set(Some(Timeout::new(CANCEL_PATIENCE_MS, move || replace(()))));
        }
    }

    fn post_message(&self, message: &Message) -> u32 {
        self.last_id.update(|id| id + 1);
        self.post(|outbox| outbox.push(self.last_id.get(), &message.command, &message.blobs));
        self.last_id.get()
    }

    /// Changes the outbox, and posts all that can go.
    fn post(&self, change: impl FnOnce(&mut Outbox)) {
        let Some(link) = &mut *self.link.borrow_mut() else { return };
        change(&mut link.outbox);
        while let Some(envelope) = link.outbox.pop() {
            link.bridge.send(envelope);
        }
    }

    fn weakly<T>(self: &Rc<Self>, method: fn(&Rc<Self>, T)) -> impl Fn(T) + use<T> {
        let connection = Rc::downgrade(self);
        move |argument| {
            if let Some(connection) = Weak::upgrade(&connection) {
                method(&connection, argument);
            }
        }
    }

    /// Whether its worker has been loaded.
    fn has_started(&self) -> bool {
        self.link.borrow().as_ref().is_some_and(|link| link.has_started)
    }

    fn take_check(&self, id: u32) -> Option<Check> {
        self.link.borrow_mut().as_mut()?.replays.remove(&id)
    }

    fn load_failure(&self) -> InspectError {
        InspectError::WorkerLoad(self.url.split('?').next().unwrap_or_default().to_owned())
    }

    fn restart_watchdog(self: &Rc<Self>) {
        let expire = self.weakly(|this, ()| this.fail(InspectError::Timeout(this.watchdog_ms), Culprit::Unknown));
        let is_busy = !self.pending.borrow().is_empty();
        self.watchdog.set(is_busy.then(|| Timeout::new(self.watchdog_ms, move || expire(()))));
    }

    /// Ends the worker and all its jobs.
    fn fail(&self, error: InspectError, culprit: Culprit) {
        let jobs = self.pending.take();
        self.shut_down();
        for (id, job) in jobs {
            _ = job.done.send(match culprit {
                Culprit::Unknown => Fate::Downfall(error.clone(), None),
                Culprit::Job(culprit, field) if culprit == id => Fate::Downfall(error.clone(), field),
                Culprit::Job(..) | Culprit::Cancelled => Fate::Bystander,
            });
        }
    }

    fn on_envelope(self: &Rc<Self>, envelope: Envelope) {
        match envelope.message() {
            Some(Event::Progress(progress)) => {
                let report = self.pending.borrow().get(&envelope.id).map(|pending| pending.on_progress.clone());
                report.inspect(|report| report(progress));
            }
            Some(Event::Attached) => self.post(Outbox::release),
            Some(Event::Done(result)) => self.on_done(&envelope, result),
            None => self.fail(other_build(), Culprit::Unknown),
        }
        self.restart_watchdog();
    }

    fn on_done(&self, envelope: &Envelope, result: Result<ByteBuf, InspectError>) {
        let job = self.pending.borrow_mut().remove(&envelope.id);
        if let Some(job) = job {
            _ = job.done.send(Fate::Answered(result, envelope.blobs().pop()));
        } else if let Some(Err(error)) = self.take_check(envelope.id).map(|check| check(result)) {
            self.fail(error, Culprit::Unknown);
        }
    }

    fn on_event(self: &Rc<Self>, event: web_sys::Event) {
        let Some(data) = event.dyn_ref::<MessageEvent>().map(MessageEvent::data) else {
            event.prevent_default();
            let message = event.dyn_ref::<web_sys::ErrorEvent>().map(web_sys::ErrorEvent::message).unwrap_or_default();
            let error = if self.has_started() { InspectError::Crashed(message) } else { self.load_failure() };
            return self.fail(error, Culprit::Unknown);
        };
        self.unanswered_cancel.take();
        if let Some(notice) = Notice::of(data) {
            // gloo would fail to decode it.
            event.stop_immediate_propagation();
            self.on_notice(notice);
            self.restart_watchdog();
        }
    }

    fn on_notice(&self, notice: Notice) {
        match notice {
            Notice::Failed => self.fail(self.load_failure(), Culprit::Unknown),
            Notice::Version { text } if text != VERSION => {
                self.fail(InspectError::WorkerVersion { page: VERSION.to_owned(), worker: text }, Culprit::Unknown)
            }
            Notice::Version { .. } => self.link.borrow_mut().iter_mut().for_each(|link| link.has_started = true),
            Notice::Read { bytes } => (self.on_read)(bytes as u64),
            Notice::Panic { text, job, field } => {
                web_sys::console::log_1(&format!("parquet-inspector: {text}").into());
                // A replay would panic again in each new worker, so no job may be run again after it.
                let job = job.filter(|job| self.take_check(*job).is_none());
                self.fail(InspectError::Crashed(text), job.map_or(Culprit::Unknown, |job| Culprit::Job(job, field)));
            }
            Notice::Loading => {
                let reports: Vec<_> = self.pending.borrow().values().map(|job| job.on_progress.clone()).collect();
                reports.iter().for_each(|report| report(Progress::default()));
            }
            Notice::Cancelled | Notice::Unknown => {}
        }
    }
}
