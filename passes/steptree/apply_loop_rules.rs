//! A loop that a rule matches becomes the rule's rewrite, or `if assumptions { rewrite } else { loop }`.

use crate::{pipeline::Context, rules, steptree::Function};

pub fn run(function: &mut Function, cx: &mut Context) {
    rules::apply::function(function, cx);
}
