use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{InspectError, RowWindow, View, ask};
use send_wrapper::SendWrapper;
use web_sys::Blob;

use super::{Job, Options, Remote};

type Side = RwSignal<Option<(String, SendWrapper<Blob>)>>;

/// The state of two files being compared. It is `Copy`, and has a worker of its own.
#[derive(Clone, Copy)]
pub struct Comparison {
    sides: [Side; 2],
    window: RwSignal<RowWindow>,
    pub(crate) footers: Job<View>,
    pub(crate) rows: Job<View>,
}

impl Comparison {
    /// A comparison with no files.
    pub fn new(options: Options) -> Self {
        let window = RwSignal::new(options.window);
        let remote = Remote::for_datasets(options);
        Self { sides: Default::default(), window, footers: Job::new(remote), rows: Job::new(remote) }
    }

    /// The names of the first and the second file.
    pub fn names(self) -> Signal<[Option<String>; 2]> {
        Signal::derive(move || self.sides.map(|side| side.with(|side| side.as_ref().map(|(name, _)| name.clone()))))
    }

    /// The differences of meaning, storage and writer noise.
    pub fn differences(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        Signal::derive(move || self.footers.result())
    }

    /// The window's rows side by side, with the cells that differ marked.
    pub fn rows(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        Signal::derive(move || self.rows.result())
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
            let budget = self.footers.remote.options.with_value(|options| options.budget);
            let request = ask::Compare { names: [first, second], budget };
            let result = self.footers.ask_with(request, vec![a.take(), b.take()].into()).await?;
            Some(result.inspect(|_| self.compare_rows(self.window.get_untracked())))
        });
    }

    /// Compares these rows.
    pub fn compare_rows(self, window: RowWindow) {
        self.window.set(window);
        self.rows.request(ask::CompareRows(window));
    }

    /// Removes both files and all results.
    pub fn clear(self) {
        self.sides.iter().for_each(|side| side.set(None));
        self.footers.reset();
        self.rows.reset();
        self.footers.remote.shut_down();
    }
}
