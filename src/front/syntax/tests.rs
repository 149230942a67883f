use super::{Node, Rule, Tree, parse_file};
use crate::base::source::SourceMap;

fn parse(text: &str) -> (Tree, SourceMap) {
    let mut sources = SourceMap::default();
    sources.add("earlier.hako".into(), "print(1)".into());
    let tree = parse_file(sources.add("test.hako".into(), text.into())).expect(text);
    (tree, sources)
}

fn comments(text: &str) -> Vec<String> {
    let (tree, sources) = parse(text);
    assert!(tree.comments().all(|(text, span)| sources.locate(span).unwrap().text == text));
    tree.comments().map(|(text, _)| text.to_owned()).collect()
}

#[test]
fn comments_are_kept_in_order_and_strings_are_not_comments() {
    let text =
        "#!/bin/x\n// one \nx = \"// no\" + '# no' /* two\n// lines */ + r#\"/* no */\"# //#\n/**/ # é";
    assert_eq!(comments(text), ["#!/bin/x", "// one ", "/* two\n// lines */", "//#", "/**/", "# é"]);
}

#[test]
fn a_comment_is_found_between_any_two_tokens() {
    let program = "using a.b as C \n\
        interface box I { f ( a ) } \n\
        static box B < T , U > from C . D , E implements I { \n\
          init { weak a , b : Int } \n\
          @note ( 1 ) public once p : Map < K , V [ ] > { 1 } catch ( e ) { 2 } \n\
          q : Int => 1 \n r = 2 \n { 3 } as once s : Int \n\
          override m ( a : Int , ) : Int { return from C . m ( a ) } cleanup { } \n\
        } \n\
        function B . g ( ) { local a : Int = - 1 , b ; nowait n = not a ; fini { } } \n\
        h ( a ) { loop ( a ) { if a { break } else if weak a { continue } else { throw a [ 0 ] ?. b } } } \n\
        x = match new B < T > ( ) { - 1 | 2 if x => [ 1 , 2 ] , B ( b ) => %{ \"k\" => 1 } , _ => { k : 1 } } \n\
        try { x += x ? fn ( a ) { a } : ( x = 1 ) |> h } catch ( T e ) { return } ";
    let pieces: Vec<&str> = program.split(' ').collect();
    let expected: Vec<String> = (0..pieces.len()).map(|number| format!("/*{number}*/")).collect();
    let text: String =
        pieces.iter().zip(&expected).map(|(piece, comment)| format!("{piece} {comment} ")).collect();
    assert_eq!(comments(&text), expected);
}

#[test]
fn a_node_spans_its_tokens_and_knows_the_first() {
    let (tree, sources) = parse("loop (a) { b . c += %{} /* in */ } // after\n /* too */\n return # end\n");
    let text = |span| sources.locate(span).unwrap().text;
    let spans = |node: Node| (text(node.span()), text(node.first_token()));
    let first = |rule| spans(tree.find_all(rule).next().unwrap());
    assert_eq!(first(Rule::loop_while), ("loop (a) { b . c += %{} /* in */ }", "loop"));
    assert_eq!(first(Rule::group), ("(a)", "("));
    assert_eq!(first(Rule::action), ("b . c += %{}", "b"));
    assert_eq!(first(Rule::assign), ("+=", "+="));
    assert_eq!(first(Rule::map), ("%{}", "%{"));
    assert_eq!(first(Rule::return_value), ("return", "return"));
}
