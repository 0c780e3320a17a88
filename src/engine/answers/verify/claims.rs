//! Holds counts, bounds and types against what a page or a chunk really has.

use std::cmp::Ordering;

use num_bigint::BigInt;

use super::Verifier;
use super::ledger::{Harm, Spot};
use crate::engine::file::{ChunkId, unsigned};
use crate::engine::io::length;
use crate::engine::pages::{Header, PageEntry, PageKind};
use crate::engine::scan::Tally;
use crate::engine::schema::{Annotation, ValueKind};
use crate::engine::spell::{Spelled, big_integer, integer};
use crate::engine::statistics::Bounds;
use crate::model::units::count;

/// Whether a decimal has more digits than its type declares.
fn is_too_long(kind: &ValueKind, value: &[u8]) -> bool {
    let Annotation::Decimal { precision: precision @ 1..=1000, .. } = kind.annotation else { return false };
    let unscaled = integer(kind, value).map_or_else(|| big_integer(value), BigInt::from);
    unscaled.magnitude() >= BigInt::from(10).pow(precision as u32).magnitude()
}

impl Verifier<'_> {
    pub(super) fn expect(&mut self, spot: Spot, source: &str, what: &str, declared: Option<u64>, real: u64) {
        self.expect_or(Harm::Claim, spot, source, what, declared, real);
    }

    fn expect_or(&mut self, harm: Harm, spot: Spot, source: &str, what: &str, declared: Option<u64>, real: u64) {
        if let Some(declared) = declared.filter(|declared| *declared != real) {
            let text = format!("By {source}, the {what} is {}, but it is really {}.", count(declared), count(real));
            self.ledger.fault(spot, harm, text);
        }
    }

    pub(super) fn page(&mut self, spot: Spot, header: &Header, tally: &Tally, indexed: Option<&Bounds>) {
        if let PageKind::DataV2 { nulls, rows, .. } = header.kind {
            self.expect(spot, "the page header", "null count", Some(nulls.into()), tally.nulls());
            self.expect(spot, "the page header", "row count", Some(rows.into()), tally.rows());
        }
        for (source, bounds) in [("the page header", header.statistics.as_deref()), ("the column index", indexed)] {
            bounds.inspect(|bounds| self.bounds(spot, source, bounds, tally));
        }
        if tally.misses_bloom {
            self.ledger.fault(spot, Harm::Claim, "The bloom filter calls a value absent that is present.".to_owned());
        }
        self.values(spot, tally);
    }

    fn values(&mut self, spot: Spot, tally: &Tally) {
        let kind = &self.file.schema.leaves[spot.chunk().leaf].kind;
        if tally.has_invalid_text {
            self.ledger.fault(spot, Harm::Invalid, "A text value is not valid UTF-8.".to_owned());
        }
        let too_long = tally.extremes.iter().flatten().find(|value| is_too_long(kind, value));
        let outside =
            too_long.map(|value| Spelled(kind, value).brief()).or(tally.too_wide.map(|stored| stored.to_string()));
        if let Some(value) = outside {
            let text = format!("A value lies outside its declared type: {value} is no {}.", kind.label());
            self.ledger.fault(spot, Harm::Invalid, text);
        }
    }

    pub(super) fn location(&mut self, spot: Spot, entry: &PageEntry, header: &Header, tally: &Tally) {
        self.expect(spot, "the offset index", "page offset", Some(entry.bytes.start), header.offset);
        self.expect(spot, "the offset index", "page size", Some(length(&entry.bytes)), length(&header.range()));
        self.expect(spot, "the offset index", "row count", Some(length(&entry.rows)), tally.rows());
        if tally.continues {
            self.ledger.fault(
                spot,
                Harm::Claim,
                "The page begins inside a row, which an offset index forbids.".to_owned(),
            );
        }
    }

    pub(super) fn totals(&mut self, id: ChunkId, total: &Tally) {
        let (file, spot) = (self.file, Spot::Chunk(id));
        let (chunk, leaf) = (file.detailed(id), &file.schema.leaves[id.leaf]);
        // With another number of rows, some are missing or lie under the wrong row.
        self.expect_or(Harm::Lost, spot, "the footer", "row count", Some(file.rows_in(id.group)), total.rows());
        // Only this count tells whether the last list of a page is whole.
        let harm = if leaf.max_repetition > 0 { Harm::Lost } else { Harm::Claim };
        self.expect_or(harm, spot, "the footer", "value count", Some(unsigned(chunk.num_values())), total.levels());

        let unencoded = chunk.unencoded_byte_array_data_bytes().filter(|_| leaf.kind.width().is_none());
        self.expect(spot, "the size statistics", "unencoded size", unencoded.map(unsigned), total.value_bytes);
        for (name, declared, real) in [
            ("definition", chunk.definition_level_histogram(), &total.definitions),
            ("repetition", chunk.repetition_level_histogram(), &total.repetitions),
        ] {
            let declared = declared.iter().flat_map(|histogram| histogram.values());
            for (level, (declared, real)) in declared.zip(real).enumerate() {
                let what = format!("count of {name} level {level}");
                self.expect(spot, "the size statistics", &what, Some(unsigned(*declared)), *real);
            }
        }
        file.bounds(id).inspect(|bounds| self.bounds(spot, "the statistics", bounds, total));
    }

    fn bounds(&mut self, spot: Spot, source: &str, bounds: &Bounds, tally: &Tally) {
        let (file, index) = (self.file, spot.chunk().leaf);
        let leaf = &file.schema.leaves[index];
        self.ledger.coverage.statistics += 1;
        // In a repeated column, writers differ on whether missing and empty lists count as nulls.
        let is_tolerated = |nulls: &u64| {
            (leaf.max_repetition > 0 && *nulls <= tally.nulls()) || leaf.kind.annotation == Annotation::Null
        };
        self.expect(spot, source, "null count", bounds.nulls.filter(|nulls| !is_tolerated(nulls)), tally.nulls());
        self.expect(spot, source, "NaN count", bounds.nans, tally.nans);
        let present = tally.levels() - tally.nulls();
        self.expect(spot, source, "count of present values", bounds.is_all_null.then_some(0), present);

        let Some(extremes) = tally.extremes.as_ref().filter(|_| file.undefined_order(index, bounds).is_none()) else {
            return;
        };
        let sides = [("minimum", &bounds.min, Ordering::Greater), ("maximum", &bounds.max, Ordering::Less)];
        for (((name, declared, wrong_side), real), is_exact) in sides.into_iter().zip(extremes).zip(bounds.exact) {
            let Some(declared) = declared else { continue };
            let Some(order) = leaf.kind.compare(declared, real) else { continue };
            if order == wrong_side || (order.is_ne() && is_exact == Some(true)) {
                let [declared, real] = [declared, real].map(|value| Spelled(&leaf.kind, value).quoted());
                let text = format!("By {source}, the {name} is {declared}, but it is really {real}.");
                self.ledger.fault(spot, Harm::Claim, text);
            }
        }
    }
}
