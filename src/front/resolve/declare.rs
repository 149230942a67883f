//! Collects the boxes and functions of every file, so that a body may use them in any order.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{
    Output,
    data::{DataDeclaration, Enum, EnumId, declares_data},
    forwarding, lost_imports, property, signature,
};
use crate::{
    base::{source::Span, symbol::Symbol},
    front::{
        modules::{FileId, LostImport, Module, Modules},
        syntax::{Node, Nodes, Rule, words},
    },
    ir::declarations::{BoxId, BoxType, Field, FunctionId, FunctionKind, OrderedMap},
};

/// What each file declares, with the syntax of the bodies that are still to be resolved.
#[derive(Default)]
pub struct Outline<'a> {
    pub files: IndexVec<FileId, FileOutline<'a>>,
    pub boxes: IndexVec<BoxId, BoxOutline<'a>>,
    /// Every declaration of a name, in the order of the files.
    pub boxes_named: OrderedMap<&'a str, Vec<(FileId, BoxId)>>,
    pub functions_named: OrderedMap<&'a str, Vec<TopLevelFunction>>,
    pub data_named: OrderedMap<&'a str, Vec<DataDeclaration>>,
    pub enums: IndexVec<EnumId, Enum<'a>>,
    pub enums_with_variant: OrderedMap<&'a str, Vec<EnumId>>,
    /// These members, each with its box.
    pub delegates: Vec<(BoxId, Node<'a>)>,
    pub transitions: Vec<(BoxId, Node<'a>)>,
    pub has_brands: bool,
    pub has_record_invariants: bool,
    pub has_box_invariants: bool,
    /// In source order, replaced declarations included: their errors count too.
    pub bodies: Vec<Body<'a>>,
    /// The [`lost_imports::suspects`] of all files.
    pub lost_imports: Vec<&'a LostImport>,
}

pub struct FileOutline<'a> {
    pub module: &'a Module,
    pub boxes: OrderedMap<&'a str, BoxId>,
    /// The function that holds the top-level statements, if there are any.
    pub statements: Option<FunctionId>,
    /// The [`lost_imports::suspects`] of this file.
    pub lost_imports: Vec<&'a LostImport>,
}

#[derive(Clone, Copy)]
pub struct TopLevelFunction {
    pub file: FileId,
    pub parameter_count: usize,
    pub id: FunctionId,
}

/// The members that a box declares itself, without those that it inherits. A record and a table have one too.
pub struct BoxOutline<'a> {
    pub file: FileId,
    pub parents: Vec<Node<'a>>,
    pub methods: OrderedMap<(Symbol, u32), FunctionId>,
    pub members: OrderedMap<Symbol, Member>,
    /// The name and the annotation of each field that has one.
    pub typed_fields: Vec<(Node<'a>, Node<'a>)>,
    pub initializer: Option<FunctionId>,
    /// The method that tests its own invariants.
    pub invariants: Option<FunctionId>,
}

/// What `o.name` reads.
#[derive(Clone, Copy)]
pub enum Member {
    Field(Field),
    Property(FunctionId),
}

pub struct Body<'a> {
    pub id: FunctionId,
    pub file: FileId,
    pub syntax: BodySyntax<'a>,
}

pub enum BodySyntax<'a> {
    /// Parameters, clauses, a block and its handlers.
    Function(Nodes<'a>),
    /// A block and its handlers, or the expression after `=>`.
    Property(Node<'a>, Nodes<'a>),
    Initializers(Vec<Initializer<'a>>),
    TopLevel(Vec<Node<'a>>),
    Invariants(Vec<Node<'a>>),
    Table(Node<'a>),
}

pub enum Initializer<'a> {
    Field { name: Node<'a>, value: Node<'a> },
    BirthOnce { getter: FunctionId, span: Span },
}

impl<'a> Outline<'a> {
    pub(super) fn collect(modules: &'a Modules, output: &mut Output) -> Self {
        let mut outline = Outline { lost_imports: lost_imports::suspects(modules), ..Outline::default() };
        for (file, module) in modules.iter_enumerated() {
            let lost_imports = lost_imports::suspects([module]);
            outline.files.push(FileOutline {
                module,
                boxes: OrderedMap::default(),
                statements: None,
                lost_imports,
            });
            Collector { outline: &mut outline, output, file }.items(module.tree.items());
        }
        outline.add_built_in_enums();
        if !outline.delegates.is_empty() {
            forwarding::add_forwarders(&mut outline, output);
        }
        if outline.has_record_invariants {
            Collector { outline: &mut outline, output, file: FileId::ENTRY }.add_empty_invariants();
        }
        outline
    }
}

pub(super) struct Collector<'a, 'c> {
    pub outline: &'c mut Outline<'a>,
    pub output: &'c mut Output,
    pub file: FileId,
}

impl<'a> Collector<'a, '_> {
    fn items(&mut self, items: Nodes<'a>) {
        // `function Box.name` may stand before its box, and adds to the last box of that name.
        let mut ids = FxHashMap::default();
        for item in items.clone().filter(|item| item.rule == Rule::box_declaration) {
            ids.insert(item.span(), self.add_box(item.children().required()));
        }
        let mut statements = Vec::new();
        for item in items.clone() {
            match item.rule {
                Rule::box_declaration => self.box_members(ids[&item.span()], item),
                Rule::function | Rule::bare_function => self.function(item),
                _ if declares_data(item) => self.data(item),
                _ if item.is_top_level_statement() => statements.push(item),
                _ => {}
            }
        }
        if items.clone().any(declares_data) {
            self.refuse_shared_names(items);
        }
        if let Some(first) = statements.first() {
            let id = self.output.declare(signature(
                Symbol::new("<top>"),
                FunctionKind::Function,
                0,
                first.first_token(),
            ));
            self.outline.files[self.file].statements = Some(id);
            self.add_body(id, BodySyntax::TopLevel(statements));
        }
        let boxes = &mut self.outline.files[self.file].boxes;
        let types = &self.output.program.declarations.boxes;
        boxes.sort_by_cached_key(|_, &id| types[id].span);
        for (&name, &id) in &*boxes {
            self.outline.boxes_named.entry(name).or_default().push((self.file, id));
        }
    }

    pub fn add_body(&mut self, id: FunctionId, syntax: BodySyntax<'a>) {
        self.outline.bodies.push(Body { id, file: self.file, syntax });
    }

    fn add_box(&mut self, name: Node<'a>) -> BoxId {
        let id = self.add_unnamed_box(name);
        self.outline.files[self.file].boxes.insert(name.text(), id);
        id
    }

    /// No name means it as a box.
    pub fn add_unnamed_box(&mut self, name: Node<'a>) -> BoxId {
        let id = self.outline.boxes.next_idx();
        self.outline.boxes.push(BoxOutline {
            file: self.file,
            parents: Vec::new(),
            methods: OrderedMap::default(),
            members: OrderedMap::default(),
            typed_fields: Vec::new(),
            initializer: None,
            invariants: None,
        });
        self.output.program.declarations.boxes.push(BoxType::empty(Symbol::new(name.text()), name.span()));
        id
    }

    fn function(&mut self, function: Node<'a>) {
        let mut parts = function.children();
        let name = parts.required();
        if let Some(method) = parts.accept(Rule::word) {
            let declared = self.outline.files[self.file].boxes.get(name.text()).copied();
            let owner = declared.unwrap_or_else(|| self.add_box(name));
            return self.method(owner, method, parts);
        }
        let (file, parameter_count) = (self.file, parameter_count(&parts));
        let symbol = Symbol::new(name.text());
        let id = self.output.declare(signature(
            symbol,
            FunctionKind::Function,
            parameter_count as u32,
            name.span(),
        ));
        let overloads = self.outline.functions_named.entry(name.text()).or_default();
        match overloads
            .iter_mut()
            .find(|other| (other.file, other.parameter_count) == (file, parameter_count))
        {
            Some(replaced) => replaced.id = id,
            None => overloads.push(TopLevelFunction { file, parameter_count, id }),
        }
        self.add_body(id, BodySyntax::Function(parts));
    }

    pub fn declare_method(
        &mut self,
        owner: BoxId,
        name: &str,
        argument_count: u32,
        span: Span,
    ) -> FunctionId {
        let name =
            Symbol::new(&[self.output.program.declarations.boxes[owner].name.as_str(), name].join("."));
        self.output.declare(signature(name, FunctionKind::Method(owner), argument_count + 1, span))
    }

    fn method(&mut self, owner: BoxId, name: Node<'a>, rest: Nodes<'a>) {
        let count = parameter_count(&rest) as u32;
        let id = self.declare_method(owner, name.text(), count, name.span());
        self.outline.boxes[owner].methods.insert((Symbol::new(name.text()), count), id);
        self.add_body(id, BodySyntax::Function(rest));
    }

    fn box_members(&mut self, owner: BoxId, declaration: Node<'a>) {
        let parents = declaration.child(Rule::parents).into_iter().flat_map(Node::children);
        self.outline.boxes[owner].parents = parents.collect();
        let mut initializers = Vec::new();
        for member in declaration.child(Rule::members).into_iter().flat_map(Node::children) {
            let mut parts = member.children();
            match member.rule {
                Rule::field_list => {
                    while !parts.is_empty() {
                        let modifiers = Modifiers::read(&mut parts);
                        self.field(owner, parts.required(), parts.accept(Rule::annotation), modifiers);
                    }
                }
                Rule::block_property => {
                    let block = parts.required();
                    let modifiers = Modifiers::read(&mut parts);
                    let name = parts.required();
                    parts.accept(Rule::annotation);
                    initializers.extend(self.property(
                        owner,
                        name,
                        modifiers,
                        BodySyntax::Property(block, parts),
                    ));
                }
                Rule::named_member => initializers.extend(self.named_member(owner, parts)),
                Rule::delegate => self.outline.delegates.push((owner, member)),
                Rule::transition => self.outline.transitions.push((owner, member)),
                _ => {}
            }
        }
        self.invariants(owner, declaration.child(Rule::members));
        if !initializers.is_empty() {
            let id = self.declare_method(owner, "<fields>", 0, declaration.first_token());
            self.outline.boxes[owner].initializer = Some(id);
            self.add_body(id, BodySyntax::Initializers(initializers));
        }
    }

    fn named_member(&mut self, owner: BoxId, mut parts: Nodes<'a>) -> Option<Initializer<'a>> {
        let modifiers = Modifiers::read(&mut parts);
        let name = parts.required();
        if parts.peek().is_some_and(|next| next.rule == Rule::parameters) {
            self.method(owner, name, parts);
            return None;
        }
        if words::is_reserved(name.text()) {
            self.output.errors.push(words::reserved_name(name.text(), name.span()));
        }
        let annotation = parts.accept(Rule::annotation);
        match parts.next() {
            Some(body) if body.rule != Rule::initializer => {
                self.property(owner, name, modifiers, BodySyntax::Property(body, parts))
            }
            value => {
                self.field(owner, name, annotation, modifiers);
                value.map(|value| Initializer::Field { name, value })
            }
        }
    }

    fn field(&mut self, owner: BoxId, name: Node<'a>, annotation: Option<Node<'a>>, modifiers: Modifiers) {
        self.outline.boxes[owner].typed_fields.extend(annotation.map(|annotation| (name, annotation)));
        let field = Field { span: name.span(), is_weak: modifiers.weak, is_declared: true };
        self.outline.boxes[owner].members.insert(Symbol::new(name.text()), Member::Field(field));
    }

    fn property(
        &mut self,
        owner: BoxId,
        name: Node,
        modifiers: Modifiers,
        syntax: BodySyntax<'a>,
    ) -> Option<Initializer<'a>> {
        let mut getter = self.declare_method(owner, name.text(), 0, name.span());
        self.add_body(getter, syntax);
        let members = &mut self.outline.boxes[owner].members;
        if modifiers.once || modifiers.birth_once {
            let storage = property::Storage::of(name.text(), getter);
            let hidden = Member::Field(Field { span: name.span(), is_weak: false, is_declared: false });
            members.extend([(storage.state, hidden), (storage.value, hidden)]);
            getter = storage.define_getter(getter, modifiers.once, self.output);
        }
        members.insert(Symbol::new(name.text()), Member::Property(getter));
        modifiers.birth_once.then_some(Initializer::BirthOnce { getter, span: name.span() })
    }
}

/// The modifiers that affect a member. The others, such as `public`, are accepted and ignored.
#[derive(Clone, Copy, Default)]
struct Modifiers {
    weak: bool,
    once: bool,
    birth_once: bool,
}

impl Modifiers {
    fn read(parts: &mut Nodes) -> Modifiers {
        let mut modifiers = Modifiers::default();
        while let Some(modifier) = parts.accept(Rule::modifier) {
            modifiers.weak |= modifier.text() == "weak";
            modifiers.once |= modifier.text() == "once";
            modifiers.birth_once |= modifier.text() == "birth_once";
        }
        modifiers
    }
}

pub fn parameter_names(parameters: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    parameters.children().filter(|part| part.rule == Rule::name)
}

fn parameter_count(function: &Nodes) -> usize {
    parameter_names(function.clone().required()).count()
}
