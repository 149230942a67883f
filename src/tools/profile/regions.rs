//! Divides the source into regions: each loop without its inner loops, and the rest of each function.
//!
//! A region is a range of text, so it holds whatever the rules and the optimiser make of that text.

use index_vec::IndexVec;

use crate::{
    base::{source::Span, symbol::Symbol},
    engine::profile::{RegionId, Regions},
    ir::{
        declarations::{Declarations, FunctionId, OrderedMap},
        steptree::{Node, Program},
    },
};

#[derive(Default)]
pub struct SourceRegions {
    /// By name and place, which the optimiser's copies of a function share with it.
    functions: OrderedMap<(Symbol, Span), SourceFunction>,
    /// Each compiled function's index in `functions`. `None` for one that the compiler wrote.
    indices: IndexVec<FunctionId, Option<usize>>,
    count: usize,
}

pub struct SourceFunction {
    pub name: Symbol,
    pub span: Span,
    own: RegionId,
    /// In source order.
    pub loops: Vec<(Span, RegionId)>,
    /// The offsets at which the region changes, in order.
    boundaries: Vec<(u32, RegionId)>,
}

impl SourceFunction {
    pub fn regions(&self) -> impl Iterator<Item = RegionId> {
        self.loops.iter().map(|&(_, region)| region).chain([self.own])
    }

    /// Gives the offset at which the node's last token ends.
    fn divide(&mut self, node: Node, outer: RegionId) -> u32 {
        let span = match node {
            Node::Block(_) => Span::NONE,
            Node::Step(step) => step.span,
            Node::Expr(expr) => expr.span,
        };
        let (mut region, mut end) = (outer, span.end);
        if node.is_loop() {
            region = RegionId::new(self.own.index() + 1 + self.loops.len());
            self.loops.push((span, region));
            self.boundaries.push((span.start, region));
        }
        node.for_each_child(|child| end = end.max(self.divide(child, region)));
        if node.is_loop() {
            self.boundaries.push((end, outer));
        }
        end
    }
}

impl SourceRegions {
    /// For a program that no pass has changed yet.
    pub fn of(program: &Program) -> SourceRegions {
        let mut regions = SourceRegions::default();
        for (body, signature) in program.functions.iter().zip(&program.declarations.functions) {
            let (name, span, own) = (signature.name, signature.span, RegionId::new(regions.count));
            if !signature.is_glue && !regions.functions.contains_key(&(name, span)) {
                let mut function =
                    SourceFunction { name, span, own, loops: Vec::new(), boundaries: Vec::new() };
                function.divide(body.root(), own);
                function.boundaries.sort_by_key(|&(offset, _)| offset);
                regions.count += 1 + function.loops.len();
                regions.functions.insert((name, span), function);
            }
        }
        regions
    }

    /// Learns the functions of the compiled program.
    pub fn for_compiled(self, declarations: &Declarations) -> SourceRegions {
        let indices = (declarations.functions.iter())
            .map(|it| self.functions.get_index_of(&(it.name, it.span)).filter(|_| !it.is_glue))
            .collect();
        SourceRegions { indices, ..self }
    }

    pub fn functions(&self) -> impl Iterator<Item = &SourceFunction> {
        self.functions.values()
    }
}

impl Regions for SourceRegions {
    fn count(&self) -> usize {
        self.count
    }

    fn at(&self, function: FunctionId, span: Span) -> Option<RegionId> {
        let SourceFunction { own, boundaries, .. } = &self.functions[self.indices[function]?];
        let passed = &boundaries[..boundaries.partition_point(|&(offset, _)| offset <= span.start)];
        Some(passed.last().map_or(*own, |&(_, region)| region))
    }
}
