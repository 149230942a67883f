//! The text of values and instructions, shared by JoinIR and MIR.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use super::{Hot, Inst, Kind, Literal, Op, Operand, ValueId, spelling::Immediate};
use crate::{
    base::{
        listing::{Class, Line},
        symbol::Symbol,
    },
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        types::Type,
    },
};

/// A distinct spelling for each function and box: the second `f` is `@f#2`.
#[derive(Debug)]
pub struct Names {
    functions: IndexVec<FunctionId, String>,
    boxes: IndexVec<BoxId, String>,
}

impl Names {
    pub fn new(declarations: &Declarations) -> Names {
        Names {
            functions: distinct("@", declarations.functions.iter().map(|signature| signature.name)),
            boxes: distinct("$", declarations.boxes.iter().map(|declared| declared.name)),
        }
    }

    pub fn function(&self, id: FunctionId) -> &str {
        &self.functions[id]
    }

    pub fn box_type(&self, id: BoxId) -> &str {
        &self.boxes[id]
    }

    /// `int`, `null|$Node`, `@lambda`, `!null`, `never`.
    pub fn of_type(&self, ty: Type) -> String {
        if let Some(lacking) = Kind::iter().find(|&kind| ty == Type::ANY.without(kind)) {
            return format!("!{}", <&str>::from(lacking));
        }
        let spell = |kind| match (kind, ty.boxes()) {
            (Kind::Instance, Some(boxes)) => boxes.map(|id| self.box_type(id)).collect(),
            (Kind::Function, _) if let Some(lambda) = ty.function() => vec![self.function(lambda)],
            (Kind::Host, _) if !ty.covers(Type::of(Kind::Host)) => vec!["math"],
            (Kind::Map, _) if !ty.covers(Type::of(kind)) => vec!["map_without_null"],
            (Kind::Array, _) if !ty.covers(Type::of(kind)) => vec!["dense_array"],
            _ => vec![kind.into()],
        };
        let kinds: Vec<&str> = Kind::iter().filter(|&kind| ty.may_be(kind)).flat_map(spell).collect();
        if kinds.is_empty() { "never".into() } else { kinds.join("|") }
    }
}

fn distinct<Id: index_vec::Idx>(sigil: &str, names: impl Iterator<Item = Symbol>) -> IndexVec<Id, String> {
    let mut seen = FxHashMap::default();
    let spell = |name: Symbol| {
        let text = quote_unless(name, |character| is_word_character(character) || ".<>".contains(character));
        match *seen.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            1 => format!("{sigil}{text}"),
            count => format!("{sigil}{text}#{count}"),
        }
    };
    names.map(spell).collect()
}

pub fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The name as it is if it is a word, and otherwise as a string.
pub fn word(name: Symbol) -> String {
    quote_unless(name, is_word_character)
}

fn quote_unless(name: Symbol, is_plain: impl Fn(char) -> bool) -> String {
    let text = name.as_str();
    if text.starts_with(|first: char| !first.is_ascii_digit()) && text.chars().all(is_plain) {
        text.into()
    } else {
        Literal::Str(name).to_string()
    }
}

/// Prints the values and instructions of one function.
pub struct InstPrinter<'a> {
    pub names: &'a Names,
    /// A value's source variable, and its type.
    pub describe: &'a dyn Fn(ValueId) -> (Option<Symbol>, Type),
    /// By [`ValueId`]. The unread result of a `print` or the like is left out; if this is empty, none is.
    pub use_counts: &'a IndexVec<ValueId, u32>,
}

impl InstPrinter<'_> {
    /// `%i.3`, or `%3` without a source variable.
    pub fn value(&self, line: &mut Line, value: ValueId) {
        match (self.describe)(value).0 {
            Some(name) => line.push(Class::Value, format_args!("%{}.{}", word(name), value.0)),
            None => line.push(Class::Value, format_args!("%{}", value.0)),
        };
    }

    /// `%i.3: int`
    pub fn definition(&self, line: &mut Line, value: ValueId) {
        self.value(line, value);
        let (_, ty) = (self.describe)(value);
        if ty != Type::ANY {
            line.plain(": ").push(Class::Type, self.names.of_type(ty));
        }
    }

    pub fn operand(&self, line: &mut Line, operand: Operand) {
        match operand {
            Operand::Value(value) => self.value(line, value),
            Operand::Const(literal) => _ = line.push(Class::Literal, literal),
        }
    }

    pub fn operands(&self, line: &mut Line, operands: &[Operand]) {
        line.list(operands, |line, &operand| self.operand(line, operand));
    }

    /// `%4: bool = lt %i.3, 10`, `%ch.5 = call_method substring(%s.1, %i.3, %4)`
    pub fn inst(&self, indent: usize, inst: &Inst) -> Line {
        let mut line = Line::new(indent);
        line.span = inst.site.span;
        if !(is_statement(inst.op) && self.use_counts.get(inst.dest.index()) == Some(&0)) {
            self.definition(&mut line, inst.dest);
            line.plain(" = ");
        }
        if inst.catches {
            line.keyword("try").plain(" ");
        }
        let spelling = inst.op.spelling();
        line.keyword(spelling.mnemonic);
        for &immediate in &spelling.immediates {
            line.plain(" ");
            match immediate {
                Immediate::Word(text) => line.plain(text),
                Immediate::Name(name) => line.plain(word(name)),
                Immediate::Number(number) => line.plain(number),
                Immediate::Function(id) => line.plain(self.names.function(id)),
                Immediate::Box(id) => line.plain(self.names.box_type(id)),
            };
        }
        if !inst.args.is_empty() {
            let is_bracketed = !spelling.immediates.is_empty();
            self.operands(line.plain(if is_bracketed { "(" } else { " " }), &inst.args);
            if is_bracketed {
                line.plain(")");
            }
        }
        line
    }
}

/// Whether the operation is run for its effect alone.
fn is_statement(op: Op) -> bool {
    matches!(op, Op::SetField(_) | Op::SetSlot(_) | Op::CellSet | Op::KeepAlive)
        || matches!(op, Op::Fail(_) | Op::Throw | Op::Rethrow | Op::Hot(Hot::Deoptimize | Hot::Checkpoint(_)))
        || matches!(op, Op::Hot(Hot::GuardBool(_) | Hot::GuardRange(_) | Hot::StoreElement(_)))
        || matches!(op, Op::Builtin(builtin) if builtin.row().gives_nothing())
}
