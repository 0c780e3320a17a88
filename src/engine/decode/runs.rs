//! The hybrid of runs and packed bits in which levels and dictionary indices are stored.
//!
//! A run is handed over as a value and a length, so passing a million equal levels is one step.

/// Packed values come in groups of this many, which take a whole number of bytes.
const GROUP: usize = 8;
/// How many packed values are unpacked at a time.
const UNPACKED: usize = 64;
pub const MAX_WIDTH: u8 = 32;
/// With this much input, the decoder can always go on: a header and a value, or a group.
pub const LONGEST_STEP: usize = 10 + MAX_WIDTH as usize;

#[derive(Clone, Copy)]
pub enum Run<'a> {
    Same { value: u32, len: usize },
    Mixed(&'a [u32]),
}

impl Run<'_> {
    pub fn len(self) -> usize {
        match self {
            Self::Same { len, .. } => len,
            Self::Mixed(values) => values.len(),
        }
    }

    /// Its first `most` values, or all.
    pub fn start(self, most: usize) -> Self {
        match self {
            Self::Same { value, len } => Self::Same { value, len: len.min(most) },
            Self::Mixed(values) => Self::Mixed(&values[..values.len().min(most)]),
        }
    }

    pub fn count(self, wanted: u32) -> usize {
        match self {
            Self::Same { value, len } => len * usize::from(value == wanted),
            Self::Mixed(values) => values.iter().filter(|value| **value == wanted).count(),
        }
    }

    pub fn max(self) -> u32 {
        match self {
            Self::Same { value, .. } => value,
            Self::Mixed(values) => values.iter().fold(0, |max, value| max.max(*value)),
        }
    }

    pub fn append_to<T: Copy>(self, output: &mut Vec<T>, convert: impl Fn(u32) -> T) {
        match self {
            Self::Same { value, len } => output.resize(output.len() + len, convert(value)),
            Self::Mixed(values) => output.extend(values.iter().map(|value| convert(*value))),
        }
    }
}

/// It holds no input, so the input can arrive in pieces.
#[derive(Clone)]
pub struct Runs {
    width: usize,
    repeated: u32,
    repeats_left: usize,
    /// The groups of the present packed run that are still in the input.
    groups_left: usize,
    unpacked: [u32; UNPACKED],
    unread: std::ops::Range<usize>,
}

pub fn varint(input: &mut &[u8]) -> Option<u64> {
    let len = input.iter().take(10).position(|byte| *byte < 0x80)? + 1;
    Some(input.split_off(..len)?.iter().rev().fold(0, |number, byte| number << 7 | u64::from(byte & 0x7F)))
}

impl Runs {
    /// For values of `width` bits, up to [`MAX_WIDTH`].
    pub fn new(width: u8) -> Self {
        Self {
            width: width.into(),
            repeated: 0,
            repeats_left: 0,
            groups_left: 0,
            unpacked: [0; UNPACKED],
            unread: 0..0,
        }
    }

    /// For the deprecated BIT_PACKED encoding, which is one packed run without a header.
    pub fn packed(width: u8, count: usize) -> Self {
        Self { groups_left: count.div_ceil(GROUP), ..Self::new(width) }
    }

    /// The next values, without passing them. `None` if `input` is too short for any.
    #[inline(always)]
    pub fn peek(&mut self, input: &mut &[u8], is_last_input: bool) -> Option<Run<'_>> {
        loop {
            if self.repeats_left > 0 {
                return Some(Run::Same { value: self.repeated, len: self.repeats_left });
            }
            if !self.unread.is_empty() {
                return Some(Run::Mixed(&self.unpacked[self.unread.clone()]));
            }
            if self.groups_left > 0 { self.unpack(input, is_last_input)? } else { self.read_header(input)? }
        }
    }

    /// Passes some of what [`Self::peek`] gave.
    pub fn consume(&mut self, len: usize) {
        if self.repeats_left > 0 {
            self.repeats_left -= len;
        } else {
            self.unread.start += len;
        }
    }

    /// Passes up to `most` values, mostly without unpacking them. Gives how many `input` was enough for.
    pub fn skip(&mut self, input: &mut &[u8], is_last_input: bool, most: usize) -> usize {
        let mut left = most;
        while left > 0 {
            if self.repeats_left == 0 && self.unread.is_empty() {
                if self.groups_left == 0 && self.read_header(input).is_some() {
                    continue;
                }
                let groups = self.groups_left.min(left / GROUP).min(input.len() / self.width.max(1));
                if groups > 0 {
                    *input = &input[groups * self.width..];
                    self.groups_left -= groups;
                    left -= groups * GROUP;
                    continue;
                }
            }
            let Some(run) = self.peek(input, is_last_input) else { break };
            let len = run.len().min(left);
            self.consume(len);
            left -= len;
        }
        most - left
    }

    fn read_header(&mut self, input: &mut &[u8]) -> Option<()> {
        let mut rest = *input;
        let header = varint(&mut rest)?;
        let len = usize::try_from(header >> 1).unwrap_or(usize::MAX);
        if header & 1 == 0 {
            let bytes = rest.split_off(..self.width.div_ceil(8))?;
            self.repeated = bytes.iter().rev().fold(0, |value, byte| value << 8 | u32::from(*byte));
            self.repeats_left = len;
        } else if self.width == 0 {
            self.repeats_left = len.saturating_mul(GROUP);
        } else {
            self.groups_left = len;
        }
        *input = rest;
        Some(())
    }

    #[inline(never)]
    fn unpack(&mut self, input: &mut &[u8], is_last_input: bool) -> Option<()> {
        let width = self.width;
        let groups = self.groups_left.min(UNPACKED / GROUP).min(input.len() / width);
        // Some writers leave out the padding of the last group.
        let (len, count) = match groups {
            0 if is_last_input && input.len() * 8 >= width => (input.len(), input.len() * 8 / width),
            0 => return None,
            _ => (groups * width, groups * GROUP),
        };
        // Each value is taken from a word that may reach past the last byte.
        let mut padded;
        let bytes = match input.first_chunk() {
            Some(bytes) => bytes,
            None => {
                padded = [0; UNPACKED * size_of::<u32>() + size_of::<u64>()];
                padded[..len].copy_from_slice(&input[..len]);
                &padded
            }
        };
        let mask = (1 << width) - 1;
        for (group, values) in self.unpacked.as_chunks_mut::<GROUP>().0[..groups.max(1)].iter_mut().enumerate() {
            let value = |index: usize| {
                let bit = (group * GROUP + index) * width;
                let word =
                    bytes[usize::from((bit / 8) as u8)..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word));
                (word >> (bit % 8) & mask) as u32
            };
            *values = [value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)];
        }
        *input = &input[len..];
        self.groups_left -= groups.max(1);
        self.unread = 0..count;
        Some(())
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    /// Random runs of both kinds, bit by bit as the format describes them.
    fn encoded(rng: &mut fastrand::Rng, width: usize) -> (Vec<u8>, Vec<u32>) {
        let (mut bytes, mut values) = (Vec::new(), Vec::new());
        for _ in 0..20 {
            let (len, is_packed) = (rng.usize(..30), rng.bool());
            let mut value = || (rng.u64(..) & ((1 << width) - 1)) as u32;
            bytes.push((len << 1) as u8 | u8::from(is_packed));
            if is_packed {
                let packed: Vec<_> = (0..len * 8).map(|_| value()).collect();
                let bits: Vec<_> =
                    packed.iter().flat_map(|value| (0..width).map(move |bit| value >> bit & 1)).collect();
                bytes.extend(bits.chunks(8).map(|bits| bits.iter().rev().fold(0, |byte, bit| byte << 1 | *bit as u8)));
                values.extend(packed);
            } else {
                let value = value();
                bytes.extend(&value.to_le_bytes()[..width.div_ceil(8)]);
                values.extend(vec![value; len]);
            }
        }
        (bytes, values)
    }

    #[test]
    fn any_width_is_read_and_skipped_from_input_that_comes_in_pieces() {
        let mut rng = fastrand::Rng::with_seed(1);
        for width in (0..=MAX_WIDTH).flat_map(|width| [width; 10]) {
            let (bytes, values) = encoded(&mut rng, width.into());
            let (mut runs, mut read, mut next) = (Runs::new(width), 0, 0);
            while next < values.len() {
                let end = bytes.len().min(read + rng.usize(..2 * LONGEST_STEP));
                let (mut piece, is_last) = (&bytes[read..end], end == bytes.len());
                if rng.bool() {
                    next += runs.skip(&mut piece, is_last, rng.usize(..100));
                } else if let Some(run) = runs.peek(&mut piece, is_last) {
                    let mut got = Vec::new();
                    run.start(rng.usize(1..100)).append_to(&mut got, |value| value);
                    assert_eq!(got, values[next..next + got.len()], "width {width}");
                    runs.consume(got.len());
                    next += got.len();
                }
                read = end - piece.len();
            }
        }
    }

    #[test]
    fn a_last_group_without_its_padding_gives_its_whole_values() {
        let mut runs = Runs::new(8);
        let mut input = &[0b11, 7, 8, 9][..];

        assert!(runs.peek(&mut input, false).is_none());
        assert!(matches!(runs.peek(&mut input, true), Some(Run::Mixed([7, 8, 9]))));
    }
}
