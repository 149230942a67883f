//! The types that annotations name. The compiler ignores them, so they are only evidence.

use rustc_hash::FxHashMap;

use crate::{
    base::source::Span,
    front::{
        modules::{FileId, Modules},
        resolve::{self, Data, Outline},
        syntax::{Node, Rule},
    },
    ir::{declarations::Declarations, op::Kind, types::Type},
    tools::lsp::analysis::{declarations::is_result_type, guess::Guess},
};

#[derive(Default)]
pub struct Annotations {
    /// By the span of the annotated name. That of a function has the type of its result.
    pub of_names: FxHashMap<Span, Guess>,
    instances: FxHashMap<&'static str, Type>,
}

impl Annotations {
    /// A value of any box, record or enum of that name.
    pub fn instance(&self, type_name: &str) -> Guess {
        Guess::probably(self.instances.get(type_name).copied().unwrap_or_default())
    }
}

pub fn of(modules: &Modules, declarations: &Declarations) -> Annotations {
    let (outline, mut found) =
        (std::cell::LazyCell::new(|| resolve::outline(modules)), Annotations::default());
    for (id, declared) in declarations.boxes.iter_enumerated() {
        let all = found.instances.entry(declared.type_name()).or_default();
        *all = all.union(Type::instance(id));
    }
    for (file, module) in modules.iter_enumerated() {
        let (mut name, mut function) = (Span::NONE, None);
        for node in module.tree.nodes() {
            match node.rule {
                Rule::name | Rule::word => name = node.span(),
                Rule::parameters => function = Some((name, node)),
                // A sole payload has the span of its variant's name.
                Rule::payload_types if node.children().count() == 1 => {
                    let guess = named(node.children().required(), file, &outline, &found);
                    found.of_names.insert(name, guess);
                }
                Rule::annotation => {
                    let function = function.filter(|&(_, parameters)| is_result_type(node, parameters));
                    // The last name before a lambda is not the lambda's.
                    let is_named =
                        |&(name, parameters): &(Span, Node)| name.end + 1 >= parameters.span().start;
                    let owner = function.map_or(Some(name), |it| is_named(&it).then_some(it.0));
                    let guess = named(node.children().required(), file, &outline, &found);
                    found.of_names.extend(owner.map(|it| (it, guess)));
                }
                _ => {}
            }
        }
    }
    found
}

fn named(type_name: Node, file: FileId, outline: &Outline, known: &Annotations) -> Guess {
    let last_argument = type_name.child(Rule::type_arguments).and_then(|it| it.children().last());
    let content = last_argument.map_or(Type::NEVER, |it| named(it, file, outline, known).seen);
    let name = type_name.children().required().text();
    let data =
        outline.data_of_type(file, type_name).or_else(|| outline.find_enum(file, name).map(Data::Enum));
    let guess = match outline.box_of_type(file, type_name) {
        _ if let Some(Data::Record(id)) = data => Guess::probably(Type::instance(id)),
        _ if let Some(Data::Enum(id)) = data => known.instance(outline.enums[id].name),
        Some(id) if outline.builtin_box(file, name).is_none() => Guess::probably(Type::instance(id)),
        _ => built_in(name).unwrap_or(Guess::UNKNOWN).holding(content),
    };
    if type_name.text().ends_with(']') {
        Guess::probably(Type::of(Kind::Array)).holding(guess.seen)
    } else {
        guess
    }
}

/// The built-in type that a name means in an annotation or a pattern.
pub fn built_in(name: &str) -> Option<Guess> {
    let is_sized = |prefixes: [char; 2]| {
        name.strip_prefix(prefixes).is_some_and(|size| size == "size" || size.parse::<u8>().is_ok())
    };
    let kind = match name.strip_suffix("Box").unwrap_or(name) {
        "Integer" | "Int" | "I64" | "int" => Kind::Int,
        _ if is_sized(['i', 'u']) => Kind::Int,
        "Float" => Kind::Float,
        _ if is_sized(['f', 'F']) => Kind::Float,
        "Bool" | "Boolean" | "bool" => Kind::Bool,
        "String" | "string" | "str" => Kind::Str,
        "Array" | "PackedArray" => Kind::Array,
        "Map" => Kind::Map,
        "Function" => Kind::Function,
        _ => return name.parse().ok().map(|system| Guess::system(system).or(Guess::UNKNOWN)),
    };
    Some(Guess::probably(Type::of(kind)))
}
