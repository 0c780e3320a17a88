//! Decoded values as their plain bytes, the form that statistics and bloom filters use too.

use arrow_array::builder::{ArrayBuilder, BinaryBuilder};

use crate::engine::schema::ValueKind;

pub enum Values {
    Fixed { width: usize, len: usize, data: Vec<u8> },
    Variable(BinaryBuilder),
}

impl Values {
    pub fn new(kind: &ValueKind) -> Self {
        match kind.width() {
            Some(width) => Self::Fixed { width, len: 0, data: Vec::new() },
            None => Self::Variable(BinaryBuilder::with_capacity(0, 0)),
        }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Fixed { len, .. } => *len,
            Self::Variable(values) => values.len(),
        }
    }

    /// The bytes held.
    pub fn size(&self) -> u64 {
        match self {
            Self::Fixed { data, .. } => data.len() as u64,
            Self::Variable(values) => (values.values_slice().len() + 4 * values.len()) as u64,
        }
    }

    /// What one more value of this length adds to [`Self::size`].
    pub fn cost(&self, len: usize) -> u64 {
        len as u64 + if matches!(self, Self::Variable(_)) { 4 } else { 0 }
    }

    pub fn get(&self, index: usize) -> Option<&[u8]> {
        match self {
            Self::Fixed { width, len, data } => (index < *len).then(|| &data[index * width..][..*width]),
            Self::Variable(values) => {
                let [start, end] = values.offsets_slice().get(index..)?.first_chunk()?;
                Some(&values.values_slice()[*start as usize..*end as usize])
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// The values as dictionary indices or other INT32s.
    pub fn ints(&self) -> impl Iterator<Item = i32> + Clone {
        let data = if let Self::Fixed { data, .. } = self { &data[..] } else { &[] };
        data.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes))
    }

    pub fn push(&mut self, value: &[u8]) {
        match self {
            Self::Fixed { .. } => self.extend_fixed(value, 1),
            Self::Variable(values) => values.append_value(value),
        }
    }

    /// Adds `count` values of the fixed width, laid end to end.
    pub fn extend_fixed(&mut self, bytes: &[u8], count: usize) {
        if let Self::Fixed { len, data, .. } = self {
            data.extend_from_slice(bytes);
            *len += count;
        }
    }
}
