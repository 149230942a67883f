//! The functions and boxes that MIR text declares. A first scan finds them, to allow forward references.

use super::cursor::{Cursor, Parsed};
use crate::{
    base::{diagnostic::Diagnostic, symbol::Symbol},
    ir::{
        declarations::{BoxId, FunctionId, OrderedMap},
        op::Kind,
        types::Type,
    },
};

pub struct Globals {
    functions: Namespace,
    boxes: Namespace,
}

struct Namespace {
    sigil: &'static str,
    noun: &'static str,
    names: OrderedMap<(Symbol, u32), ()>,
}

impl Globals {
    pub fn scan(mut cursor: Cursor) -> Parsed<Globals> {
        let namespace = |sigil, noun| Namespace { sigil, noun, names: OrderedMap::default() };
        let mut globals = Globals { functions: namespace("@", "function"), boxes: namespace("$", "box") };
        while !cursor.is_done() {
            while cursor.eat_word("entry") || cursor.eat_word("glue") {}
            if cursor.eat_word("box") {
                globals.boxes.declare(&mut cursor)?;
            } else if ["function", "method", "lambda"].iter().any(|keyword| cursor.eat_word(keyword)) {
                globals.functions.declare(&mut cursor)?;
            }
            cursor.skip_line();
        }
        Ok(globals)
    }

    pub fn function(&self, cursor: &mut Cursor) -> Parsed<FunctionId> {
        self.functions.find(cursor).map(FunctionId::new)
    }

    pub fn box_type(&self, cursor: &mut Cursor) -> Parsed<BoxId> {
        self.boxes.find(cursor).map(BoxId::new)
    }

    /// `int`, `null|$Node`, `@lambda`, `!null`, `never`.
    pub fn value_type(&self, cursor: &mut Cursor) -> Parsed<Type> {
        let mut ty = Type::NEVER;
        loop {
            ty = ty.union(if cursor.at("$") {
                Type::instance(self.box_type(cursor)?)
            } else if cursor.at("@") {
                Type::closure(self.function(cursor)?)
            } else if cursor.eat_word("math") {
                Type::MATH_BOX
            } else if cursor.eat_word("map_without_null") {
                Type::of(Kind::Map).dense()
            } else if cursor.eat_word("dense_array") {
                Type::of(Kind::Array).dense()
            } else if cursor.eat("!") {
                Type::ANY.without(cursor.word_as("a kind, such as `null`")?)
            } else if cursor.eat_word("never") {
                Type::NEVER
            } else {
                Type::of(cursor.word_as::<Kind>("a type, such as `int`, `str` or `$Box`")?)
            });
            if !cursor.eat("|") {
                return Ok(ty);
            }
        }
    }
}

impl Namespace {
    /// A line without the sigil declares nothing. It is a box's `method`, or an error that is reported later.
    fn declare(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        let span = cursor.span();
        if !cursor.eat(self.sigil) {
            return Ok(());
        }
        let key @ (name, _) = cursor.global_name()?;
        if self.names.insert(key, ()).is_some() {
            return Err(Diagnostic::error(span, format!("the {} `{name}` is declared twice", self.noun))
                .with_help(format!("a second one of that name is written `{}{name}#2`", self.sigil)));
        }
        Ok(())
    }

    fn find(&self, cursor: &mut Cursor) -> Parsed<usize> {
        let span = cursor.span();
        if !cursor.eat(self.sigil) {
            return Err(cursor.expected(&format!("`{}` and the name of a {}", self.sigil, self.noun)));
        }
        let key @ (name, _) = cursor.global_name()?;
        self.names.get_index_of(&key).ok_or_else(|| {
            Diagnostic::error(span, format!("the {} `{name}` is not declared", self.noun))
                .with_suggestions(name.as_str(), self.names.keys().map(|(name, _)| name.as_str()))
        })
    }
}
