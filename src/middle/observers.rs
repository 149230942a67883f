//! Which calls can lead to `weak_to_strong()`, the only operation that sees whether an object is still reachable.
//!
//! It goes by names, since it runs before any type is known.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, Declarations, FunctionId, FunctionKind},
        library::Method,
        op::{BinaryOp, Op},
        steptree::{ExprKind, Function, Node, StepKind},
    },
};

/// Code that an operation may run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Target {
    WeakToStrong,
    Function(FunctionId),
    Method(Symbol),
    Property(Symbol),
    AnyProperty,
    AnyLambda,
    AnyTextMethod,
}

/// By default, every call is taken to observe.
#[derive(Default)]
pub struct Observers(Option<FxHashSet<Target>>);

impl Observers {
    pub fn find<'f>(functions: impl Iterator<Item = &'f Function>, declarations: &Declarations) -> Observers {
        // If the key observes, so do the values.
        let mut followers = FxHashMap::<Target, Vec<Target>>::default();
        let mut add = |target, follower| followers.entry(target).or_default().push(follower);
        for function in functions {
            let own = Target::Function(function.id);
            // Later passes add operations that take a text form.
            add(Target::AnyTextMethod, own);
            if declarations.functions[function.id].kind == FunctionKind::Lambda {
                add(own, Target::AnyLambda);
            }
            function.root().walk(&mut |node| match node {
                Node::Expr(expr) if let ExprKind::Op(op, operands) = &expr.kind => {
                    targets(*op, operands.len(), declarations).into_iter().for_each(|target| add(target, own))
                }
                Node::Step(step) if matches!(step.kind, StepKind::Update { .. }) => {
                    add(Target::Method(Symbol::new("set")), own)
                }
                _ => {}
            });
        }
        for declared in &declarations.boxes {
            declared
                .methods
                .iter()
                .for_each(|(&(name, _), &id)| add(Target::Function(id), Target::Method(name)));
            for (&name, &id) in &declared.properties {
                add(Target::Function(id), Target::Property(name));
                add(Target::Function(id), Target::AnyProperty);
            }
            declared
                .text_method()
                .into_iter()
                .for_each(|id| add(Target::Function(id), Target::AnyTextMethod));
        }
        let (mut observing, mut pending) = (FxHashSet::default(), vec![Target::WeakToStrong]);
        while let Some(target) = pending.pop() {
            observing.insert(target);
            pending.extend(followers.remove(&target).into_iter().flatten());
        }
        Observers(Some(observing))
    }

    pub fn include_function(&self, id: FunctionId) -> bool {
        self.0.as_ref().is_none_or(|observing| observing.contains(&Target::Function(id)))
    }

    pub fn include(&self, op: Op, operand_count: usize, declarations: &Declarations) -> bool {
        let Some(observing) = &self.0 else { return op.may_run_user_code() };
        targets(op, operand_count, declarations).iter().any(|target| observing.contains(target))
    }
}

fn targets(op: Op, operand_count: usize, declarations: &Declarations) -> SmallVec<[Target; 4]> {
    let initializers = |id: BoxId| declarations.boxes[id].initializers.iter().copied();
    match op {
        Op::Call(id) => smallvec![Target::Function(id)],
        Op::CallValue => smallvec![Target::AnyLambda],
        Op::CallMethod(name, method) => {
            // The name may be that of a field which holds a function, or of a built-in which takes a text form.
            let mut targets = smallvec![Target::Method(name), Target::AnyLambda, Target::AnyTextMethod];
            targets.extend((method == Method::WEAK_TO_STRONG).then_some(Target::WeakToStrong));
            targets.extend((method == Method::GET_FIELD).then_some(Target::AnyProperty));
            targets
        }
        Op::GetField(name) => smallvec![Target::Property(name)],
        Op::Shared(id) => initializers(id).map(Target::Function).collect(),
        Op::New(id) => initializers(id)
            .chain(declarations.boxes[id].constructor(operand_count))
            .map(Target::Function)
            .collect(),
        Op::Binary(BinaryOp::Add) | Op::Builtin(_) => smallvec![Target::AnyTextMethod],
        _ => SmallVec::new(),
    }
}
