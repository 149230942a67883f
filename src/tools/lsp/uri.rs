//! From a URI to a path, and back.

use std::path::{Path, PathBuf, is_separator};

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
    let scheme = if cfg!(windows) { "file:///" } else { "file://" };
    let bytes = path.as_os_str().as_encoded_bytes();
    let bytes = bytes.strip_prefix(br"\\?\").unwrap_or(bytes).iter();
    let bytes = Vec::from_iter(bytes.map(|&byte| if is_separator(byte.into()) { b'/' } else { byte }));
    format!("{scheme}{}", escaped(&bytes, b"/")).parse().expect("every special character is escaped")
}

/// Percent-encodes all that is special in a URI, apart from the `kept` bytes.
pub fn escaped(bytes: &[u8], kept: &[u8]) -> String {
    let is_plain = |byte: &u8| byte.is_ascii_alphanumeric() || b"-._~".contains(byte) || kept.contains(byte);
    bytes
        .iter()
        .map(|byte| if is_plain(byte) { char::from(*byte).into() } else { format!("%{byte:02X}") })
        .collect()
}
