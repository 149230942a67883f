//! The interpreter's loop. An arm that cannot finish its instruction falls out of the `match`, to
//! [`Machine::general`].

use super::{
    fast_paths::{append, arithmetic, cached, map_field, map_get, map_has, set_or_append, stepped},
    frame::{Frame, Waiting},
    instr::{Instr, List, MOST_BUILTIN_OPERANDS, Reg},
    plain_calls::PlainReceivers,
};
use crate::{
    engine::{
        machine::{Departure, Machine},
        profile::Position,
    },
    ir::{
        declarations::FunctionId,
        library::Method,
        op::{BinaryOp, Op, UnaryOp},
    },
    runtime::{
        self, Cell, Closure, Instance, Outcome, Str, Value,
        arithmetic::{equals, pure_unary, truth},
    },
};

impl<'a> Machine<'a> {
    /// Runs until the function of `start` returns. Calls to other bytecode stay inside this loop.
    ///
    /// # Safety
    /// `start` is a new frame whose live registers have been written. Every arm then relies on the same two things:
    /// operands are as [`Frame`] needs them, and an instruction that tests no kind was chosen for a proved one.
    #[inline(always)]
    #[expect(unsafe_op_in_unsafe_fn, reason = "nearly every line is unchecked, for the reasons above")]
    pub unsafe fn interpret<const IS_SAMPLED: bool>(&mut self, start: Frame<'a>) -> Outcome<Value> {
        // A local, since an argument that is passed by address cannot move into registers.
        let mut frame = start;
        let floor = self.vm.waiting.len();
        loop {
            macro_rules! next {
                () => {{
                    frame.advance();
                    continue;
                }};
            }
            macro_rules! give {
                ($dst:expr, $value:expr) => {{
                    let value = $value;
                    frame.set($dst, value);
                    next!()
                }};
            }
            macro_rules! give_some {
                ($dst:expr, $value:expr) => {
                    if let Some(value) = $value {
                        give!($dst, value)
                    }
                };
            }
            macro_rules! give_new {
                ($dst:expr, $value:expr) => {{
                    let value = $value;
                    frame.set($dst, value);
                    self.poll(frame, floor)?;
                    next!()
                }};
            }
            macro_rules! binary {
                ($op:ident, $a:expr, $b:expr) => {
                    arithmetic(BinaryOp::$op, frame.get($a), frame.get($b))
                };
            }
            macro_rules! jump_if {
                ($condition:expr, $to:expr) => {{
                    let condition = $condition;
                    frame.jump_if(condition, $to);
                    continue;
                }};
            }
            macro_rules! enter {
                ($callee:expr, $dst:expr, $args:expr, $count:expr, $depth:expr) => {
                    if let Some(callee) = self.enter(frame, $callee, $dst, $args, $count, $depth) {
                        frame = callee;
                        continue;
                    }
                };
            }
            macro_rules! give_back {
                ($value:expr) => {{
                    let value = $value;
                    let Some(caller) = self.resume_caller(floor) else { return Ok(value) };
                    frame = caller.frame;
                    give!(caller.result, value)
                }};
            }
            macro_rules! finish_natively {
                ($outcome:expr) => {
                    match $outcome {
                        Departure::Stays => {}
                        Departure::Resumes(resumed) => {
                            frame = resumed;
                            continue;
                        }
                        Departure::Ends(Ok(value)) => give_back!(value),
                        Departure::Ends(Err(unwind)) => {
                            let (caller, unwind) = self.leave_frame(unwind, floor)?;
                            frame = self.unwind(caller, unwind, floor)?;
                            continue;
                        }
                    }
                };
            }

            if IS_SAMPLED {
                Position::Bytecode((&raw const *frame.instr()).addr()).publish();
            }
            match *frame.instr() {
                Instr::General {} => {}
                Instr::Move { dst, a } => give!(dst, frame.reg(a)),
                Instr::Load { tag, dst, bits } => give!(dst, Value::from_words(tag.into(), bits)),
                Instr::LoadConstant { dst, a } => give!(dst, frame.get(a)),
                Instr::CheckNotNull { a } => {
                    if !frame.reg(a).is_null() {
                        next!()
                    }
                }

                Instr::AddInt { dst, a, b } => {
                    give!(dst, Value::int(frame.int(a).wrapping_add(frame.int(b))))
                }
                Instr::SubInt { dst, a, b } => {
                    give!(dst, Value::int(frame.int(a).wrapping_sub(frame.int(b))))
                }
                Instr::MulInt { dst, a, b } => {
                    give!(dst, Value::int(frame.int(a).wrapping_mul(frame.int(b))))
                }
                Instr::AddIntK { dst, a, k } => give!(dst, Value::int(frame.int(a).wrapping_add(k.into()))),
                Instr::MulIntK { plus, dst, a, k } => {
                    give!(dst, Value::int(frame.int(a).wrapping_mul(k.into()).wrapping_add(plus.into())))
                }
                Instr::DivIntK { dst, a, k } => give!(dst, Value::int(frame.int(a) / i64::from(k.get()))),
                Instr::RemIntK { dst, a, k } => give!(dst, Value::int(frame.int(a) % i64::from(k.get()))),
                Instr::DivIntPow2 { shift, dst, a } => {
                    let dividend = frame.int(a);
                    let toward_zero = (dividend >> 63) & !(-1_i64).wrapping_shl(shift.into());
                    give!(dst, Value::int((dividend + toward_zero).wrapping_shr(shift.into())))
                }
                Instr::AndIntK { dst, a, k } => give!(dst, Value::int(frame.int(a) & i64::from(k))),
                Instr::AddFloat { dst, a, b } => give!(dst, Value::float(frame.float(a) + frame.float(b))),
                Instr::SubFloat { dst, a, b } => give!(dst, Value::float(frame.float(a) - frame.float(b))),
                Instr::MulFloat { dst, a, b } => give!(dst, Value::float(frame.float(a) * frame.float(b))),
                Instr::AddFloatK { dst, a, k } => {
                    give!(dst, Value::float(frame.float(a) + frame.get_float(k)))
                }
                Instr::MulFloatK { dst, a, k } => {
                    give!(dst, Value::float(frame.float(a) * frame.get_float(k)))
                }
                Instr::SqrtFloat { dst, a } => give!(dst, Value::float(frame.float(a).sqrt())),
                Instr::AddK { dst, a, k } => {
                    give_some!(dst, arithmetic(BinaryOp::Add, frame.reg(a), Value::int(k.into())))
                }
                Instr::Add { dst, a, b } => {
                    give_some!(dst, binary!(Add, a, b));
                    if let Some(joined) = append(self.runtime, frame.get(a), frame.get(b)) {
                        give_new!(dst, joined)
                    }
                }
                Instr::Sub { dst, a, b } => give_some!(dst, binary!(Sub, a, b)),
                Instr::Mul { dst, a, b } => give_some!(dst, binary!(Mul, a, b)),
                Instr::Div { dst, a, b } => give_some!(dst, binary!(Div, a, b)),
                Instr::Rem { dst, a, b } => give_some!(dst, binary!(Rem, a, b)),
                Instr::BitAnd { dst, a, b } => give_some!(dst, binary!(BitAnd, a, b)),
                Instr::BitOr { dst, a, b } => give_some!(dst, binary!(BitOr, a, b)),
                Instr::BitXor { dst, a, b } => give_some!(dst, binary!(BitXor, a, b)),
                Instr::Shl { dst, a, b } => give_some!(dst, binary!(Shl, a, b)),
                Instr::Shr { dst, a, b } => give_some!(dst, binary!(Shr, a, b)),
                Instr::Neg { dst, a } => give_some!(dst, pure_unary(UnaryOp::Neg, frame.get(a))),
                Instr::Append { dst, a, b } => {
                    if let Some(joined) = append(self.runtime, frame.get(a), frame.get(b)) {
                        give_new!(dst, joined)
                    }
                }

                Instr::Eq { expect, dst, a, b } => {
                    give!(dst, Value::bool(equals(frame.get(a), frame.get(b)) == expect))
                }
                Instr::Lt { dst, a, b } => give_some!(dst, binary!(Lt, a, b)),
                Instr::Le { dst, a, b } => give_some!(dst, binary!(Le, a, b)),
                Instr::Not { dst, a } => give!(dst, Value::bool(frame.get(a).bits() == 0)),
                Instr::Truth { dst, a } => give_some!(dst, truth(frame.get(a)).map(Value::bool)),

                Instr::Length { dst, a } => {
                    let receiver = frame.get(a);
                    give_some!(dst, receiver.as_str().map(|text| Value::int(text.length() as i64)));
                    give_some!(dst, receiver.as_array().map(|array| Value::int(array.length() as i64)));
                    give_some!(dst, receiver.as_map().map(|map| Value::int(map.size() as i64)));
                }
                Instr::Get { dst, a, key } => {
                    let (receiver, key) = (frame.reg(a), frame.get(key));
                    if let (Some(array), Some(index)) = (receiver.as_array(), key.as_int()) {
                        give!(dst, array.get(index))
                    }
                    give_some!(dst, map_get(self.runtime, receiver, key));
                }
                Instr::Set { a, key, value } => {
                    let is_constant = key.is_constant();
                    let (receiver, key, value) = (frame.reg(a), frame.get(key), frame.get(value));
                    if let (Some(array), Some(index)) = (receiver.as_array(), key.as_int())
                        && array.overwrite(index, value)
                    {
                        next!()
                    }
                    if set_or_append(self.runtime, receiver, key, is_constant, value) {
                        self.poll(frame, floor)?;
                        next!()
                    }
                }
                Instr::GetAt { dst, a, index } => {
                    give_some!(dst, frame.reg(a).as_array().map(|array| array.get(frame.int(index))))
                }
                Instr::SetAt { a, index, value } => {
                    if let Some(array) = frame.reg(a).as_array()
                        && array.overwrite(frame.int(index), frame.get(value))
                    {
                        next!()
                    }
                    if set_or_append(
                        self.runtime,
                        frame.reg(a),
                        Value::int(frame.int(index)),
                        false,
                        frame.get(value),
                    ) {
                        self.poll(frame, floor)?;
                        next!()
                    }
                }
                Instr::Push { a, value } => {
                    if frame
                        .reg(a)
                        .as_array()
                        .is_some_and(|array| array.push(self.runtime, frame.get(value)).is_ok())
                    {
                        self.poll(frame, floor)?;
                        next!()
                    }
                }
                Instr::Has { dst, a, key } => {
                    give_some!(dst, map_has(self.runtime, frame.reg(a), frame.get(key)))
                }
                Instr::Substring { dst, a, bounds } => {
                    if let Some(text) = frame.get(a).as_str()
                        && let (Some(from), Some(to)) =
                            (frame.listed(bounds, 0).as_int(), frame.listed(bounds, 1).as_int())
                    {
                        give!(dst, self.runtime.substring(text, from, to).value())
                    }
                }
                Instr::CharAt { dst, a, at } => {
                    give!(
                        dst,
                        self.runtime
                            .char_at(Str::new_unchecked(frame.get(a)), frame.get(at).bits() as i64)
                            .value()
                    )
                }
                Instr::CharCode { dst, a, at } => {
                    give!(
                        dst,
                        Value::int(
                            self.runtime
                                .char_code(Str::new_unchecked(frame.get(a)), frame.get(at).bits() as i64)
                        )
                    )
                }
                Instr::Scan { scan, dst, args, set } => {
                    let (from, bound) = (frame.listed(args, 1).as_int(), frame.listed(args, 2).as_int());
                    if let (Some(text), Some(from), Some(bound)) =
                        (frame.listed(args, 0).as_str(), from, bound)
                    {
                        give!(
                            dst,
                            Value::int(self.runtime.scan(scan, text, from, bound, frame.char_set(set)))
                        )
                    }
                }
                Instr::Builtin { method, plain, count, dst, args } => {
                    match self.plain_method(frame.detached(), method, plain, args, count) {
                        None => {}
                        Some(Ok(value)) => give_new!(dst, value),
                        Some(Err(unwind)) => {
                            frame = self.unwind(frame.detached(), unwind, floor)?;
                            continue;
                        }
                    }
                }

                Instr::Allocate { dst, of } => give_new!(dst, self.runtime.allocate_instance(of)),
                Instr::Assemble { count, dst, of, args } => {
                    let fields = (0..count.into()).map(|index| frame.listed(args, index));
                    give_new!(dst, self.runtime.assemble(of, fields))
                }
                Instr::SwitchBox { a, table } => {
                    jump_if!(true, frame.code().switches[table as usize].target(frame.reg(a)))
                }
                Instr::Shared { dst, of } => {
                    give_some!(dst, Some(*self.runtime.shared_instance(of)).filter(|made| !made.is_null()))
                }
                Instr::GetSlot { dst, a, slot } => {
                    give!(dst, Instance::new_unchecked(frame.reg(a)).slot(slot))
                }
                Instr::SetSlot { a, slot, value } => {
                    Instance::new_unchecked(frame.reg(a)).set_slot(slot, frame.get(value));
                    next!()
                }
                Instr::GetField { dst, a, cache } => {
                    let receiver = frame.reg(a);
                    give_some!(
                        dst,
                        cached(frame, receiver, cache)
                            .map(|slot| Instance::new_unchecked(receiver).slot(slot))
                    );
                    give_some!(
                        dst,
                        receiver.as_map().and_then(|map| map_field(self.runtime, frame.detached(), map))
                    );
                }
                Instr::SetField { a, cache, value } => {
                    if let Some(slot) = cached(frame, frame.reg(a), cache) {
                        Instance::new_unchecked(frame.reg(a)).set_slot(slot, frame.get(value));
                        next!()
                    }
                }
                Instr::Capture { dst, a, index } => give!(
                    dst,
                    Closure::new_unchecked(frame.reg(a))
                        .cell(index as usize)
                        .expect("the lambda captured it")
                ),
                Instr::CellGet { dst, a } => give!(dst, Cell::new_unchecked(frame.reg(a)).get()),
                Instr::CellSet { a, value } => {
                    Cell::new_unchecked(frame.reg(a)).set(frame.get(value));
                    next!()
                }

                Instr::Call { count, depth, dst, callee, args } => enter!(callee, dst, args, count, depth),
                Instr::CallMethod { count, depth, dst, cache, args } => {
                    if let Some(callee) = cached(frame, frame.listed(args, 0), cache) {
                        enter!(FunctionId(callee), dst, args, count, depth)
                    }
                }
                Instr::CallValue { count, depth, dst, args } => {
                    if let Some(callee) = frame.listed(args, 0).as_closure().map(Closure::function)
                        && self.module.declarations.functions[callee].parameter_count == u32::from(count)
                    {
                        enter!(callee, dst, args, count, depth)
                    }
                }
                Instr::Return { a } => give_back!(frame.get(a)),
                Instr::Unreachable {} => unreachable!("the instruction before this one never finishes"),
                Instr::CountCall { work } => {
                    let code = frame.code();
                    if code.heat.count_call(work) || self.jit.has_function(code.id) {
                        finish_natively!(self.leave_at_entry(frame.detached()));
                    }
                    next!()
                }
                Instr::CountRound { depth, work, block } => {
                    if frame.code().heat.count_round(work) {
                        finish_natively!(self.leave_at_loop(frame.detached(), block, depth));
                    }
                    next!()
                }
                Instr::Tally { block } => {
                    frame.code().feedback.tally(block);
                    next!()
                }
                Instr::Observe { a, value } => {
                    frame.code().feedback.observe(value, frame.reg(a));
                    next!()
                }
                Instr::ObserveAccess { a, at, value } => {
                    frame.code().feedback.observe_access(value, frame.get(a), frame.get(at));
                    next!()
                }

                Instr::Jump { to } => jump_if!(true, to),
                Instr::JumpLtInt { a, b, to } => jump_if!(frame.int(a) < frame.int(b), to),
                Instr::JumpLeInt { a, b, to } => jump_if!(frame.int(a) <= frame.int(b), to),
                Instr::JumpEqInt { a, b, to } => jump_if!(frame.int(a) == frame.int(b), to),
                Instr::JumpNeInt { a, b, to } => jump_if!(frame.int(a) != frame.int(b), to),
                Instr::JumpLtIntK { a, k, to } => jump_if!(frame.int(a) < i64::from(k), to),
                Instr::JumpGeIntK { a, k, to } => jump_if!(frame.int(a) >= i64::from(k), to),
                Instr::JumpEqIntK { a, k, to } => jump_if!(frame.int(a) == i64::from(k), to),
                Instr::JumpNeIntK { a, k, to } => jump_if!(frame.int(a) != i64::from(k), to),
                Instr::JumpClearInt { expect, a, mask, to } => {
                    jump_if!((frame.int(a) as u32 & mask == 0) == expect, to)
                }
                Instr::StepJumpLtInt { step, a, b, to } => {
                    jump_if!(stepped(frame, a, step) < frame.int(b), to)
                }
                Instr::StepJumpLtIntK { step, a, k, to } => {
                    jump_if!(stepped(frame, a, step) < i64::from(k), to)
                }
                Instr::JumpLtFloat { expect, a, b, to } => {
                    jump_if!((frame.get_float(a) < frame.get_float(b)) == expect, to)
                }
                Instr::JumpLt { expect, a, b, to } => {
                    if let Some(holds) = binary!(Lt, a, b) {
                        jump_if!((holds.bits() != 0) == expect, to)
                    }
                }
                Instr::JumpLe { expect, a, b, to } => {
                    if let Some(holds) = binary!(Le, a, b) {
                        jump_if!((holds.bits() != 0) == expect, to)
                    }
                }
                Instr::JumpEq { expect, a, b, to } => {
                    jump_if!(equals(frame.get(a), frame.get(b)) == expect, to)
                }
                Instr::JumpTruth { expect, a, to } => {
                    if let Some(holds) = frame.reg(a).as_bool().or_else(|| truth(frame.reg(a))) {
                        jump_if!(holds == expect, to)
                    }
                }
                Instr::JumpMeta { expect, a, tag, to } => {
                    jump_if!((frame.reg(a).tag() == u64::from(tag)) == expect, to)
                }
                Instr::JumpBox { expect, a, of, to } => {
                    jump_if!((frame.reg(a).meta() == Value::instance_meta(of)) == expect, to)
                }
                Instr::JumpStr { expect, a, to } => jump_if!(frame.reg(a).is_str() == expect, to),
                Instr::JumpChar { expect, byte, a, to } => {
                    let value = frame.reg(a);
                    jump_if!(
                        (value.meta() == Value::ascii_meta(1)
                            && Str::new_unchecked(value).bytes()[0] == byte)
                            == expect,
                        to
                    )
                }
                Instr::JumpCharAt { expect, byte, a, at, to } => {
                    jump_if!(
                        (self.runtime.char_code(Str::new_unchecked(frame.reg(a)), frame.int(at))
                            == i64::from(byte))
                            == expect,
                        to
                    )
                }
            }
            frame = self.general(frame.detached(), floor)?;
        }
    }

    /// Starts a call, if the callee is compiled and there is room for it.
    ///
    /// # Safety
    /// `frame` is the innermost one, and the other arguments are those of its call instruction.
    #[inline(always)]
    unsafe fn enter(
        &mut self,
        frame: Frame<'a>,
        callee: FunctionId,
        result: Reg,
        args: List,
        count: u8,
        depth: u8,
    ) -> Option<Frame<'a>> {
        let (code, depth_left) = ((*self.vm.codes.get(callee)?)?, self.depth_left);
        // SAFETY: nothing lies above the innermost frame.
        let entered = unsafe { self.new_frame(code, frame.end(), depth.into()) }?;
        for index in 0..count {
            // SAFETY: the call lists an operand for each of the callee's parameters.
            unsafe { entered.set(Reg::new(index.into()), frame.listed(args, index.into())) };
        }
        self.vm.waiting.push(Waiting { frame, result, depth_left });
        Some(entered)
    }

    /// Calls a built-in method, unless it might run user code or collect.
    ///
    /// # Safety
    /// The arguments are those of the frame's instruction.
    #[inline(never)]
    unsafe fn plain_method(
        &mut self,
        frame: Frame<'a>,
        method: Method,
        plain: PlainReceivers,
        args: List,
        count: u8,
    ) -> Option<Outcome<Value>> {
        let mut operands = [Value::NULL; MOST_BUILTIN_OPERANDS];
        // SAFETY: the caller's promise.
        (0..usize::from(count)).for_each(|index| operands[index] = unsafe { frame.listed(args, index) });
        let (&receiver, arguments) = operands[..count.into()].split_first()?;
        let Op::CallMethod(name, _) = frame.origin().op else { return None };
        (plain.include(receiver) && !arguments.iter().any(|argument| argument.is_object()))
            .then(|| runtime::builtin_method(self, method, name, receiver, arguments))
    }
}
