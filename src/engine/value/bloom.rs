//! Looks a value up in a bloom filter, which knows only bytes.

use parquet::basic::Type as Physical;

use super::order::{Order, Ordered};
use super::spell::float;
use crate::engine::format::{Bloom, ValueKind};

/// Whether any stored value may equal `value`. Some values can be stored in more than one way.
pub fn may_hold(bloom: &Bloom, kind: &ValueKind, value: &[u8]) -> bool {
    let is_padded_freely = kind.order() == Some(Order::Decimal) && kind.physical == Physical::BYTE_ARRAY;
    if is_padded_freely || kind.is_nan(value) || matches!(kind.physical, Physical::BOOLEAN | Physical::INT96) {
        return true;
    }
    let Some(number) = float(value).filter(|_| kind.is_float()) else { return bloom.has_bytes(value) };
    let has_float = |number: f64| match kind.width() {
        Some(2) => bloom.has_bytes(&half::f16::from_f64(number).to_le_bytes()),
        Some(4) => bloom.has_bytes(&(number as f32).to_le_bytes()),
        _ => bloom.has_bytes(&number.to_le_bytes()),
    };
    has_float(number) || (number == 0.0 && has_float(-number))
}
