//! What the values of a column are like.
//!
//! One pass counts each distinct value, and all else follows from those counts. If they do not fit the budget,
//! a second pass fills the histogram and counts the likely commonest values exactly.

mod counter;
mod figures;
mod histogram;
mod lookalikes;
mod sketch;

use counter::Counter;
use figures::Figures;
use histogram::Binner;
use lookalikes::find_lookalikes;

use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::format::ValueKind;
use crate::engine::scan::{Pass, Slots, each_value};
use crate::engine::value::{Keying, Spelled};
use crate::model::{Cells, OwnedCell, Profile, ValueCount};

pub async fn profile(pass: &Pass<'_>, leaf: usize) -> Result<Profile> {
    let schema = pass.relation().schema();
    let keying = Keying::of(&schema.leaf(leaf)?.kind);
    let slots = Slots::of(schema, leaf);
    let mut nulls = 0;
    let mut figures = Figures::new(&keying);
    let mut counter = Counter::new(pass.relation().budget(), &keying);
    let mut first_look = |batch: &Batch| {
        nulls += slots.count_nulls(batch);
        each_value(batch, |value, times| {
            let key = keying.key(value);
            figures.add(key, times);
            counter.add(key, times);
        });
        pass.expect(if counter.has_all() { 1 } else { 2 });
    };
    pass.each_batch(leaf, &mut first_look).await?;

    let distinct = counter.distinct().min(figures.values);
    let lookalikes = if keying.kind().is_text() { find_lookalikes(&counter) } else { Vec::new() };
    let lookalikes = lookalikes.into_iter().map(|pair| pair.map(|text| shown(keying.kind(), text))).collect();
    let mut binner = Binner::new(&keying, &figures);
    if counter.has_all() {
        counter.iter().for_each(|(key, times)| binner.add(key, times));
    } else {
        counter.prepare_recount();
        let mut second_look = |batch: &Batch| {
            each_value(batch, |value, times| {
                let key = keying.key(value);
                binner.add(key, times);
                counter.recount(key, times);
            });
        };
        pass.each_batch(leaf, &mut second_look).await?;
    }
    let top = counter
        .commonest()
        .into_iter()
        .map(|(key, count)| ValueCount { value: shown(keying.kind(), &keying.value(key)), count });
    let [min, max] = figures.extremes.cells(&keying).map_or([None, None], |ends| ends.map(Some));
    Ok(Profile {
        leaf,
        values: figures.values,
        nulls,
        nans: figures.nans,
        empty: figures.empty,
        distinct,
        distinct_is_exact: counter.has_all(),
        min,
        max,
        mean: figures.mean(),
        top: top.collect(),
        histogram: binner.finish(),
        lookalikes,
        ..Profile::default()
    })
}

/// A value, or the start of one that is larger than anyone would read or type.
fn shown(kind: &ValueKind, value: &[u8]) -> OwnedCell {
    const LARGEST_WHOLE: usize = 64 << 10;
    let whole = Spelled(kind, value).owned();
    if value.len() <= LARGEST_WHOLE {
        return whole;
    }
    let mut cells = Cells::default();
    cells.push_start(whole.cell());
    cells.get(0).into()
}
