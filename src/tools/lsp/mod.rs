//! The language server. It is two processes:
//!
//! ```text
//! editor ⇄ server: the protocol, the open buffers, the queue
//!            ⇅ one job at a time
//!          worker: workspace (files and caches) → analysis (one program) → features (one request)
//! ```
//!
//! The compiler keeps names and literals until its process ends, and a release build cannot survive a panic. So all
//! compiler code runs in the worker, which holds nothing that the server cannot give it again. The server replaces a
//! worker that has gathered too much, or has died.

mod analysis;
mod features;
mod frames;
mod job;
mod server;
mod text;
mod uri;
mod worker;
mod workspace;

pub use server::serve;
pub use worker::work;
