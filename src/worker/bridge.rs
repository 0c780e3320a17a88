//! The messages between page and worker, and how they are carried.

use gloo_worker::{Codec, HandlerId, Worker, WorkerScope};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use crate::model::{FieldId, InspectError, Progress, UrlSource};

/// From the page.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Starts a job.
    Run {
        /// The [name](crate::model::Ask::NAME) of the request's type.
        name: String,
        /// The request, [packed](pack).
        request: ByteBuf,
        /// How the values in its answer are spelled.
        spelling: crate::model::Spelling,
        /// The file that goes with it, if that is on a server and not among the envelope's Blobs.
        url: Option<UrlSource>,
    },
    /// Brings some of the files of the next job.
    Attach,
    /// Stops the job with the envelope's id.
    Cancel,
}

/// From the worker, about the job with the envelope's id.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// The files of a [`Command::Attach`] have arrived.
    Attached,
    /// The job goes on.
    Progress(Progress),
    /// The job is over. Holds its answer, [packed](pack).
    Done(Result<ByteBuf, InspectError>),
}

/// From the worker or its loader, as a plain object beside gloo's messages. The first three never change their
/// form, so a page can understand a worker of any version this far.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "lowercase")]
pub enum Notice {
    /// More of the worker has been downloaded.
    Loading,
    /// It could not be loaded.
    Failed,
    /// It has started.
    Version {
        /// Its version.
        text: String,
    },
    /// It is alive.
    Read {
        /// How much of the file it has read so far.
        bytes: f64,
    },
    /// It has heard a request to cancel.
    Cancelled,
    /// It has panicked, and must be replaced.
    Panic {
        /// The message.
        text: String,
        /// The job that was running.
        job: Option<u32>,
        /// The field that it was reading.
        field: Option<FieldId>,
    },
    /// From a worker of another version.
    #[serde(other)]
    Unknown,
}

impl Notice {
    /// `None` for one of gloo's own messages.
    pub fn of(message: JsValue) -> Option<Self> {
        let is_notice = message.is_object() && js_sys::Reflect::has(&message, &"notice".into()) == Ok(true);
        is_notice.then(|| serde_wasm_bindgen::from_value(message).unwrap_or(Self::Unknown))
    }
}

/// A request, an answer or a message as compact bytes.
pub fn pack(value: &impl Serialize) -> ByteBuf {
    // Measured first, since a large buffer that grows is copied again and again.
    let size = postcard::experimental::serialized_size(value);
    size.and_then(|size| postcard::to_extend(value, Vec::with_capacity(size)))
        .expect("the model has only plain data")
        .into()
}

/// `None` if the bytes are from another build.
pub fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    postcard::from_bytes(bytes).ok()
}

/// A message as compact bytes, with the Blobs that go with it. Their content is never copied.
#[derive(Debug, Serialize, Deserialize)]
pub struct Envelope {
    /// The job that it belongs to.
    pub id: u32,
    body: ByteBuf,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    blobs: js_sys::Array,
}

impl Envelope {
    /// Packs a [`Command`] or an [`Event`].
    pub fn new(id: u32, message: &impl Serialize, blobs: &[Blob]) -> Self {
        Self { id, body: pack(message), blobs: blobs.iter().collect() }
    }

    /// Unpacks the message, unless it is from another build.
    pub fn message<T: DeserializeOwned>(&self) -> Option<T> {
        unpack(&self.body)
    }

    /// The attached Blobs.
    pub fn blobs(&self) -> Vec<Blob> {
        self.blobs.iter().map(JsCast::unchecked_into).collect()
    }
}

/// Carries messages as JavaScript objects. gloo's own codec has only bytes, and so cannot carry a `File`.
pub struct ObjectCodec;

impl Codec for ObjectCodec {
    fn encode<I: Serialize>(input: I) -> JsValue {
        serde_wasm_bindgen::to_value(&input).expect("an envelope has only plain data")
    }

    fn decode<O: for<'de> Deserialize<'de>>(input: JsValue) -> O {
        serde_wasm_bindgen::from_value(input).expect("only envelopes pass the version check")
    }
}

/// What the worker does with an envelope.
pub trait Handler: Default + 'static {
    /// Calls `respond` any number of times, now or later.
    fn receive(&mut self, envelope: Envelope, respond: Box<dyn Fn(Envelope)>);
}

/// The page names the worker by this handler, and so links no engine.
impl Handler for () {
    fn receive(&mut self, _: Envelope, _: Box<dyn Fn(Envelope)>) {}
}

/// The gloo worker.
pub struct Bridge<H>(H);

impl<H: Handler> Worker for Bridge<H> {
    type Message = ();
    type Input = Envelope;
    type Output = Envelope;

    fn create(_: &WorkerScope<Self>) -> Self {
        Self(H::default())
    }

    fn update(&mut self, _: &WorkerScope<Self>, (): ()) {}

    fn received(&mut self, scope: &WorkerScope<Self>, envelope: Envelope, page: HandlerId) {
        let scope = scope.clone();
        self.0.receive(envelope, Box::new(move |reply| scope.respond(page, reply)));
    }
}
