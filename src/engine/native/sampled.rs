//! Native code's part in a [profile](crate::engine::profile). Cranelift carries each instruction's region through to
//! the machine code, as its source location.

use cranelift_codegen::{
    CompiledCode, Context,
    control::ControlPlane,
    ir::{self, InstBuilder, MemFlagsData, SourceLoc, ValueDef, types::I64},
    isa::TargetIsa,
};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use crate::{
    engine::profile::{POSITION, Position, RegionId, sampler},
    ir::{mir::Function, op::Site},
};

fn region(location: SourceLoc) -> Option<RegionId> {
    (!location.is_default()).then(|| RegionId(location.bits()))
}

/// What is built from now on stands for the code at `site`.
pub fn locate(builder: &mut FunctionBuilder, function: &Function, site: Site) {
    if let Some(region) = sampler().and_then(|sampler| sampler.region_at(function, site)) {
        builder.set_srcloc(SourceLoc::new(region.0));
    }
}

/// Comes before a call, so that time in the runtime goes to the calling code.
pub fn publish_position(builder: &mut FunctionBuilder) {
    if let Some(region) = region(builder.srcloc()) {
        let word = builder.ins().iconst(I64, Position::Region(region).word() as i64);
        let address = builder.ins().iconst(I64, POSITION.as_ptr().expose_provenance() as i64);
        builder.ins().store(MemFlagsData::trusted(), word, address, 0);
    }
}

/// The instructions that Cranelift's optimiser makes have no location, and may be all that is left of an inlined
/// function. So this runs the optimiser early, and gives each the location of what it replaced, or else of its reader.
pub fn optimize_keeping_locations(context: &mut Context, isa: &dyn TargetIsa) {
    if sampler().is_none() {
        return;
    }
    let code = &context.func;
    let before: FxHashMap<_, _> = code.dfg.values().map(|value| (value, location_of(code, value))).collect();
    // Compiling meets the same failure again, and reports it.
    _ = context.optimize(isa, &mut ControlPlane::default());
    let code = &mut context.func;
    // A replaced value has become an alias of the new one, or stands in a union with it. Older values come first.
    for value in Vec::from_iter(code.dfg.values()) {
        locate_value(code, value, before.get(&value).copied().unwrap_or_else(|| location_of(code, value)));
    }
    let readers = Vec::from_iter(code.layout.blocks().flat_map(|block| code.layout.block_insts(block)));
    for reader in readers.into_iter().rev() {
        for operand in Vec::from_iter(code.dfg.inst_values(reader)) {
            locate_value(code, operand, code.srcloc(reader));
        }
    }
}

fn location_of(code: &ir::Function, value: ir::Value) -> SourceLoc {
    match code.dfg.value_def(value) {
        ValueDef::Result(inst, _) => code.srcloc(inst),
        ValueDef::Union(earlier, _) => location_of(code, earlier),
        ValueDef::Param(..) => SourceLoc::default(),
    }
}

/// Leaves alone an instruction that has a location.
fn locate_value(code: &mut ir::Function, value: ir::Value, location: SourceLoc) {
    match code.dfg.value_def(value) {
        _ if location.is_default() => {}
        ValueDef::Result(inst, _) if code.srcloc(inst).is_default() => code.set_srcloc(inst, location),
        ValueDef::Union(earlier, later) => {
            [earlier, later].into_iter().for_each(|it| locate_value(code, it, location))
        }
        _ => {}
    }
}

/// Tells the sampler, if there is one, the region of each part of the code. Code with no location goes with what
/// precedes it.
pub fn describe(function: &Function, address: usize, code: &CompiledCode) {
    let Some(sampler) = sampler() else { return };
    let located = code.buffer.get_srclocs_sorted().iter().filter(|piece| !piece.loc.is_default());
    let pieces = located.map(|piece| (piece.start as usize, region(piece.loc)));
    let prologue = (0, sampler.region_of(function));
    sampler.add_code(
        address..address + code.code_buffer().len(),
        [prologue].into_iter().chain(pieces).collect(),
    );
}
