//! A compiler and runtime for the Hakorune language. `docs/architecture.md` is the code map.
#![deny(unsafe_code)]

#[cfg(not(target_pointer_width = "64"))]
compile_error!("hakorune needs a 64-bit target: its values and its heap assume that an address is 8 bytes");

// The layers, lowest first. Each imports only from those before it; `tests::layers` holds them to that.

mod base;

mod ir;

#[allow(unsafe_code)]
mod runtime;

mod front;

mod middle;

#[path = "../passes/mod.rs"]
mod passes;

mod pipeline;

#[allow(unsafe_code)]
mod engine;

mod tools;

#[cfg(test)]
mod tests;

/// Runs the `hakorune` command line on this process's arguments.
pub fn main() -> std::process::ExitCode {
    tools::cli::main()
}
