//! Says what a file is, when it is not Parquet.

const SIGNATURES: [(&[u8], &str); 13] = [
    (b"\x1f\x8b", "a gzip archive; decompress it first"),
    (b"PK\x03\x04", "a zip archive or an Excel workbook; unpack it first"),
    (b"PK\x05\x06", "an empty zip archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive; decompress it first"),
    (b"ARROW1", "an Arrow IPC (Feather) file"),
    (b"FEA1", "an Arrow Feather version 1 file"),
    (b"\xff\xff\xff\xff", "an Arrow IPC stream"),
    (b"ORC", "an ORC file"),
    (b"Obj\x01", "an Avro file"),
    (b"SQLite format 3", "an SQLite database"),
    (b"%PDF", "a PDF document"),
    (b"crc\0", "a Hadoop checksum file; the data is in the file beside it"),
    (b"version https://git-lfs", "a Git LFS pointer; run `git lfs pull` to get the data"),
];

/// Completes "the file …" from its first bytes.
pub fn describe(head: &[u8]) -> String {
    if head.is_empty() {
        return "is empty".to_owned();
    }
    let text = text_kind(head);
    // Three letters also start ordinary text, such as the header "ORCID".
    let fits = |signature: &[u8]| head.starts_with(signature) && (signature != b"ORC" || text.is_none());
    match SIGNATURES.iter().find(|(signature, _)| fits(signature)).map(|(_, kind)| *kind).or(text) {
        Some(kind) => format!("seems to be {kind}"),
        None => "does not start or end with Parquet's marker, PAR1".to_owned(),
    }
}

fn text_kind(head: &[u8]) -> Option<&'static str> {
    if head.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace()) {
        return None;
    }
    let text = String::from_utf8_lossy(head).to_lowercase();
    let text = text.trim_start_matches('\u{feff}').trim_start();
    Some(match text.chars().next() {
        Some('<') if ["<!doctype html", "<html", "<head", "<body"].iter().any(|tag| text.contains(tag)) => {
            "an HTML page, such as a sign-in or error page saved in place of the data"
        }
        Some('<') => "XML or HTML text, such as a server's error message",
        Some('{' | '[') => "JSON text",
        _ if text.lines().take(3).any(|line| line.contains([',', ';', '\t', '|'])) => "CSV text",
        _ => "plain text",
    })
}
