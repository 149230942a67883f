//! How values are held in native code, and passed to it.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::{
    engine::machine::Machine,
    ir::{
        declarations::{FunctionId, FunctionKind},
        mir::Function,
        op::Kind,
        types::Type,
    },
    runtime::Value,
};

/// The `meta` that every value of the type has, which native code therefore does not carry.
pub fn fixed_meta(ty: Type) -> Option<u64> {
    let mut kinds = ty.kinds();
    match (kinds.next(), kinds.next()) {
        (None, _) => Some(Value::NULL.meta()),
        (Some(Kind::Instance), None) => ty.instance_of().map(Value::instance_meta),
        (Some(kind), None) if kind != Kind::Str => Some(Value::tag_of(kind)),
        _ => None,
    }
}

/// The type in which each parameter is passed, if it is passed at all. After the remaining call depth, a
/// function takes one word for each with a fixed `meta` and two for any other.
#[derive(Clone)]
pub struct Parameters(pub Rc<[Option<Type>]>);

const MOST_WORDS: usize = 21;

impl Parameters {
    pub fn of(machine: &mut Machine, id: FunctionId) -> Parameters {
        if let Some(known) = &machine.jit.parameters[id] {
            return known.clone();
        }
        let module = machine.module;
        // A caller may not know which lambda or method it calls, so those that it could mean take their arguments alike.
        let parameters = match module.declarations.functions[id].kind {
            FunctionKind::Lambda => Parameters::of_lambda(machine.function(id).parameters.len()),
            _ => match machine.jit.dispatch.selector_of(module, id) {
                Some(selector) => selector.parameters.clone(),
                None => Parameters::of_any([machine.function(id)].into_iter()),
            },
        };
        machine.jit.parameters[id].insert(parameters).clone()
    }

    /// For functions with equally many parameters.
    pub fn of_any<'f>(functions: impl Iterator<Item = &'f Function>) -> Parameters {
        let mut passed = Vec::new();
        for function in functions {
            let use_counts = function.use_counts();
            passed.resize(function.parameters.len(), None);
            for (ty, &parameter) in
                passed.iter_mut().zip(&function.parameters).filter(|it| use_counts[*it.1] > 0)
            {
                *ty = Some(function.values[parameter].ty.union(ty.unwrap_or_default()));
            }
        }
        Parameters(passed.into())
    }

    pub fn of_lambda(count: usize) -> Parameters {
        Parameters(
            (0..count)
                .map(|index| Some(if index == 0 { Type::of(Kind::Function) } else { Type::ANY }))
                .collect(),
        )
    }

    pub fn word_count(&self) -> usize {
        self.0.iter().flatten().map(|&ty| if fixed_meta(ty).is_some() { 1 } else { 2 }).sum()
    }

    pub fn fit_a_call_from_rust(&self) -> bool {
        self.word_count() <= MOST_WORDS
    }

    /// As [`Parameters::call`], for a lambda. Its parameters are known without a look at them.
    ///
    /// # Safety
    /// `address` is the code of a lambda. It takes `first`, and perhaps `second`, after its function value.
    #[inline(always)]
    pub unsafe fn call_lambda(
        address: usize,
        depth_left: i32,
        [function, first, second]: [Value; 3],
    ) -> Value {
        // SAFETY: these are the words of `of_lambda`, and extra ones do no harm.
        let code: extern "C" fn(i64, u64, u64, u64, u64, u64) -> Value =
            unsafe { std::mem::transmute(address) };
        code(depth_left.into(), function.bits(), first.meta(), first.bits(), second.meta(), second.bits())
    }

    /// # Safety
    /// `address` is code compiled for these parameters, and `arguments` has a value for each.
    pub unsafe fn call(
        this: *const Parameters,
        address: usize,
        depth_left: i32,
        arguments: *const Value,
    ) -> Value {
        let mut words = SmallVec::<[u64; MOST_WORDS]>::new();
        // SAFETY: the caller's promise.
        for (index, ty) in unsafe { &*this }.0.iter().enumerate() {
            let Some(ty) = *ty else { continue };
            // SAFETY: the caller's promise.
            let argument = unsafe { *arguments.add(index) };
            words.extend(fixed_meta(ty).is_none().then_some(argument.meta()));
            words.push(argument.bits());
        }
        macro_rules! call_with {
            ($($index:literal)*) => {{
                // SAFETY: in the C convention the caller removes the arguments, so extra ones do no harm.
                let code: extern "C" fn(i64 $(, call_with!(@word $index))*) -> Value = unsafe { std::mem::transmute(address) };
                code(depth_left.into() $(, words.get($index).copied().unwrap_or(0))*)
            }};
            (@word $index:literal) => { u64 };
        }
        if words.len() <= 5 {
            call_with!(0 1 2 3 4)
        } else {
            call_with!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20)
        }
    }
}
