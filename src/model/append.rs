//! Appending a few bytes. In wasm, a copy of unknown length is a call out to the browser, which takes longer than
//! all else that is done with a short value.

/// As `extend_from_slice`.
#[inline(always)]
pub fn append(out: &mut Vec<u8>, bytes: &[u8]) {
    match bytes.len() {
        ..4 => bytes.iter().for_each(|byte| out.push(*byte)),
        4..8 => append_ends::<4>(out, bytes),
        8..16 => append_ends::<8>(out, bytes),
        16..=32 => append_ends::<16>(out, bytes),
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

#[cfg(test)]
mod tests {
    #[test]
    fn every_length_is_appended_whole() {
        let bytes: Vec<u8> = (1..=40).collect();
        for len in 0..=bytes.len() {
            let mut out = vec![0];
            super::append(&mut out, &bytes[..len]);
            assert_eq!(out, [&[0], &bytes[..len]].concat());
        }
    }
}
