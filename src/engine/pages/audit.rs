//! Holds the value counts of a chunk's page headers against the footer's.
//!
//! No checksum covers a header, and one wrong count shifts every later row.

use std::ops::Range;

use super::store::PageStore;
use super::walker::Walker;
use crate::engine::io::{Step, length};
use crate::model::{InspectError, units};

pub enum Audit {
    /// It has come as far as this walker.
    Open(Walker),
    Passed,
    Failed {
        error: InspectError,
        is_short: bool,
    },
    /// A header cannot be read, so the counts cannot be added up.
    Impossible,
}

/// Whether the rest of a walk costs so little that it is worth reading only for the audit.
pub fn is_cheap(store: &PageStore, rest: &Range<u64>) -> bool {
    length(rest) <= store.input().range_cost() / 4
}

impl Audit {
    /// Takes over from a walk that has come further.
    pub fn catch_up(&mut self, ahead: &Walker) {
        if let Self::Open(walker) = self
            && walker.rest.start < ahead.rest.start
        {
            walker.clone_from(ahead);
        }
    }

    /// Adds up the headers that are at hand. Gives what to read next, if that is cheap or `must_finish` is set.
    pub fn advance(&mut self, store: &PageStore, must_finish: bool) -> Option<Range<u64>> {
        let metadata = store.metadata();
        let Self::Open(walker) = self else { return None };
        let is_flat = metadata.leaf(walker.id.leaf).max_repetition == 0;
        // A flat column has one level to a row, so the row count is a second witness.
        let rows = if is_flat { metadata.rows_in(walker.id.group) } else { walker.promised_levels };
        while walker.levels < walker.promised_levels.max(rows) {
            match walker.peek(store, length(&walker.rest)) {
                Ok(Step::Ready(Some(header))) => walker.pass(&header),
                Ok(Step::Ready(None)) => break,
                Ok(Step::Need(range)) => return (must_finish || is_cheap(store, &walker.rest)).then_some(range),
                Err(_) => {
                    *self = Self::Impossible;
                    return None;
                }
            }
        }
        let is_short = walker.levels < walker.promised_levels;
        // Too high a count in a lone page shifts nothing, and is found when the page is decoded.
        let is_harmless = walker.data_pages == 1 && !is_short && walker.rest.is_empty();
        *self = if [walker.promised_levels, rows].contains(&walker.levels) || is_harmless {
            Self::Passed
        } else {
            let found = units::counted(walker.levels, "value");
            let text = format!(
                "the page headers count {found}, but the footer counts {}",
                units::count(walker.promised_levels)
            );
            Self::Failed { error: InspectError::Inconsistent(text).at(|| metadata.location(walker.id)), is_short }
        };
        None
    }
}
