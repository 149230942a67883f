//! `opt --run` on MIR text whose claims are false.

use super::Sandbox;

#[test]
fn a_false_claim_is_an_error_at_its_instruction() {
    for (body, message) in [
        (
            "%a: array = add 1, 2\n%b = call_method push(%a, 1)\nreturn 0",
            "3:1: the type written for `%a` is false",
        ),
        ("%s: str = neg 7\n%c = char_at %s, 0\nreturn 0", "3:1: the type written for `%s` is false"),
        ("%n = add 1, 2\n%m = narrow %n\n%c = cell_get %m\nreturn 0", "5:1: `cell_get` cannot take"),
        ("%m = new_map 1, 2\nreturn 0", "3:1: `new_map` cannot take"),
        ("%x = capture 3(1)\nreturn 0", "3:1: `capture` cannot take"),
        ("%n = add 1, 2\nunreachable", "3:1: `unreachable` was reached"),
    ] {
        let sandbox =
            Sandbox::with(&[("f.mir", &format!("entry function @main() {{\nstart:\n{body}\n}}\n"))]);
        for backend in ["vm", "native"] {
            sandbox.run(&format!("opt f.mir --run --backend {backend}")).fails_with(1, &[message]);
        }
    }
}

#[test]
fn a_dumped_program_runs_as_its_source_does() {
    let source = "box P { }
        function f(n) { if n == 0 { throw 'deep' }  return f(n - 1) }
        local w = weak new P()
        local kept = new P()
        local v = weak kept
        print(w.weak_to_strong() + ' ' + v.weak_to_strong())
        { f(20000) } catch (e) { print(e) }";
    let sandbox = Sandbox::with(&[("main.hako", source)]);
    let run = sandbox.shell("\"$HAKORUNE\" dump --as-run main.hako > f.mir && \"$HAKORUNE\" opt f.mir --run");
    assert_eq!(run.success(), "null <P instance>\ndeep\n");
}
