//! Texts that differ only by case or outer spaces, which are most often meant to be one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::counts::Counts;
use super::shown;
use crate::engine::scan::Identity;
use crate::engine::value::Keying;
use crate::model::{OwnedCell, folded};

const EXAMPLES: usize = 3;
/// Longer texts are prose, not labels.
const LONGEST_LABEL: usize = 256;

fn plain_form(text: &[u8]) -> Option<Cow<'_, str>> {
    let trimmed = str::from_utf8(text).ok().filter(|text| text.len() <= LONGEST_LABEL)?.trim();
    let is_plain = trimmed.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    Some(if is_plain { trimmed.into() } else { folded(trimmed).into() })
}

/// A few pairs, each in order.
pub fn find_lookalikes(keying: &Keying, counts: &Counts) -> Vec<[OwnedCell; 2]> {
    if !keying.kind().is_text() {
        return Vec::new();
    }
    let texts = counts.iter(keying).map(|(key, _)| key.bytes);
    let hash = |text: &[u8]| Some(Identity::Bytes(plain_form(text)?.as_bytes()).hash(0));
    // Only hashes are held of all, and then the texts of the first few that recur.
    let mut hashes: Vec<_> = texts.clone().filter_map(hash).collect();
    hashes.sort_unstable();
    let recurring = hashes.chunk_by(PartialEq::eq).filter(|equal| equal.len() > 1);
    let recurring: Vec<_> = recurring.map(|equal| equal[0]).take(EXAMPLES).collect();
    if recurring.is_empty() {
        return Vec::new();
    }
    let mut groups: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for text in texts.filter(|text| hash(text).is_some_and(|hash| recurring.contains(&hash))) {
        groups.entry(plain_form(text)).or_default().insert(text);
    }
    groups
        .into_values()
        .filter(|texts| texts.len() > 1)
        .filter_map(|texts| Some([*texts.first()?, *texts.last()?].map(|text| shown(keying.kind(), text))))
        .collect()
}
