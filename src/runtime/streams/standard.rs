//! The process's standard streams, without buffers. One that was left non-blocking is waited for.

use std::{
    io::{self, Read, Write},
    path::Path,
};

/// The exit status once stdout's reader has gone. A shell shows the same for a death by SIGPIPE.
pub const READER_GONE_STATUS: u8 = 141;

/// Writing takes no lock and allocates nothing, so a signal handler may do it.
#[derive(Clone, Copy)]
pub enum StandardStream {
    Stdout = 1,
    Stderr = 2,
}

pub(super) struct Stdin;

impl Write for StandardStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        system::write(*self, bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Stdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        system::read(buffer)
    }
}

impl StandardStream {
    pub(super) fn is_pipe(self) -> bool {
        system::is_pipe(self)
    }

    /// Whether `path` is a link to this stream, as `/dev/stdout` is.
    pub(super) fn is_behind(self, path: &Path) -> bool {
        system::links_to(path, self as i32)
    }
}

impl Stdin {
    /// Whether `path` is a link to stdin.
    pub(super) fn is_behind(path: &Path) -> bool {
        system::links_to(path, 0)
    }
}

#[cfg(unix)]
mod system {
    use std::{
        fs::File,
        mem::ManuallyDrop,
        os::{
            fd::{FromRawFd, RawFd},
            unix::fs::{FileTypeExt, MetadataExt},
        },
    };

    use super::*;

    fn borrow(descriptor: RawFd) -> ManuallyDrop<File> {
        // SAFETY: the standard descriptors are open as long as the process lives, and this never closes one.
        ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) })
    }

    /// Repeats `transfer` until the descriptor is ready for it. A signal ends the wait with `Interrupted`.
    fn when_ready(
        descriptor: RawFd,
        events: libc::c_short,
        mut transfer: impl FnMut(&File) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            match transfer(&borrow(descriptor)) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                result => return result,
            }
            let mut request = libc::pollfd { fd: descriptor, events, revents: 0 };
            // SAFETY: `request` is the one entry that the count promises.
            if unsafe { libc::poll(&mut request, 1, -1) } < 0 {
                return Err(io::Error::last_os_error());
            }
        }
    }

    pub fn write(stream: StandardStream, bytes: &[u8]) -> io::Result<usize> {
        when_ready(stream as RawFd, libc::POLLOUT, |mut file| file.write(bytes))
    }

    pub fn read(buffer: &mut [u8]) -> io::Result<usize> {
        when_ready(libc::STDIN_FILENO, libc::POLLIN, |mut file| file.read(buffer))
    }

    pub fn is_pipe(stream: StandardStream) -> bool {
        borrow(stream as RawFd).metadata().is_ok_and(|metadata| metadata.file_type().is_fifo())
    }

    pub fn links_to(path: &Path, descriptor: RawFd) -> bool {
        let identity = |metadata: std::fs::Metadata| (metadata.dev(), metadata.ino());
        path.is_symlink()
            && (path.metadata().ok().zip(borrow(descriptor).metadata().ok()))
                .is_some_and(|(target, stream)| identity(target) == identity(stream))
    }
}

/// These systems have no signal handlers here, no non-blocking streams and no links to streams.
#[cfg(not(unix))]
mod system {
    use super::*;

    pub fn write(stream: StandardStream, bytes: &[u8]) -> io::Result<usize> {
        match stream {
            StandardStream::Stdout => {
                io::stdout().write(bytes).and_then(|count| io::stdout().flush().and(Ok(count)))
            }
            StandardStream::Stderr => io::stderr().write(bytes),
        }
    }

    pub fn read(buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }

    pub fn is_pipe(_: StandardStream) -> bool {
        false
    }

    pub fn links_to(_: &Path, _: i32) -> bool {
        false
    }
}
