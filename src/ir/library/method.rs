//! The name in a method call, looked up among the rows before the receiver is known.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{
    Receiver, Row, SystemBox, Takes,
    names::{NAMES, search},
};

/// Stands for the rows that a name has, one at most for each receiver. Names with the same rows, such as `size` and
/// `len`, are the same method. A call keeps its name as well, because a user's box may define each.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Method(u16);

/// The methods that some pass or back end treats specially. No other needs a constant.
impl Method {
    pub const ABS: Method = Method::known("abs");
    pub const AS: Method = Method::known("as");
    pub const CALL: Method = Method::known("call");
    pub const CHAR_AT: Method = Method::known("charAt");
    pub const CHAR_CODE_AT: Method = Method::known("charCodeAt");
    pub const CONTAINS: Method = Method::known("contains");
    pub const ENDS_WITH: Method = Method::known("endsWith");
    pub const FIND: Method = Method::known("find");
    pub const FINI: Method = Method::known("fini");
    pub const GET: Method = Method::known("get");
    pub const GET_FIELD: Method = Method::known("getField");
    pub const HAS: Method = Method::known("has");
    pub const INDEX_OF: Method = Method::known("indexOf");
    pub const IS: Method = Method::known("is");
    pub const IS_EMPTY: Method = Method::known("isEmpty");
    pub const LENGTH: Method = Method::known("length");
    pub const OPEN: Method = Method::known("open");
    pub const POP: Method = Method::known("pop");
    pub const PUSH: Method = Method::known("push");
    pub const RUN: Method = Method::known("run");
    pub const SET: Method = Method::known("set");
    pub const SET_FIELD: Method = Method::known("setField");
    pub const SQRT: Method = Method::known("sqrt");
    pub const STARTS_WITH: Method = Method::known("startsWith");
    pub const SUBSTRING: Method = Method::known("substring");
    pub const TO_FLOAT: Method = Method::known("toFloat");
    pub const TO_INTEGER: Method = Method::known("toInteger");
    pub const TO_STRING: Method = Method::known("toString");
    pub const TRIM: Method = Method::known("trim");
    pub const WEAK_TO_STRONG: Method = Method::known("weak_to_strong");
}

impl Method {
    /// Only a user's box can have a method of this name.
    pub const USER_DEFINED: Method = Method(0);

    pub const fn named(name: &str) -> Method {
        match search(&NAMES, name) {
            Ok(index) => Method(NAMES[index].first_alike),
            Err(_) => Method::USER_DEFINED,
        }
    }

    const fn known(name: &str) -> Method {
        let method = Method::named(name);
        assert!(method.0 != Method::USER_DEFINED.0, "no row has this name");
        method
    }

    /// The index of its row in the receiver's own table.
    #[inline]
    pub(super) fn index_in(self, receiver: Receiver) -> Option<usize> {
        NAMES[usize::from(self.0)].rows[receiver.index()].checked_sub(1).map(usize::from)
    }

    /// Whether no value has it, other than a system box's object or a user's instance.
    pub fn is_for_boxes_only(self) -> bool {
        self.rows().all(|(receiver, _)| matches!(receiver, Receiver::System(_)))
    }

    /// Whether some row has code that gains from knowing the kinds of its arguments. A function's `call` has none, and of
    /// the system boxes only a MathBox has.
    pub fn looks_at_argument_kinds(self) -> bool {
        self.rows().any(|(receiver, row)| match receiver {
            Receiver::System(system) => system == SystemBox::Math,
            _ => receiver != Receiver::Function && !row.takes().any(Takes::is_callback),
        })
    }

    /// All its rows, each with the receiver whose table has it.
    pub fn rows(self) -> impl Iterator<Item = (Receiver, &'static Row)> {
        Receiver::ALL.iter().filter_map(move |&receiver| Some((receiver, receiver.own_row(self)?)))
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.rows().next().map_or("user_defined", |(_, row)| row.names[0]))
    }
}
