//! Has Graphviz's `dot` draw a picture.

use std::{
    io::{self, Write},
    process::{Command, Stdio},
};

use crate::base::{diagnostic::Diagnostic, source::Span};

/// `format` is one of `dot -T`. Its warnings go to stderr.
pub fn render(graph: &str, format: &str) -> Result<Vec<u8>, Diagnostic> {
    let failure = |message| Diagnostic::error(Span::NONE, message);
    let output = run(graph, format).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            failure(format!("a .{format} file needs Graphviz's `dot`, which is not on the PATH"))
                .with_help(
                    "install it with `apt install graphviz` or `brew install graphviz`, or from graphviz.org",
                )
                .with_help("a .dot file and `hakorune report` need no Graphviz")
        }
        _ => failure(format!("cannot run Graphviz's `dot`: {error}")),
    })?;
    if !output.status.success() {
        return Err(failure(format!("Graphviz's `dot` failed ({})", output.status))
            .with_help("`--function NAME`, `FILE:LINE` and `--view outline` make the picture smaller"));
    }
    Ok(output.stdout)
}

fn run(graph: &str, format: &str) -> io::Result<std::process::Output> {
    // Through a file, so that neither process can wait on a full pipe.
    let mut input = tempfile::NamedTempFile::new()?;
    input.write_all(graph.as_bytes())?;
    Command::new("dot").arg(format!("-T{format}")).stdin(input.reopen()?).stderr(Stdio::inherit()).output()
}
