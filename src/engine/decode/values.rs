//! Decoded values as their plain bytes, the form that statistics and bloom filters use too.

use std::ops::Range;

use crate::engine::Result;
use crate::engine::format::ValueKind;
use crate::engine::io::Charge;
use crate::engine::pages::Chunk;
use crate::model::append;

pub enum Values {
    Fixed {
        width: usize,
        len: usize,
        data: Vec<u8>,
    },
    /// `edges` has the start of each value in `data`, and then the end of the last.
    Variable {
        data: Vec<u8>,
        edges: Vec<u32>,
    },
}

impl Values {
    pub fn new(kind: &ValueKind) -> Self {
        match kind.width() {
            Some(width) => Self::Fixed { width, len: 0, data: Vec::new() },
            None => Self::Variable { data: Vec::new(), edges: vec![0] },
        }
    }

    /// Has `read` give up to `most` values that take little room together, or else one that takes much.
    pub async fn read_some(
        chunk: &Chunk<'_>,
        most: usize,
        mut read: impl AsyncFnMut(usize, &mut Sink) -> Result<usize>,
    ) -> Result<Self> {
        /// What the processor's cache holds with ease.
        const LITTLE_ROOM: u64 = 256 << 10;
        let mut values = Self::new(&chunk.leaf().kind);
        let mut charge = chunk.account().open();
        let limit = LITTLE_ROOM.min(chunk.budget().batch());
        if read(most, &mut Sink { values: &mut values, charge: &mut charge, limit }).await? == 0 {
            read(1, &mut Sink::unlimited(&mut values, &mut charge)).await?;
        }
        Ok(values)
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Fixed { len, .. } => *len,
            Self::Variable { edges, .. } => edges.len() - 1,
        }
    }

    /// The bytes held.
    pub fn size(&self) -> u64 {
        match self {
            Self::Fixed { data, .. } => data.len() as u64,
            Self::Variable { data, .. } => (data.len() + 4 * self.len()) as u64,
        }
    }

    /// What one more value of this length adds to [`Self::size`].
    pub fn cost(&self, len: usize) -> u64 {
        len as u64 + if matches!(self, Self::Variable { .. }) { 4 } else { 0 }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        match self {
            Self::Fixed { width, len, data } => (index < *len).then(|| &data[index * width..][..*width]),
            Self::Variable { data, edges } => {
                let [start, end] = edges.get(index..)?.first_chunk()?;
                Some(&data[*start as usize..*end as usize])
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> + Clone {
        (0..self.len()).filter_map(|index| self.get(index))
    }

    /// As a loop over [`Self::iter`], with no checks between one value and the next.
    #[inline(always)]
    pub fn for_each(&self, mut visit: impl FnMut(&[u8])) {
        match self {
            Self::Fixed { width: 0, len, .. } => (0..*len).for_each(|_| visit(&[])),
            Self::Fixed { width, data, .. } => {
                for value in data.chunks_exact(*width) {
                    visit(value);
                }
            }
            Self::Variable { data, edges } => {
                for ends in edges.windows(2) {
                    visit(&data[ends[0] as usize..ends[1] as usize]);
                }
            }
        }
    }

    /// Appends what `function` gives for each value.
    #[inline(always)]
    pub fn map_into<T>(&self, results: &mut Vec<T>, function: &impl Fn(&[u8]) -> T) {
        results.reserve(self.len());
        self.for_each(|value| results.push(function(value)));
    }

    /// Keeps these runs of values, which are in order and may reach past the end.
    pub fn keep_runs(&mut self, runs: impl Iterator<Item = Range<usize>>) {
        let mut kept = match self {
            Self::Fixed { width, .. } => Self::Fixed { width: *width, len: 0, data: Vec::new() },
            Self::Variable { .. } => Self::Variable { data: Vec::new(), edges: vec![0] },
        };
        runs.flatten().map_while(|index| self.get(index)).for_each(|value| kept.push(value));
        *self = kept;
    }

    /// The values as INT32s.
    pub fn ints(&self) -> impl Iterator<Item = i32> + Clone {
        let data = if let Self::Fixed { data, .. } = self { &data[..] } else { &[] };
        data.as_chunks().0.iter().map(|bytes| i32::from_le_bytes(*bytes))
    }

    #[inline(always)]
    pub fn push(&mut self, value: &[u8]) {
        self.push_piece(value);
        self.end_values(1);
    }

    /// For this many more, which add this much to [`Self::size`].
    fn reserve(&mut self, count: usize, size: usize) {
        match self {
            Self::Fixed { data, .. } => data.reserve(size),
            Self::Variable { data, edges } => {
                data.reserve(size - 4 * count);
                edges.reserve(count);
            }
        }
    }

    /// Adds bytes that [`Self::end_values`] will make values of.
    #[inline(always)]
    pub fn push_piece(&mut self, piece: &[u8]) {
        let (Self::Fixed { data, .. } | Self::Variable { data, .. }) = self;
        append(data, piece);
    }

    /// Declares the pieces so far to be `count` values of the fixed width, or one of any length.
    #[inline(always)]
    pub fn end_values(&mut self, count: usize) {
        match self {
            Self::Fixed { len, .. } => *len += count,
            Self::Variable { data, edges } => edges.push(data.len() as u32),
        }
    }
}

/// Where a decoder puts values.
pub struct Sink<'a> {
    pub values: &'a mut Values,
    pub charge: &'a mut Charge,
    /// A decoder stops before a value that would take the values past this size.
    pub limit: u64,
}

impl<'a> Sink<'a> {
    pub fn unlimited(values: &'a mut Values, charge: &'a mut Charge) -> Self {
        Self { values, charge, limit: u64::MAX }
    }

    pub fn room(&self) -> u64 {
        self.limit.saturating_sub(self.values.size())
    }

    /// Charges a value of this length, unless it is past the limit. Gives whether it did.
    pub fn admit(&mut self, len: usize) -> Result<bool> {
        let cost = self.values.cost(len);
        if cost > self.room() {
            return Ok(false);
        }
        self.charge.add(cost).map(|()| true)
    }

    /// Adds as many of `values` as there is room for, and gives how many.
    #[inline]
    pub fn extend<'v>(&mut self, values: impl Iterator<Item = &'v [u8]> + Clone) -> Result<usize> {
        let (room, mut count, mut size) = (self.room(), 0, 0);
        for cost in values.clone().map(|value| self.values.cost(value.len())) {
            if size + cost > room {
                break;
            }
            size += cost;
            count += 1;
        }
        self.charge.add(size)?;
        self.values.reserve(count, size as usize);
        values.take(count).for_each(|value| self.values.push(value));
        Ok(count)
    }

    /// Adds as many of the `entries` at `indices` as there is room for, and gives how many. All must exist.
    #[inline(never)]
    pub fn gather(&mut self, entries: &Values, indices: &[u32]) -> Result<usize> {
        let room = self.room();
        match (entries, &mut *self.values) {
            (Values::Fixed { width: width @ (4 | 8), data: entries, .. }, Values::Fixed { len, data, .. }) => {
                let indices = &indices[..(room / *width as u64).min(indices.len() as u64) as usize];
                self.charge.add(indices.len() as u64 * *width as u64)?;
                if *width == 4 {
                    gather_fixed::<4>(entries, indices, data)
                } else {
                    gather_fixed::<8>(entries, indices, data)
                }
                *len += indices.len();
                Ok(indices.len())
            }
            _ => self.extend(indices.iter().map_while(|index| entries.get(*index as usize))),
        }
    }
}

/// With the width a constant, each copy is one instruction.
fn gather_fixed<const WIDTH: usize>(entries: &[u8], indices: &[u32], output: &mut Vec<u8>) {
    let (entries, start) = (entries.as_chunks::<WIDTH>().0, output.len());
    output.resize(start + indices.len() * WIDTH, 0);
    for (value, index) in output[start..].as_chunks_mut().0.iter_mut().zip(indices) {
        *value = entries[*index as usize];
    }
}
