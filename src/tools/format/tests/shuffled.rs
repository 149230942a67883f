//! Moves white space and comments about in real programs. `SHUFFLES` sets the number of seeds for each.

use std::{fs, path::Path};

use fastrand::Rng;

use super::style;
use crate::{
    base::{file_system::FileSystem, files, source::SourceMap},
    front::syntax::parse_file,
    tools::format::{format, tokens},
};

fn programs() -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/programs/language");
    let paths = files::source_files(&folder, &FileSystem::default()).into_iter().flatten();
    let texts = paths.filter_map(|path| fs::read_to_string(path).ok());
    let cases = style::cases().map(|(source, _)| source.to_owned());
    texts.filter(|text| !text.contains('\r') && comments(text).is_some()).chain(cases).collect()
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("SHUFFLES").map_or(2, |count| count.parse().unwrap())
}

/// The words of each comment. `None` if the text does not parse.
fn comments(text: &str) -> Option<Vec<String>> {
    let tree = parse_file(SourceMap::default().add(String::new(), text.into())).ok()?;
    Some(tree.comments().map(|(comment, _)| comment.split_whitespace().collect()).collect())
}

/// Rewrites what stands between each two tokens. `change` is also told whether a statement or member follows.
fn with_gaps(text: &str, mut change: impl FnMut(&str, bool) -> String) -> String {
    let mut sources = SourceMap::default();
    let file = sources.add(String::new(), text.into());
    let (mut changed, mut end) = (String::new(), 0);
    let mut previous = "";
    for token in tokens::of(file, &parse_file(file).unwrap()) {
        let start = if token.text.is_empty() { text.len() } else { token.start as usize };
        // An attribute's name is the one token that must touch the one before it.
        let gap = &text[end..start];
        changed += &if previous == "@" { gap.into() } else { change(gap, token.starts_item) };
        changed += token.text;
        (end, previous) = (start + token.text.len(), token.text);
    }
    changed
}

#[test]
fn spaces_and_indentation_make_no_difference() {
    for (number, program) in programs().iter().enumerate() {
        let expected = format(program).unwrap();
        for seed in seeds() {
            let mut random = Rng::with_seed(seed << 16 | number as u64);
            let mut spaces = || random.choice([" ", "  ", "\t", " \t      "]).unwrap();
            let shuffled = with_gaps(program, |gap, _| match gap.matches('\n').count() {
                _ if !gap.trim().is_empty() => gap.into(),
                breaks => (0..breaks).map(|_| format!("{}\n", spaces())).collect::<String>() + spaces(),
            });
            // Where a comment stands in the source decides whether it goes on with the one above.
            let is_comparable = |line: &&str| !line.contains("//") && !line.contains('#');
            let found = format(&shuffled).unwrap();
            assert!(
                found.lines().filter(is_comparable).eq(expected.lines().filter(is_comparable)),
                "seed {seed}:\n{shuffled}\n--- expected\n{expected}--- found\n{found}"
            );
        }
    }
}

#[test]
fn with_comments_and_line_breaks_anywhere_the_result_is_stable_and_has_every_comment() {
    const PIECES: [&str; 10] = [
        " ",
        "\n",
        "\n",
        "\n\n\n",
        " /* N */",
        " /* N\n   N */ ",
        " // N\n",
        "\n  # N\n",
        "\n/* N */",
        "\n\t",
    ];
    let (programs, mut parsed) = (programs(), 0);
    for (number, program) in programs.iter().enumerate() {
        for seed in seeds() {
            let mut random = Rng::with_seed(seed << 16 | number as u64);
            let rarity = random.choice([2, 8, 40]).unwrap();
            // Some line breaks make a syntax error, so a second try adds them only where a line may surely end.
            let mut shuffle = |breaks_anywhere: bool| {
                with_gaps(program, |gap, starts_item| {
                    let mut gap = gap.to_owned();
                    while random.usize(..rarity) == 0 {
                        let piece = random.choice(PIECES).unwrap();
                        if breaks_anywhere || starts_item || gap.contains('\n') || !piece.contains('\n') {
                            gap += &piece.replace('N', &random.u16(..).to_string());
                        }
                    }
                    gap
                })
            };
            let with_comments = |text: String| Some((comments(&text)?, text));
            let Some((expected, shuffled)) =
                with_comments(shuffle(true)).or_else(|| with_comments(shuffle(false)))
            else {
                continue;
            };
            parsed += 1;
            let once =
                format(&shuffled).unwrap_or_else(|errors| panic!("seed {seed}:\n{shuffled}\n{errors:?}"));
            assert_eq!(comments(&once), Some(expected), "seed {seed}:\n{shuffled}");
            let twice = format(&once).unwrap();
            let changes = similar::TextDiff::from_lines(&once, &twice).unified_diff().to_string();
            assert!(once == twice, "seed {seed}:\n{shuffled}\n--- a second run changes\n{changes}");
        }
    }
    assert!(parsed * 10 > programs.len() * seeds().count() * 9, "only {parsed} texts parsed");
}
