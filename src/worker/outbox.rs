//! Keeps messages in order while the files of one go ahead of it, a few at a time.
//!
//! Chromium takes a fifth of a millisecond to post a `File`, so a table's files at once would freeze the page.

use std::collections::VecDeque;

use web_sys::Blob;

use super::{Command, Envelope};

const FILES_AT_ONCE: usize = 100;

#[derive(Default)]
pub struct Outbox {
    /// Each with whether the worker must confirm it before the next is posted.
    waiting: VecDeque<(Envelope, bool)>,
    is_held: bool,
}

impl Outbox {
    pub fn push(&mut self, id: u32, command: &Command, files: &[Blob]) {
        let mut batches = files.chunks(FILES_AT_ONCE);
        let last = batches.next_back().unwrap_or_default();
        self.waiting.extend(batches.map(|batch| (Envelope::new(id, &Command::Attach, batch), true)));
        self.waiting.push_back((Envelope::new(id, command, last), false));
    }

    /// Drops a message whose files have not all gone.
    pub fn withdraw(&mut self, id: u32) {
        if self.waiting.iter().any(|(envelope, needs_confirming)| envelope.id == id && *needs_confirming) {
            self.waiting.retain(|(envelope, _)| envelope.id != id);
        }
    }

    /// For when the worker has confirmed some files.
    pub fn release(&mut self) {
        self.is_held = false;
    }

    /// What can be posted now.
    pub fn pop(&mut self) -> Option<Envelope> {
        let (envelope, needs_confirming) = if self.is_held { None } else { self.waiting.pop_front() }?;
        self.is_held = needs_confirming;
        Some(envelope)
    }
}
