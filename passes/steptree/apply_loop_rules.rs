//! A loop that a rule matches becomes the rule's rewrite, or `if assumptions { rewrite } else { loop }`.

use crate::{
    ir::steptree::Function,
    middle::{context::Context, rules},
};

pub fn run(function: &mut Function, cx: &mut Context) {
    // A decision is about the loop as it was written, so all are made before an inner loop is rewritten.
    rules::route::function(function, cx);
    rules::apply::function(function, cx);
}
