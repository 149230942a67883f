//! What a PathBox computes: from the text alone, with `/` as the separator on every system.

pub fn join(first: &str, second: &str) -> String {
    [first, if first.ends_with('/') { "" } else { "/" }, second].concat()
}

/// The directory and the last part. Slashes at the end are not a part.
pub fn split(path: &str) -> (&str, &str) {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some((directory, last)) => match directory.trim_end_matches('/') {
            "" => ("/", last),
            directory => (directory, last),
        },
        None => ("", path.trim_end_matches('/')),
    }
}

/// With its dot. The dot that starts a hidden file's name begins none.
pub fn extension(path: &str) -> &str {
    let name = split(path).1;
    name.rfind('.').filter(|&dot| dot > 0 && name != "..").map_or("", |dot| &name[dot..])
}

pub fn normalize(path: &str) -> String {
    let root = if path.starts_with('/') { "/" } else { "" };
    let mut parts = Vec::new();
    for part in path.split('/') {
        match (part, parts.last()) {
            ("" | ".", _) => {}
            ("..", Some(&last)) if last != ".." => drop(parts.pop()),
            ("..", None) if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    if parts.is_empty() && root.is_empty() { ".".into() } else { root.to_owned() + &parts.join("/") }
}
