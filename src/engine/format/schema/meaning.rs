//! What metadata outside the schema adds to a type. `value/meaning` finds it.

use std::rc::Rc;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Meaning {
    #[default]
    None,
    /// Ticks with this many decimals of a second.
    Duration(u32),
    /// An instant, in the zone of this name or offset.
    Zone(Rc<str>),
    /// A pandas ordinal.
    Period(Frequency),
    /// Well-known binary.
    Geometry,
    /// Text, wherever the bytes are such.
    MaybeText,
    /// Little-endian, as polars writes it.
    Int128 { signed: bool },
    /// The greatest value and its negative are the infinities.
    Unbounded,
    /// Days before 1582-10-15 are those of the Julian calendar.
    Julian,
    /// Each number is a position among these names.
    Labels(Rc<[String]>),
}

/// The length of a pandas period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Frequency {
    Year,
    Quarter,
    Month,
    /// With its last day, from 0 for Sunday.
    Week(i64),
    BusinessDay,
    Day,
    Hour,
    Minute,
    /// With this many decimals.
    Second(u32),
}
