//! The effects of whole functions: their own, and those of all that they call.

use super::{Callees, Footprint, Known, footprint::Callee};
use crate::ir::{effects::Effects, mir::Module};

impl Callees {
    pub fn infer(module: &Module, known: Known) -> Callees {
        // The node after the last function stands for all text methods.
        let text_node = module.functions.len();
        let mut effects = vec![Effects::NONE; text_node + 1];
        let mut callers = vec![Vec::new(); text_node + 1];
        for method in module.declarations.boxes.iter().filter_map(|declared| declared.text_method()) {
            callers[method.index()].push(text_node);
        }
        for function in module.functions.iter().flatten() {
            let caller = function.id.index();
            let mut record = |callee| {
                let callers = match callee {
                    Callee::Function(id) => &mut callers[id.index()],
                    Callee::TextMethod => &mut callers[text_node],
                };
                if callers.last() != Some(&caller) {
                    callers.push(caller);
                }
                Effects::NONE
            };
            for inst in function.insts() {
                effects[caller] |= Footprint::given(inst, function, known, &mut record).effects;
            }
        }
        let mut pending: Vec<usize> = (0..=text_node).collect();
        while let Some(callee) = pending.pop() {
            for &caller in &callers[callee] {
                let added = effects[callee];
                if !added.is_within(effects[caller]) {
                    effects[caller] |= added;
                    pending.push(caller);
                }
            }
        }
        Callees { text_methods: effects.pop(), functions: effects.into(), shared: Vec::new() }
    }

    pub fn write_to(&self, module: &mut Module) {
        for function in module.functions.iter_mut().flatten() {
            function.effects = self.functions[function.id];
        }
    }
}
