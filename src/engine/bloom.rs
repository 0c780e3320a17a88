//! Bloom filters.

use std::ops::Range;

use parquet::basic::Type as Physical;
use parquet::bloom_filter::Sbbf;

use super::file::{ChunkId, ParquetFile, unsigned};
use super::io::Charge;
use super::order::Order;
use super::schema::ValueKind;
use super::spell::float;
use super::{Result, thrift};
use crate::model::InspectError;

pub struct Bloom {
    filter: Sbbf,
    /// The bytes of its bit set.
    pub len: u64,
    _held: Charge,
}

impl Bloom {
    /// Whether exactly these bytes may have been added.
    pub fn has_bytes(&self, value: &[u8]) -> bool {
        self.filter.check(value)
    }

    /// Whether any stored value may equal `value`. Some values can be stored in more than one way.
    pub fn may_hold(&self, kind: &ValueKind, value: &[u8]) -> bool {
        let is_padded_freely = kind.order() == Some(Order::Decimal) && kind.physical == Physical::BYTE_ARRAY;
        if is_padded_freely || kind.is_nan(value) || matches!(kind.physical, Physical::BOOLEAN | Physical::INT96) {
            return true;
        }
        let value = &match (float(value), kind.width()) {
            (Some(number), Some(2)) if kind.is_float() => half::f16::from_f64(number).to_le_bytes().to_vec(),
            (Some(number), Some(4)) if kind.is_float() => (number as f32).to_le_bytes().to_vec(),
            _ => value.to_vec(),
        };
        let mut other_zero = value.to_vec();
        if let Some(sign) = other_zero.last_mut().filter(|_| kind.is_float() && float(value) == Some(0.0)) {
            *sign ^= 0x80;
        }
        self.has_bytes(value) || self.has_bytes(&other_zero)
    }
}

impl ParquetFile {
    /// A filter's bytes to read ahead; just its header where the footer gives no length.
    pub(crate) fn bloom_range(&self, id: ChunkId) -> Option<Range<u64>> {
        self.index_range(self.chunk(id).bloom_filter_offset(), self.chunk(id).bloom_filter_length().or(Some(64)))
    }

    /// The offset of a chunk's bit set and its length, from the filter's own header.
    pub(crate) async fn bloom_extent(&self, id: ChunkId) -> Result<Option<(u64, u64)>> {
        let Some(start) = self.chunk(id).bloom_filter_offset().map(unsigned).filter(|start| *start > 0) else {
            return Ok(None);
        };
        let malformed =
            |detail: &str| InspectError::undecodable("the bloom filter", detail).at(|| self.place(id, None));
        let bytes = self.input().read(start..self.input().size.min(start + 32)).await?;
        let (header, header_len) = thrift::read_struct(&bytes).map_err(|error| malformed(&thrift::describe(&error)))?;
        if [2, 3, 4]
            .iter()
            .any(|id| header.field(*id).and_then(thrift::Value::member).is_none_or(|(member, _)| member != 1))
        {
            return Err(malformed("its algorithm, hash or compression is unknown"));
        }
        let len = header.int(1).map(unsigned).filter(|len| *len > 0 && len.is_multiple_of(32));
        Ok(Some((start + header_len as u64, len.ok_or_else(|| malformed("its length is invalid"))?)))
    }

    pub(crate) async fn bloom(&self, id: ChunkId) -> Result<Option<Bloom>> {
        let Some((start, len)) = self.bloom_extent(id).await? else { return Ok(None) };
        let held = self.budget.account().charge(len)?;
        Ok(Some(Bloom { filter: Sbbf::new(&self.input().read(start..start + len).await?), len, _held: held }))
    }
}
