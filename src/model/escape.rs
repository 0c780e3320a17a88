//! Bytes as text. A picture is a million of them, so each is one look-up in a table.

use std::borrow::Cow;

/// The spelling of each byte, padded, with its length in the last place.
pub(super) type Escapes = [[u8; 8]; 256];

const TEXT_ESCAPES: Escapes = escapes(false);
/// The same spelling, as it stands inside a JSON string.
pub(super) const JSON_ESCAPES: Escapes = escapes(true);

const fn escapes(is_json: bool) -> Escapes {
    const HEX: &[u8] = b"0123456789ABCDEF";
    let mut table = [[0; 8]; 256];
    let mut byte = 0;
    while byte < table.len() {
        let (high, low) = (HEX[byte >> 4], HEX[byte & 15]);
        table[byte] = match byte as u8 {
            b'"' if is_json => [b'\\', b'"', 0, 0, 0, 0, 0, 2],
            plain @ b' '..=b'~' if plain != b'\\' => [plain, 0, 0, 0, 0, 0, 0, 1],
            _ if is_json => [b'\\', b'\\', b'x', high, low, 0, 0, 5],
            _ => [b'\\', b'x', high, low, 0, 0, 0, 4],
        };
        byte += 1;
    }
    table
}

pub(super) fn escape_bytes(bytes: &[u8], escapes: &Escapes, out: &mut Vec<u8>) {
    const STEP: usize = 64;
    let mut spelled = [0; 8 * STEP];
    for bytes in bytes.chunks(STEP) {
        let mut len = 0;
        for byte in bytes {
            let escape = &escapes[usize::from(*byte)];
            spelled[len..len + escape.len()].copy_from_slice(escape);
            len += usize::from(escape[7]);
        }
        out.extend_from_slice(&spelled[..len]);
    }
}

/// Printable ASCII as it is; other bytes and the backslash as `\xNN`.
pub fn spell_bytes(bytes: &[u8]) -> String {
    let mut text = Vec::with_capacity(bytes.len());
    escape_bytes(bytes, &TEXT_ESCAPES, &mut text);
    String::from_utf8(text).unwrap_or_default()
}

/// Names and metadata: text where it is UTF-8, else the spelling of bytes.
pub fn text_or_bytes(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| spell_bytes(bytes).into(), Cow::Borrowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_json_spelling_of_every_byte_is_its_text_as_a_json_string() {
        let bytes: Vec<u8> = (0..=255).collect();
        let mut json = Vec::new();

        escape_bytes(&bytes, &JSON_ESCAPES, &mut json);

        assert_eq!(serde_json::to_vec(&spell_bytes(&bytes)).unwrap(), [b"\"", &json[..], b"\""].concat());
        assert_eq!(spell_bytes(b"a \\\x7F\n"), r"a \x5C\x7F\x0A");
    }
}
