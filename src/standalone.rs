//! Standalone executables: a copy of this binary with a compiled program attached to its end.
//!
//! Only the binary that wrote an attachment ever reads it, so the format needs no version.

use std::{
    fs::{self, File},
    hash::BuildHasher,
    io::{self, Read, Seek, SeekFrom},
};

use rustc_hash::FxBuildHasher;

use crate::{mir::Module, source::SourceMap};

/// After the program come its length, its checksum and this mark, eight bytes each.
const MARK: [u8; 8] = *b"\0hako\r\n\x1a";
const TRAILER_BYTES: u64 = 24;

/// The sources go along, so that errors can show their lines.
pub fn executable(module: &Module, sources: &SourceMap) -> io::Result<Vec<u8>> {
    let program = postcard::to_stdvec(&(module, sources)).map_err(io::Error::other)?;
    let trailer = [(program.len() as u64).to_le_bytes(), checksum(&program), MARK].concat();
    Ok([fs::read(std::env::current_exe()?)?, program, trailer].concat())
}

/// `None` if this binary is just the compiler.
pub fn attached_program() -> Option<io::Result<(Module, SourceMap)>> {
    let mut file = File::open(std::env::current_exe().ok()?).ok()?;
    let end = file.seek(SeekFrom::End(-(TRAILER_BYTES as i64))).ok()?;
    let mut trailer = [[0; 8]; 3];
    file.read_exact(trailer.as_flattened_mut()).ok()?;
    let [length, expected, mark] = trailer;
    (mark == MARK).then(|| {
        let damaged = || io::Error::other("it is damaged; build it again");
        let length = u64::from_le_bytes(length);
        file.seek(SeekFrom::Start(end.checked_sub(length).ok_or_else(damaged)?))?;
        let mut program = vec![0; length as usize];
        file.read_exact(&mut program)?;
        if checksum(&program) != expected {
            return Err(damaged());
        }
        postcard::from_bytes(&program).map_err(|_| damaged())
    })
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    FxBuildHasher.hash_one(bytes).to_le_bytes()
}
