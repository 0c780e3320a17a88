use std::sync::Arc;

use js_sys::Date;
use leptos::prelude::*;
use parquet_inspector::model::dataset::{Aside, MAX_FILES};
use parquet_inspector::model::{InspectError, Progress, View, ask, units};
use send_wrapper::SendWrapper;
use web_sys::File;

use super::{Job, Options, Phase, Remote};
use crate::client::Ending;

/// Files with their paths.
type Listing = Vec<(String, File)>;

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
    files: RwSignal<Option<SendWrapper<Listing>>>,
    view: RwSignal<Option<Arc<View>>>,
}

impl Dataset {
    /// A dataset with no files.
    pub fn new(options: Options) -> Self {
        Self { scan: Job::new(Remote::for_datasets(options)), files: RwSignal::new(None), view: RwSignal::new(None) }
    }

    /// Whether files have been given.
    pub fn is_open(self) -> Signal<bool> {
        Signal::derive(move || self.scan.phase() != Phase::Idle)
    }

    /// Totals, schema drift, files, partitions and columns, of the files read so far.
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
        self.files.with_untracked(|files| files.as_ref()?.get(position).cloned())
    }

    /// The folder's name, where the browser tells it, or else how many files there are.
    pub(crate) fn name(self) -> Option<String> {
        let files = self.files.read();
        let files = files.as_ref()?;
        let folder = files.first().and_then(|(_, file)| crate::browser::folder_of(file));
        Some(folder.unwrap_or_else(|| units::counted(files.len() as u64, "file")))
    }

    pub(crate) fn files_matching(self, part: &str, most: usize) -> Vec<(String, File)> {
        self.files.with(|files| {
            files
                .iter()
                .flat_map(|files| files.iter())
                .filter(|(path, _)| path.contains(part))
                .take(most)
                .cloned()
                .collect()
        })
    }

    /// Reads the footers of at most 20,000 files, each given with its path inside the dataset's folder.
    pub fn open(self, files: Vec<(String, File)>) {
        self.open_when_listed(async { files });
    }

    pub(crate) fn open_when_listed(self, listing: impl Future<Output = Vec<(String, File)>> + 'static) {
        self.clear();
        self.scan.start(async move {
            let (aside, mut data): (Vec<_>, Vec<_>) =
                listing.await.into_iter().partition(|(path, _)| Aside::of(path).is_some());
            if data.len() > MAX_FILES {
                let found = format!("the dataset has {} or more data files", units::count(data.len() as u64));
                return Some(Err(InspectError::OverLimit { found, limit: units::counted(MAX_FILES as u64, "file") }));
            }
            data.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            let total = data.len();
            self.files.set(Some(SendWrapper::new(data)));
            self.read_footers(total, aside.into_iter().map(|(path, _)| path).collect()).await
        });
    }

    async fn read_footers(self, total: usize, aside: Vec<String>) -> Ending<()> {
        let client = self.scan.remote.client()?;
        let mut done = 0;
        let mut next_refresh = 0.0;
        loop {
            self.scan.progress.set(Progress { done: done as u64, total: total as u64 });
            let part =
                |position| self.file(position).map(|(path, file)| (ask::PartName { position, path }, file.into()));
            let batch: Vec<_> = (done..done + BATCH).map_while(part).collect();
            if let Err(error) = client.add_parts(&batch).await? {
                return Some(Err(error));
            }
            done += batch.len();
            let started = Date::now();
            if done == total || started >= next_refresh {
                match self.scan.ask(ask::DatasetView { aside: aside.clone() }).await? {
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
        self.files.set(None);
        self.view.set(None);
    }
}
