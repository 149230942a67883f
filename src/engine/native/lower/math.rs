//! The methods of numbers and of a MathBox.

use cranelift_codegen::ir::{InstBuilder, condcodes::FloatCC, types::I64};

use super::{Lowering, values::Val};
use crate::{
    engine::native::helpers::helper,
    ir::{
        library::{Method, methods::MathMethod},
        op::{Kind, Literal},
        types::Type,
    },
};

impl Lowering<'_, '_, '_> {
    pub(super) fn number_method(&mut self, method: Method, number: Val) {
        self.case([(number, Kind::Int)], |this, [x]| match method {
            Method::ABS => Val::int(this.b.ins().iabs(x.bits)),
            Method::TO_FLOAT => Val::float(this.as_float(x)),
            _ => x,
        });
        self.case([(number, Kind::Float)], |this, [x]| match method {
            Method::ABS => Val::float(this.b.ins().fabs(x.bits)),
            Method::TO_INTEGER => Val::int(this.b.ins().fcvt_to_sint_sat(I64, x.bits)),
            _ => x,
        });
    }

    pub(super) fn math(&mut self, method: MathMethod, args: &[Val]) {
        let are_numbers = args.iter().all(|arg| Type::NUMBER.covers(arg.ty));
        match (method, args) {
            (MathMethod::Abs, &[number]) => self.number_method(Method::ABS, number),
            (MathMethod::Min | MathMethod::Max, &[a, b]) => {
                let is_min = method == MathMethod::Min;
                self.case([(a, Kind::Int), (b, Kind::Int)], |this, [a, b]| {
                    let ins = this.b.ins();
                    Val::int(if is_min { ins.smin(a.bits, b.bits) } else { ins.smax(a.bits, b.bits) })
                });
                if are_numbers {
                    self.always(|this| {
                        let [first, second] = [a, b].map(|number| this.number_as_float(number));
                        let relation = if is_min { FloatCC::LessThan } else { FloatCC::GreaterThan };
                        let takes_second = this.b.ins().fcmp(relation, second, first);
                        this.case_if(takes_second, |_| b);
                        a
                    });
                }
            }
            (MathMethod::Sqrt, &[number]) => {
                for kind in [Kind::Float, Kind::Int] {
                    self.case([(number, kind)], |this, [x]| {
                        let x = this.as_float(x);
                        Val::float(this.b.ins().sqrt(x))
                    });
                }
            }
            (MathMethod::Floor | MathMethod::Ceil, &[number]) => {
                self.case([(number, Kind::Float)], |this, [x]| {
                    let ins = this.b.ins();
                    let whole =
                        if method == MathMethod::Floor { ins.floor(x.bits) } else { ins.ceil(x.bits) };
                    Val::int(this.b.ins().fcvt_to_sint_sat(I64, whole))
                });
                self.case([(number, Kind::Int)], |_, [whole]| whole);
            }
            _ => self.always(|this| {
                let (method, null) = (this.machine.jit.pin(method), this.literal(Literal::Null));
                let mut words = vec![this.address(method)];
                (0..2).for_each(|index| words.extend(this.words(*args.get(index).unwrap_or(&null))));
                this.try_helper(helper!(math), &words)
            }),
        }
        if are_numbers {
            self.otherwise_fails();
        }
    }
}
