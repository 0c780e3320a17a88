//! The type that holds every value of two others exactly, if there is one.

use parquet::basic::Type as Physical;

use super::shredding::with_ways_of;
use super::types::{Member, Type};
use crate::engine::format::{Annotation, Meaning, ValueKind};
use crate::engine::value::Measure;

/// The widest decimal whose values are rescaled.
const MOST_DIGITS: i64 = 38;

pub fn widen(a: &Type, b: &Type) -> Option<Type> {
    let is_null = |kind: &Type| kind.scalar().is_some_and(|kind| kind.annotation == Annotation::Null);
    Some(match (a, b) {
        _ if a == b || is_null(b) => a.clone(),
        _ if is_null(a) => b.clone(),
        (Type::Scalar(a), Type::Scalar(b)) => Type::Scalar(widen_scalars(a, b)?),
        (Type::List(a), Type::List(b)) => Type::List(Box::new(widen(a, b)?)),
        (Type::Map(a), Type::Map(b)) => Type::Map(Box::new([widen(&a[0], &b[0])?, widen(&a[1], &b[1])?])),
        (Type::Struct(a), Type::Struct(b)) => Type::Struct(widen_members(a, b)?),
        (Type::Variant(a), Type::Variant(b)) => Type::Variant(with_ways_of(a, b)),
        _ => return None,
    })
}

fn widen_members(first: &[Member], second: &[Member]) -> Option<Vec<Member>> {
    let mut members = first.to_vec();
    for member in second {
        match members.iter_mut().find(|known| known.name == member.name) {
            Some(known) => known.kind = widen(&known.kind, &member.kind)?,
            None => members.push(member.clone()),
        }
    }
    Some(members)
}

fn widen_scalars(a: &ValueKind, b: &ValueKind) -> Option<ValueKind> {
    // The same stored number is another value under another of these.
    let redefines = |kind: &ValueKind| {
        use Meaning::{Duration, Geometry, Int128, Labels, Period};
        matches!(kind.meaning, Duration(_) | Period(_) | Labels(_) | Int128 { .. } | Geometry)
    };
    if a.meaning != b.meaning && (redefines(a) || redefines(b)) {
        return None;
    }
    let meaning = if a.meaning == b.meaning { a.meaning.clone() } else { Meaning::None };
    Some(ValueKind { meaning, ..widen_storage(a, b)?.scalar()?.clone() })
}

fn widen_storage(a: &ValueKind, b: &ValueKind) -> Option<Type> {
    use Measure::{Clock, Moment, Number};
    let either = |takes_first: bool| Type::Scalar(if takes_first { a.clone() } else { b.clone() });
    let is_bare = |kind: &ValueKind| kind.is_bytes() && kind.annotation == Annotation::None;
    Some(match (Measure::of(a), Measure::of(b)) {
        _ if (a.physical, a.length, &a.annotation) == (b.physical, b.length, &b.annotation) => either(true),
        (Some(Number { .. }), Some(Number { .. })) => widen_numbers(a, b)?,
        (Some(Moment { is_utc: Some(first), .. }), Some(Moment { is_utc: Some(second), .. })) if first != second => {
            return None;
        }
        // INT96 is as fine as any timestamp, and reaches further than nanoseconds do.
        (Some(Moment { .. }), Some(Moment { is_utc: None, .. })) => either(false),
        (Some(Moment { tick: first, .. }), Some(Moment { tick: second, .. }))
        | (Some(Clock { tick: first }), Some(Clock { tick: second })) => either(first <= second),
        _ if a.is_float() && b.is_float() => either(a.width() >= b.width()),
        _ if a.is_float() || b.is_float() => {
            let (bits, _) = integer_bits(a).or(integer_bits(b))?;
            (bits <= i64::from(f64::MANTISSA_DIGITS)).then(|| Type::plain(Physical::DOUBLE))?
        }
        _ if a.is_text() && b.is_text() => Type::text(),
        _ if [a, b].iter().all(|kind| kind.is_text() || is_bare(kind)) => Type::plain(Physical::BYTE_ARRAY),
        _ => return None,
    })
}

/// Its width, and whether it is signed.
fn integer_bits(kind: &ValueKind) -> Option<(i64, bool)> {
    match (&kind.annotation, kind.physical) {
        (Annotation::Integer { bits: bits @ (8 | 16), signed }, Physical::INT32) => Some((*bits, *signed)),
        (Annotation::Integer { .. } | Annotation::None, Physical::INT32) => Some((32, !kind.is_unsigned())),
        (Annotation::Integer { .. } | Annotation::None, Physical::INT64) => Some((64, !kind.is_unsigned())),
        _ => None,
    }
}

fn widen_numbers(a: &ValueKind, b: &ValueKind) -> Option<Type> {
    if let (Some(a), Some(b)) = (integer_bits(a), integer_bits(b)) {
        let is_signed = a.1 || b.1;
        let needed = |(bits, signed): (i64, bool)| if signed == is_signed { bits } else { 2 * bits };
        if let bits @ ..=64 = needed(a).max(needed(b)) {
            return Some(Type::integer(bits, is_signed));
        }
    }
    let digits = |kind: &ValueKind| match kind.annotation {
        Annotation::Decimal { precision, scale } => Some((precision.saturating_sub(scale), scale)),
        _ => {
            integer_bits(kind).map(|(bits, signed)| (i64::from((1u128 << (bits - i64::from(signed))).ilog10()) + 1, 0))
        }
    };
    let [(first_whole, first_scale), (second_whole, second_scale)] = [digits(a)?, digits(b)?];
    let scale = first_scale.max(second_scale);
    let precision = first_whole.max(second_whole).saturating_add(scale);
    let needs_no_rescaling = first_scale == second_scale && a.is_bytes() && b.is_bytes();
    (precision <= MOST_DIGITS || needs_no_rescaling).then(|| Type::decimal(precision, scale))
}
