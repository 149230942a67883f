//! Cranelift, set up for this machine.

use cranelift_codegen::{
    CompiledCode, Context,
    ir::{AbiParam, InstBuilder, MemFlagsData, Signature, types::I64},
    isa::CallConv,
    settings::{self, Configurable},
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::sampled;
use crate::engine::machine::Machine;

/// The words that a helper takes after the machine's address, at most.
pub const HELPER_WORDS: usize = 5;

pub struct Backend {
    module: JITModule,
    context: Context,
    builder_context: FunctionBuilderContext,
    pub addresses: Addresses,
}

#[derive(Clone, Copy)]
pub struct Addresses {
    pub machine: usize,
    /// Makes `Jit::rare_call` with every register preserved, and stores its result in `Jit::result`. It takes no
    /// arguments, since a value that must be in a certain register on a rare path is often spilled on the usual one.
    pub preserving_call: usize,
    pub convention: CallConv,
}

pub fn signature(convention: CallConv, word_count: usize) -> Signature {
    let mut signature = Signature::new(convention);
    signature.params = vec![AbiParam::new(I64); word_count];
    if convention != CallConv::PreserveAll {
        signature.returns = vec![AbiParam::new(I64); 2];
    }
    signature
}

impl Backend {
    pub fn new(machine: &mut Machine) -> Option<Box<Backend>> {
        let mut flags = settings::builder();
        let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
        for (name, value) in [("opt_level", "speed"), ("enable_verifier", verifies), ("unwind_info", "false")]
        {
            flags.set(name, value).expect("Cranelift has this setting");
        }
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        let convention = isa.default_call_conv();
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        let addresses =
            Addresses { machine: (&raw mut *machine).expose_provenance(), preserving_call: 0, convention };
        let (context, builder_context) = (module.make_context(), FunctionBuilderContext::new());
        let mut backend = Box::new(Backend { module, context, builder_context, addresses });
        let rare_call = (&raw mut machine.jit.rare_call).expose_provenance();
        let result = (&raw mut machine.jit.result).expose_provenance();
        backend.addresses.preserving_call = backend.preserving_call(rare_call, result)?;
        Some(backend)
    }

    fn preserving_call(&mut self, rare_call: usize, result: usize) -> Option<usize> {
        let Addresses { machine, convention, .. } = self.addresses;
        self.define(signature(CallConv::PreserveAll, 0), |builder| {
            let entry = builder.create_block();
            builder.switch_to_block(entry);
            let address = builder.ins().iconst(I64, rare_call as i64);
            let load = |index| builder.ins().load(I64, MemFlagsData::trusted(), address, 8 * index as i32);
            let mut words = Vec::from_iter((0..=HELPER_WORDS).map(load));
            let helper = std::mem::replace(&mut words[0], builder.ins().iconst(I64, machine as i64));
            let helper_signature = builder.import_signature(signature(convention, words.len()));
            let call = builder.ins().call_indirect(helper_signature, helper, &words);
            let address = builder.ins().iconst(I64, result as i64);
            for (offset, word) in [0, 8].into_iter().zip(builder.inst_results(call).to_vec()) {
                builder.ins().store(MemFlagsData::trusted(), word, address, offset);
            }
            builder.ins().return_(&[]);
            true
        })
    }

    /// What the latest [`Self::define`] made.
    pub fn latest_code(&self) -> Option<&CompiledCode> {
        self.context.compiled_code()
    }

    /// Compiles what `build` writes, unless it gives false.
    pub fn define(
        &mut self,
        signature: Signature,
        build: impl FnOnce(&mut FunctionBuilder) -> bool,
    ) -> Option<usize> {
        let id = self.module.declare_anonymous_function(&signature).ok()?;
        self.module.clear_context(&mut self.context);
        self.context.func.signature = signature;
        let mut builder = FunctionBuilder::new(&mut self.context.func, &mut self.builder_context);
        if !build(&mut builder) {
            self.builder_context = FunctionBuilderContext::new();
            return None;
        }
        builder.seal_all_blocks();
        builder.finalize(self.module.target_config());
        sampled::optimize_keeping_locations(&mut self.context, self.module.isa());
        let defined = self.module.define_function(id, &mut self.context);
        // Out of memory or of Cranelift's limits, the function stays in bytecode; anything else is our fault.
        debug_assert!(defined.is_ok(), "{defined:?}\n{}", self.context.func);
        defined.ok()?;
        self.module.finalize_definitions().ok()?;
        Some(self.module.get_finalized_function(id).addr())
    }
}
