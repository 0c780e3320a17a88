//! Values of a file's type as those of its table's: exactly, or not at all.

use parquet::basic::Type as Physical;

use crate::engine::Result;
use crate::engine::decode::Values;
use crate::engine::format::{Annotation, ValueKind};
use crate::engine::value::{Measure, Spelled, float, integer, literal};
use crate::model::InspectError;

#[derive(Clone, Copy)]
enum Method {
    /// The bytes stay as they are.
    Copy,
    /// A whole number, times the first and over the second.
    Rescale(i128, i128),
    ToFloat,
}

#[derive(Clone)]
pub struct Conversion {
    from: ValueKind,
    to: ValueKind,
    method: Method,
}

impl Conversion {
    /// `None` if the types have nothing to do with each other.
    pub fn between(from: &ValueKind, to: &ValueKind) -> Option<Self> {
        use Measure::{Clock, Duration, Moment, Number};
        let is_stored_alike = (from.physical, from.length) == (to.physical, to.length)
            && from.narrow_range() == to.narrow_range()
            && from.is_unsigned() == to.is_unsigned();
        let is_string = |kind: &ValueKind| kind.is_bytes() && !kind.is_float();
        let rescale = |times: i128, over: i128| match () {
            () if times != over => Method::Rescale(times, over),
            () if is_stored_alike || (from.is_bytes() && to.width().is_none()) => Method::Copy,
            () => Method::Rescale(1, 1),
        };
        let power = |digits: i64| 10i128.checked_pow(digits.max(0) as u32);
        let method = match (Measure::of(from), Measure::of(to)) {
            _ if is_stored_alike && from.annotation == to.annotation => Method::Copy,
            (Some(Number { scale: old }), Some(Number { scale: new })) => rescale(power(new - old)?, power(old - new)?),
            (Some(Moment { tick: old, .. }), Some(Moment { tick: new, .. }))
            | (Some(Clock { tick: old }), Some(Clock { tick: new })) => rescale(old, new),
            // The file's type is given as it is stored.
            (Some(Number { scale: 0 }), Some(Duration { .. })) => rescale(1, 1),
            (Some(Number { scale: 0 }), None) if to.is_float() => Method::ToFloat,
            (None, None) if from.is_float() && to.is_float() => Method::ToFloat,
            (None, None) if is_string(from) && is_string(to) => Method::Copy,
            (None, None) if from.physical == Physical::BOOLEAN && to.physical == Physical::BOOLEAN => Method::Copy,
            _ => return None,
        };
        Some(Self { from: from.clone(), to: to.clone(), method })
    }

    /// Whether a batch can stay as it is.
    pub fn changes_nothing(&self) -> bool {
        matches!(self.method, Method::Copy) && self.from.width() == self.to.width()
    }

    /// The type by which a typed value means in the file what it means in the table, if there is one.
    /// `meant` is the table's type, as it is spelled.
    pub fn kind_for_literals(&self, meant: &ValueKind) -> Option<ValueKind> {
        let is_plain = meant.meaning == Default::default() && meant.annotation != Annotation::Date;
        match self.method {
            _ if self.changes_nothing() && self.from.annotation == self.to.annotation => Some(meant.clone()),
            Method::Copy | Method::Rescale(..) if is_plain && Measure::of(meant).is_some() => Some(self.from.clone()),
            _ => None,
        }
    }

    pub fn apply(&self, values: &Values) -> Result<Values> {
        let mut converted = Values::new(&self.to);
        for value in values.iter() {
            self.push(value, &mut converted).ok_or_else(|| {
                let value = Spelled(&self.from, value).brief();
                InspectError::Unsupported(format!("{value} cannot be held exactly as {}", self.to.label()))
            })?;
        }
        Ok(converted)
    }

    fn push(&self, value: &[u8], converted: &mut Values) -> Option<()> {
        match self.method {
            Method::Copy if self.to.width().is_some_and(|width| width != value.len()) => return None,
            Method::Copy => converted.push(value),
            Method::Rescale(times, over) => {
                let scaled = integer(&self.from, value)?.checked_mul(times).filter(|scaled| scaled % over == 0)?;
                literal::with_whole(&self.to, scaled / over, |bytes| converted.push(bytes))?;
            }
            Method::ToFloat => {
                let exact = |whole: i128| Some(whole as f64).filter(|number| *number as i128 == whole);
                let number = if self.from.is_float() { float(value)? } else { exact(integer(&self.from, value)?)? };
                match self.to.physical {
                    Physical::DOUBLE => converted.push(&number.to_le_bytes()),
                    Physical::FLOAT if number.is_nan() || f64::from(number as f32) == number => {
                        converted.push(&(number as f32).to_le_bytes())
                    }
                    _ => return None,
                }
            }
        }
        Some(())
    }
}
