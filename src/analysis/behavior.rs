//! The effects of one instruction, from its operands' types.

use super::{Effects, Type};
use crate::{
    declarations::{BoxId, FunctionId},
    mir::{Function, Module},
    op::{BinaryOp, Builtin, Inst, Kind, Literal, Method, Op, Operand, UnaryOp, ValueId},
    pipeline::Context,
    symbol::Symbol,
};

#[derive(Clone, Copy, Debug)]
pub struct Behavior {
    pub effects: Effects,
    /// If set, the outcome is the same whenever the operands and these parts of memory are.
    pub reads: Option<Effects>,
}

impl Behavior {
    const PURE: Behavior = Behavior::reading(Effects::NONE);

    #[inline]
    pub fn of(inst: &Inst, function: &Function, cx: &Context) -> Behavior {
        Behavior::given(inst, function, cx, &mut |callee| cx.callees.effects(callee))
    }

    #[inline]
    pub(super) fn given(
        inst: &Inst,
        function: &Function,
        cx: &Context,
        effects_of: &mut dyn FnMut(Callee) -> Effects,
    ) -> Behavior {
        // Most of a program is such arithmetic, and the answer needs none of the machinery below.
        if let (Op::Binary(op), &[left, right]) = (inst.op, &inst.args[..])
            && function.type_of(left).is(Kind::Int)
            && function.type_of(right).is(Kind::Int)
            && (right.as_int().is_some_and(|divisor| divisor != 0)
                || !matches!(op, BinaryOp::Div | BinaryOp::Rem))
        {
            return Behavior::PURE;
        }
        Judge { function, cx, effects_of, args: &inst.args, dest: inst.dest }.op(inst.op)
    }

    const fn reading(memory: Effects) -> Behavior {
        Behavior { effects: Effects::NONE, reads: Some(memory) }
    }

    pub(super) fn doing(effects: Effects) -> Behavior {
        Behavior { effects, reads: None }
    }

    fn failing_unless(self, is_safe: bool) -> Behavior {
        if is_safe { self } else { self.with(Effects::FAILS) }
    }

    fn with(self, effects: Effects) -> Behavior {
        Behavior { effects: self.effects | effects, ..self }
    }

    fn or(self, other: Behavior) -> Behavior {
        let reads = self.reads.zip(other.reads).map(|(first, second)| first | second);
        Behavior { effects: self.effects | other.effects, reads }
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
    pub(super) functions: Vec<Effects>,
    pub(super) text_methods: Option<Effects>,
}

impl Callees {
    /// What the module's functions say of themselves.
    pub fn read_from(module: &Module) -> Callees {
        let effects = |function: &Option<Function>| function.as_ref().map_or(Effects::ALL, |it| it.effects);
        Callees { functions: module.functions.iter().map(effects).collect(), text_methods: None }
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
    cx: &'a Context<'a>,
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

    fn op(&mut self, op: Op) -> Behavior {
        let pure = Behavior::PURE;
        match op {
            Op::Binary(op) => self.binary(op),
            Op::Unary(UnaryOp::Neg) => pure.failing_unless(Type::NUMBER.covers(self.ty(0))),
            Op::Unary(UnaryOp::BitNot) => pure.failing_unless(self.ty(0).is(Kind::Int)),
            Op::Truth | Op::NotNull(..) => pure.failing_unless(!self.ty(0).may_be(Kind::Null)),
            Op::Unary(UnaryOp::Not) | Op::HasKind(_) | Op::HasBox(_) => pure,
            Op::CharAt | Op::CharCode | Op::Capture(_) => pure,
            Op::Scan(_) => pure
                .failing_unless(self.ty(0).is(Kind::Str) && self.takes(&[Type::INT, Type::INT, Type::STR])),
            // They are valid only where they stand.
            Op::Narrow | Op::GetElement => Behavior::doing(Effects::NONE),
            Op::FunctionValue(_) | Op::Predefined(_) => pure.with(Effects::ALLOCATES),
            Op::NewArray | Op::NewMap | Op::NewCell | Op::NewSystem(_) | Op::Allocate(_) | Op::Closure(_) => {
                Behavior::doing(Effects::ALLOCATES)
            }
            Op::Shared(id) if self.cx.declarations.boxes[id].initializers.is_empty() => pure,
            // Only the first use does anything.
            Op::Shared(id) => pure.with(self.make(id, None).effects),
            Op::New(id) => self.make(id, self.cx.declarations.boxes[id].constructor(self.args.len())),
            Op::GetSlot(slot) => Behavior::reading(slot_memory(self.ty(0), slot)),
            Op::SetSlot(slot) => Behavior::doing(slot_memory(self.ty(0), slot)),
            Op::GetField(name) => self.get_field(name),
            Op::SetField(name) => self.set_field(name),
            Op::CellGet => Behavior::reading(Effects::CELLS),
            Op::CellSet => Behavior::doing(Effects::CELLS),
            Op::Call(callee) => self.call(callee),
            Op::CallValue => {
                let lambda = self.ty(0).function();
                let callee = lambda.and_then(|id| self.cx.declarations.overload(id, self.args.len()));
                callee.map_or(Behavior::doing(Effects::ALL), |callee| self.call(callee))
            }
            Op::CallMethod(name, method) => {
                let kinds = self.ty(0).kinds();
                kinds.fold(pure, |all, kind| all.or(self.method(kind, name, method)))
            }
            Op::Builtin(Builtin::Abs | Builtin::Min | Builtin::Max | Builtin::Sin | Builtin::Cos) => {
                pure.with(Effects::FAILS)
            }
            Op::Builtin(_) => self.unknown(Effects::WORLD),
            Op::Fail(_) => Behavior::doing(Effects::FAILS),
            Op::Throw | Op::Rethrow => Behavior::doing(Effects::THROWS | Effects::WORLD | Effects::FAILS),
            Op::ThrownAt => Behavior::doing(Effects::WORLD | Effects::ALLOCATES),
            Op::HasThrown | Op::TakeThrown | Op::KeepAlive => Behavior::doing(Effects::WORLD),
        }
    }

    fn binary(&mut self, op: BinaryOp) -> Behavior {
        use BinaryOp::*;
        let (left, right) = (self.ty(0), self.ty(1));
        let both = left.union(right);
        let are_numbers = both.is_within(&[Kind::Int, Kind::Float]);
        match op {
            // Running out of memory is a failure too.
            Add | Mul if both.may_be(Kind::Str) => {
                self.text(left).or(self.text(right)).with(Effects::ALLOCATES | Effects::FAILS)
            }
            Add | Sub | Mul => Behavior::PURE.failing_unless(are_numbers),
            Div | Rem => {
                let is_nonzero = match self.args[1] {
                    Operand::Const(Literal::Int(divisor)) => divisor != 0,
                    Operand::Const(Literal::Float(bits)) => f64::from_bits(bits) != 0.0,
                    _ => false,
                };
                Behavior::PURE.failing_unless(are_numbers && is_nonzero)
            }
            BitAnd | BitOr | BitXor | Shl | Shr => Behavior::PURE.failing_unless(both.is(Kind::Int)),
            Lt | Le | Gt | Ge => Behavior::PURE.failing_unless(are_numbers || both.is(Kind::Str)),
            Eq | Ne => Behavior::PURE,
        }
    }

    /// Taking the text form of a value.
    fn text(&mut self, ty: Type) -> Behavior {
        if ty.is(Kind::Str) {
            Behavior::PURE
        } else if !ty.without(Kind::Str).may_point_to_heap() {
            Behavior::PURE.with(Effects::ALLOCATES)
        } else if ty.may_be(Kind::Instance) || ty.may_be(Kind::Array) {
            Behavior::doing((self.effects_of)(Callee::TextMethod) | Effects::ALLOCATES | Effects::FAILS)
        } else {
            Behavior::doing(Effects::ALLOCATES)
        }
    }

    /// Using a value as a map's key, which most objects cannot be.
    fn key(&mut self, ty: Type) -> Behavior {
        self.text(ty).failing_unless(!ty.without(Kind::Str).may_point_to_heap())
    }

    /// Something that may fail, allocate, and take the text form of any operand.
    fn unknown(&mut self, effects: Effects) -> Behavior {
        let operands = (0..self.args.len()).fold(Type::STR, |all, index| all.union(self.ty(index)));
        Behavior::doing(self.text(operands).effects | effects | Effects::ALLOCATES | Effects::FAILS)
    }

    /// Any call may run out of stack.
    fn call(&mut self, callee: FunctionId) -> Behavior {
        Behavior::doing((self.effects_of)(Callee::Function(callee)) | Effects::FAILS)
    }

    fn make(&mut self, id: BoxId, constructor: Option<FunctionId>) -> Behavior {
        let steps = self.cx.declarations.boxes[id].initializers.iter().copied().chain(constructor);
        steps.fold(Behavior::doing(Effects::ALLOCATES | Effects::FAILS), |all, step| all.or(self.call(step)))
    }

    fn for_each_box(&mut self, mut judge: impl FnMut(&mut Self, BoxId) -> Behavior) -> Behavior {
        let Some(boxes) = self.ty(0).boxes() else { return Behavior::doing(Effects::ALL) };
        let alive = Behavior::PURE.failing_unless(!self.cx.facts.calls_fini);
        boxes.fold(alive, |all, id| all.or(judge(self, id)))
    }

    fn get_field(&mut self, name: Symbol) -> Behavior {
        let receiver = self.ty(0);
        let instances = self.for_each_box(|judge, id| {
            let declared = &judge.cx.declarations.boxes[id];
            match (declared.slot(name), declared.properties.get(&name)) {
                (Some(slot), _) => Behavior::reading(Effects::field(id, slot)),
                (None, Some(&property)) => judge.call(property),
                (None, None) => Behavior::reading(Effects::FIELDS),
            }
        });
        let others = match receiver.without(Kind::Instance).without(Kind::Null) {
            Type::NEVER => Behavior::PURE,
            map if map.is(Kind::Map) => Behavior::reading(Effects::MAPS),
            _ => Behavior::doing(Effects::ALLOCATES | Effects::FAILS),
        };
        instances.or(others).failing_unless(!receiver.may_be(Kind::Null))
    }

    fn set_field(&mut self, name: Symbol) -> Behavior {
        let instances = self.for_each_box(|judge, id| {
            let slot = judge.cx.declarations.boxes[id].slot(name);
            Behavior::doing(
                slot.map_or(Effects::FIELDS | Effects::ALLOCATES, |slot| Effects::field(id, slot)),
            )
        });
        let maps =
            if self.ty(0).may_be(Kind::Map) { Effects::MAPS | Effects::ALLOCATES } else { Effects::NONE };
        instances.or(Behavior::doing(maps | Effects::FAILS))
    }

    fn method(&mut self, kind: Kind, name: Symbol, method: Method) -> Behavior {
        use Kind::{Array, Map};
        use Method::*;
        let (pure, count) = (Behavior::PURE, self.args.len() - 1);
        let (int, text) = (Type::INT, Type::STR);
        let resizes = Effects::ELEMENTS | Effects::LENGTHS | Effects::FAILS;
        match (kind, method) {
            (Kind::Instance, Fini) | (Kind::Function, Call) => Behavior::doing(Effects::ALL),
            (Kind::Instance, _) => self.for_each_box(|judge, id| {
                let callee = judge.cx.declarations.boxes[id].method(name, count);
                callee.map_or(Behavior::doing(Effects::ALL), |callee| judge.call(callee))
            }),
            (_, Is | As) => self.unknown(Effects::NONE),
            (Kind::Null, _) => pure.with(Effects::FAILS),

            (Kind::Str, Length | Size | Len | IsEmpty) => pure.failing_unless(count == 0),
            (Kind::Str, Substring) => pure.failing_unless(self.takes(&[int]) || self.takes(&[int, int])),
            (Kind::Str, CharAt | CharCodeAt) => pure.failing_unless(self.takes(&[int])),
            (Kind::Str, IndexOf | Find | LastIndexOf) if self.takes(&[text, int]) => pure,
            (Kind::Str, IndexOf | Find | LastIndexOf | Contains | StartsWith | EndsWith)
                if self.takes(&[text]) =>
            {
                pure
            }

            (Array, Length | Size | Len | IsEmpty) => {
                Behavior::reading(Effects::LENGTHS).failing_unless(count == 0)
            }
            (Array, Get) => Behavior::reading(Effects::elements(self.function.values[self.dest].ty))
                .failing_unless(self.takes(&[int])),
            (Array, Set | Push) => Behavior::doing(
                Effects::elements(self.ty(count)) | Effects::LENGTHS | Effects::FAILS | Effects::ALLOCATES,
            ),
            (Array, Pop | Remove | Reverse) => Behavior::doing(resizes),
            (Array, Insert | Sort | Clear) => Behavior::doing(resizes | Effects::ALLOCATES),

            (Map, Length | Size | Len | IsEmpty) => {
                Behavior::reading(Effects::MAPS).failing_unless(count == 0)
            }
            (Map, Get | GetField | Has) if count == 1 => {
                Behavior::reading(Effects::MAPS).or(self.key(self.ty(1)))
            }
            (Map, Set | SetField | Delete | Remove | Clear) => {
                let key = if count == 0 { pure } else { self.key(self.ty(1)) };
                Behavior::doing(key.effects | Effects::MAPS | Effects::ALLOCATES | Effects::FAILS)
            }

            (Kind::Int | Kind::Float, ToInteger | ToFloat | Abs) => pure.failing_unless(count == 0),
            (Kind::Host, Sqrt | Sin | Cos | Tan | Exp | Log | Log10 | Abs | Floor | Ceil | Round)
                if self.ty(0) == Type::MATH_BOX =>
            {
                pure.failing_unless(self.takes(&[Type::NUMBER]))
            }
            (Kind::Host, Min | Max | Pow) if self.ty(0) == Type::MATH_BOX => {
                pure.failing_unless(self.takes(&[Type::NUMBER; 2]))
            }
            (Kind::Host, _) if method.reads_text() => self.unknown(Effects::WORLD | Effects::THROWS),
            (Kind::Host, _) => self.unknown(Effects::WORLD),
            _ => self.unknown(Effects::NONE),
        }
    }
}

fn slot_memory(instance: Type, slot: u32) -> Effects {
    let union = |all, id| all | Effects::field(id, slot);
    instance.boxes().map_or(Effects::FIELDS, |boxes| boxes.fold(Effects::NONE, union))
}
