//! Holds counts, bounds and types against what a page or a chunk really has.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::Verifier;
use crate::engine::format::{Annotation, Bounds, Header, PageKind, ValueKind, unsigned};
use crate::engine::io::length;
use crate::engine::pages::PageEntry;
use crate::engine::scan::Tally;
use crate::engine::value::{Ordered, Spelled, Trust, big_integer, integer};
use crate::model::{ChunkId, Claimant, End, FaultKind, Figure, Harm, Spot};

/// Whether a decimal has more digits than its type declares.
fn is_too_long(kind: &ValueKind, value: &[u8]) -> bool {
    let Annotation::Decimal { precision: precision @ 1..=1000, .. } = kind.annotation else { return false };
    let unscaled = integer(kind, value).map_or_else(|| big_integer(value), BigInt::from);
    unscaled.magnitude() >= BigInt::from(10).pow(precision as u32).magnitude()
}

impl Verifier<'_> {
    pub(super) fn expect(&mut self, spot: Spot, claimant: Claimant, figure: Figure, declared: Option<u64>, real: u64) {
        self.expect_or(Harm::Claim, spot, claimant, figure, declared, real);
    }

    fn expect_or(
        &mut self,
        harm: Harm,
        spot: Spot,
        claimant: Claimant,
        figure: Figure,
        declared: Option<u64>,
        real: u64,
    ) {
        if let Some(declared) = declared.filter(|declared| *declared != real) {
            self.ledger.fault(spot, harm, FaultKind::WrongFigure { claimant, figure, declared, real });
        }
    }

    pub(super) fn page(&mut self, spot: Spot, header: &Header, tally: &Tally, indexed: Option<&Bounds>) {
        if let PageKind::DataV2 { nulls, rows, .. } = header.kind {
            self.expect(spot, Claimant::PageHeader, Figure::Nulls, Some(nulls.into()), tally.nulls());
            self.expect(spot, Claimant::PageHeader, Figure::Rows, Some(rows.into()), tally.rows());
        }
        for (claimant, bounds) in
            [(Claimant::PageHeader, header.statistics.as_deref()), (Claimant::ColumnIndex, indexed)]
        {
            bounds.inspect(|bounds| self.bounds(spot, claimant, bounds, tally));
        }
        if tally.misses_bloom {
            self.ledger.fault(spot, Harm::Claim, FaultKind::MissingFromBloom);
        }
        self.values(spot, tally);
    }

    fn values(&mut self, spot: Spot, tally: &Tally) {
        let kind = &self.store.metadata().leaf(spot.chunk().leaf).kind;
        if tally.has_invalid_text {
            self.ledger.fault(spot, Harm::Invalid, FaultKind::InvalidText);
        }
        let too_long = tally.extremes.iter().flatten().find(|value| is_too_long(kind, value));
        let too_wide =
            tally.too_wide.map(|stored| Spelled(&ValueKind::plain(kind.physical), &stored.to_le_bytes()).owned());
        if let Some(value) = too_long.map(|value| Spelled(kind, value).owned()).or(too_wide) {
            self.ledger.fault(spot, Harm::Invalid, FaultKind::OutsideType(value));
        }
    }

    pub(super) fn location(&mut self, spot: Spot, entry: &PageEntry, header: &Header, tally: &Tally) {
        self.expect(spot, Claimant::OffsetIndex, Figure::PageOffset, Some(entry.bytes.start), header.offset);
        self.expect(spot, Claimant::OffsetIndex, Figure::PageSize, Some(length(&entry.bytes)), length(&header.range()));
        self.expect(spot, Claimant::OffsetIndex, Figure::Rows, Some(length(&entry.rows)), tally.rows());
        if tally.continues {
            self.ledger.fault(spot, Harm::Claim, FaultKind::BeginsInsideRow);
        }
    }

    pub(super) fn totals(&mut self, id: ChunkId, total: &Tally) {
        let metadata = self.store.metadata();
        let spot = Spot::Chunk(id);
        let chunk = metadata.detailed(id);
        let leaf = &metadata.leaf(id.leaf);
        // With another number of rows, some are missing or lie under the wrong row.
        self.expect_or(
            Harm::Lost,
            spot,
            Claimant::Footer,
            Figure::Rows,
            Some(metadata.rows_in(id.group)),
            total.rows(),
        );
        // Only this count tells whether the last list of a page is whole.
        let harm = if leaf.max_repetition > 0 { Harm::Lost } else { Harm::Claim };
        self.expect_or(
            harm,
            spot,
            Claimant::Footer,
            Figure::Values,
            Some(unsigned(chunk.num_values())),
            total.levels(),
        );

        let unencoded = chunk.unencoded_byte_array_data_bytes().filter(|_| leaf.kind.width().is_none());
        self.expect(spot, Claimant::SizeStatistics, Figure::UnencodedSize, unencoded.map(unsigned), total.value_bytes);
        for (figure, declared, real) in [
            (Figure::DefinitionLevel as fn(_) -> _, chunk.definition_level_histogram(), &total.definitions),
            (Figure::RepetitionLevel, chunk.repetition_level_histogram(), &total.repetitions),
        ] {
            let declared = declared.iter().flat_map(|histogram| histogram.values());
            for (level, (declared, real)) in declared.zip(real).enumerate() {
                self.expect(spot, Claimant::SizeStatistics, figure(level), Some(unsigned(*declared)), *real);
            }
        }
        metadata.bounds(id).inspect(|bounds| self.bounds(spot, Claimant::Statistics, bounds, total));
    }

    fn bounds(&mut self, spot: Spot, claimant: Claimant, bounds: &Bounds, tally: &Tally) {
        let index = spot.chunk().leaf;
        let leaf = &self.store.metadata().leaf(index);
        self.ledger.coverage().statistics += 1;
        // In a repeated column, writers differ on whether missing and empty lists count as nulls.
        let is_tolerated = |nulls: &u64| {
            (leaf.max_repetition > 0 && *nulls <= tally.nulls()) || leaf.kind.annotation == Annotation::Null
        };
        self.expect(spot, claimant, Figure::Nulls, bounds.nulls.filter(|nulls| !is_tolerated(nulls)), tally.nulls());
        self.expect(spot, claimant, Figure::Nans, bounds.nans, tally.nans);
        let present = tally.levels() - tally.nulls();
        self.expect(spot, claimant, Figure::PresentValues, bounds.is_all_null.then_some(0), present);

        let Some(extremes) = tally
            .extremes
            .as_ref()
            .filter(|_| Trust::new(self.store.metadata(), index).undefined_order(bounds).is_none())
        else {
            return;
        };
        let sides = [(End::Min, &bounds.min, Ordering::Greater), (End::Max, &bounds.max, Ordering::Less)];
        for (((end, declared, wrong_side), real), is_exact) in sides.into_iter().zip(extremes).zip(bounds.exact) {
            let Some(declared) = declared else { continue };
            let Some(order) = leaf.kind.compare(declared, real) else { continue };
            if order == wrong_side || (order.is_ne() && is_exact == Some(true)) {
                let [declared, real] = [declared, real].map(|value| Spelled(&leaf.kind, value).owned());
                self.ledger.fault(spot, Harm::Claim, FaultKind::WrongBound { claimant, end, declared, real });
            }
        }
    }
}
