//! Standalone executables: a copy of this binary with a compiled program attached to its end.
//!
//! The copy's [`STAMP`] is changed to say so. The stamp is part of the loaded image, so an executable knows
//! that it is not the compiler even when it cannot read its own file. Only the binary that wrote an
//! attachment ever reads it, so the format needs no version.

use std::{
    fs::File,
    hash::BuildHasher,
    io::{self, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use rustc_hash::FxBuildHasher;

use crate::{base::source::SourceMap, ir::mir::Module};

/// A mark by which to find it in the file, then the attachment's offset, length and checksum.
/// In the compiler those are zero.
type Stamp = [[u8; 8]; 5];

#[used]
static STAMP: Stamp = [*b"\0hakorun", *b"e stamp\x1a", [0; 8], [0; 8], [0; 8]];

/// The stamp as it was loaded, not as it was compiled.
fn stamp() -> &'static Stamp {
    std::hint::black_box(&STAMP)
}

/// The sources go along, so that errors can show their lines.
pub fn executable(module: &Module, sources: &SourceMap) -> io::Result<Vec<u8>> {
    let program = postcard::to_stdvec(&(module, sources)).map_err(io::Error::other)?;
    let mut image = std::fs::read(own_file()?)?;
    let places = Vec::from_iter(memchr::memmem::find_iter(&image, stamp().as_flattened()));
    let [place] = places[..] else { return Err(io::Error::other("the running file is not the compiler")) };
    let mut changed = *stamp();
    changed[2..].copy_from_slice(
        &[image.len() as u64, program.len() as u64, checksum(&program)].map(u64::to_le_bytes),
    );
    image[place..][..size_of::<Stamp>()].copy_from_slice(changed.as_flattened());
    image.extend(program);
    Ok(image)
}

/// `None` if this binary is the compiler.
pub fn attached_program() -> Option<io::Result<(Module, SourceMap)>> {
    let [_, _, offset, length, expected] = stamp().map(u64::from_le_bytes);
    let read = |path: &Path| {
        let damaged = || io::Error::other("it is damaged, cut short or stripped; build it again");
        let (mut file, mut program) = (File::open(path)?, Vec::with_capacity(length as usize));
        file.seek(SeekFrom::Start(offset))?;
        file.take(length).read_to_end(&mut program)?;
        if checksum(&program) != expected {
            return Err(damaged());
        }
        postcard::from_bytes(&program).map_err(|_| damaged())
    };
    (length != 0).then(|| {
        own_file().and_then(|path| read(&path)).or_else(|error| {
            // Started through the dynamic loader, the running file is the loader, and this is the program.
            let named = std::env::args_os().next().map(PathBuf::from).filter(|path| path.is_file());
            named.and_then(|path| read(&path).ok()).ok_or(error)
        })
    })
}

/// On Linux this path works even after the file is unlinked or replaced.
fn own_file() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

fn checksum(bytes: &[u8]) -> u64 {
    FxBuildHasher.hash_one(bytes)
}
