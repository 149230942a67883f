use crate::{
    base::source::{SourceMap, Span},
    front::{
        load::{load_program, load_text},
        modules::FileId,
    },
    ir::{
        declarations::Declarations,
        steptree::{VarId, print::Printer},
    },
};

/// Each error of the program, as `line:column: message`.
fn errors(program: &str) -> Vec<String> {
    let mut sources = SourceMap::default();
    let errors = load_text("test.hako", program, &mut sources).err().unwrap_or_default();
    let place =
        |span| sources.locate(span).map_or(String::new(), |at| format!("{}:{}", at.line, at.column()));
    errors.iter().map(|error| format!("{}: {}", place(error.span), error.message)).collect()
}

/// Each case is a program and the start of its first error.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let is_wrong = |(program, expected): &&(&str, &str)| {
        !errors(program).first().is_some_and(|first| first.starts_with(expected))
    };
    let wrong: Vec<_> =
        cases.iter().filter(is_wrong).map(|(program, _)| (program, errors(program))).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn syntax_errors_say_what_was_expected() {
    check(&[
        ("x = ", "1:5: expected an expression, found the end of the file"),
        ("print(1 2)", "1:9: expected `,` or `)`, found `2`"),
        ("print(,)", "1:7: expected an expression or `)`, found `,`"),
        ("x = [1; 2]", "1:7: expected `,` or `]`, found `;`"),
        ("x = %{ a: 1 }", "1:9: expected `=>`, found `:`"),
        ("x = 1 ? 2 3", "1:11: expected `:`, found `3`"),
        ("x = 1.", "1:7: expected the name of a field or method"),
        ("if true print(1)", "1:9: expected `{`, found `print`"),
        ("if true { }; else { }", "1:14: expected a statement, found the reserved word `else`"),
        ("{ }; catch { }", "1:6: expected a statement, found the reserved word `catch`"),
        ("loop { } cleanup { }", "1:10: expected a statement, found the reserved word `cleanup`"),
        ("x = new A", "1:10: expected `(` and the arguments"),
        ("x = weak(1)", "1:5: expected an expression, found the reserved word `weak`"),
        ("x = 1 |> print + 1", "1:16: the right side of `|>` must be a call alone"),
        ("x = match 1 { (1) => 1 }", "1:15: expected a pattern or `}`"),
        ("using\nname", "1:6: expected a module name or a quoted path on the line of `using`"),
        ("using a\nas B", "2:1: expected the alias on the line of `using`"),
        ("local me", "1:7: `me` is a reserved word"),
        ("box A { loop }", "1:9: `loop` is a reserved word"),
        ("function f(a b) { }", "1:14: expected a parameter name, `,` or `)`"),
        ("print(1))", "1:9: expected a statement, found `)`"),
        ("print($x)", "1:7: `$` marks a hole"),
        ("print(env.$x)", "1:11: `$` marks a hole"),
        ("x = @scan_while(1, 2, 3, 4)", "1:5: `@` marks an intrinsic"),
        ("x = 0x8000000000000000", "1:5: this integer is too large"),
    ]);
}

#[test]
fn what_is_left_open_is_reported_at_its_opening() {
    check(&[
        ("print(1\nprint(2)", "1:6: this `(` is never closed"),
        ("if true {\n  print([1, 2)\n}", "2:9: this `[` is never closed"),
        ("box A {\n  f() {\n    if true {\n  }\n  g() { }\n}", "3:13: this `{` is never closed"),
        ("x = \"abc", "1:5: this string is never closed"),
        ("print(\"a)\nprint(\"b\")\nprint(\"c\")", "1:7: this string is never closed"),
        ("x = r#\"abc\"", "1:5: this string is never closed"),
        ("x = 1 /* note\nx = 2", "1:7: this comment is never closed"),
    ]);
}

#[test]
fn features_that_are_out_of_scope_are_named() {
    check(&[
        ("for (i = 0; i < 3; i++) { }", "1:1: this kind of `for` loop is not supported"),
        ("xs = []\nfor x in xs { }", "2:13: a loop over a collection is not supported"),
        ("include \"a.hako\"", "1:1: `include` is not supported"),
        ("import a.b", "1:1: `import` is not supported"),
        ("global x = 1", "1:1: `global` variables are not supported"),
        ("static { }", "1:1: `static { … }` blocks are not supported"),
        ("box A { static { } }", "1:16: `static { … }` blocks are not supported"),
        ("i = 0\ni++", "2:3: `++` is not supported"),
        ("x = 1..2", "1:6: a range is not a value"),
        ("print(f()?)", "1:10: postfix `?` is not supported"),
        ("x = f()?\nlocal y = 1", "1:8: postfix `?` is not supported"),
        ("x = f()?\nprint(x)\nprint(x)", "1:8: postfix `?` is not supported"),
        ("box A { }\nA::b()", "2:1: `A` is a box, not an enum: `A::b()` is not supported"),
        ("x = peek 1 { 1 => 2 }", "1:5: `peek` is not supported"),
        ("box C : P { }", "1:7: `box C : P` is not supported"),
        ("function f() { box B { } }", "1:16: a box inside a function is not supported"),
        (
            "function f() {\n  box B {\n    init { a, b }\n  }\n}",
            "2:3: a box inside a function is not supported",
        ),
        ("function f() { static box B { } }", "1:16: a box inside a function is not supported"),
        ("x = match 1 { [a] => 1 }", "1:15: array patterns are not supported"),
        ("x = match 1 { {a: 1} => 1 }", "1:15: map patterns are not supported"),
        ("with_cleanup(1, 2)", "1:1: the macro `with_cleanup` is not supported"),
    ]);
}

#[test]
fn names_targets_and_jumps_are_checked() {
    check(&[
        ("{ local x }\nprint(x)", "2:7: unknown name `x`"),
        ("x = 1\nfunction f() { return x }", "2:23: unknown name `x`"),
        ("{ local x = 1 } catch { print(x) }", "1:31: unknown name `x`"),
        ("f = fn() { y = 1 }", "1:12: cannot assign to `y`"),
        ("x += 1", "1:1: cannot assign to `x`"),
        ("print(me)", "1:7: `me` is used outside a box"),
        ("from A.f()", "1:1: `from` is used outside a box"),
        ("x = 1\nx.f() = 1", "2:1: cannot assign to this"),
        ("x = 1\nx?.f = 1", "2:1: cannot assign to this"),
        ("x = 1\n1 + x.f = 1", "2:1: cannot assign to this"),
        ("x = 1\nprint((x += 1))", "2:10: an assignment has a value only in the form"),
        ("x = 1\nprint((x.f = 1))", "2:12: an assignment has a value only in the form"),
        ("true = 1", "1:1: cannot assign to this"),
        ("loop { f = fn() { break } }", "1:19: `break` is outside any loop"),
        ("loop { x = { continue } }", "1:14: `continue` cannot leave a block that is used as a value"),
        ("x = { return 1 }", "1:7: `return` cannot leave a block that is used as a value"),
        ("loop { { } cleanup { break } }", "1:22: `break` cannot leave a `cleanup` block"),
        ("fini { throw 1 }", "1:8: `throw` cannot leave a `fini` block"),
        ("box A from B { }\nbox B from A { }", "2:12: `A` inherits from itself"),
    ]);
    assert_eq!(errors("fini { loop { break }  { throw 1 } catch { }  f = fn() { return 1 } }"), [""; 0]);
}

#[test]
fn records_and_enums_are_checked() {
    let declarations = "record R { a: i64, b: i64 }  enum E { A, B(i64), C { x: i64 } }\n";
    let cases = [
        ("R { a: 1 }", "2:1: this `R` lacks `b`"),
        ("R { a: 1, b: 2, c: 3 }", "2:17: `R` has no field `c`"),
        ("R { a: 1, a: 2, b: 3 }", "2:11: the field `a` is given twice"),
        ("R { a: 1, b: 2 } with { a: 1, a: 2 }", "2:31: the field `a` is given twice"),
        ("Q { a: 1 }", "2:1: unknown record `Q`"),
        ("print(R)", "2:7: `R` is a record, which is not a value"),
        ("E.A", "2:1: `E` is an enum, which is not a value: write `E::A`"),
        ("Option.None", "2:1: `Option` is an enum, which is not a value: write `Option::None`"),
        ("E::D", "2:4: the enum `E` has no variant `D`"),
        ("E::B", "2:4: `E::B` has 1 payload, not 0"),
        ("E::A(1)", "2:4: `E::A` has 0 payloads, not 1"),
        ("E::B { x: 1 }", "2:4: `E::B` has no named fields"),
        ("E::C { y: 1 }", "2:8: `E::C` has no field `y`"),
        ("function R.m() { }", "2:10: `R` is no box, so it cannot have a method"),
        ("new E()", "2:5: `E` is an enum: write `E::Variant(…)`"),
        (
            "enum Option { None, Some(T), Many }\nmatch 1 { None => 1, Some(x) => 2 }",
            "3:1: this `match` on `Option` misses `Many`",
        ),
        ("box R { }", "2:5: `R` is declared twice in this file"),
        ("enum F { A, A }", "2:13: the variant `A` is given twice"),
        ("record S { a: i64 = 1 }", "2:19: expected another field or `}`"),
        ("function f() { enum F { A } }", "2:16: an enum, a record or a brand is declared only at the top"),
        ("match 1 { y => 1 }", "2:11: no enum has a variant `y`"),
        ("match 1 { B => 1, _ => 2 }", "2:11: this pattern does not fit the variant `B`"),
        ("match 1 { C(x) => 1, _ => 2 }", "2:11: this pattern does not fit the variant `C`"),
        ("match 1 { A | B(x) => 1, _ => 2 }", "2:17: a pattern with alternatives cannot bind a name"),
        ("match 1 { B(B(x)) => 1 }", "2:14: expected `,` or the end of the pattern"),
        ("match 1 { A => 1, B(x) if x => 2 }", "2:1: this `match` on `E` misses `B(_)`, `C { x }`"),
        ("match 1 { Ok(x) => 1 }", "2:1: this `match` on `Result` misses `Err(_)`"),
        ("guard let B(x, y) = 1 else { }", "2:11: this pattern does not fit"),
        ("guard let B(x) = 1 else { print(x) }", "2:33: unknown name `x`"),
        ("guard 1 > 0 { }", "2:1: a guard is written `guard condition else"),
    ];
    for (program, expected) in cases {
        check(&[(&format!("{declarations}{program}"), expected)]);
    }
    assert_eq!(errors("box Ok { }\nmatch 1 { Ok(x) => 1, Other => 2 }"), [""; 0]);
}

#[test]
fn ranges_tables_and_suffixes_are_checked() {
    check(&[
        ("loop i in 0..3 { i = 1 }", "1:18: cannot assign to `i`, which counts the rounds"),
        ("loop i in 0..3 { f = fn() { i += 1 } }", "1:29: cannot assign to `i`, which counts the rounds"),
        ("loop i in 0..i { }", "1:14: unknown name `i`"),
        ("x = 256u8", "1:5: this integer is too large for `u8`"),
        ("x = -128i8", "1:6: this integer is too large for `i8`"),
        ("static const T: f64[] = [1]", "1:17: a table holds only integers"),
        ("static const T: u8[] = [1, 255 + 1]", "1:28: 256 does not fit in `u8`"),
        ("static const T: u8[] = [1 / (2 - 2)]", "1:27: division by zero"),
        ("static const T: u8[] = [1 < 2]", "1:27: this cannot be computed at compile time"),
        ("static const T: u8[] = [1]\nprint(T)", "2:7: `T` is a constant table, which is not a value"),
        ("static const T: u8[] = [1]\nT.push(1)", "2:1: `T` is a constant table, which is not a value"),
        ("static const T: u8[] = [1]\nT[0] = 1", "2:1: cannot assign to a constant table"),
        ("static const T: u8[] = [1]\nT = 1", "2:1: cannot assign to a constant table"),
    ]);
}

#[test]
fn brands_are_checked_where_they_are_evident() {
    let declarations = "brand M: i64  brand S: i64  function f(m: M) { }  box B { g(a, m: M): S { } }\n";
    let refused = [
        ("f(S(1))", "2:5: the parameter `m` needs the brand `M`, but this has the brand `S`"),
        ("f(1)", "2:3: the parameter `m` needs the brand `M`, but this has no brand"),
        ("f(M.unwrap(M(1)))", "2:14: the parameter `m` needs"),
        ("local a = S(1), b = a\nh = fn() { B.g(1, b) }", "3:19: the parameter `m` needs"),
        ("function B.h(s: S) { return fn() { me.g(1, s) } }", "2:44: the parameter `m` needs"),
        ("M(1, 2)", "2:1: `M` takes 1 argument"),
    ];
    for (program, expected) in refused {
        check(&[(&format!("{declarations}{program}"), expected)]);
    }
    let passed = [
        "f(M(S(1)))",
        "f(S(1) + 1)",
        "local a = 1\nf(a)\na = M(2)",
        "local a: M = 1\nf(a)",
        "new B().g(1, 2)",
    ];
    for program in passed {
        assert_eq!(errors(&format!("{declarations}{program}")), [""; 0], "{program}");
    }
}

#[test]
fn forwarding_and_transitions_are_checked() {
    check(&[
        ("box A { delegate f exposes { a } }", "1:18: `f` is not a declared field"),
        ("box A { f  delegate f exposes { } }", "1:12: this `delegate` exposes nothing"),
        ("box A { f  delegate f exposes { a, b as a } }", "1:41: `a` is exposed twice"),
        ("box A { f  delegate f exposes { a }  a(x) { } }", "1:33: `a` is also a method of this box"),
        (
            "enum E { X }\nbox A { transition E::X -> E::X by m  m() { } }",
            "2:9: a transition needs one field of type `E`",
        ),
        (
            "enum E { X }\nbox A { s: E  transition E::X -> E::Y by m  m() { } }",
            "2:37: the enum `E` has no variant `Y`",
        ),
        (
            "enum E { X }\nbox A { s: E  transition E::X -> E::X by m }",
            "2:42: this box declares no method `m`",
        ),
        (
            "function f() ensures match 1 { _ => return } { }",
            "1:37: `return` cannot leave a contract's condition",
        ),
    ]);
}

#[test]
fn a_lookup_order_has_a_limit() {
    let chain =
        |length| (0..length).map(|at| format!("box B{at} from B{} {{ }}\n", at + 1)).collect::<String>();
    check(&[(&chain(1_001), "1000:15: a box inherits from too many boxes: the limit is 1000")]);
}

#[test]
fn a_snippet_has_its_free_variables_as_parameters() {
    let text = "loop($i:var < $n) { local is_${ch}_match = $_ + $_  $$body; $i = @scan_while(s, $i, $n, ' ') }; break";
    let (function, kinds) = super::snippet(text, 100).unwrap();
    let name = |variable: VarId| function.variables[variable].name.as_str();
    let parameters: Vec<&str> = function.parameters.iter().map(|&parameter| name(parameter)).collect();
    assert_eq!(parameters, ["$i", "$n", "$_", "$_", "$$body", "s"]);
    assert_eq!(
        Vec::from_iter(kinds.iter().map(|&(hole, kind, span)| (name(hole), kind.as_str(), span))),
        [("$i", "var", Span::new(105, "$i:var".len()))]
    );
    let printed = Printer::new(&function.variables, &Declarations::default()).steps(&function.body);
    assert!(printed.contains("local is_${ch}_match") && printed.contains("@scan_while("), "{printed}");
}

#[test]
fn a_snippets_errors_are_placed_in_its_file() {
    let error = |text| super::snippet(text, 100).map(drop).unwrap_err();
    assert_eq!(error("$x = ").span, Span::new(105, 0));
    assert_eq!(error("$x = @scan_whlie($a, $b, $c, $d)").help, ["did you mean `scan_while`?"]);
    assert_eq!(error("$x = fn() { }").message, "a rule cannot hold a lambda");
}

#[test]
fn the_span_of_each_declaration_is_its_name() {
    // Each declared name is followed by `^`, which is taken out before the program is loaded.
    let marked = "using lib as Lib^
        static box Shape^ {
            init { listed^, weak parent^ }
            public size^: Int = 1
            area^: Int { 1 }
            { 2 } as once cached^: Int
            grow^(by^: Int) { me.size = by  me.extra^ = 1  me.extra = 2 }
        }
        function Shape.shrink^() { nowait later^ = 1 }
        function twice^(n^) {
            local a^ = n, b^
            function inner^(m^) { return m + a }
            { } catch (Error problem^) { }
            return match n { Shape(shape^) => fn(x^) { x } }
        }
        implicit^ = 1
        implicit = 2";
    let mut sources = SourceMap::default();
    sources.file_system.set_buffer("test.hako".as_ref(), marked.replace('^', ""));
    sources.file_system.set_buffer("lib.hako".as_ref(), String::new());
    let loaded = load_program("test.hako".as_ref(), &mut sources).unwrap();

    let Declarations { functions, boxes, .. } = &loaded.program.declarations;
    let variables = loaded.program.functions.iter().flat_map(|function| &function.variables);
    let fields = boxes.iter().flat_map(|declared| &declared.fields);
    let aliases = loaded.modules[FileId::ENTRY].aliases.iter();
    let mut found: Vec<(Span, &str)> = (variables.map(|it| (it.span, it.name.as_str())))
        .chain(functions.iter().map(|it| (it.span, it.name.as_str().rsplit('.').next().unwrap())))
        .chain(boxes.iter().map(|it| (it.span, it.name.as_str())))
        .chain(fields.map(|(name, field)| (field.span, name.as_str())))
        .chain(aliases.map(|(name, alias)| (alias.span, name.as_str())))
        .filter(|&(_, name)| !matches!(name, "" | "me" | "thrown") && !name.starts_with('<'))
        .collect();
    found.sort();
    found.dedup();

    let file = sources.files()[0].span;
    let expected = marked.match_indices('^').enumerate().map(|(marks_before, (at, _))| {
        let name = marked[..at].rsplit(|it: char| !it.is_alphabetic()).next().unwrap();
        (file.part(at - marks_before - name.len()..at - marks_before), name)
    });
    assert_eq!(found, Vec::from_iter(expected));
}
