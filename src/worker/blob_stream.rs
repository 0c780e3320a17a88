//! A Blob's bytes, through a small buffer that is used again and again.
//!
//! `Blob.arrayBuffer` takes twice as long, mostly to fault in fresh memory, and leaves it all as garbage.

use std::cell::RefCell;

use gloo_timers::future::TimeoutFuture;
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};

use super::Activity;

const BUFFER_BYTES: u32 = 256 << 10;

thread_local! {
    static SPARE_BUFFERS: RefCell<Vec<ArrayBuffer>> = RefCell::default();
}

pub struct BlobStream {
    /// Held throughout, since Chromium collects a stream that only its own read refers to.
    reader: ReadableStreamByobReader,
    /// The rest of the last read. Its buffer takes the next.
    unread: Uint8Array,
}

impl BlobStream {
    pub fn new(blob: &Blob) -> Self {
        let stream = blob.stream();
        // Safari before 26.4 has only the default reader, whose `read` ignores the buffer and brings its own.
        let reader = ReadableStreamByobReader::new(&stream).unwrap_or_else(|_| stream.get_reader().unchecked_into());
        let buffer = SPARE_BUFFERS.with_borrow_mut(Vec::pop).unwrap_or_else(|| ArrayBuffer::new(BUFFER_BYTES));
        Self { reader, unread: Uint8Array::new_with_byte_offset_and_length(&buffer, 0, 0) }
    }

    /// The next `len` bytes, or `None` if the stream fails or ends first.
    pub async fn take(&mut self, len: usize, activity: Activity) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(len);
        loop {
            let (filled, available) = (bytes.len(), self.unread.length());
            let taken = (len - filled).min(available as usize);
            bytes.resize(filled + taken, 0);
            self.unread.subarray(0, taken as u32).copy_to(&mut bytes[filled..]);
            activity.note_read(taken as u64);
            if bytes.len() == len {
                self.unread = self.unread.subarray(taken as u32, available);
                return Some(bytes);
            }
            let read = self.reader.read_with_array_buffer_view(&Uint8Array::new(&self.unread.buffer()));
            let step: ReadableStreamReadResult = JsFuture::from(read).await.ok()?.unchecked_into();
            self.unread = (step.get_done() != Some(true)).then(|| step.get_value().unchecked_into())?;
        }
    }
}

impl Drop for BlobStream {
    fn drop(&mut self) {
        let reader = self.reader.clone();
        spawn_local(async move {
            // Freeing the browser's pipe takes a while, so the work that waits for the bytes goes first.
            TimeoutFuture::new(0).await;
            // A stream that failed rejects this, which is no news.
            _ = JsFuture::from(reader.cancel()).await;
        });
        // A read that was cut short has taken its buffer along.
        let buffer = Some(self.unread.buffer()).filter(|buffer| buffer.byte_length() == BUFFER_BYTES);
        SPARE_BUFFERS.with_borrow_mut(|spare| spare.extend(buffer));
    }
}
