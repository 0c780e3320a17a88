//! Which rows the window counts among: conditions, the search, a check for duplicates, and the order.

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{Condition, Filter, Listing, MatchCount, Progress, Search, SortOrder, ask};

use super::{Inspector, Job, Phase, Remote};
use crate::client::Ending;

#[derive(Clone, Copy)]
pub struct ListingState {
    conditions: RwSignal<Vec<Condition>>,
    search: RwSignal<String>,
    duplicates: RwSignal<Vec<usize>>,
    is_paused: RwSignal<bool>,
    order: RwSignal<Option<SortOrder>>,
    count: RwSignal<Option<MatchCount>>,
    pub counting: Job<()>,
    /// Done once the worker knows the start of the order.
    pub sorting: Job<()>,
}

impl ListingState {
    pub fn new(remote: Remote) -> Self {
        Self {
            conditions: RwSignal::default(),
            search: RwSignal::default(),
            duplicates: RwSignal::default(),
            is_paused: RwSignal::default(),
            order: RwSignal::default(),
            count: RwSignal::default(),
            counting: Job::new(remote),
            sorting: Job::new(remote),
        }
    }

    pub fn clear(self) {
        self.conditions.set(Vec::new());
        self.search.set(String::new());
        self.duplicates.set(Vec::new());
        self.is_paused.set(false);
        self.order.set(None);
    }
}

/// Each change of the listing discards the preview and moves the window to its start. Another file drops them all.
///
/// ```no_run
/// # use leptos::prelude::*;
/// # use leptos_parquet_inspector::Inspector;
/// use leptos_parquet_inspector::model::{Condition, Operator, SortOrder};
///
/// fn show_largest_refunds(inspector: Inspector) -> Option<()> {
///     let summary = inspector.summary().get_untracked()?;
///     let values = vec!["refunded".to_owned()];
///     inspector.set_conditions([Condition { leaf: summary.find_leaf("status")?, operator: Operator::Equal, values }]);
///     inspector.set_order(Some(SortOrder { leaf: summary.find_leaf("total")?, is_descending: true }));
///     inspector.preview();
///     Some(())
/// }
/// ```
impl Inspector {
    /// The conditions that rows must all meet.
    pub fn conditions(self) -> Signal<Vec<Condition>> {
        self.listing.conditions.into()
    }

    /// The text that rows must hold in a selected column, in any case.
    pub fn search(self) -> Signal<String> {
        self.listing.search.into()
    }

    /// The stored columns whose values, together, must recur in another row.
    pub fn duplicates(self) -> Signal<Vec<usize>> {
        self.listing.duplicates.into()
    }

    /// Whether those three are set aside for now.
    pub fn is_filter_paused(self) -> Signal<bool> {
        self.listing.is_paused.into()
    }

    /// The order of the rows, if it is not the file's.
    pub fn order(self) -> Signal<Option<SortOrder>> {
        self.listing.order.into()
    }

    /// The filter and the order that are in force.
    pub fn listing(self) -> Signal<Listing> {
        Signal::derive(move || Listing { filter: self.filter(), order: self.listing.order.get() })
    }

    pub(crate) fn filter(self) -> Filter {
        let mut filter = Filter::default();
        if !self.listing.is_paused.get() {
            let text = Some(self.listing.search.get()).filter(|text| !text.is_empty());
            filter.conditions = self.listing.conditions.get();
            filter.search = text.map(|text| Search { text, fields: self.supported_selection() });
            filter.duplicates = self.listing.duplicates.get();
        }
        // Without anything to read, another spelling must not count as another listing.
        if !filter.is_empty() || self.listing.order.get().is_some() {
            filter.spelling = self.remote.spelling.get();
        }
        filter
    }

    /// How many rows meet the filter, as far as they have been counted. `None` without a filter.
    pub fn match_count(self) -> Signal<Option<MatchCount>> {
        self.listing.count.into()
    }

    /// How many rows the listing is known to have.
    pub(crate) fn listed_rows(self) -> u64 {
        match self.filter().is_empty() {
            true => self.summary().get().map_or(0, |summary| summary.rows),
            false => self.listing.count.get().map_or(0, |count| count.matches),
        }
    }

    /// Sets the conditions. One that does not fit its column fails the next preview.
    pub fn set_conditions(self, conditions: impl IntoIterator<Item = Condition>) {
        self.refilter(|listing| listing.conditions.set(conditions.into_iter().collect()));
    }

    /// Adds a condition, unless it is there already.
    pub fn add_condition(self, condition: Condition) {
        let mut conditions = self.listing.conditions.get_untracked();
        if !conditions.contains(&condition) {
            conditions.push(condition);
        }
        self.set_conditions(conditions);
    }

    /// Sets the text to find. Empty text ends the search.
    pub fn set_search(self, text: impl Into<String>) {
        self.refilter(|listing| listing.search.set(text.into()));
    }

    /// Keeps the rows whose values in these stored columns recur. No columns end the check.
    pub fn set_duplicates(self, leaves: impl IntoIterator<Item = usize>) {
        self.refilter(|listing| listing.duplicates.set(leaves.into_iter().collect()));
    }

    /// Sets the filter aside, or takes it up again. Any change of it takes it up too.
    pub fn pause_filter(self, is_paused: bool) {
        if !is_paused || !untrack(|| self.filter().is_empty()) {
            self.relist(|listing| listing.is_paused.set(is_paused));
        }
    }

    /// Sorts the rows, or puts them back in the file's order.
    pub fn set_order(self, order: Option<SortOrder>) {
        self.relist(|listing| listing.order.set(order));
    }

    fn refilter(self, change: impl FnOnce(ListingState)) {
        self.relist(|listing| {
            listing.is_paused.set(false);
            change(listing);
        });
    }

    /// Makes a change, and drops all that it outdates.
    pub(super) fn relist(self, change: impl FnOnce(ListingState)) {
        let before = self.listing().get_untracked();
        change(self.listing);
        self.drop_outdated(&before);
    }

    fn drop_outdated(self, before: &Listing) {
        let now = self.listing().get_untracked();
        if now.filter != before.filter {
            self.listing.counting.reset();
            self.listing.count.set(None);
            self.forget_profiles_of_matches();
        }
        if now != *before {
            self.listing.sorting.reset();
            self.previews.discard();
            self.move_to(0);
        }
    }

    /// Starts the count, unless there has been one. One that was cancelled goes on only when it is repeated.
    pub(super) fn count_matches(self) {
        let counting = self.listing.counting;
        if untrack(|| !self.filter().is_empty() && counting.phase() == Phase::Idle) {
            counting.start(self.count(untrack(|| self.filter())));
            counting.repeat_by(move || {
                counting.reset();
                self.refresh();
            });
        }
    }

    async fn count(self, filter: Filter) -> Ending<()> {
        let counting = self.listing.counting;
        loop {
            let count = match counting.ask(ask::CountFurther(filter.clone())).await? {
                Ok(count) => count,
                Err(error) => return Some(Err(error)),
            };
            self.listing.count.set(Some(count));
            counting.progress.set(Progress { done: count.searched, total: count.total });
            self.fill_preview();
            if count.is_final() {
                return Some(Ok(()));
            }
            self.let_first_matches_pass(count).await;
        }
    }

    /// The rows of the first matches take several reads, and each would wait for a step of the count.
    async fn let_first_matches_pass(self, count: MatchCount) {
        const GLANCE_MS: u32 = 10;
        let can_be_read = || self.order().get().is_none() && count.matches > self.window().get().first();
        while untrack(|| self.previews.main.is_running() && can_be_read()) {
            TimeoutFuture::new(GLANCE_MS).await;
        }
    }

    /// Stops the count, and the work that waits for it.
    pub(crate) fn cancel_count(self) {
        [*self.listing.counting, *self.listing.sorting, *self.previews.main].into_iter().for_each(|job| job.cancel());
    }
}
