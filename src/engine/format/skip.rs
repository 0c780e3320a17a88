//! Passes over values in Thrift's compact protocol. The library is slow at that, which a wide footer shows.

use super::rewrite::type_code;
use super::thrift::TType;

/// Deeper values are left to the library.
const MAX_DEPTH: u8 = 16;

/// The bytes after the value at the start of `bytes`. `None` for all that is unusual, damage too.
pub fn after_value(mut bytes: &[u8], kind: TType) -> Option<&[u8]> {
    let is_usual = matches!(kind, TType::I16 | TType::I32 | TType::I64 | TType::String | TType::List | TType::Struct);
    is_usual.then(|| skip(&mut bytes, type_code(kind), 0))??;
    Some(bytes)
}

#[inline(always)]
fn byte(bytes: &mut &[u8]) -> Option<u8> {
    bytes.split_off_first().copied()
}

/// A varint of at most `most_bytes`.
#[inline(always)]
fn number(bytes: &mut &[u8], most_bytes: u32) -> Option<u64> {
    let mut number = 0;
    for position in 0..most_bytes {
        let byte = byte(bytes)?;
        number |= u64::from(byte & 0x7F) << (7 * position);
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn length(bytes: &mut &[u8]) -> Option<usize> {
    number(bytes, 4).map(|length| length as usize)
}

#[inline(always)]
fn skip(bytes: &mut &[u8], code: u8, depth: u8) -> Option<()> {
    match code {
        3 => byte(bytes).map(drop),
        4 | 5 => number(bytes, 5).map(drop),
        6 => number(bytes, 10).map(drop),
        7 => bytes.split_off(..size_of::<f64>()).map(drop),
        8 => length(bytes).and_then(|length| bytes.split_off(..length)).map(drop),
        9 if depth < MAX_DEPTH => skip_list(bytes, depth + 1),
        12 if depth < MAX_DEPTH => skip_struct(bytes, depth + 1),
        _ => None,
    }
}

fn skip_list(bytes: &mut &[u8], depth: u8) -> Option<()> {
    let header = byte(bytes)?;
    let items = if header >> 4 == 15 { length(bytes)? } else { usize::from(header >> 4) };
    let has_known_type = (3..=12).contains(&(header & 15));
    has_known_type.then(|| (0..items).try_for_each(|_| skip(bytes, header & 15, depth)))?
}

fn skip_struct(bytes: &mut &[u8], depth: u8) -> Option<()> {
    loop {
        let header = byte(bytes)?;
        match (header >> 4, header & 15) {
            (_, 0) => return Some(()),
            // An id that is written out.
            (0, _) => return None,
            // A boolean field has its value in the header.
            (_, 1 | 2) => {}
            (_, code) => skip(bytes, code, depth)?,
        }
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use thrift::protocol::{TCompactInputProtocol, TInputProtocol};

    use super::*;

    #[test]
    fn whatever_it_passes_the_library_passes_alike() {
        let mut rng = fastrand::Rng::with_seed(1);
        let likely = [0, 0, 0, 1, 3, 0x11, 0x13, 0x15, 0x26, 0x17, 0x18, 0x19, 0x1C, 0x2C, 0xF5, 0x80];
        let mut passed = 0;
        for _ in 0..50_000 {
            let byte = |_| if rng.u8(..10) == 0 { rng.u8(..) } else { likely[rng.usize(..likely.len())] };
            let bytes: Vec<_> = (0..40).map(byte).collect();
            let Some(rest) = after_value(&bytes, TType::Struct) else { continue };
            let mut theirs = &bytes[..];
            TCompactInputProtocol::new(&mut theirs).skip(TType::Struct).unwrap();
            assert_eq!(rest, theirs, "{bytes:?}");
            passed += usize::from(rest.len() < 30);
        }
        assert!(passed > 1000, "{passed}");
    }
}
