//! Which fast cases each operation has. Whatever is not here takes the general path.

use cranelift_codegen::ir::{InstBuilder, condcodes::IntCC};

use super::{Lowering, maps::Lookup, values::Val};
use crate::{
    engine::native::dispatch::Access,
    engine::native::helpers::helper,
    ir::{
        library::{Builtin, Method, Receiver, SystemBox, methods::MathMethod},
        op::{Inst, Kind, Literal, Op},
        types::Type,
    },
    runtime::Value,
};

impl Lowering<'_, '_, '_> {
    pub(super) fn fast_cases(&mut self, inst: &Inst, args: &[Val]) {
        let ty = self.result_type();
        match (inst.op, args) {
            (Op::Unary(op), &[operand]) => self.unary(op, operand),
            (Op::Binary(op), &[left, right]) => self.binary(inst, op, left, right),
            (Op::Truth, &[operand]) => self.truth(operand),
            (Op::HasKind(kind), &[operand]) => self.always(|this| {
                let holds = this.has_kind(operand, kind);
                this.bool(holds)
            }),
            (Op::HasBox(of), &[operand]) => self.always(|this| {
                let holds = this.has_meta(operand, Value::instance_meta(of));
                this.bool(holds)
            }),
            (Op::HasFunction(lambda), &[operand]) => self.has_function(operand, lambda),
            (Op::IsAlive, &[instance]) => self.always(|this| {
                let holds = this.is_alive(instance);
                this.bool(holds)
            }),
            (Op::Hot(hot), _) => self.hot_operation(hot, args),
            (Op::Narrow, &[operand]) => self.always(|_| operand),
            (Op::NotNull(..), &[operand]) => self.always(|this| {
                let meta = this.meta(operand);
                let is_present = this.b.ins().icmp_imm_s(IntCC::NotEqual, meta, Value::NULL.meta() as i64);
                this.otherwise_fails();
                this.require(is_present);
                operand
            }),
            (Op::KeepAlive, _) => self.always(|this| this.literal(Literal::Null)),
            (Op::HasThrown, _) => self.has_thrown(),

            (Op::NewArray, _) => self.new_array(args),
            (Op::NewMap, _) => self.new_map(args),
            (Op::Allocate(of) | Op::Assemble(of), _) => self.new_instance(of, args),
            (Op::Closure(lambda), _) => self.new_closure(lambda, args),
            (Op::NewCell, &[value]) => self.new_cell(value),
            (Op::Shared(of), _) => self.shared_instance(of),
            (Op::GetSlot(slot) | Op::Capture(slot), &[object]) => {
                self.always(|this| this.load_slot(ty, object.bits, slot))
            }
            (Op::SetSlot(slot), &[object, value]) => {
                self.always(|this| this.store_slot(value, object.bits, slot))
            }
            (Op::CellGet, &[cell]) => self.always(|this| this.load_cell(ty, cell.bits)),
            (Op::CellSet, &[cell, value]) => self.always(|this| this.store_cell(value, cell.bits)),
            (Op::GetField(name), &[receiver]) => {
                self.field_cases(receiver, Access::Read(name), |this, object, slot| {
                    this.load_slot(ty, object, slot)
                });
                let key = self.literal(Literal::Str(name));
                self.map_lookup(receiver, key, Lookup::Field);
            }
            (Op::SetField(name), &[receiver, value]) => {
                self.field_cases(receiver, Access::Write(name), |this, object, slot| {
                    this.store_slot(value, object, slot)
                });
                let key = self.literal(Literal::Str(name));
                self.map_set(receiver, key, value);
            }

            // Code from a quick start may keep a call that was later proved never to run.
            (Op::Call(callee), _) if self.machine.module.functions[callee].is_none() => {}
            (Op::Call(callee), _) => self.always(|this| this.call_function(inst, callee, args)),
            (Op::CallValue, _) => self.function_value_case(inst, args),
            (Op::CallMethod(name, method), _) => {
                self.builtin_method(inst, method, args);
                // The runtime wraps the user's `fini`.
                if method != Method::FINI {
                    self.method_case(inst, name, args);
                }
            }
            (Op::Builtin(Builtin::Abs), _) => self.math(MathMethod::Abs, args),
            (Op::Builtin(Builtin::Min), _) => self.math(MathMethod::Min, args),
            (Op::Builtin(Builtin::Max), _) => self.math(MathMethod::Max, args),
            (Op::Builtin(Builtin::Text), &[value]) => self.text_form(value),
            (Op::Builtin(Builtin::ReadDigits), &[total, digits]) => self.read_digits(total, digits),
            (Op::GetElement, &[array, index]) => self.always(|this| this.element(array, index.bits, |_| {})),
            (Op::CharAt, &[text, index]) => self.char_at(text, index),
            (Op::CharCode, &[text, index]) => self.char_code(text, index),
            (Op::Scan(scan), &[text, from, bound, set]) => self.scan(scan, [text, from, bound], set),
            _ => {}
        }
    }

    fn builtin_method(&mut self, inst: &Inst, method: Method, args: &[Val]) {
        match (method, args) {
            (_, [receiver, rest @ ..]) if receiver.ty == Type::MATH_BOX => {
                let row = Receiver::System(SystemBox::Math).find(method, rest.len());
                if let Some((Receiver::System(_), row)) = row {
                    self.math(MathMethod::ALL[row], rest)
                }
            }
            (Method::ABS | Method::TO_INTEGER | Method::TO_FLOAT, &[number]) => {
                self.number_method(method, number)
            }
            (Method::LENGTH, &[receiver]) => self.length(receiver),
            (Method::GET, &[receiver, key]) => {
                self.array_get(receiver, key);
                self.map_lookup(receiver, key, Lookup::Get);
                if receiver.ty.is_within(&[Kind::Array, Kind::Null]) {
                    self.otherwise_fails();
                }
            }
            (Method::SET, &[receiver, key, value]) => {
                self.array_set(receiver, key, value);
                self.map_set(receiver, key, value);
            }
            (Method::HAS, &[receiver, key]) => self.map_lookup(receiver, key, Lookup::Has),
            (Method::PUSH, &[receiver, value]) => self.push(receiver, value),
            (Method::IS, &[value, name]) if let Some(name) = name.as_constant_text() => {
                self.type_test(value, name)
            }
            (Method::IS_EMPTY, &[receiver]) => self.is_empty(receiver),
            (Method::TO_STRING, &[value]) => self.text_form(value),
            (Method::STARTS_WITH | Method::ENDS_WITH | Method::CONTAINS, &[text, part]) => {
                self.text_test(method, text, part)
            }
            (Method::POP, &[receiver]) => self.pop(receiver),
            (Method::SUBSTRING, &[text, from, to]) => self.substring(text, from, to),
            (Method::SUBSTRING, &[text, from]) => {
                let to = self.literal(Literal::Int(i64::MAX));
                self.substring(text, from, to)
            }
            (Method::CHAR_AT, &[text, index]) => self.char_at(text, index),
            (Method::CHAR_CODE_AT, &[text, index]) => self.char_code(text, index),
            (Method::INDEX_OF | Method::FIND, &[text, needle]) => {
                let from = self.literal(Literal::Int(0));
                self.index_of(text, needle, from);
            }
            (Method::INDEX_OF | Method::FIND, &[text, needle, from]) => self.index_of(text, needle, from),
            (Method::CALL, [function, ..]) if function.ty.may_be(Kind::Function) => {
                self.function_value_case(inst, args)
            }
            _ => {}
        }
    }

    fn length(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Str)], |this, [text]| Val::int(this.string_length(text)));
        self.case([(receiver, Kind::Array)], |this, [array]| Val::int(this.array_length(array)));
        self.case([(receiver, Kind::Map)], |this, [map]| {
            this.call_helper(helper!(map_size), &[map.bits], Type::INT)
        });
        if !receiver.ty.may_be(Kind::Instance) {
            self.otherwise_fails();
        }
    }

    fn is_empty(&mut self, receiver: Val) {
        self.case([(receiver, Kind::Array)], |this, [array]| {
            let length = this.array_length(array);
            this.negated(Val::int(length))
        });
        self.case([(receiver, Kind::Str)], |this, [text]| this.equals_text(text, ""));
    }
}
