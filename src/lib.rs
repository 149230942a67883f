//! A compiler and runtime for the Hakorune language. `docs/architecture.md` is the code map.
#![deny(unsafe_code)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("hakorune needs a 64-bit target: its values and its heap assume that an address is 8 bytes");

mod analysis;
mod cli;
mod declarations;
mod diagnostic;
mod driver;
mod eval;
mod index;
mod joinir;
mod limits;
mod listing;
mod load;
mod loops;
mod mir;
mod modules;
#[allow(unsafe_code)]
mod native;
mod op;
#[path = "../passes/mod.rs"]
mod passes;
mod pipeline;
mod resolve;
mod rules;
#[allow(unsafe_code)]
mod runtime;
mod source;
mod standalone;
mod steptree;
mod symbol;
mod syntax;
mod terminal;
mod views;
#[allow(unsafe_code)]
mod vm;
mod warnings;

/// Runs the `hakorune` command line on this process's arguments.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
