//! The rows of the window.

use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{ErrorKind, InspectError, Preview, PreviewRequest, ask, units};

use super::{Inspector, Job, Phase, Remote, Run};
use crate::client::Ending;

/// While matches trickle in, the preview is renewed at most this often.
const FILLING_MS: u32 = 300;
/// With more columns than this, only a click previews them all. The grid reads those that are in view.
const MOST_COLUMNS_UNASKED: usize = 256;

/// The preview of the present file, columns, listing and window, and never of earlier ones.
#[derive(Clone, Debug, PartialEq)]
pub enum PreviewState {
    /// None was asked for since the last change.
    Idle,
    /// There can be none. Holds why, as a sentence.
    Unavailable(String),
    /// Pages are being read.
    Decoding,
    /// It was cancelled.
    Cancelled,
    /// The rows. Single columns may still have failed, or hold only the starts of large values;
    /// [`Inspector::export`] gives those whole. While matches are being counted, it holds those found so far.
    Ready(Arc<Preview>),
    /// No column could be read.
    Failed(InspectError),
}

#[derive(Clone, Copy)]
pub struct PreviewJobs {
    pub main: Job<Preview>,
    /// Adds the matches that were found since.
    filling: Job<()>,
}

impl PreviewJobs {
    pub fn new(remote: Remote) -> Self {
        Self { main: Job::new(remote), filling: Job::new(remote) }
    }

    pub fn all(self) -> [Run; 2] {
        [*self.main, *self.filling]
    }

    pub fn discard(self) {
        self.all().into_iter().for_each(Run::reset);
    }
}

impl Inspector {
    /// The preview.
    pub fn preview_state(self) -> Signal<PreviewState> {
        Signal::derive(move || match (self.previews.main.answer(), self.previews.main.phase()) {
            (Some(preview), _) => PreviewState::Ready(preview),
            (_, Phase::Running) => PreviewState::Decoding,
            (_, Phase::Cancelled) => PreviewState::Cancelled,
            (_, Phase::Failed(error)) => PreviewState::Failed(error),
            (_, Phase::Idle | Phase::Done) => self.obstacle().map_or(PreviewState::Idle, PreviewState::Unavailable),
        })
    }

    /// Why the present columns and window give no preview.
    fn obstacle(self) -> Option<String> {
        let rows = self.summary().get()?.rows;
        let noun = if self.is_file() { "file" } else { "table" };
        let first = self.window().get().first();
        match rows {
            0 => Some(format!("This {noun} has zero rows, so there is nothing to preview.")),
            _ if first >= rows => Some(format!(
                "Row {} is beyond the {noun}, whose last row is {}. “First” goes back to row 0.",
                units::count(first),
                units::count(rows - 1)
            )),
            _ => self
                .selection()
                .with(Vec::is_empty)
                .then(|| "No column is selected. Pick some under “Preview columns”.".to_owned()),
        }
    }

    pub(super) fn preview_request(self) -> PreviewRequest {
        let request = PreviewRequest::new(self.selection().get_untracked(), self.window().get_untracked());
        PreviewRequest { listing: self.listing().get_untracked(), ..request }
    }

    /// Decodes the selected columns in the window, and counts the matches of any filter.
    pub fn preview(self) {
        if self.summary().with_untracked(Option::is_none) {
            return;
        }
        self.count_matches();
        if untrack(|| self.obstacle()).is_some() {
            return self.seek_findings();
        }
        self.previews.discard();
        let request = PreviewRequest { takes_first_matches: true, ..self.preview_request() };
        if self.sort() {
            return self.previews.main.start(std::future::pending());
        }
        self.previews.main.start(async move {
            match self.previews.main.ask(request).await? {
                Ok(preview) => self.accept(preview),
                Err(error) => self.previews.main.fail(error),
            }
            self.seek_findings();
            self.fill_preview();
            // Either has ended this run already.
            None
        });
    }

    /// Has the findings name any damage that a preview has met.
    pub(crate) fn note_damage(self, preview: &Preview) {
        if preview.failures().any(|failure| failure.kind() == ErrorKind::Damaged) {
            self.renew_findings();
        }
    }

    fn accept(self, preview: Preview) {
        self.note_damage(&preview);
        self.previews.main.finish(preview);
    }

    /// What a panel does after a change.
    pub(crate) fn refresh(self) {
        if untrack(|| self.listing.sorting.error().is_some()) {
            return;
        }
        if self.selection().with_untracked(Vec::len) <= MOST_COLUMNS_UNASKED {
            return self.preview();
        }
        self.count_matches();
        self.sort();
        self.seek_findings();
    }

    /// Starts the sort, unless there is none to do, and gives whether it runs. It is a job of its own, so that
    /// moving the window does not start it afresh.
    fn sort(self) -> bool {
        let sorting = self.listing.sorting;
        if untrack(|| self.order().get().is_some() && !sorting.is_done() && !sorting.is_running()) {
            let positions = ask::Positions(self.listing().get_untracked(), self.window().get_untracked());
            sorting.start(async move {
                let sorted = sorting.ask(positions).await?.map(drop);
                match &sorted {
                    _ if !untrack(|| self.previews.main.is_running()) => {}
                    Ok(()) => {
                        sorting.finish(());
                        self.preview();
                    }
                    Err(error) => self.previews.main.fail(error.clone()),
                }
                Some(sorted)
            });
        }
        untrack(|| sorting.is_running())
    }

    /// Whether more of the window's matches are known than the preview holds.
    pub(crate) fn lacks_matches(self) -> bool {
        let Some((preview, count)) = self.previews.main.answer().zip(self.match_count().get()) else { return false };
        let window = self.window().get().range();
        window.start + (preview.table.rows as u64) < window.end.min(count.matches)
    }

    pub(super) fn fill_preview(self) {
        if untrack(|| self.lacks_matches() && !self.previews.filling.is_running()) {
            self.previews.filling.start(self.fill());
        }
    }

    async fn fill(self) -> Ending<()> {
        while untrack(|| self.lacks_matches()) {
            let request = PreviewRequest { takes_first_matches: true, ..self.preview_request() };
            match self.previews.filling.ask(request).await? {
                Ok(preview) => self.accept(preview),
                Err(error) => self.previews.main.fail(error),
            }
            let is_last = self.match_count().get_untracked().is_some_and(|count| count.is_final());
            TimeoutFuture::new(if is_last { 0 } else { FILLING_MS }).await;
        }
        Some(Ok(()))
    }
}
