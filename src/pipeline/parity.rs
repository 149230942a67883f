//! `--strict`: finds each loop's carriers, steps and exits again in the MIR's CFG, and compares them with
//! the contract on which the loop was routed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    ir::{
        cfg::{BlockId, Cfg},
        mir,
        op::{BinaryOp, Op, Operand, UnaryOp, ValueId},
        steptree::{self, Expr, ExprKind, Node, Step, StepKind, query::always_exits},
    },
    middle::{
        loops::{ExitContract, Loop, LoopSummary, Survey},
        rules::RuleEngine,
    },
};

/// Beyond this many distinct offsets a value is not followed.
const MAX_OFFSETS: usize = 256;

/// What the MIR of one loop must show.
struct Expectation {
    contract: ExitContract,
    /// `None` if handlers, constant tests or dead code give the CFG other edges than the tree suggests.
    shape: Option<Shape>,
}

struct Shape {
    /// The edges by which the header's test leaves.
    header_exits: usize,
    /// The carriers that the header's test reads.
    tested: Vec<Symbol>,
}

/// Keyed by the span of the source loop. A rewrite may have made several loops of one.
pub struct Expectations(FxHashMap<Span, Vec<Expectation>>);

impl Expectations {
    /// `function` is about to be lowered. Its loops' contracts come from the reports of `routed_by`. They are
    /// worked out again if there are no reports, or if a rule has rewritten the function since.
    pub fn of(function: &steptree::Function, routed_by: Option<&RuleEngine>) -> Expectations {
        let survey = Survey::of(function);
        let routed_by = routed_by.filter(|rules| !rules.has_rewritten(function.id));
        let mut guarded = FxHashSet::default();
        loops_under_handlers(function.root(), false, &mut guarded);
        let mut all: FxHashMap<Span, Vec<Expectation>> = FxHashMap::default();
        for (source, _) in Loop::all_in(function) {
            let (span, summary) = (source.step.span, LoopSummary::of(source));
            let contract = match routed_by.and_then(|rules| rules.report_at(span)) {
                Some(report) => report.contract.clone(),
                None => ExitContract::new(source, &summary, &function.variables, &survey),
            };
            let shape = (!guarded.contains(&span) && is_plain(source, &summary)).then(|| {
                let tests = |it: &_| Node::Expr(source.condition).any(&mut |node| node.reads().contains(it));
                Shape {
                    header_exits: edges_when(source.condition, false),
                    tested: summary.carriers().filter(tests).map(|it| function.variables[it].name).collect(),
                }
            });
            all.entry(span).or_default().push(Expectation { contract, shape });
        }
        Expectations(all)
    }

    pub fn check(&self, function: &mir::Function) -> Result<(), Diagnostic> {
        let cfg = function.cfg();
        let graph = Graph {
            function,
            cfg: &cfg,
            offsets: offsets(function, &cfg),
            exits: exit_edges(function, &cfg),
        };
        for &header in cfg.loops().headers() {
            let span = function.blocks[header].source_loop.unwrap_or(Span::NONE);
            let mut outcomes = self.0.get(&span).into_iter().flatten().map(|it| graph.compare(header, it));
            let first =
                outcomes.next().unwrap_or(Err("the MIR has a loop that the source does not".to_owned()));
            if let Err(difference) = first
                && outcomes.all(|outcome| outcome.is_err())
            {
                let message = format!("this loop's routing decision and its MIR disagree: {difference}");
                return Err(Diagnostic::error(span, message).with_help("this is a fault in the compiler"));
            }
        }
        Ok(())
    }
}

fn loops_under_handlers(node: Node, is_guarded: bool, found: &mut FxHashSet<Span>) {
    if let Node::Step(step) = node
        && is_guarded
        && node.is_loop()
    {
        found.insert(step.span);
    }
    let is_guarded = is_guarded || matches!(node, Node::Step(Step { kind: StepKind::Try(_), .. }));
    node.for_each_child(|child| loops_under_handlers(child, is_guarded, found));
}

/// Whether lowering gives every branch of the loop both its edges, and adds none.
fn is_plain(source: Loop, summary: &LoopSummary) -> bool {
    let carried = |test: &Expr| {
        test.operand_of(Op::Truth).and_then(Expr::as_var).is_some_and(|it| summary.is_carrier(it))
    };
    let header_is_plain =
        source.condition.as_bool() == Some(true) || carried(source.condition) || is_open(source.condition);
    header_is_plain
        && !source.node().any(&mut |node| match node {
            Node::Block(steps) => steps.iter().rev().skip(1).any(Step::always_exits),
            Node::Step(step) => match &step.kind {
                StepKind::If { condition, .. } => !is_open(condition),
                StepKind::Loop { condition, .. } => !std::ptr::eq(step, source.step) && !is_open(condition),
                kind => matches!(kind, StepKind::Try(_)),
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Op(op, _) => op.never_finishes(),
                ExprKind::Block(steps, _) => always_exits(steps) || Node::Block(steps).has_free_jump(),
                ExprKind::If(parts) => !is_open(&parts[0]),
                ExprKind::And(_) | ExprKind::Or(_) => !is_open(expr),
                _ => false,
            },
        })
}

/// Whether no part of the condition can be a constant to the lowering.
fn is_open(condition: &Expr) -> bool {
    match &condition.kind {
        ExprKind::And(sides) | ExprKind::Or(sides) => sides.iter().all(is_open),
        ExprKind::Op(Op::Unary(UnaryOp::Not), operands) => is_open(&operands[0]),
        ExprKind::Op(Op::Truth, operands) => matches!(operands[0].kind, ExprKind::Op(..)),
        kind => matches!(kind, ExprKind::Op(..)),
    }
}

/// The number of edges that a test takes when it comes out so.
fn edges_when(condition: &Expr, holds: bool) -> usize {
    match (&condition.kind, holds) {
        (ExprKind::And(sides), false) | (ExprKind::Or(sides), true) => {
            sides.iter().map(|side| edges_when(side, holds)).sum()
        }
        (ExprKind::And(sides) | ExprKind::Or(sides), _) => edges_when(&sides[1], holds),
        (ExprKind::Op(Op::Unary(UnaryOp::Not), operands), _) => edges_when(&operands[0], !holds),
        _ => usize::from(condition.as_bool() != Some(!holds)),
    }
}

/// A header PHI, and the constants that may have been added to it.
type Offsets = (ValueId, Vec<i64>);

fn join(inputs: impl Iterator<Item = Operand>, known: &FxHashMap<ValueId, Offsets>) -> Option<Offsets> {
    let mut joined: Option<Offsets> = None;
    for input in inputs {
        let (base, offsets) = known.get(&input.as_value()?)?;
        let (first, all) = joined.get_or_insert((*base, Vec::new()));
        all.extend(offsets);
        all.sort_unstable();
        all.dedup();
        if first != base || all.len() > MAX_OFFSETS {
            return None;
        }
    }
    joined
}

fn offsets(function: &mir::Function, cfg: &Cfg) -> FxHashMap<ValueId, Offsets> {
    let mut known = FxHashMap::default();
    for &id in cfg.order() {
        for phi in &function.blocks[id].phis {
            let offsets = match function.blocks[id].source_loop {
                Some(_) => Some((phi.dest, vec![0])),
                None => join(phi.inputs.iter().map(|&(_, input)| input), &known),
            };
            known.extend(offsets.map(|offsets| (phi.dest, offsets)));
        }
        let mut negatives = FxHashMap::default();
        for inst in &function.blocks[id].insts {
            let constant = |operand: Operand| operand.as_int().or_else(|| negatives.get(&operand).copied());
            let step = match (inst.op, &inst.args[..]) {
                (Op::Binary(BinaryOp::Add), &[left, right]) => {
                    constant(right).map(|it| (left, it)).or_else(|| Some((right, constant(left)?)))
                }
                (Op::Binary(BinaryOp::Sub), &[left, right]) => {
                    constant(right).map(|it| (left, it.wrapping_neg()))
                }
                (Op::Unary(UnaryOp::Neg), &[operand]) => {
                    let value = constant(operand).map(i64::wrapping_neg);
                    negatives.extend(value.map(|value| (Operand::Value(inst.dest), value)));
                    None
                }
                _ => None,
            };
            if let Some((from, amount)) = step
                && let Some((base, offsets)) = join([from].into_iter(), &known)
            {
                known.insert(inst.dest, (base, offsets.iter().map(|it| it.wrapping_add(amount)).collect()));
            }
        }
    }
    known
}

/// By header, the number of edges that leave its loop.
fn exit_edges(function: &mir::Function, cfg: &Cfg) -> FxHashMap<BlockId, usize> {
    let (loops, mut exits) = (cfg.loops(), FxHashMap::default());
    for &from in cfg.order() {
        for to in function.blocks[from].terminator.successors() {
            let left = loops.enclosing(from).take_while(|&header| !loops.contains(header, to));
            left.for_each(|header| *exits.entry(header).or_default() += 1);
        }
    }
    exits
}

struct Graph<'a> {
    function: &'a mir::Function,
    cfg: &'a Cfg,
    offsets: FxHashMap<ValueId, Offsets>,
    exits: FxHashMap<BlockId, usize>,
}

impl Graph<'_> {
    fn compare(&self, header: BlockId, Expectation { contract, shape }: &Expectation) -> Result<(), String> {
        let mut phis: FxHashMap<Symbol, Vec<&mir::Phi>> = FxHashMap::default();
        let mut names: FxHashMap<Symbol, usize> = FxHashMap::default();
        contract.carriers.iter().for_each(|carrier| *names.entry(carrier.name).or_default() += 1);
        for phi in &self.function.blocks[header].phis {
            let Some(name) = self.function.values[phi.dest].name.map(|name| name.spelling) else { continue };
            if !names.contains_key(&name) {
                return Err(format!("the header has a PHI for `{name}`, which is no carrier"));
            }
            phis.entry(name).or_default().push(phi);
        }
        let Some(shape) = shape else { return Ok(()) };
        if let Some(name) =
            shape.tested.iter().find(|name| !phis.contains_key(name) && !name.as_str().is_empty())
        {
            return Err(format!("the header has no PHI for the carrier `{name}`"));
        }
        for carrier in
            contract.carriers.iter().filter(|it| !it.update.deltas().is_empty() && names[&it.name] == 1)
        {
            let Some([phi]) = phis.get(&carrier.name).map(Vec::as_slice) else { continue };
            let latches = phi.inputs.iter().filter(|&&(from, _)| self.cfg.is_back_edge(from, header));
            match join(latches.map(|&(_, input)| input), &self.offsets) {
                Some((base, found)) if base == phi.dest && found == carrier.update.deltas() => {}
                Some((base, found)) if base == phi.dest => {
                    return Err(format!("the contract has `{carrier}`, and the latches add {found:?}"));
                }
                _ => return Err(format!("the contract has `{carrier}`, and the latches do not step it")),
            }
        }
        self.compare_exits(header, contract, shape)
    }

    fn compare_exits(&self, header: BlockId, contract: &ExitContract, shape: &Shape) -> Result<(), String> {
        let (found, tested) = (self.exits.get(&header).copied().unwrap_or(0), shape.header_exits);
        let leaves_early = contract.has_break || contract.has_return;
        if found < tested || leaves_early != (found > tested) {
            let expected = if leaves_early { "more than" } else { "exactly" };
            return Err(format!(
                "{found} edges leave the loop, where its exits need {expected} the header's {tested}"
            ));
        }
        Ok(())
    }
}
