//! A column's distribution, small enough for its header.

use std::fmt::Write;

use leptos::prelude::*;
use parquet_inspector::model::{Profile, units};

const HEIGHT: u64 = 100;
/// The least height that can still be seen.
const LOWEST: u64 = 8;

/// Such as `3,000` or `about 1,020,000`. An estimate is rounded, so that it cannot pass for a count.
pub fn distinct_words(profile: &Profile) -> String {
    let number = units::count(rounded_distinct(profile));
    if profile.distinct_is_exact { number } else { format!("about {number}") }
}

pub fn rounded_distinct(profile: &Profile) -> u64 {
    let digits = profile.distinct.max(1).ilog10() + 1;
    let step = if profile.distinct_is_exact { 1 } else { 10u64.pow(digits.saturating_sub(3)) };
    ((profile.distinct + step / 2) / step * step).min(profile.values)
}

pub fn null_share(profile: &Profile) -> String {
    units::percent(profile.nulls, profile.nulls + profile.values)
}

/// The counts to draw, and whether they are of the commonest values, which say more about text than its lengths do.
fn counts(profile: &Profile) -> (Vec<u64>, bool) {
    let commonest: Vec<_> = profile.top.iter().map(|top| top.count).collect();
    let are_most = commonest.iter().sum::<u64>() >= profile.values / 2;
    match &profile.histogram {
        Some(histogram) if !(histogram.is_of_lengths && are_most) => {
            (histogram.bins.iter().map(|bin| bin.count).collect(), false)
        }
        _ => (commonest, true),
    }
}

/// It holds no text, so that a header still reads as its name and type.
pub fn sketch(profile: &Profile) -> AnyView {
    let (counts, are_commonest) = counts(profile);
    let most = counts.iter().copied().max().unwrap_or(0).max(1);
    let mut bars = String::new();
    for (index, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let height = (units::thousandths(*count, most) * HEIGHT / 1000).max(LOWEST);
        _ = write!(bars, "M{index} {HEIGHT}v-{height}h.8v{height}z");
    }
    let nulls = (profile.nulls > 0).then(|| format!("{} null", null_share(profile)));
    let frame = format!("0 0 {} {HEIGHT}", counts.len().max(4));
    let title = format!("{} distinct, {} null. Click for the profile.", distinct_words(profile), null_share(profile));
    view! {
        <span class="pqi-sketch" class:pqi-commonest=are_commonest data-nulls=nulls title=title aria-hidden="true">
            <svg viewBox=frame preserveAspectRatio="none"><path d=bars /></svg>
        </span>
    }
    .into_any()
}
