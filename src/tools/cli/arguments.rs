//! Tells the compiler's arguments from those of the program that it runs.

use std::{
    ffi::{OsStr, OsString},
    path::Path,
};

use clap::{
    Command,
    error::{ContextKind, ContextValue},
};

use crate::base::{diagnostic::closest, file_system::is_stdin, files, source::SourceMap, terminal::Visible};

/// Puts a `--` before the program's arguments, if the user did not.
///
/// They start at the first plain word after the file, or right after a file that begins with `#!`. After
/// `profile`, such a file is like any other, since that command's own options may follow it. With `-e` there is
/// no file, and they start at the first plain word after the code.
pub fn separate(command: &Command, mut words: Vec<OsString>) -> Vec<OsString> {
    if let Some(option) = code_option(command, &words) {
        if let Some(start) = next_plain_word(command, &words, option) {
            words.insert(start, "--".into());
        }
        return words;
    }
    let first = next_plain_word(command, &words, 1).map(|first| words[first].clone()).unwrap_or_default();
    // `-:LINE` names a line of stdin, and is no option.
    let is_line = |word: &OsString| word.as_encoded_bytes().starts_with(b"-:");
    if (first == "dot" || first == "rules")
        && !words.iter().any(|word| word == "--")
        && let Some(index) = words.iter().position(is_line)
    {
        let place = words.remove(index);
        words.extend(["--".into(), place]);
    }
    let is_profile = first == "profile";
    let start = file_to_run(command, &words).and_then(|file| {
        let next = words.get(file + 1).filter(|&next| next != "--")?;
        let is_all_the_programs = !is_option(next) || !is_profile && is_script(Path::new(&words[file]));
        if is_all_the_programs { Some(file + 1) } else { next_plain_word(command, &words, file + 1) }
    });
    if let Some(start) = start {
        words.insert(start, "--".into());
    }
    words
}

/// Makes a refusal say what the user may have meant, and show their words as text.
pub fn explain(mut error: clap::Error, command: &Command, words: &[OsString]) -> clap::Error {
    if let Some(close) =
        next_plain_word(command, words, 1).and_then(|first| meant_command(command, &words[first]))
    {
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::String(close.into()));
    } else if error.kind() == clap::error::ErrorKind::UnknownArgument && code_option(command, words).is_some()
    {
        let tip = "a program's own options follow `--`: hakorune -e CODE -- ARGS";
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    } else if error.kind() == clap::error::ErrorKind::UnknownArgument
        && let Some(file) = file_to_run(command, words)
    {
        let file = Visible(words[file].display());
        let tip = format!("a program's own options follow `--`: hakorune {file} -- ARGS");
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand] {
        if let Some(ContextValue::String(word)) = error.get(kind)
            && Visible(word).to_string() != *word
        {
            error.insert(kind, ContextValue::String(Visible(word).to_string()));
            // The tips repeat the word.
            error.remove(ContextKind::Suggested);
        }
    }
    error
}

/// The index of a `-e` that stands before any file.
fn code_option(command: &Command, words: &[OsString]) -> Option<usize> {
    let end = match next_plain_word(command, words, 1) {
        Some(first) if words[first] == "run" => next_plain_word(command, words, first + 1),
        first => first,
    };
    let mut options = words.iter().take(end.unwrap_or(words.len())).take_while(|&word| word != "--");
    options.position(|word| word.as_encoded_bytes().starts_with(b"-e"))
}

/// Its index in `words`. `None` if they give another command, or misspell one.
fn file_to_run(command: &Command, words: &[OsString]) -> Option<usize> {
    let first = next_plain_word(command, words, 1)?;
    match &words[first] {
        word if word == "run" || word == "profile" => next_plain_word(command, words, first + 1),
        word if word == "help" || command.find_subcommand(word).is_some() => None,
        word => meant_command(command, word).is_none().then_some(first),
    }
}

/// The command whose name is close to `word`, if `word` is neither a command nor a file.
fn meant_command<'a>(command: &'a Command, word: &OsStr) -> Option<&'a str> {
    if Path::new(word).exists() || command.find_subcommand(word).is_some() {
        return None;
    }
    closest(word.to_str()?, command.get_subcommands().map(Command::get_name)).first().copied()
}

/// The index of the first word from `index` on that is neither an option nor an option's value.
/// `None` if there is none before a `--`.
fn next_plain_word(command: &Command, words: &[OsString], mut index: usize) -> Option<usize> {
    loop {
        match words.get(index)? {
            word if word == "--" => return None,
            word if is_option(word) => index += if awaits_value(command, word) { 2 } else { 1 },
            _ => return Some(index),
        }
    }
}

/// `-` and negative numbers are plain words.
fn is_option(word: &OsStr) -> bool {
    matches!(word.as_encoded_bytes(), [b'-', next, ..] if !next.is_ascii_digit())
}

/// Whether the next word is this option's value, as after `--backend` or `-O` but not `--backend=vm` or `-O0`.
fn awaits_value(command: &Command, option: &OsStr) -> bool {
    let of_profile = command.find_subcommand("profile").into_iter().flat_map(Command::get_arguments);
    command.get_arguments().chain(of_profile).filter(|known| known.get_action().takes_values()).any(|known| {
        known.get_long().is_some_and(|long| *option == *format!("--{long}"))
            || known.get_short().is_some_and(|short| *option == *format!("-{short}"))
    })
}

/// A pipe is not looked at, since it can be read only once.
fn is_script(file: &Path) -> bool {
    !is_stdin(file)
        && file.is_file()
        && files::read_text(file, &mut SourceMap::default()).is_ok_and(|text| text.starts_with("#!"))
}
