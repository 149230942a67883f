//! The style, case by case.

use crate::tools::format::format;

/// Each case is a text, `=>` on a line of its own, and the result; or only a text that stays as it is.
/// A line of dashes ends a case.
const CASES: &str = include_str!("style.txt");

pub fn cases() -> impl Iterator<Item = (&'static str, &'static str)> {
    CASES.split("--------\n").map(|case| case.split_once("\n=>\n").unwrap_or((case, case)))
}

#[test]
fn each_case_gives_its_result_which_then_stays() {
    for (source, expected) in cases() {
        for text in [source, expected] {
            let found = format(text).unwrap_or_else(|errors| panic!("{text}\n{errors:?}"));
            assert!(found == expected, "--- expected\n{expected}--- found\n{found}");
        }
    }
}

#[test]
fn white_space_at_the_edges_goes() {
    assert_eq!(format("").unwrap(), "");
    assert_eq!(format(" \n\t;\n").unwrap(), "");
    assert_eq!(format("\n\n\tif a {\t\n\t\tb \t// c \t\n\t}\n\n\n").unwrap(), "if a {\n  b  // c\n}\n");
    assert_eq!(format("x = \"a \n\tb\t\n\"").unwrap(), "x = \"a \n\tb\t\n\"\n");
}

#[test]
fn a_script_stays_one_and_no_file_becomes_one() {
    assert_eq!(format("#!/usr/bin/env hakorune\n f( )").unwrap(), "#!/usr/bin/env hakorune\nf()\n");
    assert_eq!(format("\n\n#!note\nf()").unwrap(), "\n#!note\nf()\n");
}
