//! Tests rows against one condition.

use memchr::memmem::Finder;

use super::levels::Slots;
use super::per_entry::{PerEntry, append_words};
use super::predicate::{Predicate, Subject};
use super::relation::Relation;
use super::row_set::RowSet;
use super::stream::BatchStream;
use crate::engine::Result;
use crate::engine::decode::{Batch, Values};
use crate::engine::format::Schema;
use crate::engine::value::{Keying, ValueKey};
use crate::model::Operator;

/// A condition on a type whose words say all, as the stretches of words that match.
struct Stretches {
    /// Where one stretch ends and the next begins, in order.
    edges: Vec<u64>,
    /// For the words before the first edge, and then for those from each edge on.
    verdicts: Vec<bool>,
}

/// The first word for which `is_reached` holds, as it then does for all greater ones.
fn first_word(is_reached: impl Fn(u64) -> bool) -> Option<u64> {
    let mut below = 0;
    for bit in (0..u64::BITS).rev() {
        if !is_reached(below | 1 << bit) {
            below |= 1 << bit;
        }
    }
    if is_reached(below) { Some(below) } else { below.checked_add(1) }
}

impl Stretches {
    /// The verdict can change only where the values reach a literal or pass it. So it is worked out by the
    /// predicate itself, once for each stretch.
    fn of(predicate: &Predicate, keying: &Keying) -> Self {
        let value = |word| keying.value(ValueKey { word, bytes: &[] });
        let mut edges = Vec::new();
        for literal in predicate.literals() {
            let place = |word| literal.place_of(predicate.kind(), &value(word));
            edges.extend(first_word(|word| place(word).is_ge()));
            edges.extend(first_word(|word| place(word).is_gt()));
        }
        edges.sort_unstable();
        edges.dedup();
        let verdicts = [0].iter().chain(&edges).map(|word| predicate.matches(&value(*word))).collect();
        Self { edges, verdicts }
    }

    #[inline(never)]
    fn test(&self, words: &[u64], hits: &mut Vec<bool>) {
        let verdicts = &self.verdicts[..];
        match self.edges[..] {
            [first, second] => hits
                .extend(words.iter().map(|word| verdicts[usize::from(*word >= first) + usize::from(*word >= second)])),
            _ => hits.extend(words.iter().map(|word| verdicts[self.edges.partition_point(|edge| edge <= word)])),
        }
    }
}

/// Appends whether each value holds the needle. One search through all is quicker than one in each.
fn find_in_all(finder: &Finder, data: &[u8], edges: &[u32], hits: &mut Vec<bool>) {
    let first = hits.len();
    hits.resize(first + edges.len() - 1, false);
    let (mut value, mut from) = (0, 0);
    while let Some(start) = finder.find(&data[from..]).map(|start| from + start) {
        while edges[value + 1] as usize <= start {
            value += 1;
        }
        // If this find runs over into the next value, so would any later one in this.
        from = edges[value + 1] as usize;
        hits[first + value] = start + finder.needle().len() <= from;
    }
}

pub struct ConditionTest {
    predicate: Predicate,
    keying: Keying,
    stretches: Option<Stretches>,
    slots: Slots,
    per_entry: PerEntry<bool>,
}

impl ConditionTest {
    pub fn new(schema: &Schema, predicate: Predicate) -> Self {
        let keying = Keying::of(&schema.leaves[predicate.leaf()].kind);
        let has_words = predicate.subject() == Subject::Value && keying.is_exact();
        Self {
            stretches: has_words.then(|| Stretches::of(&predicate, &keying)),
            slots: Slots::of(schema, predicate.leaf()),
            per_entry: PerEntry::default(),
            predicate,
            keying,
        }
    }

    pub fn leaf(&self) -> usize {
        self.predicate.leaf()
    }

    /// Whether each row matches.
    pub async fn verdicts(&mut self, relation: &dyn Relation, rows: &RowSet) -> Result<Vec<bool>> {
        let mut verdicts = Vec::with_capacity(rows.len() as usize);
        let mut stream = BatchStream::coded(relation, self.leaf(), rows.clone());
        while let Some((batch, _)) = stream.next().await? {
            self.test(&batch, &mut verdicts);
        }
        Ok(verdicts)
    }

    #[inline(never)]
    fn test(&mut self, batch: &Batch, verdicts: &mut Vec<bool>) {
        let hits = match &self.stretches {
            Some(stretches) => self.per_entry.map_all(batch, &|values, hits| {
                let mut words = Vec::new();
                append_words(&self.keying, values, &mut words);
                stretches.test(&words, hits);
            }),
            None => self.per_entry.map_all(batch, &|values, hits| match (values, self.predicate.finder()) {
                (Values::Variable { data, edges }, Some(finder)) => find_in_all(finder, data, edges, hits),
                _ => values.map_into(hits, &|value| self.predicate.matches(value)),
            }),
        };
        self.slots.any_in_row(batch, &hits, self.predicate.operator() == Operator::IsNull, verdicts);
    }
}
