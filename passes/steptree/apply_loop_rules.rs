//! A loop that a rule matches becomes the rule's rewrite, or `if assumptions { rewrite } else { loop }`.

use crate::{ir::steptree::Function, middle::context::Context};

pub fn run(function: &mut Function, cx: &mut Context) {
    // A pattern describes the loop as it was written, so every loop is named before any is rewritten.
    cx.warnings.extend(cx.rules.route(function, &cx.declarations));
    cx.rules.rewrite(function, &cx.declarations, cx.facts);
}
