//! The blocks and instructions of a function.

use std::str::FromStr;

use super::{
    Parser,
    cursor::Parsed,
    locals::{Locals, ValueName},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    ir::{
        cfg::BlockId,
        declarations::{BoxId, FunctionId},
        mir::{Block, Function, InlinedCall, Phi, Terminator},
        op::{Inst, Op, Operand, Site, ValueId, spelling::ReadImmediate},
        types::Type,
    },
};

impl Parser<'_> {
    /// Reads a function's body and its closing `}`. `first_token` starts the function's header.
    pub(super) fn body(
        &mut self,
        first_token: Span,
        function: &mut Function,
        locals: &mut Locals,
    ) -> Parsed<()> {
        while let span = self.cursor.span()
            && self.cursor.eat_word("inlined")
        {
            let name = format!("i{}", function.inlined.len());
            self.cursor.expect(&name)?;
            self.cursor.expect("=")?;
            let callee = self.function_id()?;
            let site = self.end_site(span, function)?;
            function.inlined.push(InlinedCall { callee, site });
        }
        loop {
            self.block(function, locals)?;
            if self.closes(first_token)? {
                return Ok(());
            }
        }
    }

    fn end_site(&mut self, span: Span, function: &Function) -> Parsed<Site> {
        match self.end_line(span)? {
            Some(call) if call.index() >= function.inlined.len() => {
                Err(Diagnostic::error(span, format!("`inlined i{}` is not declared above", call.0)))
            }
            inlined => Ok(Site { inlined, ..span.into() }),
        }
    }

    fn block(&mut self, function: &Function, locals: &mut Locals) -> Parsed<()> {
        let (first_token, at_label) = (self.cursor.span(), self.cursor);
        let label = Symbol::new(self.cursor.word("a label, such as `b0:`")?);
        if self.cursor.eat("(") {
            self.list(")", |parser| parser.cursor.word("a role"))?;
        }
        if !self.cursor.eat(":") {
            return Err(at_label.expected("a label, such as `b0:`"));
        }
        self.end_line(first_token)?;
        let mut block = Block::new(Terminator::Unreachable);
        block.source_loop = self.noted_lines.contains_key(&first_token).then_some(first_token);
        loop {
            let span = self.cursor.span();
            if let Some(terminator) = self.terminator(locals)? {
                block.terminator = terminator;
                self.end_line(span)?;
                return locals.define_block(label, first_token, block);
            }
            let mut ahead = self.cursor;
            if ahead.is_done()
                || ahead.at("}")
                || (ahead.word("").is_ok() && (ahead.at(":") || ahead.at("(")))
            {
                return Err(Diagnostic::error(first_token, format!("the block `{label}` has no end"))
                    .with_help("its last line must be `jump`, `branch`, `return` or `unreachable`"));
            }
            self.statement(&mut block, function, locals)?;
        }
    }

    fn terminator(&mut self, locals: &mut Locals) -> Parsed<Option<Terminator>> {
        Ok(if self.cursor.eat_word("jump") {
            Some(Terminator::Jump(self.label(locals)?))
        } else if self.cursor.eat_word("branch") {
            let condition = self.operand(locals)?;
            self.cursor.expect(",")?;
            let then = self.label(locals)?;
            self.cursor.expect(",")?;
            Some(Terminator::Branch { condition, then, otherwise: self.label(locals)? })
        } else if self.cursor.eat_word("return") {
            Some(Terminator::Return(self.operand(locals)?))
        } else {
            self.cursor.eat_word("unreachable").then_some(Terminator::Unreachable)
        })
    }

    /// A PHI or an instruction.
    fn statement(&mut self, block: &mut Block, function: &Function, locals: &mut Locals) -> Parsed<()> {
        let span = self.cursor.span();
        let dest = if self.cursor.at("%") {
            let dest = self.definition(locals)?;
            self.cursor.expect("=").map(|()| dest)?
        } else {
            locals.define_unread(span)
        };
        if self.cursor.eat_word("phi") {
            if !block.insts.is_empty() {
                return Err(Diagnostic::error(span, "a `phi` must come before the block's instructions"));
            }
            self.cursor.expect("[")?;
            let inputs = self.list("]", |parser| {
                let from = parser.label(locals)?;
                parser.cursor.expect(":")?;
                Ok((from, parser.operand(locals)?))
            })?;
            block.phis.push(Phi { dest, inputs: inputs.into() });
            return self.end_line(span).map(drop);
        }
        let catches = self.cursor.eat_word("try");
        let op = self.operation()?;
        let args = self.operands(locals)?;
        block.insts.push(Inst { catches, ..Inst::new(dest, op, args, self.end_site(span, function)?) });
        Ok(())
    }

    fn operation(&mut self) -> Parsed<Op> {
        let span = self.cursor.span();
        let mnemonic = self.cursor.word("an operation")?;
        Op::read(mnemonic, self)?.ok_or_else(|| {
            Diagnostic::error(span, format!("there is no operation `{mnemonic:.40}`"))
                .with_suggestions(mnemonic, Op::mnemonics())
        })
    }

    fn operands(&mut self, locals: &mut Locals) -> Parsed<Vec<Operand>> {
        if self.cursor.eat("(") {
            return self.list(")", |parser| parser.operand(locals));
        }
        let mut operands = Vec::new();
        while !self.cursor.at_line_end() {
            if !operands.is_empty() {
                self.cursor.expect(",")?;
            }
            operands.push(self.operand(locals)?);
        }
        Ok(operands)
    }

    fn operand(&mut self, locals: &mut Locals) -> Parsed<Operand> {
        let span = self.cursor.span();
        if self.cursor.at("%") {
            Ok(locals.use_value(self.value_name()?, span).into())
        } else {
            self.cursor.literal().map(Operand::Const)
        }
    }

    fn label(&mut self, locals: &mut Locals) -> Parsed<BlockId> {
        let span = self.cursor.span();
        Ok(locals.use_label(Symbol::new(self.cursor.word("a block's label")?), span))
    }

    /// `%i.3: int`
    pub(super) fn definition(&mut self, locals: &mut Locals) -> Parsed<ValueId> {
        let span = self.cursor.span();
        let name = self.value_name()?;
        let ty = if self.cursor.eat(":") { self.globals.value_type(&mut self.cursor)? } else { Type::ANY };
        locals.define_value(name, ty, span)
    }

    fn value_name(&mut self) -> Parsed<ValueName> {
        self.cursor.expect("%")?;
        let is_number = self.cursor.peek_word().starts_with(|first: char| first.is_ascii_digit());
        let name = if is_number { None } else { Some(self.cursor.name()?) };
        let number = if is_number || self.cursor.eat(".") { Some(self.number()?) } else { None };
        Ok(ValueName::Written(name, number))
    }
}

impl ReadImmediate for Parser<'_> {
    type Error = Diagnostic;

    fn word<T: FromStr>(&mut self) -> Parsed<T> {
        self.cursor.word_as("one of the words that this operation takes")
    }

    fn name(&mut self) -> Parsed<Symbol> {
        self.cursor.name()
    }

    fn number(&mut self) -> Parsed<u32> {
        self.cursor.word_as("a number")
    }

    fn function(&mut self) -> Parsed<FunctionId> {
        self.function_id()
    }

    fn box_type(&mut self) -> Parsed<BoxId> {
        self.globals.box_type(&mut self.cursor)
    }
}
