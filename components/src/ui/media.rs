//! Pictures and sounds in bytes. Only formats that hold no script and name no other file are shown.

use gloo_file::{Blob, ObjectUrl};
use leptos::prelude::*;
use parquet_inspector::model::{Cell, Kind};
use send_wrapper::SendWrapper;

/// How each starts, with `?` for any byte.
const SIGNATURES: [(&[u8], &str); 11] = [
    (b"\x89PNG\r\n\x1a\n", "image/png"),
    (b"\xff\xd8\xff", "image/jpeg"),
    (b"GIF8?a", "image/gif"),
    (b"RIFF????WEBP", "image/webp"),
    (b"????ftypavif", "image/avif"),
    (b"RIFF????WAVE", "audio/wav"),
    (b"OggS\0", "audio/ogg"),
    (b"fLaC", "audio/flac"),
    (b"ID3?\0", "audio/mpeg"),
    (b"\xff\xfb", "audio/mpeg"),
    (b"????ftypM4A", "audio/mp4"),
];
/// An id or a hash may start like one of those by chance.
const SMALLEST: usize = 33;

pub fn media_type(value: Cell) -> Option<&'static str> {
    let bytes = Some(value.bytes()).filter(|bytes| value.kind() == Kind::Bytes && bytes.len() >= SMALLEST)?;
    let fits = |signature: &[u8]| signature.iter().zip(bytes).all(|(wanted, byte)| wanted == byte || *wanted == b'?');
    SIGNATURES.iter().find(|(signature, _)| fits(signature)).map(|(_, kind)| *kind)
}

/// The value if it is a picture, or else the first one inside it.
pub fn picture_in(value: Cell) -> Option<Cell> {
    /// Enough for any struct around a picture, and cheap for a long list of numbers.
    const LOOKED_AT: usize = 16;
    match media_type(value) {
        Some(kind) => kind.starts_with("image").then_some(value),
        None => value.items().take(LOOKED_AT).find_map(picture_in),
    }
}

pub fn object_url(value: Cell) -> SendWrapper<ObjectUrl> {
    SendWrapper::new(Blob::new_with_options(value.bytes(), media_type(value)).into())
}

/// The picture, or a player for the sound.
pub fn media(value: Cell) -> Option<AnyView> {
    let is_picture = media_type(value)?.starts_with("image");
    let url = object_url(value);
    let source = url.to_string();
    on_cleanup(move || drop(url));
    Some(match is_picture {
        true => view! { <img class="pqi-picture" alt="The value as a picture" src=source /> }.into_any(),
        false => view! { <audio class="pqi-sound" controls aria-label="The value as a sound" src=source /> }.into_any(),
    })
}
