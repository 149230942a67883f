//! Turns a canonical loop into a pattern that matches it.
//!
//! Each variable becomes a hole. So does whatever a pattern cannot spell: a lambda, a block with handlers, or
//! anything that names a declaration of the program.

use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    base::{
        listing::{self, LineNumbers},
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    front::syntax::words,
    ir::{
        declarations::Declarations,
        library::Builtin,
        op::Op,
        steptree::{
            Block, Expr, ExprKind, Function, Node, NodeMut, Step, StepKind, VarId, Variable, print::Printer,
        },
    },
    middle::loops::Loop,
};

pub struct Pattern {
    /// Its body is the loop, and its variables are the holes.
    function: Function,
    /// The hole of a variable that the loop updates, and of one that it only reads. They have no `$`.
    pub carrier: Option<String>,
    pub invariant: Option<String>,
}

impl Pattern {
    /// Whatever lies more than `depth` levels inside the loop becomes a hole too.
    pub fn of(source: &Step, owner: &Function, sources: &SourceMap, depth: usize) -> Pattern {
        let mut builder = Builder {
            owner,
            sources,
            source,
            holes: IndexVec::new(),
            names: FxHashSet::default(),
            variables: FxHashMap::default(),
            carrier: None,
            invariant: None,
        };
        let mut step = source.clone();
        builder.children(NodeMut::Step(&mut step), depth);
        let Builder { holes: variables, carrier, invariant, .. } = builder;
        let function = Function {
            id: owner.id,
            variables,
            parameters: Vec::new(),
            captures: Vec::new(),
            lacks: Default::default(),
            body: vec![step],
        };
        Pattern { function, carrier, invariant }
    }

    /// The hole of a variable that the loop's condition compares, which is likely to be an Integer.
    pub fn compared(&self) -> Option<&str> {
        let (_, left, right) = Loop::of(&self.function.body[0])?.condition.as_binary()?;
        let name = self.function.variables[left.as_var().or(right.as_var())?].name.as_str();
        name.strip_prefix('$')?.strip_suffix(":var")
    }

    pub fn text(&self) -> String {
        self.printed(&self.function.variables)
    }

    /// Plain code that the pattern matches, with a name for each hole.
    pub fn instance(&self) -> String {
        let plain = |hole: &Variable| {
            let name = hole.name.as_str().trim_end_matches(":var");
            let name = match name.strip_prefix("$$") {
                Some(statements) => format!("{statements}()"),
                None => name.trim_start_matches('$').to_owned(),
            };
            Variable::new(Symbol::new(&name), Span::NONE)
        };
        self.printed(&self.function.variables.iter().map(plain).collect())
    }

    fn printed(&self, names: &IndexVec<VarId, Variable>) -> String {
        let declarations = Declarations::default();
        let lines = Printer::verbatim(names, &declarations).lines(&self.function, &|_| None);
        // The first and last lines are the function's own.
        let text = listing::render(&lines[1..lines.len() - 1], LineNumbers::Hidden);
        Vec::from_iter(text.lines().map(|line| line.strip_prefix("  ").unwrap_or(line))).join("\n")
    }
}

struct Builder<'a> {
    owner: &'a Function,
    sources: &'a SourceMap,
    source: &'a Step,
    holes: IndexVec<VarId, Variable>,
    /// The names of the holes, without `$`.
    names: FxHashSet<String>,
    /// The hole for each of the owner's variables, as it is spelt after its first use.
    variables: FxHashMap<VarId, VarId>,
    carrier: Option<String>,
    invariant: Option<String>,
}

impl Builder<'_> {
    fn children(&mut self, mut node: NodeMut, depth: usize) {
        node.for_each_child(|child| match child {
            NodeMut::Block(block) => self.block(block, depth),
            NodeMut::Expr(expr) => self.expr(expr, depth),
            NodeMut::Step(step) => self.step(step, depth),
        });
    }

    fn block(&mut self, block: &mut Block, depth: usize) {
        let is_opaque = |step: &Step| depth == 0 || !can_spell_step(step);
        block.dedup_by(|step, previous| is_opaque(step) && is_opaque(previous));
        for step in block {
            if is_opaque(step) {
                let name = self.new_name("steps");
                step.kind = StepKind::Eval(Expr::var(self.add_hole(format!("$${name}")), step.span));
            } else {
                self.step(step, depth);
            }
        }
    }

    fn step(&mut self, step: &mut Step, depth: usize) {
        let is_declaration = matches!(step.kind, StepKind::Local(..));
        if let StepKind::Local(variable, _) | StepKind::Assign(variable, _) = &mut step.kind {
            *variable = self.variable(*variable, is_declaration);
        }
        self.children(NodeMut::Step(step), depth - 1);
    }

    fn expr(&mut self, expr: &mut Expr, depth: usize) {
        match &mut expr.kind {
            ExprKind::Var(variable) => *variable = self.variable(*variable, false),
            ExprKind::Literal(_) => {}
            // The printer does not show it, so it is no level.
            ExprKind::Op(Op::Truth, _) => self.children(NodeMut::Expr(expr), depth),
            _ => {
                if depth > 0 && can_spell(expr) {
                    return self.children(NodeMut::Expr(expr), depth - 1);
                }
                let word = self.sources.locate(expr.span).map(|at| at.text);
                let name = self.new_name(word.unwrap_or_default());
                expr.kind = ExprKind::Var(self.add_hole(format!("${name}")));
            }
        }
    }

    fn variable(&mut self, variable: VarId, is_declaration: bool) -> VarId {
        if let Some(&hole) = self.variables.get(&variable) {
            return hole;
        }
        let Variable { name, is_captured, .. } = self.owner.variables[variable];
        if name.as_str() == "me" {
            return self.add_hole("me".to_owned());
        }
        let name = self.new_name(name.as_str());
        let hole = self.add_hole(format!("${name}"));
        self.variables.insert(variable, hole);
        if is_declaration || is_captured {
            return hole;
        }
        let is_written = Node::Step(self.source).any(&mut |node| node.writes(variable));
        (if is_written { &mut self.carrier } else { &mut self.invariant }).get_or_insert(name.clone());
        self.add_hole(format!("${name}:var"))
    }

    /// `wanted` if it can be a name, with a number if that is taken.
    fn new_name(&mut self, wanted: &str) -> String {
        let is_name = wanted.starts_with(char::is_alphabetic) || wanted.len() > 1 && wanted.starts_with('_');
        let is_free = !words::is_reserved(wanted) && wanted != "fn";
        let stem = if is_name && is_free && wanted.chars().all(|it| it.is_alphanumeric() || it == '_') {
            wanted
        } else {
            "value"
        };
        let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
        names.find(|name| self.names.insert(name.clone())).expect("the numbers do not end")
    }

    fn add_hole(&mut self, spelling: String) -> VarId {
        self.holes.push(Variable::new(Symbol::new(&spelling), Span::NONE))
    }
}

fn can_spell_step(step: &Step) -> bool {
    !matches!(step.kind, StepKind::Try(_) | StepKind::Fini(_) | StepKind::Block(_))
}

/// Whether the expression's own operation, written in a rule, means what it does in the program.
fn can_spell(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::And(_) | ExprKind::Or(_) | ExprKind::If(_) => true,
        ExprKind::Op(op, operands) => match *op {
            // A method of the same box can be called with no `me.`, and the receiver then has the call's span.
            Op::CallMethod(..) => operands[0].span != expr.span,
            // `Alias.Box` is a field only while the imports are not loaded.
            Op::GetField(_) => !matches!(operands[0].kind, ExprKind::Op(Op::Fail(_), _)),
            Op::Builtin(builtin) => {
                builtin == Builtin::Text || Builtin::named(builtin.into()) == Some(builtin)
            }
            Op::Unary(_)
            | Op::Binary(_)
            | Op::SetField(_)
            | Op::CallValue
            | Op::NewArray
            | Op::NewMap
            | Op::Throw => true,
            _ => false,
        },
        _ => false,
    }
}
