//! The outside of one job: its progress, and the file that it writes.

use std::any::Any;
use std::cell::{Cell, OnceCell};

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
const OUTPUT_PIECE: u32 = 4 << 20;

pub struct Running {
    id: u32,
    respond: Box<dyn Fn(Envelope)>,
    last_pulse: Cell<f64>,
    /// Holds each piece in turn, since fresh memory is slow. The first write makes it, even one of no bytes.
    buffer: OnceCell<Uint8Array>,
    buffered: Cell<u32>,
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
            buffer: OnceCell::new(),
            buffered: 0.into(),
            pieces: Array::new(),
        }
    }

    pub fn tell(&self, event: &Event, file: Option<Blob>) {
        (self.respond)(Envelope::new(self.id, event, file.as_slice()));
    }

    /// All that was written, if anything was.
    pub async fn output(&self) -> Result<Option<Blob>> {
        if self.buffer.get().is_none() {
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
        let Some(buffer) = self.buffer.get() else { return Ok(()) };
        let piece = Array::of1(&buffer.subarray(0, self.buffered.take()));
        self.pieces.push(&Blob::new_with_u8_array_sequence(&piece).map_err(no_room)?.into());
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
        let buffer = self.buffer.get_or_init(|| Uint8Array::new_with_length(OUTPUT_PIECE));
        for piece in bytes.chunks(OUTPUT_PIECE as usize) {
            let len = piece.len() as u32;
            if self.buffered.get() + len > OUTPUT_PIECE {
                self.flush()?;
            }
            let start = self.buffered.replace(self.buffered.get() + len);
            buffer.subarray(start, start + len).copy_from(piece);
        }
        Ok(())
    }
}
