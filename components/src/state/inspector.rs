use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{FieldId, Finding, MAX_BUDGET, Place, Recovery, RowWindow, Spelling, Summary, ask};

use super::listing::ListingState;
use super::parts::LeftTable;
use super::preview::PreviewJobs;
use super::profiles::ProfileState;
use super::{FileSource, Job, KeyProvider, Options, Phase, PreviewState, Remote, Run};

/// Work that follows a preview waits this long, so that the rows are sent and painted first.
pub(super) const PAINTING_MS: u32 = 50;

/// The state of one inspected file. It is `Copy`, and several panels can share it.
///
/// It lives as long as the component that made it, and takes its worker along when it goes.
/// Its signals are read-only, so that no change can leave an outdated preview behind.
///
/// ```no_run
/// use leptos::prelude::*;
/// use leptos_parquet_inspector::{Inspector, Options, PreviewState};
///
/// #[component]
/// fn FirstRows() -> impl IntoView {
///     let inspector = Inspector::new(Options::default());
///     let json = move || match inspector.preview_state().get() {
///         PreviewState::Ready(preview) => preview.table.to_json(),
///         _ => String::new(),
///     };
///     view! {
///         <button on:click=move |_| inspector.open_sample()>"Open"</button>
///         <pre>{json}</pre>
///     }
/// }
/// ```
#[derive(Clone, Copy)]
pub struct Inspector {
    /// It spells values as the panels show them.
    pub(crate) remote: Remote,
    /// The same worker, for what the host asks.
    pub(super) host_remote: Remote,
    shows_stored_values: RwSignal<bool>,
    answer_spelling: RwSignal<Option<Spelling>>,
    pub(super) source: RwSignal<Option<FileSource>>,
    pub(super) key_provider: StoredValue<Option<KeyProvider>>,
    pub(crate) recovering: Job<Recovery>,
    pub(crate) opening: Job<Summary>,
    /// The table that the file was reached from.
    pub(super) left_table: RwSignal<Option<LeftTable>>,
    pub(crate) previews: PreviewJobs,
    pub(crate) listing: ListingState,
    pub(crate) profiles: ProfileState,
    pub(crate) finding: Job<Vec<Finding>>,
    summary: Memo<Option<Arc<Summary>>>,
    pub(super) selection: RwSignal<Vec<FieldId>>,
    window: RwSignal<RowWindow>,
    /// The window that was last set on purpose, which the next file starts with.
    pub(super) lasting_window: StoredValue<RowWindow>,
    pub(super) budget: RwSignal<u64>,
    pub(super) place: RwSignal<Option<Place>>,
    /// Whether the selection was made by the user or the host, and is not just the file's first columns.
    pub(crate) has_picked: RwSignal<bool>,
    /// The column that a link led to, until the grid has shown it.
    pub(crate) linked_column: RwSignal<Option<FieldId>>,
}

impl Inspector {
    /// An inspector with no file. It starts no worker until one is needed.
    pub fn new(options: Options) -> Self {
        let window = RwSignal::new(options.window);
        let budget = RwSignal::new(options.budget.min(MAX_BUDGET));
        let lasting_window = StoredValue::new(options.window);
        let reader = Remote::new(options);
        let opening = Job::<Summary>::new(reader);
        let shows_stored_values = RwSignal::new(false);
        let answer_spelling = RwSignal::new(Some(Spelling::Stored));
        // Most files have one spelling only, and then all can share the same rows.
        let has_meanings = move || opening.answer().is_some_and(|summary| summary.has_meanings);
        let shown =
            Memo::new(
                move |_| if has_meanings() && !shows_stored_values.get() { Spelling::Meant } else { Spelling::Stored },
            );
        let answered = Signal::derive(move || answer_spelling.get().filter(|_| has_meanings()).unwrap_or(shown.get()));
        let remote = reader.spelled(shown.into());
        let host_remote = reader.spelled(answered);
        // Two files can have equal summaries.
        let differ = |a: Option<&Option<Arc<Summary>>>, b: Option<&Option<Arc<Summary>>>| {
            a.and_then(Option::as_ref).map(Arc::as_ptr) != b.and_then(Option::as_ref).map(Arc::as_ptr)
        };
        Self {
            remote,
            host_remote,
            shows_stored_values,
            answer_spelling,
            lasting_window,
            source: RwSignal::default(),
            key_provider: StoredValue::new(None),
            recovering: Job::new(reader),
            opening,
            left_table: RwSignal::default(),
            previews: PreviewJobs::new(host_remote),
            listing: ListingState::new(remote),
            profiles: ProfileState::new(remote),
            finding: Job::new(remote),
            summary: Memo::new_with_compare(move |_| opening.answer(), differ),
            selection: RwSignal::default(),
            window,
            budget,
            place: RwSignal::default(),
            has_picked: RwSignal::default(),
            linked_column: RwSignal::default(),
        }
    }

    /// The file that is open, or that was last tried.
    pub fn source(self) -> Signal<Option<FileSource>> {
        self.source.into()
    }

    /// What the footer says, once it has been read.
    pub fn summary(self) -> Signal<Option<Arc<Summary>>> {
        self.summary.into()
    }

    /// The columns to preview, in schema order.
    pub fn selection(self) -> Signal<Vec<FieldId>> {
        self.selection.into()
    }

    /// The rows to preview, counted among those of the [listing](Self::listing). One that was set or typed
    /// survives another file and [`Self::clear`]; one that was reached by scrolling, paging or a link does not.
    pub fn window(self) -> Signal<RowWindow> {
        self.window.into()
    }

    /// The findings, worst first. They follow the first preview.
    pub fn findings(self) -> Signal<Option<Arc<Vec<Finding>>>> {
        Signal::derive(move || self.finding.answer())
    }

    /// The payload budget for this file.
    pub fn budget(self) -> Signal<u64> {
        self.budget.into()
    }

    /// The bytes that have been read or fetched of this file.
    pub fn bytes_read(self) -> Signal<u64> {
        Signal::derive(move || self.remote.bytes_read.get() + self.profiles.bytes_read())
    }

    /// Whether anything is running that [`Self::cancel`] would stop.
    pub fn is_busy(self) -> Signal<bool> {
        Signal::derive(move || self.remote.is_busy())
    }

    /// The place last passed to [`Self::show`], for a layout to bring the right panel forward.
    pub fn place(self) -> Signal<Option<Place>> {
        self.place.into()
    }

    pub(super) fn jobs(self) -> impl Iterator<Item = Run> {
        let others = [
            *self.opening,
            *self.recovering,
            *self.finding,
            *self.listing.counting,
            *self.listing.sorting,
            *self.profiles.job,
        ];
        others.into_iter().chain(self.previews.all())
    }

    /// Stops all running work. The metadata stays.
    pub fn cancel(self) {
        self.jobs().for_each(Run::cancel);
        self.remote.cancel_all();
    }

    /// Sets the columns, and discards the preview of the old ones.
    pub fn select(self, fields: impl IntoIterator<Item = FieldId>) {
        self.has_picked.maybe_update(|has_picked| !std::mem::replace(has_picked, true));
        self.set_selection(fields);
    }

    /// Adds the column that holds a stored column to the selection.
    pub(crate) fn include(self, leaf: usize) {
        let column = self.summary.get_untracked().and_then(|summary| Some(summary.leaves.get(leaf)?.column));
        self.linked_column.set(column);
        self.set_selection(self.selection.get_untracked().into_iter().chain(column));
    }

    pub(super) fn set_selection(self, fields: impl IntoIterator<Item = FieldId>) {
        let mut fields: Vec<_> = fields.into_iter().collect();
        fields.sort_unstable();
        fields.dedup();
        if self.selection.with_untracked(|selection| *selection != fields) {
            self.relist(|_| self.selection.set(fields));
            self.previews.discard();
        }
    }

    /// Moves the row window, and discards the preview of the old one.
    pub fn set_window(self, window: RowWindow) {
        self.lasting_window.set_value(window);
        self.move_window(window);
    }

    /// As [`Self::set_window`], except that a first row which the user left as it was does not start to last.
    pub(crate) fn type_window(self, window: RowWindow) {
        let is_moved = window.first() != self.window.get_untracked().first();
        self.lasting_window
            .update_value(|lasting| *lasting = if is_moved { window } else { window.at(lasting.first()) });
        self.move_window(window);
    }

    /// Moves the window to `first`, for this file only.
    pub(crate) fn move_to(self, first: u64) {
        self.move_window(self.window.get_untracked().at(first));
    }

    /// Whether the panels show values as they are stored, and not as their writer meant them.
    pub fn shows_stored_values(self) -> Signal<bool> {
        self.shows_stored_values.into()
    }

    /// What the checkbox "Stored values" does. It also sets how conditions are read, and how profiles are spelled.
    pub fn show_stored_values(self, is_on: bool) {
        self.respell(|| self.shows_stored_values.set(is_on));
    }

    /// Sets how previews, answers and exports spell values for the host. `None` follows the panels.
    /// The default is [`Spelling::Stored`], and the report always has that.
    pub fn set_answer_spelling(self, spelling: Option<Spelling>) {
        self.respell(|| self.answer_spelling.set(spelling));
    }

    fn respell(self, change: impl FnOnce()) {
        let spellings = || [self.remote, self.host_remote].map(|remote| remote.spelling.get_untracked());
        let before = spellings();
        self.relist(|_| change());
        if spellings()[0] != before[0] {
            self.profiles.forget();
        }
        if spellings()[1] != before[1] {
            self.previews.discard();
        }
    }

    /// Whether the preview spells values as the panels show them.
    pub(crate) fn previews_as_shown(self) -> bool {
        self.host_remote.spelling.get() == self.remote.spelling.get()
    }

    pub(super) fn move_window(self, window: RowWindow) {
        if self.window.get_untracked() != window {
            self.window.set(window);
            self.previews.discard();
        }
    }

    /// Whether one file is open, and not a table.
    pub(crate) fn is_file(self) -> bool {
        self.summary.get().is_some_and(|summary| summary.is_file())
    }

    pub(super) fn seek_findings(self) {
        if untrack(|| self.finding.phase() == Phase::Idle && self.is_file()) {
            self.finding.start_repeatable(move || async move {
                TimeoutFuture::new(PAINTING_MS).await;
                self.finding.ask(ask::Findings).await
            });
        }
    }

    /// For after a read that may have met damage, which the findings then name.
    pub(crate) fn renew_findings(self) {
        let names_damage =
            |findings: Arc<Vec<Finding>>| findings.iter().any(|finding| finding.code == Finding::DAMAGED_PAGES);
        if !self.findings().get_untracked().is_some_and(names_damage) {
            self.finding.reset();
            self.seek_findings();
        }
    }

    /// Moves the window to `first` and previews it.
    pub fn preview_from(self, first: u64) {
        self.set_window(self.window.get_untracked().at(first));
        self.preview();
    }

    /// Goes to a place: the panel that shows it follows, and [`Place::Rows`] is previewed.
    /// Since that is a row of the file, it pauses the filter and drops the order.
    pub fn show(self, place: Place) {
        if let Place::RowsOf { leaf, first } = place {
            self.include(leaf);
            return self.show(Place::Rows(first));
        }
        if let Place::Rows(first) = place {
            self.pause_filter(true);
            self.set_order(None);
            self.move_to(first);
            self.refresh();
        }
        self.place.set(Some(place));
    }

    /// Lets one value or page of this file take up to `bytes`, and at most 2 GiB, and previews again.
    pub fn allow_budget(self, bytes: u64) {
        self.raise_budget(bytes);
        self.preview();
    }

    /// What the "Allow" button does. A preview that the budget has not stopped stays as it is.
    pub(crate) fn allow_most(self) {
        self.raise_budget(MAX_BUDGET);
        if untrack(|| self.listing.sorting.error().is_some()) {
            self.listing.sorting.reset();
        }
        let was_stopped = match self.preview_state().get_untracked() {
            PreviewState::Ready(preview) => preview.failures().any(|failure| failure.needed_budget().is_some()),
            PreviewState::Failed(error) => error.needed_budget().is_some(),
            _ => false,
        };
        if was_stopped {
            self.refresh();
        }
    }

    fn raise_budget(self, bytes: u64) {
        self.budget.update(|budget| *budget = bytes.min(MAX_BUDGET).max(*budget));
        self.remote.allow(self.budget.get_untracked());
        self.retry_profiles_over_budget();
    }

    pub(super) fn first_budget(self) -> u64 {
        self.remote.options.with_value(|options| options.budget.min(MAX_BUDGET))
    }

    /// The file's name without its suffix, for downloads. It says if they are incomplete or recovered.
    pub(crate) fn stem(self) -> String {
        self.source.with_untracked(|source| {
            let name = source.as_ref().and_then(|source| source.name().rsplit('/').next()).unwrap_or_default();
            let is_incomplete = self.summary.get_untracked().is_some_and(|summary| summary.incompleteness().is_some());
            let mark = match source.as_ref().and_then(FileSource::recovery) {
                Some(_) => "-recovered",
                None if is_incomplete => "-incomplete",
                None => "",
            };
            [name.strip_suffix(".parquet").unwrap_or(name), mark].concat()
        })
    }
}
