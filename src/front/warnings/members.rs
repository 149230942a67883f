//! Calls, field reads and `new` expressions that nothing in the program can satisfy.
//!
//! The language is dynamically typed, so a use is suspect only if no receiver that it could have fits it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    base::{
        diagnostic::{Diagnostic, wrong_argument_count},
        limits::MAX_ERRORS,
        source::Span,
        symbol::Symbol,
    },
    ir::{
        declarations::{BoxId, BoxType, Declarations, FunctionKind},
        library::{Method, Receiver, Row, SystemBox},
        op::{BinaryOp, Literal, Op},
        steptree::{Expr, ExprKind, Function, Node, Program},
    },
};

pub fn find(program: &Program) -> Vec<Diagnostic> {
    let mut survey = Survey::new(&program.declarations);
    // A forwarder is written for each number of arguments that might be needed.
    for function in program.functions.iter().filter(|it| !program.declarations.functions[it.id].is_glue) {
        function.root().walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, operands), span }) = node {
                survey.visit(*op, operands, *span, function);
            } else if let Node::Expr(Expr { kind: ExprKind::Coalesce(sides), .. }) = node {
                survey.note_probe(&sides[0]);
            }
        });
    }
    survey.uses.sort_by_key(|used| used.span);
    // Most uses repeat one that has been found sound.
    let mut sound = FxHashSet::default();
    let warnings = survey.uses.iter().filter_map(|used| {
        let identity = (used.op, used.target, used.argument_count);
        let warning = if sound.contains(&identity) { None } else { survey.judge(used) };
        sound.extend(warning.is_none().then_some(identity));
        warning
    });
    warnings.take(MAX_ERRORS).collect()
}

/// What the form of a receiver says about it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    Unknown,
    Exactly(BoxId),
    /// `me`: an instance of the box, or of one that inherits from it.
    Heir(BoxId),
    System(SystemBox),
}

struct Use {
    op: Op,
    target: Target,
    argument_count: usize,
    span: Span,
}

struct Survey<'a> {
    declarations: &'a Declarations,
    uses: Vec<Use>,
    /// The boxes that have each method, field or property.
    owners: FxHashMap<Symbol, Vec<BoxId>>,
    /// Set as `o.name = v`, or through `setField`.
    assigned_fields: FxHashSet<Symbol>,
    /// A map's entry reads like a field.
    keys: FxHashSet<Symbol>,
    /// Tested as in `o.name != null`, so the program allows for their absence.
    probed: FxHashSet<Symbol>,
    sets_computed_fields: bool,
    sets_computed_keys: bool,
}

impl<'a> Survey<'a> {
    fn new(declarations: &'a Declarations) -> Self {
        let mut owners = FxHashMap::<Symbol, Vec<BoxId>>::default();
        for (id, declared) in declarations.boxes.iter_enumerated() {
            for name in method_names(declared).chain(value_names(declared)) {
                owners.entry(name).or_default().push(id);
            }
        }
        Survey {
            declarations,
            uses: Vec::new(),
            owners,
            assigned_fields: FxHashSet::default(),
            keys: FxHashSet::default(),
            probed: FxHashSet::default(),
            sets_computed_fields: false,
            sets_computed_keys: false,
        }
    }

    fn visit(&mut self, op: Op, operands: &[Expr], span: Span, function: &Function) {
        match (op, operands) {
            (Op::SetField(name), _) => _ = self.assigned_fields.insert(name),
            (Op::NewMap, _) => self.keys.extend(operands.iter().step_by(2).filter_map(string)),
            (Op::CallMethod(_, Method::SET_FIELD), [_, name, _]) => {
                self.assigned_fields.extend(string(name));
                self.sets_computed_fields |= string(name).is_none();
            }
            (Op::CallMethod(_, Method::SET), [_, key, _]) => {
                self.keys.extend(string(key));
                self.sets_computed_keys |= !matches!(key.kind, ExprKind::Literal(_));
            }
            (Op::Binary(BinaryOp::Eq | BinaryOp::Ne), [read, null] | [null, read])
                if matches!(null.kind, ExprKind::Literal(Literal::Null)) =>
            {
                self.note_probe(read);
            }
            _ => {}
        }
        let (target, argument_count) = match op {
            // The receiver has a warning of its own.
            Op::CallMethod(..) | Op::GetField(_)
                if matches!(operands[0].kind, ExprKind::Op(Op::Fail(_), _)) =>
            {
                return;
            }
            Op::CallMethod(..) | Op::GetField(_) => (self.target(&operands[0], function), operands.len() - 1),
            Op::New(_) | Op::With(_) | Op::Fail(_) => (Target::Unknown, operands.len()),
            _ => return,
        };
        self.uses.push(Use { op, target, argument_count, span });
    }

    fn note_probe(&mut self, tested: &Expr) {
        if let ExprKind::Op(Op::GetField(name), _) = tested.kind {
            self.probed.insert(name);
        }
    }

    fn target(&self, receiver: &Expr, function: &Function) -> Target {
        match (&receiver.kind, self.declarations.functions[function.id].kind) {
            (&ExprKind::Op(Op::Shared(id) | Op::New(id), _), _) => Target::Exactly(id),
            (&ExprKind::Op(op, _), _) if let Some(system) = SystemBox::given_by(op) => Target::System(system),
            (&ExprKind::Var(me), FunctionKind::Method(owner)) if me == function.parameters[0] => {
                Target::Heir(owner)
            }
            _ => Target::Unknown,
        }
    }

    fn judge(&self, used: &Use) -> Option<Diagnostic> {
        match used.op {
            Op::CallMethod(name, _) if self.probed.contains(&name) && !self.owners.contains_key(&name) => {
                None
            }
            Op::GetField(name) if self.probed.contains(&name) => None,
            Op::CallMethod(name, method) => self.judge_call(used, name, method),
            Op::GetField(name) => self.judge_read(used, name),
            Op::New(id) => judge_new(used, &self.declarations.boxes[id]),
            Op::With(name) if !self.owners(used.target, name).any(BoxType::is_plain) => {
                let known = self
                    .boxes(used.target)
                    .filter(|it| it.is_plain())
                    .flat_map(value_names)
                    .map(Symbol::as_str);
                Some(
                    Diagnostic::warning(used.span, format!("no record has a field `{name}`"))
                        .with_suggestions(name.as_str(), known),
                )
            }
            Op::Fail(message) => Some(Diagnostic::warning(used.span, message.as_str())),
            _ => None,
        }
    }

    fn judge_call(&self, used: &Use, name: Symbol, method: Method) -> Option<Diagnostic> {
        let Use { target, argument_count, span, .. } = *used;
        let mut arities =
            Vec::from_iter(receivers(target).flat_map(|receiver| receiver.rows(method)).map(Row::arity));
        for owner in self.owners(target, name) {
            if owner.fields.contains_key(&name) || owner.method(name, argument_count).is_some() {
                return None;
            }
            let overloads = owner.methods.keys().filter(|(other, _)| *other == name);
            arities.extend(overloads.map(|&(_, count)| count as usize..=count as usize));
        }
        // A field that holds a function can be called like a method.
        if self.may_be_assigned(target, name) || arities.iter().any(|arity| arity.contains(&argument_count)) {
            return None;
        }
        if !arities.is_empty() {
            let message =
                wrong_argument_count(&format!("`{name}`"), arities.into_iter().flatten(), argument_count);
            return Some(Diagnostic::warning(span, message));
        }
        let own = self.boxes(target).flat_map(method_names).map(Symbol::as_str);
        let known = own.chain(receivers(target).flat_map(Receiver::method_names));
        let message = format!("{} method `{name}`", self.has_no(target));
        Some(Diagnostic::warning(span, message).with_suggestions(name.as_str(), known))
    }

    fn judge_read(&self, used: &Use, name: Symbol) -> Option<Diagnostic> {
        let Use { target, span, .. } = *used;
        let method = Method::named(name.as_str());
        let may_be_key = target == Target::Unknown && (self.sets_computed_keys || self.keys.contains(&name));
        let is_of_system = receivers(target).any(
            |receiver| matches!(receiver, Receiver::System(system) if system.field(name.as_str()).is_some()),
        );
        if may_be_key
            || is_of_system
            || self.may_be_assigned(target, name)
            || self
                .owners(target, name)
                .any(|owner| owner.fields.contains_key(&name) || owner.properties.contains_key(&name))
        {
            return None;
        }
        if self.owners(target, name).next().is_some()
            || receivers(target).any(|it| it.rows(method).next().is_some())
        {
            let message = format!("`{name}` is a method, and without a call it gives only `true`");
            return Some(Diagnostic::warning(span, message).with_help(format!("write `{name}()`")));
        }
        let known = self.boxes(target).flat_map(value_names).map(Symbol::as_str);
        let message = format!("{} field `{name}`, and nothing assigns one", self.has_no(target));
        Some(Diagnostic::warning(span, message).with_suggestions(name.as_str(), known))
    }

    fn may_be_assigned(&self, target: Target, field: Symbol) -> bool {
        !matches!(target, Target::System(_))
            && (self.sets_computed_fields || self.assigned_fields.contains(&field))
    }

    fn admits(&self, target: Target, id: BoxId) -> bool {
        match target {
            Target::Unknown => true,
            Target::Exactly(exact) => id == exact,
            Target::Heir(ancestor) => self.declarations.boxes[id].lookup_order.contains(&ancestor),
            Target::System(_) => false,
        }
    }

    /// The boxes that the target may be an instance of.
    fn boxes(&self, target: Target) -> impl Iterator<Item = &BoxType> {
        let ids = self.declarations.boxes.indices();
        ids.filter(move |&id| self.admits(target, id)).map(|id| &self.declarations.boxes[id])
    }

    /// Those of [`Self::boxes`] that have a member of that name.
    fn owners(&self, target: Target, name: Symbol) -> impl Iterator<Item = &BoxType> {
        let all = self.owners.get(&name).map_or(&[][..], Vec::as_slice);
        // The box that is written comes first: it nearly always settles the matter.
        let written = match target {
            Target::Exactly(id) | Target::Heir(id) => all.binary_search(&id).ok().map(|_| id),
            Target::Unknown | Target::System(_) => None,
        };
        let ids = written.into_iter().chain(all.iter().copied().filter(move |&id| self.admits(target, id)));
        ids.map(|id| &self.declarations.boxes[id])
    }

    fn has_no(&self, target: Target) -> String {
        match target {
            Target::Unknown => "nothing in this program has a".into(),
            Target::Exactly(id) | Target::Heir(id) => {
                format!("`{}` has no", self.declarations.boxes[id].name)
            }
            Target::System(system) => format!("`{}` has no", <&str>::from(system)),
        }
    }
}

fn judge_new(used: &Use, declared: &BoxType) -> Option<Diagnostic> {
    let Use { argument_count, span, .. } = *used;
    if declared.constructor(argument_count).is_some() {
        return None;
    }
    if argument_count > 0 {
        return Some(Diagnostic::warning(span, declared.no_constructor_message(argument_count)));
    }
    // `pack` and `init` are often ordinary methods, which the program calls later.
    let births = declared.methods.keys().filter(|(name, _)| name.as_str() == "birth");
    let counts: Vec<usize> = births.map(|&(_, count)| count as usize).collect();
    (!counts.is_empty()).then(|| {
        let mismatch = wrong_argument_count("`birth`", counts, 0);
        Diagnostic::warning(span, format!("`new {}()` runs no constructor: {mismatch}", declared.name))
            .with_help("pass the arguments, or declare `birth() { }`")
    })
}

/// The built-in types that the target may be of.
fn receivers(target: Target) -> impl Iterator<Item = Receiver> {
    Receiver::ALL.into_iter().filter(move |&receiver| match target {
        Target::Unknown => true,
        Target::Exactly(_) | Target::Heir(_) => receiver == Receiver::Instance,
        Target::System(system) => receiver == Receiver::System(system),
    })
}

fn method_names(declared: &BoxType) -> impl Iterator<Item = Symbol> {
    declared.methods.keys().map(|&(name, _)| name)
}

fn value_names(declared: &BoxType) -> impl Iterator<Item = Symbol> {
    declared.fields.keys().chain(declared.properties.keys()).copied()
}

fn string(expr: &Expr) -> Option<Symbol> {
    if let ExprKind::Literal(Literal::Str(text)) = expr.kind { Some(text) } else { None }
}
