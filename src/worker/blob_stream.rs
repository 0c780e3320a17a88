//! A Blob's bytes, through a buffer that is used again and again.
//!
//! `Blob.arrayBuffer` takes twice as long, mostly to fault in fresh memory, and leaves it all as garbage.

use std::cell::RefCell;

use gloo_timers::future::TimeoutFuture;
use js_sys::{ArrayBuffer, Uint8Array};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, ReadableStreamByobReader, ReadableStreamReadResult};

use super::Activity;

const BUFFER_BYTES: u32 = 1 << 20;
const MOST_SPARE_BUFFERS: usize = 8;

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

    /// Appends the next `len` bytes. Gives `None` if the stream fails or ends first.
    pub async fn append(&mut self, len: usize, bytes: &mut Vec<u8>, activity: Activity) -> Option<()> {
        let mut copy = |piece: Uint8Array| {
            let filled = bytes.len();
            bytes.resize(filled + piece.length() as usize, 0);
            piece.copy_to(&mut bytes[filled..]);
        };
        self.take(len, activity, &mut copy).await
    }

    pub async fn skip(&mut self, len: usize, activity: Activity) -> Option<()> {
        self.take(len, activity, &mut drop).await
    }

    async fn take(&mut self, mut len: usize, activity: Activity, visit: &mut dyn FnMut(Uint8Array)) -> Option<()> {
        loop {
            let available = self.unread.length();
            let taken = len.min(available as usize);
            visit(self.unread.subarray(0, taken as u32));
            activity.note_read(taken as u64);
            len -= taken;
            if len == 0 {
                self.unread = self.unread.subarray(taken as u32, available);
                return Some(());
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
        SPARE_BUFFERS.with_borrow_mut(|spare| spare.extend(buffer.filter(|_| spare.len() < MOST_SPARE_BUFFERS)));
    }
}
