//! 128-bit fingerprints of the values of rows. Rows are equal where theirs are.

use twox_hash::XxHash3_128;

use super::Sides;
use super::pairing::LeafPair;
use crate::engine::Result;
use crate::engine::decode::Batch;
use crate::engine::format::{Meaning, ValueKind};
use crate::engine::scan::{BatchStream, PerEntry, Relation, RowSet};
use crate::engine::value::{Exactly, Keying, Measure, Order, Ordered};

/// Any numbers would do. These are digits of pi, for a row with no values yet and for one level.
const START: Print = Print([0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344]);
const LEVEL: Print = Print([0xA409_3822_299F_31D0, 0x082E_FA98_EC4E_6C89]);

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Print([u64; 2]);

/// Each bit changes half of the others, and no two numbers give the same. The factors are odd.
#[inline(always)]
fn scramble(mut number: u64, factors: [u64; 2]) -> u64 {
    for factor in factors {
        number = (number ^ number >> 32).wrapping_mul(factor);
    }
    number ^ number >> 29
}

impl Print {
    #[inline(always)]
    fn of_bytes(bytes: &[u8]) -> Self {
        let hash = XxHash3_128::oneshot(bytes);
        Self([hash as u64, (hash >> 64) as u64])
    }

    /// That of all that it stands for, and then `next`.
    #[inline(always)]
    pub fn then(self, next: Self) -> Self {
        Self([
            scramble(self.0[0] ^ next.0[0], [0xBF58_476D_1CE4_E5B9, 0x94D0_49BB_1331_11EB]),
            scramble(self.0[1].wrapping_add(next.0[1]), [0xFF51_AFD7_ED55_8CCD, 0xC4CE_B9FE_1A85_EC53]),
        ])
    }

    /// One of many unrelated hashes.
    #[inline(always)]
    pub fn hash(self, seed: u64) -> u64 {
        self.then(Self([seed; 2])).short()
    }

    #[inline(always)]
    pub fn short(self) -> u64 {
        self.0[0].wrapping_add(self.0[1])
    }

    #[inline(always)]
    pub fn number(self) -> u128 {
        u128::from(self.0[0]) << 64 | u128::from(self.0[1])
    }
}

/// Whether equal values of these types have the same word, or else the same bytes.
fn have_same_keys([a, b]: &[ValueKind; 2]) -> bool {
    let is_word = |kind| Keying::of(kind).is_exact();
    let is_wide_unsigned = |kind: &ValueKind| kind.is_unsigned() && kind.width() == Some(size_of::<u64>());
    let is_string = |kind: &ValueKind| kind.order() == Some(Order::Bytes);
    let are_alike = (a.physical, a.length, &a.annotation) == (b.physical, b.length, &b.annotation);
    match (Measure::of(a), Measure::of(b)) {
        (Some(first), Some(second)) if first != second => false,
        (Some(_), Some(_)) => are_alike || (is_word(a) && is_word(b) && is_wide_unsigned(a) == is_wide_unsigned(b)),
        _ if [a, b].iter().any(|kind| matches!(kind.meaning, Meaning::Int128 { .. })) => a == b,
        _ => are_alike || (a.is_float() && b.is_float()) || (is_string(a) && is_string(b)),
    }
}

/// For each of these rows of one side, over these columns.
pub async fn prints(sides: &Sides, side: usize, pairs: &[LeafPair], rows: &RowSet) -> Result<Vec<Print>> {
    let mut prints = vec![START; rows.len() as usize];
    for pair in pairs {
        add_column(sides, side, pair, rows, &mut prints).await?;
    }
    Ok(prints)
}

/// Has each print stand for one more column.
pub async fn add_column(
    sides: &Sides,
    side: usize,
    pair: &LeafPair,
    rows: &RowSet,
    mut prints: &mut [Print],
) -> Result<()> {
    let leaf = pair.leaves[side];
    let present = sides[side].schema().leaves[leaf].max_definition;
    let keying = Keying::of(&pair.kinds[side]);
    let exactly = Exactly { kind: &pair.kinds[side], other: &pair.kinds[1 - side] };
    let has_keys = have_same_keys(&pair.kinds);
    let mut per_entry = PerEntry::default();
    let mut stream = BatchStream::coded(&sides[side], leaf, rows.clone());
    while let Some((batch, count)) = stream.next().await? {
        let values = match (has_keys, keying.is_exact()) {
            (true, true) => per_entry.map(&batch, |value| Print([keying.word(value); 2])),
            (true, false) => per_entry.map(&batch, |value| Print::of_bytes(keying.identity(value))),
            (false, _) => per_entry.map(&batch, |value| Print::of_bytes(&exactly.form(value))),
        };
        add_batch(&batch, present, &values, prints.split_off_mut(..count as usize).unwrap_or_default());
    }
    Ok(())
}

#[inline(never)]
fn add_batch(batch: &Batch, present: i16, values: &[Print], prints: &mut [Print]) {
    let level_print = |level: i16| Print(LEVEL.0.map(|half| half.wrapping_add(level as u64)));
    let mut values = values.iter();
    let mut next = |definition: i16| {
        let value = if definition == present { values.next() } else { None };
        value.copied().unwrap_or_else(|| level_print(definition))
    };
    if batch.repetitions.is_empty() {
        return prints.iter_mut().zip(&batch.definitions).for_each(|(print, level)| *print = print.then(next(*level)));
    }
    let rows = batch.repetitions.chunk_by(|_, repetition| *repetition > 0);
    let mut definitions = batch.definitions.iter();
    for (print, repetitions) in prints.iter_mut().zip(rows) {
        for (repetition, definition) in repetitions.iter().zip(&mut definitions) {
            *print = print.then(level_print(!repetition)).then(next(*definition));
        }
    }
}
