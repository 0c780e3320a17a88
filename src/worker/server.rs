//! Runs the page's requests as jobs that report progress and can be cancelled.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::marker::PhantomData;
use std::rc::Rc;

use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{AbortHandle, LocalBoxFuture, Shared, abortable};
use gloo_timers::future::TimeoutFuture;
use gloo_worker::Registrable;
use js_sys::{Array, Date, Uint8Array};
use web_sys::Blob;

use super::activity::{self, notify, notify_read};
use super::{Activity, BlobSource, Bridge, Command, Envelope, Event, Handler, ObjectCodec, url};
use crate::engine::{Result, Session, Source, Task, field_being_read};
use crate::model::{InspectError, Origin, Progress, Reply, Request, VERSION};

/// How often a job reports, and lets a request to cancel through.
const PULSE_MS: f64 = 40.0;
/// Output is handed to the browser, which can keep it on disk, in pieces of this size.
const OUTPUT_PIECE: usize = 4 << 20;

/// The requests that one worker binary answers.
pub trait Job: 'static {
    /// As [`Session::answer`].
    fn answer(
        session: &Session,
        request: Request,
        sources: Vec<Box<dyn Source>>,
        task: &dyn Task,
    ) -> impl Future<Output = Result<Reply>>;
}

/// Starts answering the page.
pub fn serve<J: Job>() {
    std::panic::set_hook(Box::new(|panic| {
        notify(
            "panic",
            Some(panic.payload_as_str().unwrap_or("a panic")),
            field_being_read().map(|field| field.0 as f64),
        );
    }));
    notify("version", Some(VERSION), None);
    Bridge::<Server<J>>::registrar().encoding::<ObjectCodec>().register();
}

struct Server<J> {
    session: Rc<Session>,
    jobs: Rc<RefCell<HashMap<u32, AbortHandle>>>,
    /// The latest opening, with its error. Later requests wait for it.
    opening: Option<Shared<oneshot::Receiver<Option<InspectError>>>>,
    job: PhantomData<J>,
}

impl<J> Default for Server<J> {
    fn default() -> Self {
        Self { session: Rc::default(), jobs: Rc::default(), opening: None, job: PhantomData }
    }
}

impl<J: Job> Handler for Server<J> {
    fn receive(&mut self, envelope: Envelope, respond: Box<dyn Fn(Envelope)>) {
        activity::note_turn();
        let (id, blobs) = (envelope.id, envelope.blobs());
        let Command::Run(request) = envelope.message().expect("the page and the worker are from different builds")
        else {
            notify("cancelled", None, None);
            return self.jobs.borrow_mut().remove(&id).iter().for_each(AbortHandle::abort);
        };
        let (opened, earlier) = if matches!(request, Request::Open { .. } | Request::Compare(..)) {
            self.jobs.take().values().for_each(AbortHandle::abort);
            activity::forget_reads();
            let (sender, receiver) = oneshot::channel();
            self.opening = Some(receiver.shared());
            (Some(sender), None)
        } else {
            (None, self.opening.clone())
        };
        let (session, jobs) = (self.session.clone(), self.jobs.clone());
        let (job, handle) = abortable(async move {
            let failed_opening = match earlier {
                Some(opening) => opening.await.ok().flatten(),
                None => None,
            };
            let task = Running {
                id,
                respond,
                last_pulse: Date::now().into(),
                unflushed: RefCell::default(),
                pieces: Array::new(),
            };
            let outcome =
                task.run::<J>(&session, request, blobs).await.map_err(|error| failed_opening.unwrap_or(error));
            opened.map(|sender| sender.send(outcome.as_ref().err().cloned()));
            jobs.borrow_mut().remove(&id);
            let (result, output) =
                outcome.map_or_else(|error| (Err(error), None), |(reply, output)| (Ok(reply), output));
            notify_read();
            (task.respond)(Envelope::new(id, &Event::Done(result), output.as_slice()));
        });
        self.jobs.borrow_mut().insert(id, handle);
        wasm_bindgen_futures::spawn_local(job.map(drop));
    }
}

struct Running {
    id: u32,
    respond: Box<dyn Fn(Envelope)>,
    last_pulse: Cell<f64>,
    unflushed: RefCell<Vec<u8>>,
    pieces: Array,
}

fn no_room<E>(_: E) -> InspectError {
    InspectError::OverLimit {
        found: "the export is too large".to_owned(),
        limit: "what this browser can hold for a download".to_owned(),
    }
}

impl Running {
    async fn run<J: Job>(
        &self,
        session: &Session,
        request: Request,
        blobs: Vec<Blob>,
    ) -> Result<(Reply, Option<Blob>)> {
        let sources = match &request {
            Request::Open { origin: Origin::Url(source), .. } => {
                session.close();
                vec![url::connect(source.clone()).await?]
            }
            _ => blobs.into_iter().map(|blob| Box::new(BlobSource::new(blob, Activity::Counted)) as _).collect(),
        };
        let reply = J::answer(session, request, sources, self).await?;
        if !matches!(reply, Reply::Written(_)) {
            return Ok((reply, None));
        }
        self.flush()?;
        let output = Blob::new_with_blob_sequence(&self.pieces).map_err(no_room)?;
        // A browser that runs out of room says so only when the Blob is read.
        let check = BlobSource::new(output.clone(), Activity::Silent);
        let last_byte = check.size().saturating_sub(1)..check.size();
        check.read(&[last_byte]).await.map_err(no_room)?;
        Ok((reply, Some(output)))
    }

    fn flush(&self) -> Result<()> {
        let mut unflushed = self.unflushed.borrow_mut();
        let piece =
            Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&unflushed[..]))).map_err(no_room)?;
        self.pieces.push(&piece);
        unflushed.clear();
        Ok(())
    }
}

impl Task for Running {
    fn progress(&self, done: u64, total: u64) -> LocalBoxFuture<'_, ()> {
        Box::pin(async move {
            if activity::is_past(self.last_pulse.get(), PULSE_MS) {
                (self.respond)(Envelope::new(self.id, &Event::Progress(Progress { done, total }), &[]));
                TimeoutFuture::new(0).await;
                self.last_pulse.set(Date::now());
                activity::note_turn();
            }
        })
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        for piece in bytes.chunks(OUTPUT_PIECE) {
            if self.unflushed.borrow().len() + piece.len() > OUTPUT_PIECE {
                self.flush()?;
            }
            self.unflushed.borrow_mut().extend_from_slice(piece);
        }
        Ok(())
    }
}
