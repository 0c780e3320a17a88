//! Runs the page's requests as jobs that report progress and can be cancelled.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, Shared, abortable};
use gloo_worker::Registrable;
use serde_bytes::ByteBuf;
use web_sys::Blob;

use super::activity::{self, notify, notify_read};
use super::connection::Message;
use super::helpers::WithHelpers;
use super::routes::{OTHER_BUILD, Route};
use super::running::Running;
use super::{Activity, BlobSource, Bridge, Command, Envelope, Event, Handler, Notice, ObjectCodec, url};
use crate::engine::{Result, Session, field_being_read, nothing_open, use_zone_rules};
use crate::model::{Ask, InspectError, Role, Spelling, UrlSource, VERSION, ask};

thread_local! {
    /// The job that has the thread, which a panic is blamed on.
    static CURRENT_JOB: Cell<Option<u32>> = const { Cell::new(None) };
}

/// Starts answering the page.
pub fn serve() {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.payload_as_str().unwrap_or("a panic").to_owned();
        notify(Notice::Panic { text, job: CURRENT_JOB.get(), field: field_being_read() });
    }));
    use_zone_rules(super::zones::offset_at);
    notify(Notice::Version { text: VERSION.to_owned() });
    Bridge::<Server>::registrar().encoding::<ObjectCodec>().register();
}

/// Ends when a request that opens or prepares does, with the error if the opening failed.
type Readiness = Shared<oneshot::Receiver<Option<InspectError>>>;

#[derive(Default)]
struct Server {
    session: Rc<Session>,
    jobs: Rc<RefCell<HashMap<u32, AbortHandle>>>,
    /// Of the latest such request. All later ones wait for it.
    readiness: Option<Readiness>,
    /// The files that have come ahead of their request, each with its id. That may have been cancelled since.
    attached: Vec<(u32, Blob)>,
}

/// A request as it has arrived.
struct Order {
    route: Route,
    request: ByteBuf,
    spelling: Spelling,
    url: Option<UrlSource>,
    blobs: Vec<Blob>,
}

impl Handler for Server {
    fn receive(&mut self, envelope: Envelope, respond: Box<dyn Fn(Envelope)>) {
        activity::note_turn();
        self.attached.extend(envelope.blobs().into_iter().map(|blob| (envelope.id, blob)));
        match envelope.message().expect(OTHER_BUILD) {
            Command::Run { name, request, spelling, url } => {
                let own = self.attached.drain(..).filter(|(id, _)| *id == envelope.id);
                let blobs = own.map(|(_, blob)| blob).collect();
                let route = Route::of(&name, &request).expect(OTHER_BUILD);
                let order = Order { route, request, spelling, url, blobs };
                self.start(envelope.id, order, respond);
            }
            Command::Attach => respond(Envelope::new(envelope.id, &Event::Attached, &[])),
            Command::Cancel => {
                notify(Notice::Cancelled);
                self.jobs.borrow_mut().remove(&envelope.id).inspect(AbortHandle::abort);
            }
        }
    }
}

impl Server {
    fn start(&mut self, id: u32, order: Order, respond: Box<dyn Fn(Envelope)>) {
        let role = order.route.role;
        if role == Role::Opens {
            self.jobs.take().values().for_each(AbortHandle::abort);
            self.session.close();
            self.readiness = None;
            activity::forget_reads();
        }
        let earlier = self.readiness.clone();
        let (ready, readiness) = oneshot::channel();
        if role != Role::Asks {
            self.readiness = Some(readiness.shared());
        }
        let session = self.session.clone();
        let jobs = self.jobs.clone();
        let (job, handle) = abortable(async move {
            let failed_opening = match earlier {
                Some(readiness) => readiness.await.ok().flatten(),
                None => None,
            };
            let running = Running::new(id, respond);
            // Why the file could not be opened says more than that none is open.
            let explained = |error| failed_opening.clone().filter(|_| error == nothing_open()).unwrap_or(error);
            let outcome = order.run(&session, &running).await.map_err(explained);
            _ = ready.send(if role == Role::Opens { outcome.as_ref().err().cloned() } else { failed_opening });
            jobs.borrow_mut().remove(&id);
            notify_read();
            match outcome {
                Ok((answer, output)) => running.tell(&Event::Done(Ok(answer)), output),
                Err(error) => running.tell(&Event::Done(Err(error)), None),
            }
        });
        self.jobs.borrow_mut().insert(id, handle);
        wasm_bindgen_futures::spawn_local(as_current(id, job.map(drop)));
    }
}

impl Order {
    /// The packed answer, and the file that was written, if one was.
    async fn run(self, session: &Session, running: &Running) -> Result<(ByteBuf, Option<Blob>)> {
        let answer = self.route.load().await?;
        let local = |blob: &Blob| Box::new(BlobSource::new(blob.clone(), Activity::Counted)) as _;
        let sources = match (self.url, &self.blobs[..]) {
            (Some(source), _) => vec![url::connect(source).await?],
            (None, [file]) if [ask::Open::NAME, ask::OpenWithKeys::NAME].contains(&self.route.name) => {
                let opening =
                    Message::packed(self.route.name, Role::Opens, self.request.clone(), vec![file.clone()].into());
                vec![Box::new(WithHelpers { source: local(file), opening: Rc::new(opening) }) as _]
            }
            (None, files) => files.iter().map(local).collect(),
        };
        let answer = answer(session, &self.request, self.spelling, sources, running).await?;
        Ok((answer, running.output().await?))
    }
}

async fn as_current(id: u32, job: impl Future<Output = ()>) {
    let mut job = pin!(job);
    poll_fn(|context| {
        CURRENT_JOB.set(Some(id));
        let outcome = job.as_mut().poll(context);
        CURRENT_JOB.set(None);
        outcome
    })
    .await;
}
