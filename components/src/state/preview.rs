//! The rows of the window.

use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{ErrorKind, InspectError, Listing, Preview, PreviewRequest, ask, units};

use super::{Inspector, Job, Phase, Remote, Run};
use crate::client::Ending;

/// While matches trickle in, the preview is renewed at most this often.
const FILLING_MS: u32 = 300;
/// A sort that is done by then needs no rows to stand in.
const QUICK_SORT_MS: u32 = 400;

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
    /// The window in the file's order, to look at while a long sort runs.
    pub unsorted: Job<Preview>,
}

impl PreviewJobs {
    pub fn new(remote: Remote) -> Self {
        Self { main: Job::new(remote), filling: Job::new(remote), unsorted: Job::new(remote) }
    }

    pub fn all(self) -> [Run; 3] {
        [*self.main, *self.filling, *self.unsorted]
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
        let first = self.window().get().first();
        match rows {
            0 => Some("This file has zero rows, so there is nothing to preview.".to_owned()),
            _ if first >= rows => Some(format!(
                "Row {} is beyond the file, whose last row is {}. “First” goes back to row 0.",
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
        if request.listing.order.is_some() && !untrack(|| self.listing.sorting.is_done()) {
            return self.preview_after_sort(request);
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

    fn accept(self, preview: Preview) {
        if preview.failures().any(|failure| failure.kind() == ErrorKind::Damaged) {
            self.renew_findings();
        }
        self.previews.main.finish(preview);
    }

    /// The sort is a job of its own, so that moving the window does not start it afresh.
    fn preview_after_sort(self, request: PreviewRequest) {
        let sorting = self.listing.sorting;
        let has_begun = untrack(|| sorting.is_running());
        if !has_begun {
            let positions = ask::Positions(request.listing.clone(), request.window);
            sorting.start(async move {
                let sorted = sorting.ask(positions).await?.map(drop);
                if untrack(|| self.previews.main.is_running()) {
                    match &sorted {
                        Ok(()) => {
                            sorting.finish(());
                            self.preview();
                        }
                        Err(error) => self.previews.main.fail(error.clone()),
                    }
                }
                Some(sorted)
            });
        }
        self.previews.main.start(std::future::pending());
        self.previews.unsorted.start(async move {
            TimeoutFuture::new(if has_begun { 0 } else { QUICK_SORT_MS }).await;
            let listing = Listing { order: None, ..request.listing };
            self.previews.unsorted.ask(PreviewRequest { listing, ..request }).await
        });
    }

    /// Whether more of the window's matches are known than the preview holds.
    fn lacks_matches(self) -> bool {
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
