//! Whether the bounds of a column can be trusted, which depends on its type and on its writer.

use std::cmp::Ordering;

use parquet::basic::{ColumnOrder, Type as Physical};

use super::order::{Order, Ordered};
use super::spell::integer;
use crate::engine::format::{Bounds, Meaning, Metadata, ValueKind};
use crate::model::{ChunkId, Distrust};

/// A minimum and a maximum, as plain bytes.
pub type ValueRange = [Vec<u8>; 2];

/// Judges the bounds of one stored column.
#[derive(Clone, Copy)]
pub struct Trust<'a> {
    metadata: &'a Metadata,
    leaf: usize,
    kind: &'a ValueKind,
}

/// The writer's name and version, such as `("parquet-mr", [1, 8, 1])`.
fn writer(created_by: &str) -> Option<(&str, [u32; 3])> {
    let (name, rest) = created_by.split_once(" version ").unwrap_or((created_by.split(" (").next()?, "0"));
    let mut parts = rest.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse().unwrap_or(0));
    Some((name.trim(), [parts.next()?, parts.next().unwrap_or(0), parts.next().unwrap_or(0)]))
}

impl<'a> Trust<'a> {
    pub fn new(metadata: &'a Metadata, leaf: usize) -> Self {
        Self { metadata, leaf, kind: &metadata.leaf(leaf).kind }
    }

    /// Min and max, if both are there, can be compared, and are in order. They may still be untrustworthy.
    pub fn declared_range(self, bounds: &Bounds) -> Option<[&[u8]; 2]> {
        let (min, max) = bounds.min.as_deref().zip(bounds.max.as_deref())?;
        // Only plain bytes may be truncated; a short number is a different number.
        let is_whole = |bound: &[u8]| {
            self.kind.order() == Some(Order::Bytes) || self.kind.width().is_none_or(|width| width == bound.len())
        };
        (is_whole(min) && is_whole(max) && self.kind.compare(min, max)?.is_le()).then_some([min, max])
    }

    /// Min and max, if a reader may rely on them.
    pub fn range(self, bounds: &Bounds) -> Option<ValueRange> {
        let range = self.declared_range(bounds).filter(|_| self.distrust(bounds).is_none())?;
        Some(range.map(<[u8]>::to_vec))
    }

    /// As [`Self::range`], of the column's chunk in a row group.
    pub fn group_range(self, group: usize) -> Option<ValueRange> {
        self.range(&self.metadata.bounds(ChunkId { group, leaf: self.leaf })?)
    }

    /// Whether a bound is missing because the writer leaves out those of over 4 KiB, as parquet-cpp and parquet-mr do.
    pub fn drops_long_bounds(self, bounds: &Bounds) -> bool {
        let is_such_writer = self.metadata.is_written_by("parquet-cpp") || self.metadata.is_written_by("parquet-mr");
        let has_strings = self.kind.order() == Some(Order::Bytes);
        is_such_writer && has_strings && bounds.nulls.is_some() && (bounds.min.is_none() || bounds.max.is_none())
    }

    /// Why a reader must not use these bounds, if there are any and it must not.
    pub fn distrust(self, bounds: &Bounds) -> Option<Distrust> {
        let min = bounds.min.as_ref()?;
        let is_inverted = || bounds.max.as_ref().and_then(|max| self.kind.compare(min, max)) == Some(Ordering::Greater);
        self.undefined_order(bounds).or_else(|| is_inverted().then_some(Distrust::Inverted))
    }

    /// Why these bounds promise nothing about the values, whatever they are.
    pub fn undefined_order(self, bounds: &Bounds) -> Option<Distrust> {
        let kind = self.kind;
        let order = self.metadata.column_order(self.leaf);
        let created_by = self.metadata.writer();
        let is_before =
            |name, fixed| writer(created_by).is_some_and(|(writer, version)| writer == name && version < fixed);
        let is_old_cpp = || is_before("parquet-cpp", [4, 0, 0]) || is_before("parquet-cpp-arrow", [4, 0, 0]);
        let has_one_value = bounds.min == bounds.max;
        Some(match () {
            () if kind.order().is_none() => Distrust::Unordered,
            () if order == Some(ColumnOrder::UNKNOWN) || matches!(kind.meaning, Meaning::Int128 { .. }) => {
                Distrust::UnknownOrder
            }
            () if kind.physical == Physical::INT96 && order != Some(ColumnOrder::INT96_TIMESTAMP_ORDER) => {
                Distrust::Int96
            }
            () if kind.is_bytes() && is_before("parquet-mr", [1, 8, 0]) => Distrust::CorruptByOldJava,
            () if kind.is_bytes() && bounds.is_deprecated && created_by.is_empty() => Distrust::UnnamedWriter,
            () if kind.sorts_as_signed() || has_one_value => return None,
            () if is_before("parquet-mr", [1, 10, 0]) => Distrust::SignedByOldJava,
            () if is_before("parquet-cpp", [1, 3, 0]) => Distrust::SignedByOldCpp,
            () if bounds.is_deprecated => Distrust::SignedAsDeprecated,
            () if order.is_none() => Distrust::UndeclaredOrder,
            () if kind.order() == Some(Order::Decimal) && is_old_cpp() => Distrust::DecimalByOldCpp,
            () => return None,
        })
    }

    /// The lowest and highest bound of the whole column, if every chunk with values has trusted ones.
    pub fn column_range(self) -> Option<Bounds> {
        let mut whole = Bounds::default();
        for id in self.metadata.chunks_of(self.leaf).filter(|id| self.metadata.may_have_values(*id)) {
            let bounds = self.metadata.bounds(id)?;
            let [min, max] = self.range(&bounds)?;
            if whole.min.as_ref().is_none_or(|known| self.kind.compare(&min, known) == Some(Ordering::Less)) {
                whole.min = Some(min);
                whole.exact[0] = bounds.exact[0];
            }
            if whole.max.as_ref().is_none_or(|known| self.kind.compare(&max, known) == Some(Ordering::Greater)) {
                whole.max = Some(max);
                whole.exact[1] = bounds.exact[1];
            }
        }
        whole.min.is_some().then_some(whole)
    }

    /// [`Self::column_range`] as whole numbers: days, ticks or integers.
    pub fn integer_range(self) -> Option<[i128; 2]> {
        let bounds = self.column_range()?;
        Some([integer(self.kind, &bounds.min?)?, integer(self.kind, &bounds.max?)?])
    }
}
