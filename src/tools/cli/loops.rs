//! `hakorune loops PATH… [--json]`

use std::{path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Outcome, Session, print, projects::Member};
use crate::{
    front::load,
    middle::loops::listing::{self, Entry},
    tools::inventory,
};

#[derive(Args)]
pub struct Loops {
    /// Files, and folders to search for `.hako` files. Imports are not followed
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print one JSON array, with an object for each loop
    #[arg(long)]
    json: bool,
}

impl Loops {
    pub fn run(self, session: &mut Session) -> Outcome {
        let (mut entries, mut code) = (Vec::new(), ExitCode::SUCCESS);
        for member in session.members(&self.paths)? {
            match member.map_err(Into::into).and_then(|member| loops_of(member, session)) {
                Ok(mut found) => entries.append(&mut found),
                Err(failure) => code = session.report(failure),
            }
        }
        print(&if self.json { listing::json(&entries) } else { listing::table(&entries) })?;
        Ok(code)
    }
}

fn loops_of(Member { file, rules }: Member, session: &mut Session) -> Outcome<Vec<Entry>> {
    let compiler = &mut session.compiler;
    compiler.rules.set = Some(rules);
    let mut program = load::load_alone(&file, &mut compiler.sources)?;
    let (pipeline, sources) = (&compiler.pipeline, &compiler.sources);
    let mut rules = compiler.rules.anew().describing();
    inventory::canonicalize(&mut program, &pipeline.canonical_passes(), sources);
    let ties = inventory::run_rules(&mut program, &mut rules, pipeline.applies_rules());
    compiler.warnings.extend(ties);
    let mut reports = rules.reports().to_vec();
    reports.sort_by_key(|report| report.span);
    Ok(reports.into_iter().filter_map(|report| Entry::new(report, &program.declarations, sources)).collect())
}
