//! The columns' profiles, made one at a time in a worker that ends when none is wanted.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;
use parquet_inspector::model::{Filter, InspectError, Profile, ask};

use super::inspector::PAINTING_MS;
use super::{Inspector, Job, Phase, Remote};
use crate::client::Ending;

/// The profiles of a larger file wait to be asked for.
pub const MOST_PROFILED_UNASKED: u64 = 256 << 20;
/// So do those of a table of more files.
const MOST_FILES_UNASKED: u64 = 200;

/// The rows that a profile is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProfileScope {
    /// All rows.
    File,
    /// Those that meet the present filter.
    Matches,
}

/// A scope and a stored column.
type Subject = (ProfileScope, usize);

#[derive(Clone, Copy)]
pub struct ProfileState {
    known: RwSignal<BTreeMap<Subject, Result<Arc<Profile>, InspectError>>>,
    /// The most urgent first. Each stays until it is known.
    wanted: RwSignal<VecDeque<Subject>>,
    /// Whether profiles were asked for, of a file where they do not start by themselves.
    has_leave: RwSignal<bool>,
    /// Whether the user or the host has asked for any of those wanted. The grid's headers alone do not count.
    is_awaited: StoredValue<bool>,
    /// What the workers before the present one have read.
    read_earlier: RwSignal<u64>,
    pub job: Job<()>,
}

impl ProfileState {
    pub fn new(reader: Remote) -> Self {
        Self {
            known: RwSignal::default(),
            wanted: RwSignal::default(),
            has_leave: RwSignal::default(),
            is_awaited: StoredValue::default(),
            read_earlier: RwSignal::default(),
            job: Job::new(reader.another().spelled(reader.spelling)),
        }
    }

    pub fn forget(self) {
        if untrack(|| self.job.is_running()) {
            self.job.reset();
        }
        self.known.write().clear();
        self.wanted.write().clear();
        self.is_awaited.set_value(false);
    }

    pub fn clear(self) {
        self.forget();
        self.has_leave.set(false);
        self.read_earlier.set(0);
        self.job.remote.bytes_read.set(0);
    }

    pub fn hurry(self) {
        self.is_awaited.set_value(true);
    }

    pub fn bytes_read(self) -> u64 {
        self.read_earlier.get() + self.job.remote.bytes_read.get()
    }

    pub fn columns_left(self) -> usize {
        self.wanted.with(VecDeque::len)
    }

    pub fn track(self) {
        self.known.track();
    }

    pub fn get(self, scope: ProfileScope, leaf: usize) -> Option<Result<Arc<Profile>, InspectError>> {
        self.known.with(|known| known.get(&(scope, leaf)).cloned())
    }

    /// Puts those that are not known at the front of the queue.
    fn want(self, subjects: Vec<Subject>) {
        let mut seen = BTreeSet::new();
        let known = self.known.read_untracked();
        self.wanted.update(|wanted| {
            let all = subjects.into_iter().chain(wanted.drain(..));
            *wanted = all.filter(|subject| !known.contains_key(subject) && seen.insert(*subject)).collect();
        });
    }
}

impl Inspector {
    /// The profile of a stored column, once [`Self::profile_columns`] or a panel has had it made.
    pub fn profile(self, scope: ProfileScope, leaf: usize) -> Signal<Option<Result<Arc<Profile>, InspectError>>> {
        Signal::derive(move || self.profiles.get(scope, leaf))
    }

    /// Profiles these stored columns, ahead of any that wait. Those that have failed are tried again.
    pub fn profile_columns(self, scope: ProfileScope, leaves: impl IntoIterator<Item = usize>) {
        let subjects: Vec<_> = leaves.into_iter().map(|leaf| (scope, leaf)).collect();
        self.profiles.known.write().retain(|subject, profile| profile.is_ok() || !subjects.contains(subject));
        self.profiles.want(subjects);
        self.profiles.hurry();
        self.run_profiles();
    }

    /// Whether panels may have profiles made without a word from the user.
    pub(crate) fn profiles_by_itself(self) -> bool {
        let is_local = self.source().with(|source| source.as_ref().is_some_and(|source| !source.is_url()));
        let is_small = self.summary().get().is_some_and(|summary| {
            let has_few_files =
                summary.is_file() || summary.table().is_some_and(|table| table.files <= MOST_FILES_UNASKED);
            has_few_files && summary.size <= MOST_PROFILED_UNASKED
        });
        (is_local && is_small || self.profiles.has_leave.get()) && self.profiles.job.phase() != Phase::Cancelled
    }

    /// Has panels go on with their profiles, and make more as columns come into view.
    pub(crate) fn allow_profiles(self) {
        self.profiles.has_leave.set(true);
        if !untrack(|| self.profiles.job.is_running()) {
            self.profiles.job.reset();
        }
        self.run_profiles();
    }

    /// For the columns that a panel shows.
    pub(crate) fn offer_profiles(self, scope: ProfileScope, leaves: impl IntoIterator<Item = usize>) {
        if untrack(|| self.profiles_by_itself() && self.profiles.job.error().is_none()) {
            self.profiles.want(leaves.into_iter().map(|leaf| (scope, leaf)).collect());
            self.run_profiles();
        }
    }

    pub(super) fn retry_profiles_over_budget(self) {
        let was_stopped =
            |profile: &Result<_, InspectError>| profile.as_ref().is_err_and(|error| error.needed_budget().is_some());
        let stopped = self
            .profiles
            .known
            .write()
            .extract_if(.., |_, profile| was_stopped(profile))
            .map(|(subject, _)| subject)
            .collect();
        self.profiles.want(stopped);
        if untrack(|| self.profiles.job.phase()) != Phase::Cancelled {
            self.run_profiles();
        }
    }

    pub(super) fn forget_profiles_of_matches(self) {
        let ProfileState { known, wanted, job, .. } = self.profiles;
        let is_of_file = |(scope, _): &Subject| *scope == ProfileScope::File;
        let may_be_at_one = !wanted.read_untracked().iter().all(is_of_file);
        known.write().retain(|subject, _| is_of_file(subject));
        wanted.write().retain(is_of_file);
        if may_be_at_one && untrack(|| job.is_running()) {
            job.reset();
            self.run_profiles();
        }
    }

    fn run_profiles(self) {
        let job = self.profiles.job;
        if untrack(|| self.profiles.columns_left() > 0 && !job.is_running()) {
            job.start_repeatable(move || async move {
                TimeoutFuture::new(PAINTING_MS).await;
                let read = job.remote.bytes_read.try_update(std::mem::take)?;
                *self.profiles.read_earlier.write() += read;
                self.with_own_worker(*job, self.work_off_profiles()).await
            });
        }
    }

    async fn work_off_profiles(self) -> Ending<()> {
        let ProfileState { known, wanted, is_awaited, job, .. } = self.profiles;
        while let Some(subject @ (scope, leaf)) = wanted.with_untracked(|wanted| wanted.front().copied()) {
            let filter = if scope == ProfileScope::Matches { untrack(|| self.filter()) } else { Filter::default() };
            // The allowance may have grown since the worker started.
            _ = job.ask(ask::Allow(self.budget().get_untracked())).await?;
            let profile = job.ask(ask::ProfileOf { leaf, filter, is_awaited: is_awaited.get_value() }).await?;
            known.write().insert(subject, profile.map(Arc::new));
            wanted.write().retain(|other| *other != subject);
        }
        is_awaited.set_value(false);
        Some(Ok(()))
    }
}
