//! `hakorune dump FILE`

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::{
    Failure, Outcome, Session, print,
    subject::{Subject, runs_in},
};
use crate::{
    base::{diagnostic::Diagnostic, listing::LineNumbers, source::Span},
    engine::vm,
    ir::declarations::FunctionId,
    pipeline::{Point, Stage},
    tools::views::{self, diff::Diffs, selection::Points},
};

#[derive(Args)]
pub struct Dump {
    #[command(flatten)]
    subject: Subject,
    /// The IR to print, as its last pass leaves it [default: mir]
    #[arg(long, value_enum)]
    stage: Option<Shown>,
    /// Print the IR after this pass; `PASS:2` is its second run
    #[arg(long, value_name = "PASS")]
    after: Option<String>,
    /// Print the IR that this pass is given
    #[arg(long, value_name = "PASS", conflicts_with_all = ["after", "diff"])]
    before: Option<String>,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Args)]
pub struct Changes {
    /// Print what each pass changed, as a unified diff
    #[arg(long)]
    pub diff: bool,
    /// Unchanged lines to show round each change
    #[arg(long, value_name = "LINES", default_value_t = 3, requires = "diff")]
    pub context: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Shown {
    Steptree,
    Joinir,
    Mir,
    Bytecode,
}

impl Dump {
    pub fn run(self, session: &mut Session) -> Outcome {
        let stage = match self.stage {
            None => None,
            Some(Shown::Steptree) => Some(Stage::StepTree),
            Some(Shown::Joinir) => Some(Stage::JoinIr),
            Some(Shown::Mir) => Some(Stage::Mir),
            Some(Shown::Bytecode) => return print(&self.bytecode(session)?).map(|()| ExitCode::SUCCESS),
        };
        let points = Points::of(&session.compiler.pipeline);
        let text = if self.changes.diff {
            self.diffs(&points, stage, session)
        } else {
            self.ir(&points, stage, session)
        };
        print(&text?)?;
        Ok(ExitCode::SUCCESS)
    }

    fn bytecode(&self, session: &mut Session) -> Outcome<String> {
        if self.after.is_some() || self.before.is_some() || self.changes.diff {
            let message = "no pass works on bytecode, so `--after`, `--before` and `--diff` do not apply";
            return Err(Failure::Usage(Diagnostic::error(Span::NONE, message)));
        }
        let module = self.subject.compile(session, None)?;
        let is_shown =
            |&id: &FunctionId| self.subject.functions().has(module.declarations.functions[id].name);
        let shown = module.functions.iter().flatten().map(|function| function.id).filter(is_shown);
        let texts: Vec<String> = shown.map(|id| vm::disassemble(&module, id)).collect();
        self.subject.require_found(!texts.is_empty()).map(|()| texts.join("\n"))
    }

    fn point(&self, points: &Points, stage: Option<Stage>) -> Outcome<Point> {
        match (&self.after, &self.before) {
            (Some(pass), _) => Ok(runs_in(points, pass, stage)?[0]),
            (_, Some(pass)) => {
                points.all()[..runs_in(points, pass, stage)?[0].index].last().copied().ok_or_else(|| {
                    Failure::Usage(Diagnostic::error(Span::NONE, format!("there is no IR before `{pass}`")))
                })
            }
            _ => Ok(points.end_of(stage.unwrap_or(Stage::Mir))),
        }
    }

    fn ir(&self, points: &Points, stage: Option<Stage>, session: &mut Session) -> Outcome<String> {
        let point = self.point(points, stage)?;
        let mut dump =
            views::dump::Dump::new(point, point == points.end_of(point.stage), self.subject.functions());
        self.subject.compile(session, Some(&mut |point, ir, cx| dump.observe(point, ir, cx)))?;
        let text = dump.finish(LineNumbers::From(&session.compiler.sources));
        self.subject.require_found(!text.is_empty()).map(|()| text)
    }

    fn diffs(&self, points: &Points, stage: Option<Stage>, session: &mut Session) -> Outcome<String> {
        let chosen = match &self.after {
            Some(pass) => runs_in(points, pass, stage)?,
            None => points
                .all()
                .iter()
                .copied()
                .filter(|point| stage.is_none_or(|it| it == point.stage))
                .collect(),
        };
        let mut diffs = Diffs::new(points, &chosen, self.subject.functions(), self.changes.context.into());
        self.subject.compile(session, Some(&mut |point, ir, cx| diffs.observe(point, ir, cx)))?;
        Ok(diffs.finish())
    }
}
