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
        ("x = match 1 { y => 1 }", "1:15: expected a pattern or `}`"),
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
        ("for (i = 0; i < 3; i++) { }", "1:1: `for` loops are not supported"),
        ("include \"a.hako\"", "1:1: `include` is not supported"),
        ("import a.b", "1:1: `import` is not supported"),
        ("global x = 1", "1:1: `global` variables are not supported"),
        ("static { }", "1:1: `static { … }` blocks are not supported"),
        ("box A { static { } }", "1:16: `static { … }` blocks are not supported"),
        ("i = 0\ni++", "2:3: `++` is not supported"),
        ("x = 1..2", "1:7: ranges such as `a..b` are not supported"),
        ("print(f()?)", "1:10: postfix `?` is not supported"),
        ("x = f()?\nlocal y = 1", "1:8: postfix `?` is not supported"),
        ("x = f()?\nprint(x)\nprint(x)", "1:8: postfix `?` is not supported"),
        ("A::b()", "1:2: `A::b()` is not supported"),
        ("x = peek 1 { 1 => 2 }", "1:5: `peek` is not supported"),
        ("externcall \"f\"(1)", "1:1: `externcall` is not supported"),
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
