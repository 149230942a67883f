//! A function, method or box that takes the place of an earlier one.

use rustc_hash::FxHashMap;

use crate::{
    base::{
        diagnostic::Diagnostic,
        limits::MAX_ERRORS,
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    ir::declarations::{BoxId, Declarations, FunctionKind, Signature},
};

/// What two declarations in one file share if the later replaces the earlier.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    noun: &'static str,
    name: Symbol,
    /// Tells the methods of a replaced box from those of its successor.
    owner: Option<BoxId>,
    parameter_count: u32,
}

pub fn find(declarations: &Declarations, sources: &SourceMap) -> Vec<Diagnostic> {
    let boxes = (declarations.boxes.iter())
        .map(|it| (Identity { noun: "box", name: it.name, owner: None, parameter_count: 0 }, it.span));
    let functions =
        declarations.functions.iter().filter_map(|it| Some((identity(it, declarations)?, it.span)));
    let mut latest = FxHashMap::<(Identity, Span), Span>::default();
    let warnings = boxes.chain(functions).filter_map(|(identity, span)| {
        let file = sources.locate(span)?.file.span;
        let earlier = sources.locate(latest.insert((identity, file), span)?)?;
        let Identity { noun, name, .. } = identity;
        let message = format!("this replaces the {noun} `{name}` that is declared on line {}", earlier.line);
        Some(Diagnostic::warning(span, message).with_help("only the last one is used; remove or rename one"))
    });
    warnings.take(MAX_ERRORS).collect()
}

fn identity(function: &Signature, declarations: &Declarations) -> Option<Identity> {
    let Signature { name, parameter_count, .. } = *function;
    let (noun, owner) = match function.kind {
        _ if function.is_glue => return None,
        FunctionKind::Lambda => return None,
        FunctionKind::Function => ("function", None),
        FunctionKind::Method(owner) => {
            // A property may share its name with a method, and both stay.
            let member = Symbol::new(name.as_str().rsplit('.').next()?);
            let declared = &declarations.boxes[owner];
            match (declared.properties.contains_key(&member), declared.method(member, 0)) {
                (true, Some(_)) if parameter_count == 1 => return None,
                (true, None) if parameter_count == 1 => ("property", Some(owner)),
                _ => ("method", Some(owner)),
            }
        }
    };
    Some(Identity { noun, name, owner, parameter_count })
}
