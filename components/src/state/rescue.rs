//! Recovering the rows of a file without a usable footer.

use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{Recovery, ask};

use super::{FileSource, Inspector};

impl Inspector {
    /// Walks the pages of the local file that failed to open, and opens what can be saved of it.
    /// `like` is a healthy file of the same schema, which is needed unless enough of the footer is left.
    pub fn recover(self, like: Option<FileSource>) {
        let Some(original) = self.source().get_untracked().filter(|source| source.recovery().is_none()) else { return };
        let Some(blob) = original.blob() else { return };
        let files: Vec<_> = [blob].into_iter().chain(like.and_then(|like| like.blob())).collect();
        self.recovering.start(async move {
            let recovery = match self.recovering.ask_with(ask::Recover, files.into()).await? {
                Ok(recovery) if recovery.repair.is_some() => recovery,
                other => return Some(other),
            };
            self.reopen(original.repaired(recovery)?);
            None
        });
    }

    /// What [`Self::recover`] has found. Where it has saved rows, the open [source](Self::source) is the repaired copy.
    pub fn recovery(self) -> Signal<Option<Arc<Recovery>>> {
        Signal::derive(move || self.source().get()?.recovery().or_else(|| self.recovering.answer()))
    }
}
