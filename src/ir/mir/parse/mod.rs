//! Reads the text that [`print`](super::print) writes. What it returns has passed the verifier.

mod body;
mod check;
mod cursor;
mod globals;
mod locals;

use std::sync::Arc;

use cursor::{Cursor, Parsed};
use globals::Globals;
use index_vec::IndexVec;
use locals::{Locals, Places};
use rustc_hash::FxHashMap;

use super::{Function, Module};
use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceFile, Span},
    },
    ir::{
        declarations::{BoxKind, BoxType, Declarations, Field, FunctionId, FunctionKind, Signature},
        effects::Effects,
        op::InlinedId,
    },
};

/// A module whose spans point into the MIR text.
#[derive(Debug)]
pub struct ParsedModule {
    pub module: Module,
    /// The `; line N` note of each line, by the line's first token, so that it can be printed again.
    pub noted_lines: FxHashMap<Span, u32>,
}

pub fn module(file: &SourceFile) -> Result<ParsedModule, Diagnostic> {
    let cursor = Cursor::new(file);
    let mut parser = Parser {
        cursor,
        globals: Globals::scan(cursor)?,
        declarations: Declarations::default(),
        noted_lines: FxHashMap::default(),
        spare_numbers: file.text.len() + SPARE_NUMBERS,
    };
    let (mut functions, mut places) = (IndexVec::new(), IndexVec::new());
    while !parser.cursor.is_done() {
        if parser.cursor.peek_word() == "box" {
            parser.box_type()?;
        } else {
            let (function, its_places) = parser.function()?.unzip();
            functions.push(function);
            places.push(its_places.unwrap_or_default());
        }
    }
    let module = Module { declarations: Arc::new(parser.declarations), functions };
    check::module(&module, &places)?;
    Ok(ParsedModule { module, noted_lines: parser.noted_lines })
}

/// Values keep their written numbers, even with gaps. This limits the table space that gaps may waste.
const SPARE_NUMBERS: usize = 1 << 20;

struct Parser<'a> {
    cursor: Cursor<'a>,
    globals: Globals,
    declarations: Declarations,
    noted_lines: FxHashMap<Span, u32>,
    spare_numbers: usize,
}

impl Parser<'_> {
    /// Moves to the next line, and records the note `; line N in iM` if this one ends in it.
    /// Gives the inlined call that the note names.
    fn end_line(&mut self, first_token: Span) -> Parsed<Option<InlinedId>> {
        if !self.cursor.at_line_end() {
            return Err(self.cursor.expected("the end of the line"));
        }
        let mut note = self.cursor;
        self.cursor.skip_line();
        if !(note.eat(";") && note.eat_word("line")) {
            return Ok(None);
        }
        self.noted_lines.extend(note.word_as("").ok().map(|line: u32| (first_token, line)));
        Ok(if note.eat_word("in") && note.eat("i") { note.word_as("").ok().map(InlinedId) } else { None })
    }

    /// Reads items with commas between them, and then `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.cursor.eat(close) {
            if !items.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Takes the `}` that closes the function or box which starts with `first_token`, if it comes next.
    fn closes(&mut self, first_token: Span) -> Parsed<bool> {
        let span = self.cursor.span();
        if self.cursor.is_done() {
            return Err(Diagnostic::error(first_token, "the `{` on this line is not closed"));
        }
        if !self.cursor.eat("}") {
            return Ok(false);
        }
        self.end_line(span).map(|_| true)
    }

    fn function_id(&mut self) -> Parsed<FunctionId> {
        self.globals.function(&mut self.cursor)
    }

    fn box_type(&mut self) -> Parsed<()> {
        let span = self.cursor.span();
        self.cursor.eat_word("box");
        let mut at_name = self.cursor;
        let mut lookup_order = vec![self.globals.box_type(&mut self.cursor)?];
        at_name.expect("$")?;
        let kind =
            [BoxKind::Record, BoxKind::Variant].into_iter().find(|&it| self.cursor.eat_word(it.into()));
        if self.cursor.eat_word("from") {
            lookup_order.extend(self.list("{", |parser| parser.globals.box_type(&mut parser.cursor))?);
        } else {
            self.cursor.expect("{")?;
        }
        self.end_line(span)?;
        let mut declared = BoxType { lookup_order, ..BoxType::empty(at_name.global_name()?.0, span) };
        declared.kind = kind.unwrap_or(BoxKind::Object);
        while !self.closes(span)? {
            self.member(&mut declared)?;
        }
        self.declarations.boxes.push(declared);
        Ok(())
    }

    fn member(&mut self, declared: &mut BoxType) -> Parsed<()> {
        let span = self.cursor.span();
        let is_repeated = if self.cursor.eat_word("field") {
            let (span, name) = (self.cursor.span(), self.cursor.name()?);
            let is_weak = self.cursor.eat_word("weak");
            let field = Field { span, is_weak, is_declared: !self.cursor.eat_word("undeclared") };
            declared.fields.insert(name, field).is_some()
        } else if self.cursor.eat_word("method") {
            let name = self.cursor.name()?;
            self.cursor.expect("/")?;
            let count = self.cursor.word_as("the number of arguments")?;
            self.cursor.expect("=")?;
            declared.methods.insert((name, count), self.function_id()?).is_some()
        } else if self.cursor.eat_word("property") {
            let name = self.cursor.name()?;
            self.cursor.expect("=")?;
            declared.properties.insert(name, self.function_id()?).is_some()
        } else if self.cursor.eat_word("initializer") {
            declared.initializers.push(self.function_id()?);
            false
        } else {
            return Err(self.cursor.expected("`field`, `method`, `property`, `initializer` or `}`"));
        };
        if is_repeated {
            return Err(Diagnostic::error(span, "the box already has this member"));
        }
        self.end_line(span).map(drop)
    }

    fn effect(&mut self) -> Parsed<Effects> {
        let found = Effects::spellings().find(|(word, _)| self.cursor.eat_word(word));
        found
            .map(|(_, effects)| effects)
            .ok_or_else(|| self.cursor.expected("an effect, such as `allocates`"))
    }

    /// `None` for a function without a body.
    fn function(&mut self) -> Parsed<Option<(Function, Places)>> {
        let span = self.cursor.span();
        let is_entry = self.cursor.eat_word("entry");
        let is_glue = self.cursor.eat_word("glue");
        let keyword = self.cursor.peek_word();
        if !(matches!(keyword, "function" | "method" | "lambda") && self.cursor.eat(keyword)) {
            return Err(self.cursor.expected("`function`, `method`, `lambda` or `box`"));
        }
        let mut at_name = self.cursor;
        let mut function = Function::new(self.function_id()?);
        at_name.expect("@")?;
        if is_entry && self.declarations.entry.replace(function.id).is_some() {
            return Err(Diagnostic::error(span, "an earlier function is already the entry"));
        }
        let mut locals = Locals::default();
        self.cursor.expect("(")?;
        function.parameters = self.list(")", |parser| match parser.cursor.span() {
            span if parser.cursor.eat_word("_") => Ok(locals.define_unread(span)),
            _ => parser.definition(&mut locals),
        })?;
        let kind = match keyword {
            "method" if self.cursor.eat_word("of") => {
                FunctionKind::Method(self.globals.box_type(&mut self.cursor)?)
            }
            "method" => return Err(self.cursor.expected("`of` and the method's box")),
            "lambda" => FunctionKind::Lambda,
            _ => FunctionKind::Function,
        };
        let next_overload = if self.cursor.eat_word("or") { Some(self.function_id()?) } else { None };
        let (name, parameter_count) = (at_name.global_name()?.0, function.parameters.len() as u32);
        self.declarations.functions.push(Signature {
            name,
            kind,
            parameter_count,
            span,
            is_glue,
            next_overload,
        });
        if self.cursor.at_line_end() {
            return self.end_line(span).map(|_| None);
        }
        if self.cursor.eat("->") {
            function.result = self.globals.value_type(&mut self.cursor)?;
        }
        if self.cursor.eat_word("effects") {
            self.cursor.expect("(")?;
            function.effects =
                self.list(")", Self::effect)?.into_iter().fold(Effects::NONE, |all, one| all | one);
        }
        self.cursor.expect("{")?;
        self.end_line(span)?;
        self.body(span, &mut function, &mut locals)?;
        let places = locals.settle(&mut function, &mut self.spare_numbers)?;
        Ok(Some((function, places)))
    }
}
