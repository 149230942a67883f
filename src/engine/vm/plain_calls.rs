//! Which calls of built-in methods the interpreter can make without saving its state.

use strum::IntoEnumIterator;

use crate::{
    ir::{
        library::{Effect, Method, Receiver, SystemBox},
        op::Kind,
    },
    runtime::Value,
};

/// The kinds of receiver on which one call runs no user code and does no input or output. It is worked out
/// when the call is compiled. Of the host objects, only a MathBox qualifies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlainReceivers(u16);

const MATH: Receiver = Receiver::System(SystemBox::Math);

impl PlainReceivers {
    pub fn of(method: Method, argument_count: usize) -> PlainReceivers {
        let qualifies = |&kind: &Kind| {
            let row = Receiver::of_kind(kind).unwrap_or(MATH).row(method, argument_count);
            kind != Kind::Instance && row.is_some_and(|row| row.effects.iter().all(|&it| is_plain(it, kind)))
        };
        PlainReceivers(Kind::iter().filter(qualifies).map(|kind| 1 << kind as u16).sum())
    }

    #[inline(always)]
    pub fn include(self, receiver: Value) -> bool {
        let kind = receiver.kind();
        self.0 & (1 << kind as u16) != 0 && (kind != Kind::Host || receiver.receiver() == MATH)
    }
}

fn is_plain(effect: Effect, receiver: Kind) -> bool {
    use Effect::*;
    match effect {
        Fails | Checks | Throws | Allocates | ReadsMap | WritesMap | ReadsDeeply => true,
        ReadsLength | ReadsElement | ReadsElements | WritesElement | WritesElements | MovesElements
        | RemovesElements => true,
        ShowsReceiver => matches!(receiver, Kind::Null | Kind::Bool | Kind::Int | Kind::Float | Kind::Str),
        // Input and output need the exact depth of calls, which only the general path works out.
        ReadsWorld | ChangesWorld | RunsProperty | RunsCode => false,
    }
}
