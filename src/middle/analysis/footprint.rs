//! The effects of one instruction, from its operands' types.

use index_vec::IndexVec;

use crate::{
    base::symbol::Symbol,
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        effects::Effects,
        facts::Facts,
        library::{Effect, Method, Receiver, Row, Takes},
        mir::{Function, Module},
        op::{BinaryOp, Hot, Inst, Kind, Literal, Op, Operand, Packing, UnaryOp, ValueId},
        types::Type,
    },
};

/// What an instruction may do, and which memory its result depends on.
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    pub effects: Effects,
    /// If set, the outcome is the same whenever the operands and these parts of memory are.
    pub reads: Option<Effects>,
}

impl Footprint {
    const PURE: Footprint = Footprint::reading(Effects::NONE);

    #[inline]
    pub fn of(inst: &Inst, function: &Function, known: Known) -> Footprint {
        Footprint::given(inst, function, known, &mut |callee| known.callees.effects(callee))
    }

    #[inline]
    pub(super) fn given(
        inst: &Inst,
        function: &Function,
        known: Known,
        effects_of: &mut dyn FnMut(Callee) -> Effects,
    ) -> Footprint {
        // Most of a program is such arithmetic, and the answer needs none of the machinery below.
        if let (Op::Binary(op), &[left, right]) = (inst.op, &inst.args[..])
            && function.type_of(left).is(Kind::Int)
            && function.type_of(right).is(Kind::Int)
            && (right.as_int().is_some_and(|divisor| divisor != 0)
                || !matches!(op, BinaryOp::Div | BinaryOp::Rem))
        {
            return Footprint::PURE;
        }
        Judge { function, known, effects_of, args: &inst.args, dest: inst.dest }.op(inst.op)
    }

    const fn reading(memory: Effects) -> Footprint {
        Footprint { effects: Effects::NONE, reads: Some(memory) }
    }

    pub(super) fn doing(effects: Effects) -> Footprint {
        Footprint { effects, reads: None }
    }

    fn failing_unless(self, is_safe: bool) -> Footprint {
        if is_safe { self } else { self.with(Effects::FAILS) }
    }

    fn with(self, effects: Effects) -> Footprint {
        Footprint { effects: self.effects | effects, ..self }
    }

    fn or(self, other: Footprint) -> Footprint {
        let reads = self.reads.zip(other.reads).map(|(first, second)| first | second);
        Footprint { effects: self.effects | other.effects, reads }
    }
}

/// What is known of the whole program when an instruction is judged.
#[derive(Clone, Copy)]
pub struct Known<'a> {
    pub declarations: &'a Declarations,
    pub facts: Facts,
    pub callees: &'a Callees,
}

impl Known<'_> {
    /// Whether a value of this type may be a finalised instance, any use of which must fail.
    pub fn may_be_dead(self, ty: Type) -> bool {
        let is_mortal = |id| self.declarations.never_finalised.binary_search(&id).is_err();
        self.facts.calls_fini && ty.boxes().is_none_or(|mut boxes| boxes.any(is_mortal))
    }

    /// Whether `weak_to_strong()` may be called while the function runs. Its callers' variables must then be alive.
    /// The `KeepAlive` after a call ensures that, but not on an inlined path that never returns.
    pub fn may_be_observed(self, function: FunctionId) -> bool {
        self.facts.observes_collection && self.declarations.never_observed.binary_search(&function).is_err()
    }
}

/// User code that an instruction may run.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Function(FunctionId),
    /// The `toString` or the like of any box.
    TextMethod,
}

/// What calls do, as far as `infer-effects` has found. No pass adds to a function's effects.
#[derive(Debug, Default)]
pub struct Callees {
    pub(super) functions: IndexVec<FunctionId, Effects>,
    pub(super) text_methods: Option<Effects>,
    /// For hot code: the boxes whose shared instances exist already. Sorted.
    pub shared: Vec<BoxId>,
}

impl Callees {
    /// What the module's functions say of themselves.
    pub fn read_from(module: &Module) -> Callees {
        let effects = |function: &Option<Function>| function.as_ref().map_or(Effects::ALL, |it| it.effects);
        Callees { functions: module.functions.iter().map(effects).collect(), ..Callees::default() }
    }

    /// The same for hot code, whose callees may repack an array that they only read.
    pub fn for_hot_code(module: &Module) -> Callees {
        let mut callees = Callees::read_from(module);
        callees.functions.iter_mut().for_each(|effects| *effects |= Effects::PACKINGS);
        callees
    }

    fn effects(&self, callee: Callee) -> Effects {
        let known = match callee {
            Callee::Function(id) => self.functions.get(id.index()).copied(),
            Callee::TextMethod => self.text_methods,
        };
        known.unwrap_or(Effects::ALL)
    }
}

struct Judge<'a> {
    function: &'a Function,
    known: Known<'a>,
    effects_of: &'a mut dyn FnMut(Callee) -> Effects,
    args: &'a [Operand],
    dest: ValueId,
}

impl Judge<'_> {
    fn ty(&self, index: usize) -> Type {
        self.function.type_of(self.args[index])
    }

    /// Whether the operands after the receiver are just these.
    fn takes(&self, types: &[Type]) -> bool {
        self.args.len() == types.len() + 1 && types.iter().zip(1..).all(|(ty, at)| ty.covers(self.ty(at)))
    }

    fn op(&mut self, op: Op) -> Footprint {
        let pure = Footprint::PURE;
        match op {
            Op::Binary(op) => self.binary(op),
            Op::Unary(UnaryOp::Neg) => pure.failing_unless(Type::NUMBER.covers(self.ty(0))),
            Op::Unary(UnaryOp::BitNot) => pure.failing_unless(self.ty(0).is(Kind::Int)),
            Op::Truth | Op::NotNull(..) => pure.failing_unless(!self.ty(0).may_be(Kind::Null)),
            Op::Unary(UnaryOp::Not) | Op::HasKind(_) | Op::HasBox(_) | Op::HasFunction(_) => pure,
            Op::CharAt | Op::CharCode | Op::Capture(_) => pure,
            Op::Scan(_) => pure
                .failing_unless(self.ty(0).is(Kind::Str) && self.takes(&[Type::INT, Type::INT, Type::STR])),
            // A call of `fini` changes the answer.
            Op::HasField(_) | Op::IsAlive => Footprint::doing(Effects::NONE),
            Op::Hot(hot) => self.hot(hot),
            // They are valid only where they stand.
            Op::Narrow | Op::GetElement => Footprint::doing(Effects::NONE),
            Op::FunctionValue(_) | Op::Predefined(_) => pure.with(Effects::ALLOCATES),
            Op::NewArray | Op::NewMap | Op::NewCell | Op::NewSystem(_) | Op::Allocate(_) | Op::Closure(_) => {
                Footprint::doing(Effects::ALLOCATES)
            }
            Op::Assemble(_) => Footprint::doing(Effects::ALLOCATES),
            Op::With(_) => Footprint::doing(Effects::ALLOCATES | Effects::FAILS),
            Op::Shared(id) if self.known.declarations.boxes[id].initializers.is_empty() => pure,
            // Only the first use does anything.
            Op::Shared(id) if self.known.callees.shared.binary_search(&id).is_ok() => pure,
            Op::Shared(id) => pure.with(self.make(id, None).effects),
            Op::New(id) => self.make(id, self.known.declarations.boxes[id].constructor(self.args.len())),
            Op::GetSlot(_)
                if self.ty(0).common(|id| Some(self.known.declarations.boxes[id].is_plain()))
                    == Some(true) =>
            {
                pure
            }
            Op::GetSlot(slot) => Footprint::reading(slot_memory(self.ty(0), slot)),
            Op::SetSlot(slot) => Footprint::doing(slot_memory(self.ty(0), slot)),
            Op::GetField(name) => self.get_field(name),
            Op::SetField(name) => self.set_field(name),
            Op::CellGet => Footprint::reading(Effects::CELLS),
            Op::CellSet => Footprint::doing(Effects::CELLS),
            Op::Call(callee) => self.call(callee),
            Op::CallValue => {
                let lambda = self.ty(0).function();
                let callee = lambda.and_then(|id| self.known.declarations.overload(id, self.args.len()));
                callee.map_or(Footprint::doing(Effects::ALL), |callee| self.call(callee))
            }
            Op::CallMethod(name, method) => self.method(name, method),
            Op::Builtin(builtin) => self.row(builtin.row(), 0),
            Op::Fail(_) => Footprint::doing(Effects::FAILS),
            Op::Throw | Op::Rethrow => Footprint::doing(Effects::THROWS | Effects::WORLD | Effects::FAILS),
            Op::ThrownAt => Footprint::doing(Effects::WORLD | Effects::ALLOCATES),
            Op::HasThrown | Op::TakeThrown | Op::KeepAlive => Footprint::doing(Effects::WORLD),
        }
    }

    /// A guard counts as something that may fail, and so does a checkpoint, since neither may be removed as unused.
    fn hot(&self, hot: Hot) -> Footprint {
        match hot {
            Hot::Checkpoint(_) | Hot::Deoptimize | Hot::GuardBool(_) => Footprint::doing(Effects::FAILS),
            Hot::Rebuild(_) => Footprint::doing(Effects::NONE),
            Hot::GuardType | Hot::GuardIndex | Hot::GuardRange(_) => Footprint::PURE.with(Effects::FAILS),
            // Whatever else can move or repack elements can also change a length.
            Hot::GuardStorage(Packing::Numbers) => {
                Footprint::reading(Effects::LENGTHS).with(Effects::FAILS | Effects::PACKINGS)
            }
            Hot::GuardStorage(Packing::Ints | Packing::Floats) => {
                Footprint::reading(Effects::LENGTHS | Effects::PACKINGS).with(Effects::FAILS)
            }
            Hot::GuardStorage(_) => Footprint::reading(Effects::LENGTHS).with(Effects::FAILS),
            Hot::LoadElement(Packing::Mixed) => Footprint::reading(
                Effects::mixed_elements(self.function.values[self.dest].ty) | Effects::LENGTHS,
            ),
            Hot::LoadElement(_) => Footprint::reading(Effects::elements(Type::NUMBER) | Effects::LENGTHS),
            Hot::StoreElement(Packing::Mixed) => {
                Footprint::doing(Effects::elements(self.ty(3)) | Effects::mixed_elements(self.ty(3)))
            }
            Hot::StoreElement(_) => Footprint::doing(Effects::elements(Type::NUMBER)),
        }
    }

    fn binary(&mut self, op: BinaryOp) -> Footprint {
        use BinaryOp::*;
        let (left, right) = (self.ty(0), self.ty(1));
        let both = left.union(right);
        let are_numbers = both.is_within(&[Kind::Int, Kind::Float]);
        match op {
            // Running out of memory is a failure too.
            Add | Mul if both.may_be(Kind::Str) => {
                self.text(left).or(self.text(right)).with(Effects::ALLOCATES | Effects::FAILS)
            }
            Add | Sub | Mul => Footprint::PURE.failing_unless(are_numbers),
            Div | Rem => {
                let is_nonzero = match self.args[1] {
                    Operand::Const(Literal::Int(divisor)) => divisor != 0,
                    Operand::Const(Literal::Float(bits)) => f64::from_bits(bits) != 0.0,
                    _ => false,
                };
                Footprint::PURE.failing_unless(are_numbers && is_nonzero)
            }
            BitAnd | BitOr | BitXor | Shl | Shr => Footprint::PURE.failing_unless(both.is(Kind::Int)),
            Lt | Le | Gt | Ge => Footprint::PURE.failing_unless(are_numbers || both.is(Kind::Str)),
            Eq | Ne => Footprint::PURE,
        }
    }

    /// Taking the text form of a value.
    fn text(&mut self, ty: Type) -> Footprint {
        if ty.is(Kind::Str) {
            Footprint::PURE
        } else if !ty.without(Kind::Str).may_point_to_heap() {
            Footprint::PURE.with(Effects::ALLOCATES)
        } else if ty.may_be(Kind::Instance) || ty.may_be(Kind::Array) {
            Footprint::doing((self.effects_of)(Callee::TextMethod) | Effects::ALLOCATES | Effects::FAILS)
        } else {
            Footprint::doing(Effects::ALLOCATES)
        }
    }

    /// Using a value as a map's key, which most objects cannot be.
    fn key(&mut self, ty: Type) -> Footprint {
        self.text(ty).failing_unless(!ty.without(Kind::Str).may_point_to_heap())
    }

    /// Any call may run out of stack.
    fn call(&mut self, callee: FunctionId) -> Footprint {
        Footprint::doing((self.effects_of)(Callee::Function(callee)) | Effects::FAILS)
    }

    fn make(&mut self, id: BoxId, constructor: Option<FunctionId>) -> Footprint {
        let steps = self.known.declarations.boxes[id].initializers.iter().copied().chain(constructor);
        steps.fold(Footprint::doing(Effects::ALLOCATES | Effects::FAILS), |all, step| all.or(self.call(step)))
    }

    fn for_each_box(&mut self, mut judge: impl FnMut(&mut Self, BoxId) -> Footprint) -> Footprint {
        let Some(boxes) = self.ty(0).boxes() else { return Footprint::doing(Effects::ALL) };
        let alive = Footprint::PURE.failing_unless(!self.known.may_be_dead(self.ty(0)));
        boxes.fold(alive, |all, id| all.or(judge(self, id)))
    }

    fn get_field(&mut self, name: Symbol) -> Footprint {
        let receiver = self.ty(0);
        let instances = self.for_each_box(|judge, id| {
            let declared = &judge.known.declarations.boxes[id];
            match (declared.slot(name), declared.properties.get(&name)) {
                (Some(slot), _) => Footprint::reading(Effects::field(id, slot)),
                (None, Some(&property)) => judge.call(property),
                (None, None) => Footprint::reading(Effects::FIELDS).failing_unless(!declared.is_plain()),
            }
        });
        let others = match receiver.without(Kind::Instance).without(Kind::Null) {
            Type::NEVER => Footprint::PURE,
            map if map.is(Kind::Map) => Footprint::reading(Effects::MAPS),
            _ => Footprint::doing(Effects::ALLOCATES | Effects::FAILS),
        };
        instances.or(others).failing_unless(!receiver.may_be(Kind::Null))
    }

    fn set_field(&mut self, name: Symbol) -> Footprint {
        let instances = self.for_each_box(|judge, id| {
            let slot = judge.known.declarations.boxes[id].slot(name);
            Footprint::doing(
                slot.map_or(Effects::FIELDS | Effects::ALLOCATES, |slot| Effects::field(id, slot)),
            )
        });
        let maps =
            if self.ty(0).may_be(Kind::Map) { Effects::MAPS | Effects::ALLOCATES } else { Effects::NONE };
        instances.or(Footprint::doing(maps | Effects::FAILS))
    }

    fn method(&mut self, name: Symbol, method: Method) -> Footprint {
        let (receiver, count) = (self.ty(0), self.args.len() - 1);
        let mut all = match receiver.may_be(Kind::Instance) {
            false => Footprint::PURE,
            // The runtime wraps the user's `fini`.
            true if method == Method::FINI => Footprint::doing(Effects::ALL),
            true => self.for_each_box(|judge, id| {
                let callee = judge.known.declarations.boxes[id].method(name, count);
                callee.map_or(Footprint::doing(Effects::ALL), |callee| judge.call(callee))
            }),
        };
        if all.effects == Effects::ALL {
            return all;
        }
        for kind in receiver.without(Kind::Instance).kinds() {
            for row in Receiver::all_of(receiver, kind).map(|receiver| receiver.row(method, count)) {
                all = row.map_or(all.with(Effects::FAILS), |row| all.or(self.row(row, 1)));
            }
        }
        all
    }

    /// A built-in whose arguments are the operands from `first` on.
    fn row(&mut self, row: &Row, first: usize) -> Footprint {
        let (mut all, mut stored) = (Footprint::PURE, Type::NEVER);
        for (takes, index) in row.takes().zip(first..self.args.len()) {
            let ty = self.ty(index);
            all = all.failing_unless(takes.accepted().covers(ty));
            match takes {
                Takes::Text => all = all.or(self.text(ty)),
                Takes::Key => all = all.or(self.key(ty)),
                Takes::Stored => stored = stored.union(ty),
                Takes::CopiedArray | Takes::CopiedMap => stored = Type::ANY,
                Takes::ReorderedArray => all = all.or(self.effect(Effect::MovesElements, stored)),
                Takes::Visitor | Takes::Comparator => return Footprint::doing(Effects::ALL),
                Takes::Integer | Takes::Number | Takes::String | Takes::Array | Takes::Any | Takes::Many => {}
            }
        }
        row.effects.iter().fold(all, |all, &effect| all.or(self.effect(effect, stored)))
    }

    /// `stored` is the type of the argument that the receiver keeps.
    fn effect(&mut self, effect: Effect, stored: Type) -> Footprint {
        // Running out of memory is a failure too.
        let allocates = Effects::ALLOCATES | Effects::FAILS;
        let whole_arrays = Effects::ELEMENTS | Effects::LENGTHS;
        match effect {
            Effect::Fails | Effect::Checks => Footprint::PURE.with(Effects::FAILS),
            Effect::Throws => Footprint::doing(Effects::THROWS | Effects::WORLD | allocates),
            Effect::Allocates => Footprint::doing(allocates),
            Effect::ShowsReceiver => self.text(self.ty(0)),
            Effect::ReadsLength => Footprint::reading(Effects::LENGTHS),
            Effect::ReadsElement => Footprint::reading(Effects::elements(self.function.values[self.dest].ty)),
            Effect::ReadsElements => Footprint::reading(whole_arrays),
            Effect::WritesElement | Effect::WritesElements => {
                Footprint::doing(Effects::elements(stored) | Effects::LENGTHS)
            }
            Effect::MovesElements | Effect::RemovesElements => Footprint::doing(whole_arrays),
            Effect::ReadsMap => Footprint::reading(Effects::MAPS),
            Effect::ReadsDeeply => Footprint::reading(whole_arrays | Effects::MAPS | Effects::FIELDS),
            Effect::WritesMap => Footprint::doing(Effects::MAPS),
            Effect::ReadsWorld | Effect::ChangesWorld => Footprint::doing(Effects::WORLD | allocates),
            Effect::RunsProperty | Effect::RunsCode => Footprint::doing(Effects::ALL),
        }
    }
}

fn slot_memory(instance: Type, slot: u32) -> Effects {
    let union = |all, id| all | Effects::field(id, slot);
    instance.boxes().map_or(Effects::FIELDS, |boxes| boxes.fold(Effects::NONE, union))
}
