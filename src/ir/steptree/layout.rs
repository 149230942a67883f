//! `EnvLayout`: the variables that a region writes and that are still needed afterwards.
//!
//! One walk numbers the tree. A variable is needed after a point if it is read at a later number; a read
//! inside a loop counts as made at that loop's latch, since the next turn may repeat it.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Expr, ExprKind, Function, Node, Step, StepKind, VarId};

/// In the order of declaration.
pub type EnvLayout = SmallVec<[VarId; 4]>;

/// The layouts of one function's regions: its `if`, loop and `try` steps, conditions and choices.
/// They are found by address, so they hold only while the function is not changed.
pub struct Layouts {
    regions: FxHashMap<usize, Region>,
    /// By variable.
    last_reads: IndexVec<VarId, Tick>,
}

type Tick = u32;

struct Region {
    start: Tick,
    end: Tick,
    /// Of variables declared outside.
    writes: EnvLayout,
}

/// A step and its first expression may share an address, but no node has an odd one.
fn key(node: Node) -> usize {
    match node {
        Node::Expr(expr) => std::ptr::from_ref(expr).addr() + 1,
        Node::Step(step) => std::ptr::from_ref(step).addr(),
        Node::Block(_) => unreachable!("a block is no region"),
    }
}

impl Layouts {
    pub fn of(function: &Function) -> Layouts {
        let uses = index_vec![Uses::default(); function.variables.len()];
        let mut walk = Walk { uses, ..Walk::default() };
        walk.visit(function.root());
        let last_read =
            |uses: &Uses| uses.read_in_loop.map_or(uses.read, |index| walk.latches[index as usize]);
        Layouts { last_reads: walk.uses.iter().map(last_read).collect(), regions: walk.closed }
    }

    /// What the region hands to the code after it.
    pub fn after(&self, region: Node) -> EnvLayout {
        self.needed(region, |region| region.end)
    }

    /// What the region may read again itself, too: the layout of a loop's header, or of a handler.
    pub fn within(&self, region: &Step) -> EnvLayout {
        self.needed(Node::Step(region), |region| region.start)
    }

    fn needed(&self, region: Node, from: impl Fn(&Region) -> Tick) -> EnvLayout {
        let Some(region) = self.regions.get(&key(region)) else { return EnvLayout::new() };
        region.writes.iter().copied().filter(|&variable| self.last_reads[variable] >= from(region)).collect()
    }
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// Its latest declaration or assignment. The regions that were open then have nothing new to record.
    written: Tick,
    /// How many loops enclose its declaration.
    loop_depth: u32,
    read: Tick,
    /// The outermost loop that holds its last read but not its declaration.
    read_in_loop: Option<u32>,
}

#[derive(Default)]
struct Walk {
    now: Tick,
    uses: IndexVec<VarId, Uses>,
    open: Vec<Region>,
    /// Only those that write something.
    closed: FxHashMap<usize, Region>,
    /// Indices into `latches`.
    open_loops: Vec<u32>,
    latches: Vec<Tick>,
}

impl Walk {
    fn visit(&mut self, node: Node) {
        match node {
            Node::Step(step) => self.step(step),
            Node::Expr(expr) => self.expr(expr),
            Node::Block(_) => self.children(node),
        }
    }

    fn children(&mut self, node: Node) {
        node.for_each_child(|child| self.visit(child));
    }

    fn step(&mut self, step: &Step) {
        let node = Node::Step(step);
        match &step.kind {
            StepKind::Local(variable, value) => {
                self.expr(value);
                self.declare(*variable);
            }
            StepKind::Assign(variable, value) => {
                self.expr(value);
                self.write(*variable);
            }
            StepKind::If { condition, then, otherwise } => self.region(node, |walk| {
                walk.condition(condition);
                then.iter().chain(otherwise).for_each(|step| walk.step(step));
            }),
            StepKind::Loop { condition, body } => self.region(node, |walk| {
                let index = walk.latches.len();
                walk.latches.push(0);
                walk.open_loops.push(index as u32);
                walk.condition(condition);
                walk.visit(Node::Block(body));
                walk.open_loops.pop();
                walk.latches[index] = walk.now;
            }),
            StepKind::Try(guarded) => self.region(node, |walk| {
                walk.visit(Node::Block(&guarded.body));
                for catch in &guarded.catches {
                    catch.binding.into_iter().for_each(|binding| walk.declare(binding));
                    walk.visit(Node::Block(&catch.body));
                }
                guarded.cleanup.iter().for_each(|cleanup| walk.visit(Node::Block(cleanup)));
            }),
            _ => self.children(node),
        }
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Var(variable) => self.read(*variable),
            ExprKind::And(_) | ExprKind::Or(_) => self.condition(expr),
            ExprKind::If(parts) => self.region(Node::Expr(expr), |walk| {
                walk.condition(&parts[0]);
                parts[1..].iter().for_each(|part| walk.expr(part));
            }),
            _ => self.children(Node::Expr(expr)),
        }
    }

    fn condition(&mut self, condition: &Expr) {
        self.region(Node::Expr(condition), |walk| match &condition.kind {
            ExprKind::And(sides) | ExprKind::Or(sides) => {
                walk.condition(&sides[0]);
                walk.expr(&sides[1]);
            }
            _ => walk.expr(condition),
        });
    }

    fn region(&mut self, node: Node, inside: impl FnOnce(&mut Walk)) {
        self.now += 1;
        self.open.push(Region { start: self.now, end: 0, writes: EnvLayout::new() });
        inside(self);
        self.now += 1;
        if let Some(mut region) = self.open.pop().filter(|region| !region.writes.is_empty()) {
            region.end = self.now;
            region.writes.sort_unstable();
            self.closed.insert(key(node), region);
        }
    }

    fn declare(&mut self, variable: VarId) {
        let uses = &mut self.uses[variable];
        (uses.written, uses.loop_depth) = (self.now, self.open_loops.len() as u32);
    }

    fn write(&mut self, variable: VarId) {
        let previous = std::mem::replace(&mut self.uses[variable].written, self.now);
        for region in self.open.iter_mut().rev().take_while(|region| region.start > previous) {
            region.writes.push(variable);
        }
    }

    fn read(&mut self, variable: VarId) {
        let uses = &mut self.uses[variable];
        (uses.read, uses.read_in_loop) = (self.now, self.open_loops.get(uses.loop_depth as usize).copied());
    }
}
