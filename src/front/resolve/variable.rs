//! Declaring, reading and assigning a name.

use super::{
    body::{Resolver, Undeclared},
    data::Data,
    declare::TopLevelFunction,
    mentions::Meaning,
    signature,
    statement::{bad_target, constant_target},
};
use crate::{
    base::{
        diagnostic::{Diagnostic, spelling::KEYWORDS},
        source::Span,
        symbol::Symbol,
    },
    front::syntax::{Node, Nodes, Rule, literal, unsupported, words},
    ir::{
        declarations::{FunctionId, FunctionKind, Signature},
        library::{Builtin, SystemBox},
        op::{BinaryOp, Op},
        steptree::{Expr, StepKind, VarId, add_temporary},
    },
};

impl<'a> Resolver<'a, '_> {
    pub fn is_snippet(&self) -> bool {
        matches!(self.undeclared, Undeclared::Parameter)
    }

    pub fn declare(&mut self, name: Node<'a>) -> VarId {
        if self.is_snippet() {
            return self.hole(name, |this, name, span| this.scopes.declare(name, span));
        }
        self.scopes.declare(name.text(), name.span())
    }

    /// The variable that `name` means. In a snippet every name is one.
    #[inline]
    pub fn variable(&mut self, name: Node<'a>) -> Option<VarId> {
        if self.is_snippet() {
            return Some(self.hole(name, Self::snippet_variable));
        }
        self.scopes.find(name.text()).inspect(|&variable| self.mention_variable(name, variable))
    }

    /// Resolves a hole such as `$i:var`: `find` is given the name `$i`, and the kind `var` is recorded.
    fn hole(&mut self, hole: Node<'a>, find: impl FnOnce(&mut Self, &'a str, Span) -> VarId) -> VarId {
        let Some((name, kind)) = hole.text().split_once(':') else {
            return find(self, hole.text(), hole.span());
        };
        let variable = find(self, name, hole.span().part(0..name.len()));
        self.hole_kinds.push((variable, Symbol::new(kind), hole.span()));
        variable
    }

    fn snippet_variable(&mut self, name: &'a str, span: Span) -> VarId {
        self.scopes.find(name).filter(|_| !matches!(name, "$_" | "$$_")).unwrap_or_else(|| {
            let variable = self.scopes.declare_for_function(name, span);
            self.scopes.function().parameters.push(variable);
            variable
        })
    }

    pub fn me(&mut self, span: Span) -> Expr {
        match self.scopes.find("me") {
            Some(me) => Expr::var(me, span),
            None if self.is_snippet() => Expr::var(self.snippet_variable("me", span), span),
            None => self.name_error("`me` is used outside a box".into(), Vec::new(), span, |_, error| error),
        }
    }

    /// A name that is used as a value.
    pub fn name_value(&mut self, node: Node<'a>) -> Expr {
        let (name, span) = (node.text(), node.span());
        if words::is_value(name) {
            if matches!(name, "true" | "false") {
                self.note_no_brand(span);
            }
            return literal::constant(name)
                .map_or_else(|| self.me(span), |constant| Expr::literal(constant, span));
        }
        if let Some(variable) = self.variable(node) {
            return Expr::var(variable, span);
        }
        if let Some(field) = self.bare_field(node) {
            return field;
        }
        if let Some(data) = self.outline.find_data(self.file, name) {
            return self.not_a_value(node, data, None);
        }
        if let Some(shared) = self.outline.find_box(self.file, name) {
            self.mention(span, Meaning::Box(shared));
            return self.instance(Op::Shared, shared, Vec::new(), span);
        }
        let overloads = self.outline.find_functions(self.file, name);
        if let Some(lambda) = self.function_value(&overloads) {
            overloads.iter().for_each(|function| self.mention(span, Meaning::Function(function.id)));
            return Expr::op(Op::FunctionValue(lambda), [], span);
        }
        if let Some(system) = SystemBox::predefined(name) {
            self.mention(span, Meaning::Predefined(system));
            return Expr::op(Op::Predefined(system), [], span);
        }
        if name == "none" {
            return self.option("None", Vec::new(), span);
        }
        if let Some(built_in) = self.outline.find_enum(self.file, name) {
            return self.not_a_value(
                node,
                Data::Enum(built_in),
                node.following().filter(|it| it.rule == Rule::field),
            );
        }
        let message = match unsupported::word(name) {
            Some(message) => message.into(),
            None if Builtin::named(name).is_some() => format!("`{name}` must be called: write `{name}(…)`"),
            None => self.outline.blame_lost_imports(self.file, format!("unknown name `{name}`"), name),
        };
        self.name_error(message, Vec::new(), span, |this, error| {
            if let Some(advice) = this.outline.variant_advice(name) {
                return error.with_help(advice);
            }
            let globals =
                this.outline.box_names(this.file).chain(this.outline.functions_named.keys().copied());
            let predefined = ["env", "console", "null", "true", "false", "me"].into_iter().chain(KEYWORDS);
            let known = this.scopes.names().map(|name| -> &str { name }).chain(globals).chain(predefined);
            this.advise_scope(name, error).with_advice_on(name, known)
        })
    }

    /// For a name that exists, but cannot be seen from here.
    fn advise_scope(&self, name: &str, error: Diagnostic) -> Diagnostic {
        let boxes = &self.output.program.declarations.boxes;
        let mut order = self.owner.iter().flat_map(|&owner| &boxes[owner].lookup_order);
        let mut top_level =
            self.outline.files.get(self.file).into_iter().flat_map(|it| it.module.tree.items());
        let declares = |item: Node| {
            item.rule == Rule::local && item.children().any(|it| it.rule == Rule::name && it.text() == name)
        };
        if name == "self" && self.owner.is_some() {
            error.with_help("the receiver is called `me`")
        } else if order.any(|&ancestor| self.outline.boxes[ancestor].members.contains_key(&Symbol::new(name)))
        {
            error.with_help(format!("a field is reached through its receiver: write `me.{name}`"))
        } else if matches!(self.undeclared, Undeclared::Error) && top_level.any(declares) {
            error.with_help(
                "a function cannot see a top-level variable; pass it, or use a field of a static box",
            )
        } else {
            error
        }
    }

    /// Takes the `.B` of `Alias.B`.
    pub fn box_under_alias(&mut self, alias: Node<'a>, nodes: &mut Nodes<'a>) -> Option<Expr> {
        let mut rest = nodes.clone();
        let name = rest.accept(Rule::field)?;
        if rest.accept(Rule::arguments).is_some() {
            return None;
        }
        let shared = self.outline.box_under_alias(self.file, alias.text(), name.text())?;
        self.scopes.find(alias.text()).is_none().then(|| {
            *nodes = rest;
            self.mention(name.span(), Meaning::Box(shared));
            self.instance(Op::Shared, shared, Vec::new(), name.span())
        })
    }

    /// The first of a chain of lambdas, each of which passes its arguments on to one overload.
    fn function_value(&mut self, overloads: &[TopLevelFunction]) -> Option<FunctionId> {
        let targets: Vec<FunctionId> = overloads.iter().map(|function| function.id).collect();
        if let Some(&known) = self.function_values.get(&targets) {
            return Some(known);
        }
        let first = targets.iter().rev().fold(None, |next, &target| Some(self.forwarder(target, next)))?;
        self.function_values.insert(targets, first);
        Some(first)
    }

    fn forwarder(&mut self, target: FunctionId, next_overload: Option<FunctionId>) -> FunctionId {
        let Signature { name, parameter_count, span, .. } = *self.output.signature(target);
        let name = Symbol::new(&format!("{name}.<value>"));
        let lambda = signature(name, FunctionKind::Lambda, parameter_count + 1, span);
        let id = self.output.declare(Signature { is_glue: true, next_overload, ..lambda });
        let function = &mut self.output.program.functions[id];
        function.parameters = (0..=parameter_count).map(|_| add_temporary(&mut function.variables)).collect();
        let arguments: Vec<Expr> =
            function.parameters[1..].iter().map(|&argument| Expr::var(argument, span)).collect();
        function.body.push(StepKind::Return(Expr::op(Op::Call(target), arguments, span)).at(span));
        id
    }

    /// `name = value`
    pub fn assign_variable(&mut self, name: Node<'a>, value: &mut Nodes<'a>) -> StepKind {
        let target = self.target(name);
        let value = self.expression(value);
        // The value may itself have declared the variable, as in `x = (x = 1)`.
        match target.or_else(|| self.target(name)).or_else(|| self.declare_implicitly(name)) {
            Some(variable) => StepKind::Assign(variable, value),
            None => self.undeclared_target(name, value),
        }
    }

    /// `name += value` and the like.
    pub fn update_variable(&mut self, name: Node<'a>, op: BinaryOp, value: &mut Nodes<'a>) -> StepKind {
        let target = self.target(name);
        let value = self.expression(value);
        match target {
            Some(variable) => {
                StepKind::Update { target: Box::new(Expr::var(variable, name.span())), op, value }
            }
            None => self.undeclared_target(name, value),
        }
    }

    fn target(&mut self, name: Node<'a>) -> Option<VarId> {
        if words::is_value(name.text()) {
            return None;
        }
        self.variable(name).inspect(|&variable| self.note_assignment(name, variable))
    }

    fn is_table(&self, name: &str) -> bool {
        matches!(self.outline.find_data(self.file, name), Some(Data::Table(..)))
    }

    fn declare_implicitly(&mut self, name: Node<'a>) -> Option<VarId> {
        if self.scopes.is_in_lambda() || words::is_value(name.text()) || self.is_table(name.text()) {
            return None;
        }
        let Undeclared::DeclaredByAssignment(implicit) = &mut self.undeclared else { return None };
        implicit.push(self.scopes.declare_for_function(name.text(), name.span()));
        implicit.last().copied()
    }

    fn undeclared_target(&mut self, target: Node<'a>, value: Expr) -> StepKind {
        let (name, span) = (target.text(), target.span());
        if words::is_value(name) {
            return StepKind::Eval(self.error(bad_target(span)));
        }
        if self.is_table(name) {
            return StepKind::Eval(self.error(constant_target(span)));
        }
        let message = format!("cannot assign to `{name}`, which is not declared");
        StepKind::Eval(self.name_error(message, vec![value], span, |this, error| {
            let error = this.advise_scope(name, error).with_suggestions(name, this.scopes.names());
            error.with_help(format!("to declare it, write `local {name} = …`"))
        }))
    }
}
