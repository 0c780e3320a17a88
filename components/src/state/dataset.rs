use std::collections::BTreeMap;
use std::sync::Arc;

use js_sys::Date;
use leptos::prelude::*;
use parquet_inspector::model::dataset::{Aside, MAX_FILES};
use parquet_inspector::model::{InspectError, Progress, Reply, Request, View, units};
use send_wrapper::SendWrapper;
use web_sys::{Blob, File};

use super::{Job, JobState, Options, Remote};

/// Files with their paths.
type Listing = Vec<(String, File)>;

/// Files go to the worker this many at a time, which keeps each message short.
const BATCH: usize = 100;
/// The view is brought up to date this often during a scan, or less often once that takes long.
const REFRESH_MS: f64 = 400.0;

/// The state of many files seen as one dataset. It is `Copy`, and has a worker of its own.
#[derive(Clone, Copy)]
pub struct Dataset {
    pub(crate) scan: Job,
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
        Signal::derive(move || self.scan.state.with(|state| *state != JobState::Idle))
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
        Signal::derive(move || if let JobState::Failed(error) = self.scan.state.get() { Some(error) } else { None })
    }

    /// The path and file behind a [`Place::File`](crate::model::Place::File).
    pub fn file(self, position: usize) -> Option<(String, File)> {
        self.files.with_untracked(|files| files.as_ref()?.get(position).cloned())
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

    async fn read_footers(self, total: usize, aside: Vec<String>) -> Option<Result<Reply, InspectError>> {
        let (mut done, mut next_refresh) = (0, 0.0);
        // A part that brings the worker down takes the others' summaries along. Its batch is then
        // sent file by file to find it, and the scan starts again around it.
        let (mut suspects, mut culprits) = (0..0, BTreeMap::<usize, InspectError>::new());
        loop {
            self.scan.progress.set(Progress { done: done as u64, total: total as u64 });
            let is_alone = |position: &usize| suspects.contains(position) || culprits.contains_key(position);
            let end = (done..total.min(done + BATCH))
                .find(is_alone)
                .map_or(total.min(done + BATCH), |alone| alone.max(done + 1));
            let batch = (done..end).filter_map(|position| Some((position, self.file(position)?)));
            let (mut paths, blobs): (Vec<_>, Vec<Blob>) =
                batch.map(|(position, (path, file))| ((position, path), file.into())).unzip();
            let request = match culprits.get(&done) {
                Some(error) => Request::AddFailedPart(done, paths.swap_remove(0).1, error.clone()),
                None => Request::AddParts(paths),
            };
            match self.scan.ask(request, blobs).await? {
                Ok(_) => done = end,
                Err(error @ (InspectError::Crashed(_) | InspectError::Timeout(_)))
                    if end > done && !culprits.contains_key(&done) =>
                {
                    if end == done + 1 {
                        _ = culprits.insert(done, error)
                    } else {
                        suspects = done..end
                    }
                    done = 0;
                    continue;
                }
                Err(error) => return Some(Err(error)),
            }
            let started = Date::now();
            if done == total || started >= next_refresh {
                match self.scan.reply(Request::Dataset(aside.clone()), Vec::new()).await? {
                    Ok(Reply::View(view)) => self.view.set(Some(view)),
                    other => return Some(other),
                }
                next_refresh = Date::now() + REFRESH_MS.max(20.0 * (Date::now() - started));
            }
            if done == total {
                self.scan.remote.shut_down();
                return Some(Ok(Reply::Done));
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
