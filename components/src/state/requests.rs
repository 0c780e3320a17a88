//! What a host can ask of an [`Inspector`] as data: answers, exports and the report.

use std::ops::Range;
use std::sync::Arc;

use leptos::prelude::*;
use parquet_inspector::model::{ExportFormat, ExportRequest, InspectError, Query, Reply, ReportOptions, Request, View};
use web_sys::Blob;

use super::{Inspector, Job, JobState, Remote};

fn cancelled<T>() -> Result<T, InspectError> {
    Err(InspectError::Invalid("the request was cancelled".to_owned()))
}

/// Ends a worker, however its work ends.
struct Hired(Remote);

impl Drop for Hired {
    fn drop(&mut self) {
        self.0.shut_down();
    }
}

impl Inspector {
    async fn ask(self, request: Request) -> Result<(Reply, Option<Blob>), InspectError> {
        let outcome = async { self.remote.client()?.ask(request, Vec::new(), |_| ()).await };
        self.remote.attend(outcome).await.unwrap_or_else(cancelled)
    }

    async fn ask_for_blob(self, request: Request) -> Result<Blob, InspectError> {
        self.ask(request).await?.1.ok_or_else(|| InspectError::Unavailable("the worker sent no file".to_owned()))
    }

    /// Asks the engine a question, for markup of your own. [`Self::cancel`] stops it, as does dropping the future.
    pub async fn query(self, query: Query) -> Result<Arc<View>, InspectError> {
        let reply = if query == Query::SizeTrial && self.source().with_untracked(Option::is_some) {
            let owner = Owner::new();
            let job = owner.with(|| Job::new(self.remote.for_trials()));
            self.try_sizes(job).await.unwrap_or_else(cancelled)?
        } else {
            self.ask(Request::View(query.clone())).await?.0
        };
        if query == Query::Verify {
            self.renew_findings();
        }
        Ok(if let Reply::View(view) = reply { view } else { Arc::default() })
    }

    /// Runs the size trial in the job's worker, which is ended afterwards.
    pub(crate) async fn try_sizes(self, job: Job) -> Option<Result<Reply, InspectError>> {
        let _worker = Hired(job.remote);
        let (request, blobs) = self.source().get_untracked()?.open_request(self.first_budget());
        let steps = async {
            if let failed @ Err(_) = job.reply(request, blobs).await? {
                return Some(failed);
            }
            _ = job.reply(Request::Allow(self.budget().get_untracked()), Vec::new()).await?;
            job.reply(Request::View(Query::SizeTrial), Vec::new()).await
        };
        self.remote.attend(steps).await
    }

    pub(crate) fn report_request(self, omit_values: bool) -> Request {
        let has_preview = self.previewing.state.with_untracked(|state| matches!(state, JobState::Done(_)));
        Request::Report(ReportOptions { preview: has_preview.then(|| self.preview_request()), omit_values })
    }

    /// The JSON report, with the present preview if there is one. `omit_values` leaves out rows, bounds and
    /// metadata values.
    pub async fn report(self, omit_values: bool) -> Result<Blob, InspectError> {
        self.ask_for_blob(self.report_request(omit_values)).await
    }

    /// Any rows of the selected columns, apart from unsupported ones. It gives the whole file or an error, never a part.
    pub async fn export(self, rows: Range<u64>, format: ExportFormat) -> Result<Blob, InspectError> {
        let mut fields = self.selection().get_untracked();
        if let Some(summary) = self.summary().get_untracked() {
            fields.retain(|field| summary.is_supported(*field));
        }
        self.ask_for_blob(Request::Export(ExportRequest { fields, rows, format })).await
    }
}
