//! Runs each program under `testdata/programs` in every configuration. `docs/test-command.md` lists the files
//! that make a case.

mod binary;
mod failure;

use std::path::Path;

use failure::fail;

fn check(program: &Path, _: Vec<u8>) -> datatest_stable::Result<()> {
    binary::test_case(program, "").or_else(fail)
}

datatest_stable::harness! {
    // Files under a `lib` folder are only imported.
    { test = check, root = "testdata/programs", pattern = r"^(?!(.*/)?lib/).*\.hako$" },
}
