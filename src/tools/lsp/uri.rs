//! From a URI to a path, and back.

use std::path::{Path, PathBuf};

use lsp_types::Uri;

/// A buffer that is no file, such as `untitled:1`, stands for one in the working directory.
pub fn path_of(uri: &Uri) -> PathBuf {
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return uri.as_str().replace(['/', '\\'], "_").into();
    }
    let bytes = uri.path().as_estr().decode().into_bytes();
    #[cfg(unix)]
    return <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&bytes).into();
    #[cfg(not(unix))]
    return String::from_utf8_lossy(&bytes).trim_start_matches('/').into();
}

/// The path must be absolute.
pub fn uri_of(path: &Path) -> Uri {
    let mut uri = String::from(if cfg!(windows) { "file:///" } else { "file://" });
    let bytes = path.as_os_str().as_encoded_bytes();
    for &byte in bytes.strip_prefix(br"\\?\").unwrap_or(bytes) {
        match byte {
            _ if std::path::is_separator(byte.into()) => uri.push('/'),
            _ if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) => uri.push(byte.into()),
            _ => uri += &format!("%{byte:02X}"),
        }
    }
    uri.parse().expect("every special character is escaped")
}
