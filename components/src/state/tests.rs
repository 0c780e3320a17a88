//! The state handle against a worker that the test plays, so that each reply comes when the test says.

use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use gloo_timers::future::TimeoutFuture;
use gloo_worker::Codec;
use js_sys::{Array, Function, Reflect};
use leptos::prelude::*;
use parquet_inspector::model::*;
use parquet_inspector::worker::{Command, Connection, Envelope, Event, Notice, ObjectCodec, pack, unpack};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};
use web_sys::{Blob, File};

use crate::{Inspector, KeyProvider, Options, PreviewState, Status};

wasm_bindgen_test_configure!(run_in_browser);

const FAKE_WORKER: &str = "
    const real = Worker, made = []
    globalThis.Worker = class extends EventTarget {
        sent = []
        constructor() { super(); made.push(this) }
        postMessage(message) { this.sent.push(message) }
        terminate() { this.isEnded = true }
        deliver(data) { this.onmessage({ data }) }
    }
    return [made, () => { globalThis.Worker = real }]";

/// gloo's own wrapping of an envelope.
#[derive(Serialize, Deserialize)]
enum Wire {
    WorkerLoaded,
    ProcessInput(usize, Envelope),
    ProcessOutput(usize, Envelope),
}

struct Stage {
    inspector: Inspector,
    owner: Owner,
    workers: Array,
    restore: Function,
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.restore.call0(&JsValue::NULL).unwrap();
    }
}

fn property(of: &JsValue, name: &str) -> JsValue {
    Reflect::get(of, &name.into()).unwrap()
}

fn summary(rows: u64) -> Summary {
    let field = |index: usize| Field {
        name: format!("c{index}"),
        type_label: "INT32".into(),
        meant_label: None,
        depth: 0,
        leaves: index..index + 1,
        unsupported: (index == 1).then(|| "LZO".into()),
    };
    Summary {
        name: "f".into(),
        size: 1,
        rows,
        row_groups: 1,
        created_by: None,
        codecs: vec![],
        fields: (0..40).map(field).collect(),
        leaves: vec![],
        has_meanings: false,
        encryption: None,
        origin: parquet_inspector::model::Origin::File,
        problems: vec![],
    }
}

fn rows_from(first: u64) -> Preview {
    Preview { table: Arc::new(Table { first_row: Some(first), ..Table::default() }), ..Preview::default() }
}

impl Stage {
    /// An inspector whose file of 1,000 rows is open, and whose first preview is under way.
    async fn opened(watchdog: Duration) -> Self {
        _ = any_spawner::Executor::init_wasm_bindgen();
        let owner = Owner::new();
        let fake = Array::from(&Function::new_no_args(FAKE_WORKER).call0(&JsValue::NULL).unwrap());
        let inspector = owner.with(|| Inspector::new(Options { watchdog, ..Options::default() }));
        let stage = Self { inspector, owner, workers: fake.get(0).into(), restore: fake.get(1).into() };
        assert_eq!(stage.workers.length(), 0);
        inspector.open(vec![1, 2, 3]);
        stage.deliver(Wire::WorkerLoaded).await;
        stage.reply::<ask::Open>(summary(1000)).await;
        stage
    }

    async fn deliver(&self, message: Wire) {
        TimeoutFuture::new(0).await;
        let worker = self.workers.at(-1);
        Function::from(property(&worker, "deliver")).call1(&worker, &ObjectCodec::encode(message)).unwrap();
        TimeoutFuture::new(0).await;
    }

    fn received(&self) -> Vec<(usize, Envelope)> {
        let inputs = Array::from(&property(&self.workers.at(-1), "sent"))
            .into_iter()
            .filter(|message| message.is_object() && !property(message, "ProcessInput").is_undefined());
        inputs
            .filter_map(|message| {
                if let Wire::ProcessInput(handler, envelope) = ObjectCodec::decode(message) {
                    Some((handler, envelope))
                } else {
                    None
                }
            })
            .collect()
    }

    /// The latest request of this type, and its id.
    fn last<R: Ask>(&self) -> (u32, R) {
        let run = |(_, envelope): &(usize, Envelope)| match envelope.message()? {
            Command::Run { name, request, .. } if name == R::NAME => Some((envelope.id, unpack(&request)?)),
            _ => None,
        };
        self.received().iter().rev().find_map(run).unwrap()
    }

    async fn reply<R: Ask>(&self, answer: R::Answer) {
        self.end::<R>(Ok(answer)).await;
    }

    async fn end<R: Ask>(&self, outcome: Result<R::Answer, InspectError>) {
        let envelope = Envelope::new(self.last::<R>().0, &Event::Done(outcome.map(|answer| pack(&answer))), &[]);
        self.deliver(Wire::ProcessOutput(self.received()[0].0, envelope)).await;
    }

    /// The worker panics in a job, and the next one is loaded.
    async fn panic(&self, job: u32, field: Option<FieldId>) {
        let init = web_sys::MessageEventInit::new();
        init.set_data(&ObjectCodec::encode(Notice::Panic { text: "on purpose".into(), job: Some(job), field }));
        let event = web_sys::MessageEvent::new_with_event_init_dict("message", &init).unwrap();
        self.workers.at(-1).unchecked_into::<web_sys::EventTarget>().dispatch_event(&event).unwrap();
        self.deliver(Wire::WorkerLoaded).await;
    }

    fn preview(&self) -> PreviewState {
        self.inspector.preview_state().get_untracked()
    }

    fn has_ended_worker(&self) -> bool {
        property(&self.workers.at(-1), "isEnded").is_truthy()
    }
}

const PATIENT: Duration = Duration::from_secs(60);

#[wasm_bindgen_test]
async fn opening_previews_the_first_32_columns() {
    let stage = Stage::opened(PATIENT).await;

    let expected = PreviewRequest::new((0..32).map(FieldId), RowWindow::default());
    assert_eq!(stage.last::<PreviewRequest>().1, PreviewRequest { takes_first_matches: true, ..expected });
    assert_eq!(stage.preview(), PreviewState::Decoding);
}

#[wasm_bindgen_test]
async fn each_change_discards_the_preview_and_its_late_reply() {
    let changes: [fn(Inspector); 3] = [
        |inspector| inspector.set_window(RowWindow::default().at(7)),
        |inspector| inspector.select([FieldId(0)]),
        |inspector| inspector.open(vec![9]),
    ];
    for change in changes {
        let stage = Stage::opened(PATIENT).await;
        let (outdated, _) = stage.last::<PreviewRequest>();

        change(stage.inspector);
        stage.reply::<PreviewRequest>(rows_from(0)).await;

        assert_eq!(stage.preview(), PreviewState::Idle);
        assert!(
            stage
                .received()
                .iter()
                .any(|(_, envelope)| envelope.id == outdated && envelope.message() == Some(Command::Cancel))
        );
    }
}

#[wasm_bindgen_test]
async fn cancel_keeps_the_metadata_and_clear_keeps_the_window() {
    let stage = Stage::opened(PATIENT).await;
    let inspector = stage.inspector;
    let window = RowWindow::new(2000, 5).unwrap();

    inspector.cancel();
    assert_eq!(stage.preview(), PreviewState::Cancelled);
    assert_eq!(inspector.summary().get_untracked(), Some(summary(1000).into()));
    inspector.set_window(window);
    assert!(matches!(stage.preview(), PreviewState::Unavailable(why) if why.contains("beyond the file")));

    inspector.clear();
    assert_eq!((inspector.status().get_untracked(), inspector.window().get_untracked()), (Status::Empty, window));
    assert!(stage.has_ended_worker());
}

#[wasm_bindgen_test]
async fn after_a_timeout_a_new_worker_reopens_the_file() {
    let stage = Stage::opened(Duration::from_millis(500)).await;
    TimeoutFuture::new(520).await;
    assert_eq!(stage.preview(), PreviewState::Failed(InspectError::Timeout(500)));
    assert!(stage.has_ended_worker());

    stage.inspector.preview_from(3);
    stage.deliver(Wire::WorkerLoaded).await;
    stage.reply::<PreviewRequest>(rows_from(3)).await;

    let (_, reopening) = &stage.received()[0];
    assert!(matches!(reopening.message(), Some(Command::Run { name, .. }) if name == ask::Open::NAME));
    assert_eq!(reopening.blobs()[0].size(), 3.0);
    assert!(matches!(stage.preview(), PreviewState::Ready(preview) if preview.first_row() == 3));
}

#[wasm_bindgen_test]
async fn the_worker_ends_with_its_owner() {
    let stage = Stage::opened(PATIENT).await;

    stage.owner.cleanup();
    TimeoutFuture::new(100).await;

    assert!(stage.has_ended_worker());
    assert_eq!(stage.workers.length(), 1);
}

#[wasm_bindgen_test]
fn the_codec_carries_a_file_and_64_bit_positions() {
    let file: Blob = File::new_with_str_sequence(&Array::of1(&"PAR1".into()), "a").unwrap().into();
    let command = Command::Run {
        name: "Layout".into(),
        request: pack(&ask::Layout((1 << 53) + 1..u64::MAX)),
        spelling: Spelling::Meant,
        url: None,
    };

    let sent = ObjectCodec::encode(Envelope::new(7, &command, &[file]));
    let cloned = Function::from(property(&js_sys::global(), "structuredClone")).call1(&JsValue::NULL, &sent).unwrap();
    let received: Envelope = ObjectCodec::decode(cloned);

    assert_eq!((received.id, received.message()), (7, Some(command)));
    assert_eq!(received.blobs()[0].dyn_ref::<File>().map(File::name).as_deref(), Some("a"));
}

#[wasm_bindgen_test]
async fn a_hosts_requests_count_as_busy_and_can_be_cancelled() {
    let requests: [fn(Inspector) -> LocalBoxFuture<'static, bool>; 4] = [
        |inspector| inspector.query(Query::Verify).map(|view| view.is_ok()).boxed_local(),
        |inspector| inspector.query(Query::SizeTrial).map(|view| view.is_ok()).boxed_local(),
        |inspector| inspector.export(0..9, ExportFormat::Json).map(|blob| blob.is_ok()).boxed_local(),
        |inspector| inspector.report(false).map(|blob| blob.is_ok()).boxed_local(),
    ];
    for request in requests {
        let stage = Stage::opened(PATIENT).await;
        let is_busy = || stage.inspector.is_busy().get_untracked();
        stage.inspector.cancel();
        TimeoutFuture::new(0).await;
        let mut running = request(stage.inspector);
        assert!(!is_busy() && (&mut running).now_or_never().is_none() && is_busy());

        stage.inspector.cancel();

        assert!(!running.await && !is_busy());
    }
}

#[wasm_bindgen_test]
async fn a_crash_marks_its_column_and_other_jobs_are_run_again() {
    let stage = Stage::opened(PATIENT).await;
    let mut rows = stage.inspector.ask(ask::GroupRows(0)).boxed_local();
    assert!((&mut rows).now_or_never().is_none());

    stage.panic(stage.last::<PreviewRequest>().0, Some(FieldId(3))).await;
    assert!((&mut rows).now_or_never().is_none());
    stage.reply::<ask::GroupRows>(0..1000).await;

    assert_eq!(stage.workers.length(), 2);
    assert_eq!(stage.last::<PreviewRequest>().1.crashed, [(FieldId(3), InspectError::Crashed("on purpose".into()))]);
    assert_eq!(rows.await, Ok(0..1000));
}

#[wasm_bindgen_test]
async fn export_and_report_give_the_file_that_the_worker_wrote() {
    let stage = Stage::opened(PATIENT).await;
    stage.reply::<PreviewRequest>(rows_from(0)).await;
    stage.inspector.select([FieldId(0), FieldId(1), FieldId(2)]);
    let mut both =
        futures::future::join(stage.inspector.export(5..9, ExportFormat::Json), stage.inspector.report(true))
            .boxed_local();
    assert!((&mut both).now_or_never().is_none());
    let (export_id, export) = stage.last::<ExportRequest>();
    let (report_id, report) = stage.last::<ReportOptions>();

    // The later request is answered first.
    for (id, text) in [(report_id, "report"), (export_id, "rows")] {
        let envelope =
            Envelope::new(id, &Event::Done(Ok(pack(&Written::default()))), &[gloo_file::Blob::new(text).into()]);
        stage.deliver(Wire::ProcessOutput(stage.received()[0].0, envelope)).await;
    }

    let (rows, json) = both.await;
    assert_eq!((rows.unwrap().size(), json.unwrap().size()), (4.0, 6.0));
    assert_eq!(export, ExportRequest::new(vec![FieldId(0), FieldId(2)], 5..9, ExportFormat::Json));
    assert_eq!(report, ReportOptions { preview: None, omit_values: true });
}

#[wasm_bindgen_test]
async fn a_change_of_the_filter_drops_the_preview_and_the_count() {
    let stage = Stage::opened(Duration::from_secs(60)).await;
    let inspector = stage.inspector;
    inspector.set_search("a");
    inspector.preview_from(300);
    TimeoutFuture::new(0).await;
    stage.reply::<PreviewRequest>(Preview::default()).await;
    stage.reply::<ask::CountFurther>(MatchCount::default()).await;
    assert!(matches!(stage.preview(), PreviewState::Ready(_)) && inspector.match_count().get_untracked().is_some());

    inspector.add_condition(Condition::default());

    assert_eq!((stage.preview(), inspector.match_count().get_untracked()), (PreviewState::Idle, None));
    assert_eq!(inspector.window().get_untracked().first(), 0);
}

#[wasm_bindgen_test]
async fn the_host_gets_stored_values_unless_it_asks_for_others() {
    let stage = Stage::opened(Duration::from_secs(60)).await;
    let inspector = stage.inspector;
    inspector.open(vec![4]);
    TimeoutFuture::new(0).await;
    stage.reply::<ask::Open>(Summary { has_meanings: true, ..summary(10) }).await;
    let last_spelling = || {
        stage.received().iter().rev().find_map(|(_, envelope)| match envelope.message()? {
            Command::Run { name, spelling, .. } if name == PreviewRequest::NAME => Some(spelling),
            _ => None,
        })
    };
    assert_eq!(last_spelling(), Some(Spelling::Stored));

    inspector.set_answer_spelling(Some(Spelling::Meant));
    inspector.preview();
    TimeoutFuture::new(0).await;

    assert_eq!(last_spelling(), Some(Spelling::Meant));
}

#[wasm_bindgen_test]
fn a_worker_is_caught_and_the_constructor_put_back() {
    let constructor = || property(&js_sys::global(), "Worker");
    let start = |url: &str| Connection::new(url.to_owned(), 1000, Box::new(|_| ())).start_worker();
    let before = constructor();

    assert_eq!(start("data:text/javascript,"), Ok(()));
    assert!(matches!(start("http://["), Err(InspectError::WorkerLoad(_))));
    assert_eq!(constructor(), before);
}

#[wasm_bindgen_test]
async fn the_host_is_asked_once_for_each_key_and_clear_drops_it() {
    let stage = Stage::opened(PATIENT).await;
    let wanted = r#"{"columns":[],"metadata":[7],"state":"Missing"}"#;
    let flags = r#""has_encrypted_footer":true,"has_ctr_pages":false,"needs_aad_prefix":true"#;
    let encryption = serde_json::from_str(&format!(r#"{{{flags},"footer":{wanted},"columns":[]}}"#)).unwrap();
    let shut = InspectError::NeedsKeys(encryption);
    stage.inspector.provide_keys(KeyProvider::new(async |wanted: WantedKey| Some(Key::Bytes(wanted.metadata))));

    stage.inspector.open(vec![9]);
    TimeoutFuture::new(0).await;
    stage.end::<ask::Open>(Err(shut.clone())).await;
    stage.deliver(Wire::WorkerLoaded).await;
    assert_eq!(stage.last::<ask::OpenWithKeys>().1.1.footer, Some(Key::Bytes(vec![7])));

    stage.end::<ask::OpenWithKeys>(Err(shut.clone())).await;
    assert_eq!(stage.inspector.status().get_untracked(), Status::Failed(shut));
    stage.inspector.clear();
    assert!(stage.has_ended_worker());
}
