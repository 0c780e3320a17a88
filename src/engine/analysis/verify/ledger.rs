//! Keeps what Verify finds.

use crate::engine::Result;
use crate::engine::format::Metadata;
use crate::model::{Coverage, ErrorKind, Fault, FaultKind, Gap, GapReason, Harm, Spot, Verification};

pub struct Ledger<'a> {
    metadata: &'a Metadata,
    found: Verification,
}

impl<'a> Ledger<'a> {
    pub fn new(metadata: &'a Metadata) -> Self {
        Self { metadata, found: Verification::default() }
    }

    pub fn coverage(&mut self) -> &mut Coverage {
        &mut self.found.coverage
    }

    /// `None` is the footer.
    pub fn fault(&mut self, spot: impl Into<Option<Spot>>, harm: Harm, kind: FaultKind) {
        let fault = Fault { spot: spot.into(), harm, kind };
        let counts = &mut self.found.fault_counts;
        match harm {
            Harm::Lost => {
                counts.lost += 1;
                self.found.first_loss.get_or_insert_with(|| fault.clone());
            }
            Harm::Invalid => counts.invalid += 1,
            Harm::Claim => counts.claims += 1,
        }
        if self.found.faults.len() < Verification::LISTED {
            self.found.faults.push(fault);
        }
    }

    /// Lists an index, a filter or a claim that could not be checked.
    pub fn gap(&mut self, spot: Spot, reason: GapReason) {
        self.found.gap_count += 1;
        if self.found.gaps.len() < Verification::LISTED {
            self.found.gaps.push(Gap { spot, reason });
        }
    }

    /// Lists pages that could not be checked.
    pub fn unread(&mut self, spot: Spot, reason: GapReason) {
        self.found.has_unread_values = true;
        self.gap(spot, reason);
    }

    /// Lists an error as a fault of this harm, or as something that could not be checked.
    pub fn record<T>(&mut self, spot: Spot, harm: Harm, result: Result<T>) -> Result<Option<T>> {
        let error = match result {
            Err(error) if !error.is_read_failure() => error,
            result => return result.map(Some),
        };
        let cause = error.cause().clone();
        match (error.kind(), harm) {
            (ErrorKind::Damaged, _) => self.fault(spot, harm, FaultKind::Error(cause)),
            (_, Harm::Lost) => self.unread(spot, GapReason::Refused(cause)),
            _ => self.gap(spot, GapReason::Refused(cause)),
        }
        if error.needed_budget().is_some() && self.found.refusal.is_none() {
            self.found.refusal = Some(error.at(|| self.metadata.location(spot.chunk())));
        }
        Ok(None)
    }

    pub fn close(self) -> Verification {
        self.found
    }
}
