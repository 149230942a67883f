//! Unit tests that need more than one layer.

mod damaged_source;
mod layers;
mod mir_text;
mod proved_claims;
mod rule_reach;
mod rules;
mod runtime_messages;
