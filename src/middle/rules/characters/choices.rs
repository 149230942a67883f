//! Follows a character into a helper, whose result is often a choice between two literals such as 1 and 0.

use super::{Chars, Known, Path, Reader, Split};
use crate::{
    ir::{
        op::Literal,
        steptree::{Expr, Node},
    },
    middle::rules::helpers::Helper,
};

impl Split {
    /// Splits by a test of the literal that this split chooses.
    pub(super) fn then(
        self,
        literals: [Literal; 2],
        test: impl Fn(Literal) -> Option<Split>,
    ) -> Option<Split> {
        let (first, second) = (test(literals[0])?, test(literals[1])?);
        Some(Split {
            yes: self.yes & first.yes | self.no & second.yes,
            no: self.yes & first.no | self.no & second.no,
        })
    }
}

impl Reader<'_> {
    pub(super) fn call(&mut self, helper: &Helper, call: &Expr, chars: Chars, path: &Path) -> Known {
        let mut locals: Vec<_> =
            helper.parameters.iter().map(|&parameter| (parameter, Known::Unknown)).collect();
        locals.extend(helper.arguments(call).map(|(parameter, it)| (parameter, self.value(it, chars, path))));
        // The helper has variables of its own, so nothing in it is the caller's character expression.
        let start = Path { locals, has_moved: true, ..Reader::start() };
        *self.work += Node::Expr(call).size();
        let (types, _) = self.types.inside(helper, call);
        let mut inside = Reader::new(self.character, &types, self.survey, self.work);
        let result = inside.value(&helper.value, chars, &start);
        self.special = self.special | inside.special;
        result
    }

    pub(super) fn choice(&mut self, [test, first, second]: &[Expr; 3], chars: Chars, path: &Path) -> Known {
        let Split { yes, no } = self.split(test, chars, path);
        let (mut cases, mut is_known) = (Vec::<(Literal, Chars)>::new(), true);
        for (arm, chars) in [(first, yes), (second, no)].into_iter().filter(|arm| arm.1 != Chars::NONE) {
            let (split, literals) = match self.value(arm, chars, path) {
                Known::Literal(only) => (Split::constant(true), [only, only]),
                Known::Test(split) => (split, [true, false].map(Literal::Bool)),
                Known::Choice(split, yes, no) => (split, [yes, no]),
                _ => {
                    is_known = false;
                    continue;
                }
            };
            for (literal, chars) in literals.into_iter().zip([split.yes & chars, split.no & chars]) {
                match cases.iter_mut().find(|(earlier, _)| *earlier == literal) {
                    Some((_, earlier)) => *earlier = *earlier | chars,
                    None => cases.extend((chars != Chars::NONE).then_some((literal, chars))),
                }
            }
        }
        match cases[..] {
            [(only, _)] if is_known => Known::Literal(only),
            [(first, yes), (second, no)] if is_known => Known::Choice(Split { yes, no }, first, second),
            _ => Known::Unknown,
        }
    }
}
