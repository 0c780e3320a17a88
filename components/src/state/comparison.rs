use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{InspectError, Reply, Request, RowWindow, View};
use send_wrapper::SendWrapper;
use web_sys::Blob;

use super::{Job, JobState, Options, Remote};

type Side = RwSignal<Option<(String, SendWrapper<Blob>)>>;

/// The state of two files being compared. It is `Copy`, and has a worker of its own.
#[derive(Clone, Copy)]
pub struct Comparison {
    sides: [Side; 2],
    window: RwSignal<RowWindow>,
    pub(crate) footers: Job,
    pub(crate) rows: Job,
}

fn result_of(job: Job) -> Signal<Option<Result<Arc<View>, InspectError>>> {
    Signal::derive(move || match job.state.get() {
        JobState::Done(Reply::View(view)) => Some(Ok(view)),
        JobState::Failed(error) => Some(Err(error)),
        _ => None,
    })
}

impl Comparison {
    /// A comparison with no files.
    pub fn new(options: Options) -> Self {
        let (window, remote) = (RwSignal::new(options.window), Remote::for_datasets(options));
        Self { sides: Default::default(), window, footers: Job::new(remote), rows: Job::new(remote) }
    }

    /// The names of the first and the second file.
    pub fn names(self) -> Signal<[Option<String>; 2]> {
        Signal::derive(move || self.sides.map(|side| side.with(|side| side.as_ref().map(|(name, _)| name.clone()))))
    }

    /// The differences of meaning, storage and writer noise.
    pub fn differences(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        result_of(self.footers)
    }

    /// The window's rows side by side, with the cells that differ marked.
    pub fn rows(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        result_of(self.rows)
    }

    /// The rows to compare.
    pub fn window(self) -> Signal<RowWindow> {
        self.window.into()
    }

    /// Sets the first file, and compares if there is a second.
    pub fn set_first(self, name: impl Into<String>, file: Blob) {
        self.set(0, name.into(), file);
    }

    /// Sets the second file, and compares if there is a first.
    pub fn set_second(self, name: impl Into<String>, file: Blob) {
        self.set(1, name.into(), file);
    }

    pub(crate) fn set(self, side: usize, name: String, file: Blob) {
        self.sides[side].set(Some((name, SendWrapper::new(file))));
        self.rows.reset();
        let [Some((first, a)), Some((second, b))] = self.sides.map(|side| side.get_untracked()) else { return };
        self.footers.start(async move {
            let result = self
                .footers
                .reply(
                    Request::Compare([first, second], self.footers.remote.options.with_value(|options| options.budget)),
                    vec![a.take(), b.take()],
                )
                .await?;
            Some(result.inspect(|_| self.compare_rows(self.window.get_untracked())))
        });
    }

    /// Compares these rows.
    pub fn compare_rows(self, window: RowWindow) {
        self.window.set(window);
        self.rows.request(Request::CompareRows(window));
    }

    /// Removes both files and all results.
    pub fn clear(self) {
        self.sides.iter().for_each(|side| side.set(None));
        [self.footers, self.rows].into_iter().for_each(Job::reset);
        self.footers.remote.shut_down();
    }
}
