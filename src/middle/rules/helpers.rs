//! Finds the small functions that guards can see through, such as `is_digit(c)`, and the calls that surely run them.
//!
//! The calls stay in the tree. A guard only reads the helper's code to learn what a call gives, and that it is pure.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::{BoxId, Declarations, FunctionId, FunctionKind},
        facts::Facts,
        op::Op,
        steptree::{Expr, ExprKind, Function, Node, NodeMut, Step, StepKind, VarId},
    },
};

/// The most nodes that a helper may have, counting the helpers that it calls once for each call.
const MAX_SIZE: usize = 400;
/// How long a chain of helpers may be. This also rules out recursion.
const MAX_DEPTH: usize = 4;

/// A function whose body comes down to one expression of its parameters.
pub struct Helper {
    pub parameters: Vec<VarId>,
    pub value: Expr,
    me: Option<(VarId, BoxId)>,
}

type MethodName = (Symbol, u32);

/// The helpers of one program.
#[derive(Default)]
pub struct Helpers {
    functions: FxHashMap<FunctionId, Helper>,
    /// What a call on `me` runs in a method of the box, whichever heir `me` is.
    on_me: FxHashMap<(BoxId, MethodName), FunctionId>,
    /// What a call on the box's name runs. A box with initialisers is left out, since its first use runs them.
    on_name: FxHashMap<(BoxId, MethodName), FunctionId>,
}

impl Helpers {
    /// `functions` must include all that can run.
    pub fn of<'f>(
        functions: impl Iterator<Item = &'f Function> + Clone,
        declarations: &Declarations,
        facts: Facts,
    ) -> Rc<Helpers> {
        let candidates = functions.clone().filter_map(|it| Some((it.id, Helper::of(it, declarations)?)));
        let mut helpers = Helpers { functions: candidates.collect(), ..Helpers::default() };
        // A call on a finalised instance is an error.
        if !facts.calls_fini && !helpers.functions.is_empty() {
            helpers.index_methods(declarations);
            if !helpers.on_me.is_empty() && functions.into_iter().any(|it| lends_me(it, declarations)) {
                helpers.on_me.clear();
            }
        }
        let is_small = |id: &FunctionId| helpers.fits(&helpers.functions[id], MAX_DEPTH, &mut { MAX_SIZE });
        let large: Vec<FunctionId> = helpers.functions.keys().copied().filter(|id| !is_small(id)).collect();
        large.iter().for_each(|id| _ = helpers.functions.remove(id));
        Rc::new(helpers)
    }

    fn index_methods(&mut self, declarations: &Declarations) {
        // For each name, the one method that all boxes with parents have. `None` if they differ.
        let mut in_heirs = FxHashMap::<MethodName, Option<FunctionId>>::default();
        let mut parents = FxHashSet::<BoxId>::default();
        for heir in declarations.boxes.iter().filter(|declared| declared.lookup_order.len() > 1) {
            parents.extend(&heir.lookup_order[1..]);
            for (&name, &method) in &heir.methods {
                in_heirs.entry(name).or_insert(Some(method)).take_if(|earlier| *earlier != method);
            }
        }
        for (id, declared) in declarations.boxes.iter_enumerated() {
            for (&name, &method) in declared.methods.iter().filter(|(_, it)| self.functions.contains_key(it))
            {
                if declared.initializers.is_empty() {
                    self.on_name.insert((id, name), method);
                }
                if !parents.contains(&id) || in_heirs.get(&name) == Some(&Some(method)) {
                    self.on_me.insert((id, name), method);
                }
            }
        }
    }

    /// Whether the helper and those that it calls have no more than `room` nodes, which are taken from it.
    fn fits(&self, helper: &Helper, depth: usize, room: &mut usize) -> bool {
        let overflows = &mut |node: Node| {
            let callee = if let Node::Expr(expr) = node { self.callee(expr, helper.me) } else { None };
            *room = room.saturating_sub(1);
            *room == 0 || callee.is_some_and(|callee| !self.fits(callee, depth - 1, room))
        };
        depth > 0 && !Node::Expr(&helper.value).any(overflows)
    }

    fn callee(&self, call: &Expr, me: Option<(VarId, BoxId)>) -> Option<&Helper> {
        let id = match &call.kind {
            ExprKind::Op(Op::Call(id), _) => id,
            ExprKind::Op(Op::CallMethod(name, _), operands) => {
                let name = (*name, operands.len() as u32 - 1);
                match (&operands[0].kind, me) {
                    (ExprKind::Op(Op::Shared(id), _), _) => self.on_name.get(&(*id, name))?,
                    (ExprKind::Var(receiver), Some((me, id))) if *receiver == me => {
                        self.on_me.get(&(id, name))?
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        self.functions.get(id)
    }
}

/// The helpers, as the code of one function can call them.
#[derive(Clone)]
pub struct HelperScope {
    helpers: Rc<Helpers>,
    me: Option<(VarId, BoxId)>,
}

impl HelperScope {
    pub fn new(helpers: &Rc<Helpers>, function: &Function, declarations: &Declarations) -> Self {
        HelperScope { helpers: helpers.clone(), me: me_of(function, declarations) }
    }

    /// The helper that this expression calls, with one operand for each of its parameters.
    pub fn callee(&self, call: &Expr) -> Option<&Helper> {
        self.helpers.callee(call, self.me)
    }

    pub fn inside(&self, helper: &Helper) -> HelperScope {
        HelperScope { helpers: self.helpers.clone(), me: helper.me }
    }
}

fn me_of(function: &Function, declarations: &Declarations) -> Option<(VarId, BoxId)> {
    match declarations.functions.get(function.id)?.kind {
        FunctionKind::Method(owner) => Some((*function.parameters.first()?, owner)),
        FunctionKind::Function | FunctionKind::Lambda => None,
    }
}

/// Whether the function may run a method with a `me` that is not of that method's box. `from A.m()` does so if
/// `A` is no ancestor.
fn lends_me(function: &Function, declarations: &Declarations) -> bool {
    let ancestors =
        me_of(function, declarations).map_or(&[][..], |(_, id)| &declarations.boxes[id].lookup_order);
    function.root().any(&mut |node| {
        matches!(node, Node::Expr(Expr { kind: ExprKind::Op(Op::Call(callee), operands), .. })
            if matches!(declarations.functions[*callee].kind, FunctionKind::Method(owner)
                if operands[0].as_var().is_some() && !ancestors.contains(&owner)))
    })
}

impl Helper {
    /// Each parameter with its operand in a call. A method's receiver is left out: it is known to be safe.
    pub fn arguments<'e>(&self, call: &'e Expr) -> impl Iterator<Item = (VarId, &'e Expr)> {
        let ExprKind::Op(op, operands) = &call.kind else { unreachable!("a call is an operation") };
        self.parameters.iter().copied().zip(operands).skip(usize::from(matches!(op, Op::CallMethod(..))))
    }

    fn of(function: &Function, declarations: &Declarations) -> Option<Helper> {
        let mut size = 0;
        let is_unfit = function.root().any(&mut |node| {
            size += 1;
            size > MAX_SIZE || !may_be_in_helper(node)
        });
        if is_unfit || declarations.functions.get(function.id)?.kind == FunctionKind::Lambda {
            return None;
        }
        let mut value = value_of(&function.body, &Expr::null(Span::NONE))?;
        // The only locals are names for literals.
        function.root().walk(&mut |node| {
            if let Node::Step(Step { kind: StepKind::Local(local, literal), .. }) = node {
                NodeMut::Expr(&mut value).rewrite_exprs(|expr| {
                    if expr.as_var() == Some(*local) {
                        expr.clone_from(literal);
                    }
                });
            }
        });
        Some(Helper { parameters: function.parameters.clone(), value, me: me_of(function, declarations) })
    }
}

fn may_be_in_helper(node: Node) -> bool {
    match node {
        Node::Block(_) => true,
        Node::Step(step) => match &step.kind {
            StepKind::Local(_, value) => matches!(value.kind, ExprKind::Literal(_)),
            kind => matches!(kind, StepKind::If { .. } | StepKind::Return(_)),
        },
        Node::Expr(expr) => match &expr.kind {
            ExprKind::Op(op, _) => matches!(
                op,
                Op::Unary(_) | Op::Binary(_) | Op::Truth | Op::Call(_) | Op::CallMethod(..) | Op::Shared(_)
            ),
            ExprKind::Literal(_)
            | ExprKind::Var(_)
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::If(_) => true,
            _ => false,
        },
    }
}

/// What the steps return, or `afterwards` where they reach their end. `None` if that grows too large.
fn value_of(steps: &[Step], afterwards: &Expr) -> Option<Expr> {
    let Some((first, rest)) = steps.split_first() else { return Some(afterwards.clone()) };
    match &first.kind {
        StepKind::Return(value) => Some(value.clone()),
        StepKind::If { condition, then, otherwise } => {
            let rest = value_of(rest, afterwards)?;
            let (yes, no) = (value_of(then, &rest)?, value_of(otherwise, &rest)?);
            let choice = Expr::choice(condition.clone(), yes, no, first.span);
            (Node::Expr(&choice).size() <= MAX_SIZE).then_some(choice)
        }
        _ => value_of(rest, afterwards),
    }
}
