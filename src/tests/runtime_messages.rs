use crate::{base::source::SourceMap, engine::eval, front::load::load_text, runtime::Options};

/// The message of the runtime error that `source` ends in.
fn error_of(source: &str) -> Option<String> {
    let program = load_text("test.hako", source, &mut SourceMap::default()).expect(source);
    let options = Options { captures_output: true, ..Options::default() };
    eval::run(&program, options).exit_code.err().map(|error| error.message)
}

#[test]
fn errors_say_what_was_wrong() {
    const BOX: &str = "box B { weak w  p: Int => 1  m(a) { }  m(a, b, c) { } }\n";
    for (source, message) in [
        ("1 + null", "cannot apply `+` to Integer and null"),
        ("2 * 'a'", "cannot apply `*` to Integer and String"),
        ("1.5 & 1", "cannot apply `&` to Float and Integer"),
        ("'a' < 1", "cannot apply `<` to String and Integer"),
        ("-[]", "cannot apply `-` to ArrayBox"),
        ("1 % 0", "division by zero"),
        ("1.0 / -0.0", "division by zero"),
        ("!null", "null is neither true nor false"),
        ("'ab' * 9223372036854775807", "this String would be longer than the limit of 2147483647 bytes"),
        ("null.toString()", "cannot call `toString` on null"),
        ("null.x = 1", "cannot assign to `x` of null"),
        ("[].x = 1", "cannot assign to `x`: ArrayBox has no fields"),
        ("[1].set(2, 0)", "index 2 is out of range for an array of length 1"),
        ("[1].insert(-1, 0)", "index -1 is out of range for an array of length 1"),
        ("[1].get('0')", "`get` needs an Integer, not String"),
        ("'a'.substring(0, 1.0)", "`substring` needs an Integer, not Float"),
        ("'a'.substring()", "`String.substring` takes 1 or 2 arguments, but 0 were given"),
        ("[1, 'a'].sort()", "`sort` needs elements that are all numbers or all Strings"),
        ("new B().m(1, 2)", "`B.m` takes 1 or 3 arguments, but 2 were given"),
        ("new B().p = 1", "cannot assign to `p`: it is a property of B"),
        ("new B().w = []", "the weak field `w` needs a weak reference or null, not ArrayBox"),
        ("local b = new B()  b.fini()  b.m(1)", "cannot use `m`: this B has been finalised"),
        ("weak 1", "`weak` needs an object, not Integer"),
        ("await 1", "`await` needs a future, not Integer"),
        ("1.as('Float')", "expected a value of type `Float`, found Integer"),
        ("local f = 1  f()", "cannot call Integer: it is not a function"),
        ("local f = fn(a) { }  f()", "this function takes 1 argument, but 0 were given"),
        ("match 'x' { 1 => 2 }", "no arm of this `match` fits \"x\""),
        ("abs('1')", "`abs` needs a number, not String"),
        ("exit(1.0)", "`exit` needs an Integer, not Float"),
        ("new FileBox().write(1)", "this FileBox is not open for writing"),
        ("new FileBox().read()", "this FileBox is not open for reading"),
        ("new FileBox().readBytes()", "this FileBox is not open for reading"),
        ("new FileBox().open('x', '')", "`open` has no mode \"\""),
        ("env.codegen", "`env.codegen` is not supported"),
        ("env.spawn()", "`env.spawn` is not supported"),
        ("hostbridge.invoke()", "`hostbridge.invoke` is not supported"),
    ] {
        assert_eq!(error_of(&format!("{BOX}{source}")).as_deref(), Some(message), "{source}");
    }
}

#[test]
fn every_map_operation_refuses_a_key_that_names_no_one_object() {
    const START: &str = "box Plain { }\nbox Wrapper { toString() { return [new Plain()] } }\n\
                         box Named { toString() { return 'n' } }\n\
                         local m = %{}, dead = new Named()\ndead.fini()\nnowait future = 1\n";
    for (key, name) in [
        ("%{}", "MapBox"),
        ("fn() { }", "FunctionBox"),
        ("console", "ConsoleBox"),
        ("weak m", "WeakRef"),
        ("future", "FutureBox"),
        ("new Plain()", "Plain"),
        ("[1, [[m]]]", "MapBox"),
        ("new Wrapper()", "Plain"),
        ("dead", "Named"),
    ] {
        let calls =
            ["get(k)", "getField(k)", "has(k)", "delete(k)", "remove(k)", "set(k, 1)", "setField(k, 1)"];
        let indexings = ["print(m[k])", "m[k] = 1", "m[k] += 1"].map(String::from);
        for operation in calls.map(|call| format!("m.{call}")).into_iter().chain(indexings) {
            let error = error_of(&format!("{START}local k = {key}\n{operation}"));
            assert_eq!(error, Some(format!("cannot use this {name} in a map key")), "{key}: {operation}");
        }
    }
}
