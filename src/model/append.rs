//! Appending and testing a few bytes. In wasm, a copy of unknown length is a call out to the browser, which takes longer than
//! all else that is done with a short value.

/// As `extend_from_slice`.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    match bytes.len() {
        ..4 => bytes.iter().for_each(|byte| out.push(*byte)),
        4..8 => append_ends::<4>(out, bytes),
        8..16 => append_ends::<8>(out, bytes),
        16..32 => append_ends::<16>(out, bytes),
        32..=64 => append_ends::<32>(out, bytes),
        _ => out.extend_from_slice(bytes),
    }
}

/// Two copies of a fixed length, which overlap.
#[inline(always)]
#[expect(unsafe_code, reason = "every safe way to grow a vector is a call, in code that is compiled for size")]
fn append_ends<const LEN: usize>(out: &mut Vec<u8>, bytes: &[u8]) {
    assert!((LEN..=2 * LEN).contains(&bytes.len()));
    if out.capacity() - out.len() < bytes.len() {
        out.reserve(bytes.len());
    }
    let last = bytes.len() - LEN;
    // SAFETY: There is room for `bytes`. Both copies lie within it, and together they cover it.
    unsafe {
        let end = out.as_mut_ptr().add(out.len());
        end.copy_from_nonoverlapping(bytes.as_ptr(), LEN);
        end.add(last).copy_from_nonoverlapping(bytes.as_ptr().add(last), LEN);
        out.set_len(out.len() + bytes.len());
    }
}

/// Whether `test` holds for any byte. Without branches in it, sixteen are tested in one step.
#[inline(always)]
pub fn has_any(bytes: &[u8], test: impl Fn(u8) -> bool) -> bool {
    let in_block = |block: &[u8; 16]| block.iter().fold(0, |found, byte| found | u8::from(test(*byte))) != 0;
    match bytes.last_chunk() {
        Some(last) => in_block(last) || bytes.as_chunks().0.iter().any(in_block),
        None => bytes.iter().any(|byte| test(*byte)),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_byte_is_found_at_every_place_of_every_length() {
        let bytes: Vec<u8> = (0..50).collect();
        for (len, sought) in (0..50).flat_map(|len| (0..50).map(move |sought| (len, sought))) {
            assert_eq!(super::has_any(&bytes[..len], |byte| byte == sought), usize::from(sought) < len);
        }
    }

    #[test]
    fn every_length_is_appended_whole() {
        let bytes: Vec<u8> = (1..=70).collect();
        for len in 0..=bytes.len() {
            let mut out = vec![0];
            super::append(&mut out, &bytes[..len]);
            assert_eq!(out, [&[0], &bytes[..len]].concat());
        }
    }
}
