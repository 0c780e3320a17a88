use std::sync::Arc;

use js_sys::Date;
use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Progress, View, ask};
use web_sys::{Blob, File};

use super::{FileSource, Job, Options, Phase, Remote};
use crate::client::Ending;

/// Files go to the worker this many at a time, which keeps each message short.
const BATCH: usize = 100;
/// The view is brought up to date this often during a scan.
const REFRESH_MS: f64 = 400.0;
/// Once that takes long, the scan gets this many times as long between two.
const SCANNING_PER_REFRESH: f64 = 20.0;

/// The state of many files seen as one dataset. It is `Copy`, and has a worker of its own.
#[derive(Clone, Copy)]
pub struct Dataset {
    pub(crate) scan: Job<()>,
    folder: RwSignal<Option<FileSource>>,
    /// Whether nothing is read until a panel shows it.
    is_deferred: StoredValue<bool>,
    view: RwSignal<Option<Arc<View>>>,
}

impl Dataset {
    /// A dataset with no files.
    pub fn new(options: Options) -> Self {
        Self {
            scan: Job::new(Remote::new(options)),
            folder: RwSignal::new(None),
            is_deferred: StoredValue::new(false),
            view: RwSignal::new(None),
        }
    }

    /// Whether files have been given.
    pub fn is_open(self) -> Signal<bool> {
        Signal::derive(move || self.scan.phase() != Phase::Idle)
    }

    /// Totals, history, schema drift, files, partitions and columns, of the files read so far.
    pub fn view(self) -> Signal<Option<Arc<View>>> {
        self.view.into()
    }

    /// The files read and to read, while footers are being read.
    pub fn progress(self) -> Signal<Option<Progress>> {
        Signal::derive(move || self.scan.is_running().then(|| self.scan.progress.get()))
    }

    /// Why the scan stopped. A damaged file does not stop it.
    pub fn error(self) -> Signal<Option<InspectError>> {
        Signal::derive(move || self.scan.error())
    }

    /// The path and file behind a [`Place::File`](crate::model::Place::File).
    pub fn file(self, position: usize) -> Option<(String, File)> {
        self.folder.with_untracked(|folder| folder.as_ref()?.files().get(position).cloned())
    }

    /// Its files, at the version that it shows, for an [`Inspector`](crate::Inspector) to open as one table.
    pub fn folder(self) -> Signal<Option<FileSource>> {
        self.folder.into()
    }

    /// Reads any Delta or Iceberg log, and then the footers of at most 20,000 files. Each is given with its path
    /// inside the dataset's folder.
    pub fn open(self, files: Vec<(String, File)>) {
        self.open_when_listed(async { FileSource::folder(files) });
    }

    /// Shows another version of its table.
    pub fn show_version(self, version: i64) {
        if let Some(folder) = self.folder.get_untracked() {
            self.folder.set(Some(folder.at_version(version)));
            self.view.set(None);
            self.scan.start(self.read());
        }
    }

    pub(crate) fn open_when_listed(self, folder: impl Future<Output = FileSource> + 'static) {
        self.clear();
        self.scan.start(async move {
            self.folder.set(Some(folder.await));
            if self.is_deferred.get_value() { Some(Ok(())) } else { self.read().await }
        });
    }

    /// So that a table's first rows have the machine to themselves.
    pub(crate) fn defer(self) {
        self.is_deferred.set_value(true);
    }

    /// Reads what was deferred, and defers no more until `defer` is called again.
    pub(crate) fn catch_up(self) {
        self.is_deferred.set_value(false);
        if untrack(|| self.scan.is_done() && self.view.with(Option::is_none)) {
            self.scan.start(self.read());
        }
    }

    async fn read(self) -> Ending<()> {
        let (chosen, blobs) = self.folder.get_untracked()?.chosen();
        match self.scan.ask_with(ask::OpenDataset(chosen), blobs.clone().into()).await? {
            Ok(names) => {
                self.read_footers(names.into_iter().map(|name| (name.clone(), blobs[name.position].clone())).collect())
                    .await
            }
            Err(error) => Some(Err(error)),
        }
    }

    async fn read_footers(self, parts: Vec<(ask::PartName, Blob)>) -> Ending<()> {
        let client = self.scan.remote.client()?;
        let total = parts.len();
        let mut done = 0;
        let mut next_refresh = 0.0;
        loop {
            self.scan.progress.set(Progress { done: done as u64, total: total as u64 });
            let batch = &parts[done..total.min(done + BATCH)];
            if let Err(error) = client.add_parts(batch).await? {
                return Some(Err(error));
            }
            done += batch.len();
            let started = Date::now();
            if done == total || started >= next_refresh {
                match self.scan.ask(ask::DatasetView).await? {
                    Ok(view) => self.view.set(Some(Arc::new(view))),
                    Err(error) => return Some(Err(error)),
                }
                next_refresh = Date::now() + REFRESH_MS.max(SCANNING_PER_REFRESH * (Date::now() - started));
            }
            if done == total {
                self.scan.remote.shut_down();
                return Some(Ok(()));
            }
        }
    }

    /// Stops reading footers, and keeps what is shown.
    pub fn cancel(self) {
        self.scan.cancel();
        self.scan.remote.shut_down();
    }

    /// Removes the files and all results.
    pub fn clear(self) {
        self.scan.reset();
        self.scan.remote.shut_down();
        self.folder.set(None);
        self.view.set(None);
    }
}
