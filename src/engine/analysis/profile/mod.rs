//! What the values of a column are like.
//!
//! One pass counts each distinct value, and all else follows from those counts. If they are too many, it keeps a
//! digest instead. A second pass is then needed only for values that stand out and were not counted from the start, or
//! for a histogram whose ends the statistics did not tell.

mod census;
mod counts;
mod digest;
mod figures;
mod histogram;
mod lookalikes;
mod recount;
mod sketch;

use census::Census;
pub use census::FirstLook;
use counts::Counts;
use digest::Digest;
use figures::Figures;
use histogram::Binner;
use lookalikes::find_lookalikes;
pub use recount::SecondLook;

use crate::engine::Result;
use crate::engine::format::ValueKind;
use crate::engine::scan::Pass;
use crate::engine::value::{Keying, Spelled};
use crate::model::{Cells, OwnedCell, Profile, ValueCount};

const COMMONEST: usize = 10;

pub async fn profile(pass: &Pass<'_>, leaf: usize) -> Result<Profile> {
    let keying = Keying::of(&pass.relation().schema().leaf(leaf)?.kind);
    let likely_ends = pass.likely_ends(leaf).map(|ends| ends.map(|end| keying.word(&end)));
    let mut look = FirstLook { leaf, likely_ends, rows: pass.len(), may_foresee: true };
    let mut census = Census::take(pass, &look).await?;
    if census.would_have_fitted() {
        drop(census);
        look.may_foresee = false;
        census = Census::take(pass, &look).await?;
    }
    let profile = match census.digest.take() {
        Some(digest) => of_digest(pass, leaf, &keying, digest, census.counts).await?,
        None => of_counts(&keying, &census.counts),
    };
    Ok(Profile { leaf, nulls: census.nulls, ..profile })
}

fn of_counts(keying: &Keying, counts: &Counts) -> Profile {
    let mut figures = Figures::default();
    counts.iter(keying).for_each(|(key, times)| figures.add(keying, key, times));
    let mut binner = Binner::of(keying, &figures);
    counts.iter(keying).for_each(|(key, times)| binner.add(keying, key, times));
    Profile {
        distinct: counts.len(),
        distinct_is_exact: true,
        top: commonest(keying, counts, 0),
        histogram: binner.finish(keying, &figures),
        lookalikes: find_lookalikes(keying, counts),
        ..figures.profile(keying)
    }
}

async fn of_digest(
    pass: &Pass<'_>,
    leaf: usize,
    keying: &Keying,
    mut digest: Digest,
    favourites: Counts,
) -> Result<Profile> {
    let known_top = commonest(keying, &favourites, digest.most_times());
    let is_top_known = known_top.len() == COMMONEST || digest.suspects().is_none();
    digest.add_all(keying, &favourites.iter(keying).collect::<Vec<_>>());
    drop(favourites);
    let wanted_bins = Binner::of(keying, &digest.figures);
    let has_bins = digest.binner.has_steps_of(&wanted_bins);
    let suspects = if is_top_known { None } else { digest.suspects() };
    let (suspects, most_missed) = suspects.unwrap_or_default();
    let look = SecondLook { leaf, suspects, binner: if has_bins { Binner::default() } else { wanted_bins } };
    let (counts, late_bins) = look.take(pass, keying).await?;
    Ok(Profile {
        distinct: digest.sketch.estimate().min(digest.figures.values),
        top: counts.map_or(known_top, |counts| commonest(keying, &counts, most_missed)),
        histogram: if has_bins { digest.binner } else { late_bins }.finish(keying, &digest.figures),
        lookalikes: digest.lookalikes,
        ..digest.figures.profile(keying)
    })
}

/// Those that occur more often than any value that was not counted can.
fn commonest(keying: &Keying, counts: &Counts, most_missed: u64) -> Vec<ValueCount> {
    let mut commonest = Vec::new();
    for (key, count) in counts.iter(keying).filter(|(_, count)| *count > most_missed) {
        let is_ahead = |(other, times): &(_, u64)| count.cmp(times).then_with(|| keying.compare(*other, key)).is_lt();
        if !commonest.get(COMMONEST - 1).is_some_and(is_ahead) {
            commonest.insert(commonest.partition_point(is_ahead), (key, count));
            commonest.truncate(COMMONEST);
        }
    }
    let spell = |(key, count)| ValueCount { value: shown(keying.kind(), &keying.value(key)), count };
    commonest.into_iter().map(spell).collect()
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
