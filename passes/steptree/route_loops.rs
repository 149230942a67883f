//! Changes nothing: records each loop's skeleton, contract and routing decision in the context.

use crate::{pipeline::Context, rules, steptree::Function};

pub fn run(function: &mut Function, cx: &mut Context) {
    rules::route::function(function, cx);
}
