use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::ask::{self, Overview};
use parquet_inspector::model::{Block, Differences, InspectError, Origin, RowWindow, View};
use web_sys::Blob;

use super::{FileSource, Inspector, Job, Options, PreviewState, Remote, Status};
use crate::client::Ending;

/// The versions of a table that can be opened, each with its line in a menu.
pub(crate) type Versions = Vec<(i64, String)>;

/// The state of two files, folders or versions of a table being compared. It is `Copy`, and has workers of its own.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub(crate) sides: [RwSignal<Option<FileSource>>; 2],
    /// `None` until one has been chosen or suggested.
    key: RwSignal<Option<Vec<String>>>,
    pub(crate) overview: Job<Overview>,
    pub(crate) suggesting: Job<Option<String>>,
    pub(crate) growth: Job<View>,
    pub(crate) versions: Job<[Versions; 2]>,
    /// Opening it is what compares the rows.
    pub(crate) differing: Inspector,
}

impl Comparison {
    /// A comparison with no files.
    pub fn new(options: Options) -> Self {
        let remote = Remote::new(options.clone());
        Self {
            sides: Default::default(),
            key: RwSignal::default(),
            overview: Job::new(remote),
            suggesting: Job::new(remote),
            growth: Job::new(remote),
            versions: Job::new(remote),
            differing: Inspector::new(options),
        }
    }

    /// The names of the first and the second.
    pub fn names(self) -> Signal<[Option<String>; 2]> {
        Signal::derive(move || self.sides.map(|side| side.with(|side| Some(side.as_ref()?.name().to_owned()))))
    }

    /// The differences of meaning, storage and writer noise.
    pub fn differences(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        Signal::derive(move || Some(self.overview.result()?.map(|overview| Arc::new(overview.view.clone()))))
    }

    /// The causes of the difference in size.
    pub fn why_larger(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        Signal::derive(move || self.growth.result())
    }

    /// The columns that rows are matched by. A unique one is chosen unless [`Self::set_key`] comes first.
    pub fn key(self) -> Signal<Option<Vec<String>>> {
        self.key.into()
    }

    /// How many rows were added, removed and changed, once all have been compared.
    pub fn counts(self) -> Signal<Option<Differences>> {
        Signal::derive(move || self.outcome().map(|(counts, _)| counts))
    }

    pub(crate) fn outcome(self) -> Option<(Differences, View)> {
        match &self.differing.summary().get()?.origin {
            Origin::Differences(counts, view) => Some((Differences::clone(counts), view.clone())),
            _ => None,
        }
    }

    /// The rows that differ, to show, filter, sort and export as those of a file.
    pub fn differing_rows(self) -> Inspector {
        self.differing
    }

    /// The counts in words, and the window's differing rows side by side, with the cells that differ marked.
    pub fn rows(self) -> Signal<Option<Result<Arc<View>, InspectError>>> {
        Signal::derive(move || {
            let table = match (self.differing.status().get(), self.differing.preview_state().get()) {
                (Status::Failed(error), _) | (_, PreviewState::Failed(error)) => return Some(Err(error)),
                (_, PreviewState::Ready(preview)) => Some(Block::Table(preview.table.clone())),
                (_, PreviewState::Unavailable(_)) => None,
                _ => return None,
            };
            let (_, mut view) = self.outcome()?;
            view.blocks.extend(table);
            Some(Ok(Arc::new(view)))
        })
    }

    /// Which of the differing rows [`Self::rows`] has.
    pub fn window(self) -> Signal<RowWindow> {
        self.differing.window()
    }

    /// Sets the first file, and compares if there is a second.
    pub fn set_first(self, name: impl Into<String>, file: Blob) {
        self.set_side(0, FileSource::from(file).with_name(name));
    }

    /// Sets the second file, and compares if there is a first.
    pub fn set_second(self, name: impl Into<String>, file: Blob) {
        self.set_side(1, FileSource::from(file).with_name(name));
    }

    /// Compares two files or [folders](FileSource::folder). Neither may be a URL.
    pub fn set_sides(self, first: FileSource, second: FileSource) {
        self.sides[0].set(Some(first));
        self.set_side(1, second);
    }

    pub(crate) fn set_side(self, side: usize, source: FileSource) {
        self.sides[side].set(Some(source));
        self.key.set(None);
        self.start_over();
        self.versions.reset();
        self.survey();
    }

    /// The key stays.
    pub(crate) fn set_version(self, side: usize, version: i64) {
        self.sides[side].update(|source| *source = source.take().map(|source| source.at_version(version)));
        self.start_over();
        self.survey();
    }

    fn start_over(self) {
        [*self.overview, *self.suggesting, *self.growth].into_iter().for_each(|job| job.reset());
        self.differing.clear();
    }

    fn both(self) -> Option<[FileSource; 2]> {
        let [first, second] = self.sides.map(|side| side.get_untracked());
        Some([first?, second?])
    }

    fn survey(self) {
        let Some(sides) = self.both() else { return self.list_versions() };
        self.overview.start_repeatable(move || {
            let budget = self.overview.remote.options.with_value(|options| options.budget);
            let (request, attached) = FileSource::compare_request(&sides, budget);
            async move {
                let overview = self.overview.ask_with(request, attached).await?;
                if let Ok(overview) = &overview {
                    self.go_on(&overview.key_choices);
                }
                self.list_versions();
                Some(overview)
            }
        });
    }

    fn go_on(self, key_choices: &[String]) {
        self.growth.request(ask::WhyLarger);
        if let Some(key) = self.key.get_untracked().filter(|key| key.iter().all(|name| key_choices.contains(name))) {
            return self.set_key(key);
        }
        self.key.set(None);
        self.suggesting.start_repeatable(move || async move {
            let suggested = self.suggesting.ask(ask::SuggestKey).await?;
            suggested.iter().for_each(|name| self.compare_by(name.iter().cloned().collect()));
            Some(suggested)
        });
    }

    fn list_versions(self) {
        if !untrack(|| self.versions.is_done()) {
            self.versions.start(async move {
                Some(Ok([
                    self.versions_of(0).await?.unwrap_or_default(),
                    self.versions_of(1).await?.unwrap_or_default(),
                ]))
            });
        }
    }

    async fn versions_of(self, side: usize) -> Ending<Versions> {
        let Some(folder) = self.sides[side].get_untracked().filter(FileSource::is_folder) else {
            return Some(Ok(Vec::new()));
        };
        let (chosen, blobs) = folder.chosen();
        self.versions.ask_with(ask::Versions(chosen), blobs.into()).await
    }

    /// Compares all rows, matched by these columns. With none, they are matched by all their values.
    pub fn set_key(self, key: Vec<String>) {
        if !untrack(|| self.suggesting.is_done()) {
            self.suggesting.reset();
        }
        self.compare_by(key);
    }

    fn compare_by(self, key: Vec<String>) {
        self.key.set(Some(key.clone()));
        let Some(sides) = self.both() else { return };
        let compare = move || {
            let allowance = self.differing.budget().get_untracked();
            self.differing.open(FileSource::differences(sides.clone(), key.clone(), allowance));
        };
        self.differing.opening.repeat_by(compare);
        self.differing.opening.repeat();
    }

    /// Moves the window over the differing rows.
    pub fn compare_rows(self, window: RowWindow) {
        self.differing.set_window(window);
        self.differing.preview();
    }

    /// Removes both sides and all results.
    pub fn clear(self) {
        self.sides.iter().for_each(|side| side.set(None));
        self.key.set(None);
        self.start_over();
        self.versions.reset();
        self.overview.remote.shut_down();
    }
}
