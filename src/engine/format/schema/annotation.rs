//! What stored values mean.

use std::ops::Range;

use parquet::basic::{ConvertedType, Type as Physical};

use super::meaning::Meaning;
use crate::engine::format::idl;
use crate::engine::format::thrift::Value;

/// Far beyond any real decimal; keeps a damaged scale from spelling gigabytes of zeros.
const MAX_SCALE: i64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unit {
    Millis,
    Micros,
    Nanos,
}

impl Unit {
    pub fn digits(self) -> u32 {
        3 * (self as u32 + 1)
    }

    pub fn per_second(self) -> i64 {
        10i64.pow(self.digits())
    }

    pub fn label(self) -> &'static str {
        ["MILLIS", "MICROS", "NANOS"][self as usize]
    }
}

/// A logical type, or the converted type of an older writer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Annotation {
    None,
    String,
    Enum,
    Json,
    Bson,
    Uuid,
    Float16,
    Date,
    Time {
        unit: Unit,
        utc: bool,
    },
    Timestamp {
        unit: Unit,
        utc: bool,
    },
    Decimal {
        precision: i64,
        scale: i64,
    },
    Integer {
        bits: i64,
        signed: bool,
    },
    Interval,
    /// The format's UNKNOWN: every value is null.
    Null,
    List,
    Map,
    MapKeyValue,
    Variant,
    Geometry(Option<String>),
    Geography(Option<String>),
    /// A member of the `LogicalType` union that is newer than this code.
    Unrecognized(i16),
}

impl Annotation {
    pub fn of(element: &Value) -> Self {
        let logical = element.field(idl::schema_element::LOGICAL_TYPE).and_then(Value::member);
        let known = logical.and_then(|(id, details)| Self::logical(id, details)).or_else(|| Self::converted(element));
        known.unwrap_or(logical.map_or(Self::None, |(id, _)| Self::Unrecognized(id)))
    }

    fn logical(id: i16, details: &Value) -> Option<Self> {
        use idl::logical_type::*;
        use idl::{decimal_type, geometry_type, int_type, time_type};
        let utc = || details.bool(time_type::IS_ADJUSTED_TO_UTC);
        let unit = || {
            let (member, _) = details.field(time_type::UNIT)?.member()?;
            [Unit::Millis, Unit::Micros, Unit::Nanos].get((member as usize).checked_sub(1)?).copied()
        };
        let crs = || details.bytes(geometry_type::CRS).map(|crs| String::from_utf8_lossy(crs).into_owned());
        Some(match id {
            STRING => Self::String,
            MAP => Self::Map,
            LIST => Self::List,
            ENUM => Self::Enum,
            DECIMAL => Self::Decimal {
                scale: details.int(decimal_type::SCALE)?,
                precision: details.int(decimal_type::PRECISION)?,
            },
            DATE => Self::Date,
            TIME => Self::Time { utc: utc()?, unit: unit()? },
            TIMESTAMP => Self::Timestamp { utc: utc()?, unit: unit()? },
            INTEGER => {
                Self::Integer { bits: details.int(int_type::BIT_WIDTH)?, signed: details.bool(int_type::IS_SIGNED)? }
            }
            UNKNOWN => Self::Null,
            JSON => Self::Json,
            BSON => Self::Bson,
            UUID => Self::Uuid,
            FLOAT16 => Self::Float16,
            VARIANT => Self::Variant,
            GEOMETRY => Self::Geometry(crs()),
            GEOGRAPHY => Self::Geography(crs()),
            _ => return None,
        })
    }

    fn converted(element: &Value) -> Option<Self> {
        use ConvertedType::*;
        use idl::schema_element::{CONVERTED_TYPE, PRECISION, SCALE};
        let declared = element.int(CONVERTED_TYPE)?;
        Some(match ConvertedType::VARIANTS.iter().find(|known| **known as i64 == declared)? {
            UTF8 => Self::String,
            MAP => Self::Map,
            MAP_KEY_VALUE => Self::MapKeyValue,
            LIST => Self::List,
            ENUM => Self::Enum,
            DECIMAL => {
                Self::Decimal { scale: element.int(SCALE).unwrap_or(0), precision: element.int(PRECISION).unwrap_or(0) }
            }
            DATE => Self::Date,
            TIME_MILLIS => Self::Time { unit: Unit::Millis, utc: true },
            TIME_MICROS => Self::Time { unit: Unit::Micros, utc: true },
            TIMESTAMP_MILLIS => Self::Timestamp { unit: Unit::Millis, utc: true },
            TIMESTAMP_MICROS => Self::Timestamp { unit: Unit::Micros, utc: true },
            UINT_8 => Self::Integer { bits: 8, signed: false },
            UINT_16 => Self::Integer { bits: 16, signed: false },
            UINT_32 => Self::Integer { bits: 32, signed: false },
            UINT_64 => Self::Integer { bits: 64, signed: false },
            INT_8 => Self::Integer { bits: 8, signed: true },
            INT_16 => Self::Integer { bits: 16, signed: true },
            INT_32 => Self::Integer { bits: 32, signed: true },
            INT_64 => Self::Integer { bits: 64, signed: true },
            JSON => Self::Json,
            BSON => Self::Bson,
            INTERVAL => Self::Interval,
            NONE => return None,
        })
    }

    /// Whether values stored this way can have this meaning.
    pub fn fits(&self, physical: Physical, length: usize) -> bool {
        use Physical::*;
        let is_bytes = matches!(physical, BYTE_ARRAY | FIXED_LEN_BYTE_ARRAY);
        let is_integer = matches!(physical, INT32 | INT64);
        let is_fixed = |bytes| physical == FIXED_LEN_BYTE_ARRAY && length == bytes;
        match self {
            Self::None | Self::Null | Self::Unrecognized(_) => true,
            Self::String | Self::Enum | Self::Json | Self::Bson | Self::Geometry(_) | Self::Geography(_) => is_bytes,
            Self::Uuid => is_fixed(16),
            Self::Float16 => is_fixed(2),
            Self::Interval => is_fixed(12),
            Self::Date => physical == INT32,
            Self::Timestamp { .. } => physical == INT64,
            Self::Time { .. } | Self::Integer { .. } => is_integer,
            Self::Decimal { scale, .. } => (is_bytes || is_integer) && (0..=MAX_SCALE).contains(scale),
            Self::List | Self::Map | Self::MapKeyValue | Self::Variant => false,
        }
    }

    pub fn label(&self) -> Option<String> {
        let zone = |utc: &bool| if *utc { "UTC" } else { "local" };
        Some(match self {
            Self::None => return None,
            Self::Time { unit, utc } => format!("TIME({}, {})", unit.label(), zone(utc)),
            Self::Timestamp { unit, utc } => format!("TIMESTAMP({}, {})", unit.label(), zone(utc)),
            Self::Decimal { precision, scale } => format!("DECIMAL({precision},{scale})"),
            Self::Integer { bits, signed } => format!("{}INT{bits}", if *signed { "" } else { "U" }),
            Self::Geometry(_) => "GEOMETRY".to_owned(),
            Self::Geography(_) => "GEOGRAPHY".to_owned(),
            Self::MapKeyValue => "MAP_KEY_VALUE".to_owned(),
            Self::Null => "UNKNOWN".to_owned(),
            Self::Unrecognized(id) => format!("Unrecognized type {id}"),
            plain => format!("{plain:?}").to_uppercase(),
        })
    }

    /// The spelling of parquet-mr's message syntax.
    pub fn message_label(&self) -> Option<String> {
        match self {
            Self::Time { unit, utc } => Some(format!("TIME({},{utc})", unit.label())),
            Self::Timestamp { unit, utc } => Some(format!("TIMESTAMP({},{utc})", unit.label())),
            Self::Integer { bits, signed } => Some(format!("INTEGER({bits},{signed})")),
            Self::Geometry(Some(crs)) => Some(format!("GEOMETRY({crs})")),
            Self::Geography(Some(crs)) => Some(format!("GEOGRAPHY({crs})")),
            Self::Unrecognized(_) => None,
            other => other.label(),
        }
    }
}

/// How a column's values are stored, and what they mean.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ValueKind {
    pub physical: Physical,
    /// The width of a FIXED_LEN_BYTE_ARRAY.
    pub length: usize,
    /// Always fits the physical type.
    pub annotation: Annotation,
    /// Fits the rest. There is none where values are spelled as they are stored.
    pub meaning: Meaning,
}

impl ValueKind {
    pub fn plain(physical: Physical) -> Self {
        Self { physical, length: 0, annotation: Annotation::None, meaning: Meaning::None }
    }

    /// The bytes of one decoded value, where all have the same. A boolean takes one.
    pub fn width(&self) -> Option<usize> {
        match self.physical {
            Physical::BOOLEAN => Some(1),
            Physical::INT32 | Physical::FLOAT => Some(4),
            Physical::INT64 | Physical::DOUBLE => Some(8),
            Physical::INT96 => Some(12),
            Physical::FIXED_LEN_BYTE_ARRAY => Some(self.length),
            Physical::BYTE_ARRAY => None,
        }
    }

    pub fn is_bytes(&self) -> bool {
        matches!(self.physical, Physical::BYTE_ARRAY | Physical::FIXED_LEN_BYTE_ARRAY)
    }

    pub fn is_text(&self) -> bool {
        matches!(self.annotation, Annotation::String | Annotation::Enum | Annotation::Json)
    }

    pub fn is_float(&self) -> bool {
        matches!(self.physical, Physical::FLOAT | Physical::DOUBLE) || matches!(self.annotation, Annotation::Float16)
    }

    pub fn is_temporal(&self) -> bool {
        self.physical == Physical::INT96
            || matches!(self.annotation, Annotation::Date | Annotation::Time { .. } | Annotation::Timestamp { .. })
    }

    pub fn is_numeric(&self) -> bool {
        let is_integer = matches!(self.physical, Physical::INT32 | Physical::INT64) && !self.is_temporal();
        match self.meaning {
            Meaning::None => is_integer || self.is_float() || matches!(self.annotation, Annotation::Decimal { .. }),
            Meaning::Int128 { .. } => true,
            _ => false,
        }
    }

    pub fn is_unsigned(&self) -> bool {
        matches!(self.annotation, Annotation::Integer { signed: false, .. })
            || self.meaning == Meaning::Int128 { signed: false }
    }

    /// What an integer of 8 or 16 bits can be.
    pub fn narrow_range(&self) -> Option<Range<i64>> {
        match self.annotation {
            Annotation::Integer { bits: bits @ (8 | 16), signed } if self.physical == Physical::INT32 => {
                Some(if signed { -(1 << (bits - 1))..1 << (bits - 1) } else { 0..1 << bits })
            }
            _ => None,
        }
    }

    pub fn physical_label(&self) -> String {
        match self.physical {
            Physical::FIXED_LEN_BYTE_ARRAY => format!("FIXED_LEN_BYTE_ARRAY({})", self.length),
            other => other.to_string(),
        }
    }

    pub fn label(&self) -> String {
        match self.annotation {
            Annotation::Unrecognized(_) => None,
            _ => self.annotation.label(),
        }
        .unwrap_or_else(|| self.physical_label())
    }
}
