//! The outside of one job: its progress, and the file that it writes.

use std::any::Any;
use std::cell::{Cell, RefCell};

use futures::future::LocalBoxFuture;
use gloo_timers::future::TimeoutFuture;
use js_sys::{Array, Date, Uint8Array};
use web_sys::Blob;

use super::{Activity, BlobSource, Envelope, Event, activity};
use crate::engine::{Result, Source, Task};
use crate::model::{InspectError, Progress};

/// How often a job reports, and lets a request to cancel through.
const PULSE_MS: f64 = 40.0;
/// Output is handed to the browser, which can keep it on disk, in pieces of this size.
const OUTPUT_PIECE: usize = 4 << 20;

pub struct Running {
    id: u32,
    respond: Box<dyn Fn(Envelope)>,
    last_pulse: Cell<f64>,
    /// An export of no rows is still a file.
    has_written: Cell<bool>,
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
    pub fn new(id: u32, respond: Box<dyn Fn(Envelope)>) -> Self {
        Self {
            id,
            respond,
            last_pulse: Date::now().into(),
            has_written: false.into(),
            unflushed: RefCell::default(),
            pieces: Array::new(),
        }
    }

    pub fn tell(&self, event: &Event, file: Option<Blob>) {
        (self.respond)(Envelope::new(self.id, event, file.as_slice()));
    }

    /// All that was written, if anything was.
    pub async fn output(&self) -> Result<Option<Blob>> {
        if !self.has_written.get() {
            return Ok(None);
        }
        self.flush()?;
        let output = Blob::new_with_blob_sequence(&self.pieces).map_err(no_room)?;
        // A browser that runs out of room says so only when the Blob is read.
        let check = BlobSource::new(output.clone(), Activity::Silent);
        let last_byte = check.size().saturating_sub(1)..check.size();
        check.read(&[last_byte]).await.map_err(no_room)?;
        Ok(Some(output))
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
                self.tell(&Event::Progress(Progress { done, total }), None);
                TimeoutFuture::new(0).await;
                self.last_pulse.set(Date::now());
                activity::note_turn();
            }
        })
    }

    fn append(&self, output: Box<dyn Any>) -> Result<()> {
        let piece = output.downcast::<Blob>().map_err(no_room)?;
        self.flush()?;
        self.pieces.push(&piece);
        Ok(())
    }

    fn write(&self, bytes: &[u8]) -> Result<()> {
        self.has_written.set(true);
        for piece in bytes.chunks(OUTPUT_PIECE) {
            if self.unflushed.borrow().len() + piece.len() > OUTPUT_PIECE {
                self.flush()?;
            }
            self.unflushed.borrow_mut().extend_from_slice(piece);
        }
        Ok(())
    }
}
