//! Bloom filters.

use parquet::bloom_filter::Sbbf;

use super::metadata::unsigned;
use super::thrift::Value;
use super::{idl, thrift};
use crate::engine::Result;
use crate::engine::io::Charge;
use crate::model::InspectError;

/// The bit set comes in blocks of this many bytes.
const BLOCK: u64 = 32;
/// The id of the one algorithm, hash and compression that the format has.
const FIRST_MEMBER: i16 = 1;

pub struct BloomHeader {
    /// Its own bytes, which the bit set follows.
    pub len: u64,
    pub bit_set_len: u64,
}

impl BloomHeader {
    /// No header is longer.
    pub const LONGEST: u64 = 32;

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        use idl::bloom_header::{ALGORITHM, COMPRESSION, HASH, NUM_BYTES};
        let malformed = |detail: &str| InspectError::undecodable("the bloom filter", detail);
        let (header, len) = thrift::read_struct(bytes).map_err(|error| malformed(&thrift::describe(&error)))?;
        let is_known = |id| header.field(id).and_then(Value::member).is_some_and(|(member, _)| member == FIRST_MEMBER);
        if ![ALGORITHM, HASH, COMPRESSION].into_iter().all(is_known) {
            return Err(malformed("its algorithm, hash or compression is unknown"));
        }
        let bit_set_len = header.int(NUM_BYTES).map(unsigned).filter(|len| *len > 0 && len.is_multiple_of(BLOCK));
        Ok(Self { len: len as u64, bit_set_len: bit_set_len.ok_or_else(|| malformed("its length is invalid"))? })
    }
}

pub struct Bloom {
    filter: Sbbf,
    held: Charge,
}

impl Bloom {
    /// `held` is the charge for the bit set.
    pub fn new(bit_set: &[u8], held: Charge) -> Self {
        Self { filter: Sbbf::new(bit_set), held }
    }

    /// The bytes of its bit set.
    pub fn size(&self) -> u64 {
        self.held.bytes()
    }

    /// Whether exactly these bytes may have been added.
    pub fn has_bytes(&self, value: &[u8]) -> bool {
        self.filter.check(value)
    }
}
