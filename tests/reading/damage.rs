//! Damaged files give values or named errors: no hang, no panic of ours, no allocation past the budget.

use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use fastrand::Rng;
use futures::executor::block_on;
use parquet_inspector::engine::Collector;
use parquet_inspector::model::{DEFAULT_BUDGET, Query};

use crate::allocation::peak;
use crate::common::*;
use crate::craft::{varint, zigzag};
use crate::panics::tolerate;
use crate::random::sample;

const CASES: u64 = 10_000;
const PATIENCE: Duration = Duration::from_secs(20);

fn damage(rng: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    let footer = bytes.len() - 8 - u32::from_le_bytes(*bytes[..bytes.len() - 4].last_chunk().unwrap()) as usize;
    // Most damage to the footer ends at once, so pages get more than their share.
    let at = rng.usize(..if rng.clone().bool() { footer } else { bytes.len() });
    let mut overwrite = |with: &[u8]| bytes[at..].iter_mut().zip(with).for_each(|(byte, new)| *byte = *new);
    let size = (1i64 << rng.u32(..63)) >> rng.choice([0, 32]).unwrap();
    match rng.u8(..9) {
        0 => overwrite(&zigzag(size - rng.i64(..2).rem_euclid(3))),
        1 => overwrite(&varint(size as u64)),
        2 => overwrite(&(size as u32).wrapping_sub(1).to_le_bytes()),
        3 => overwrite(&vec![rng.choice([0, 0xFF]).unwrap(); rng.usize(1..12)]),
        4 if rng.u8(..4) == 0 => bytes.truncate(at),
        4 => drop(bytes.drain(at..original.len().min(at + rng.usize(1..40)))),
        // A size in the footer grows in place, and the footer stays whole.
        5 => {
            let (at, grown) = (rng.usize(footer..bytes.len() - 8), zigzag(size));
            bytes.splice(at..=at, grown);
            let end = bytes.len() - 8;
            bytes[end..end + 4].copy_from_slice(&((end - footer) as u32).to_le_bytes());
        }
        6 => bytes[at] = rng.u8(..),
        _ => bytes[at] ^= 1 << rng.u8(..8),
    }
    bytes
}

fn read(bytes: Vec<u8>, verifies: bool) -> bool {
    let Ok(file) = try_open(bytes, DEFAULT_BUDGET) else { return false };
    let windows = [file.rows() / 2, 0].map(|first| preview(&file, first, 12));
    for table in windows.iter().map(|preview| &preview.table) {
        assert!(table.readable().all(|column| column.cells.len() == table.rows));
    }
    if verifies {
        drop(block_on(file.view(&Query::Verify, &Collector::default())));
    }
    windows.iter().any(|preview| preview.failures().next().is_some())
}

#[test]
fn ten_thousand_damaged_files_end_in_values_or_errors_within_the_budget() {
    let (sender, outcomes) = channel();
    std::thread::spawn(move || {
        let fixtures = (0..).map(|seed| sample(&mut Rng::with_seed(seed), &[14, 5]).bytes);
        let fixtures: Vec<_> = fixtures.filter(|bytes| bytes.len() < 4000).take(100).collect();
        for case in 0..CASES {
            let bytes = damage(&mut Rng::with_seed(case), &fixtures[case as usize % fixtures.len()]);
            sender.send(tolerate(|| peak(|| read(bytes, case % 7 == 0)))).ok();
        }
    });

    let mut failed_columns = 0;
    for case in 0..CASES {
        let (outcome, panics) = outcomes.recv_timeout(PATIENCE).unwrap_or_else(|error| match error {
            RecvTimeoutError::Timeout => panic!("case {case} hangs"),
            RecvTimeoutError::Disconnected => panic!("the fixtures could not be made"),
        });
        let is_ours = |panic: &String| panic.contains("src/engine/") || panic.contains("src/model/");
        let Some((has_failure, held)) = outcome.filter(|_| !panics.iter().any(is_ours)) else {
            panic!("case {case}: {panics:?}");
        };
        assert!(held <= DEFAULT_BUDGET, "case {case} held {held} bytes");
        failed_columns += u64::from(has_failure);
    }
    assert!(failed_columns > CASES / 10, "only {failed_columns} cases reached a page");
}
