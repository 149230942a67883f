//! `hakorune build`

use std::{fs, process::Command};

use super::{Finished, Sandbox};

const MAIN: &str = r#"using "sums.hako" as Sums
static box Main {
  main(args) {
    print(args.join("+") + " " + Sums.below(3000000))
    return 84 / args.length()
  }
}"#;
const SUMS: &str =
    "static box Sums { below(n) { local sum = 0  loop(n > 0) { n -= 1  sum += n }  return sum } }";

/// Builds `tool` and removes the sources.
fn built() -> Sandbox {
    let sandbox = Sandbox::with(&[("main.hako", MAIN), ("sums.hako", SUMS)]);
    assert_eq!(sandbox.run("build main.hako -o tool").success(), "");
    ["main.hako", "sums.hako"].iter().for_each(|name| fs::remove_file(sandbox.0.path().join(name)).unwrap());
    sandbox
}

fn run_tool(sandbox: &Sandbox, arguments: &[&str]) -> Finished {
    Finished::of(Command::new(sandbox.0.path().join("tool")).args(arguments).env_clear())
}

#[test]
fn an_executable_runs_without_its_sources_and_reports_errors_in_them() {
    let sandbox = built();
    let run = run_tool(&sandbox, &["--help", "check"]);
    assert_eq!(
        (run.code, run.stdout.as_str(), run.stderr.as_str()),
        (42, "--help+check 4499998500000\n", "")
    );

    let failed = run_tool(&sandbox, &[]);
    assert_eq!((failed.code, failed.stdout.as_str()), (1, " 4499998500000\n"));
    super::assert_has(&failed.stderr, &["main.hako:5:15: division by zero", "return 84 / args.length()"]);
}

#[test]
fn a_damaged_executable_says_so() {
    let sandbox = built();
    // Another process changes the file: one that this process had open for writing could not be run safely.
    let size = fs::metadata(sandbox.0.path().join("tool")).unwrap().len();
    let damage = format!("printf XXXX | dd of=tool bs=1 seek={} conv=notrunc", size - 100);
    assert!(
        Command::new("sh")
            .args(["-c", &damage])
            .current_dir(sandbox.0.path())
            .output()
            .unwrap()
            .status
            .success()
    );
    run_tool(&sandbox, &[]).fails_with(1, &["damaged"]);
}

#[test]
fn a_failed_build_leaves_the_old_file() {
    let sandbox =
        Sandbox::with(&[("bad.hako", "print(missing)"), ("good.hako", "print(1)"), ("tool", "old")]);
    sandbox.run("build bad.hako -o tool").fails_with(1, &["bad.hako:1:7"]);
    sandbox.run("build good.hako -o good.hako").fails_with(1, &["it is the input file"]);
    assert_eq!(fs::read_to_string(sandbox.0.path().join("tool")).unwrap(), "old");
}
