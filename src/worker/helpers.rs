//! The workers that a worker starts, to share its scans of a local file among the processor's cores.
//!
//! They share no memory, and so need no cross-origin isolation. They end with it, or when they have long been idle.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::{Rc, Weak};

use bytes::Bytes;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, maybe_done};
use gloo_timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::WorkerGlobalScope;

use super::activity::{Activity, notify_read};
use super::connection::{Attached, Connection, Fate, Message};
use crate::engine::{Brought, Crew, Result, Source};
use crate::model::{Role, Spelling, ask};

const MOST_HELPERS: usize = 3;
/// Less than the page's own, so that a stuck helper does not take its worker along.
const WATCHDOG_MS: u32 = 5_000;
const IDLE_MS: u32 = 60_000;

struct Helper {
    connection: Rc<Connection>,
    /// The request that opened its file.
    opening: RefCell<Weak<Message>>,
    /// Whether it has loaded the code of its chores.
    is_ready: Rc<Cell<bool>>,
    retirement: Cell<Option<Timeout>>,
}

thread_local! {
    static HELPERS: Vec<Rc<Helper>> = (1..cores().min(MOST_HELPERS + 1)).map(|_| Rc::new(Helper::new())).collect();
}

fn scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn loader_path() -> String {
    scope().location().origin() + &scope().location().pathname()
}

fn cores() -> usize {
    scope().navigator().hardware_concurrency() as usize
}

impl Helper {
    fn new() -> Self {
        let read_before = Cell::new(0);
        let on_read = move |read: u64| Activity::Counted.note_read(read.saturating_sub(read_before.replace(read)));
        let connection = Connection::new(scope().location().href(), WATCHDOG_MS, Box::new(on_read));
        Self { connection, opening: RefCell::default(), is_ready: Rc::default(), retirement: Cell::default() }
    }

    /// Gives whether it runs, or soon will.
    fn open(&self, opening: &Rc<Message>) -> bool {
        if !self.connection.has_worker() {
            self.opening.take();
            self.is_ready.set(false);
            if self.connection.start_worker().is_err() {
                return false;
            }
        }
        if !self.opening.replace(Rc::downgrade(opening)).ptr_eq(&Rc::downgrade(opening)) {
            self.connection.replay(opening, Box::new(|opened| opened.map(drop)));
            self.warm_up();
        }
        self.put_off_retirement();
        true
    }

    /// Asks something trivial of the part that its chores are in.
    fn warm_up(&self) {
        if self.is_ready.get() {
            return;
        }
        let is_ready = self.is_ready.clone();
        let question = Message::new(&ask::CheckConditions(Vec::new()), Attached::default());
        self.connection.replay(&question, Box::new(move |answer| answer.map(|_| is_ready.set(true))));
    }

    fn put_off_retirement(&self) {
        let connection = self.connection.clone();
        self.retirement.set(Some(Timeout::new(IDLE_MS, move || connection.shut_down())));
    }
}

/// A source, and the request that opens it in a helper.
pub struct WithHelpers {
    pub source: Box<dyn Source>,
    pub opening: Rc<Message>,
}

impl Source for WithHelpers {
    fn size(&self) -> u64 {
        self.source.size()
    }

    fn read<'a>(&'a self, ranges: &'a [Range<u64>]) -> LocalBoxFuture<'a, Result<Vec<Bytes>>> {
        self.source.read(ranges)
    }

    fn expect(&self, ranges: &[Range<u64>]) {
        self.source.expect(ranges);
    }

    fn range_cost(&self) -> u64 {
        self.source.range_cost()
    }

    fn pulse(&self) -> LocalBoxFuture<'_, ()> {
        self.source.pulse()
    }

    fn crew(&self) -> Option<&dyn Crew> {
        Some(self)
    }
}

impl Crew for WithHelpers {
    fn muster(&self, is_long: bool) -> usize {
        let is_ready = |helper: &Rc<Helper>| helper.open(&self.opening) && (is_long || helper.is_ready.get());
        let readiness: Vec<_> = HELPERS.with(|helpers| helpers.iter().map(is_ready).collect());
        readiness.into_iter().take_while(|is_ready| *is_ready).count()
    }

    fn send(
        &self,
        helper: usize,
        name: &'static str,
        request: Vec<u8>,
        spelling: Spelling,
    ) -> LocalBoxFuture<'static, Option<Brought>> {
        let helper = HELPERS.with(|helpers| helpers[helper].clone());
        let message = Message::packed(name, Role::Asks, request.into(), Attached { spelling, ..Attached::default() });
        let mut errand = Box::pin(maybe_done(async move {
            let busy = helper.clone();
            let on_progress = move |_| {
                busy.put_off_retirement();
                notify_read();
            };
            let Fate::Answered(Ok(answer), output) = helper.connection.send(&message, Rc::new(on_progress)).await?
            else {
                return None;
            };
            Some(Brought { answer: answer.into_vec(), output: output.map(|blob| Box::new(blob) as _) })
        }));
        // The first poll posts it.
        errand.as_mut().now_or_never();
        Box::pin(async move {
            errand.as_mut().await;
            errand.as_mut().take_output()?
        })
    }
}
