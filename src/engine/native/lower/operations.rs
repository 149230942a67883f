//! Which fast cases each operation has. Whatever is not here takes the general path.

use cranelift_codegen::ir::{InstBuilder, condcodes::IntCC};

use super::{Lowering, values::Val};
use crate::{
    ir::{
        library::{Builtin, Method},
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
            (Op::Allocate(of), _) => self.new_instance(of),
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
                self.field_cases(receiver, name, |this, object, slot| this.load_slot(ty, object.bits, slot));
                self.map_field(receiver, name, None);
            }
            (Op::SetField(name), &[receiver, value]) => {
                self.field_cases(receiver, name, |this, object, slot| {
                    this.store_slot(value, object.bits, slot)
                });
                self.map_field(receiver, name, Some(value));
            }

            (Op::Call(callee), _) => self.always(|this| this.call_function(inst, callee, args)),
            (Op::CallValue, _) => self.function_value_case(inst, args),
            (Op::CallMethod(name, method), _) => {
                self.builtin_method(inst, method, args);
                // The runtime wraps the user's `fini`.
                if method != Method::FINI {
                    self.method_cases(inst, name, args);
                }
            }
            (Op::Builtin(Builtin::Abs), _) => self.math(Method::ABS, args),
            (Op::Builtin(Builtin::Min), _) => self.math(Method::MIN, args),
            (Op::Builtin(Builtin::Max), _) => self.math(Method::MAX, args),
            (Op::Builtin(Builtin::Text), &[value]) => self.text_form(value),
            (Op::Builtin(Builtin::ReadDigits), &[total, digits]) => self.read_digits(total, digits),
            (Op::GetElement, &[array, index]) => self.always(|this| this.load_element(ty, array, index.bits)),
            (Op::CharAt, &[text, index]) => self.char_at(text, index),
            (Op::CharCode, &[text, index]) => self.char_code(text, index),
            (Op::Scan(scan), &[text, from, bound, set]) => self.scan(scan, [text, from, bound], set),
            _ => {}
        }
    }

    fn builtin_method(&mut self, inst: &Inst, method: Method, args: &[Val]) {
        match (method, args) {
            (_, [receiver, rest @ ..]) if receiver.ty == Type::MATH_BOX => self.math(method, rest),
            (Method::ABS | Method::TO_INTEGER | Method::TO_FLOAT, &[number]) => {
                self.number_method(method, number)
            }
            (Method::LENGTH, &[receiver]) => self.length(receiver),
            (Method::GET, &[receiver, key]) => self.get(receiver, key),
            (Method::SET, &[receiver, key, value]) => self.set(receiver, key, value),
            (Method::HAS, &[receiver, key]) => self.has(receiver, key),
            (Method::PUSH, &[receiver, value]) => self.push(receiver, value),
            (Method::IS_EMPTY, &[receiver]) => self.is_empty(receiver),
            (Method::TO_STRING, &[value]) => self.text_form(value),
            (Method::STARTS_WITH | Method::ENDS_WITH | Method::CONTAINS, &[text, part]) => {
                self.text_test(method, text, part)
            }
            (Method::POP, &[receiver]) => self.pop(receiver),
            (Method::SUBSTRING, &[text, from, to]) => self.substring(text, from, to),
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
}
