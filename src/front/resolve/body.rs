//! The resolver's state, and the kinds of function body.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    HoleKind, NameErrors, Output,
    brands::Evidence,
    declare::{Body, BodySyntax, Initializer, Outline, parameter_names},
    scope::Scopes,
    signature,
    statement::{Jumps, Tail},
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        limits::{MAX_CHAIN, MAX_ERRORS, longest_chain},
        source::Span,
        symbol::Symbol,
    },
    front::{
        modules::FileId,
        syntax::{Node, Nodes, Rule},
    },
    ir::{
        declarations::{BoxId, FunctionId, FunctionKind},
        form::Form,
        op::Op,
        steptree::{Block, Expr, ExprKind, StepKind, VarId},
    },
};

/// What becomes of a variable that is not declared.
pub enum Undeclared {
    Error,
    /// In top-level statements an assignment declares it. These are the variables so declared.
    DeclaredByAssignment(Vec<VarId>),
    /// In a rule's snippet.
    Parameter,
}

pub struct Resolver<'a, 'r> {
    pub outline: &'r Outline<'a>,
    pub output: &'r mut Output,
    pub scopes: Scopes<'a>,
    pub file: FileId,
    /// The box whose method this is.
    pub owner: Option<BoxId>,
    pub name_errors: NameErrors,
    /// Unset for a file that is read alone, in which a pattern may name a variant of an enum that is not loaded.
    pub has_imports: bool,
    /// Set in an invariant.
    pub sees_fields: bool,
    pub undeclared: Undeclared,
    pub jumps: Jumps,
    /// How many `break` and `continue` statements have been seen.
    pub loop_jump_count: usize,
    /// The longest chain of operators and branches in what has been built, for [`MAX_CHAIN`].
    height: u32,
    pub hole_kinds: Vec<HoleKind>,
    /// The fields that each box assigns as `me.x`.
    pub assigned_fields: FxHashMap<BoxId, Vec<(Symbol, Span)>>,
    /// These are known by the spans of their declarations. `assigned` is kept only where something asks for it.
    pub assigned: FxHashSet<Span>,
    pub range_variables: FxHashSet<Span>,
    pub locals_like_aliases: Vec<(Span, BoxId)>,
    /// These two are kept only for a program that has brands.
    pub brands: Evidence<'a>,
    pub owners_of_lambdas: FxHashMap<FunctionId, BoxId>,
    /// The lambda that stands for each set of overloads that is used as a value.
    pub function_values: FxHashMap<Vec<FunctionId>, FunctionId>,
    /// `Op::CallMethod` by name.
    pub method_calls: FxHashMap<&'a str, Op>,
    /// The error of `new`, by the name of the box.
    pub unknown_boxes: FxHashMap<&'a str, String>,
}

impl<'a, 'r> Resolver<'a, 'r> {
    pub fn new(outline: &'r Outline<'a>, output: &'r mut Output) -> Self {
        Resolver {
            outline,
            output,
            scopes: Scopes::default(),
            file: FileId::ENTRY,
            owner: None,
            name_errors: NameErrors::Reported,
            has_imports: false,
            sees_fields: false,
            undeclared: Undeclared::Error,
            jumps: Jumps::FUNCTION,
            loop_jump_count: 0,
            height: 0,
            hole_kinds: Vec::new(),
            assigned_fields: FxHashMap::default(),
            assigned: FxHashSet::default(),
            range_variables: FxHashSet::default(),
            locals_like_aliases: Vec::new(),
            brands: Evidence::default(),
            owners_of_lambdas: FxHashMap::default(),
            function_values: FxHashMap::default(),
            method_calls: FxHashMap::default(),
            unknown_boxes: FxHashMap::default(),
        }
    }

    pub fn resolve(&mut self, body: &Body<'a>, in_entry_file: NameErrors) {
        self.file = body.file;
        self.name_errors = if body.file == FileId::ENTRY { in_entry_file } else { NameErrors::Deferred };
        self.owner = match self.output.signature(body.id).kind {
            FunctionKind::Method(owner) => Some(owner),
            FunctionKind::Function | FunctionKind::Lambda => None,
        };
        self.function(body.id, |this| {
            if this.owner.is_some() {
                this.parameter("me", Span::NONE);
            }
            match &body.syntax {
                BodySyntax::Function(parts) => this.parameters_and_body(parts.clone(), Tail::Discard),
                BodySyntax::Property(body, _) if body.rule == Rule::computed => {
                    let mut steps = Vec::new();
                    this.action(*body, Tail::Return, &mut steps);
                    steps
                }
                BodySyntax::Property(block, handlers) => {
                    this.guarded_block(*block, handlers.clone(), Tail::Return)
                }
                BodySyntax::Initializers(initializers) => this.initializers(initializers),
                BodySyntax::TopLevel(statements) => this.top_level(statements),
                BodySyntax::Invariants(clauses) => {
                    this.invariants(this.owner.expect("it is a method"), clauses)
                }
                BodySyntax::Table(declaration) => this.table(*declaration),
            }
        });
    }

    pub fn resolve_snippet(mut self, id: FunctionId, statements: Nodes<'a>) -> Vec<HoleKind> {
        self.undeclared = Undeclared::Parameter;
        self.function(id, |this| {
            this.jumps = this.jumps.in_loop();
            this.statements(statements, Tail::Discard)
        });
        self.hole_kinds
    }

    /// Builds a function, and gives the variables that it captures.
    fn function(&mut self, id: FunctionId, build: impl FnOnce(&mut Self) -> Block) -> Vec<VarId> {
        let (jumps, height) = (mem::replace(&mut self.jumps, Jumps::FUNCTION), self.height);
        let mark = self.scopes.mark();
        self.scopes.begin_function(id);
        let body = build(self);
        let mut frame = self.scopes.end_function(mark);
        frame.function.body = body;
        self.output.program.functions[id] = frame.function;
        (self.jumps, self.height) = (jumps, height);
        frame.captured
    }

    fn parameter(&mut self, name: &'a str, span: Span) {
        let variable = self.scopes.declare(name, span);
        self.scopes.function().parameters.push(variable);
    }

    fn parameters_and_body(&mut self, mut parts: Nodes<'a>, tail: Tail) -> Block {
        let parameters = parts.required();
        for name in parameter_names(parameters) {
            self.parameter(name.text(), name.span());
            // An annotation that ends the list follows its `)`, and is that of the result.
            let is_own =
                |next: &Node| next.rule == Rule::annotation && next.span().end < parameters.span().end;
            self.note_annotation(name.span(), name.following().filter(is_own));
        }
        self.contracted_body(parameters, parts, tail)
    }

    /// Says that the function needs the pass which gives this form.
    pub fn lacks(&mut self, form: Form) {
        let function = self.scopes.function();
        function.lacks = function.lacks.with(form);
    }

    /// A variable that no name means. Unlike a temporary, it keeps its value alive on every engine.
    pub fn hidden_variable(&mut self, name: &str) -> VarId {
        self.scopes.function().add_variable(Symbol::new(name), Span::NONE)
    }

    /// `parts` are the parameters, the block and its handlers.
    pub fn lambda(&mut self, parts: Nodes<'a>, name: &str, span: Span) -> Expr {
        if self.is_snippet() {
            return self.error(Diagnostic::error(span, "a rule cannot hold a lambda"));
        }
        let outer = self.scopes.function().id;
        // Lambdas inside lambdas are named after the enclosing declaration.
        let outer = self.output.signature(outer).name.as_str();
        let outer =
            outer.rsplit_once(".<").filter(|_| self.scopes.is_in_lambda()).map_or(outer, |(base, _)| base);
        let count = parameter_names(parts.clone().required()).count() as u32 + 1;
        let id = self.output.declare(signature(
            Symbol::new(&format!("{outer}.<{name}>")),
            FunctionKind::Lambda,
            count,
            span,
        ));
        self.owners_of_lambdas
            .extend(self.owner.filter(|_| self.outline.has_brands).map(|owner| (id, owner)));
        let captured = self.function(id, |this| {
            let itself = this.scopes.temporary();
            this.scopes.function().parameters.push(itself);
            this.parameters_and_body(parts, Tail::Return)
        });
        ExprKind::Lambda(id, captured).at(span)
    }

    fn initializers(&mut self, initializers: &[Initializer<'a>]) -> Block {
        self.jumps = self.jumps.in_initializer();
        let initialize = |initializer: &Initializer<'a>| match *initializer {
            Initializer::Field { name, value } => {
                let operands = [self.me(name.span()), self.expression(&mut value.children())];
                StepKind::Eval(Expr::op(Op::SetField(Symbol::new(name.text())), operands, name.span()))
                    .at(name.span())
            }
            Initializer::BirthOnce { getter, span } => {
                StepKind::Eval(Expr::op(Op::Call(getter), [self.me(span)], span)).at(span)
            }
        };
        initializers.iter().map(initialize).collect()
    }

    fn top_level(&mut self, statements: &[Node<'a>]) -> Block {
        self.undeclared = Undeclared::DeclaredByAssignment(Vec::new());
        let mut steps = self.statements(statements.iter().copied(), Tail::Discard);
        if let Undeclared::DeclaredByAssignment(implicit) =
            mem::replace(&mut self.undeclared, Undeclared::Error)
        {
            let span = statements[0].first_token();
            steps.splice(
                ..0,
                implicit.into_iter().map(|variable| StepKind::Local(variable, Expr::null(span)).at(span)),
            );
        }
        steps
    }

    /// Reports a compile error, and gives an expression to go on with.
    pub fn error(&mut self, error: Diagnostic) -> Expr {
        let span = error.span;
        if !self.has_enough_errors() {
            self.output.errors.push(error);
        }
        Expr::null(span)
    }

    /// As [`Self::error`]. The operands stay in the tree, where an editor looks for the code that is being typed.
    pub fn error_over(&mut self, operands: Vec<Expr>, error: Diagnostic) -> Expr {
        let failure = fail(&error.message, operands, error.span);
        self.error(error);
        failure
    }

    fn has_enough_errors(&self) -> bool {
        self.output.errors.len() >= MAX_ERRORS
    }

    /// Makes or gets an instance with `op`. It fails at run time if a parent of the box is in a lost import.
    pub fn instance(&self, op: fn(BoxId) -> Op, of: BoxId, arguments: Vec<Expr>, span: Span) -> Expr {
        match self.outline.lost_ancestor(&self.output.program.declarations.boxes[of].lookup_order) {
            Some(cause) => fail(&format!("this box lacks a parent: {cause}"), arguments, span),
            None => Expr::op(op(of), arguments, span),
        }
    }

    /// Gives code that evaluates the operands and then fails. Unless name errors are deferred, it also reports a
    /// compile error, to which `advise` adds help.
    pub fn name_error(
        &mut self,
        message: String,
        operands: Vec<Expr>,
        span: Span,
        advise: impl FnOnce(&Self, Diagnostic) -> Diagnostic,
    ) -> Expr {
        let failure = fail(&message, operands, span);
        if self.name_errors == NameErrors::Reported && !self.has_enough_errors() {
            self.error(advise(self, Diagnostic::error(span, message)));
        }
        failure
    }

    /// Measures the depth of what `build` makes, apart from its siblings. Later stages recurse over the tree,
    /// so long chains of operators or `else if` must be limited. See [`Self::link`].
    #[inline]
    pub fn chain<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::take(&mut self.height);
        let built = build(self);
        self.height = self.height.max(outer);
        built
    }

    /// Adds one level to the current chain. Past the limit it reports an error and gives false.
    #[inline]
    pub fn link(&mut self, span: Span) -> bool {
        self.height += 1;
        let limit = longest_chain();
        if self.height == limit + 1 {
            let cause = if limit < MAX_CHAIN { " with the stack that `ulimit` leaves" } else { "" };
            let message = format!(
                "this chain of operators, calls or branches is too long: the limit is {limit}{cause}"
            );
            self.error(Diagnostic::error(span, message).with_help("split it into several statements"));
        }
        self.height <= limit
    }

    /// [`Self::link`] for an expression. Past the limit it is dropped, which keeps the tree shallow.
    #[inline]
    pub fn linked(&mut self, expr: Expr) -> Expr {
        if self.link(expr.span) { expr } else { Expr::null(expr.span) }
    }
}

/// A runtime error.
pub fn fail(message: &str, operands: Vec<Expr>, span: Span) -> Expr {
    Expr::op(Op::Fail(Symbol::new(message)), operands, span)
}
