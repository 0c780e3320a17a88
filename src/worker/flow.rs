//! Streams that stay open from one read to the next.
//!
//! The browser takes twice as long for the first MiB of a stream as for later ones. It also fills an open stream
//! while the engine is busy with the last bytes.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use gloo_timers::callback::Timeout;
use js_sys::Date;

use super::activity::{Activity, is_past};
use super::blob_stream::BlobStream;
use crate::engine::Course;

const MOST_FLOWS: usize = 4;
/// The browser checks that a file is unchanged only as it starts on a slice, so no stream may linger.
const IDLE_MS: u32 = 250;

pub struct Flow {
    stream: BlobStream,
    course: Course,
    last_used: f64,
}

impl Flow {
    /// `None` if the stream fails or ends first.
    pub async fn read(&mut self, range: &Range<u64>, activity: Activity) -> Option<Bytes> {
        let (repeated, skipped) = self.course.way_to(range)?;
        let len = (range.end - range.start) as usize;
        let mut bytes = Vec::with_capacity(len);
        bytes.extend_from_slice(&repeated);
        self.stream.skip(skipped as usize, activity).await?;
        self.stream.append(len - repeated.len(), &mut bytes, activity).await?;
        let bytes = Bytes::from(bytes);
        self.course.pass(range.start, bytes.clone());
        Some(bytes)
    }
}

/// Those of one file that are not being read. A read that is cancelled takes its flow along.
#[derive(Default)]
pub struct Flows {
    /// The latest come last.
    idle: Rc<RefCell<VecDeque<Flow>>>,
    expiry: RefCell<Option<Timeout>>,
}

impl Flows {
    fn position_of(&self, range: &Range<u64>) -> Option<usize> {
        // The timer is put off by the use of any of them.
        self.idle.borrow_mut().retain(|flow| !is_past(flow.last_used, IDLE_MS.into()));
        self.idle.borrow().iter().position(|flow| flow.course.way_to(range).is_some())
    }

    pub fn reaches(&self, range: &Range<u64>) -> bool {
        self.position_of(range).is_some()
    }

    pub fn take(&self, range: &Range<u64>) -> Option<Flow> {
        let position = self.position_of(range)?;
        self.idle.borrow_mut().remove(position)
    }

    /// `stream` has the bytes of `ranges`, end to end.
    pub fn add(&self, stream: BlobStream, ranges: &[Range<u64>]) {
        self.keep(Flow { stream, course: Course::new(ranges), last_used: 0.0 });
    }

    pub fn keep(&self, flow: Flow) {
        if flow.course.is_spent() {
            return;
        }
        let mut idle = self.idle.borrow_mut();
        if idle.len() == MOST_FLOWS {
            idle.pop_front();
        }
        idle.push_back(Flow { last_used: Date::now(), ..flow });
        let expiring = self.idle.clone();
        self.expiry.replace(Some(Timeout::new(IDLE_MS, move || drop(expiring.take()))));
    }
}
