//! Which point of the pipeline, and which functions, a view shows.

use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    ir::declarations::Declarations,
    middle::pass::Necessity,
    pipeline::{Pipeline, Point, Stage},
};

/// The points of a pipeline. The second run of a pass is called `NAME:2`.
pub struct Points {
    all: Vec<Point>,
    as_built: Point,
}

impl Points {
    pub fn of(pipeline: &Pipeline) -> Points {
        let all = pipeline.points();
        let optimizing =
            pipeline.mir.iter().skip_while(|pass| pass.necessity != Necessity::Optimization).count();
        Points { as_built: all[all.len() - 1 - optimizing], all }
    }

    /// The last point before MIR is optimised.
    pub fn as_built(&self) -> Point {
        self.as_built
    }

    pub fn all(&self) -> &[Point] {
        &self.all
    }

    pub fn title(&self, point: Point) -> String {
        match self.all[..point.index].iter().filter(|earlier| earlier.name == point.name).count() {
            0 => point.name.into(),
            earlier => format!("{}:{}", point.name, earlier + 1),
        }
    }

    pub fn end_of(&self, stage: Stage) -> Point {
        self.all[self.all.partition_point(|point| point.stage <= stage) - 1]
    }

    /// For `NAME`, every run of that pass. For `NAME:N`, only its Nth run. The result is never empty.
    pub fn runs_of(&self, title: &str) -> Result<Vec<Point>, Diagnostic> {
        let (name, number) =
            title.split_once(':').map_or((title, None), |(name, number)| (name, Some(number)));
        let runs: Vec<Point> = self.all.iter().copied().filter(|point| point.name == name).collect();
        if runs.is_empty() {
            return Err(Diagnostic::error(Span::NONE, format!("this pipeline has no pass `{name}`"))
                .with_suggestions(name, self.all.iter().map(|point| point.name))
                .with_help(
                    "`hakorune passes` lists them; `resolve`, `lower` and `merge` make the three IRs",
                ));
        }
        let Some(number) = number else { return Ok(runs) };
        let run = number.parse().ok().and_then(|number: usize| runs.get(number.checked_sub(1)?));
        run.map(|&run| vec![run]).ok_or_else(|| {
            Diagnostic::error(Span::NONE, format!("there is no run `{number}` of `{name}`"))
                .with_help(format!("its last run is `{name}:{}`", runs.len()))
        })
    }
}

/// Names such as `Text.trim`, or `trim` for that method of any box. No name at all chooses every function.
#[derive(Clone, Copy)]
pub struct Functions<'a>(pub &'a [String]);

impl Functions<'_> {
    pub fn is_all(self) -> bool {
        self.0.is_empty()
    }

    pub fn has(self, function: Symbol) -> bool {
        self.is_all() || self.0.iter().any(|wanted| is_named(function, wanted))
    }

    pub fn check(self, declarations: &Declarations) -> Result<(), Diagnostic> {
        let names = || declarations.functions.iter().map(|signature| signature.name);
        let Some(unknown) = self.0.iter().find(|wanted| !names().any(|name| is_named(name, wanted))) else {
            return Ok(());
        };
        let error = Diagnostic::error(Span::NONE, format!("the program has no function `{unknown}`"));
        let mut closest: Vec<&str> = names().map(Symbol::as_str).collect();
        closest.sort_by_cached_key(|&name| {
            let distance = |name| strsim::osa_distance(name, unknown);
            (distance(name).min(distance(member(name))), name)
        });
        closest.dedup();
        closest.truncate(3);
        Err(if closest.is_empty() {
            error
        } else {
            error.with_help(format!("the closest: `{}`", closest.join("`, `")))
        })
    }
}

fn member(name: &str) -> &str {
    name.split_once('.').map_or(name, |(_, member)| member)
}

fn is_named(function: Symbol, wanted: &str) -> bool {
    [function.as_str(), member(function.as_str())].contains(&wanted.trim_start_matches('@'))
}
