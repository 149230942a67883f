//! Which built-in methods each type has, and how many arguments they take.
//!
//! Calls do not consult it: it serves probes such as `x.push != null`, error messages and warnings.

use std::ops::RangeInclusive;

use strum::IntoEnumIterator;

use crate::{
    ir::op::{Kind, Method, SystemBox},
    runtime::{Value, object::HostKind},
};

pub type Arity = RangeInclusive<usize>;

/// The values that share a set of built-in methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Receiver {
    Null,
    Number,
    String,
    Array,
    Map,
    Instance,
    Function,
    Weak,
    System(SystemBox),
    /// Has only the methods of every value.
    Other,
}

impl Receiver {
    #[inline]
    pub fn of(value: Value) -> Receiver {
        match value.kind() {
            Kind::Null => Receiver::Null,
            Kind::Int | Kind::Float => Receiver::Number,
            Kind::Str => Receiver::String,
            Kind::Array => Receiver::Array,
            Kind::Map => Receiver::Map,
            Kind::Instance => Receiver::Instance,
            Kind::Function => Receiver::Function,
            Kind::Bool | Kind::Cell | Kind::Host => match value.as_host().map(|host| host.kind()) {
                Some(HostKind::System(system)) => Receiver::System(system),
                Some(HostKind::Weak) => Receiver::Weak,
                _ => Receiver::Other,
            },
        }
    }

    pub fn arity(self, method: Method) -> Option<Arity> {
        use Method::*;
        match (self, method) {
            (Receiver::System(SystemBox::HostBridge), _) => None,
            (_, Is | As) => Some(1..=1),
            (Receiver::Null, _) => None,
            (_, ToString | Str | TypeName | TypeNameCamel) => Some(0..=0),
            (_, Equals) => Some(1..=1),
            _ => self.own_arity(method),
        }
    }

    /// Leaves out the methods of every value.
    pub fn own_arity(self, method: Method) -> Option<Arity> {
        use Method::*;
        Some(match (self, method) {
            (Receiver::String | Receiver::Array | Receiver::Map, Length | Size | Len | IsEmpty) => 0..=0,
            (Receiver::Array | Receiver::Map, Clear) => 0..=0,
            (Receiver::Array | Receiver::Map, Get | Remove) => 1..=1,
            (Receiver::Array | Receiver::Map, Set) => 2..=2,
            (Receiver::Map | Receiver::Instance, GetField) => 1..=1,
            (Receiver::Map | Receiver::Instance, SetField) => 2..=2,
            (Receiver::Instance, Fini) | (Receiver::Weak, WeakToStrong) => 0..=0,
            (Receiver::Number, ToInteger | ToFloat | Abs) => 0..=0,
            (Receiver::Function, Call) => 0..=usize::MAX,
            (Receiver::String, Trim | ToInteger | ToUpperCase | ToUpper | Upper) => 0..=0,
            (Receiver::String, ToLowerCase | ToLower | Lower) => 0..=0,
            (Receiver::String, Contains | StartsWith | EndsWith | Concat | Split | CharAt | CharCodeAt) => {
                1..=1
            }
            (Receiver::String, Substring | IndexOf | Find | LastIndexOf) | (Receiver::Array, Slice) => 1..=2,
            (Receiver::String, Replace) | (Receiver::Array, Insert) => 2..=2,
            (Receiver::Array, Pop | Reverse | Sort) | (Receiver::Map, Keys | Values) => 0..=0,
            (Receiver::Array, Push | IndexOf | Contains | Join) | (Receiver::Map, Has | Delete) => 1..=1,
            (Receiver::System(system), _) => return system_arity(system, method),
            _ => return None,
        })
    }

    pub fn method_names(self) -> impl Iterator<Item = &'static str> {
        Method::iter().filter(move |&method| self.arity(method).is_some()).map(Into::into)
    }

    pub fn all() -> impl Iterator<Item = Receiver> {
        use Receiver::*;
        let others = [Null, Number, String, Array, Map, Instance, Function, Weak, Other];
        others.into_iter().chain(SystemBox::iter().map(System))
    }
}

fn system_arity(system: SystemBox, method: Method) -> Option<Arity> {
    use Method::*;
    use SystemBox::*;
    Some(match (system, method) {
        (Console, ReadLine | Clear) | (File, Read | ReadAll | ReadBytes | Close) => 0..=0,
        (Math, GetPi | GetE) | (Time, Now) | (Env, NowMs) => 0..=0,
        (File, Exists) => 0..=1,
        (Console, Log | Println | Print | Info | Debug | Warn | Error) | (File, Write) => 1..=1,
        (Math, Abs | Floor | Ceil | Round | Sqrt | Sin | Cos | Tan | Exp | Log | Log10) => 1..=1,
        (Path, Dirname | Basename | Extname | IsAbs | Normalize) | (Env, Get | Error) => 1..=1,
        (File, Open) => 1..=2,
        (Math, Min | Max | Pow) | (Path, Join) | (Env, Set) => 2..=2,
        (MirLog, Log | Mark) => 0..=usize::MAX,
        _ => return None,
    })
}
