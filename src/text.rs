//! Bytes to text, for the encodings that tools and shells write.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

/// Bytes that aren't UTF-8 read as Latin-1, in which lcov 1.16 writes accented paths. The rest is
/// never reinterpreted.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return Cow::Borrowed(text);
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.push_str(&WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0);
    }
    Cow::Owned(text)
}

/// A whole file, which a byte-order mark may declare as UTF-16 or UTF-8.
pub fn decode_file(bytes: &[u8]) -> Cow<'_, str> {
    match Encoding::for_bom(bytes) {
        Some((encoding, length)) if encoding == UTF_8 => decode(&bytes[length..]),
        Some((encoding, _)) => encoding.decode_with_bom_removal(bytes).0,
        None => decode(bytes),
    }
}

/// `str::split_once`, for bytes.
#[inline]
pub fn split_once(text: &[u8], mark: u8) -> Option<(&[u8], &[u8])> {
    let at = text.iter().position(|&byte| byte == mark)?;
    Some((&text[..at], &text[at + 1..]))
}

/// FNV-1a. Its values are stored in snapshots and fingerprints, so it must never change.
pub fn stable_hash(text: &[u8]) -> u64 {
    text.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}
