//! Turns formatted text back into bytes, in the way that its file was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// `text`, with the encoding, byte-order mark and line endings of `original`.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
    let (mark, rest) = original.split_at(mark_length);
    let text = LineEnding::of(&encoding.decode_without_bom_handling(rest).0).apply(text);
    // `encoding_rs` does not write UTF-16.
    let mut bytes = mark.to_vec();
    match encoding {
        _ if encoding == UTF_16LE => bytes.extend(text.encode_utf16().flat_map(u16::to_le_bytes)),
        _ if encoding == UTF_16BE => bytes.extend(text.encode_utf16().flat_map(u16::to_be_bytes)),
        _ => bytes.extend(text.as_bytes()),
    }
    bytes
}

#[derive(Clone, Copy)]
pub enum LineEnding {
    Lf,
    CrLf,
    Cr,
}

impl LineEnding {
    /// The one that most lines have.
    pub fn of(text: &str) -> LineEnding {
        match text.matches('\n').count() {
            0 if text.contains('\r') => LineEnding::Cr,
            lines if text.matches("\r\n").count() * 2 > lines => LineEnding::CrLf,
            _ => LineEnding::Lf,
        }
    }

    /// What the compiler reads back as `text`.
    pub fn apply(self, text: &str) -> String {
        match self {
            // A string that holds CR LF has to be saved with CR CR LF.
            LineEnding::Lf => text.replace("\r\n", "\r\r\n"),
            LineEnding::CrLf => text.replace('\n', "\r\n"),
            LineEnding::Cr => text.replace('\n', "\r"),
        }
    }
}
