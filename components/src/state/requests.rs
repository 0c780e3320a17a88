//! What a host can ask of an [`Inspector`]: typed answers, views, exports and the report.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{
    Ask, ExportFormat, ExportRequest, FieldId, InspectError, Query, Question, ReportOptions, View, ask,
};
use web_sys::Blob;

use super::inspector::Inspector;
use super::job::{Job, Run};
use super::remote::Remote;
use crate::client::{Attached, Ending};

/// Ends a worker, however its work ends.
struct Hired(Remote);

impl Drop for Hired {
    fn drop(&mut self) {
        self.0.shut_down();
    }
}

impl Inspector {
    /// Counts the work as running, so that [`Self::cancel`] can stop it.
    async fn attend<T>(self, work: impl Future<Output = Ending<T>>) -> Result<T, InspectError> {
        let cancelled = || Err(InspectError::Invalid("the request was cancelled".to_owned()));
        self.remote.attend(work).await.unwrap_or_else(cancelled)
    }

    /// Asks the engine for data, for markup of your own. [`model::ask`](crate::model::ask) lists the questions.
    /// [`Self::cancel`] stops it, as does dropping the future.
    ///
    /// ```no_run
    /// # use leptos_parquet_inspector::Inspector;
    /// use leptos_parquet_inspector::model::{InspectError, ask};
    ///
    /// async fn null_counts(inspector: Inspector) -> Result<Vec<(String, Option<u64>)>, InspectError> {
    ///     let columns = inspector.ask(ask::Columns).await?;
    ///     Ok(columns.into_iter().map(|column| (column.path, column.nulls)).collect())
    /// }
    /// ```
    pub async fn ask<Q: Question>(self, question: Q) -> Result<Q::Answer, InspectError> {
        let answer = self.attend(self.host_remote.ask(question, Attached::default(), None)).await?;
        if Q::NAME == ask::Verify::NAME {
            self.renew_findings();
        }
        Ok(answer)
    }

    /// What a panel shows, with its English headings and sentences. It is stopped as [`Self::ask`] is.
    pub async fn query(self, query: Query) -> Result<Arc<View>, InspectError> {
        let view = if query == Query::SizeTrial && self.source().with_untracked(Option::is_some) {
            let owner = Owner::new();
            let job = owner.with(|| Job::<View>::new(self.remote.another()));
            self.attend(self.try_sizes(*job)).await?
        } else {
            self.attend(self.host_remote.ask(query.clone(), Attached::default(), None)).await?
        };
        if query == Query::Verify {
            self.renew_findings();
        }
        Ok(Arc::new(view))
    }

    /// Opens the file in the job's worker, does some work there, and ends that worker.
    pub(super) async fn with_own_worker<T>(self, job: Run, work: impl Future<Output = Ending<T>>) -> Ending<T> {
        let _worker = Hired(job.remote);
        let source = self.source().get_untracked()?;
        let steps = async {
            if let Err(error) = source.open_in(job, self.first_budget()).await? {
                return Some(Err(error));
            }
            work.await
        };
        self.remote.attend(steps).await
    }

    pub(crate) async fn try_sizes(self, job: Run) -> Ending<View> {
        let trial = async {
            _ = job.ask(ask::Allow(self.budget().get_untracked())).await?;
            job.ask(ask::TrySizes).await
        };
        self.with_own_worker(job, trial).await
    }

    /// The selected fields that can be read.
    pub(super) fn supported_selection(self) -> Vec<FieldId> {
        let mut fields = self.selection().get();
        if let Some(summary) = self.summary().get() {
            fields.retain(|field| summary.is_supported(*field));
        }
        fields
    }

    pub(crate) fn report_request(self, omit_values: bool) -> ReportOptions {
        ReportOptions { preview: untrack(|| self.previews.main.is_done()).then(|| self.preview_request()), omit_values }
    }

    /// The JSON report, with the present preview if there is one. `omit_values` leaves out rows, bounds and
    /// metadata values.
    pub async fn report(self, omit_values: bool) -> Result<Blob, InspectError> {
        let (_, file) = self.attend(self.remote.ask_for_file(self.report_request(omit_values), None)).await?;
        Ok(file)
    }

    /// Any rows of the [listing](Self::listing), in the selected columns apart from unsupported ones.
    /// It gives the whole file or an error, never a part. So it fails for a table with files that cannot be read.
    pub async fn export(self, rows: Range<u64>, format: ExportFormat) -> Result<Blob, InspectError> {
        if let Some(error) = self.summary().get_untracked().and_then(|summary| summary.incompleteness()) {
            return Err(error);
        }
        let fields = untrack(|| self.supported_selection());
        let request = ExportRequest { fields, rows, listing: self.listing().get_untracked(), format };
        let (_, file) = self.attend(self.host_remote.ask_for_file(request, None)).await?;
        Ok(file)
    }
}
