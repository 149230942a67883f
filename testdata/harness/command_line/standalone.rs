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

#[cfg(target_os = "linux")]
#[test]
fn a_damaged_executable_says_so_and_never_runs_its_argument() {
    let sandbox = built();
    fs::write(sandbox.0.path().join("data.txt"), "print('this is data')").unwrap();
    for damage in [
        "printf XXXX | dd of=copy bs=1 seek=$(($(stat -c %s copy) - 100)) conv=notrunc status=none",
        "truncate -s -1 copy",
        "truncate -s $(stat -Lc %s \"$HAKORUNE\") copy",
    ] {
        let run = sandbox.shell(&format!("cp tool copy && {damage} && ./copy data.txt"));
        run.fails_with(1, &["cannot read the program in this executable", "build it again"]);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn an_executable_runs_when_it_is_unlinked_or_started_through_the_loader() {
    let sandbox = built();
    let loader = "$(ldd tool | grep -o '/[^ ]*/ld-[^ ]*' | head -1)";
    for script in [format!("{loader} ./tool a b"), "exec 3< tool; rm tool; /dev/fd/3 a b".into()] {
        let run = sandbox.shell(&script);
        assert_eq!((run.code, run.stdout.as_str()), (42, "a+b 4499998500000\n"), "{script}: {}", run.stderr);
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn an_executable_is_loaded_at_a_random_address() {
    const POSITION_INDEPENDENT: [u8; 2] = 3_u16.to_ne_bytes();
    let elf_type = fs::read(built().0.path().join("tool")).unwrap()[16..18].to_vec();
    assert_eq!(elf_type, POSITION_INDEPENDENT);
}

#[test]
fn a_failed_build_leaves_the_old_file() {
    let sandbox =
        Sandbox::with(&[("bad.hako", "print(missing)"), ("good.hako", "print(1)"), ("tool", "old")]);
    sandbox.run("build bad.hako -o tool").fails_with(1, &["bad.hako:1:7"]);
    sandbox.run("build good.hako -o good.hako").fails_with(1, &["it is the input file"]);
    assert_eq!(fs::read_to_string(sandbox.0.path().join("tool")).unwrap(), "old");
}
