//! `hakorune lsp`

use std::process::ExitCode;

use clap::Args;

use super::{Outcome, Session};
use crate::tools::lsp;

#[derive(Args)]
pub struct Lsp {
    /// Some clients pass this. There is no other transport
    #[arg(long, hide = true)]
    stdio: bool,
    /// Be the server's worker
    #[arg(long, hide = true)]
    worker: bool,
}

impl Lsp {
    pub fn run(self, session: &mut Session) -> Outcome {
        if !self.worker {
            return Ok(lsp::serve());
        }
        lsp::work(&session.compiler.pipeline, session.options.rules.selection());
        Ok(ExitCode::SUCCESS)
    }
}
