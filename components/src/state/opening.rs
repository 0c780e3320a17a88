//! Opening a file in place of the last, and leaving nothing of that behind.

use std::sync::Arc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Summary};

use super::{FileSource, Inspector, Phase, Run};
use crate::browser;

/// The number of columns that start selected.
pub const FIRST_COLUMNS: usize = 32;

/// How far opening a file has come.
#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    /// There is no file.
    Empty,
    /// The footer is being read.
    Opening,
    /// Opening was cancelled.
    Cancelled,
    /// The footer was read.
    Inspected(Arc<Summary>),
    /// The file could not be opened.
    Failed(InspectError),
}

impl Status {
    /// Whether a footer was found, even if it was then refused. [`RawFooter`](crate::RawFooter) can show it.
    pub fn has_footer(&self) -> bool {
        use InspectError::{Crashed, Inconsistent, Undecodable};
        matches!(self, Self::Inspected(_) | Self::Failed(Undecodable { .. } | Inconsistent(_) | Crashed(_)))
    }
}

impl Inspector {
    /// How far opening has come.
    pub fn status(self) -> Signal<Status> {
        Signal::derive(move || match self.opening.phase() {
            Phase::Running => Status::Opening,
            Phase::Cancelled => Status::Cancelled,
            Phase::Failed(error) => Status::Failed(error),
            Phase::Idle | Phase::Done => self.opening.answer().map_or(Status::Empty, Status::Inspected),
        })
    }

    /// Opens a file or a [folder](FileSource::folder) in place of the last, selects its first 32 columns, and
    /// previews them.
    pub fn open(self, source: impl Into<FileSource>) {
        self.open_and(source.into(), || ());
    }

    /// `arrange` runs between opening and the first preview.
    pub(super) fn open_and(self, source: FileSource, arrange: impl FnOnce() + 'static) {
        self.open_when_ready(async { Ok(source) }.boxed_local(), Box::new(arrange));
    }

    pub(crate) fn open_when_listed(self, folder: impl Future<Output = FileSource> + 'static) {
        self.open_when_ready(folder.map(Ok).boxed_local(), Box::new(|| ()));
    }

    /// Opens the sample file from the asset folder.
    pub fn open_sample(self) {
        let url = self.remote.asset("sample.parquet");
        let sample = async move {
            let blob = browser::fetch(&url)
                .await
                .ok_or_else(|| InspectError::Unavailable("the sample could not be loaded".to_owned()))?;
            Ok(FileSource::from(blob).with_name("sample.parquet"))
        };
        self.open_when_ready(sample.boxed_local(), Box::new(|| ()));
    }

    /// Fails to open something that is no file.
    pub(crate) fn refuse(self, why: &'static str) {
        self.open_when_ready(async move { Err(InspectError::Invalid(why.to_owned())) }.boxed_local(), Box::new(|| ()));
    }

    /// Loads the worker ahead of [`Self::open`], for a user who is about to pick a file.
    pub fn prepare(self) {
        // If this fails, opening tries again and reports it.
        _ = self.remote.client().map(|client| client.start());
    }

    fn open_when_ready(
        self,
        source: LocalBoxFuture<'static, Result<FileSource, InspectError>>,
        arrange: Box<dyn FnOnce()>,
    ) {
        self.forget_file();
        self.prepare();
        self.opening.start(async move {
            let source = match source.await {
                Ok(source) => source,
                Err(error) => {
                    self.remote.shut_down();
                    return Some(Err(error));
                }
            };
            match self.open_with_provided_keys(source).await? {
                Ok(summary) => self.begin_with(summary, arrange),
                Err(error) => self.opening.fail(error),
            }
            // Either has ended this run already.
            None
        });
    }

    fn begin_with(self, summary: Summary, arrange: Box<dyn FnOnce()>) {
        self.selection.set(summary.columns().map(|(id, _)| id).take(FIRST_COLUMNS).collect());
        self.opening.finish(summary);
        arrange();
        self.preview();
    }

    /// Opens the URL again after [`InspectError::WholeDownload`], this time with leave to download it all.
    pub fn allow_whole_download(self) {
        self.source.get_untracked().into_iter().for_each(|source| self.open(source.allowing_whole_download()));
    }

    fn forget_file(self) {
        // Only the end of a worker takes keys out of its memory.
        if self.source.with_untracked(|source| source.as_ref().is_some_and(FileSource::has_keys)) {
            self.remote.shut_down();
        }
        self.remote.forget();
        self.jobs().for_each(Run::reset);
        self.relist(|listing| listing.clear());
        self.move_window(self.lasting_window.get_value());
        self.profiles.clear();
        self.source.set(None);
        self.left_table.set(None);
        self.selection.set(Vec::new());
        self.has_picked.set(false);
        self.linked_column.set(None);
        self.place.set(None);
        self.remote.bytes_read.set(0);
        self.budget.set(self.first_budget());
    }

    /// Removes the file and all results, and ends the worker.
    pub fn clear(self) {
        self.forget_file();
        self.remote.shut_down();
    }
}
