//! `transition A -> B by method`: tests of a box's state on entry to a method, and on return.

use super::{
    body::Resolver,
    contracts::add_postcondition,
    data::{Data, EnumId},
    data_use::Path,
    mentions::Meaning,
    variants::listed,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::syntax::{Node, Rule},
    ir::{
        declarations::{BoxId, FunctionId, OrderedMap},
        op::Op,
        steptree::{Expr, Step, StepKind, VarId},
    },
};

/// For each variant that a method may start from, those that it may end in.
type Moves = OrderedMap<BoxId, Vec<BoxId>>;

impl<'a> Resolver<'a, '_> {
    /// Comes after all bodies.
    pub fn add_transitions(&mut self) {
        let mut all = OrderedMap::<(FunctionId, Symbol), (Moves, Span)>::default();
        for &(owner, transition) in &self.outline.transitions {
            self.file = self.outline.boxes[owner].file;
            let mut parts = transition.children();
            let (from, to, method) = (parts.required(), parts.required(), parts.required());
            let (Some((of, from)), Some((other, target))) = (self.state(from), self.state(to)) else {
                continue;
            };
            if other != of {
                let error =
                    Diagnostic::error(to.span(), "the two sides of a transition are of different enums");
                self.error(error.with_help(format!("name a variant of `{}`", self.outline.enums[of].name)));
            }
            let Some(field) = self.state_field(owner, of, transition.first_token()) else { continue };
            let methods = &self.outline.boxes[owner].methods;
            let overloads =
                Vec::from_iter(methods.iter().filter(|((name, _), _)| name.as_str() == method.text()));
            if overloads.is_empty() {
                let error = Diagnostic::error(
                    method.span(),
                    format!("this box declares no method `{}`", method.text()),
                );
                let error =
                    error.with_suggestions(method.text(), methods.keys().map(|(name, _)| name.as_str()));
                self.error(error.with_help("a transition names the method that makes it"));
            }
            for (_, &id) in overloads {
                self.mention(method.span(), Meaning::Function(id));
                let (moves, _) =
                    all.entry((id, field)).or_insert((Moves::default(), transition.first_token()));
                moves.entry(from).or_insert(vec![from]).extend((target != from).then_some(target));
            }
        }
        all.into_iter()
            .rev()
            .for_each(|((method, field), (moves, span))| self.restrict(method, field, &moves, span));
    }

    fn state(&mut self, state: Node<'a>) -> Option<(EnumId, BoxId)> {
        let mut parts = state.children();
        let (path, name) = (Path::read(&mut parts), parts.required().children().required());
        let Some(of) = self.enum_at(path, name.text()) else {
            let error = Diagnostic::error(path.name.span(), format!("unknown enum `{}`", path.text()));
            self.has_imports
                .then(|| self.error(error.with_help("each side of a transition is `Enum::Variant`")));
            return None;
        };
        let index = self.variant_index(of, name.text(), name.span())?;
        Some((of, self.variant_box(of, index)))
    }

    /// The box's one field that is annotated with the enum.
    fn state_field(&mut self, owner: BoxId, of: EnumId, span: Span) -> Option<Symbol> {
        let outline = self.outline;
        let mut fields = Vec::new();
        for declared in
            self.output.program.declarations.boxes[owner].lookup_order.iter().map(|&it| &outline.boxes[it])
        {
            let names_enum = |type_name: Node| {
                let bare = || outline.find_enum(declared.file, type_name.children().required().text());
                outline.data_of_type(declared.file, type_name) == Some(Data::Enum(of)) || bare() == Some(of)
            };
            let typed = declared
                .typed_fields
                .iter()
                .filter(|(_, it)| it.child(Rule::type_name).is_some_and(names_enum));
            typed
                .for_each(|(name, _)| fields.extend(Some(name.text()).filter(|name| !fields.contains(name))));
        }
        if let [field] = fields[..] {
            return Some(Symbol::new(field));
        }
        let name = outline.enums[of].name;
        let found = if fields.is_empty() { "none".into() } else { listed(fields.iter()) };
        let error = Diagnostic::error(
            span,
            format!("a transition needs one field of type `{name}`, and this box has {found}"),
        );
        self.error(error.with_help(format!("declare exactly one, as in `state: {name}`")));
        None
    }

    fn restrict(&mut self, method: FunctionId, field: Symbol, moves: &Moves, span: Span) {
        let (name, program) = (self.output.signature(method).name, &mut self.output.program);
        let (boxes, function) = (&program.declarations.boxes, &mut program.functions[method]);
        let [before, after] =
            ["<before>", "<after>"].map(|name| function.add_variable(Symbol::new(name), Span::NONE));
        let me = function.parameters[0];
        let load = |state| {
            StepKind::Local(state, Expr::op(Op::GetField(field), [Expr::var(me, span)], span)).at(span)
        };
        let is = |state, variant| Expr::op(Op::HasBox(variant), [Expr::var(state, span)], span);
        let require = |state: VarId, variants: Vec<BoxId>, what: &str| {
            let names = Vec::from_iter(variants.iter().map(|&it| boxes[it].name.as_str())).join(" or ");
            let refusal = Expr::refusal(&format!("{what} {names}"), Expr::var(state, span), span);
            Step::unless(Expr::any(variants.into_iter().map(|it| is(state, it)), span), refusal)
        };
        let on_return = moves.iter().map(|(&from, targets)| {
            let what = format!("a transition by `{name}` from {} must end in", boxes[from].name);
            Step::when(is(before, from), vec![require(after, targets.clone(), &what)], span)
        });
        // A method that finalises its instance leaves no state to test.
        let is_alive = Expr::op(Op::HasField(field), [Expr::var(me, span)], span);
        let checks = Step::when(is_alive, [load(after)].into_iter().chain(on_return).collect(), span);
        let on_entry = require(
            before,
            moves.keys().copied().collect(),
            &format!("a transition by `{name}` must start from"),
        );
        add_postcondition(function, vec![checks], true, span);
        function.body.splice(..0, [load(before), on_entry]);
    }
}
