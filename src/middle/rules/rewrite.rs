//! Fills the holes of a snippet, and gives the result's variables their scopes.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{
    compile::{HoleKind, Snippet, hole_called, interpolate},
    explain::Cause,
    matcher::{Fragment, Matcher},
};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        op::Op,
        steptree::{
            Block, Expr, ExprKind, Node, NodeMut, Step, StepKind, VarId, Variable, query::same_steps,
        },
    },
    middle::loops::LoopSummary,
};

/// Marks a loop that a rewrite has just made. It gets the source loop's span before more rules try it.
pub const NEW_LOOP: Span = Span::NONE;

pub struct Rewrite {
    /// What must hold before the loop for `steps` to replace it.
    pub test: Option<Expr>,
    pub steps: Block,
    /// The new variables of `steps`, which must be appended to the function's.
    pub variables: Vec<Variable>,
    /// The variables that the matched statements declare beside their loops. Later code may use them, so they must
    /// be declared ahead of `steps`, which only assign them.
    pub outliving: Vec<VarId>,
}

impl<'a> Matcher<'a> {
    /// The code that a guard's argument stands for; `None` if a hole is not bound or does not fit.
    pub fn fragment(&mut self, snippet: &'a Snippet) -> Option<Fragment<'a>> {
        if let Some(hole) = snippet.as_hole() {
            return self.bindings[hole];
        }
        let mut paste = Paste::new(self);
        let mut steps = snippet.0.clone();
        paste.block(&mut steps);
        if paste.misfit.is_some() || !self.spend(Node::Block(&steps).size()) {
            return None;
        }
        let steps = self.keep_steps(steps);
        Some(match (snippet.as_expr(), steps) {
            (Some(_), [Step { kind: StepKind::Eval(expr), .. }]) => Fragment::Expr(expr),
            _ => Fragment::Steps(steps),
        })
    }

    pub fn instantiate(&mut self, template: &Block) -> Result<(Block, Vec<Variable>), Cause<'a>> {
        let summary = self.summary();
        let mut paste = Paste::new(self);
        let mut steps = template.clone();
        paste.block(&mut steps);
        if let Some(misfit) = paste.misfit {
            return Err(Cause::new(misfit, "is assigned by the rewrite, but is not a variable"));
        }
        let fresh = paste.fresh.iter().map(|&(_, variable)| variable).collect();
        let lost = |&&variable: &&VarId| {
            !steps.iter().any(|step| matches!(step.kind, StepKind::Local(it, _) if it == variable))
                && self.is_read_after(variable) != Some(false)
        };
        if let Some(&variable) = summary.neighbours.iter().find(lost) {
            let read = self.keep(Expr::var(variable, Span::NONE));
            return Err(Cause::new(
                Some(read),
                "is read after the loop, but the rewrite does not declare it",
            ));
        }
        let mut scopes = Scopes {
            source: &summary,
            existing: self.subject.variables,
            added: fresh,
            visible: FxHashMap::default(),
            shadowed: Vec::new(),
            stray: None,
        };
        steps.iter_mut().for_each(|step| scopes.visit_outermost(step));
        let Scopes { added, stray, .. } = scopes;
        self.spend(Node::Block(&steps).size());
        if let Some(variable) = stray {
            let read = (variable < self.subject.variables.next_idx())
                .then(|| self.keep(Expr::var(variable, Span::NONE)));
            return Err(Cause::new(read, "would be used where it is not declared"));
        }
        if Node::Block(&steps).has_free_jump() {
            return Err(Cause::plain("a `break` or `continue` would stand outside the loop"));
        }
        if has_exit_from_cleanup(Node::Block(&steps)) {
            return Err(Cause::plain("an exit would leave a `cleanup` block"));
        }
        Ok((steps, added))
    }
}

fn has_exit_from_cleanup(root: Node) -> bool {
    root.any(&mut |node| {
        let Node::Step(Step { kind: StepKind::Try(guarded), .. }) = node else { return false };
        guarded.cleanup.iter().map(Node::Block).any(|cleanup| {
            cleanup.has_free_jump()
                || cleanup.any(&mut |node| matches!(node, Node::Step(Step { kind: StepKind::Return(_), .. })))
        })
    })
}

struct Paste<'m, 'a> {
    matcher: &'m Matcher<'a>,
    /// For each entry of `Matcher::matched`, how many times the snippet has reused it.
    repeats: Vec<u32>,
    /// The hole and the variable for each name that the snippet declares.
    fresh: Vec<(VarId, Variable)>,
    /// Set if a hole is unbound, or is bound to this expression where a variable is needed.
    misfit: Option<Option<&'a Expr>>,
}

impl<'m, 'a> Paste<'m, 'a> {
    fn new(matcher: &'m Matcher<'a>) -> Self {
        Paste { matcher, repeats: vec![0; matcher.matched.len()], fresh: Vec::new(), misfit: None }
    }

    /// Where the snippet repeats a node of the pattern, finds the source node that matched it, so that the
    /// copy keeps its spelling and span. If the pattern has several equal nodes, they are used in turn.
    fn repeated(&mut self, is_same: impl Fn(Node) -> bool) -> Option<Node<'a>> {
        let pairs = self.matcher.matched.iter().zip(&mut self.repeats);
        let (&(_, source), count) =
            pairs.filter(|((pattern, _), _)| is_same(*pattern)).min_by_key(|(_, count)| **count)?;
        *count += 1;
        Some(source)
    }

    fn block(&mut self, block: &mut Block) {
        for mut step in std::mem::take(block) {
            if let StepKind::Eval(Expr { kind: ExprKind::Var(hole), .. }) = step.kind
                && let Some(Fragment::Steps(steps)) = self.matcher.bindings[hole]
            {
                block.extend_from_slice(steps);
                continue;
            }
            let own = std::slice::from_ref(&step);
            let is_same =
                |node: Node| matches!(node, Node::Step(it) if same_steps(std::slice::from_ref(it), own));
            step.span = match self.repeated(is_same) {
                _ if Node::Step(&step).is_loop() => NEW_LOOP,
                Some(Node::Step(source)) => source.span,
                _ => self.matcher.subject.source.step.span,
            };
            self.children(NodeMut::Step(&mut step));
            block.push(step);
        }
    }

    fn children(&mut self, mut node: NodeMut) {
        node.for_each_variable(|hole| *hole = self.variable(*hole));
        node.for_each_child(|child| match child {
            NodeMut::Block(block) => self.block(block),
            NodeMut::Expr(expr) => self.expr(expr),
            NodeMut::Step(_) => unreachable!("a step's parent is a block"),
        });
    }

    fn expr(&mut self, expr: &mut Expr) {
        match expr.as_var() {
            Some(hole) => {
                if let Some(bound) = self.matcher.bindings[hole].and_then(Fragment::as_expr) {
                    return expr.clone_from(bound);
                }
            }
            None => {
                if let Some(Node::Expr(source)) =
                    self.repeated(|node| matches!(node, Node::Expr(it) if it.same_as(expr)))
                {
                    return *expr = self.matcher.without_stand_ins(source);
                }
            }
        }
        if let ExprKind::Op(Op::GetField(name) | Op::SetField(name), _) = &mut expr.kind
            && let Some(hole) = self.matcher.rule.field_hole(*name)
        {
            match self.matcher.bindings[hole].and_then(|bound| bound.as_expr()?.as_str()) {
                Some(bound) => *name = Symbol::new(bound),
                None => self.misfit = Some(None),
            }
        }
        expr.span = self.matcher.subject.source.step.span;
        self.children(NodeMut::Expr(expr));
        if let ExprKind::Op(Op::Truth, operands) = &mut expr.kind
            && operands[0].is_condition()
        {
            *expr = operands[0].take();
        }
    }

    fn variable(&mut self, hole: VarId) -> VarId {
        let Matcher { rule, bindings, subject, .. } = self.matcher;
        if rule.holes[hole].kind != HoleKind::Fresh {
            return bindings[hole].and_then(Fragment::as_var).unwrap_or_else(|| {
                self.misfit = Some(bindings[hole].and_then(Fragment::as_expr));
                hole
            });
        }
        let index = self.fresh.iter().position(|&(earlier, _)| earlier == hole).unwrap_or_else(|| {
            let name = interpolate(rule.holes[hole].name.as_str(), |name| {
                let variable = hole_called(&rule.holes, name).and_then(|hole| bindings[hole]?.as_var());
                variable.map_or(name, |variable| subject.variables[variable].name.as_str()).to_owned()
            });
            self.fresh.push((hole, Variable::new(Symbol::new(&name), Span::NONE)));
            self.fresh.len() - 1
        });
        VarId::new(subject.variables.len() + index)
    }
}

/// Where the rewrite declares a matched variable again, creates a new variable and makes the code in its
/// scope use that.
struct Scopes<'s> {
    source: &'s LoopSummary<'s>,
    existing: &'s IndexVec<VarId, Variable>,
    added: Vec<Variable>,
    visible: FxHashMap<VarId, VarId>,
    /// What to put back into `visible` as scopes end.
    shadowed: Vec<(VarId, Option<VarId>)>,
    /// A variable that is used outside its scope.
    stray: Option<VarId>,
}

impl Scopes<'_> {
    /// Here a declaration of one of [`Rewrite::outliving`] becomes an assignment.
    fn visit_outermost(&mut self, step: &mut Step) {
        match &mut step.kind {
            &mut StepKind::Local(variable, ref mut value) if self.source.neighbours.contains(&variable) => {
                self.visit(NodeMut::Expr(value));
                self.visible.insert(variable, variable);
                step.kind = StepKind::Assign(variable, value.take());
            }
            _ => self.visit(NodeMut::Step(step)),
        }
    }

    fn declare(&mut self, variable: &mut VarId) {
        let written = *variable;
        if let Some(&original) = self.existing.get(written) {
            *variable = VarId::new(self.existing.len() + self.added.len());
            self.added.push(original);
        }
        self.shadowed.push((written, self.visible.insert(written, *variable)));
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let depth = self.shadowed.len();
        inside(self);
        for (written, outer) in self.shadowed.drain(depth..).rev() {
            match outer {
                Some(outer) => self.visible.insert(written, outer),
                None => self.visible.remove(&written),
            };
        }
    }

    fn visit(&mut self, mut node: NodeMut) {
        match node {
            NodeMut::Block(_) => self.scoped(|this| node.for_each_child(|child| this.visit(child))),
            NodeMut::Expr(Expr { kind: ExprKind::Block(steps, value), .. }) => self.scoped(|this| {
                steps.iter_mut().for_each(|step| this.visit(NodeMut::Step(step)));
                this.visit(NodeMut::Expr(value));
            }),
            NodeMut::Step(Step { kind: StepKind::Local(variable, value), .. }) => {
                self.visit(NodeMut::Expr(value));
                self.declare(variable);
            }
            NodeMut::Step(Step { kind: StepKind::Try(guarded), .. }) => {
                self.visit(NodeMut::Block(&mut guarded.body));
                for catch in &mut guarded.catches {
                    self.scoped(|this| {
                        catch.binding.iter_mut().for_each(|binding| this.declare(binding));
                        this.visit(NodeMut::Block(&mut catch.body));
                    });
                }
                guarded.cleanup.iter_mut().for_each(|cleanup| self.visit(NodeMut::Block(cleanup)));
            }
            _ => {
                node.for_each_variable(|variable| match self.visible.get(variable) {
                    Some(&declared) => *variable = declared,
                    None if *variable < self.existing.next_idx() && !self.source.declares(*variable) => {}
                    None => self.stray = Some(*variable),
                });
                node.for_each_child(|child| self.visit(child));
            }
        }
    }
}
