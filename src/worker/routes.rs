//! Which code answers which request. All that a first preview does not need is downloaded when it is first asked for.
//!
//! `parquet-inspector-assets` cuts the worker at each `wasm_split` function. What only that reaches is a file of its own.

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use gloo_timers::callback::Interval;
use js_sys::Date;
use serde_bytes::ByteBuf;
use wasm_split_helpers::{SplitLoaderError, wasm_split};

use super::activity::{is_past, notify_read};
use super::{pack, unpack};
use crate::engine::{
    Errand, FindMatches, FirstLook, FirstRows, ReadFields, Respond, Result, SecondLook, Session, Source, Task,
    WriteRows,
};
use crate::model::{
    Ask, ColumnsExport, ExportRequest, InspectError, PreviewRequest, Query, ReportOptions, Role, Spelling, ask,
};

pub const OTHER_BUILD: &str = "the page and the worker are from different builds";
/// During a download, the page's watchdog hears from the worker this often, until the download has surely stalled.
const LOADING_NOTICE_MS: u32 = 200;
const LONGEST_DOWNLOAD_MS: f64 = 60_000.0;

type Sources = Vec<Box<dyn Source>>;
pub type Answer =
    for<'a> fn(&'a Session, &[u8], Spelling, Sources, &'a dyn Task) -> LocalBoxFuture<'a, Result<ByteBuf>>;
type Loaded = Result<&'static [Answer], SplitLoaderError>;

/// Requests whose code is downloaded together.
struct Part {
    requests: &'static [(&'static str, Role)],
    /// Gives their answers, in the same order.
    load: fn() -> LocalBoxFuture<'static, Loaded>,
}

const fn answer<R: Respond>() -> Answer {
    |session, request, spelling, sources, task| {
        let request: R = unpack(request).expect(OTHER_BUILD);
        Box::pin(async move { Ok(pack(&session.ask_spelled(request, spelling, sources, task).await?)) })
    }
}

macro_rules! part {
    (@with $load:expr, $($request:ty),+) => {
        Part { requests: &[$((<$request>::NAME, <$request>::ROLE)),+], load: || $load.boxed_local() }
    };
    (at once: $($request:ty),+ $(,)?) => {
        part!(@with async { Ok(const { &[$(answer::<$request>()),+] } as &[Answer]) }, $($request),+)
    };
    ($name:ident: $($request:ty),+ $(,)?) => {{
        #[wasm_split($name, fallible)]
        fn $name() -> Loaded {
            Ok(const { &[$(answer::<$request>()),+] })
        }
        part!(@with $name(), $($request),+)
    }};
}

/// Few, since what any two of them share is one more file.
static PARTS: [Part; 4] = [
    part!(at once: ask::Open, ask::Allow, ask::PlainPreview, ask::WholeValue),
    part!(analysis:
        PreviewRequest, ask::CheckConditions, ask::CountMatches, ask::CountFurther, ask::Positions,
        Errand<FindMatches>, Errand<FirstRows>, Errand<ReadFields>,
        ExportRequest, ColumnsExport, Errand<WriteRows>,
        Query, ReportOptions, ask::GroupRows, ask::Columns, ask::Chunks, ask::Pages, ask::Layout, ask::FooterNodes,
        ask::Skipping, ask::Readers, ask::Verify, ask::Findings,
        ask::ProfileOf, Errand<FirstLook>, Errand<SecondLook>,
    ),
    part!(tables:
        ask::OpenTable, ask::TableSchema, ask::HomeOf, ask::Versions,
        ask::OpenDataset, ask::AddParts, ask::AddFailedPart, ask::DatasetView,
        ask::Compare, ask::SuggestKey, ask::WhyLarger, ask::OpenDifferences,
    ),
    part!(seldom: ask::TrySizes, ask::OpenWithKeys, ask::Recover),
];

/// One type of request.
#[derive(Clone, Copy)]
pub struct Route {
    pub name: &'static str,
    pub role: Role,
    part: &'static Part,
    position: usize,
}

impl Route {
    pub fn of(name: &str, request: &[u8]) -> Option<Self> {
        let is_plain = name == PreviewRequest::NAME && unpack::<PreviewRequest>(request)?.listing.is_whole_file();
        let name = if is_plain { ask::PlainPreview::NAME } else { name };
        PARTS.iter().find_map(|part| {
            let position = part.requests.iter().position(|(known, _)| *known == name)?;
            let (name, role) = part.requests[position];
            Some(Self { name, role, part, position })
        })
    }

    /// After a failure, the next call tries again.
    pub async fn load(self) -> Result<Answer> {
        let start = Date::now();
        let _signs_of_life = Interval::new(LOADING_NOTICE_MS, move || {
            if !is_past(start, LONGEST_DOWNLOAD_MS) {
                notify_read();
            }
        });
        let answers = (self.part.load)().await.map_err(|_| InspectError::WorkerLoad(super::helpers::loader_path()))?;
        Ok(answers[self.position])
    }
}
