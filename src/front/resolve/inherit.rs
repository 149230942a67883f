//! Gives each box its lookup order and all that it inherits.

use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{
    Output,
    declare::{Member, Outline},
};
use crate::{
    base::{diagnostic::Diagnostic, limits::MAX_LOOKUP_ORDER, source::Span, symbol::Symbol},
    ir::declarations::{BoxId, Declarations, Field},
};

/// Fills in the lookup orders, methods, properties and initialisers.
pub fn link_boxes(outline: &Outline, output: &mut Output) {
    let mut is_failed = false;
    let lost_parents: IndexVec<BoxId, _> =
        outline.boxes.indices().map(|id| outline.lost_parent(id)).collect();
    for (id, linked) in output.program.declarations.boxes.iter_mut_enumerated() {
        let mut order = IndexSet::from_iter([id]);
        // A cycle or an overlong chain affects many boxes, so only the first error is reported.
        if !is_failed && let Err(error) = add_ancestors(outline, id, &mut order) {
            output.errors.push(error);
            is_failed = true;
        }
        linked.lookup_order = order.into_iter().collect();
        linked.lost_parent = linked.lookup_order.iter().find_map(|&ancestor| lost_parents[ancestor]);
        let mut hidden = FxHashSet::default();
        for ancestor in linked.lookup_order.iter().map(|&ancestor| &outline.boxes[ancestor]) {
            for (&identity, &method) in &ancestor.methods {
                linked.methods.entry(identity).or_insert(method);
            }
            for (&name, &member) in &ancestor.members {
                if let (true, Member::Property(getter)) = (hidden.insert(name), member) {
                    linked.properties.insert(name, getter);
                }
            }
            linked.initializers.extend(ancestor.initializer);
        }
        linked.initializers.reverse();
    }
}

fn add_ancestors(
    outline: &Outline,
    of: BoxId,
    order: &mut IndexSet<BoxId, FxBuildHasher>,
) -> Result<(), Diagnostic> {
    let child = &outline.boxes[of];
    for &written in &child.parents {
        let Some(parent) = outline.box_of_type(child.file, written) else { continue };
        if parent == order[0] {
            let message = format!("`{}` inherits from itself: its parents form a cycle", written.text());
            return Err(Diagnostic::error(written.span(), message));
        }
        if order.insert(parent) {
            if order.len() > MAX_LOOKUP_ORDER {
                let message = format!("a box inherits from too many boxes: the limit is {MAX_LOOKUP_ORDER}");
                return Err(Diagnostic::error(written.span(), message));
            }
            add_ancestors(outline, parent, order)?;
        }
    }
    Ok(())
}

/// Gives a slot to each declared field, and to each that a method `assigned` as `me.x`.
pub fn lay_out_fields(
    outline: &Outline,
    assigned: &FxHashMap<BoxId, Vec<(Symbol, Span)>>,
    declarations: &mut Declarations,
) {
    // The variants come last, and have their fields already.
    for linked in declarations.boxes.iter_mut().take(outline.boxes.len()) {
        let methods: FxHashSet<Symbol> = linked.methods.keys().map(|&(name, _)| name).collect();
        // Each field with its rank. It moves to the place of its latest declaration, which orders the `fini` cascade.
        let (mut fields, mut ranks) = (FxHashMap::default(), 0..);
        for ancestor in linked.lookup_order.iter().rev() {
            for (&name, &member) in &outline.boxes[*ancestor].members {
                if let (Member::Field(field), false) = (member, linked.properties.contains_key(&name)) {
                    fields.insert(name, (ranks.next(), field));
                }
            }
            for &(name, span) in assigned.get(ancestor).into_iter().flatten() {
                if !methods.contains(&name) && !linked.properties.contains_key(&name) {
                    fields
                        .entry(name)
                        .or_insert((ranks.next(), Field { span, is_weak: false, is_declared: false }));
                }
            }
        }
        let mut fields = Vec::from_iter(fields);
        fields.sort_unstable_by_key(|&(_, (rank, _))| rank);
        linked.fields.extend(fields.into_iter().map(|(name, (_, field))| (name, field)));
    }
}
