//! Files without a footer. The input is a healthy file, whose length the first two bytes give, and then the cut one.
#![no_main]

use std::rc::Rc;

use bytes::Bytes;
use futures::executor::block_on;
use parquet_inspector::engine::{Collector, recover};
use parquet_inspector_fuzz::check;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| check(|| {
    let Some((length, rest)) = bytes.split_first_chunk() else { return };
    let Some((like, cut)) = rest.split_at_checked(u16::from_le_bytes(*length).into()) else { return };
    let like = (!like.is_empty()).then(|| Box::new(Bytes::copy_from_slice(like)) as _);
    if let Ok(recovery) = block_on(recover(Rc::new(Bytes::copy_from_slice(cut)), like, &Collector::default())) {
        assert!(recovery.repair.is_none_or(|repair| repair.kept_bytes <= cut.len() as u64));
    }
}));
