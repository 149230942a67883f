//! `using`, project files, and what a name means across files.

use crate::{BACKENDS, Finished, Sandbox, assert_has};

fn named(box_name: &str, answer: &str) -> String {
    format!("static box {box_name} {{ name() {{ return \"{answer}\" }} }}")
}

#[test]
fn the_first_candidate_that_exists_wins() {
    let project = "[using]\npaths = [\"vendor\"]\n[using.\"app.x\"]\npath = \"package\"\n[modules]\napp.x = \"listed.hako\"\n\
        [module_roots]\napp = \"roots\"\n";
    let candidates = [
        "listed.hako",
        "package/package.hako",
        "roots/x.hako",
        "src/app/x.hako",
        "app/x.hako",
        "vendor/app/x.hako",
    ];
    for first in 0..candidates.len() {
        let texts = candidates.map(|path| named("X", path));
        let mut files =
            vec![("hako.toml", project), ("src/a.hako", "using app.x as Found\nprint(Found.name())")];
        files.extend(candidates.into_iter().zip(texts.iter().map(String::as_str)).skip(first));
        assert_eq!(Sandbox::with(&files).run("src/a.hako").success().trim_end(), candidates[first]);
    }
}

#[test]
fn the_project_file_is_found_above_the_entry_and_hako_toml_beats_nyash_toml() {
    let sandbox = Sandbox::with(&[
        ("elsewhere/nyash.toml", "modules.x = \"old.hako\""),
        ("elsewhere/old.hako", &named("X", "old")),
        ("project/hako.toml", "[modules.workspace]\nmembers = [\"gone.toml\", \"kit/m.toml\"]"),
        (
            "project/kit/m.toml",
            "[module]\nname = \"kit\"\n[exports]\nparts.x = \"new.hako\"\n[aliases]\nx = \"kit.parts.x\"",
        ),
        ("project/kit/new.hako", &named("X", "new")),
        ("project/deep/down/a.hako", "using x\nprint(X.name())"),
    ]);
    let mut command = sandbox.command("../project/deep/down/a.hako");
    assert_eq!(Finished::of(command.current_dir(sandbox.0.path().join("elsewhere"))).success(), "new\n");
}

#[test]
fn the_entry_files_project_beats_the_working_directorys() {
    for (own, working, winner) in [
        ("hako.toml", "hako.toml", "own"),
        ("nyash.toml", "nyash.toml", "own"),
        ("nyash.toml", "hako.toml", "working"),
        ("other.toml", "hako.toml", "working"),
        ("other.toml", "nyash.toml", "working"),
    ] {
        let sandbox = Sandbox::with(&[
            (&format!("own/{own}"), "modules.x = \"own.hako\""),
            ("own/own.hako", &named("X", "own")),
            ("own/src/a.hako", "using x\nprint(X.name())"),
            (&format!("working/{working}"), "modules.x = \"working.hako\""),
            ("working/working.hako", &named("X", "working")),
        ]);
        let mut command = sandbox.command("../own/src/a.hako");
        let finished = Finished::of(command.current_dir(sandbox.0.path().join("working")));
        assert_eq!(finished.success().trim_end(), winner, "{own} and {working}");
    }
}

#[cfg(unix)]
#[test]
fn a_linked_file_takes_its_imports_and_its_project_from_its_real_folder() {
    let sandbox = Sandbox::with(&[
        ("real/hako.toml", "modules.listed = \"up.hako\""),
        ("real/up.hako", &named("Up", "up")),
        ("real/src/near.hako", &named("Near", "near")),
        (
            "real/src/l.hako",
            "using near as N\nusing \"../up.hako\" as U\nbox L { name() { return N.name() + U.name() } }",
        ),
        ("real/src/a.hako", "using near as N\nusing listed as U\nprint(N.name() + U.name())"),
        ("links/hako.toml", "modules.listed = \"near.hako\""),
        ("links/near.hako", &named("Near", "wrong")),
        ("up.hako", &named("Up", "wrong")),
        ("link_first.hako", "using \"links/l.hako\"\nusing \"real/src/l.hako\"\nprint(L.name())"),
        ("link_last.hako", "using \"real/src/l.hako\"\nusing \"links/l.hako\"\nprint(L.name())"),
        ("by_folder.hako", "using \"folder/l.hako\"\nprint(L.name())"),
    ]);
    for (link, target) in [
        ("links/l.hako", "../real/src/l.hako"),
        ("links/a.hako", "../real/src/a.hako"),
        ("chain.hako", "links/a.hako"),
        ("folder", "real/src"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.0.path().join(link)).unwrap();
    }
    for entry in ["link_first", "link_last", "by_folder", "links/a", "chain", "folder/a"] {
        assert_eq!(sandbox.run(&format!("{entry}.hako")).success(), "nearup\n", "{entry}");
    }
}

#[test]
fn a_name_means_the_nearest_box_and_a_file_is_loaded_once() {
    let sandbox = Sandbox::with(&[
        (
            "a.hako",
            "using first\nusing \"sub/../second.hako\" as S\nusing second as Other\n\
             print(Twin.name() + Deep.name() + S.name() + Other.name() + S.Twin.name())\n\
             print(S.Twin == Twin)\nprint(new ArrayBox())\nprint(ArrayBox.name())",
        ),
        ("first.hako", "using deep\nusing a\nprint(\"never\")"),
        ("deep.hako", &[named("Twin", "far"), named("Deep", "D"), named("ArrayBox", "mine")].join("\n")),
        ("second.hako", &[named("Head", "H"), named("Twin", "T"), named("Other", "O")].join("\n")),
        ("sub/unused.hako", ""),
    ]);
    assert_eq!(sandbox.run("a.hako").success(), "TDHOT\ntrue\n[]\nmine\n");
}

#[test]
fn a_missing_module_lists_the_places_tried_and_a_close_name() {
    let sandbox = Sandbox::with(&[
        ("hako.toml", "using.paths = [\"vendor\"]\nmodules.app.cursor = \"c.hako\""),
        ("src/a.hako", "using app.curser\nusing \"lib/txet.hako\""),
        ("src/lib/text.hako", ""),
    ]);
    sandbox.run("src/a.hako").fails_with(
        1,
        &[
            "src/a.hako:1:7: cannot find the module `app.curser`",
            "did you mean `app.cursor`?",
            " src/app/curser.hako\n",
            " app/curser.hako\n",
            " vendor/app/curser.hako\n",
            "src/a.hako:2:7: cannot find the module `lib/txet.hako`",
            "did you mean `lib/text.hako`?",
        ],
    );
}

#[test]
fn an_imported_files_missing_modules_and_names_count_only_when_they_run() {
    let library =
        "using gone as Gone\nstatic box L {\n  fine() { return 1 }\n  broken() { return Gone.f() }\n}";
    let finished = Sandbox::with(&[("a.hako", "using l\nprint(L.fine())\nL.broken()"), ("l.hako", library)])
        .run("a.hako");
    assert_eq!((finished.code, finished.stdout.as_str()), (1, "1\n"));
    assert!(
        finished.stderr.starts_with("l.hako:4:21: `Gone` stands for the module `gone`"),
        "{}",
        finished.stderr
    );
}

#[test]
fn a_runtime_error_names_the_import_that_a_library_lost() {
    let module = "the module `utl.hako`, which was not found (tried lib/utl.hako, utl.hako)";
    for (alias, code, message) in [
        ("as Util", "Util.g()", "`Util` stands for"),
        ("as Util", "new Util()", "`Util` stands for"),
        ("as Util", "new Util.Part()", "`Util` stands for"),
        ("as Util", "from Util.g()", "`Util` stands for"),
        ("as Util", "g()", "unknown function `g`; it may be in"),
        ("", "Util.g()", "unknown name `Util`; it may be in"),
        ("", "new Util()", "it is not built in; it may be in"),
    ] {
        let library = format!("using \"utl.hako\" {alias}\nbox L {{ f() {{ return {code} }} }}");
        let sandbox = Sandbox::with(&[("a.hako", "using lib.l\nL.f()"), ("lib/l.hako", &library)]);
        for backend in BACKENDS {
            let finished = sandbox.run(&format!("a.hako --backend {backend}"));
            finished.fails_with(1, &["lib/l.hako:2:", &format!("{message} {module}")]);
        }
    }
    let sandbox = Sandbox::with(&[("a.hako", "using lib.l\ng()"), ("lib/l.hako", "using \"utl.hako\"")]);
    sandbox
        .run("a.hako")
        .fails_with(1, &[&format!("a.hako:2:1: unknown function `g`; it may be in {module}")]);
}

#[test]
fn a_method_that_a_lost_parent_would_have_had_names_the_import() {
    let sandbox = Sandbox::with(&[
        ("a.hako", "using l\nbox Heir from L { }\nnew Heir().g()"),
        ("l.hako", "using utl\nbox L from Util { }"),
    ]);
    let help = "the module `utl`, which was not found (tried utl.hako)";
    for backend in BACKENDS {
        sandbox.run(&format!("a.hako --backend {backend}")).fails_with(1, &["Heir has no method `g`", help]);
    }
}

#[test]
fn the_alias_of_a_lost_import_stands_for_no_other_box_and_no_parent() {
    let library = "using 'utl.hako' as Util\nbox Lib { f() { return Util.f() } }\nbox Child from Util { }";
    for call in ["Lib.f()", "new Child().limit", "Child.limit"] {
        let main = format!("using 'lib.hako'\nbox Util {{ f() {{ return 1 }} }}\nprint({call})");
        let sandbox = Sandbox::with(&[("main.hako", &main), ("lib.hako", library)]);
        sandbox.run("main.hako").fails_with(1, &["`Util` stands for the module `utl.hako`"]);
    }
}

#[test]
fn check_and_build_warn_of_the_import_that_a_library_lost() {
    let program = format!("using lib.l\nfunction unused() {{\n{}}}", "[].lenght()\n".repeat(30));
    let sandbox =
        Sandbox::with(&[("a.hako", &program), ("lib/l.hako", "using \"utl.hako\""), ("lib/util.hako", "")]);
    for (command, has_others) in [("check a.hako", true), ("build a.hako -o out", false)] {
        let finished = sandbox.run(command);
        assert_eq!(finished.code, 0, "{}", finished.stderr);
        let warning = "lib/l.hako:1:7: warning: cannot find the module `utl.hako`";
        assert_has(
            &finished.stderr,
            &[warning, "did you mean `util.hako`?", " lib/utl.hako\n", " utl.hako\n"],
        );
        assert_eq!(finished.stderr.contains("lenght"), has_others);
    }
    assert_eq!(sandbox.run("a.hako").success(), "");
}

#[test]
fn other_errors_count_in_every_file() {
    let files = [("a.hako", "using l\nusing m\nprint(1)"), ("l.hako", "local = 1"), ("m.hako", "x = *")];
    Sandbox::with(&files)
        .run("a.hako")
        .fails_with(1, &["l.hako:1:7: expected a name", "m.hako:1:5: expected an expression"]);
    let files = [("a.hako", "using l\nprint(1)"), ("l.hako", "function f() { break }")];
    Sandbox::with(&files).run("a.hako").fails_with(1, &["l.hako:1:16: `break` is outside any loop"]);
}

#[test]
fn faults_of_aliases_and_project_files_have_their_place() {
    let cases = [
        ("", "using l as L\nusing m as L", "a.hako:2:12: the alias `L` already names another file"),
        (
            "[aliases]\np = \"q\"\nq = \"p\"",
            "using p",
            "a.hako:1:7: the project's aliases for `p` form a cycle",
        ),
        ("[modules]\nl = l.hako", "using l", "hako.toml:2:5: this is not valid TOML"),
        ("[modules]\nl = 3", "using l", "hako.toml:2:5: `modules.l` must be a string"),
        ("[using]\npaths = \"lib\"", "using l", "hako.toml:2:9: `using.paths` must be an array of strings"),
        (
            "modules.workspace.members = [\"member.toml\"]",
            "using l",
            "member.toml:1:1: this `[` is never closed",
        ),
        ("", "using nyashstd", "a.hako:1:7: the module `nyashstd` is not supported"),
        (
            "[using.p]\nkind = \"dylib\"\npath = \"p.so\"",
            "using p",
            "a.hako:1:7: `p` is a `dylib` package, which is not supported",
        ),
    ];
    for (project, program, message) in cases {
        let files = [
            ("hako.toml", project),
            ("member.toml", "[module"),
            ("a.hako", program),
            ("l.hako", ""),
            ("m.hako", ""),
        ];
        Sandbox::with(&files).run("a.hako").fails_with(1, &[message]);
    }
}
