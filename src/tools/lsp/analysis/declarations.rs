//! The types, members and functions of one file, as its syntax shows them.

use crate::{
    base::source::Span,
    front::syntax::{Node, Rule, Tree},
};

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Box,
    Interface,
    Record,
    Enum,
    Variant,
    /// A named field of a variant.
    Payload,
    /// A brand or a type alias.
    Type,
    Table,
    Function,
    Method,
    Field,
    Property,
    Alias,
    Module,
    Variable,
    Parameter,
}

impl Kind {
    /// Whether a running program can ask for it by name.
    pub fn is_runtime_type(self) -> bool {
        matches!(self, Kind::Box | Kind::Record | Kind::Enum)
    }

    pub fn is_member(self) -> bool {
        matches!(self, Kind::Method | Kind::Field | Kind::Property)
    }
}

pub struct Declaration {
    pub kind: Kind,
    pub name: Span,
    pub whole: Span,
    /// The part that describes it: all but its body or its value.
    pub header: Span,
    /// Each with its annotation. A record or a variant has its fields here.
    pub parameters: Vec<Span>,
    /// The name of the box, record, enum or variant that it is part of.
    pub owner: Option<Span>,
}

pub fn of(tree: &Tree) -> Vec<Declaration> {
    let mut found = Vec::new();
    for item in tree.items() {
        let mut parts = item.children();
        match item.rule {
            Rule::brand | Rule::type_alias => found.push(declare(Kind::Type, parts.required(), item, None)),
            Rule::table => found.push(declare(Kind::Table, parts.required(), item, None)),
            Rule::box_declaration | Rule::interface | Rule::record_declaration | Rule::enum_declaration => {
                let kind = match item.rule {
                    Rule::interface => Kind::Interface,
                    Rule::record_declaration => Kind::Record,
                    Rule::enum_declaration => Kind::Enum,
                    _ => Kind::Box,
                };
                let name = parts.required();
                found.push(declare(kind, name, item, None));
                parts.last().into_iter().for_each(|members| add_members(members, name.span(), &mut found));
            }
            Rule::function | Rule::bare_function => {
                found.push(match (parts.required(), parts.accept(Rule::word)) {
                    (owner, Some(name)) => declare(Kind::Method, name, item, Some(owner.span())),
                    (name, None) => declare(Kind::Function, name, item, None),
                })
            }
            _ => {}
        }
    }
    found
}

fn add_members(members: Node, owner: Span, found: &mut Vec<Declaration>) {
    if members.rule == Rule::signatures {
        return add_listed(Kind::Method, members, owner, found);
    }
    for member in members.children() {
        let has = |rule| member.child(rule).is_some();
        let kind = match member.rule {
            Rule::field_list => {
                add_listed(Kind::Field, member, owner, found);
                continue;
            }
            Rule::named_member if has(Rule::parameters) => Kind::Method,
            Rule::named_member | Rule::block_property if has(Rule::block) || has(Rule::computed) => {
                Kind::Property
            }
            Rule::named_member => Kind::Field,
            Rule::typed_field if members.rule == Rule::payload_fields => Kind::Payload,
            Rule::typed_field => Kind::Field,
            Rule::variant => Kind::Variant,
            Rule::delegate => {
                for exposure in member.child(Rule::exposures).into_iter().flat_map(Node::children) {
                    found.extend(
                        exposure
                            .children()
                            .last()
                            .map(|name| declare(Kind::Method, name, exposure, Some(owner))),
                    );
                }
                continue;
            }
            _ => continue,
        };
        let name = member.children().find(|part| is_name(*part));
        found.extend(name.map(|name| declare(kind, name, member, Some(owner))));
        if let Some((name, fields)) = name.zip(member.child(Rule::payload_fields)) {
            add_members(fields, name.span(), found);
        }
    }
}

/// Names that have no node around each of them, but may be followed by an annotation or parameters.
fn add_listed(kind: Kind, list: Node, owner: Span, found: &mut Vec<Declaration>) {
    let mut parts = list.children();
    while let Some(name) = parts.find(|part| is_name(*part)) {
        let last = parts.peek().filter(|next| matches!(next.rule, Rule::annotation | Rule::parameters));
        let whole = Span { end: last.unwrap_or(name).span().end, ..name.span() };
        let parameters = parameters_in(last.filter(|it| it.rule == Rule::parameters));
        found.push(Declaration {
            kind,
            name: name.span(),
            whole,
            header: whole,
            parameters,
            owner: Some(owner),
        });
    }
}

fn declare(kind: Kind, name: Node, node: Node, owner: Option<Span>) -> Declaration {
    let is_body = |part: &Node| {
        matches!(
            part.rule,
            Rule::block
                | Rule::computed
                | Rule::initializer
                | Rule::members
                | Rule::signatures
                | Rule::record_members
                | Rule::variants
                | Rule::array
        )
    };
    let from_name = node.children().skip_while(|part| part.span() != name.span());
    let last = from_name.take_while(|part| !is_body(part)).last().unwrap_or(name);
    let start = if node.rule == Rule::block_property { name.span().start } else { node.span().start };
    Declaration {
        kind,
        name: name.span(),
        whole: node.span(),
        header: Span { start, end: last.span().end },
        parameters: match node.children().last() {
            Some(list)
                if matches!(list.rule, Rule::record_members | Rule::payload_fields | Rule::payload_types) =>
            {
                list.children()
                    .filter(|it| matches!(it.rule, Rule::typed_field | Rule::type_name))
                    .map(Node::span)
                    .collect()
            }
            _ => parameters_in(node.child(Rule::parameters)),
        },
        owner,
    }
}

fn is_name(node: Node) -> bool {
    matches!(node.rule, Rule::name | Rule::word)
}

pub fn parameters_in(parameters: Option<Node>) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    for part in parameters.into_iter().flat_map(Node::children) {
        match spans.last_mut() {
            _ if part.rule == Rule::name => spans.push(part.span()),
            Some(last) if !parameters.is_some_and(|it| is_result_type(part, it)) => {
                last.end = part.span().end
            }
            _ => {}
        }
    }
    spans
}

/// Whether an annotation among a function's `parameters` stands after their `)`.
pub fn is_result_type(annotation: Node, parameters: Node) -> bool {
    annotation.span().end == parameters.span().end
}
