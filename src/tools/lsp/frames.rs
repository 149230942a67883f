//! The protocol's framing, which the server and its worker use between themselves too.
//!
//! `lsp_server` reads and decodes in one step, and gives up at the first bad message. The server must go on after one,
//! and passes the worker's messages on without decoding them.

use std::io::{self, BufRead, Read, Write};

const MAX_HEADER_BYTES: u64 = 4096;

/// The content of the next frame, or `None` at the end of the input. Lines that are no known header are skipped.
pub fn read(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if let Some((_, value)) = line.split_once("content-length:") {
            length = value.trim().parse().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut content = Vec::new();
            input.take(length).read_to_end(&mut content).ok().filter(|&count| count as u64 == length)?;
            return Some(content);
        }
    }
}

pub fn frame(content: &[u8]) -> Vec<u8> {
    [format!("Content-Length: {}\r\n\r\n", content.len()).as_bytes(), content].concat()
}

pub fn send(output: &mut impl Write, frames: &[u8]) -> io::Result<()> {
    output.write_all(frames)?;
    output.flush()
}

pub fn encode(message: impl Into<lsp_server::Message>) -> Vec<u8> {
    let mut frame = Vec::new();
    message.into().write(&mut frame).expect("a vector takes any bytes");
    frame
}
