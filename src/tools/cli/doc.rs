//! `hakorune doc [NAME]`

use std::process::ExitCode;

use clap::Args;

use super::{Outcome, print};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, terminal::Visible},
    tools::manual,
};

#[derive(Args)]
pub struct Doc {
    /// A built-in type, function or method, or `Type.method`; without one, an index
    name: Option<String>,
}

impl Doc {
    pub fn run(self) -> Outcome {
        let text = match self.name.as_deref().map(|name| name.trim_end_matches("()")) {
            None => manual::index(),
            Some(name) => manual::look_up(name).map_err(|close| {
                let help = match &close[..] {
                    _ if ["option", "result", "some", "none", "ok", "err"].contains(&&*name.to_lowercase()) => {
                        "`Option` and `Result` are enums of the language, with no methods of their own; see docs/language.md".into()
                    }
                    [] => "`hakorune doc` lists all that is built in".into(),
                    close => format!("did you mean `{}`?", close.join("` or `")),
                };
                Diagnostic::error(Span::NONE, format!("nothing built in is called `{}`", Visible(name)))
                    .with_help(help)
            })?,
        };
        print(&text)?;
        Ok(ExitCode::SUCCESS)
    }
}
